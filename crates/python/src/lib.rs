//! `lanecast._native`: flat, contiguous arrays in and out. Shapes and types are the business of the
//! Python half, in `python/lanecast`, and all else is that of `lanecast::world`.
#![forbid(unsafe_code)]

mod convert;
mod files;
mod geometry;
mod gil;
mod manager;
mod options;
mod poses;
mod queries;
mod threads;
mod world;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        convert::{EmptyRectangleError, StartsOutsideError, ZeroDirectionError},
        files::{read_meshes, read_points},
        geometry::{Assembly, Geometry},
        manager::Manager,
        options::Options,
        poses::{look_at, pose_flaw, pose_rows},
        queries::bodies::{
            body_casts, body_clearances, body_collisions, body_contacts, body_overlaps, body_slides,
        },
        queries::broad::{BroadPhase, Frustum, cull, cull_scene, overlapping_pairs},
        queries::clashes::{clash_kinds, clashes, self_intersections},
        queries::convex::{Convex, convex_overlaps, convex_separations},
        queries::few_points::closest_to_few,
        queries::few_rays::{any_of_few, closest_of_few},
        queries::occlusion::visible_objects,
        queries::planar::{Perimeter, ray_rectangle},
        queries::points::{Grid, closest_points, distances, occupancy, visibility},
        queries::rays::{cast_all, cast_any, cast_closest, count_hits, spawn},
        queries::robot::Robot,
        queries::sensors::Sensor,
        queries::sphere_casts::{sweep_plane, sweep_scene},
        threads::threads_from_environment,
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_THREADS: usize = lanecast::MAX_THREADS;
    #[pymodule_export]
    const DEFAULT_PAIR_LIMIT: usize = lanecast::DEFAULT_PAIR_LIMIT;
}
