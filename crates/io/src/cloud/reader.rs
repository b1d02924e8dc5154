use std::fmt;
use std::path::{Path, PathBuf};

use super::format::Format;
use super::shared_file::SharedFile;
use super::{Source, las, pcd};
use crate::error::{Error, Result};
use crate::mesh::{OffPoints, PlyPoints};
use crate::table::{Layout, TableReader};

/// Reads a point cloud a block at a time, so that its size costs no memory.
///
/// The content tells PLY, PCD, OFF, LAS, LAZ and NPY apart. Text is XYZ or PTS if its name ends in
/// `.xyz`, `.pts` or `.asc`, and a [table](Layout::POINTS) if it ends in `.csv`, `.tsv` or `.txt`.
/// Points come in the file's order and with all their digits. Those that are not finite stay, as
/// scanners mark gaps with them.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scan.pts");
/// std::fs::write(&path, "2\n1 2 3 -870 255 0 0\n4 5 6 -912 0 0 255\n")?;
/// let mut cloud = lanecast_io::PointReader::open(&path)?;
/// let mut block = Vec::new();
/// while cloud.read_block(&mut block, 65_536)? > 0 {
///     assert_eq!(block, [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PointReader {
    name: PathBuf,
    file: SharedFile,
    format: Format,
    source: Box<dyn Source>,
    /// Reading on after an error would skip or shift points.
    failure: Option<Error>,
}

impl PointReader {
    /// Opens a file. A pipe is first copied to a temporary file.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if it cannot be read. [`Invalid`](crate::ErrorKind::Invalid) if
    /// it is of no known format, or its header is broken or past a limit.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let open = || {
            let file = SharedFile::open(path).map_err(Error::io)?;
            let format = Format::detect(file.at(0), path)?;
            Self::start(file, format, path)
        };
        open().map_err(|error| error.in_file(path))
    }

    fn start(file: SharedFile, format: Format, name: &Path) -> Result<Self> {
        let table = |layout| TableReader::new(file.at(0), &name.to_string_lossy(), layout);
        let source: Box<dyn Source> = match format {
            Format::Las => las::open(&file)?,
            Format::Off => Box::new(OffPoints::new(Box::new(file.at(0)))?),
            Format::Pcd => pcd::open(&file)?,
            Format::Ply => Box::new(PlyPoints::new(Box::new(file.at(0)))?),
            Format::Table => Box::new(table(Layout::POINTS)?),
            Format::Xyz => Box::new(table(Layout::SCAN)?),
        };
        Ok(Self { name: name.to_owned(), file, format, source, failure: None })
    }

    /// The number of points in all, if the file states it. PTS gives a count only for each scan.
    pub fn total_points(&self) -> Option<u64> {
        self.source.total()
    }

    /// Whether `f32` holds every coordinate of the file with no rounding. Unless the file stores
    /// that type, this reads it from the start up to the first that needs more, which may be all of
    /// it. The next block stays the same.
    ///
    /// # Errors
    ///
    /// Those of [`read_block`](Self::read_block).
    pub fn fits_f32(&self) -> Result<bool> {
        const BLOCK_POINTS: usize = 1 << 12;
        if self.source.is_f32() {
            return Ok(true);
        }
        let again = Self::start(self.file.at(0), self.format, &self.name);
        let mut again = again.map_err(|error| error.in_file(&self.name))?;
        let mut block = Vec::new();
        while again.read_block(&mut block, BLOCK_POINTS)? > 0 {
            if !block.as_flattened().iter().all(|&x| x.is_nan() || f64::from(x as f32) == x) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Replaces `block` with the next `max_points` points, and returns how many there are. It is
    /// fewer only at the end of the file.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if a read fails or memory runs out.
    /// [`Invalid`](crate::ErrorKind::Invalid) if the data is broken or ambiguous, or does not match
    /// a count, which may show only after the last point. Every later call gives the same error.
    pub fn read_block(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<usize> {
        block.clear();
        if let Some(failure) = &self.failure {
            return Err(failure.repeat());
        }
        match self.source.read(block, max_points) {
            Ok(()) => Ok(block.len()),
            Err(error) => Err(self.failure.insert(error.in_file(&self.name)).repeat()),
        }
    }
}

impl fmt::Debug for PointReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PointReader").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Source for TableReader<3> {
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()> {
        self.read_precise_block(block, max_points).map(drop)
    }

    fn total(&self) -> Option<u64> {
        self.total_rows()
    }

    fn is_f32(&self) -> bool {
        TableReader::is_f32(self)
    }
}

/// Reads all the points of a PLY, XYZ, PTS, PCD, OFF, LAS or LAZ file, or of a table, as
/// [`PointReader`] does. A mesh gives its vertices.
///
/// # Errors
///
/// [`Io`](crate::ErrorKind::Io) if the file cannot be read or its points do not fit in memory.
/// [`Invalid`](crate::ErrorKind::Invalid) if it is broken, ambiguous or of no known format.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("scan.xyz");
/// std::fs::write(&path, "500000.001 4000000.002 3\n")?;
/// assert_eq!(lanecast_io::read_points(&path)?, [[500000.001, 4000000.002, 3.0]]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn read_points(path: impl AsRef<Path>) -> Result<Vec<[f64; 3]>> {
    let mut points = Vec::new();
    PointReader::open(path)?.read_block(&mut points, usize::MAX).map(|_| points)
}
