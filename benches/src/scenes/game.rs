//! A game's world: many rocks, of which a few move in each frame.

use fastrand::Rng;
use glam::{Mat4, Quat, Vec3};
use lanecast::{Aabb, Plane, Ray};

use super::instanced::{Matrix, rock};
use crate::{Bounds, Mesh, random};

const ROCKS: usize = 50_000;
const MOVERS: usize = 300;
const SIGHT_LINES: usize = 256;
/// The movers go out for half of these, and come back.
const FRAMES: usize = 128;
/// The side of the square that the rocks lie over, and the depth of their layer.
const SIZE: Vec3 = Vec3::new(900.0, 8.0, 900.0);
/// No point of a rock is farther from its middle.
const RADIUS: f32 = 1.2;

/// Where a rock is.
#[derive(Clone, Copy)]
pub struct Placement {
    /// Its middle.
    pub position: Vec3,
    /// Its turn.
    pub rotation: Quat,
}

impl Placement {
    /// Anywhere in a box, and turned any way.
    pub fn within(rng: &mut Rng, bounds: Bounds) -> Self {
        let position = random::point(rng, bounds.min, bounds.max);
        let rotation = Quat::from_scaled_axis(3.0 * random::direction(rng));
        Self { position, rotation }
    }

    /// The position, and then the quaternion.
    pub fn row(&self) -> [f32; 7] {
        let ([x, y, z], [i, j, k, w]) = (self.position.to_array(), self.rotation.to_array());
        [x, y, z, i, j, k, w]
    }

    /// Where it takes a point.
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.position + self.rotation * point
    }

    /// As a transform.
    pub fn matrix(&self) -> Matrix {
        Mat4::from_rotation_translation(self.rotation, self.position).to_cols_array_2d()
    }

    /// A box around the rock, however it is turned.
    pub fn bounds(&self) -> Aabb {
        Aabb::new(self.position - RADIUS, self.position + RADIUS)
    }
}

/// What happens in one frame.
pub struct Frame {
    /// For each mover.
    pub placements: Vec<Placement>,
    /// Segments of up to 50 m, from `t` = 0 to 1.
    pub sight_lines: Vec<Ray>,
}

/// The world, and a cycle of frames.
pub struct Game {
    /// The rock.
    pub mesh: Mesh,
    /// Where each is at first.
    pub placements: Vec<Placement>,
    /// The ids of those that move.
    pub movers: Vec<u32>,
    /// In order.
    pub frames: Vec<Frame>,
    /// The inward planes of a view from the middle, 90° wide and 200 m deep.
    pub view: [Plane; 6],
}

impl Default for Game {
    fn default() -> Self {
        let mut rng = Rng::with_seed(16);
        let place = |_| Placement::within(&mut rng, Bounds { min: Vec3::ZERO, max: SIZE });
        let placements: Vec<_> = (0..ROCKS).map(place).collect();
        let movers: Vec<_> = (0..MOVERS).map(|i| (i * (ROCKS / MOVERS)) as u32).collect();
        let steps: Vec<_> =
            movers.iter().map(|_| 0.2 * random::direction(&mut rng).with_y(0.0)).collect();
        let frame = |number: usize| {
            let time = (number + 1).min(FRAMES - 1 - number) as f32;
            let moved = |(&id, &step): (&u32, &Vec3)| {
                let Placement { position, rotation } = placements[id as usize];
                Placement {
                    position: position + time * step,
                    rotation: Quat::from_rotation_y(0.05 * time) * rotation,
                }
            };
            let sight_line = |_| {
                let step = random::direction(&mut rng) * Vec3::new(50.0, 2.0, 50.0);
                Ray::new(random::point(&mut rng, Vec3::ZERO, SIZE), step).with_range(0.0, 1.0)
            };
            let sight_lines = (0..SIGHT_LINES).map(sight_line).collect();
            Frame { placements: movers.iter().zip(&steps).map(moved).collect(), sight_lines }
        };
        let frames = (0..FRAMES).map(frame).collect();
        let plane = |normal: Vec3, offset: f32| Plane::new(normal, offset - normal.dot(SIZE / 2.0));
        let [a, b, c, d] = [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y]
            .map(|across| plane((across + Vec3::Z).normalize(), 0.0));
        let view = [a, b, c, d, plane(Vec3::Z, -0.1), plane(Vec3::NEG_Z, 200.0)];
        Self { mesh: rock(), placements, movers, frames, view }
    }
}
