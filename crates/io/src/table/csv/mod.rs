//! Delimited text, as programs, spreadsheets and people write it.

mod decimals;
mod fields;
mod headings;
mod preamble;
mod records;
mod totals;

use super::layout::Layout;
use super::stream::Stream;
use crate::error::{Error, Result, refuse};
use crate::text::Lines;
use decimals::Decimals;
use fields::Fields;
use preamble::{Dialect, Preamble, is_comment};
use records::Records;
use totals::Sums;

pub(super) struct Reader<const N: usize> {
    lines: Lines<Stream>,
    records: Records,
    parser: Parser<N>,
}

struct Parser<const N: usize> {
    layout: Layout<N>,
    preamble: Preamble,
    /// Known from the first row on.
    dialect: Option<Dialect>,
    fields: Fields,
    decimals: Decimals,
    sums: Sums<N>,
    /// No row has come since the start or the header.
    at_top: bool,
}

impl<const N: usize> Reader<N> {
    pub(super) fn new(source: Stream, layout: Layout<N>) -> Self {
        let (preamble, dialect, fields, decimals) = Default::default();
        let parser =
            Parser { layout, preamble, dialect, fields, decimals, sums: Sums::new(), at_top: true };
        Self { lines: Lines::new(source), records: Records::default(), parser }
    }

    pub(super) fn ignored_columns(&self) -> &[String] {
        self.parser.dialect.as_ref().map_or(&[], |dialect| &dialect.ignored)
    }

    pub(super) fn read(
        &mut self,
        max_rows: usize,
        mut push: impl FnMut([f64; N]) -> Result<()>,
    ) -> Result<()> {
        let mut count = 0;
        while count < max_rows {
            let Some((number, line)) = self.lines.next()? else {
                return self.records.finish().and_then(|()| self.parser.finish());
            };
            // Files that were joined end to end keep their byte-order marks and headers.
            let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
            let delimiter = self.parser.dialect.as_ref().map(|dialect| dialect.delimiter);
            let Some((number, line)) = self.records.line(number, line, delimiter)? else {
                continue;
            };
            if let Some(row) = self.parser.line(number, line).map_err(|e| e.at("line", number))? {
                push(row)?;
                count += 1;
            }
        }
        Ok(())
    }
}

impl<const N: usize> Parser<N> {
    fn line(&mut self, number: u64, line: &[u8]) -> Result<Option<[f64; N]>> {
        if line.iter().all(|byte| byte.is_ascii_whitespace() || b",;|\"\x1a".contains(byte)) {
            return Ok(None);
        }
        if self.dialect.is_none() {
            self.dialect = self.preamble.line(number, line, &self.layout)?;
        }
        let Some(Dialect { delimiter, columns, header, numbered, .. }) = &self.dialect else {
            return Ok(None);
        };
        if header.as_deref() == Some(line) {
            self.at_top = true;
            return Ok(None);
        } else if is_comment(line) {
            return Ok(None);
        }
        let at_top = std::mem::take(&mut self.at_top);
        self.fields.split(line, *delimiter)?;
        let has_index = header.is_some() && self.fields.of(line).next() != Some(&[]);
        if let Some(first) = numbered.filter(|&first| first != number && !has_index) {
            let cause = format!(
                "this may be a row or pandas' column numbers; name the columns in a header ({})",
                self.layout.describe()
            );
            return Err(Error::invalid(cause).at("line", first));
        }
        if header.is_some() && at_top {
            // A row of dashes stands for no units, or underlines the header.
            let cells = self.fields.of(line).zip(columns).filter(|(_, column)| column.is_some());
            let is_rule = !line.iter().any(u8::is_ascii_alphanumeric);
            if is_rule || headings::are_units(cells.map(|(field, _)| field)) {
                return Ok(None);
            }
        }
        let (width, expected) = (self.fields.width(), columns.len());
        if width > expected || self.fields.len() < expected {
            if header.is_some() {
                refuse!("the header has {expected} columns, and this row {width}");
            }
            self.layout.check_width(width)?;
            refuse!("the first row has {expected} columns, and this one {width}");
        }
        let (mut row, mut optional) = (self.layout.blank_row(), 0);
        for (field, column) in self.fields.of(line).zip(columns) {
            match *column {
                Some(column) if !field.is_empty() => {
                    row[column] = self.decimals.parse(field, *delimiter, number)?;
                    optional += usize::from(column >= self.layout.required());
                }
                Some(column) if column < self.layout.required() => {
                    refuse!("{} is empty", self.layout.name(column))
                }
                None if !at_top => totals::check_label(field)?,
                _ => {}
            }
        }
        self.layout.check_optional(optional)?;
        if header.is_some() {
            self.sums.add(&row[..self.layout.required()], number);
        }
        Ok(Some(row))
    }

    fn finish(&mut self) -> Result<()> {
        match self.dialect {
            Some(_) => self.decimals.finish().and_then(|()| self.sums.finish()),
            None => self.preamble.finish(&self.layout),
        }
    }
}
