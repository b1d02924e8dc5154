//! The Point Cloud Library's PCD. `VIEWPOINT` says where the sensor was, and moves no point.

mod header;

use std::io::{self, Read};

use super::shared_file::SharedFile;
use super::{Source, cut_short, lzf, wanted};
use crate::error::{Error, Result, refuse};
use crate::fixed_rows::FixedRows;
use crate::memory::Grow;
use crate::number::{self, ByteOrder, Scalar};
use crate::text::{Lines, words};
use crate::window::{Window, is_padding};
use header::{Encoding, Header, MAX_HEADER_BYTES};

const SURPLUS: &str = "data follows the last point; the count in the header is wrong";

pub(super) fn open(file: &SharedFile) -> Result<Box<dyn Source>> {
    let mut start = Vec::new();
    file.at(0).take(MAX_HEADER_BYTES).read_to_end(&mut start).map_err(Error::io)?;
    let header = Header::read(&start)?;
    let body = file.at(header.bytes);
    let total = header.points;
    Ok(match header.encoding {
        Encoding::Ascii => Box::new(Text { lines: Lines::new(body), header, done: 0 }),
        Encoding::Compressed if total > 0 => Box::new(Compressed::new(file, header)?),
        _ => Box::new(Binary { window: Window::new(body), rows: header.rows(), total, done: 0 }),
    })
}

struct Text {
    header: Header,
    lines: Lines<SharedFile>,
    done: u64,
}

impl Source for Text {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        let Self { header, lines, done } = self;
        while block.len() < max_points {
            let Some((number, line)) = lines.next()? else {
                return if *done < header.points {
                    Err(cut_short(*done, header.points))
                } else {
                    Ok(())
                };
            };
            if !is_padding(line) {
                let is_surplus = *done == header.points;
                let point =
                    if is_surplus { Err(Error::invalid(SURPLUS)) } else { parse(line, header) };
                block.try_push(point.map_err(|error| error.at("line", header.lines + number))?)?;
                *done += 1;
            }
        }
        Ok(())
    }

    fn total(&self) -> Option<u64> {
        Some(self.header.points)
    }
}

fn parse(line: &[u8], header: &Header) -> Result<[f64; 3]> {
    let found = words(line).count();
    let declared: usize = header.fields.iter().map(|field| field.count).sum();
    // Some writers declare the padding of the binary form, and leave it out of text.
    let fields = header.fields.iter().filter(|field| found == declared || !field.is_padding);
    if found != fields.clone().map(|field| field.count).sum::<usize>() {
        refuse!("{found} values; the header declares {declared}");
    }
    let mut position = [0.0; 3];
    let values = fields.flat_map(|field| std::iter::repeat_n(field.coordinate, field.count));
    for (word, coordinate) in words(line).zip(values) {
        if let Some((axis, _)) = coordinate {
            position[axis] = number::real(word)?;
        }
    }
    Ok(position)
}

struct Binary {
    window: Window,
    rows: FixedRows,
    total: u64,
    done: u64,
}

impl Source for Binary {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        let count = wanted(block, max_points, self.total - self.done);
        let found = self.rows.read(&mut self.window, block, count)?;
        self.done += found as u64;
        if found < count {
            return Err(cut_short(self.done, self.total));
        } else if self.done == self.total && self.window.surplus()?.is_some() {
            refuse!("{SURPLUS}");
        }
        Ok(())
    }

    fn total(&self) -> Option<u64> {
        Some(self.total)
    }

    fn is_f32(&self) -> bool {
        self.rows.is_f32()
    }
}

/// One LZF stream holds the first field of every point, then the second, and so on. So that it need
/// not be in memory, each coordinate has a decoder of its own.
struct Compressed {
    columns: Vec<Column>,
    total: u64,
    done: u64,
}

struct Column {
    window: Window,
    scalar: Scalar,
}

impl Compressed {
    fn new(file: &SharedFile, mut header: Header) -> Result<Self> {
        let total = header.points;
        let size = |at| file.array(at).map_err(Error::io)?.ok_or_else(|| cut_short(0, total));
        let packed = u64::from(u32::from_le_bytes(size(header.bytes)?));
        let unpacked = u64::from(u32::from_le_bytes(size(header.bytes + 4)?));
        let start = header.bytes + 8;
        if file.length - start < packed {
            refuse!("the file ends after {} of {packed} compressed bytes", file.length - start);
        }
        let fits =
            |header: &Header| total.checked_mul(header.rows().stride as u64) == Some(unpacked);
        // PCL leaves padding out, and other writers keep it.
        if !fits(&header) {
            header.fields.retain(|field| !field.is_padding);
        }
        if !fits(&header) {
            refuse!("its data unpacks to {unpacked} bytes, which does not match {total} points");
        }
        // A first pass, so that damage shows before any point is given, and the size is no mere claim.
        let decoder = || lzf::Decoder::new(file.at(start).take(packed));
        let skip = |decoder: &mut lzf::Decoder<_>, count| {
            io::copy(&mut decoder.take(count), &mut io::sink()).map_err(Error::io)
        };
        if skip(&mut decoder(), unpacked + 1)? != unpacked {
            refuse!("the compressed data is damaged: it does not unpack to {unpacked} bytes");
        }
        let mut columns = Vec::new();
        for coordinate in header.rows().coordinates {
            let mut decoder = decoder();
            skip(&mut decoder, coordinate.offset as u64 * total)?;
            columns.push(Column { window: Window::new(decoder), scalar: coordinate.scalar });
        }
        Ok(Self { columns, total, done: 0 })
    }
}

impl Source for Compressed {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        let count = wanted(block, max_points, self.total - self.done);
        block.make_room(count)?;
        for _ in 0..count {
            let mut position = [0.0; 3];
            for (x, Column { window, scalar }) in position.iter_mut().zip(&mut self.columns) {
                let value = scalar.read(window.rows(scalar.size(), 1)?, ByteOrder::Little);
                *x = value.ok_or_else(|| cut_short(self.done, self.total))?;
            }
            block.push(position);
            self.done += 1;
        }
        Ok(())
    }

    fn total(&self) -> Option<u64> {
        Some(self.total)
    }

    fn is_f32(&self) -> bool {
        self.columns.iter().all(|column| column.scalar == Scalar::F32)
    }
}
