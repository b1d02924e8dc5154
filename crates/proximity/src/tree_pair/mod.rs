//! The walk down two trees at once, and its node tests.

mod frame;
mod prism;
mod separating_axis;
mod subtree;
mod walk;

pub(crate) use frame::TreeFrame;
pub(crate) use prism::{PrismTest, Triangles};
pub(crate) use subtree::{Subtree, between_boxes};
pub(crate) use walk::{first_lane, walk_pair};
