//! Internal to [lanecast](https://docs.rs/lanecast): ray casts, and occlusion culling.
//!
//! Closest and any hits have four tuned loops, with one answer: a single ray, a wavefront of unrelated
//! rays, a packet of coherent ones, and the raster of an image. `ANY` says that any hit will do, and that only
//! its existence is reported.
//!
//! Nothing here is a stable interface. Depend on `lanecast` instead.
#![forbid(unsafe_code)]

mod accept;
mod all_hits;
mod batch;
mod caster;
mod fallback;
mod few;
mod first_hit;
mod hit_point;
mod hit_points;
mod instances;
mod job;
mod leaving;
mod leaving_batch;
mod negative_range;
mod occlusion;
mod options;
mod packet;
mod pending;
mod planes;
mod raster;
mod reference;
mod single;
mod state;
mod steep;
mod undecided;
mod wavefront;
mod worker;

pub use batch::{Grid, Layout, Output, Source};
pub use few::FewRays;
pub use first_hit::{any_hit, closest_hit};
pub use hit_point::hit_point;
pub use hit_points::{HitColumns, hit_points};
pub use job::{Accept, Job};
pub use leaving::{SurfaceOrigin, leave, prepare_origin, spawn, stop_short};
pub use occlusion::{Occlusion, Subjects, Volumes};
pub use worker::Worker;
