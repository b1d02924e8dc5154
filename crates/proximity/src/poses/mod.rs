//! Whether a body collides, at many poses or along many motions, with a pose in each lane.
//!
//! `f32` lanes prove most tests free or hit, by convex shapes around and within the parts. The exact engine
//! in `bodies` decides the rest, so the answers are its own.

mod batch;
mod block;
mod chain;
mod checker;
mod convex;
mod cube_map;
mod exact;
mod gjk;
mod inner;
mod motions;
mod obstacles;
mod pairs;
mod part_box;
mod proxy;
mod queue;
mod simplex;

pub use batch::{Configurations, Tests};
pub use chain::{Chain, Frame, Joint, Mount};
pub use checker::Checker;
pub use convex::Columns;
pub use pairs::PairProver;
