//! `lanecast._native`: flat, contiguous arrays in and out. Shapes, types, origins and Ctrl-C are the
//! business of the Python half, in `python/lanecast`.
#![forbid(unsafe_code)]

mod broad;
mod convert;
mod files;
mod frames;
mod measures;
mod planar;
mod rays;
mod scene;
mod shapes;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        broad::{BroadPhase, Frustum, cull, overlapping_pairs},
        convert::{EmptyRectangleError, StartsOutsideError, ZeroDirectionError},
        files::Model,
        frames::{look_at, pick_origin},
        measures::{closest_points, distances, inside, spawn, visibility},
        planar::{Perimeter, ray_rectangle},
        rays::{Rays, Sensor, cast_all, cast_any, cast_closest, count_hits},
        scene::{Builder, Geometry, Scene, check_transform},
        shapes::{Convex, convex_overlaps, convex_separations, sweep_plane, sweep_scene},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_THREADS: usize = lanecast::MAX_THREADS;
    #[pymodule_export]
    const DEFAULT_PAIR_LIMIT: usize = lanecast::DEFAULT_PAIR_LIMIT;
}
