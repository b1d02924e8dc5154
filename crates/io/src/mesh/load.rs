//! Hands a file to the parser of its format.

use std::path::Path;

use super::format::Format;
use super::model::{IDENTITY, Model, Placement};
use super::{gltf, obj, off, ply, stl};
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
        let bytes = std::fs::read(path).map_err(Error::io)?;
        let builder = match Format::detect(&bytes, path)? {
            Format::Gltf => return gltf::read(bytes, path),
            Format::Off => off::read(&bytes),
            Format::Obj => obj::read(&bytes),
            Format::Ply => ply::read(&bytes),
            Format::TextStl => stl::read_text(&bytes),
            Format::BinaryStl => stl::read_binary(&bytes),
        }?;
        let placements = vec![Placement { mesh: 0, matrix: IDENTITY }];
        Ok(Self { meshes: vec![builder.finish()?], placements })
    }
}
