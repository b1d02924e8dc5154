//! The one walk down a tree. A query gives it a test for a node's children, and says what to do at a
//! leaf. [`SceneVisitor`](crate::scene::SceneVisitor) takes it through both levels of a scene.

mod beam;
mod octant;
mod point;
#[allow(unsafe_code)]
mod stack;
mod visitor;

pub use beam::{Beam, BeamTest, SlabTest};
pub use octant::Octant;
pub use point::PointTest;
pub use stack::{Child, Children, Frames, StackMemory};
pub use visitor::{NodeTest, walk, walk_from, walk_in_any_order};
