//! Levels of turned boxes, with distances that owe nothing to the library.

use crate::common::{Mesh, narrow, transform, wide};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{Aabb, Geometry, Scene, SceneBuilder};
use lanecast_tests::Dice;

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub center: DVec3,
    pub half: DVec3,
    pub turn: DQuat,
}

/// How a block is given to the library.
#[derive(Clone, Copy, Debug)]
pub enum Make {
    Box,
    Mesh,
    MeshInstance,
    Hull,
}

pub const MAKES: [Make; 4] = [Make::Box, Make::Mesh, Make::MeshInstance, Make::Hull];

impl Block {
    pub fn between(low: [f64; 3], high: [f64; 3]) -> Self {
        let [low, high] = [low, high].map(DVec3::from);
        Self { center: low.midpoint(high), half: (high - low) / 2.0, turn: DQuat::IDENTITY }
    }

    pub fn moved(self, turn: DQuat, shift: DVec3) -> Self {
        Self { center: turn * self.center + shift, turn: turn * self.turn, ..self }
    }

    pub fn add_to(&self, builder: &mut SceneBuilder, make: Make) {
        let place = DMat4::from_rotation_translation(self.turn, self.center);
        let mesh = Mesh::cube().mapped(DMat4::from_scale(self.half));
        let around = |center| [Aabb::new(narrow(center - self.half), narrow(center + self.half))];
        let (geometry, place) = match make {
            Make::Box if self.turn == DQuat::IDENTITY => {
                (Geometry::boxes(&around(self.center)).unwrap(), DMat4::IDENTITY)
            }
            Make::Box => (Geometry::boxes(&around(DVec3::ZERO)).unwrap(), place),
            Make::Mesh => (mesh.mapped(place).geometry(), DMat4::IDENTITY),
            Make::MeshInstance => (mesh.geometry(), place),
            Make::Hull => (Geometry::hull(&mesh.vertices).unwrap(), place),
        };
        builder.add_instance(&geometry, transform(place));
    }

    /// The signed distance of a point.
    pub fn height(&self, point: DVec3) -> f64 {
        let out = (self.turn.inverse() * (point - self.center)).abs() - self.half;
        out.max(DVec3::ZERO).length() + out.max_element().min(0.0)
    }

    /// The widest gap from another along a separating axis. It has the sign of their distance.
    pub fn gap(&self, other: &Self) -> f64 {
        let [own, others] = [self, other].map(|block| DVec3::AXES.map(|axis| block.turn * axis));
        let across = own.iter().flat_map(|a| others.map(|b| a.cross(b)));
        let axes = across.filter(|axis| axis.length() > 1e-9).chain(own).chain(others);
        let reach = |block: &Self, axis: DVec3| (block.turn.inverse() * axis).abs().dot(block.half);
        let gap = |axis: DVec3| {
            (self.center - other.center).dot(axis).abs() - reach(self, axis) - reach(other, axis)
        };
        axes.map(DVec3::normalize).map(gap).fold(f64::MIN, f64::max)
    }
}

pub fn level(blocks: &[Block], make: impl FnMut() -> Make) -> Scene {
    let mut builder = Scene::builder();
    for (block, make) in blocks.iter().zip(std::iter::repeat_with(make)) {
        block.add_to(&mut builder, make);
    }
    builder.build().unwrap()
}

/// A body 1.8 tall with its feet at its position, and z up.
#[derive(Clone, Copy, Debug)]
pub enum Walker {
    Capsule(f64),
    Box(f64),
}

impl Walker {
    pub fn any(dice: &mut Dice) -> Self {
        dice.pick(&[Self::Capsule(0.3), Self::Capsule(0.1), Self::Box(0.3)])
    }

    pub fn geometry(self) -> Geometry {
        match self {
            Self::Capsule(r) => {
                Geometry::capsules(&[[0.0, 0.0, r, 0.0, 0.0, 1.8 - r, r].map(|x| x as f32)])
            }
            Self::Box(r) => Geometry::boxes(&[[-r, -r, 0.0, r, r, 1.8].map(|x| x as f32)]),
        }
        .unwrap()
    }

    /// Positive if it is clear of every block, and then no more than its distance from them.
    pub fn gap(self, position: [f32; 3], blocks: &[Block]) -> f64 {
        let center = wide(position) + DVec3::Z * 0.9;
        let gap = |block: &Block| match self {
            _ if block.height(center) > 1.5 => 0.4,
            Self::Box(r) => {
                block.gap(&Block { center, half: DVec3::new(r, r, 0.9), turn: DQuat::IDENTITY })
            }
            Self::Capsule(r) => {
                // The height is convex along the axis.
                let height = |z: f64| block.height(center + DVec3::Z * z);
                let (mut low, mut high) = (r - 0.9, 0.9 - r);
                for _ in 0..50 {
                    let (a, b) = ((2.0 * low + high) / 3.0, (low + 2.0 * high) / 3.0);
                    if height(a) < height(b) { high = b } else { low = a }
                }
                height(low) - r
            }
        };
        blocks.iter().map(gap).fold(f64::MAX, f64::min)
    }
}
