//! Casting rays, singly and in batches.

mod all_hits;
mod batch;
mod hit;
mod hits;
mod hits_mut;
mod single;
mod source;
mod spawn;

pub use all_hits::{AllHits, HitCounts};
pub use batch::Batch;
pub use hit::Hit;
pub use hits::{AnyHits, Columns, Hits};
pub use hits_mut::HitsMut;
pub use source::Rays;
