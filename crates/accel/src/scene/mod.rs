//! The two levels of a scene: its objects, the trees that hold them, and the walk through those.

mod build;
mod draft;
mod filter;
mod geometry;
mod instances;
mod object;
mod spares;
mod table;
mod tree;
mod visitor;

pub use crate::bvh::filter::{Condition, Filter, FilterStack, Label, Side};
pub use build::BuildOptions;
pub use draft::SceneDraft;
pub use filter::Filters;
pub use geometry::SharedGeometry;
pub(crate) use instances::InstanceTree;
pub use object::Object;
pub use tree::SceneTree;
pub(crate) use visitor::{Instance, PlacedTree, SceneVisitor};
