//! ASPRS LAS 1.0 to 1.4. Every point format begins with three integers, and nothing else is read.

use std::io::Read;

use super::shared_file::SharedFile;
use super::{Source, cut_short, laz, wanted};
use crate::error::{Error, Result, refuse};
use crate::fixed_rows::{Coordinate, FixedRows};
use crate::number::{ByteOrder, Scalar};
use crate::window::Window;

/// The least size of the header, by minor version.
const HEADER_BYTES: [usize; 5] = [227, 227, 227, 235, 375];
/// The least size of a record, by point format.
const RECORD_BYTES: [u16; 11] = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67];
/// The bits that LASzip sets in the point format.
const COMPRESSED: u8 = 0xc0;

pub(super) struct Header {
    pub size: u64,
    pub variable_records: u32,
    pub point_format: u8,
    pub extra_bytes: u16,
    pub rows: FixedRows,
    pub count: u64,
    /// Where the points start, and where the next thing does.
    pub start: u64,
    pub end: u64,
    is_compressed: bool,
    scales: [f64; 3],
    offsets: [f64; 3],
}

impl Header {
    fn read(file: &SharedFile) -> Result<Self> {
        let mut bytes = Vec::new();
        file.at(0).take(HEADER_BYTES[4] as u64).read_to_end(&mut bytes).map_err(Error::io)?;
        if bytes.len() < HEADER_BYTES[0] {
            refuse!("the file ends within its LAS header");
        }
        let [major, minor] = [bytes[24], bytes[25]];
        if major != 1 || minor > 4 {
            refuse!("LAS {major}.{minor} is not read; save it as 1.0 to 1.4");
        }
        let size = usize::from(u16::from_le_bytes(field(&bytes, 94)));
        let start = u64::from(u32::from_le_bytes(field(&bytes, 96)));
        if size < HEADER_BYTES[0] || start < size as u64 {
            refuse!("its header has {size} bytes and its points start at {start}; one is wrong");
        } else if start > file.length {
            refuse!("the file ends before its points, which start at byte {start}");
        }
        // Fields that its version lacks read as zero.
        bytes.truncate(size.min(HEADER_BYTES[usize::from(minor)]));

        let point_format = bytes[104] & !COMPRESSED;
        let stride = u16::from_le_bytes(field(&bytes, 105));
        let Some(&least) = RECORD_BYTES.get(usize::from(point_format)) else {
            refuse!("{point_format} is not a LAS point format")
        };
        let Some(extra_bytes) = stride.checked_sub(least) else {
            refuse!("its records have {stride} bytes; point format {point_format} needs {least}")
        };
        let coordinates = [0, 4, 8].map(|offset| Coordinate { offset, scalar: Scalar::I32 });

        let scales = [131, 139, 147].map(|at| f64::from_le_bytes(field(&bytes, at)));
        let offsets = [155, 163, 171].map(|at| f64::from_le_bytes(field(&bytes, at)));
        if !scales.iter().all(|x| x.is_normal()) || !offsets.iter().all(|x| x.is_finite()) {
            refuse!("its scales {scales:?} and offsets {offsets:?} give no positions");
        }
        // Waveforms and extended records follow the points.
        let later = [227, 235].map(|at| u64::from_le_bytes(field(&bytes, at)));
        Ok(Self {
            size: size as u64,
            variable_records: u32::from_le_bytes(field(&bytes, 100)),
            point_format,
            extra_bytes,
            rows: FixedRows { stride: stride.into(), coordinates, order: ByteOrder::Little },
            count: point_count(&bytes)?,
            start,
            end: later.into_iter().filter(|&at| at >= start).fold(file.length, u64::min),
            is_compressed: bytes[104] & COMPRESSED != 0,
            scales,
            offsets,
        })
    }

    /// The position that a record's integers stand for.
    #[inline]
    pub(super) fn scaled(&self, integers: [f64; 3]) -> [f64; 3] {
        std::array::from_fn(|axis| integers[axis] * self.scales[axis] + self.offsets[axis])
    }
}

/// The bytes at an offset, or zeros if there are too few.
pub(super) fn field<const N: usize>(bytes: &[u8], offset: usize) -> [u8; N] {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
}

/// Version 1.4 has a second, wider count, and writers may leave either at zero.
fn point_count(header: &[u8]) -> Result<u64> {
    let legacy = u64::from(u32::from_le_bytes(field(header, 107)));
    let wide = u64::from_le_bytes(field(header, 247));
    if legacy != 0 && wide != 0 && legacy != wide && wide <= u32::MAX.into() {
        refuse!("its header counts both {legacy} and {wide} points");
    }
    Ok(legacy.max(wide))
}

pub(super) fn open(file: &SharedFile) -> Result<Box<dyn Source>> {
    let header = Header::read(file)?;
    if header.is_compressed {
        return Ok(Box::new(laz::Points::new(file, header)?));
    }
    let found = (header.end - header.start) / header.rows.stride as u64;
    if found < header.count {
        return Err(cut_short(found, header.count));
    } else if found > header.count {
        refuse!("it holds {found} points, and its header counts {}; repair that", header.count);
    }
    Ok(Box::new(Points { window: Window::new(file.at(header.start)), header, done: 0 }))
}

struct Points {
    header: Header,
    window: Window,
    done: u64,
}

impl Source for Points {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        let first = block.len();
        let count = wanted(block, max_points, self.header.count - self.done);
        let found = self.header.rows.read(&mut self.window, block, count)?;
        self.done += found as u64;
        if found < count {
            return Err(cut_short(self.done, self.header.count));
        }
        block[first..].iter_mut().for_each(|point| *point = self.header.scaled(*point));
        Ok(())
    }

    fn total(&self) -> Option<u64> {
        Some(self.header.count)
    }
}
