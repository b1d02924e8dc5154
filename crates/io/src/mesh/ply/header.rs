//! The text at the start of a PLY file, which declares its elements.

use crate::error::{Result, quote, refuse};
use crate::number::{ByteOrder, Scalar};
use crate::text::words;

pub(super) struct Header {
    /// `None` for a body in text.
    pub order: Option<ByteOrder>,
    pub elements: Vec<Element>,
    pub lines: u64,
}

pub(super) struct Element {
    pub name: String,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    pub role: Role,
    pub scalar: Scalar,
    /// The type of the length, if this is a list.
    pub length: Option<Scalar>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Coordinate(usize),
    Corners,
    Strips,
    Ignored,
}

impl Header {
    /// Returns the header and the body.
    pub(super) fn read(mut bytes: &[u8]) -> Result<(Self, &[u8])> {
        let mut header = Self { order: None, elements: Vec::new(), lines: 0 };
        let mut has_format = false;
        let mut bare_cr = false;
        loop {
            if bytes.is_empty() {
                refuse!("the file ends before \"end_header\"");
            }
            let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
            let (line, rest) = bytes.split_at(end);
            let lower = line.to_ascii_lowercase();
            let words: Vec<_> = words(&lower).take(6).collect();
            let last = words == [b"end_header"];
            // After a header whose lines end in CR alone, an LF is the first byte of the body.
            let crlf = rest.starts_with(b"\r\n") && !(last && bare_cr);
            bare_cr = rest.starts_with(b"\r") && !crlf;
            bytes = rest.get(1 + usize::from(crlf)..).unwrap_or_default();
            header.lines += 1;
            if last {
                break;
            }
            has_format |= words.first().is_some_and(|&word| word == b"format");
            header.declare(&words, line).map_err(|error| error.at("line", header.lines))?;
        }
        if !has_format {
            refuse!("the PLY header has no \"format\" line");
        }
        header.elements.iter().try_for_each(Element::check)?;
        Ok((header, bytes))
    }

    fn declare(&mut self, words: &[&[u8]], line: &[u8]) -> Result<()> {
        match *words {
            [b"format", b"ascii", ..] => self.order = None,
            [b"format", b"binary_little_endian", ..] => self.order = Some(ByteOrder::Little),
            [b"format", b"binary_big_endian", ..] => self.order = Some(ByteOrder::Big),
            [b"element", name, count] => {
                let name = name.escape_ascii().to_string();
                let Ok(count) = String::from_utf8_lossy(count).parse() else {
                    refuse!("{} is not a count", quote(count))
                };
                if name == "vertex" && self.elements.iter().any(|old| old.name == name) {
                    refuse!("a second \"vertex\" element");
                }
                self.elements.push(Element { name, count, properties: Vec::new() });
            }
            [b"property", b"list", length, item, name] => {
                self.property(name, scalar(item)?, Some(scalar(length)?))?;
            }
            [b"property", kind, name] => self.property(name, scalar(kind)?, None)?,
            [b"format" | b"element" | b"property", ..] => {
                refuse!("{} is not a PLY declaration", quote(line))
            }
            // Comments, with or without their keyword.
            _ => {}
        }
        Ok(())
    }

    fn property(&mut self, name: &[u8], scalar: Scalar, length: Option<Scalar>) -> Result<()> {
        let Some(element) = self.elements.last_mut() else {
            refuse!("a property before any element")
        };
        let role = match (element.name.as_str(), name, length) {
            ("vertex", &[axis @ b'x'..=b'z'], None) => Role::Coordinate((axis - b'x').into()),
            ("face", b"vertex_indices" | b"vertex_index", Some(_)) => Role::Corners,
            ("tristrips", b"vertex_indices" | b"vertex_index", Some(_)) => Role::Strips,
            _ => Role::Ignored,
        };
        if role != Role::Ignored && element.has(role) {
            refuse!("a second property {}", quote(name));
        }
        element.properties.push(Property { role, scalar, length });
        Ok(())
    }
}

impl Element {
    fn has(&self, role: Role) -> bool {
        self.properties.iter().any(|property| property.role == role)
    }

    fn check(&self) -> Result<()> {
        let needed: &[_] = match self.name.as_str() {
            _ if self.count == 0 => &[],
            "vertex" => &[
                (Role::Coordinate(0), "x"),
                (Role::Coordinate(1), "y"),
                (Role::Coordinate(2), "z"),
            ],
            "face" => &[(Role::Corners, "vertex_indices")],
            "tristrips" => &[(Role::Strips, "vertex_indices")],
            _ => &[],
        };
        match needed.iter().find(|(role, _)| !self.has(*role)) {
            Some((_, name)) => refuse!("the \"{}\" element has no property \"{name}\"", self.name),
            None => Ok(()),
        }
    }
}

fn scalar(name: &[u8]) -> Result<Scalar> {
    Ok(match name {
        b"char" | b"int8" => Scalar::I8,
        b"uchar" | b"uint8" => Scalar::U8,
        b"short" | b"int16" => Scalar::I16,
        b"ushort" | b"uint16" => Scalar::U16,
        b"int" | b"int32" => Scalar::I32,
        b"uint" | b"uint32" => Scalar::U32,
        b"int64" => Scalar::I64,
        b"uint64" => Scalar::U64,
        b"float" | b"float32" => Scalar::F32,
        b"double" | b"float64" => Scalar::F64,
        _ => refuse!("{} is not a PLY type", quote(name)),
    })
}
