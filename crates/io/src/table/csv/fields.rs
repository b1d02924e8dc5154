//! Splits a line into fields.

use std::ops::Range;

use crate::error::{Result, refuse};
use crate::memory::Grow;

/// In order of preference. A space stands for any run of white space.
pub(super) const DELIMITERS: [u8; 5] = *b"\t;,| ";

/// Where the fields of a line are, without their padding and quotes.
#[derive(Default)]
pub(super) struct Fields(Vec<Range<usize>>);

impl Fields {
    pub(super) fn split(&mut self, line: &[u8], delimiter: u8) -> Result<()> {
        self.0.clear();
        let spaced = delimiter == b' ';
        let ends = |byte: u8| byte == delimiter || spaced && byte == b'\t';
        let padding = |byte: u8| byte.is_ascii_whitespace() && (spaced || byte != delimiter);
        let scan = |from: usize, stop: &dyn Fn(u8) -> bool| {
            line[from..].iter().position(|&b| stop(b)).map_or(line.len(), |n| from + n)
        };
        let mut start = 0;
        while start <= line.len() {
            start = scan(start, &|byte| !padding(byte));
            let quoted = line.get(start) == Some(&b'"');
            let mut end = start;
            // A doubled quote closes the text and opens it again.
            while line.get(end) == Some(&b'"') {
                end = scan(end + 1, &|byte| byte == b'"') + 1;
                if end > line.len() {
                    refuse!("a quote is not closed on this line");
                }
            }
            let closed = end;
            end = scan(end, &ends);
            let text = line[start..end].trim_ascii_end();
            // Two stray quotes must not swallow the rows between them.
            if quoted && start + text.len() > closed && text.contains(&b'\n') {
                refuse!("a quote is not closed on this line");
            }
            self.0.try_push(match text {
                [_, .., b'"'] if quoted => start + 1..start + text.len() - 1,
                _ => start..start + text.len(),
            })?;
            start = end + 1;
        }
        Ok(())
    }

    /// Takes the line as one field.
    pub(super) fn whole(&mut self, line: &[u8]) {
        self.0.clear();
        self.0.push(0..line.len());
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The count without the empty fields at the end, which spreadsheets add.
    pub(super) fn width(&self) -> usize {
        self.0.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn of<'a>(&self, line: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + Clone {
        self.0.iter().map(|field| &line[field.clone()])
    }
}
