//! Geomview OFF, in which each vertex or face begins a line. What follows its numbers on their last
//! line is colour or the like.

use std::io::Read;

use super::builder::{Builder, MAX_ELEMENTS, parse_position};
use crate::cloud::Source;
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
    let mut builder = Builder::default();
    let mut parser = Parser::default();
    let mut lines = Lines::new(text::decode(bytes));
    while let Some(item) = parser.next(&mut lines)? {
        builder.line = Some(parser.line);
        let added = match item {
            Item::Vertex(position) => builder.vertex(position).map(drop),
            Item::Face => builder.face(&parser.corners),
            Item::Other => Ok(()),
        };
        added.map_err(|error| error.at("line", parser.line))?;
    }
    Ok(builder)
}

/// The vertices, as a stream. The faces are checked and passed over.
pub(crate) struct Points {
    parser: Parser,
    lines: Lines<Box<dyn Read + Send>>,
}

impl Points {
    pub(crate) fn new(file: Box<dyn Read + Send>) -> Result<Self> {
        let mut points =
            Self { parser: Parser::default(), lines: Lines::new(Box::new(text::decode(file))) };
        while points.parser.counts.is_none() {
            points.parser.next(&mut points.lines)?;
        }
        Ok(points)
    }
}

impl Source for Points {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        while block.len() < max_points
            && let Some(item) = self.parser.next(&mut self.lines)?
        {
            if let Item::Vertex(position) = item {
                block.try_push(position)?;
            }
        }
        Ok(())
    }

    fn total(&self) -> Option<u64> {
        self.parser.counts.map(|[vertices, _]| vertices as u64)
    }
}

/// What a line completes.
enum Item {
    Vertex([f64; 3]),
    /// The parser has its corners.
    Face,
    Other,
}

#[derive(Default)]
struct Parser {
    line: u64,
    /// The vertices and faces that the header claims.
    counts: Option<[usize; 2]>,
    vertices: usize,
    faces: usize,
    corners: Vec<u32>,
    /// The length and first line of a face that goes on in the next line.
    open_face: Option<(usize, u64)>,
}

impl Parser {
    /// Parses a line. `None` at the end of a file that has all that it claims.
    fn next(&mut self, lines: &mut Lines<impl Read>) -> Result<Option<Item>> {
        let Some((number, line)) = lines.next()? else { return self.finish().map(|()| None) };
        self.line = number;
        self.item(uncommented(line)).map(Some).map_err(|error| error.at("line", number))
    }

    fn finish(&self) -> Result<()> {
        if let Some((length, line)) = self.open_face {
            let cause = format!("{} corners; the face claims {length}", self.corners.len());
            return Err(Error::invalid(cause).at("line", line));
        }
        let cause = match self.counts {
            None => "before its counts".into(),
            Some([vertices, _]) if self.vertices < vertices => {
                format!("after {} of {vertices} vertices", self.vertices)
            }
            Some([_, faces]) if self.faces < faces => {
                format!("after {} of {faces} faces", self.faces)
            }
            Some(_) => return Ok(()),
        };
        Err(Error::invalid(format!("the file ends {cause}")).at("line", self.line.max(1)))
    }

    fn item(&mut self, line: &[u8]) -> Result<Item> {
        match self.counts {
            _ if line.is_empty() => Ok(Item::Other),
            None => self.header(line).map(|()| Item::Other),
            Some([vertices, _]) if self.vertices < vertices => {
                self.vertices += 1;
                parse_position(words(line)).map(Item::Vertex)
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

    fn face(&mut self, line: &[u8], vertices: usize) -> Result<Item> {
        let mut words = words(line);
        let (length, first_line) = match self.open_face.take() {
            Some(open) => open,
            None => {
                self.corners.clear();
                (count(words.next().unwrap_or_default())?, self.line)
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
            return Ok(Item::Other);
        }
        // A vertex at the origin reads as such a face when the count of vertices is too low.
        if length == 0 {
            refuse!("a face without corners; a count in the header may be wrong");
        }
        self.faces += 1;
        Ok(Item::Face)
    }
}

fn count(word: &[u8]) -> Result<usize> {
    match parse_integer(word) {
        Some(count @ 0..) if count <= MAX_ELEMENTS as i64 => Ok(count as usize),
        _ => refuse!("{} is not a count from 0 to {MAX_ELEMENTS}", quote(word)),
    }
}
