//! Adding a model to a world.

use std::path::Path;
use std::sync::Arc;

use lanecast::World;
use lanecast::world::{Added, Geometry, Placement, Rows};

use super::matrix;
use super::model::{Mesh, Model};
use crate::error::{Error, Result, refuse};
use crate::memory::Grow;
use crate::stored;

/// The most triangles or vertices of a robot's mesh.
const MAX_MERGED: u64 = 1 << 24;

/// Reads a mesh file, adds an object for each of its placements, and returns their ids. A
/// [stored scene](crate::save) is added by [`World::add_stored`].
///
/// # Errors
/// Those of that call, or of [`Model::load`] and [`Model::add_to`]. The world is then as it was.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("door.obj");
/// std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\no front door\nf 1 2 3\n")?;
/// let mut world = lanecast::World::new();
/// let ids = lanecast_io::load_into(&mut world, &path)?;
/// assert_eq!(world.part_name(ids[0], 0), Some("front door"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load_into(world: &mut World, path: impl AsRef<Path>) -> Result<Vec<u32>> {
    let path = path.as_ref();
    if stored::is_stored(path) {
        return stored::load_into(world, path);
    }
    let model = Model::load(path)?;
    let mut ids = Vec::new();
    ids.make_room(model.placements.len())?;
    ids.extend(model.add_to(world).map_err(|error| error.in_file(path))?.ids);
    Ok(ids)
}

impl Model {
    /// Adds an object for each placement, with the names of its parts.
    ///
    /// # Errors
    /// Those of [`World::add_model`].
    pub fn add_to(&self, world: &mut World) -> Result<Added> {
        let mut meshes = Vec::new();
        meshes.make_room(self.meshes.len())?;
        meshes.extend(self.meshes.iter().map(|mesh| (mesh.rows(), mesh.triangles())));

        let mut placements = Vec::new();
        placements.make_room(self.placements.len())?;
        let mut parts = Arc::default();
        for (index, placement) in self.placements.iter().enumerate() {
            // The instances of one node, which may be millions, share a list.
            if index == 0 || !self.parts(index).eq(self.parts(index - 1)) {
                let mut runs = Vec::new();
                runs.make_room(self.parts(index).count())?;
                runs.extend(self.parts(index).map(|(name, run)| (name.to_owned(), run)));
                parts = Arc::new(runs);
            }
            placements
                .push(Placement::new(placement.mesh, placement.matrix).with_parts(parts.clone()));
        }
        world.add_model(&meshes, &placements).map_err(Error::from_engine)
    }

    /// All its placements as one mesh, scaled on each axis. Faces stay wound outwards under a mirror.
    pub(crate) fn merged(&self, scale: [f64; 3]) -> Result<Geometry> {
        let placed = self.placements.iter().map(|placement| &self.meshes[placement.mesh]);
        if placed.map(|mesh| mesh.triangles.len().max(mesh.vertices.len()) as u64).sum::<u64>()
            > MAX_MERGED
        {
            refuse!(
                "its placements have more than the limit of {MAX_MERGED} triangles or vertices"
            );
        }
        let scaling = matrix::compose(None, None, Some(scale))?;
        let (mut vertices, mut faces) = (Vec::new(), Vec::new());
        for placement in &self.placements {
            let (mesh, first) = (&self.meshes[placement.mesh], vertices.len() as u32);
            let map = matrix::multiply(&scaling, &placement.matrix);
            let order = if matrix::mirrors(&map) { [0, 2, 1] } else { [0, 1, 2] };
            vertices.make_room(mesh.vertices.len())?;
            vertices.extend(mesh.precise_vertices().map(|[x, y, z]| {
                let [x, y, z, _] = matrix::apply(&map, [x, y, z, 1.0]);
                [x, y, z]
            }));
            faces.make_room(mesh.triangles.len())?;
            faces
                .extend(mesh.triangles.iter().map(|face| order.map(|corner| first + face[corner])));
        }
        if faces.is_empty() {
            refuse!("it has no faces");
        }
        Geometry::triangles(&vertices, &faces).map_err(Error::from_engine)
    }
}

impl Mesh {
    /// Its vertices as the file has them: in `f32`, unless that would round one.
    pub fn rows(&self) -> Rows<'_> {
        if self.precise.is_empty() { (&self.vertices).into() } else { (&self.precise).into() }
    }
}
