//! Writes a point cloud as binary PLY, a point at a time.

use std::fs::File;
use std::io::{BufWriter, Read, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use lanecast_io::{OutputFile, is_mesh};

use crate::exit::Usage;

/// The digits of the largest count. The header is padded to them, so it can be written again.
const COUNT_DIGITS: usize = 20;

const START: &str = "ply\nformat binary_little_endian 1.0\ncomment lanecast ";

/// Starts the file. It may replace an earlier scan, but no other mesh or cloud: `--out *.ply`
/// would lose one.
pub fn create(path: &Path) -> Result<OutputFile> {
    let mut start = [0; START.len()];
    let mut read = || File::open(path)?.read_exact(&mut start);
    if is_mesh(path) && (read().is_err() || start != START.as_bytes()) {
        bail!(Usage(format!("{} is not an earlier scan; give --out another name", path.display())));
    }
    Ok(OutputFile::create(path)?)
}

pub struct Point {
    pub position: [f64; 3],
    pub range: f32,
    pub pose: u32,
    pub object: u32,
}

pub struct Cloud {
    file: BufWriter<OutputFile>,
    name: String,
    is_f32: bool,
    count: u64,
}

impl Cloud {
    /// Starts a cloud, which takes doubles unless `f32` holds its positions.
    pub fn new(file: OutputFile, path: &Path, is_f32: bool) -> Result<Self> {
        let name = path.display().to_string();
        let mut cloud = Self { file: BufWriter::new(file), name, is_f32, count: 0 };
        cloud.write(cloud.header().as_bytes())?;
        Ok(cloud)
    }

    pub fn add(&mut self, point: &Point) -> Result<()> {
        if self.is_f32 {
            self.write(point.position.map(|x| (x as f32).to_le_bytes()).as_flattened())?;
        } else {
            self.write(point.position.map(f64::to_le_bytes).as_flattened())?;
        }
        self.count += 1;
        let rest = [point.range.to_bits(), point.pose, point.object];
        self.write(rest.map(u32::to_le_bytes).as_flattened())
    }

    /// Puts the file in place, and returns the number of points.
    pub fn finish(mut self) -> Result<u64> {
        self.file.rewind().with_context(|| self.name.clone())?;
        self.write(self.header().as_bytes())?;
        self.file.into_inner().map_err(|error| error.into_error()).context(self.name)?.commit()?;
        Ok(self.count)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).with_context(|| self.name.clone())
    }

    fn header(&self) -> String {
        let real = if self.is_f32 { "float" } else { "double" };
        let count = self.count.to_string();
        let padding = " ".repeat(COUNT_DIGITS - count.len());
        format!(
            "{START}{padding}scan\n\
             element vertex {count}\nproperty {real} x\nproperty {real} y\nproperty {real} z\n\
             property float range\nproperty uint pose\nproperty uint object\nend_header\n"
        )
    }
}
