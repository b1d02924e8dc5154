//! Scenes of any size from any seed, which vary what users vary. Their density does not depend on the size.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use lanecast::{Error, Geometry};

use super::game::Placement;
use super::instanced::{Matrix, rock};
use super::surfaces::{rod, surface};
use super::terrain::Heights;
use crate::{Bounds, Mesh, random};

/// The side of the cube that each object has to itself. Most objects are about 2 wide.
const SPACING: f32 = 4.0;
/// The side of a cell of the ground.
const CELL: f32 = 0.25;
/// The side of a city's block, with its street.
const BLOCK: f32 = 30.0;

/// A kind of scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variety {
    /// One mesh: rolling ground, with rocks and long rods on it.
    Level,
    /// The same with slivers and faces of no area, and with its faces in no order.
    Rough,
    /// Many small static meshes, whose ids are in no order.
    Props,
    /// Turned instances of a rock, whose ids are in the order of their places.
    Rocks,
    /// Long, thin instances at any angle.
    Pipes,
    /// Instances whose sizes span a factor of 200, and one that is parked far away.
    Mixed,
    /// Instances of a ball, a box and a capsule.
    Solids,
    /// A height field of hills, with z up.
    Terrain,
    /// Instances of buildings on a grid of streets, with ten times as many small ones among them.
    City,
}

/// A geometry, in a form that every engine accepts.
pub enum Shape {
    /// Triangles.
    Mesh(Mesh),
    /// A height field.
    Heights(Heights),
    /// The radius of a ball.
    Ball(f32),
    /// Half of each side of a box.
    Cuboid(Vec3),
    /// A capsule along y.
    Capsule {
        /// Half the length of its segment.
        half: f32,
        /// Its radius.
        radius: f32,
    },
}

/// A placed copy of a shape.
#[derive(Clone, Copy)]
pub struct Instance {
    /// Where it is.
    pub placement: Placement,
    /// The factor on all its lengths.
    pub scale: f32,
}

/// A shape, and its instances. With none, it is static scenery.
pub struct Model {
    /// The shape.
    pub shape: Shape,
    /// In the order of their ids.
    pub instances: Vec<Instance>,
}

/// A scene.
pub struct Layout {
    /// In the order of their ids.
    pub models: Vec<Model>,
    /// The box around all but an outlier.
    pub bounds: Bounds,
    /// How many of the first mesh's vertices make a grid, row by row.
    pub grid_vertices: usize,
}

impl Variety {
    /// Every kind.
    pub const ALL: [Self; 9] = [
        Self::Level,
        Self::Rough,
        Self::Props,
        Self::Rocks,
        Self::Pipes,
        Self::Mixed,
        Self::Solids,
        Self::Terrain,
        Self::City,
    ];

    /// Whether the program gets it as a stored scene, as no mesh file holds it.
    pub fn is_stored(self) -> bool {
        matches!(self, Self::Terrain | Self::City)
    }

    /// A scene of this kind. At a size of 1 it has 200,000 triangles, a million samples, or 5,000 to 110,000 objects.
    pub fn layout(self, size: f32, seed: u64) -> Layout {
        let rng = &mut Rng::with_seed(seed);
        let count = |usual: f32| (usual * size).ceil() as usize;
        match self {
            Self::Level => level(rng, count(200_000.0)),
            Self::Rough => {
                let mut layout = level(rng, count(200_000.0));
                if let Shape::Mesh(mesh) = &mut layout.models[0].shape {
                    *mesh = std::mem::take(mesh).with_slivers().with_zero_areas();
                    rng.shuffle(&mut mesh.faces);
                }
                layout
            }
            Self::Props => {
                let (instances, bounds) = scatter(rng, count(10_000.0));
                let prop = |Instance { placement, .. }| {
                    let half = random::point(rng, Vec3::splat(0.1), Vec3::ONE);
                    still(Mesh::cuboid(half).placed(|vertex| placement.apply(vertex)))
                };
                Layout {
                    models: instances.into_iter().map(prop).collect(),
                    bounds,
                    grid_vertices: 0,
                }
            }
            Self::Rocks => {
                let (mut instances, bounds) = scatter(rng, count(50_000.0));
                let cell = |all: &Instance| (all.placement.position / 8.0).as_ivec3().to_array();
                instances.sort_by_key(cell);
                instanced(vec![Shape::Mesh(rock())], (instances, bounds))
            }
            Self::Pipes => {
                let mut pipe = Mesh::default();
                rod(&mut pipe, -15.0 * Vec3::Y, 15.0 * Vec3::Y, 0.05, 32);
                instanced(vec![Shape::Mesh(pipe)], scatter(rng, count(5_000.0)))
            }
            Self::Mixed => {
                let (mut instances, bounds) = scatter(rng, count(20_000.0));
                for instance in &mut instances {
                    let is_large = rng.u32(..500) == 0;
                    instance.scale = if is_large { 10.0 } else { [0.05, 0.3, 1.5][rng.usize(..3)] };
                }
                instances[0].placement.position.y = -1e7;
                instanced(vec![Shape::Mesh(rock())], (instances, bounds))
            }
            Self::Solids => {
                let cuboid = Shape::Cuboid(Vec3::new(1.0, 0.6, 0.4));
                let shapes =
                    vec![Shape::Ball(0.8), cuboid, Shape::Capsule { half: 0.6, radius: 0.4 }];
                instanced(shapes, scatter(rng, count(50_000.0)))
            }
            Self::Terrain => {
                let heights = Heights::new(rng, count(1_000_000.0).isqrt());
                let bounds =
                    Bounds { min: Vec3::ZERO, max: Vec3::splat(heights.side as f32 - 1.0) };
                let models = vec![Model { shape: Shape::Heights(heights), instances: Vec::new() }];
                Layout { models, bounds, grid_vertices: 0 }
            }
            Self::City => city(rng, count(10_000.0).isqrt()),
        }
    }
}

impl Layout {
    /// Every instance, in the order of their ids.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.models.iter().flat_map(|model| &model.instances)
    }

    /// Its height field, if it is one.
    pub fn heights(&self) -> Option<&Heights> {
        if let Shape::Heights(heights) = &self.models[0].shape { Some(heights) } else { None }
    }

    /// All the static meshes as one, if there is nothing else.
    pub fn merged(&self) -> Option<Mesh> {
        let mut all = Mesh::default();
        for model in &self.models {
            match &model.shape {
                Shape::Heights(heights) => all.append(&heights.mesh(), |vertex| vertex),
                Shape::Mesh(mesh) if model.instances.is_empty() => {
                    all.append(mesh, |vertex| vertex)
                }
                _ => return None,
            }
        }
        Some(all)
    }
}

impl Shape {
    /// The one row of a solid, as lanecast takes it, the vertices of a mesh, or heights.
    pub fn numbers(&self) -> Vec<f32> {
        match *self {
            Self::Mesh(ref mesh) => mesh.vertices.as_flattened().to_vec(),
            Self::Heights(ref heights) => heights.samples.clone(),
            Self::Ball(radius) => vec![0.0, 0.0, 0.0, radius],
            Self::Cuboid(half) => [(-half).to_array(), half.to_array()].concat(),
            Self::Capsule { half, radius } => vec![0.0, -half, 0.0, 0.0, half, 0.0, radius],
        }
    }

    /// A checked copy for lanecast.
    pub fn geometry(&self) -> Result<Geometry, Error> {
        match self {
            Self::Mesh(mesh) => mesh.geometry(),
            Self::Heights(Heights { samples, side }) => {
                Geometry::height_field(samples, *side, [1.0; 2])
            }
            Self::Ball(_) => Geometry::spheres(self.numbers().as_chunks::<4>().0),
            Self::Cuboid(_) => Geometry::boxes(self.numbers().as_chunks::<6>().0),
            Self::Capsule { .. } => Geometry::capsules(self.numbers().as_chunks::<7>().0),
        }
    }
}

impl Instance {
    /// As a transform.
    pub fn matrix(&self) -> Matrix {
        let Placement { position, rotation } = self.placement;
        Mat4::from_scale_rotation_translation(Vec3::splat(self.scale), rotation, position)
            .to_cols_array_2d()
    }
}

fn still(mesh: Mesh) -> Model {
    Model { shape: Shape::Mesh(mesh), instances: Vec::new() }
}

/// Instances at any angle, spread evenly through a cube.
fn scatter(rng: &mut Rng, count: usize) -> (Vec<Instance>, Bounds) {
    let bounds = Bounds { min: Vec3::ZERO, max: Vec3::splat(SPACING * (count as f32).cbrt()) };
    let instance = |_| Instance { placement: Placement::within(rng, bounds), scale: 1.0 };
    ((0..count).map(instance).collect(), bounds)
}

/// Gives each shape an equal share of the instances.
fn instanced(shapes: Vec<Shape>, (instances, bounds): (Vec<Instance>, Bounds)) -> Layout {
    let shares = instances.chunks(instances.len().div_ceil(shapes.len()));
    let model = |(shape, share): (Shape, &[Instance])| Model { shape, instances: share.to_vec() };
    Layout { models: shapes.into_iter().zip(shares).map(model).collect(), bounds, grid_vertices: 0 }
}

/// A street runs along x through the middle.
fn city(rng: &mut Rng, across: usize) -> Layout {
    let (blocks, side) = (across.next_multiple_of(2), BLOCK * across.next_multiple_of(2) as f32);

    let building = |i| {
        still(Mesh::between(
            Vec3::new(-11.0, 0.0, -11.0),
            Vec3::new(11.0, 10.0 + 7.0 * i as f32, 11.0),
        ))
    };
    let mut buildings = Vec::from_iter((0..8).map(building));
    let mut props = [still(rock()), still(Mesh::cuboid(Vec3::new(1.0, 0.7, 0.5)))];
    for block in 0..blocks * blocks {
        let middle =
            BLOCK * Vec3::new((block % blocks) as f32 + 0.5, 0.0, (block / blocks) as f32 + 0.5);
        let placement = Placement { position: middle, rotation: Quat::IDENTITY };
        buildings[rng.usize(..8)]
            .instances
            .push(Instance { placement, scale: 0.85 + 0.15 * rng.f32() });
        for _ in 0..10 {
            let (along, aside) = (BLOCK * (rng.f32() - 0.5), 12.0 + 1.5 * rng.f32());
            let step = Quat::from_rotation_y(0.25 * TAU * rng.u32(..4) as f32)
                * Vec3::new(along, 0.5, aside);
            let placement = Placement {
                position: middle + step,
                rotation: Quat::from_rotation_y(TAU * rng.f32()),
            };
            props[rng.usize(..2)]
                .instances
                .push(Instance { placement, scale: 0.3 + 0.5 * rng.f32() });
        }
    }
    let ground = still(Mesh::between(Vec3::NEG_Y, Vec3::new(side, 0.0, side)));
    let models = [ground].into_iter().chain(buildings).chain(props).collect();
    Layout {
        models,
        bounds: Bounds { min: Vec3::ZERO, max: Vec3::new(side, 3.4, side) },
        grid_vertices: 0,
    }
}

/// Half of the triangles are the ground's.
fn level(rng: &mut Rng, triangles: usize) -> Layout {
    let cells = (triangles as f32 / 4.0).sqrt() as u32;
    let side = CELL * cells as f32;
    let waves = [0.2, 0.5, 1.3].map(|rate| (rate * random::direction(rng), TAU * rng.f32()));
    let mut mesh = Mesh::default();
    surface(&mut mesh, [cells, cells], |u, v| {
        let flat = Vec3::new(side * v, 0.0, side * u);
        let wave = |(rate, phase): (Vec3, f32)| 0.3 * (rate.dot(flat) + phase).sin();
        flat.with_y(1.0 + waves.map(wave).into_iter().sum::<f32>())
    });
    let grid_vertices = mesh.vertices.len();
    let bounds = Bounds { min: Vec3::ZERO, max: Vec3::new(side, 4.0, side) };
    let rock = rock();
    while mesh.faces.len() < triangles {
        let placement = Placement::within(rng, bounds);
        mesh.append(&rock, |vertex| placement.apply(vertex));
        let start = random::point(rng, bounds.min, bounds.max);
        rod(
            &mut mesh,
            start,
            start + Quat::from_rotation_y(TAU * rng.f32()) * (6.0 * Vec3::X),
            0.05,
            12,
        );
    }
    Layout { models: vec![still(mesh)], bounds, grid_vertices }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers(layout: &Layout) -> Vec<f32> {
        let shapes = layout.models.iter().flat_map(|model| model.shape.numbers());
        shapes.chain(layout.instances().flat_map(|instance| instance.matrix().concat())).collect()
    }

    #[test]
    fn a_seed_decides_each_scene() {
        for variety in Variety::ALL {
            let [first, again, other] = [1, 1, 2].map(|seed| numbers(&variety.layout(0.01, seed)));
            assert_eq!(first, again, "{variety:?}");
            assert_ne!(first, other, "{variety:?}");
        }
    }

    #[test]
    fn ten_times_the_size_has_ten_times_the_room() {
        for variety in Variety::ALL {
            // A wider terrain has higher hills, and nothing among them.
            let room = |size| match variety.layout(size, 1).bounds.max {
                corner if variety == Variety::Terrain => corner.x * corner.y,
                corner => corner.element_product(),
            };
            let growth = room(0.2) / room(0.02);
            assert!((9.0..11.0).contains(&growth), "{variety:?}: {growth}");
        }
    }
}
