//! Hands a file to the parser of its format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::format::{Format, SAMPLE_BYTES};
use super::model::Model;
use super::{collada, gltf, obj, off, ply, stl, three_mf};
use crate::cloud::is_las_or_pcd;
use crate::error::{Error, Result};

impl Model {
    /// Reads a mesh file. Its content decides the format, and its extension only where the content
    /// leaves a doubt.
    ///
    /// # Errors
    ///
    /// [`Io`](crate::ErrorKind::Io) if the file, or a glTF buffer that it needs, cannot be read or
    /// does not fit in memory.
    /// [`Invalid`](crate::ErrorKind::Invalid) if it is broken, of no known format, a point cloud,
    /// past a limit, or in need of a feature that is not read, such as Draco.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::read(path).map_err(|error| error.in_file(path))
    }

    fn read(path: &Path) -> Result<Self> {
        // A pipe cannot be read a second time.
        if path.is_file()
            && let Some(builder) = ply::read_in_bulk(File::open(path).map_err(Error::io)?)?
        {
            return builder.into_model();
        }
        let bytes = std::fs::read(path).map_err(Error::io)?;
        let builder = match Format::detect(&bytes, path)? {
            Format::Gltf => return gltf::read(bytes, path),
            Format::Collada => return collada::read(&bytes),
            Format::ThreeMf => return three_mf::read(&bytes),
            Format::Off => off::read(&bytes),
            Format::Obj => obj::read(&bytes),
            Format::Ply => ply::read(&bytes),
            Format::TextStl => stl::read_text(&bytes),
            Format::BinaryStl => stl::read_binary(&bytes),
        }?;
        builder.into_model()
    }
}

/// Whether a file is there that begins as a mesh or a point cloud does, whatever its name. A program
/// can ask before it replaces the file with something else.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("part.txt");
/// assert!(!lanecast_io::is_mesh(&path));
/// std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\n")?;
/// assert!(lanecast_io::is_mesh(&path));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn is_mesh(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    let detect = || {
        let (file, mut start) = (File::open(path).ok()?, Vec::new());
        let length = file.metadata().ok()?.len();
        file.take(SAMPLE_BYTES).read_to_end(&mut start).ok()?;
        Some(match Format::detect(&start, path) {
            Err(_) if is_las_or_pcd(&start) => true,
            // Much else is JSON, and much else is long enough for the count at its byte 80.
            Ok(Format::Gltf) => {
                start[0] == b'g' || memchr::memmem::find(&start, b"\"asset\"").is_some()
            }
            Ok(Format::BinaryStl) | Err(_) => stl::binary_length(&start) == Some(length),
            Ok(_) => true,
        })
    };
    path.is_file() && detect() == Some(true)
}
