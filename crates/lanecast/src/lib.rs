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
//! - A solid is hit at the first of its entry and exit that lies in range.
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

mod bodies;
mod bulk;
mod checks;
mod collision;
mod limits;
pub mod packet;
pub mod planar;
mod queries;
mod rays;
pub mod scalar;
mod scene;
mod sensors;
mod setters;
mod space;
pub mod world;

pub use bodies::{
    Assembly, Body, BodyHit, Clash, ClashQuery, Clearance, Contact, Contacts, Overlaps, Placeable,
    PlacedBodies, PlacedBody, SelfIntersectionQuery, Slide,
};
pub use bulk::Bulk;
pub use collision::{
    BroadPhase, Classes, Convex, Cull, DepthRange, Frustum, OcclusionQuery, PairQuery, Pairs,
    Separation, Step, Visible, VisibleObjects, Volume, Volumes, cull, overlapping_pairs,
    overlapping_pairs_between,
};
pub use lanecast_core::{
    Backend, ClashKind, Containment, Error, ErrorKind, INVALID_ID, Plane, Quality, Ray, Triangle,
};
pub use limits::{DEFAULT_PAIR_LIMIT, MAX_THREADS};
pub use queries::{ClosestPoint, Impact, Sweep, Visibility};
pub use rays::{AllHits, AnyHits, Batch, Columns, Hit, HitCounts, Hits, HitsMut, Rays};
pub use scene::{Filter, Geometry, PlacedMesh, Scene, SceneBuilder, place_meshes, placed_corners};
pub use sensors::{Camera, Frames, Lidar};
pub use space::{Origin, Pose, Transform};
pub use world::{Robot, World};

/// Exports the type of each listed primitive: `Sphere`, `Aabb` and so on.
macro_rules! export_shapes {
    ([$($variant:ident: $($shape:ident)::+,)*]) => { $(pub use $($shape)::+;)* };
}
lanecast_scalar::with_list!(export_shapes,);
