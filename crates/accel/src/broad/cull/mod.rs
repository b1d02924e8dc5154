//! Frustum culling.

mod indexed;
mod marks;
mod query;

pub use marks::PreparedFrustum;
pub use query::{CullLists, CullQuery};
