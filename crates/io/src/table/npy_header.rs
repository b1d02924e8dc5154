//! The header of an NPY file: a Python dictionary with three fixed keys.
//!
//! The `npyz` and `ndarray-npy` crates both parse it with `py_literal`, which refuses Python 2's
//! `4L` and takes twice as long for each nested bracket, so a header of 150 bytes can stall it.

use std::io::Read;

use crate::error::{Error, Result, quote, refuse};
use crate::number::{ByteOrder, Scalar};

pub(super) const MAGIC: &[u8] = b"\x93NUMPY";

/// NumPy itself refuses to load more than 10,000 bytes.
const MAX_HEADER_BYTES: u32 = 1 << 20;

pub(super) struct Header {
    pub scalar: Scalar,
    pub order: ByteOrder,
    pub fortran: bool,
    pub shape: Vec<u64>,
}

impl Header {
    /// Reads what follows the magic string.
    pub(super) fn read(source: &mut impl Read) -> Result<Self> {
        let mut fill = |buffer: &mut [u8]| {
            source.read_exact(buffer).map_err(|error| match error.kind() {
                std::io::ErrorKind::UnexpectedEof => {
                    Error::invalid("the file ends within the NPY header")
                }
                _ => Error::io(error),
            })
        };
        let (mut version, mut length) = ([0; 2], [0; 4]);
        fill(&mut version)?;
        match version[0] {
            1 => fill(&mut length[..2])?,
            2 | 3 => fill(&mut length)?,
            other => refuse!("NPY version {other} is not read"),
        }
        let length = u32::from_le_bytes(length);
        if length > MAX_HEADER_BYTES {
            refuse!("an NPY header of {length} bytes is past the limit of {MAX_HEADER_BYTES}");
        }
        let mut text = vec![0; length as usize];
        fill(&mut text)?;
        Self::parse(&String::from_utf8_lossy(&text).replace('"', "'"))
    }

    fn parse(text: &str) -> Result<Self> {
        let broken = |key| Error::invalid(format!("the NPY header has no valid '{key}'"));
        let value = |key: &str| {
            let (_, rest) = text.split_once(&format!("'{key}'"))?;
            Some(rest.trim_start().strip_prefix(':')?.trim_start())
        };
        let enclosed =
            |key, open, close| Some(value(key)?.strip_prefix(open)?.split_once(close)?.0);

        if value("descr").is_some_and(|descr| descr.starts_with('[')) {
            refuse!("a structured array is not read; save a two-dimensional array of numbers");
        }
        let descr = enclosed("descr", '\'', '\'').ok_or_else(|| broken("descr"))?;
        let order = if descr.starts_with('>') { ByteOrder::Big } else { ByteOrder::Little };
        let scalar = match descr.trim_start_matches(['<', '>', '|', '=']) {
            "i1" => Scalar::I8,
            "u1" => Scalar::U8,
            "i2" => Scalar::I16,
            "u2" => Scalar::U16,
            "i4" => Scalar::I32,
            "u4" => Scalar::U32,
            "i8" => Scalar::I64,
            "u8" => Scalar::U64,
            "f4" => Scalar::F32,
            "f8" => Scalar::F64,
            _ => refuse!(
                "the type {} is not read; save float32, float64 or integers",
                quote(descr.as_bytes())
            ),
        };
        let fortran = match value("fortran_order") {
            Some(rest) if rest.starts_with("True") => true,
            Some(rest) if rest.starts_with("False") => false,
            _ => return Err(broken("fortran_order")),
        };
        let shape = enclosed("shape", '(', ')').and_then(|sizes| {
            let sizes = sizes.split(',').map(str::trim).filter(|size| !size.is_empty());
            // Python 2 marks long integers.
            sizes.map(|size| size.trim_end_matches('L').parse().ok()).collect()
        });
        Ok(Self { scalar, order, fortran, shape: shape.ok_or_else(|| broken("shape"))? })
    }
}

/// A header whose length does not depend on `rows`, so that it can be rewritten in place.
/// `inner` has the dimensions after the first.
pub(super) fn encode(descr: &str, rows: u64, inner: &[usize]) -> Result<Vec<u8>> {
    const PREFIX_BYTES: usize = 10;
    const ALIGNMENT: usize = 64;
    let columns = Vec::from_iter(inner.iter().map(|length| format!(" {length}"))).join(",");
    let dictionary = |rows| {
        format!("{{'descr': {descr}, 'fortran_order': False, 'shape': ({rows},{columns}), }}")
    };
    let total = (PREFIX_BYTES + dictionary(u64::MAX).len() + 1).next_multiple_of(ALIGNMENT);
    let Ok(length) = u16::try_from(total - PREFIX_BYTES) else {
        refuse!("too many columns for an NPY header")
    };
    let mut bytes = [MAGIC, &[1, 0], &length.to_le_bytes(), dictionary(rows).as_bytes()].concat();
    bytes.resize(total - 1, b' ');
    bytes.push(b'\n');
    Ok(bytes)
}
