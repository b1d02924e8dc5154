//! The two levels of a scene: its objects, the trees that hold them, and the walk through those.

mod batch_filters;
mod build;
mod instances;
mod moves;
mod object;
mod pending_edits;
mod pieces;
mod placed_tree;
mod placement;
mod table;
mod tree;
mod visitor;

pub use batch_filters::Filters;
pub use build::{BuildOptions, Plans};
pub use instances::{InstanceRecord, InstanceTree};
pub use object::{Object, map};
pub use pending_edits::PendingEdits;
pub use placed_tree::{Instance, PlacedTree};
pub use placement::{ROUND_BULGE, SEAM_PADDING};
pub use tree::SceneTree;
pub use visitor::SceneVisitor;
