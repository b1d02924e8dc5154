//! [`World`], and everything else that takes and returns `f64` positions.
//!
//! The engine works in `f32`, whose steps at 4,000,000 are 0.25. This module picks origins near the
//! data, subtracts them in `f64`, and adds them to the positions that come back. Lengths and
//! directions stay `f32`. Python, C and the program are built on it.
//!
//! Tables are [`Rows`] of `f32` or `f64`. Results are columns, which can be used again.

mod assembly;
mod bodies;
mod broad;
mod broad_phase;
mod clashes;
mod convex;
mod cull;
mod describe;
mod extent;
mod geometry;
mod grid;
mod height_field;
mod kind;
mod manager;
mod model;
mod objects;
mod occlusion;
mod points;
mod poses;
mod query;
mod ray_source;
mod rays;
mod robot;
mod routes;
mod rows;
mod scenes;
mod sites;
mod split;
mod state;
mod stored;
mod sweeps;
mod volumes;

pub use assembly::{Assembly, Body};
pub use bodies::{BodyHits, BodyQuery, Clearances, Contacts, Slides};
pub use broad::Search;
pub use broad_phase::{BroadPhase, Step};
pub use clashes::{ClashQuery, Clashes};
pub use convex::ConvexPairs;
pub use cull::CullQuery;
pub use geometry::Geometry;
pub use grid::Grid;
pub use kind::Kind;
pub use manager::{CollisionManager, ManagerQuery, Member, Witness};
pub use model::{Added, Placement};
pub use occlusion::OcclusionQuery;
pub use points::{ClosestPoints, PointQuery, VisibilityQuery};
pub(crate) use poses::{IDENTITY, Matrix, apply};
pub use query::{Options, Query};
pub use ray_source::{Rays, Sensor};
pub use rays::{HitRows, RayQuery};
pub use robot::{Joint, JointKind, Link, LinkClearances, PairRule, Robot, RobotQuery};
pub use rows::{Number, Row, Rows};
pub use split::Split;
pub use state::World;
pub use sweeps::{Impacts, SweepQuery, sweep_plane};
pub use volumes::check_volumes;
