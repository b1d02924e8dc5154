//! Delimited text, as programs, spreadsheets and people write it.

mod decimals;
mod fields;
mod preamble;

use super::layout::Layout;
use super::stream::Stream;
use crate::error::{Result, refuse};
use crate::text::Lines;
use decimals::Decimals;
use fields::Fields;
use preamble::{Dialect, Preamble, is_comment};

pub(super) struct Reader<const N: usize> {
    lines: Lines<Stream>,
    parser: Parser<N>,
}

struct Parser<const N: usize> {
    layout: Layout<N>,
    preamble: Preamble,
    /// Known from the first row on.
    dialect: Option<Dialect>,
    fields: Fields,
    decimals: Decimals,
}

impl<const N: usize> Reader<N> {
    pub(super) fn new(source: Stream, layout: Layout<N>) -> Self {
        let (preamble, dialect, fields, decimals) = Default::default();
        let parser = Parser { layout, preamble, dialect, fields, decimals };
        Self { lines: Lines::new(source), parser }
    }

    pub(super) fn read(&mut self, max_rows: usize, mut push: impl FnMut([f64; N])) -> Result<()> {
        let mut count = 0;
        while count < max_rows {
            let Some((number, line)) = self.lines.next()? else { return self.parser.finish() };
            if let Some(row) = self.parser.line(number, line).map_err(|e| e.at("line", number))? {
                push(row);
                count += 1;
            }
        }
        Ok(())
    }
}

impl<const N: usize> Parser<N> {
    fn line(&mut self, number: u64, line: &[u8]) -> Result<Option<[f64; N]>> {
        // Files that were joined end to end keep their byte-order marks and headers.
        let line = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line);
        if line.iter().all(|byte| b" \t,;|\"\x1a".contains(byte)) {
            return Ok(None);
        }
        if self.dialect.is_none() {
            self.dialect = self.preamble.line(number, line, &self.layout)?;
        }
        let Some(Dialect { delimiter, columns, header }) = &self.dialect else { return Ok(None) };
        if is_comment(line) || header.as_deref() == Some(line) {
            return Ok(None);
        }

        self.fields.split(line, *delimiter)?;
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
                _ => {}
            }
        }
        self.layout.check_optional(optional)?;
        Ok(Some(row))
    }

    fn finish(&mut self) -> Result<()> {
        match self.dialect {
            Some(_) => self.decimals.finish(),
            None => self.preamble.finish(&self.layout),
        }
    }
}
