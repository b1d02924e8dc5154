//! Frustum culling.

mod indexed;
mod marks;
mod query;
mod scene;

pub use marks::PreparedFrustum;
pub use query::{CullLists, CullQuery};
