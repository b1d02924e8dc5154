//! The two levels of a scene: its objects, the trees that hold them, and the walk through those.

mod build;
mod instances;
mod object;
mod tree;
mod visitor;

pub use build::SceneDraft;
pub(crate) use instances::{Instance, InstanceTree};
pub use object::{EVERY_BIT, Object, SharedGeometry};
pub use tree::SceneTree;
pub(crate) use visitor::{PlacedTree, SceneVisitor};
