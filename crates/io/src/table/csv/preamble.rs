//! Finds the header and the first row among titles and comments.

use super::decimals::parse_any;
use super::fields::{DELIMITERS, Fields};
use super::headings;
use crate::error::{Error, Result, quote, refuse};
use crate::memory;
use crate::table::layout::Layout;

/// A line before the first row that was not taken as the header.
struct Title {
    number: u64,
    text: Vec<u8>,
}

/// How the rows of a table are to be read.
pub(super) struct Dialect {
    pub delimiter: u8,
    /// The layout's column for each field.
    pub columns: Vec<Option<usize>>,
    /// The header's line, if there is one.
    pub header: Option<Vec<u8>>,
    /// The headings of the other fields.
    pub ignored: Vec<String>,
    /// The table's first line, if it is 0, 1, 2 and so on. Only an index shows that to be a header.
    pub numbered: Option<u64>,
}

#[derive(Default)]
pub(super) struct Preamble {
    header: Option<Dialect>,
    commented_header: bool,
    /// What is wrong with the header. It is reported only at the first row, since a comment may
    /// turn out not to be the header.
    unfit: Option<Error>,
    /// The latest line that may be a header with the wrong names.
    title: Option<Title>,
    /// The latest comment that lists other names, and how many it has.
    other_names: Option<(Title, usize)>,
    fields: Fields,
}

pub(super) fn is_comment(line: &[u8]) -> bool {
    // These stand in a row's first cell, and the row must not vanish.
    const SPREADSHEET_ERRORS: [&[u8]; 6] =
        [b"#N/A", b"#VALUE!", b"#DIV/0!", b"#REF!", b"#NUM!", b"#NAME?"];
    let line = line.trim_ascii_start();
    matches!(line, [b'#' | b'%', ..] | [b'/', b'/', ..])
        && !SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error))
}

impl Preamble {
    /// Takes a line that is not blank, and returns the dialect if it is the first row.
    pub(super) fn line<const N: usize>(
        &mut self,
        number: u64,
        line: &[u8],
        layout: &Layout<N>,
    ) -> Result<Option<Dialect>> {
        if line.contains(&0) {
            refuse!("this is not CSV text (UTF-16 needs a byte-order mark) or an NPY array");
        }
        // For the lists of fields and the copies of the line that are made here.
        memory::check_room(line.len(), 64)?;
        let comment = is_comment(line);
        if self.header.is_none() || self.commented_header && !comment {
            // NumPy's `savetxt` writes the header as a comment.
            let marks = line.iter().take_while(|byte| comment && b"#%/ ".contains(byte)).count();
            let text = &line[marks..];
            let (delimiter, names) = self.best_split(text, |field| layout.column(field).is_some());
            let columns: Vec<_> = self.fields.of(text).map(|field| layout.column(field)).collect();
            if (0..layout.required()).all(|column| columns.contains(&Some(column))) {
                let count = |column| columns.iter().filter(|&&c| c == Some(column)).count();
                match (0..N).find(|&column| count(column) > 1) {
                    Some(_) if comment => return Ok(None),
                    Some(column) => refuse!("two columns are named {}", layout.name(column)),
                    None => {}
                }
                let fit = layout.check_headings(&Vec::from_iter(self.fields.of(text)));
                self.unfit = fit.err().map(|error| error.at("line", number));
                let columns = columns[..self.fields.width()].to_vec();
                let others =
                    self.fields.of(text).filter(|f| !f.is_empty() && layout.column(f).is_none());
                let ignored = others.map(|field| String::from_utf8_lossy(field).into()).collect();
                let header = Some(line.to_vec());
                self.header = Some(Dialect { delimiter, columns, header, ignored, numbered: None });
                self.commented_header = comment;
                return Ok(None);
            }
            if comment && names >= 2 {
                self.title = Some(Title { number, text: line.to_vec() });
            }
            if comment && let Some(count) = self.count_names(text, layout) {
                self.other_names = Some((Title { number, text: line.to_vec() }, count));
            }
        }
        if comment {
            return Ok(None);
        }

        let (delimiter, numbers) = self.best_split(line, |field| parse_any(field).is_some());
        let width = self.fields.width();
        // A first row with a mistake in it must not pass for a title.
        let filled = self.fields.of(line).filter(|field| !field.is_empty()).count();
        let is_row = numbers == filled || numbers >= 2 && numbers * 2 >= filled;
        if !is_row && (self.header.is_none() || self.commented_header) {
            self.title = Some(Title { number, text: line.to_vec() });
            return Ok(None);
        }
        // pandas leaves the headings of its index empty.
        let indices = self.fields.of(line).take_while(|field| field.is_empty()).count();
        let numbered = headings::are_column_numbers(self.fields.of(line).take(width).skip(indices));
        if numbered && indices > 0 && self.header.is_none() {
            layout.check_width(width - indices)?;
            let columns = (0..width).map(|field| field.checked_sub(indices)).collect();
            let header = Some(line.to_vec());
            return Ok(Some(Dialect {
                delimiter,
                columns,
                header,
                ignored: Vec::new(),
                numbered: Some(number),
            }));
        }
        if let Some(mut header) = self.header.take() {
            if !self.commented_header || width == header.columns.len() {
                if self.commented_header || numbers >= layout.required() {
                    header.delimiter = delimiter;
                }
                return self.unfit.take().map_or(Ok(Some(header)), Err);
            }
            // A sentence that mentions the columns is harmless if it has them in the usual order.
            if !header.columns.iter().flatten().is_sorted() {
                refuse!("{width} columns; the commented header has {}", header.columns.len());
            }
            (self.title, self.other_names) = (None, None);
        }
        if let Some(Title { number, text: title }) = self.title.take() {
            let (_, names) = self.best_split(&title, |field| layout.column(field).is_some());
            let split = self.fields.split(&title, delimiter).is_ok();
            let headings = self.fields.of(&title).filter(|field| !field.is_empty()).count();
            if split && headings >= layout.required() || names >= 2 && !is_comment(&title) {
                return Err(wrong_header(number, &title, layout));
            }
        }
        if let Some((title, _)) = self.other_names.take().filter(|&(_, count)| count == width) {
            return Err(wrong_header(title.number, &title.text, layout));
        }
        layout.check_width(width)?;
        let columns = (0..width).map(Some).collect();
        Ok(Some(Dialect {
            delimiter,
            columns,
            header: None,
            ignored: Vec::new(),
            numbered: numbered.then_some(number),
        }))
    }

    /// How many names a comment lists, after any label such as `columns:`, if it is such a list.
    fn count_names<const N: usize>(&mut self, text: &[u8], layout: &Layout<N>) -> Option<usize> {
        let text = text.rsplit(|&byte| byte == b':').next()?;
        DELIMITERS.into_iter().find_map(|delimiter| {
            self.fields.split(text, delimiter).ok()?;
            // A unit in brackets belongs to the name before it.
            let is_name = |field: &&[u8]| !matches!(field, [] | [b'(' | b'[', ..]);
            let names = Vec::from_iter(self.fields.of(text).filter(is_name).take(N + 1));
            let is_in_order = layout.is_two_corners && headings::are_two_points(&names);
            (names.len() >= 3 && !is_in_order && headings::are_names(&names, delimiter))
                .then_some(names.len())
        })
    }

    /// Checks a file that has ended without a row.
    pub(super) fn finish<const N: usize>(&self, layout: &Layout<N>) -> Result<()> {
        match (&self.header, &self.title) {
            (None, Some(Title { number, text: title })) if !is_comment(title) => {
                Err(wrong_header(*number, title, layout))
            }
            _ => Ok(()),
        }
    }

    /// Splits at the delimiter that gives the most `wanted` fields, and returns it and that count.
    fn best_split(&mut self, line: &[u8], wanted: impl Fn(&[u8]) -> bool) -> (u8, usize) {
        let mut best = (b',', 0);
        for delimiter in DELIMITERS.into_iter().filter(|&d| d == b' ' || line.contains(&d)) {
            if self.fields.split(line, delimiter).is_ok() {
                let count = self.fields.of(line).filter(|field| wanted(field)).count();
                if count > best.1 {
                    best = (delimiter, count);
                }
            }
        }
        // A title may have a lone quote; in a row, the reader reports it.
        if self.fields.split(line, best.0).is_err() && best.1 == 0 {
            self.fields.whole(line);
        }
        best
    }
}

fn wrong_header<const N: usize>(number: u64, line: &[u8], layout: &Layout<N>) -> Error {
    let cause = format!("{} is neither a row nor a header; {}", quote(line), layout.describe());
    Error::invalid(cause).at("line", number)
}
