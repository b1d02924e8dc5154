//! What `distance` makes, other than its table.

pub mod colors;
pub mod field;
pub mod summary;
