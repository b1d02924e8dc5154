//! Turns the placements of a model into instances.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use glam::{DMat4, DVec3};
use lanecast::{Geometry, Origin, Transform};
use lanecast_io::{Mesh, Model, Placement};

use crate::survey;

/// Axes that span less of a unit cube than this are too nearly flat to invert once in `f32`.
const LEAST_VOLUME: f64 = 1e-6;
/// Flattened placements cannot share their mesh, so a small file could ask for endless copies.
const MAX_COPIED: usize = 1 << 26;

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

/// What a matrix does to a mesh.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Effect {
    Nothing,
    Moves,
    /// Into a plane, where rays still hit it.
    Flattens,
    /// Into a line or a point.
    Hides,
}

fn matrix(placement: &Placement) -> DMat4 {
    DMat4::from_cols_array_2d(&placement.matrix())
}

fn effect(placement: &Placement) -> Effect {
    let matrix = matrix(placement);
    if matrix == DMat4::IDENTITY {
        return Effect::Nothing;
    }
    let axis = |i| matrix.col(i).truncate().as_vec3().as_dvec3().normalize_or_zero();
    let [x, y, z] = [0, 1, 2].map(axis);
    if x.dot(y.cross(z)).abs() > LEAST_VOLUME {
        Effect::Moves
    } else if [x.cross(y), y.cross(z), z.cross(x)] == [DVec3::ZERO; 3] {
        Effect::Hides
    } else {
        Effect::Flattens
    }
}

/// Whether every mesh is in the world's coordinates already.
pub fn is_plain(model: &Model) -> bool {
    model.placements().iter().all(|placement| effect(placement) == Effect::Nothing)
}

/// One instance for each placement.
pub fn instances(model: &Model, origin: Origin) -> Result<Vec<Instance>> {
    let flattened = model.placements().iter().filter(|p| effect(p) == Effect::Flattens);
    let size = |mesh: &Mesh| mesh.triangles().len().max(mesh.vertices().len());
    let copied: usize = flattened.map(|p| size(&model.meshes()[p.mesh()])).sum();
    ensure!(copied <= MAX_COPIED, "flattened nodes pass the limit of {MAX_COPIED} triangles");

    let mut shared = HashMap::new();
    let mut instances = Vec::new();
    for placement in model.placements() {
        let (mesh, effect) = (&model.meshes()[placement.mesh()], effect(placement));
        let mut matrix = matrix(placement);
        if effect == Effect::Flattens {
            let place = |point: [f64; 3]| origin.to_scene(matrix.transform_point3(point.into()));
            let vertices = Vec::from_iter(mesh.precise_vertices().map(place));
            let geometry = Geometry::triangles(&vertices, mesh.triangles())?;
            instances.push(Instance { flattened: true, ..geometry.into() });
            continue;
        }
        let key = (placement.mesh(), effect);
        let (geometry, own) = match shared.get(&key) {
            Some(known) => Clone::clone(known),
            None => shared.entry(key).or_insert(geometry(mesh, effect, origin)?).clone(),
        };
        if effect == Effect::Hides {
            matrix = DMat4::from_translation(matrix.w_axis.truncate());
        }
        let transform = origin.transform(matrix.to_cols_array_2d(), own)?;
        instances.push(Instance { geometry, transform, flattened: effect == Effect::Hides });
    }
    Ok(instances)
}

/// The geometry that placements of one effect share, and the origin of its coordinates.
fn geometry(mesh: &Mesh, effect: Effect, scene: Origin) -> Result<(Geometry, Origin)> {
    let own = match effect {
        Effect::Nothing => scene,
        Effect::Hides => {
            let faces = vec![[0; 3]; mesh.triangles().len()];
            return Ok((Geometry::triangles(&[[0.0f32; 3]], &faces)?, Origin::ZERO));
        }
        _ => survey::origin(mesh.precise_vertices()),
    };
    if own == Origin::ZERO {
        return Ok((Geometry::triangles(mesh.vertices(), mesh.triangles())?, own));
    }
    let vertices = Vec::from_iter(mesh.precise_vertices().map(|point| own.to_scene(point)));
    Ok((Geometry::triangles(&vertices, mesh.triangles())?, own))
}

pub type Bounds = Option<[DVec3; 2]>;

pub fn grow(bounds: Bounds, point: impl Into<DVec3>) -> Bounds {
    let point = point.into();
    Some(bounds.map_or([point; 2], |[min, max]| [min.min(point), max.max(point)]))
}

/// For each placement of a mesh that has vertices, the corners of the mesh's box in the world.
pub fn boxes(model: &Model) -> impl Iterator<Item = (&Placement, [DVec3; 8])> {
    let own = Vec::from_iter(model.meshes().iter().map(|m| m.precise_vertices().fold(None, grow)));
    model.placements().iter().filter_map(move |placement| {
        let ends = own[placement.mesh()]?;
        let corner = |i: usize| DVec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2].z);
        Some((placement, std::array::from_fn(|i| matrix(placement).transform_point3(corner(i)))))
    })
}

/// Grows `bounds` by the placed triangles themselves, since the box of a turned box is loose.
pub fn grow_tightly(mut bounds: Bounds, model: &Model) -> Bounds {
    let used = |mesh: &Mesh| {
        let mut used = vec![false; mesh.vertices().len()];
        mesh.triangles().as_flattened().iter().for_each(|&index| used[index as usize] = true);
        used
    };
    let used = Vec::from_iter(model.meshes().iter().map(used));
    for (placement, corners) in boxes(model) {
        if corners.into_iter().fold(bounds, grow) != bounds {
            let (mesh, matrix) = (placement.mesh(), matrix(placement));
            let vertices = model.meshes()[mesh].precise_vertices().zip(&used[mesh]);
            let points = vertices.filter(|(_, used)| **used).map(|(point, _)| point.into());
            bounds = points.map(|point| matrix.transform_point3(point)).fold(bounds, grow);
        }
    }
    bounds
}
