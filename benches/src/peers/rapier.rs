//! rapier's scene queries, over colliders that have no bodies. Each query counts the inputs that found something.

use std::collections::HashMap;
use std::hint::black_box;

use anyhow::Result;
use lanecast::Ray;
use rapier3d::control::{CharacterLength, KinematicCharacterController};
use rapier3d::parry::query::{self, DefaultQueryDispatcher, ShapeCastOptions};
use rapier3d::prelude::{
    BroadPhaseBvh, Collider, ColliderBuilder, ColliderHandle, ColliderSet, IntegrationParameters,
    Pose, QueryFilter, QueryPipeline, RigidBodySet, Rotation, SharedShape,
};

use super::parry::deepest;
use crate::scenes::{Layout, Shape};

/// A position, and a quaternion x, y, z, w.
pub type PoseRow = [f32; 7];

/// How the tree learns of moves.
#[derive(Clone, Copy, Debug)]
pub enum Update {
    /// As in a step, which refits it and finds the new pairs too.
    Step,
    /// Box by box, with no pairs and no refit.
    Boxes,
}

#[derive(Default)]
pub struct Rapier {
    colliders: ColliderSet,
    bodies: RigidBodySet,
    tree: BroadPhaseBvh,
    /// By lanecast's id.
    handles: Vec<ColliderHandle>,
    parameters: IntegrationParameters,
}

/// A shape to place against the scene.
pub struct Body(SharedShape);

impl Body {
    pub fn new(shape: &Shape) -> Result<Self> {
        convert(shape, 1.0).map(Self)
    }
}

fn convert(shape: &Shape, scale: f32) -> Result<SharedShape> {
    Ok(match *shape {
        Shape::Mesh(ref mesh) => {
            let vertices = mesh.vertices.iter().map(|vertex| vertex.map(|x| scale * x).into());
            SharedShape::trimesh(vertices.collect(), mesh.faces.clone())?
        }
        Shape::Heights(ref heights) => return convert(&Shape::Mesh(heights.mesh()), scale),
        Shape::Ball(radius) => SharedShape::ball(scale * radius),
        Shape::Cuboid(half) => SharedShape::cuboid(scale * half.x, scale * half.y, scale * half.z),
        Shape::Capsule { half, radius } => SharedShape::capsule_y(scale * half, scale * radius),
    })
}

fn pose(&[x, y, z, rotation @ ..]: &PoseRow) -> Pose {
    Pose::from_parts([x, y, z].into(), Rotation::from_array(rotation))
}

impl Rapier {
    pub fn new(layout: &Layout) -> Result<Self> {
        let mut new = Self::default();
        let mut add = |collider: ColliderBuilder| new.handles.push(new.colliders.insert(collider));
        for model in &layout.models {
            if model.instances.is_empty() {
                add(ColliderBuilder::new(convert(&model.shape, 1.0)?));
            }
            // A collider has no scale, so each size has its own copy of the shape.
            let mut sizes = HashMap::new();
            for instance in &model.instances {
                let key = instance.scale.to_bits();
                if let std::collections::hash_map::Entry::Vacant(entry) = sizes.entry(key) {
                    entry.insert(convert(&model.shape, instance.scale)?);
                }
                let pose = pose(&instance.placement.row());
                add(ColliderBuilder::new(sizes[&key].clone()).position(pose));
            }
        }
        // The second gives the tree its optimised shape.
        (0..2).for_each(|_| new.step(&new.handles.clone()));
        Ok(new)
    }

    fn step(&mut self, moved: &[ColliderHandle]) {
        let Self { colliders, bodies, tree, parameters, .. } = self;
        tree.update(parameters, colliders, bodies, moved, &[], &mut Vec::new());
    }

    pub fn set_poses(&mut self, ids: &[u32], poses: &[PoseRow], update: Update) {
        let mut moved = Vec::new();
        for (&id, row) in ids.iter().zip(poses) {
            let handle = self.handles[id as usize];
            let collider = &mut self.colliders[handle];
            collider.set_position(pose(row));
            match update {
                Update::Step => moved.push(handle),
                Update::Boxes => {
                    self.tree.set_aabb(&self.parameters, handle, collider.compute_aabb())
                }
            }
        }
        if let Update::Step = update {
            self.step(&moved);
        }
    }

    fn queries(&self) -> QueryPipeline<'_> {
        let filter = QueryFilter::default();
        self.tree.as_query_pipeline(&DefaultQueryDispatcher, &self.bodies, &self.colliders, filter)
    }

    pub fn cast_rays(&self, rays: &[Ray]) -> usize {
        let queries = self.queries();
        let hit = |ray: &Ray| {
            let theirs = query::Ray::new(ray.origin().into(), ray.direction().into());
            queries.cast_ray(&theirs, ray.t_max().min(f32::MAX), false)
        };
        rays.iter().filter_map(hit).map(black_box).count()
    }

    pub fn project(&self, points: &[[f32; 3]]) -> usize {
        let queries = self.queries();
        let nearest = |&point: &[f32; 3]| queries.project_point(point.into(), f32::MAX, false);
        points.iter().filter_map(nearest).map(black_box).count()
    }

    /// Counts the objects that the poses touch, taking at most `most` for each.
    pub fn overlaps(&self, body: &Body, poses: &[PoseRow], most: usize) -> usize {
        let queries = self.queries();
        let count = |row| queries.intersect_shape(pose(row), &*body.0).take(most).count();
        poses.iter().map(count).sum()
    }

    /// Finds every contact of a capsule.
    pub fn contacts(&self, body: &Body, poses: &[PoseRow]) -> usize {
        let queries = self.queries();
        let touches = |pose: &Pose, collider: &Collider| match collider
            .shape()
            .as_trimesh()
            .zip(body.0.as_capsule())
        {
            Some((mesh, capsule)) => {
                deepest(mesh, capsule, collider.position().inv_mul(pose), 0.0).is_some()
            }
            None => query::contact(pose, &*body.0, collider.position(), collider.shape(), 0.0)
                .is_ok_and(|contact| black_box(contact).is_some()),
        };
        let has_any = |pose: &Pose| {
            let near = queries.intersect_aabb_conservative(body.0.compute_aabb(pose));
            near.filter(|(_, collider)| touches(pose, collider)).count() > 0
        };
        poses.iter().map(pose).filter(has_any).count()
    }

    pub fn casts(&self, body: &Body, poses: &[PoseRow], motions: &[[f32; 3]]) -> usize {
        let queries = self.queries();
        let options = ShapeCastOptions::with_max_time_of_impact(1.0);
        let hit = |(row, &motion): (_, &[f32; 3])| {
            queries.cast_shape(&pose(row), motion.into(), &*body.0, options)
        };
        poses.iter().zip(motions).filter_map(hit).map(black_box).count()
    }

    /// Its character controller, with no steps to climb and no snapping to the ground.
    pub fn slides(
        &self,
        body: &Body,
        poses: &[PoseRow],
        motions: &[[f32; 3]],
        margin: f32,
    ) -> usize {
        let queries = self.queries();
        let controller = KinematicCharacterController {
            offset: CharacterLength::Absolute(margin),
            autostep: None,
            snap_to_ground: None,
            ..Default::default()
        };
        let slide = |(row, &motion): (_, &[f32; 3])| {
            controller.move_shape(1.0, &queries, &*body.0, &pose(row), motion.into(), |_| ())
        };
        poses.iter().zip(motions).map(slide).map(black_box).fold(0, |count, _| count + 1)
    }
}
