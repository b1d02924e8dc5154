//! Closest points, signed distances and the inside test.

use crate::arrays::{fill_or, output, sized};
use crate::options::*;
use crate::scene::lanecast_scene;
use crate::status::{lanecast_status, required};
use lanecast::{ClosestPoint, INVALID_ID};

/// Columns, each of which may be NULL: three numbers a row in point and normal, and two in uv. Where nothing
/// is found, the distance is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_closest_points {
    pub size: usize,
    pub distance: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub point: *mut f32,
    pub uv: *mut f32,
    pub normal: *mut f32,
}

const POINTS: u32 = BATCH | LANECAST_SKIP_INVALID;

/// The nearest point of any surface to each point, which is x, y, z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_closest_points(
    scene: Option<&lanecast_scene>,
    points: *const f32,
    count: usize,
    options: *const lanecast_options,
    results: *const lanecast_closest_points,
) -> lanecast_status {
    with_options(options, POINTS | LANECAST_USE_MAX_DISTANCE, |options| {
        let (scene, out) = (options.view(&required(scene, "scene")?.0), sized(results, "results")?);
        let points = options.rows(points, count, "points")?;
        let all = &options.collect(scene.closest_points(&points), &scene, count)?;
        fill_or(out.distance, all, f32::INFINITY, ClosestPoint::distance);
        fill_or(out.object, all, INVALID_ID, ClosestPoint::object);
        fill_or(out.primitive, all, INVALID_ID, ClosestPoint::primitive);
        fill_or(out.point, all, [0.0; 3], ClosestPoint::point);
        fill_or(out.uv, all, [0.0; 2], ClosestPoint::uv);
        fill_or(out.normal, all, [0.0; 3], ClosestPoint::normal);
        Ok(())
    })
}

/// The distance of each point from any surface, negative inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_signed_distances(
    scene: Option<&lanecast_scene>,
    points: *const f32,
    count: usize,
    options: *const lanecast_options,
    distances: *mut f32,
) -> lanecast_status {
    with_options(options, POINTS | LANECAST_USE_MAX_DISTANCE | LANECAST_PARITY, |options| {
        let scene = options.view(&required(scene, "scene")?.0);
        let (points, out) =
            (options.rows(points, count, "points")?, output(distances, count, "distances")?);
        out.copy_from_slice(&options.collect(scene.signed_distances(&points), &scene, count)?);
        Ok(())
    })
}

/// Whether each point is inside an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_inside(
    scene: Option<&lanecast_scene>,
    points: *const f32,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_options(options, POINTS | LANECAST_PARITY, |options| {
        let scene = options.view(&required(scene, "scene")?.0);
        let (points, out) =
            (options.rows(points, count, "points")?, output(flags, count, "flags")?);
        out.copy_from_slice(&options.collect(scene.inside(&points), &scene, count)?);
        Ok(())
    })
}
