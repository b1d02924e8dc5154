//! `.lanecast` files, which hold a world and its trees.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use lanecast::World;

use crate::error::{Error, Result};
use crate::output::OutputFile;

/// Writes a world and its trees, so that [`load_into`](crate::load_into) need build nothing. The file
/// appears whole or not at all.
///
/// # Errors
/// Those of [`OutputFile`] and [`World::write_to`], or a file of another kind in its place. An older file then stays as it was.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("plant.lanecast");
/// let mut world = lanecast::World::new();
/// let ball = world.add_shapes(lanecast::world::Kind::Spheres, &[[0.0, 0.0, 5.0, 1.0]])?;
/// lanecast_io::save(&world, &path)?;
/// assert_eq!(lanecast_io::load_into(&mut lanecast::World::new(), &path)?, [ball]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save(world: &World, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    // A stored scene keeps no materials, and other programs cannot open it.
    if path.metadata().is_ok_and(|about| about.is_file() && about.len() > 0) && !is_stored(path) {
        return Err(Error::invalid(
            "it is not a stored scene, and would be lost; save to a .lanecast file",
        )
        .in_file(path));
    }
    let mut file = OutputFile::create(path)?;
    world.write_to(&mut file).map_err(|cause| in_file(cause, path))?;
    file.commit()
}

/// Whether a file is a stored scene by its name or, whatever that is, by how it begins.
pub fn is_stored(path: impl AsRef<Path>) -> bool {
    let (path, mut start) = (path.as_ref(), [0; 12]);
    let is_named = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("lanecast"));
    let mut read = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    is_named || (path.is_file() && read().is_ok() && begins_as_stored(&start))
}

/// The top byte of the version is one that text does not have.
pub(crate) fn begins_as_stored(bytes: &[u8]) -> bool {
    bytes.starts_with(b"LANECAST") && bytes.get(11) == Some(&0)
}

pub(crate) fn load_into(world: &mut World, path: &Path) -> Result<Vec<u32>> {
    let load = |mut file: File| {
        let about = file.metadata()?;
        if about.is_file() {
            return world.add_stored(file, about.len());
        }
        // A pipe does not tell its length.
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        world.add_stored(&bytes[..], bytes.len() as u64)
    };
    File::open(path).and_then(load).map_err(|cause| in_file(cause, path))
}

fn in_file(cause: io::Error, path: &Path) -> Error {
    match cause.kind() {
        io::ErrorKind::InvalidData => Error::invalid(cause.to_string()),
        _ => Error::io(cause),
    }
    .in_file(path)
}
