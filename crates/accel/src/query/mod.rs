//! The queries on a scene for one ray, point or moving sphere. Each is a visitor, but for the closest
//! hit, which is in [`ray`](crate::ray).

mod all_hits;
mod inside;
mod leaving;
mod nearest;

pub use nearest::Nearest;
