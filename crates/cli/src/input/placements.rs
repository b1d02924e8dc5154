//! A model's placements, as instances and as bounds.

use glam::{DMat4, DVec3};
use lanecast::{Error, Geometry, Origin, PlacedMesh, Transform, place_meshes, placed_corners};
use lanecast_io::{Mesh, Model, Placement};

pub struct Instance {
    pub geometry: Geometry,
    pub transform: Transform,
    /// Its matrix is singular.
    pub flattened: bool,
}

impl From<Geometry> for Instance {
    fn from(geometry: Geometry) -> Self {
        Self { geometry, transform: Transform::IDENTITY, flattened: false }
    }
}

impl From<PlacedMesh> for Instance {
    fn from(placed: PlacedMesh) -> Self {
        let (transform, flattened) = (placed.transform(), placed.is_flattened());
        Self { geometry: placed.geometry().clone(), transform, flattened }
    }
}

fn matrix(placement: &Placement) -> DMat4 {
    DMat4::from_cols_array_2d(&placement.matrix())
}

/// Whether every mesh is in the world's coordinates already.
pub fn is_untransformed(model: &Model) -> bool {
    model.placements().iter().all(|placement| matrix(placement) == DMat4::IDENTITY)
}

/// One instance for each placement.
pub fn instances(model: &Model, origin: Origin) -> Result<Vec<Instance>, Error> {
    let meshes = model.meshes().iter().map(|mesh| (mesh.precise_vertices(), mesh.triangles()));
    let placements = model.placements().iter().map(|p| (p.mesh(), p.matrix()));
    Ok(place_meshes(meshes, placements, origin)?.into_iter().map(Instance::from).collect())
}

/// For each placement of a mesh that has triangles, the eight corners of its box in the world.
pub fn corners(model: &Model) -> impl Iterator<Item = [f64; 3]> {
    let placements = model.placements().iter().map(|p| (p.mesh(), p.matrix()));
    placed_corners(
        model.meshes().iter().map(|mesh| mesh.bounds().into_iter().flatten()),
        placements,
    )
}

pub type Bounds = Option<[DVec3; 2]>;

pub fn grow(bounds: Bounds, point: impl Into<DVec3>) -> Bounds {
    let point = point.into();
    Some(bounds.map_or([point; 2], |[min, max]| [min.min(point), max.max(point)]))
}

/// Grows `bounds` by the placed triangles themselves, since the box of a turned box is loose.
pub fn grow_tightly(mut bounds: Bounds, model: &Model) -> Bounds {
    let used = |mesh: &Mesh| {
        let mut used = vec![false; mesh.vertices().len()];
        mesh.triangles().as_flattened().iter().for_each(|&index| used[index as usize] = true);
        used
    };
    let used = Vec::from_iter(model.meshes().iter().map(used));
    let mut corners = corners(model);
    for placement in
        model.placements().iter().filter(|p| model.meshes()[p.mesh()].bounds().is_some())
    {
        if corners.by_ref().take(8).fold(bounds, grow) != bounds {
            let (mesh, matrix) = (placement.mesh(), matrix(placement));
            let vertices = model.meshes()[mesh].precise_vertices().zip(&used[mesh]);
            let points = vertices.filter(|(_, used)| **used).map(|(point, _)| point.into());
            bounds = points.map(|point| matrix.transform_point3(point)).fold(bounds, grow);
        }
    }
    bounds
}
