//! parry3d's convex polyhedra, through the calls that skip its dispatcher.

use anyhow::{Context, Result};
use glam::{Quat, Vec3};
use lanecast::Geometry;
use parry3d::math::{Pose, Rotation};
use parry3d::query::details;
use parry3d::shape::ConvexPolyhedron;

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Collide,
    Distance,
    Depth,
}

/// One hull that stays, and one at each of many poses.
pub struct HullPair {
    fixed: ConvexPolyhedron,
    moved: ConvexPolyhedron,
    poses: Vec<Pose>,
}

impl HullPair {
    pub fn new(fixed: &Geometry, moved: &Geometry, places: &[(Vec3, Quat)]) -> Result<Self> {
        let convert = |hull: &Geometry| {
            let corners: Vec<_> = hull.as_triangles()?.0.iter().map(|&own| own.into()).collect();
            ConvexPolyhedron::from_convex_hull(&corners)
        };
        let [fixed, moved] = [fixed, moved].map(|own| convert(own).context("parry made no hull"));
        let pose = |(position, turn): &(Vec3, Quat)| {
            Pose::from_parts(position.to_array().into(), Rotation::from_array(turn.to_array()))
        };
        Ok(Self { fixed: fixed?, moved: moved?, poses: places.iter().map(pose).collect() })
    }

    /// Adds a number for each pose: 1 or 0, the distance, or the depth.
    pub fn answer(&self, question: Question, answers: &mut Vec<f32>) {
        let Self { fixed, moved, poses } = self;
        answers.extend(poses.iter().map(|pose| {
            match question {
                Question::Collide => {
                    details::intersection_test_support_map_support_map(pose, fixed, moved).into()
                }
                Question::Distance => details::distance_support_map_support_map(pose, fixed, moved),
                Question::Depth => {
                    details::contact_support_map_support_map(pose, fixed, moved, 0.0)
                        .map_or(0.0, |own| -own.dist)
                }
            }
        }));
    }
}
