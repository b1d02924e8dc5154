//! Winding numbers with error bounds, summed over a mesh's border or over its triangles.

mod border;
mod dipoles;
mod loops;
mod multipole;
mod multipole_tree;
mod threshold;

pub(crate) use border::{BorderTree, Cap, each_cap};
pub(crate) use dipoles::WindingTree;
pub(crate) use multipole_tree::{Item, MultipoleTree, Node, children_of};
pub(crate) use threshold::{by_passes, is_past_half};
