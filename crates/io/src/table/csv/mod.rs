//! Delimited text, as programs, spreadsheets and people write it. A line that may be a row is
//! never skipped.

mod decimals;
mod fields;
mod headings;
mod preamble;
mod records;
mod scans;
mod totals;
mod units;

use super::layout::Layout;
use super::stream::Stream;
use crate::error::{Error, Result, quote, refuse};
use crate::number::not_a_number;
use decimals::{Decimals, parse_any};
use fields::Fields;
use preamble::Dialect;
use records::{Records, UNCLOSED, comment, is_empty};
use scans::Scans;
use totals::Totals;

pub(super) struct Reader<const N: usize> {
    records: Records,
    layout: Layout<N>,
    /// Has no columns until the first row is found.
    dialect: Dialect,
    fields: Fields,
    decimals: Decimals,
    totals: Totals,
    scans: Scans,
    /// No row has come since the header.
    at_top: bool,
    /// The first line of empty cells. It is padding only if no row follows.
    gap: Option<u64>,
}

impl<const N: usize> Reader<N> {
    pub(super) fn new(source: Stream, layout: Layout<N>) -> Self {
        let (records, fields) = (Records::new(source), Fields::new());
        let (dialect, decimals, totals, scans) = Default::default();
        Self { records, layout, dialect, fields, decimals, totals, scans, at_top: true, gap: None }
    }

    pub(super) fn ignored_columns(&self) -> &[String] {
        &self.dialect.ignored
    }

    pub(super) fn read(
        &mut self,
        mut max_rows: usize,
        mut push: impl FnMut([f64; N]) -> Result<()>,
    ) -> Result<()> {
        if self.dialect.columns.is_empty() {
            self.dialect =
                preamble::read(&mut self.records, &self.layout, &mut self.fields, &mut self.scans)?;
        }
        let mut line = Vec::new();
        while max_rows > 0 {
            let Some(number) = self.records.next(&mut line)? else {
                self.scans.finish()?;
                return self.decimals.finish().and_then(|()| self.totals.finish());
            };
            if let Some(row) = self.parse(number, &line).map_err(|e| e.at("line", number))? {
                push(row)?;
                max_rows -= 1;
            }
        }
        Ok(())
    }

    fn parse(&mut self, number: u64, line: &[u8]) -> Result<Option<[f64; N]>> {
        let (delimiter, is_comment) = (self.dialect.delimiter, comment(line).is_some());
        if self.dialect.header.as_deref() == Some(line) {
            self.at_top = true;
        } else if self.layout.is_scan && self.scans.takes(number, line)? {
            return Ok(None);
        } else if is_empty(line) {
            if delimiter != b' ' && memchr::memchr_iter(delimiter, line).count() >= 2 {
                self.gap.get_or_insert(number);
            }
        } else if self.at_top && self.dialect.header.is_some() && self.takes_units(line)? {
            self.at_top = is_comment;
        } else if !self.fields.split(line, delimiter)? && !is_comment {
            refuse!("{UNCLOSED}");
        } else if !is_comment {
            self.at_top = false;
            // Scans that were joined may differ in their further columns.
            if self.scans.add_row()? && self.dialect.header.is_none() {
                self.dialect.columns.resize(self.fields.width().max(N), None);
            }
            return self.row(number).map(Some);
        } else if self.may_be_row() {
            let first = self.fields.iter().next().unwrap_or_default();
            self.dialect.columns[0].map_or(Ok(()), |_| Err(not_a_number(first)))?;
            refuse!("{} may begin a row or a comment; quote it, or remove the line", quote(first));
        }
        Ok(None)
    }

    /// The fields that are read, each with its column.
    fn cells(&self) -> impl Iterator<Item = (&[u8], usize)> + Clone {
        let cells = self.fields.iter().zip(&self.dialect.columns);
        cells.filter_map(|(field, &column)| Some((field, column?)))
    }

    fn has_every_column(&self) -> bool {
        (self.fields.width()..=self.fields.iter().len()).contains(&self.dialect.columns.len())
    }

    /// Whether the line under a header gives its units, or underlines it.
    fn takes_units(&mut self, line: &[u8]) -> Result<bool> {
        self.fields.split(comment(line).unwrap_or(line), self.dialect.delimiter)?;
        let cells = self.cells().map(|(field, _)| field);
        let is_number = |field: &[u8]| field.iter().any(u8::is_ascii_digit);
        let are_units = cells.clone().any(|field| units::named(field).is_some())
            && self.has_every_column()
            && !cells.clone().any(is_number);
        self.dialect.unit = units::common(self.dialect.unit, cells.filter(|_| are_units))?;
        Ok(are_units || line.iter().all(|byte| b"-=_+:,;|\t []()".contains(byte)))
    }

    /// Whether a line that begins as a comment does may be a row whose first field is a label,
    /// such as `#2 bolt`, or a spreadsheet's error, such as `#NV`.
    fn may_be_row(&self) -> bool {
        let first = self.fields.iter().next().unwrap_or_default();
        let is_read = self.dialect.columns[0].is_some();
        let is_struck_out = is_read && comment(first).and_then(parse_any).is_some();
        let mut others = self.cells().skip(usize::from(is_read)).map(|(field, _)| field);
        let is_value = |field: &[u8]| field.starts_with(b"#") || parse_any(field).is_some();
        // Any sentence splits at its spaces.
        let has_values = match self.dialect.delimiter {
            b' ' => others.all(is_value),
            _ => others.any(is_value) || !first.contains(&b' '),
        };
        self.has_every_column() && !is_struck_out && has_values
    }

    fn row(&mut self, number: u64) -> Result<[f64; N]> {
        let Dialect { delimiter, columns, header, numbered, .. } = &self.dialect;
        let has_index = header.is_some() && self.fields.iter().next() != Some(&[]);
        if let Some(first) = numbered.filter(|&first| first != number && !has_index) {
            let cause = "this may be a row or pandas' column numbers; name the columns in a header";
            let cause = format!("{cause} ({})", self.layout.describe());
            return Err(Error::invalid(cause).at("line", first));
        } else if let Some(gap) = self.gap {
            let cause = "this row is empty; remove it, or keep its number with cells of nan";
            return Err(Error::invalid(cause).at("line", gap));
        } else if !self.has_every_column() {
            let (width, expected) = (self.fields.width(), columns.len());
            if header.is_some() {
                refuse!("the header has {expected} columns, and this row {width}");
            }
            self.layout.check_width(width)?;
            refuse!("the first row has {expected} columns, and this one {width}");
        }
        let layout = &self.layout;
        let (mut row, required, mut optional) = (layout.blank_row(), layout.required(), 0);
        for (field, &column) in self.fields.iter().zip(columns) {
            match column {
                Some(column) if !field.is_empty() => {
                    row[column] = self.decimals.parse(field, *delimiter, number)?;
                    optional += usize::from(column >= required);
                }
                Some(column) if column < required => refuse!("{} is empty", layout.name(column)),
                _ => {}
            }
        }
        self.layout.check_optional(optional)?;
        if header.is_some() {
            let others = self.fields.iter().zip(columns).filter(|(_, column)| column.is_none());
            self.totals.add(&row[..required], others.map(|(field, _)| field), number)?;
        }
        if header.is_none() || numbered.is_some() {
            self.layout.check_unnamed(&row)?;
        }
        Ok(row)
    }
}
