//! Finds the header and the first row among titles and comments.

use super::decimals::parse_any;
use super::fields::Fields;
use super::records::{Line, Records, comment, is_empty};
use super::scans::Scans;
use super::{headings, units};
use crate::error::{Error, Result, quote, refuse};
use crate::memory::{self, Grow};
use crate::table::layout::{Layout, is_named};
use crate::text::{MAX_LINE_BYTES, to_unicode};

/// How the rows of a table are to be read.
#[derive(Default)]
pub(super) struct Dialect {
    pub delimiter: u8,
    /// The layout's column for each field.
    pub columns: Vec<Option<usize>>,
    /// The header's line, if there is one.
    pub header: Option<Vec<u8>>,
    /// The headings of the other fields.
    pub ignored: Vec<String>,
    pub unit: Option<&'static str>,
    /// The table's first line, if it is 0, 1, 2 and so on. Only an index shows that to be a header.
    pub numbered: Option<u64>,
}

/// Reads up to the first row, and puts back the lines that are in the table.
pub(super) fn read<const N: usize>(
    records: &mut Records,
    layout: &Layout<N>,
    fields: &mut Fields,
    scans: &mut Scans,
) -> Result<Dialect> {
    let (mut text, mut lines, mut size) = (Vec::new(), Vec::new(), 0);
    let mut header: Option<Dialect> = None;
    while let Some(number) = records.next(&mut text)? {
        let (line, at_line) = (&text[..], |error: Error| error.at("line", number));
        check_title(line, size).map_err(at_line)?;
        size += line.len() + size_of::<Line>();
        if layout.is_scan && scans.takes(number, line)? {
            continue;
        }
        lines.try_push((number, line.to_vec()))?;
        if !is_title(line) {
            continue;
        }
        let (delimiter, numbers) = fields.split_best(line, |field| parse_any(field).is_some())?;
        // A first row with a mistake in it must not pass for a title.
        let is_row = numbers >= fields.filled().clamp(1, 2) && numbers * 2 >= fields.filled();
        let dialect = match header {
            Some(header) if numbers < layout.required() => header,
            Some(header) => Dialect { delimiter, ..header },
            None if is_row => without_header(&mut lines, delimiter, layout).map_err(at_line)?,
            None => {
                header = parse_header(line, layout, fields).map_err(at_line)?;
                lines.truncate(if header.is_some() { 0 } else { lines.len() });
                continue;
            }
        };
        records.ahead = lines.into();
        return Ok(dialect);
    }
    let title = lines.iter().rfind(|(_, line)| is_title(line));
    title.map_or(Ok(header.unwrap_or_default()), |title| Err(wrong_header(title, layout)))
}

fn is_title(line: &[u8]) -> bool {
    !is_empty(line) && comment(line).is_none()
}

fn check_title(line: &[u8], size_before: usize) -> Result<()> {
    if line.contains(&0) {
        refuse!("this is not CSV text (UTF-16 needs a byte-order mark) or an NPY array");
    } else if line.len() < 8 && is_named(line, "off coff noff cnoff stoff ply") {
        refuse!("{} begins a mesh file; give a CSV or NPY table", quote(line));
    } else if size_before > MAX_LINE_BYTES {
        refuse!("there is no header or row in the first {} MiB", MAX_LINE_BYTES >> 20);
    }
    // For the lists of headings and the copies of the line that are made here.
    memory::check_room(line.len(), 64)
}

/// The dialect that a line gives, if it names every column that the layout needs.
fn parse_header<const N: usize>(
    line: &[u8],
    layout: &Layout<N>,
    fields: &mut Fields,
) -> Result<Option<Dialect>> {
    let text = comment(line).unwrap_or(line);
    let (delimiter, _) = fields.split_best(text, |field| layout.column(field).is_some())?;
    let headings = Vec::from_iter(fields.iter().take(fields.width()));
    let Some(columns) = layout.columns(&headings)? else { return Ok(None) };
    let mut dialect = Dialect { delimiter, header: Some(line.to_vec()), ..Dialect::default() };
    for (heading, column) in headings.into_iter().zip(&columns) {
        if column.is_some() {
            let brackets = heading.split(|byte| b"([".contains(byte)).skip(1);
            dialect.unit = units::common(dialect.unit, brackets)?;
        } else if !heading.is_empty() {
            dialect.ignored.push(to_unicode(heading).into());
        }
    }
    Ok(Some(Dialect { columns, ..dialect }))
}

/// The dialect of a table whose first row is the last of the `lines`. Takes the titles out.
fn without_header<const N: usize>(
    lines: &mut Vec<Line>,
    delimiter: u8,
    layout: &Layout<N>,
) -> Result<Dialect> {
    let (mut fields, (number, row)) = (Fields::new(), &lines[lines.len() - 1]);
    fields.split(row, delimiter)?;
    // pandas numbers columns that have no names, and leaves the headings of its index empty.
    let (width, indices) = (fields.width(), fields.iter().take_while(|f| f.is_empty()).count());
    let counts = (0..width - indices).map(|count| count.to_string().into_bytes());
    let numbered = counts.eq(fields.iter().take(width).skip(indices)).then_some(*number);
    // In a scan, `0 1 2` is a point.
    let numbered = numbered.filter(|_| !layout.is_scan || indices > 0);
    let indices = numbered.map_or(0, |_| indices);
    let columns = Vec::from_iter(
        (0..width).map(|field| field.checked_sub(indices).filter(|&column| column < N)),
    );
    let header = (indices > 0).then(|| row.clone());
    let dialect = Dialect { delimiter, columns, header, numbered, ..Dialect::default() };
    let mut start = 0;
    for (index, line @ (number, text)) in lines[..lines.len() - 1].iter().enumerate() {
        // NumPy's `savetxt` writes the header as a comment.
        match parse_header(text, layout, &mut fields) {
            Err(error) if fields.width() == width => return Err(error.at("line", number)),
            Ok(Some(header)) if header.columns.len() == width => {
                lines.drain(..=index);
                return Ok(Dialect { delimiter, ..header });
            }
            // A sentence that mentions the columns is harmless if it has them in the usual order.
            Ok(Some(header)) if !header.columns.iter().flatten().is_sorted() => {
                refuse!("{width} columns; the commented header has {}", header.columns.len());
            }
            Ok(None) if headings::lists_others(comment(text).unwrap_or(text), width, layout) => {
                return Err(wrong_header(line, layout));
            }
            _ => fields.split(text, delimiter)?,
        };
        if is_title(text) && fields.filled() >= layout.required() {
            return Err(wrong_header(line, layout));
        } else if is_title(text) || start == index && start > 0 && is_empty(text) {
            start = index + 1;
        }
    }
    lines.drain(..start);
    layout.check_width(width - indices).map(|()| dialect)
}

fn wrong_header<const N: usize>((number, line): &Line, layout: &Layout<N>) -> Error {
    let cause = format!("{} is neither a row nor a header; {}", quote(line), layout.describe());
    Error::invalid(cause).at("line", number)
}
