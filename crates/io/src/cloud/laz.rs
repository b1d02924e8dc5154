//! LAZ, a chunk at a time. The `laz` crate allocates by the sizes in a file, so each is checked
//! here before the crate sees it.

use std::io::{BufReader, ErrorKind, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use laz::laszip::{ChunkTable, ChunkTableEntry};
use laz::record::{
    LayeredPointRecordDecompressor, RecordDecompressor, SequentialPointRecordDecompressor,
};
use laz::{DecompressionSelection, LazItem, LazItemRecordBuilder, LazItemType, LazVlr};

use super::las::{Header, field};
use super::laz_chunk::Chunk;
use super::shared_file::SharedFile;
use super::{Source, wanted};
use crate::error::{Error, Result, refuse};
use crate::memory::{self, Grow};

/// Each byte of a record has a model of some kilobytes.
const MAX_RECORD_BYTES: usize = 1024;
/// Far above what even a regular grid reaches.
const MAX_POINTS_PER_BYTE: u64 = 1024;

type Decoder = Box<dyn RecordDecompressor<Chunk> + Send>;

pub(super) struct Points {
    header: Header,
    items: Vec<LazItem>,
    /// Is at the next chunk.
    file: SharedFile,
    chunks: std::vec::IntoIter<ChunkTableEntry>,
    /// The first LASzip wrote one stream, and no table that says where it ends.
    has_table: bool,
    decoder: Option<Decoder>,
    left_in_chunk: u64,
    done: u64,
}

impl Points {
    pub(super) fn new(file: &SharedFile, header: Header) -> Result<Self> {
        const UNCHUNKED: u16 = 1;
        let count = header.count;
        if header.rows.stride > MAX_RECORD_BYTES {
            refuse!("its records are longer than the limit of {MAX_RECORD_BYTES} bytes");
        } else if count / MAX_POINTS_PER_BYTE > file.length {
            refuse!("{count} points are past the limit of {MAX_POINTS_PER_BYTE} for each byte");
        }
        let record = laszip_record(file, &header)?;
        let settings = guarded(|| LazVlr::from_buffer(&record).map_err(damaged))?;
        check_items(settings.items(), &header)?;
        let has_table = u16::from_le_bytes(field(&record, 0)) != UNCHUNKED;
        let (start, chunks) = if has_table {
            (header.start + 8, chunk_table(file, &header, &settings)?)
        } else {
            let all = ChunkTableEntry { point_count: count, byte_count: header.end - header.start };
            (header.start, vec![all])
        };
        Ok(Self {
            header,
            items: settings.items().clone(),
            file: file.at(start),
            chunks: chunks.into_iter(),
            has_table,
            decoder: None,
            left_in_chunk: 0,
            done: 0,
        })
    }

    fn is_layered(&self) -> bool {
        self.header.point_format >= 6
    }

    fn start_chunk(&mut self, chunk: ChunkTableEntry) -> Result<()> {
        self.decoder = None;
        let mut bytes = memory::filled(0, chunk.byte_count.try_into().unwrap_or(usize::MAX))?;
        self.file.read_exact(&mut bytes).map_err(Error::io)?;
        self.left_in_chunk = chunk.point_count;
        if chunk.point_count == 0 {
            return Ok(());
        }
        let mut decoder: Decoder = if self.is_layered() {
            self.check_layers(&bytes, chunk.point_count)?;
            Box::new(LayeredPointRecordDecompressor::new(Chunk::new(bytes)))
        } else {
            Box::new(SequentialPointRecordDecompressor::new(Chunk::new(bytes)))
        };
        decoder.set_fields_from(&self.items).map_err(damaged)?;
        decoder.set_selection(DecompressionSelection::xy_returns_channel().decompress_z());
        self.decoder = Some(decoder);
        Ok(())
    }

    /// A layered chunk has its first record, its count, the size of each layer, and the layers.
    fn check_layers(&self, chunk: &[u8], count: u64) -> Result<()> {
        let layers = self.items.iter().map(|item| match item.item_type() {
            LazItemType::Point14 => 9,
            LazItemType::RGBNIR14 => 2,
            LazItemType::Byte14(count) => usize::from(count),
            _ => 1,
        });
        let layers: usize = layers.sum();
        let stride = self.header.rows.stride;
        let word = |index: usize| u64::from(u32::from_le_bytes(field(chunk, stride + 4 * index)));
        let size = (stride + 4 + 4 * layers) as u64 + (1..=layers).map(word).sum::<u64>();
        if size > chunk.len() as u64 {
            return Err(damaged("its layers are longer than their chunk"));
        } else if word(0) != count {
            refuse!("a chunk holds {} points, and the header leaves it {count}", word(0));
        }
        memory::check_room(chunk.len(), 1)
    }

    fn decode(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        let mut record = vec![0; self.header.rows.stride];
        let is_layered = self.is_layered();
        let must_end_with_chunk = self.has_table && !is_layered;
        while block.len() < max_points {
            let Some(decoder) = self.decoder.as_mut().filter(|_| self.left_in_chunk > 0) else {
                let Some(chunk) = self.chunks.next() else { break };
                self.start_chunk(chunk)?;
                continue;
            };
            // A layered chunk has its GPS times in a layer that is not decoded.
            if !is_layered {
                decoder.get_mut().watch_stack();
            }
            for _ in 0..wanted(block, max_points, self.left_in_chunk) {
                decoder.decompress_next(&mut record).map_err(|error| match error.kind() {
                    ErrorKind::UnexpectedEof => damaged("a chunk ends early"),
                    _ => damaged("it cannot be decoded"),
                })?;
                block.try_push(self.header.scaled(self.header.rows.position(&record)))?;
                self.left_in_chunk -= 1;
                self.done += 1;
            }

            if must_end_with_chunk && self.left_in_chunk == 0 && decoder.get().has_more() {
                return Err(damaged("a chunk holds more than its points"));
            }
        }
        Ok(())
    }
}

impl Source for Points {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        guarded(|| self.decode(block, max_points)).map_err(|error| error.at("point", self.done))
    }

    fn total(&self) -> Option<u64> {
        Some(self.header.count)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the LAZ data is damaged: {cause}"))
}

/// The decoder indexes its tables by what it decodes, which no check beforehand can cover. After an
/// error it is not used again.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(damaged("it cannot be decoded")))
}

/// The data of the variable-length record that describes the compression.
fn laszip_record(file: &SharedFile, header: &Header) -> Result<Vec<u8>> {
    const HEAD_BYTES: usize = 54;
    let mut records = BufReader::new(file.at(header.size).take(header.start - header.size));
    for _ in 0..header.variable_records {
        let mut head = [0; HEAD_BYTES];
        let overrun = |_| Error::invalid("its variable-length records run into its points");
        records.read_exact(&mut head).map_err(overrun)?;
        let mut data = vec![0; u16::from_le_bytes(field(&head, 20)).into()];
        records.read_exact(&mut data).map_err(overrun)?;
        if head[2..].starts_with(LazVlr::USER_ID.as_bytes())
            && u16::from_le_bytes(field(&head, 18)) == LazVlr::RECORD_ID
        {
            return Ok(data);
        }
    }
    refuse!("its points are compressed, but it has no LASzip record")
}

fn check_items(items: &[LazItem], header: &Header) -> Result<()> {
    let format = header.point_format;
    let expected = LazItemRecordBuilder::default_for_point_format_id(format, header.extra_bytes);
    let shape = |item: &LazItem| (item.item_type(), item.size());
    if !items.iter().map(shape).eq(expected.map_err(damaged)?.iter().map(shape)) {
        refuse!("its LASzip record does not match point format {format}");
    }
    Ok(())
}

/// The chunks, which lie within the file and hold just the header's count of points.
fn chunk_table(
    file: &SharedFile,
    header: &Header,
    settings: &LazVlr,
) -> Result<Vec<ChunkTableEntry>> {
    let missing = || Error::invalid("the file ends before its table of LAZ chunks");
    let word = |at| file.array(at).map_err(Error::io)?.map(u64::from_le_bytes).ok_or_else(missing);
    let first = header.start + 8;
    if header.count == 0 && file.length <= first {
        return Ok(Vec::new());
    }
    // A writer that cannot seek puts the table's position at the end.
    let position = match word(header.start)? {
        u64::MAX => word(file.length - 8)?,
        position => position,
    };
    let room = position.checked_sub(first).ok_or_else(missing)?;
    let length = word(position)? >> 32;
    // Each chunk begins with a whole record, but a last one may be empty.
    if length > room / header.rows.stride as u64 + 1 {
        return Err(damaged(format!("{length} chunks do not fit in {room} bytes")));
    }
    memory::check_room(length as usize, 2 * size_of::<ChunkTableEntry>())?;
    let is_variable = settings.uses_variable_size_chunks();
    let mut source = BufReader::new(file.at(position));
    let table = guarded(|| ChunkTable::read(&mut source, is_variable).map_err(|_| missing()))?;

    let mut chunks = table.as_ref().to_vec();
    let mut points_left = header.count;
    let mut bytes_left = room;
    let miscounted = || damaged(format!("its chunks do not hold {} points", header.count));
    for chunk in &mut chunks {
        if !is_variable {
            chunk.point_count = points_left.min(settings.chunk_size().into());
        }
        points_left = points_left.checked_sub(chunk.point_count).ok_or_else(miscounted)?;
        let overrun = || damaged("its chunks run into their table");
        bytes_left = bytes_left.checked_sub(chunk.byte_count).ok_or_else(overrun)?;
        if chunk.point_count == 0 && chunk.byte_count >= header.rows.stride as u64 {
            return Err(miscounted());
        }
    }
    if points_left > 0 { Err(miscounted()) } else { Ok(chunks) }
}
