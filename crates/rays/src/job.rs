//! What all the parts of a batch share.

use crate::batch::{Grid, Source};
use lanecast_bvh::options::QueryOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{SceneHit, Vec3};
use lanecast_simd::Isa;

/// Whether the ray of an index may stop at a hit, which comes with its normal.
pub type Accept<'a> = dyn Fn(usize, &SceneHit, [f32; 3]) -> bool + Sync + 'a;

/// Finds the object and the primitive that are nearest to a point.
pub type FindNearest = fn(&SceneTree, Isa, Vec3<f64>) -> Option<(u32, u32)>;

/// What all the parts of a batch share.
#[expect(missing_docs, reason = "the fields are the options of a batch")]
pub struct Job<'a> {
    pub scene: &'a SceneTree,
    pub source: Source<'a>,
    pub options: QueryOptions<'a>,
    pub is_leaving: bool,
    pub accept: Option<&'a Accept<'a>>,
    pub grid: Grid,
    /// Lets rays with a negative `t_min` skip empty space. It is a proximity query, so it is passed in.
    pub find_nearest: FindNearest,
}
