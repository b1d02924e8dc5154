//! The bounding volume hierarchy: its layout, and how it is built, refitted and checked.

mod build;
pub(crate) mod dynamic;
pub(crate) mod filter;
pub mod geometry_tree;
pub(crate) mod labels;
pub mod layout;
pub mod objects;
mod refit;
pub(crate) mod sieve;
mod twins;
mod validate;
