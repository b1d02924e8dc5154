use std::fmt;
use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};

use super::layout::Layout;
use super::stream::Stream;
use super::{csv, npy, npy_header};
use crate::error::{Error, Result, refuse};
use crate::memory::Grow;

/// Reads a CSV or NPY table a block at a time, so that its length costs no memory. The content
/// decides the format.
///
/// ```
/// use lanecast_io::{Layout, TableReader};
///
/// let text = "Radius;X;Y;Z\n0,5;1;2;3\n";
/// let mut table = TableReader::new(text.as_bytes(), "spheres", Layout::SPHERES)?;
/// let mut block = Vec::new();
/// while table.read_block(&mut block, 65_536)? > 0 {
///     assert_eq!(block, [[1.0, 2.0, 3.0, 0.5]]);
/// }
/// # Ok::<(), lanecast_io::Error>(())
/// ```
pub struct TableReader<const N: usize> {
    name: PathBuf,
    format: Format<N>,
    /// Reading on after an error would skip or shift rows.
    failure: Option<Error>,
}

enum Format<const N: usize> {
    Csv(Box<csv::Reader<N>>),
    Npy(npy::Reader<N>),
}

impl<const N: usize> TableReader<N> {
    /// Opens a file.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if it cannot be read. [`Invalid`](crate::ErrorKind::Invalid)
    /// for an archive, or an NPY array whose header is broken or whose type, shape or length does
    /// not fit. CSV is checked as its rows are read.
    pub fn open(path: impl AsRef<Path>, layout: Layout<N>) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let file = File::open(path)?;
            let seekable = file.metadata()?.is_file().then(|| file.try_clone()).transpose()?;
            Ok((file, seekable))
        };
        let (file, seekable) = open().map_err(|error| Error::io(error).in_file(path))?;
        Self::start(Box::new(file), seekable, path, layout)
    }

    /// Reads from a stream, such as standard input, which errors call `name`. A stream cannot
    /// seek, so an NPY array in Fortran order is held in memory.
    ///
    /// # Errors
    ///
    /// Those of [`open`](Self::open).
    pub fn new(source: impl Read + Send + 'static, name: &str, layout: Layout<N>) -> Result<Self> {
        Self::start(Box::new(source), None, Path::new(name), layout)
    }

    fn start(source: Stream, file: Option<File>, name: &Path, layout: Layout<N>) -> Result<Self> {
        let format = Format::detect(source, file, name, layout).map_err(|e| e.in_file(name))?;
        Ok(Self { name: name.to_owned(), format, failure: None })
    }

    /// The number of rows in all, if the file states it.
    pub fn total_rows(&self) -> Option<u64> {
        match &self.format {
            Format::Csv(_) => None,
            Format::Npy(reader) => Some(reader.total_rows()),
        }
    }

    /// Whether the file stores its numbers as `f32`, so that no row is rounded.
    pub fn is_f32(&self) -> bool {
        matches!(&self.format, Format::Npy(reader) if reader.is_f32())
    }

    /// The headings of the CSV columns that are not read. They are known once a row has been read.
    ///
    /// ```
    /// use lanecast_io::{Layout, TableReader};
    ///
    /// let mut table = TableReader::new(&b"x,y,z,turn\n1,2,3,90"[..], "poses", Layout::POSES)?;
    /// table.read_block(&mut Vec::new(), 100)?;
    /// assert_eq!(table.ignored_columns(), ["turn"]);
    /// # Ok::<(), lanecast_io::Error>(())
    /// ```
    pub fn ignored_columns(&self) -> &[String] {
        match &self.format {
            Format::Csv(reader) => reader.ignored_columns(),
            Format::Npy(_) => &[],
        }
    }

    /// Replaces `block` with the next `max_rows` rows, in the layout's column order, and returns
    /// how many there are. It is fewer only at the end of the table.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if a read fails or memory runs out.
    /// [`Invalid`](crate::ErrorKind::Invalid) if a header or row does not fit the layout, a field
    /// is not a number, or the data does not match an NPY header. Commas that could separate
    /// thousands, and a last row that is the sum of the others, are refused only at the end of the
    /// table. Every later call gives the same error. NaN and infinity are not errors.
    pub fn read_block(&mut self, block: &mut Vec<[f32; N]>, max_rows: usize) -> Result<usize> {
        block.clear();
        self.read(max_rows, |row| block.try_push(row.map(|number| number as f32)))?;
        Ok(block.len())
    }

    /// Like [`read_block`](Self::read_block) before the rounding to `f32`, for moving distant data
    /// to an origin without loss. A cast to `f32` gives what `read_block` does.
    ///
    /// ```
    /// use lanecast_io::{Layout, TableReader};
    ///
    /// let mut table = TableReader::new(&b"5000000.01,0,2"[..], "poses", Layout::POSES)?;
    /// let mut block = Vec::new();
    /// table.read_precise_block(&mut block, 100)?;
    /// assert_eq!(block, [[5_000_000.01, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0]]);
    /// # Ok::<(), lanecast_io::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`read_block`](Self::read_block).
    pub fn read_precise_block(
        &mut self,
        block: &mut Vec<[f64; N]>,
        max_rows: usize,
    ) -> Result<usize> {
        block.clear();
        self.read(max_rows, |row| block.try_push(row))?;
        Ok(block.len())
    }

    fn read(&mut self, max_rows: usize, push: impl FnMut([f64; N]) -> Result<()>) -> Result<()> {
        if let Some(failure) = &self.failure {
            return Err(failure.repeat());
        }
        let result = match &mut self.format {
            Format::Csv(reader) => reader.read(max_rows, push),
            Format::Npy(reader) => reader.read(max_rows, push),
        };
        result.map_err(|error| self.failure.insert(error.in_file(&self.name)).repeat())
    }

    /// Reads all the rows that are left.
    ///
    /// # Errors
    ///
    /// Those of [`read_block`](Self::read_block).
    pub fn read_all(mut self) -> Result<Vec<[f32; N]>> {
        let mut rows = Vec::new();
        self.read_block(&mut rows, usize::MAX).map(|_| rows)
    }
}

impl<const N: usize> Format<N> {
    fn detect(
        mut source: Stream,
        file: Option<File>,
        name: &Path,
        layout: Layout<N>,
    ) -> Result<Self> {
        let mut start = Vec::new();
        let length = npy_header::MAGIC.len() as u64;
        source.by_ref().take(length).read_to_end(&mut start).map_err(Error::io)?;
        if start == npy_header::MAGIC {
            return npy::Reader::new(source, file, layout).map(Self::Npy);
        }
        if start.starts_with(b"PK\x03\x04") || start.starts_with(b"\x1f\x8b") {
            refuse!("this is an archive (such as NPZ, XLSX or gzip); give a CSV or NPY table");
        }
        if start.is_empty() && name.extension().is_some_and(|e| e.eq_ignore_ascii_case("npy")) {
            refuse!("the file is empty, without even an NPY header");
        }
        let source = Box::new(crate::text::decode(Cursor::new(start).chain(source)));
        Ok(Self::Csv(Box::new(csv::Reader::new(source, layout))))
    }
}

impl<const N: usize> fmt::Debug for TableReader<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TableReader").field("name", &self.name).finish_non_exhaustive()
    }
}
