//! Frustum culling.

mod batch;
mod indexed;
mod instances;
mod marks;
mod scene;

pub use batch::{CullLists, CullQuery};
pub use marks::PreparedFrustum;
