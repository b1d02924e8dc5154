//! parry's `HeightField`. It has y up and is centred, so inputs are converted in advance. Each query counts
//! the inputs that found something.

use std::hint::black_box;

use lanecast::Ray;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::{self, DefaultQueryDispatcher, RayCast, ShapeCastOptions};
use parry3d::shape::{Capsule, HeightField, HeightFieldCellStatus, Shape};
use parry3d::utils::Array2;

use super::rapier::PoseRow;
use crate::scenes::Heights;

pub struct ParryTerrain {
    field: HeightField,
    /// The x and y of its middle.
    middle: f32,
}

impl ParryTerrain {
    pub fn new(&Heights { ref samples, side }: &Heights) -> Self {
        // Its rows run along our x, and its columns along our y.
        let (heights, width) = (Array2::new(side, side, samples.clone()), side as f32 - 1.0);
        let mut field = HeightField::new(heights, Vector::new(width, 1.0, width));
        *field.cells_statuses_mut() =
            Array2::repeat(side - 1, side - 1, HeightFieldCellStatus::ZIGZAG_SUBDIVISION);
        Self { field, middle: 0.5 * width }
    }

    pub fn step([x, y, z]: [f32; 3]) -> Vector {
        Vector::new(y, z, x)
    }

    pub fn point(&self, [x, y, z]: [f32; 3]) -> Vector {
        Self::step([x - self.middle, y - self.middle, z])
    }

    pub fn ray(&self, ray: &Ray) -> (query::Ray, f32) {
        (
            query::Ray::new(self.point(ray.origin()), Self::step(ray.direction())),
            ray.t_max().min(f32::MAX),
        )
    }

    /// The pose of a shape that keeps its own axes.
    pub fn pose(&self, &[x, y, z, rotation @ ..]: &PoseRow) -> Pose {
        let turn = Rotation::from_xyzw(-0.5, -0.5, -0.5, 0.5);
        Pose::from_parts(self.point([x, y, z]), turn * Rotation::from_array(rotation))
    }

    pub fn cast_rays(&self, rays: &[(query::Ray, f32)]) -> usize {
        rays.iter()
            .filter_map(|(ray, t_max)| self.field.cast_local_ray(ray, *t_max, false))
            .map(black_box)
            .count()
    }

    pub fn casts(&self, body: &dyn Shape, moves: &[(Pose, Vector)]) -> usize {
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hit = |(pose, motion): &(Pose, Vector)| {
            let dispatcher = &DefaultQueryDispatcher;
            query::details::cast_shapes_heightfield_shape(
                dispatcher,
                pose,
                *motion,
                &self.field,
                body,
                options,
            )
            .ok()?
        };
        moves.iter().filter_map(hit).map(black_box).count()
    }

    /// Finds every contact of a capsule, as [`deepest`](super::parry::deepest) does for a mesh.
    pub fn contacts(&self, capsule: &Capsule, poses: &[Pose]) -> usize {
        let touches = |pose: &&Pose| {
            let mut is_touching = false;
            self.field.map_elements_in_local_aabb(&capsule.aabb(pose), &mut |_, triangle| {
                let contact = query::details::contact_support_map_support_map(
                    pose,
                    triangle,
                    &capsule.segment,
                    capsule.radius,
                );
                is_touching |= black_box(contact).is_some_and(|own| own.dist <= capsule.radius);
            });
            is_touching
        };
        poses.iter().filter(touches).count()
    }
}
