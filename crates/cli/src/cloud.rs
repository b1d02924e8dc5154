//! Writes a point cloud as binary PLY, a point at a time.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use lanecast_io::{OutputFile, is_mesh};

use crate::exit::Usage;

/// Room for the count and a comment. The header is padded to it, so it can be written again.
const SPARE_BYTES: usize = 112;

const START: &str = "ply\nformat binary_little_endian 1.0\ncomment lanecast ";

/// Starts the file. It may replace one of our own, but no other mesh or cloud: `--out *.ply`
/// would lose one.
pub fn create(path: &Path) -> Result<OutputFile> {
    let mut start = [0; START.len()];
    let mut read = || File::open(path)?.read_exact(&mut start);
    if is_mesh(path) && (read().is_err() || start != START.as_bytes()) {
        bail!(Usage(format!("{} is not an earlier scan; give --out another name", path.display())));
    }
    Ok(OutputFile::create(path)?)
}

/// What each point has after its position.
pub struct Content {
    /// Its lines in the header.
    pub properties: &'static str,
    pub bytes: usize,
}

pub struct Cloud {
    file: BufWriter<OutputFile>,
    name: String,
    is_f32: bool,
    content: Content,
    count: u64,
}

impl Cloud {
    /// Starts a cloud, which takes doubles unless `f32` holds its positions.
    pub fn new(file: OutputFile, path: &Path, is_f32: bool, content: Content) -> Result<Self> {
        let name = path.display().to_string();
        let mut cloud = Self { file: BufWriter::new(file), name, is_f32, content, count: 0 };
        cloud.write(cloud.header("").as_bytes())?;
        Ok(cloud)
    }

    pub fn add(&mut self, position: [f64; 3], content: &[u8]) -> Result<()> {
        if self.is_f32 {
            self.write(position.map(|x| (x as f32).to_le_bytes()).as_flattened())?;
        } else {
            self.write(position.map(f64::to_le_bytes).as_flattened())?;
        }
        self.count += 1;
        self.write(content)
    }

    /// Changes the content of each point in the file.
    pub fn revise(&mut self, mut change: impl FnMut(&mut [u8])) -> Result<()> {
        const BLOCK_POINTS: usize = 1 << 15;
        let (start, position) = (self.header("").len(), if self.is_f32 { 12 } else { 24 });
        let (stride, mut rows) = (position + self.content.bytes, Vec::new());
        let mut revise = || {
            self.file.seek(SeekFrom::Start(start as u64))?;
            let file = self.file.get_mut();
            for first in (0..self.count).step_by(BLOCK_POINTS) {
                rows.resize(stride * (self.count - first).min(BLOCK_POINTS as u64) as usize, 0);
                file.read_exact(&mut rows)?;
                rows.chunks_exact_mut(stride).for_each(|row| change(&mut row[position..]));
                file.seek_relative(-(rows.len() as i64))?;
                file.write_all(&rows)?;
            }
            io::Result::Ok(())
        };
        revise().with_context(|| self.name.clone())
    }

    /// Puts the file in place with a short comment, and returns the number of points.
    pub fn finish(mut self, comment: &str) -> Result<u64> {
        self.file.rewind().with_context(|| self.name.clone())?;
        self.write(self.header(comment).as_bytes())?;
        self.file.into_inner().map_err(|error| error.into_error()).context(self.name)?.commit()?;
        Ok(self.count)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).with_context(|| self.name.clone())
    }

    fn header(&self, comment: &str) -> String {
        let real = if self.is_f32 { "float" } else { "double" };
        let count = self.count.to_string();
        let width = SPARE_BYTES - count.len();
        format!(
            "{START}{comment:>width$.width$}\n\
             element vertex {count}\nproperty {real} x\nproperty {real} y\nproperty {real} z\n\
             {}end_header\n",
            self.content.properties
        )
    }
}
