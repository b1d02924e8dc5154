//! What is asked of a body.

use super::chain::{Chain, Frame};
use super::convex::Columns;
use super::gjk::Check;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::options::QueryOptions;
use lanecast_bvh::scene::SceneTree;

/// A body's parts, and what each is tested against.
#[derive(Clone, Copy)]
pub struct Tests<'a> {
    /// Each part is tested against it.
    pub scene: Option<&'a SceneTree>,
    /// Those that need trees have them.
    pub parts: &'a [&'a SharedGeometry],
    /// The parts that are tested against each other, each with the lower first.
    pub pairs: &'a [[u32; 2]],
    /// The margin from the scene.
    pub margin: f32,
    /// The margin within a pair.
    pub self_margin: f32,
    /// In collisions, closed meshes have an inside.
    pub is_solid: bool,
    /// They have a filter for each configuration or motion.
    pub options: QueryOptions<'a>,
}

/// Where the parts are.
#[derive(Clone, Copy)]
pub enum Configurations<'a> {
    /// The pose at an index, which counts the parts of one configuration after another.
    Poses(&'a (dyn Fn(usize) -> Columns + Sync)),
    /// A robot, the pose of its base, and its joint values. Its pairs are decided as if that pose were the identity.
    Joints(&'a Chain, &'a Frame, &'a [f64]),
}

/// Some configurations that are searched together.
pub(super) struct Batch<'b> {
    /// From the first of them.
    pub configurations: Configurations<'b>,
    /// For each, the index of its filter.
    pub filters: &'b [usize],
    /// None for every test of each, at its margin.
    pub checks: Option<&'b [Check]>,
}
