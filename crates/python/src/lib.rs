//! `lanecast._native`: flat, contiguous arrays in and out. Shapes, types and origins are the
//! business of the Python half, in `python/lanecast`.
#![forbid(unsafe_code)]

mod builder;
mod convert;
mod files;
mod filters;
mod frames;
mod gil;
mod poses;
mod queries;
mod scene;
mod threads;
mod transforms;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        builder::Builder,
        convert::{EmptyRectangleError, StartsOutsideError, ZeroDirectionError},
        files::{Model, read_points},
        filters::Filters,
        frames::{look_at, pick_origin, pick_origins},
        poses::body_poses,
        queries::bodies::{
            body_casts, body_clearances, body_collisions, body_contacts, body_slides,
        },
        queries::broad::{BroadPhase, Frustum, cull, cull_scene, overlapping_pairs},
        queries::clashes::{clashes, self_intersections},
        queries::convex::{Convex, convex_overlaps, convex_separations},
        queries::few_rays::{any_of_few, closest_of_few},
        queries::planar::{Perimeter, ray_rectangle},
        queries::points::{closest_points, distances, inside, spawn, visibility},
        queries::rays::{Rays, Sensor, cast_all, cast_any, cast_closest, count_hits},
        queries::sphere_casts::{sweep_plane, sweep_scene},
        scene::{Assembly, Geometry, Scene},
        threads::threads_from_environment,
        transforms::checked_matrices,
        transforms::quaternion_flaw,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_THREADS: usize = lanecast::MAX_THREADS;
    #[pymodule_export]
    const DEFAULT_PAIR_LIMIT: usize = lanecast::DEFAULT_PAIR_LIMIT;
}
