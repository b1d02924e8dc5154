//! Joins the lines of a row whose quoted fields have line breaks in them.

use super::fields::{DELIMITERS, Fields};
use super::preamble::is_comment;
use crate::error::{Error, ErrorKind, Result, refuse};
use crate::memory::Grow;
use crate::text::MAX_LINE_BYTES;

#[derive(Default)]
pub(super) struct Records {
    open: Option<Open>,
    text: Vec<u8>,
    fields: Fields,
}

/// A record that has not yet closed its quote.
#[derive(Clone, Copy)]
struct Open {
    first_line: u64,
    delimiter: u8,
}

impl Records {
    /// Takes a line. If that ends a record, returns the number of its first line, and its text.
    pub(super) fn line<'a>(
        &'a mut self,
        number: u64,
        line: &'a [u8],
        delimiter: Option<u8>,
    ) -> Result<Option<(u64, &'a [u8])>> {
        let is_unbalanced = memchr::memchr_iter(b'"', line).count() % 2 == 1;
        if let Some(open) = self.open {
            self.extend(line, is_unbalanced, open).map_err(|e| e.at("line", open.first_line))?;
            return Ok(is_unbalanced.then_some((open.first_line, &self.text)));
        }
        if is_unbalanced && !is_comment(line) {
            // Before the first row, a space is more likely part of a title than a delimiter.
            let possible = |&d: &u8| delimiter.map_or(d != b' ', |known| known == d);
            let mut delimiters = DELIMITERS.into_iter().filter(possible);
            if let Some(delimiter) = delimiters.find(|&d| {
                self.fields.split(line, d).is_err_and(|e| e.kind() == ErrorKind::Invalid)
            }) {
                self.open = Some(Open { first_line: number, delimiter });
                self.text.clear();
                return self.text.try_extend(line).map(|()| None);
            }
        }
        Ok(Some((number, line)))
    }

    fn extend(&mut self, line: &[u8], closes: bool, open: Open) -> Result<()> {
        self.text.try_push(b'\n')?;
        self.text.try_extend(line)?;
        if self.text.len() > MAX_LINE_BYTES {
            refuse!("a quote is not closed within {} MiB", MAX_LINE_BYTES >> 20);
        }
        if closes {
            self.open = None;
            let mut delimiters = DELIMITERS.into_iter().filter(|&d| d != b' ');
            let splits = |d| self.fields.split(&self.text, d).is_ok();
            // A field at the start of a line is quoted whatever the delimiter turns out to be.
            if !(self.text.starts_with(b"\"") && delimiters.any(splits)) {
                self.fields.split(&self.text, open.delimiter)?;
            }
        }
        Ok(())
    }

    pub(super) fn finish(&self) -> Result<()> {
        let unclosed = |open: Open| {
            Error::invalid("a quote is not closed on this line").at("line", open.first_line)
        };
        self.open.map(unclosed).map_or(Ok(()), Err)
    }
}
