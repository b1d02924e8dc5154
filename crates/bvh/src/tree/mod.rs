//! The bounding volume hierarchy: its layout, and how it is built, refitted and checked.

mod build;
mod dynamic;
mod geometry_tree;
mod labelling;
mod labels;
mod layout;
mod leaf;
mod leaf_filter;
mod link;
mod mesh_leaf;
mod node;
mod objects;
mod patches;
mod refit;
mod sole_objects;
mod twins;
mod validate;

pub use build::TreePlan;
pub(crate) use dynamic::DynamicTree;
pub use geometry_tree::GeometryTree;
pub(crate) use labels::Labels;
pub use labels::{IdRun, Passing};
pub use layout::{Tree, TreeRef};
pub use leaf::Leaf;
pub use leaf_filter::LeafFilter;
pub(crate) use leaf_filter::SkipRules;
pub use link::{ARITY, ID_BIAS, ID_MASK, LEAF_SIZE, Line, Link, MAX_DEPTH, TWIN_MASK};
pub use node::Node;
pub use objects::{MAX_PRIMITIVES, Objects};
pub use patches::{LeafRoom, NodeRoom};
pub use sole_objects::SoleObjects;
