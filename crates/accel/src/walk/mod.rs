//! The one walk down a tree. A query gives it a test for a node's children, and says what to do at a
//! leaf. [`SceneVisitor`](crate::scene::SceneVisitor) takes it through both levels of a scene.

pub mod beam;
pub mod octant;
pub mod pair;
pub mod point;
pub mod prism;
pub mod slabs;
#[allow(unsafe_code)]
pub mod stack;
mod support;
pub mod swept;
pub mod visitor;
