//! Generated scenes.

mod instanced;
mod interior;
mod surfaces;

pub use instanced::{InstancedScene, Matrix};
pub use interior::interior;
