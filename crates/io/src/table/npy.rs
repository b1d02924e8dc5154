//! The rows of a two-dimensional NPY array.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use super::layout::Layout;
use super::npy_header::Header;
use super::stream::Stream;
use crate::error::{Error, Result, refuse};
use crate::number::ByteOrder::{self, Little};
use crate::number::Scalar;

/// Rows fetched at once: enough to hide a seek for each column, and few enough to stay in cache.
const CHUNK_ROWS: usize = 8192;

trait Seekable: Read + Seek + Send {}
impl<T: Read + Seek + Send> Seekable for T {}

enum Source {
    Rows(Stream),
    /// Fortran order, and where the first column starts.
    Columns(Box<dyn Seekable>, u64),
}

pub(super) struct Reader<const N: usize> {
    source: Source,
    header: Header,
    layout: Layout<N>,
    rows: u64,
    width: usize,
    done: u64,
    chunk: Vec<u8>,
}

impl<const N: usize> Reader<N> {
    /// `stream` is past the magic string. `file` shares its position, if it is a regular file.
    pub(super) fn new(mut stream: Stream, file: Option<File>, layout: Layout<N>) -> Result<Self> {
        let header = Header::read(&mut stream)?;
        let (rows, width) = match header.shape[..] {
            [0] | [0, 0] => (0, N),
            [rows, width] => (rows, usize::try_from(width).unwrap_or(usize::MAX)),
            _ => refuse!(
                "the array has shape {:?}; reshape it to two dimensions, (-1, {})",
                header.shape,
                layout.required()
            ),
        };
        layout.check_width(width)?;

        let row_bytes = (width * header.scalar.size()) as u64;
        let check_length = |bytes: u64| match rows.checked_mul(row_bytes) {
            Some(needed) if needed == bytes => Ok(()),
            Some(needed) if needed < bytes => Err(overlong(rows)),
            _ => Err(cut_short(rows)),
        };
        let source = match file {
            Some(mut file) => {
                let start = file.stream_position().map_err(Error::io)?;
                check_length(file.metadata().map_err(Error::io)?.len().saturating_sub(start))?;
                match header.fortran {
                    true => Source::Columns(Box::new(file), start),
                    false => Source::Rows(stream),
                }
            }
            None if header.fortran => {
                let mut all = Vec::new();
                stream.read_to_end(&mut all).map_err(Error::io)?;
                check_length(all.len() as u64)?;
                Source::Columns(Box::new(Cursor::new(all)), 0)
            }
            None => Source::Rows(stream),
        };
        Ok(Self { source, header, layout, rows, width, done: 0, chunk: Vec::new() })
    }

    pub(super) fn total_rows(&self) -> u64 {
        self.rows
    }

    pub(super) fn is_f32(&self) -> bool {
        self.header.scalar == Scalar::F32
    }

    pub(super) fn read(
        &mut self,
        max_rows: usize,
        mut push: impl FnMut([f64; N]) -> Result<()>,
    ) -> Result<()> {
        let end = self.rows.min(self.done.saturating_add(max_rows as u64));
        while self.done < end {
            let count = (end - self.done).min(CHUNK_ROWS as u64) as usize;
            self.fetch(count).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => cut_short(self.rows),
                _ => Error::io(error),
            })?;
            // Constant arguments let the compiler make a branch-free loop for each common type.
            match (self.header.scalar, self.header.order) {
                (Scalar::F32, Little) => self.decode(count, Scalar::F32, Little, &mut push),
                (Scalar::F64, Little) => self.decode(count, Scalar::F64, Little, &mut push),
                (scalar, order) => self.decode(count, scalar, order, &mut push),
            }?;
            self.done += count as u64;
        }
        if let Source::Rows(stream) = &mut self.source
            && self.done == self.rows
            && stream.read_exact(&mut [0]).is_ok()
        {
            return Err(overlong(self.rows));
        }
        Ok(())
    }

    #[inline(always)]
    fn decode(
        &self,
        count: usize,
        scalar: Scalar,
        order: ByteOrder,
        push: &mut impl FnMut([f64; N]) -> Result<()>,
    ) -> Result<()> {
        let (row_step, column_step) =
            if self.header.fortran { (1, count) } else { (self.width, 1) };
        for index in 0..count {
            let mut row = self.layout.blank_row();
            for (column, number) in row.iter_mut().enumerate() {
                if column < self.width {
                    let start = (index * row_step + column * column_step) * scalar.size();
                    *number = scalar
                        .read(&self.chunk[start..], order)
                        .ok_or_else(|| cut_short(self.rows))?;
                }
            }
            self.layout.check_unnamed(&row).map_err(|e| e.at("row", self.done + index as u64))?;
            push(row)?;
        }
        Ok(())
    }

    fn fetch(&mut self, count: usize) -> io::Result<()> {
        let size = self.header.scalar.size();
        self.chunk.resize(count * self.width * size, 0);
        match &mut self.source {
            Source::Rows(stream) => stream.read_exact(&mut self.chunk),
            Source::Columns(file, start) => {
                for (column, part) in (0..).zip(self.chunk.chunks_mut(count * size)) {
                    let offset = (column * self.rows + self.done) * size as u64;
                    file.seek(SeekFrom::Start(*start + offset))?;
                    file.read_exact(part)?;
                }
                Ok(())
            }
        }
    }
}

fn cut_short(rows: u64) -> Error {
    Error::invalid(format!("the file ends before the {rows} rows that its header declares"))
}

fn overlong(rows: u64) -> Error {
    Error::invalid(format!("more data follows the {rows} rows that the header declares"))
}
