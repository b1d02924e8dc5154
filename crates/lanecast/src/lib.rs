//! Ray casting and collision queries in bulk on the CPU, with one exact answer.
//!
//! Make a [`Geometry`], put it in a [`Scene`], and cast one [`Ray`] or a [`Batch`] of millions.
//! A batch uses SIMD and every core with no build flags, and returns the same bits as a plain
//! scalar loop over all primitives.
//!
//! ```
//! use lanecast::{Geometry, Hits, Ray, Scene};
//!
//! let vertices = [[-1.0, -1.0, 5.0], [1.0, -1.0, 5.0], [0.0, 1.0, 5.0]];
//! let mut builder = Scene::builder();
//! builder.add(&Geometry::triangles(&vertices, &[[0, 1, 2]])?);
//! let scene = builder.build()?;
//!
//! let rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0]), Ray::new([0.0; 3], [1.0, 0.0, 0.0])];
//! let mut hits = Hits::new();
//! scene.batch(&rays).closest(&mut hits)?;
//! assert_eq!(hits.t(), [5.0, f32::INFINITY]);
//! # Ok::<(), lanecast::Error>(())
//! ```
//!
//! # Rules
//!
//! - Shapes and ranges are closed: touching counts. Whether a ray touches is decided exactly.
//! - `t` is in units of the ray's direction, which is never normalised.
//! - Triangles are two-sided. A ray in a triangle's plane misses it.
//! - A sphere or box is hit at the first of its entry and exit that lies in range.
//! - Equal `t` goes to the lowest object id, then the lowest primitive index.
//! - Invalid geometry is an [`Error`]. An invalid ray misses, and a batch counts it.
//!
//! # Stability
//!
//! A program that is written against one release works in every later one. Correcting a wrong
//! result is not a break, so results are the same bits only within one version.
#![forbid(unsafe_code)]

#[macro_use]
mod slices;

mod batch;
mod broad_phase;
mod bulk;
mod camera;
mod convex;
mod cull;
mod distance;
mod frames;
mod frustum;
mod geometry;
mod hit;
mod hits;
mod hits_mut;
mod lidar;
mod limits;
mod origin;
pub mod packet;
mod pairs;
mod placement;
pub mod planar;
mod pose;
mod rays;
pub mod scalar;
mod scene;
mod spawn;
mod sweep;
mod transform;
mod visibility;
mod volumes;

pub use batch::{AllHits, Batch, HitCounts};
pub use broad_phase::{BroadPhase, Step};
pub use bulk::Bulk;
pub use camera::Camera;
pub use convex::{Convex, Separation};
pub use cull::{Classes, Cull, Visible, cull};
pub use distance::ClosestPoint;
pub use frames::Frames;
pub use frustum::{DepthRange, Frustum};
pub use geometry::Geometry;
pub use hit::Hit;
pub use hits::{AnyHits, Columns, Hits};
pub use hits_mut::HitsMut;
pub use lanecast_core::{
    Aabb, Backend, Containment, Error, ErrorKind, INVALID_ID, Plane, Quality, Ray, Sphere, Triangle,
};
pub use lidar::Lidar;
pub use limits::{DEFAULT_PAIR_LIMIT, MAX_THREADS};
pub use origin::Origin;
pub use pairs::{PairQuery, Pairs, overlapping_pairs, overlapping_pairs_between};
pub use placement::{PlacedMesh, place_meshes, placed_corners};
pub use pose::Pose;
pub use rays::Rays;
pub use scene::{Scene, SceneBuilder};
pub use sweep::{Impact, Sweep};
pub use transform::Transform;
pub use visibility::Visibility;
pub use volumes::{Volume, Volumes};
