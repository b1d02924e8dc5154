//! The text at the start of a PLY file, which declares its elements.

use crate::error::{Result, quote, refuse};
use crate::fixed_rows::{Coordinate, FixedRows};
use crate::memory::{self, Grow};
use crate::number::{ByteOrder, Scalar};
use crate::text::{MAX_LINE_BYTES, words};
use crate::window::Window;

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
    pub kind: Type,
    /// The type of the length, if this is a list.
    pub length: Option<Scalar>,
    /// Its name is in lower case, as the format spells it.
    is_exact: bool,
}

pub(super) enum Type {
    Known(Scalar),
    /// One that can at most be passed over.
    Unknown {
        quoted: String,
        size: Option<usize>,
    },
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
            // For the copies of the line and of its names.
            memory::check_room(line.len(), 6)?;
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

    /// Consumes the header at the start of a stream.
    pub(super) fn take(window: &mut Window) -> Result<Self> {
        loop {
            window.extend()?;
            let bytes = window.rest();
            match Self::read(bytes) {
                // The window may end within the last line's CRLF.
                Ok((header, body)) if !body.is_empty() || window.is_last() => {
                    window.consume(bytes.len() - body.len());
                    return Ok(header);
                }
                Err(error) if window.is_last() || bytes.len() >= MAX_LINE_BYTES => {
                    return Err(error);
                }
                _ => {}
            }
        }
    }

    pub(super) fn vertices(&self) -> Option<&Element> {
        self.elements.iter().find(|element| element.name == "vertex")
    }

    /// Whether it declares vertices, but no faces.
    pub(super) fn is_cloud(&self) -> bool {
        let has = |name| self.elements.iter().any(|e| e.name == name && e.count > 0);
        has("vertex") && !has("face") && !has("tristrips")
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
                self.elements.try_push(Element { name, count, properties: Vec::new() })?;
            }
            [b"property", b"list", length, item, name] => {
                self.property(name, Type::new(item), Some(Type::new(length).scalar()?), line)?;
            }
            [b"property", kind, name] if kind != b"list" => {
                self.property(name, Type::new(kind), None, line)?;
            }
            // A name with spaces is none of those that are read.
            [b"property", kind, _, _, ..] if kind != b"list" => {
                self.property(b"", Type::new(kind), None, line)?;
            }
            [b"format" | b"element" | b"property", ..] => {
                refuse!("{} is not a PLY declaration", quote(line))
            }
            // Comments, with or without their keyword.
            _ => {}
        }
        Ok(())
    }

    fn property(
        &mut self,
        name: &[u8],
        kind: Type,
        length: Option<Scalar>,
        line: &[u8],
    ) -> Result<()> {
        let Some(element) = self.elements.last_mut() else {
            refuse!("a property before any element")
        };
        let mut role = match (element.name.as_str(), name, length) {
            ("vertex", &[axis @ b'x'..=b'z'], None) => Role::Coordinate((axis - b'x').into()),
            ("face", b"vertex_indices" | b"vertex_index", Some(_)) => Role::Corners,
            ("tristrips", b"vertex_indices" | b"vertex_index", Some(_)) => Role::Strips,
            _ => Role::Ignored,
        };
        // `Y` is a coordinate on its own, but beside `y` it is something else, such as luminance.
        let is_exact = words(line).last() == Some(name);
        if role != Role::Ignored
            && let Some(rival) = element.properties.iter_mut().find(|other| other.role == role)
        {
            match (rival.is_exact, is_exact) {
                (true, false) => role = Role::Ignored,
                (false, true) => rival.role = Role::Ignored,
                _ => refuse!("a second property {}", quote(name)),
            }
        }
        element.properties.try_push(Property { role, kind, length, is_exact })
    }
}

impl Element {
    /// The layout of its items in binary, if they are vertices of one size.
    pub(super) fn fixed_rows(&self, order: ByteOrder) -> Option<FixedRows> {
        let mut coordinates = [None; 3];
        let mut offset = 0;
        for property in &self.properties {
            if property.length.is_some() {
                return None;
            } else if let Role::Coordinate(axis) = property.role {
                coordinates[axis] =
                    Some(Coordinate { offset, scalar: property.kind.scalar().ok()? });
            }
            offset += property.kind.size().ok()?;
        }
        let [x, y, z] = coordinates;
        Some(FixedRows { stride: offset, coordinates: [x?, y?, z?], order })
    }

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

impl Type {
    fn new(name: &[u8]) -> Self {
        Self::Known(match name {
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
            _ => return Self::Unknown { quoted: quote(name), size: size_from_name(name) },
        })
    }

    #[inline]
    pub(super) fn scalar(&self) -> Result<Scalar> {
        match self {
            Self::Known(scalar) => Ok(*scalar),
            Self::Unknown { quoted, .. } => refuse!("{quoted} is not a PLY type"),
        }
    }

    #[inline]
    pub(super) fn size(&self) -> Result<usize> {
        match self {
            Self::Known(scalar) => Ok(scalar.size()),
            Self::Unknown { size: Some(size), .. } => Ok(*size),
            Self::Unknown { quoted, .. } => {
                refuse!("{quoted} is not a PLY type, so its size is unknown; save the file as text")
            }
        }
    }
}

/// The bytes of a type such as `float16`, whose name ends in its bits.
fn size_from_name(name: &[u8]) -> Option<usize> {
    let letters = name.iter().take_while(|byte| !byte.is_ascii_digit()).count();
    match (name, &name[letters..]) {
        (b"bool", _) | (_, b"8") => Some(1),
        (b"half", _) | (_, b"16") => Some(2),
        (_, b"32") => Some(4),
        (_, b"64") => Some(8),
        (_, b"128") => Some(16),
        _ => None,
    }
}
