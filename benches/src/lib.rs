//! What the benchmarks share: scenes, rays and boxes from seeds, and with `peers`, the other engines.
#![deny(unsafe_code)]
#![cfg_attr(feature = "peers", expect(missing_docs, reason = "most adapters' names say it all"))]

#[cfg(feature = "peers")]
pub mod answers;
pub mod boxes;
mod clock;
#[cfg(feature = "peers")]
pub mod heap;
mod mesh;
mod moving_sphere;
#[cfg(feature = "peers")]
pub mod peers;
pub mod random;
pub mod rays;
pub mod scenes;
pub mod sensors;
#[cfg(feature = "peers")]
mod shapes;
mod viewpoint;

pub use clock::timed;
pub use mesh::{Bounds, Mesh, scene_of};
pub use moving_sphere::MovingSphere;
#[cfg(feature = "peers")]
pub use shapes::Shapes;
pub use viewpoint::Viewpoint;
