//! Point clouds, which are read a block at a time.

mod format;
mod las;
mod laz;
mod laz_chunk;
mod lzf;
mod pcd;
mod reader;
mod shared_file;

pub use format::is_cloud;
pub(crate) use format::is_las_or_pcd;
pub use reader::{PointReader, read_points};

use crate::error::{Error, Result};

/// The reader of one format.
pub(crate) trait Source: Send {
    /// Adds points until `block` has `max_points`. At the end of the points, it checks the rest of the file.
    fn read(&mut self, block: &mut Vec<[f64; 3]>, max_points: usize) -> Result<()>;

    /// The number of points, if the file states it.
    fn total(&self) -> Option<u64>;

    /// Whether the file stores its coordinates as `f32`.
    fn is_f32(&self) -> bool {
        false
    }
}

/// How many points to add to a block, of those that are `left`.
pub(crate) fn wanted(block: &[[f64; 3]], max_points: usize, left: u64) -> usize {
    left.min((max_points - block.len()) as u64) as usize
}

fn cut_short(found: u64, total: u64) -> Error {
    Error::invalid(format!("the file ends after {found} of {total} points"))
}
