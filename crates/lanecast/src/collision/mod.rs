//! Overlapping pairs, culling and convex shapes.

mod broad_phase;
mod convex;
mod cull;
mod frustum;
mod occlusion;
mod pairs;
mod volumes;

pub use broad_phase::{BroadPhase, Step};
pub use convex::{Convex, Separation};
pub use cull::{Classes, Cull, Visible, cull};
pub use frustum::{DepthRange, Frustum};
pub use occlusion::{OcclusionQuery, VisibleObjects};
pub use pairs::{PairQuery, Pairs, overlapping_pairs, overlapping_pairs_between};
pub use volumes::{Volume, Volumes};
