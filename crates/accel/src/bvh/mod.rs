//! The bounding volume hierarchy: its layout, and how it is built, refitted and checked.

mod build;
pub(crate) mod dynamic;
pub mod geometry_tree;
pub mod layout;
pub mod objects;
mod refit;
pub mod sieve;
mod twins;
mod validate;
