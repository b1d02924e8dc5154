//! Tells the formats of points apart.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result, refuse};
use crate::mesh::{Format as MeshFormat, SAMPLE_BYTES};
use crate::text::{self, is_any, words};

/// Text has no signature, so only its name says that its further columns mean nothing.
const XYZ_EXTENSIONS: [&str; 6] = ["xyz", "pts", "asc", "xyzn", "xyzi", "xyzrgb"];
const SIGNED_EXTENSIONS: [&str; 5] = ["ply", "pcd", "off", "las", "laz"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Format {
    Las,
    Off,
    Pcd,
    Ply,
    Table,
    Xyz,
}

impl Format {
    pub(super) fn detect(file: impl Read, path: &Path) -> Result<Self> {
        let mut start = Vec::new();
        file.take(SAMPLE_BYTES).read_to_end(&mut start).map_err(Error::io)?;
        Ok(match MeshFormat::detect(&start, path) {
            _ if start.starts_with(b"\x93NUMPY") => Self::Table,
            _ if is_las(&start) => Self::Las,
            Ok(MeshFormat::Ply) => Self::Ply,
            Ok(MeshFormat::Off) => Self::Off,
            _ if is_pcd(&start) => Self::Pcd,
            _ if is_any(extension(path), &XYZ_EXTENSIONS) => Self::Xyz,
            _ if is_any(extension(path), &["csv", "tsv", "txt"]) => Self::Table,
            _ if start.starts_with(b"ASTM-E57") => refuse!("E57 is not read; export LAS or PLY"),
            _ => refuse!(
                "not a PLY, PCD, OFF, LAS or LAZ file; points in text need a name that ends in \
                 .xyz, .pts or .csv"
            ),
        })
    }
}

fn extension(path: &Path) -> &[u8] {
    path.extension().unwrap_or_default().as_encoded_bytes()
}

fn is_las(start: &[u8]) -> bool {
    // The major version is a control code, so a title that begins with these letters is no match.
    start.starts_with(b"LASF") && start.get(24).is_none_or(|&major| major < b'\t')
}

fn is_pcd(start: &[u8]) -> bool {
    let start = start.strip_prefix(text::BYTE_ORDER_MARK).unwrap_or(start);
    let lines = start.split(|byte| b"\r\n".contains(byte));
    let keywords = lines.filter_map(|line| words(line).next()).filter(|word| word[0] != b'#');
    let opening = Vec::from_iter(keywords.take(3));
    let has = |names| opening.iter().any(|word| is_any(word, names));
    has(&["fields", "columns"]) && has(&["version", "size", "points"])
}

/// Whether a file begins as a cloud does that can never be a mesh.
pub(crate) fn is_las_or_pcd(start: &[u8]) -> bool {
    is_las(start) || is_pcd(start)
}

/// Whether a file has the name or the first bytes of a cloud that [`PointReader`](crate::PointReader)
/// reads, as opposed to those of a table. A pipe is judged by its name alone.
///
/// ```
/// assert!(lanecast_io::is_cloud("scan.LAZ"));
/// assert!(!lanecast_io::is_cloud("points.csv"));
/// ```
pub fn is_cloud(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    let detect = || Format::detect(File::open(path).ok()?, path).ok();
    is_any(extension(path), &XYZ_EXTENSIONS)
        || is_any(extension(path), &SIGNED_EXTENSIONS)
        || path.is_file() && detect().is_some_and(|format| format != Format::Table)
}
