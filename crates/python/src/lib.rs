//! `lanecast._native`: flat, contiguous arrays in and out. Shapes, types and origins are the
//! business of the Python half, in `python/lanecast`.
#![forbid(unsafe_code)]

mod convert;
mod files;
mod frames;
mod gil;
mod queries;
mod scene;
mod threads;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        convert::{EmptyRectangleError, StartsOutsideError, ZeroDirectionError},
        files::Model,
        frames::{look_at, pick_origin},
        queries::broad::{BroadPhase, Frustum, cull, overlapping_pairs},
        queries::convex::{Convex, convex_overlaps, convex_separations},
        queries::planar::{Perimeter, ray_rectangle},
        queries::points::{closest_points, distances, inside, spawn, visibility},
        queries::rays::{Rays, Sensor, cast_all, cast_any, cast_closest, count_hits},
        queries::sphere_casts::{sweep_plane, sweep_scene},
        scene::{Builder, Geometry, Scene, check_transform},
        threads::threads_from_environment,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_THREADS: usize = lanecast::MAX_THREADS;
    #[pymodule_export]
    const DEFAULT_PAIR_LIMIT: usize = lanecast::DEFAULT_PAIR_LIMIT;
}
