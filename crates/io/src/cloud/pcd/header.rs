//! The text at the start of a PCD file.

use std::collections::HashMap;

use crate::error::{Error, Result, quote, refuse};
use crate::fixed_rows::{Coordinate, FixedRows};
use crate::number::{ByteOrder, Scalar, parse_integer};
use crate::text::{BYTE_ORDER_MARK, is_any, words};

pub(super) const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_POINT_BYTES: u64 = 1 << 20;

pub(super) enum Encoding {
    Ascii,
    Binary,
    Compressed,
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub fields: Vec<Field>,
    pub points: u64,
    /// Its own length, in bytes and in lines.
    pub bytes: u64,
    pub lines: u64,
}

pub(super) struct Field {
    /// Which coordinate it is, and of what type.
    pub coordinate: Option<(usize, Scalar)>,
    pub size: usize,
    pub count: usize,
    pub is_padding: bool,
}

/// The words after each keyword.
struct Entries<'a>(HashMap<Vec<u8>, Vec<&'a [u8]>>);

impl<'a> Entries<'a> {
    fn get(&self, keyword: &str) -> Option<&[&'a [u8]]> {
        self.0.get(keyword.as_bytes()).map(Vec::as_slice)
    }

    fn count(&self, keyword: &str) -> Result<Option<u64>> {
        let word = self.get(keyword).map(|words| words.first().copied().unwrap_or_default());
        word.map(|word| count(word).map_err(|error| error.about(keyword))).transpose()
    }

    /// A word for each field, which is `default` if the line is missing.
    fn list(&self, keyword: &str, fields: usize, default: &'a [u8]) -> Result<Vec<&'a [u8]>> {
        let list = self.get(keyword).map_or_else(|| vec![default; fields], <[_]>::to_vec);
        if list.len() != fields {
            refuse!("{keyword} has {} values for {fields} fields", list.len());
        }
        Ok(list)
    }

    fn points(&self) -> Result<u64> {
        let height = self.count("HEIGHT")?.unwrap_or(1);
        let grid = self.count("WIDTH")?.map(|width| width.saturating_mul(height));
        match (self.count("POINTS")?, grid) {
            (Some(points), Some(grid)) if grid != points && grid != 0 => {
                refuse!("POINTS is {points}, and WIDTH times HEIGHT is {grid}")
            }
            (Some(points), _) | (None, Some(points)) => Ok(points),
            (None, None) => refuse!("the PCD header has no POINTS line"),
        }
    }

    fn fields(&self) -> Result<Vec<Field>> {
        let names = self.get("FIELDS").or(self.get("COLUMNS")).unwrap_or_default();
        let sizes = self.list("SIZE", names.len(), b"4")?;
        let types = self.list("TYPE", names.len(), b"F")?;
        let counts = self.list("COUNT", names.len(), b"1")?;
        let mut fields = Vec::new();
        let mut stride = 0u64;
        for (i, &name) in names.iter().enumerate() {
            let size = count(sizes[i])?;
            let repeats = count(counts[i])?;
            stride = stride.saturating_add(size.max(1).saturating_mul(repeats.max(1)));
            if stride > MAX_POINT_BYTES {
                refuse!("a point is larger than the limit of {} MiB", MAX_POINT_BYTES >> 20);
            }
            let is_padding = name == b"_";
            let (size, count) = (size as usize, repeats as usize);
            fields.push(Field { coordinate: None, size, count, is_padding });
        }
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            // `Y` is a coordinate on its own, but beside `y` it is something else.
            let is_exact = names.contains(&name.as_bytes());
            let matches =
                |word| if is_exact { word == name.as_bytes() } else { is_any(word, &[name]) };
            let found = Vec::from_iter((0..names.len()).filter(|&i| matches(names[i])));
            let [i] = found[..] else { refuse!("{} fields are named {name}", found.len()) };
            if fields[i].count != 1 {
                refuse!("the COUNT of {name} is {}; a coordinate needs 1", fields[i].count);
            }
            fields[i].coordinate = Some((axis, scalar(types[i], fields[i].size)?));
        }
        Ok(fields)
    }
}

impl Header {
    pub(super) fn read(start: &[u8]) -> Result<Self> {
        let mut rest = start.strip_prefix(BYTE_ORDER_MARK).unwrap_or(start);
        let mut entries = Entries(HashMap::new());
        let mut lines = 0;
        while entries.get("DATA").is_none() {
            if rest.is_empty() {
                refuse!("there is no DATA line in the first {} MiB", MAX_HEADER_BYTES >> 20);
            }
            let end = memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
            let mut words = words(&rest[..end]);
            let ending = if rest[end..].starts_with(b"\r\n") { 2 } else { 1 };
            rest = rest.get(end + ending..).unwrap_or_default();
            lines += 1;
            if let Some(keyword) = words.next().filter(|word| word[0] != b'#')
                && entries.0.insert(keyword.to_ascii_uppercase(), words.collect()).is_some()
            {
                return Err(
                    Error::invalid(format!("a second {}", quote(keyword))).at("line", lines)
                );
            }
        }
        let name = entries.get("DATA").and_then(<[_]>::first).copied().unwrap_or_default();
        let encoding = match &name.to_ascii_lowercase()[..] {
            b"ascii" => Encoding::Ascii,
            b"binary" => Encoding::Binary,
            b"binary_compressed" => Encoding::Compressed,
            _ => refuse!("DATA is {}, not ascii, binary or binary_compressed", quote(name)),
        };
        let bytes = (start.len() - rest.len()) as u64;
        Ok(Self { encoding, fields: entries.fields()?, points: entries.points()?, bytes, lines })
    }

    /// The fields laid end to end.
    pub(super) fn rows(&self) -> FixedRows {
        let mut coordinates = [Coordinate { offset: 0, scalar: Scalar::F32 }; 3];
        let mut offset = 0;
        for field in &self.fields {
            if let Some((axis, scalar)) = field.coordinate {
                coordinates[axis] = Coordinate { offset, scalar };
            }
            offset += field.size * field.count;
        }
        FixedRows { stride: offset, coordinates, order: ByteOrder::Little }
    }
}

fn count(word: &[u8]) -> Result<u64> {
    match parse_integer(word) {
        Some(count @ 0..) => Ok(count as u64),
        _ => refuse!("{} is not a count", quote(word)),
    }
}

fn scalar(letter: &[u8], size: usize) -> Result<Scalar> {
    Ok(match (&letter.to_ascii_uppercase()[..], size) {
        (b"F", 4) => Scalar::F32,
        (b"F", 8) => Scalar::F64,
        (b"I", 1) => Scalar::I8,
        (b"I", 2) => Scalar::I16,
        (b"I", 4) => Scalar::I32,
        (b"I", 8) => Scalar::I64,
        (b"U", 1) => Scalar::U8,
        (b"U", 2) => Scalar::U16,
        (b"U", 4) => Scalar::U32,
        (b"U", 8) => Scalar::U64,
        _ => refuse!("a coordinate cannot have TYPE {} and SIZE {size}", quote(letter)),
    })
}
