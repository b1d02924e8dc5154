//! The queries on a scene for one ray, point or moving sphere. Each is a visitor, but for the closest
//! hit, which is in [`ray`](crate::ray).

mod accepted;
mod all_hits;
mod held;
mod hit_point;
mod inside;
mod leaving;
mod near;
mod nearest;
mod parity;
pub(crate) mod search;
mod self_intersections;
mod sheets;
mod winding_number;

pub use inside::InsideTest;
pub use leaving::Footing;
pub(crate) use near::Near;
pub use nearest::Nearest;
