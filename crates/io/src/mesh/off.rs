//! Geomview OFF, in which each vertex or face begins a line. What follows its numbers on their last
//! line is colour or the like.

use super::builder::{Builder, MAX_ELEMENTS};
use crate::error::{Error, Result, quote, refuse};
use crate::memory::Grow;
use crate::number::parse_integer;
use crate::text::{self, Lines, is_any, words};

/// The parts of a word such as `COFF8`.
pub(super) struct Keyword<'a> {
    /// The letters before `OFF`.
    flags: &'a [u8],
    /// The count that is joined to its end.
    count: &'a [u8],
}

pub(super) fn keyword(word: &[u8]) -> Option<Keyword<'_>> {
    let start = word.windows(3).position(|three| is_any(three, &["off"]))?;
    let (flags, count) = (&word[..start], &word[start + 3..]);
    let known = flags.iter().all(|flag| b"STCN4nc".contains(flag));
    (known && count.iter().all(u8::is_ascii_digit)).then_some(Keyword { flags, count })
}

pub(super) fn uncommented(line: &[u8]) -> &[u8] {
    line[..memchr::memchr2(b'#', 0x1a, line).unwrap_or(line.len())].trim_ascii()
}

pub(super) fn read(bytes: &[u8]) -> Result<Builder> {
    let mut parser = Parser::default();
    let mut lines = Lines::new(text::decode(bytes));
    let mut last = 1;
    while let Some((number, line)) = lines.next()? {
        parser.builder.line = Some(number);
        parser.line(uncommented(line)).map_err(|error| error.at("line", number))?;
        last = number;
    }
    if let Some((length, line)) = parser.open_face {
        let cause = format!("{} corners; the face claims {length}", parser.corners.len());
        return Err(Error::invalid(cause).at("line", line.unwrap_or(last)));
    }
    let found = parser.builder.vertex_count();
    let cause = match parser.counts {
        None => "before its counts".into(),
        Some([vertices, _]) if found < vertices => format!("after {found} of {vertices} vertices"),
        Some([_, faces]) if parser.faces < faces => {
            format!("after {} of {faces} faces", parser.faces)
        }
        Some(_) => return Ok(parser.builder),
    };
    Err(Error::invalid(format!("the file ends {cause}")).at("line", last))
}

#[derive(Default)]
struct Parser {
    builder: Builder,
    /// The vertices and faces that the header claims.
    counts: Option<[usize; 2]>,
    faces: usize,
    corners: Vec<u32>,
    /// The length and first line of a face that goes on in the next line.
    open_face: Option<(usize, Option<u64>)>,
}

impl Parser {
    fn line(&mut self, line: &[u8]) -> Result<()> {
        match self.counts {
            _ if line.is_empty() => Ok(()),
            None => self.header(line),
            Some([vertices, _]) if self.builder.vertex_count() < vertices => {
                self.builder.text_vertex(words(line)).map(drop)
            }
            Some([vertices, faces]) if self.faces < faces => self.face(line, vertices),
            Some(_) => refuse!("data follows the last face; a count in the header is wrong"),
        }
    }

    fn header(&mut self, line: &[u8]) -> Result<()> {
        let mut words: Vec<_> = words(line).take(5).collect();
        if let Some(Keyword { flags, count }) = words.first().and_then(|word| keyword(word)) {
            if flags.contains(&b'4') || flags.contains(&b'n') {
                refuse!("{} is not read; vertices need 3 dimensions", quote(words[0]));
            }
            words[0] = count;
            words.retain(|word| !word.is_empty());
        }
        match words[..] {
            [] => {}
            [word, ..] if is_any(word, &["binary"]) => refuse!("binary OFF is not read; use text"),
            [vertices, faces] | [vertices, faces, _] => {
                self.counts = Some([count(vertices)?, count(faces)?]);
            }
            _ => refuse!("{} is not the counts of vertices, faces and edges", quote(line)),
        }
        Ok(())
    }

    fn face(&mut self, line: &[u8], vertices: usize) -> Result<()> {
        let mut words = words(line);
        let (length, first_line) = match self.open_face.take() {
            Some(open) => open,
            None => {
                self.corners.clear();
                (count(words.next().unwrap_or_default())?, self.builder.line)
            }
        };
        for word in words.take(length - self.corners.len()) {
            match parse_integer(word) {
                Some(index @ 0..) if index < vertices as i64 => {
                    self.corners.try_push(index as u32)?
                }
                Some(index) => refuse!("vertex {index} does not exist; the file has {vertices}"),
                None => refuse!("{} is not a vertex number", quote(word)),
            }
        }
        if self.corners.len() < length {
            self.open_face = Some((length, first_line));
            return Ok(());
        }
        // A vertex at the origin reads as such a face when the count of vertices is too low.
        if length == 0 {
            refuse!("a face without corners; a count in the header may be wrong");
        }
        self.faces += 1;
        self.builder.face(&self.corners)
    }
}

fn count(word: &[u8]) -> Result<usize> {
    match parse_integer(word) {
        Some(count @ 0..) if count <= MAX_ELEMENTS as i64 => Ok(count as usize),
        _ => refuse!("{} is not a count from 0 to {MAX_ELEMENTS}", quote(word)),
    }
}
