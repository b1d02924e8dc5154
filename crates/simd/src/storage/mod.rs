//! How rays and shapes are laid out for lanes.

pub mod fields;
pub mod rays;
pub mod soa;
