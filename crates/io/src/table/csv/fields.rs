//! Splits a record into fields.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::error::Result;
use crate::memory::Grow;

/// In order of preference. A space stands for any run of white space.
pub(super) const DELIMITERS: [u8; 5] = *b"\t;,| ";

/// The fields of the latest record, without their padding and quotes.
pub(super) struct Fields {
    splitters: [csv_core::Reader; DELIMITERS.len()],
    input: Vec<u8>,
    text: Vec<u8>,
    fields: Vec<Range<usize>>,
}

impl Fields {
    pub(super) fn new() -> Self {
        let splitters = DELIMITERS.map(|d| ReaderBuilder::new().delimiter(d).build());
        Self { splitters, input: Vec::new(), text: Vec::new(), fields: Vec::new() }
    }

    /// Returns whether every quote is closed.
    pub(super) fn split(&mut self, record: &[u8], delimiter: u8) -> Result<bool> {
        let Self { splitters, input, text, fields } = self;
        let splitter = &mut splitters[DELIMITERS.iter().take_while(|&&d| d != delimiter).count()];
        let spaced = delimiter == b' ';
        fields.clear();
        input.clear();
        input.make_room(record.len() + 1)?;
        input.extend(record.iter().map(|&b| if spaced && b == b'\t' { b' ' } else { b }));
        input.push(b'\n');
        // Rows of bare numbers are nearly all, and `memchr` cuts them in half the time.
        if memchr::memchr(b'"', input).is_none() {
            std::mem::swap(input, text);
            let mut start = 0;
            for end in memchr::memchr2_iter(delimiter, b'\n', text) {
                let length = text[start..end].trim_ascii_end().len();
                if length > 0 || !spaced {
                    fields.try_push(start..start + length)?;
                }
                start = end + 1;
            }
            return Ok(true);
        }
        splitter.reset();
        text.make_room(input.len().saturating_sub(text.len()))?;
        text.resize(input.len().max(text.len()), 0);
        let (mut rest, mut start) = (&input[..], 0);
        loop {
            rest = &rest[rest.iter().take_while(|&&byte| byte == b' ').count()..];
            let (result, read, written) = splitter.read_field(rest, &mut text[start..]);
            let ReadFieldResult::Field { record_end } = result else { return Ok(false) };
            let length = text[start..start + written].trim_ascii_end().len();
            fields.try_push(start..start + length)?;
            if record_end {
                return Ok(true);
            }
            (rest, start) = (&rest[read..], start + written);
        }
    }

    /// Splits at the delimiter that gives the most `wanted` fields, and returns it and that count.
    pub(super) fn split_best(
        &mut self,
        record: &[u8],
        wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<(u8, usize)> {
        let mut best = (b',', 0);
        for delimiter in DELIMITERS.into_iter().filter(|&d| d == b' ' || record.contains(&d)) {
            self.split(record, delimiter)?;
            let count = self.iter().filter(|field| wanted(field)).count();
            if count > best.1 {
                best = (delimiter, count);
            }
        }
        self.split(record, best.0).map(|_| best)
    }

    /// The count without the empty fields at the end, which spreadsheets add.
    pub(super) fn width(&self) -> usize {
        self.fields.iter().rposition(|field| !field.is_empty()).map_or(0, |last| last + 1)
    }

    pub(super) fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.is_empty()).count()
    }

    pub(super) fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> + Clone {
        self.fields.iter().map(|field| self.text[field.clone()].trim_ascii_start())
    }
}
