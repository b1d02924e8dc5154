//! Wavefront OBJ: the `v` and `f` statements, and the names of `o` and `g`.

use super::builder::{Builder, MAX_ELEMENTS};
use super::names;
use crate::error::{Error, Result, quote, refuse};
use crate::memory::Grow;
use crate::number::parse_integer;
use crate::text::{self, Lines, is_any, words};

/// Statements that even a file without geometry may have.
const HARMLESS: &[&str] = &["vt", "vn", "vp", "s", "l", "p", "mtllib", "usemtl"];

pub(super) fn read(bytes: &[u8]) -> Result<Builder> {
    let mut parser = Parser::default();
    let mut lines = Lines::new(text::decode(bytes));
    let mut joined = Vec::new();
    while let Some((number, whole)) = lines.next()? {
        (parser.line, parser.builder.line) = (number, Some(number));
        let line = whole[..memchr::memchr(b'#', whole).unwrap_or(whole.len())].trim_ascii();
        let geometry = |start| words(start).next().is_some_and(|word| is_any(word, &["v", "f"]));
        let result = match line.strip_suffix(b"\\") {
            Some(start) if !joined.is_empty() || geometry(start) => {
                joined.try_extend(start).and_then(|()| joined.try_push(b' '))
            }
            _ if joined.is_empty() => parser.statement(line, whole),
            _ => {
                joined.try_extend(line)?;
                let line = std::mem::take(&mut joined);
                parser.statement(&line, &line)
            }
        };
        result.map_err(|error| error.at("line", number))?;
    }
    if !joined.is_empty() {
        return Err(Error::invalid("the file ends within a statement").at("line", parser.line));
    }
    // The zero is half of a line ending in UTF-16.
    if parser.short_face_line == Some(parser.line) && !matches!(bytes, [.., b'\n' | b'\r' | 0]) {
        let cause = format!("{} corners, and the file ends within the face", parser.corners.len());
        return Err(Error::invalid(cause).at("line", parser.line));
    }
    parser.finish()
}

#[derive(Default)]
struct Parser {
    builder: Builder,
    corners: Vec<u32>,
    /// The name in the latest `o` statement.
    object: String,
    line: u64,
    /// The highest vertex number in any face.
    highest: i64,
    /// The line of that face.
    highest_line: u64,
    /// The last line ended in a backslash, which either continues it or is part of a name.
    may_continue: bool,
    first_unknown: Option<Error>,
    /// The line of the latest face that has too few corners for a triangle.
    short_face_line: Option<u64>,
}

impl Parser {
    /// `whole` is the line with its comment.
    fn statement(&mut self, line: &[u8], whole: &[u8]) -> Result<()> {
        let continued = std::mem::replace(&mut self.may_continue, line.ends_with(b"\\"));
        // Files that were joined end to end keep their byte-order marks.
        let mut words = words(line.strip_prefix(text::BYTE_ORDER_MARK).unwrap_or(line));
        match words.next() {
            Some(b"v" | b"V") => self.builder.text_vertex(words).map(drop),
            Some(b"f" | b"F" | b"fo") => self.face(words),
            Some(b"o" | b"O") => {
                self.object = name_in(whole);
                self.builder.start_part(&self.object)
            }
            Some(b"g" | b"G") => self.group(&name_in(whole)),
            Some(b"surf") => refuse!("free-form surfaces are not read; export polygons"),
            Some(b"call") if !continued => refuse!("\"call\" is not followed; export one file"),
            // The second is the end-of-file mark of DOS.
            None | Some(b"\x1a") => Ok(()),
            Some(word) if continued || is_any(word, HARMLESS) => Ok(()),
            Some(word) => {
                // Exporters invent statements, but `v1 2 3` is a damaged vertex.
                let unknown = || Error::invalid(format!("{} is not an OBJ statement", quote(word)));
                let letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'_';
                if !word.iter().take(2).all(letter) {
                    return Err(unknown());
                }
                self.first_unknown.get_or_insert_with(|| unknown().at("line", self.line));
                Ok(())
            }
        }
    }

    fn group(&mut self, group: &str) -> Result<()> {
        // "default" is the format's word for no group.
        if ["", "default", &self.object].contains(&group) {
            self.builder.start_part(&self.object)
        } else if self.object.is_empty() {
            self.builder.start_part(group)
        } else {
            self.builder.start_part(&format!("{}/{group}", self.object))
        }
    }

    fn face<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        self.corners.clear();
        let count = self.builder.vertex_count() as i64;
        for word in words {
            let vertex = word.split(|&byte| byte == b'/').next().and_then(parse_integer);
            let index = match vertex {
                Some(0) => refuse!("vertex 0 does not exist; OBJ counts from 1"),
                Some(back) if back < -count => {
                    refuse!("vertex {back} does not exist; {count} come before this face")
                }
                Some(back @ ..0) => count + back,
                Some(number) if number <= MAX_ELEMENTS as i64 => number - 1,
                _ => refuse!("{} is not a vertex number", quote(word)),
            };
            if index >= self.highest {
                self.highest = index + 1;
                self.highest_line = self.line;
            }
            self.corners.try_push(index as u32)?;
        }
        if self.corners.len() < 3 {
            self.short_face_line = Some(self.line);
        }
        self.builder.face(&self.corners)
    }

    fn finish(self) -> Result<Builder> {
        let (highest, line, count) = (self.highest, self.highest_line, self.builder.vertex_count());
        if highest > count as i64 {
            let cause = format!("vertex {highest} does not exist; the file has {count}");
            return Err(Error::invalid(cause).at("line", line));
        }
        match self.first_unknown {
            Some(error) if count == 0 => Err(error),
            _ => Ok(self.builder),
        }
    }
}

/// What follows a line's keyword. Names such as `Bolt #3` are common, so here only a `#` that stands
/// alone begins a comment.
fn name_in(line: &[u8]) -> String {
    let comment = words(line).find(|&word| word == b"#");
    let line = comment.map_or(line, |mark| &line[..text::offset_in(line, mark)]);
    let line = line.strip_prefix(text::BYTE_ORDER_MARK).unwrap_or(line).trim_ascii();
    names::decode(line.get(1..).unwrap_or_default())
}
