//! Occlusion culling, and the cameras that it takes.

use crate::arrays::{copy, input, list};
use crate::bodies::lanecast_pose;
use crate::options::{FILTER, Options, STRIDE, lanecast_options, with_options};
use crate::pairs::VolumeRows;
use crate::scene::lanecast_scene;
use crate::status::{Outcome, give, lanecast_status, required};
use crate::world::{lanecast_world, packed};
use lanecast::world::Rows;
use lanecast::{Camera, Error, OcclusionQuery, Pose, VisibleObjects};

/// A camera in no pose. It sees from min_range to max_range along each ray, which may be 0 and INFINITY. It never changes.
pub struct lanecast_camera(Camera);

/// It looks along its own -z, with +y up. The field of view is vertical.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_camera_pinhole(
    fov_degrees: f32,
    width: u32,
    height: u32,
    min_range: f32,
    max_range: f32,
    out: *mut *mut lanecast_camera,
) -> lanecast_status {
    give(out, || {
        in_range(
            Camera::pinhole(Pose::IDENTITY, fov_degrees, [width, height]),
            min_range,
            max_range,
        )
    })
}

/// The same with parallel rays, from a rectangle that is `view_height` high.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_camera_orthographic(
    view_height: f32,
    width: u32,
    height: u32,
    min_range: f32,
    max_range: f32,
    out: *mut *mut lanecast_camera,
) -> lanecast_status {
    give(out, || {
        in_range(
            Camera::orthographic(Pose::IDENTITY, view_height, [width, height]),
            min_range,
            max_range,
        )
    })
}

/// From OpenCV's matrix. As there, it looks along its own +z, with +y down.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_camera_from_intrinsics(
    row_major_3x3: *const f64,
    width: u32,
    height: u32,
    min_range: f32,
    max_range: f32,
    out: *mut *mut lanecast_camera,
) -> lanecast_status {
    give(out, || {
        let matrix = input::<[[f64; 3]; 3]>(row_major_3x3, 1, 0, "row_major_3x3")?[0];
        in_range(
            Camera::from_intrinsics(Pose::IDENTITY, matrix, [width, height]),
            min_range,
            max_range,
        )
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_camera_free(camera_or_null: Option<Box<lanecast_camera>>) {
    drop(camera_or_null);
}

/// A list of the sorted ids of the objects that a camera may see, with each one's longer side on the screen. Each
/// that owns a pixel is kept, unless it is under min_pixels. An object hides others if its mask shares a bit with
/// `occluders`, so UINT32_MAX means all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_visible_objects(
    scene: Option<&lanecast_scene>,
    camera: Option<&lanecast_camera>,
    pose: Option<&lanecast_pose>,
    occluders: u32,
    min_pixels: f32,
    options: *const lanecast_options,
    ids: *mut u32,
    pixels_or_null: *mut f32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, FILTER, |options| {
        let scene = options.view(&required(scene, "scene")?.0);
        let query =
            scene.visible_objects(&posed(camera, pose)?).backend(options.backend_for(&scene));
        write(&find(query, occluders, min_pixels, options)?, ids, pixels_or_null, capacity, total)
    })
}

/// The same for the indices of boxes or spheres, which the scene's objects hide.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_visible_volumes(
    scene: Option<&lanecast_scene>,
    camera: Option<&lanecast_camera>,
    pose: Option<&lanecast_pose>,
    kind: u32,
    volumes: *const f32,
    count: usize,
    occluders: u32,
    min_pixels: f32,
    options: *const lanecast_options,
    ids: *mut u32,
    pixels_or_null: *mut f32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, FILTER | STRIDE, |options| {
        let scene = options.view(&required(scene, "scene")?.0);
        let volumes =
            VolumeRows::read(kind, (volumes, count), options.given.stride_bytes, "volumes")?;
        let query = scene
            .visible_volumes(&posed(camera, pose)?, volumes.all())
            .backend(options.backend_for(&scene));
        write(&find(query, occluders, min_pixels, options)?, ids, pixels_or_null, capacity, total)
    })
}

/// lanecast_scene_visible_objects for a world. The pose has `width` numbers, as for lanecast_world_add_instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_visible_objects(
    world: Option<&lanecast_world>,
    camera: Option<&lanecast_camera>,
    pose: *const f64,
    width: usize,
    occluders: u32,
    min_pixels: f32,
    options: *const lanecast_options,
    ids: *mut u32,
    pixels_or_null: *mut f32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, FILTER, |options| {
        let (pose, mut visible) = (packed(pose, 1, width, "pose")?, VisibleObjects::new());
        let query = required(world, "world")?
            .0
            .visible_objects(&required(camera, "camera")?.0, Rows::flat(&pose, width));
        query
            .options(options.for_world(&[None, None]))
            .occluders(occluders)
            .min_pixels(min_pixels)
            .collect(&mut visible)?;
        write(&visible, ids, pixels_or_null, capacity, total)
    })
}

fn in_range(camera: Result<Camera, Error>, min: f32, max: f32) -> Outcome<lanecast_camera> {
    Ok(lanecast_camera(camera?.with_range(min, max)?))
}

fn posed(camera: Option<&lanecast_camera>, pose: Option<&lanecast_pose>) -> Outcome<Camera> {
    let pose = required(pose, "pose")?;
    Ok(required(camera, "camera")?.0.clone().with_pose(Pose::new(pose.position, pose.rotation)?))
}

fn find(
    query: OcclusionQuery<'_>,
    occluders: u32,
    min_pixels: f32,
    options: &Options,
) -> Outcome<VisibleObjects> {
    let mut visible = VisibleObjects::new();
    query
        .occluders(occluders)
        .min_pixels(min_pixels)
        .threads(options.threads)
        .collect(&mut visible)?;
    Ok(visible)
}

unsafe fn write(
    visible: &VisibleObjects,
    ids: *mut u32,
    pixels: *mut f32,
    capacity: usize,
    total: Option<&mut usize>,
) -> Outcome {
    list(visible.ids(), (ids, "ids"), capacity, required(total, "total")?)?;
    copy(pixels, visible.pixels());
    Ok(())
}
