//! What cameras see.

use crate::arrays::{announce, handles, input, output};
use crate::options::{FILTER, Options, STRIDE, lanecast_options, with_options};
use crate::pairs::VolumeRows;
use crate::scene::lanecast_scene;
use crate::status::{Outcome, give, lanecast_status, refuse, required};
use lanecast::{Cull, DepthRange, Frustum, Plane, Visible, cull};
use lanecast_core::memory;

/// The depth range of OpenGL.
pub const LANECAST_DEPTH_MINUS_ONE_TO_ONE: u32 = 0;
/// That of Direct3D, Metal and Vulkan.
pub const LANECAST_DEPTH_ZERO_TO_ONE: u32 = 1;
/// Reversed depth.
pub const LANECAST_DEPTH_ONE_TO_ZERO: u32 = 2;

/// The space within six planes. It never changes.
pub struct lanecast_frustum(Frustum);

/// From a view-projection matrix, and a LANECAST_DEPTH value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_frustum_from_matrix(
    column_major_4x4: *const f32,
    depth: u32,
    out: *mut *mut lanecast_frustum,
) -> lanecast_status {
    give(out, || {
        let depth = match depth {
            LANECAST_DEPTH_MINUS_ONE_TO_ONE => DepthRange::MinusOneToOne,
            LANECAST_DEPTH_ZERO_TO_ONE => DepthRange::ZeroToOne,
            LANECAST_DEPTH_ONE_TO_ZERO => DepthRange::OneToZero,
            _ => return refuse(format!("the depth is {depth}, which is no LANECAST_DEPTH value")),
        };
        let matrix = input::<[[f32; 4]; 4]>(column_major_4x4, 1, 0, "column_major_4x4")?[0];
        Ok(lanecast_frustum(Frustum::from_matrix(matrix, depth)?))
    })
}

/// From six packed planes a, b, c, d, in any order. Inside, ax + by + cz + d is not negative.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_frustum_from_planes(
    planes: *const f32,
    out: *mut *mut lanecast_frustum,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_frustum(Frustum::from_planes(input::<[Plane; 6]>(planes, 1, 0, "planes")?[0])?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_frustum_free(frustum_or_null: Option<Box<lanecast_frustum>>) {
    drop(frustum_or_null);
}

/// A list of the indices of the volumes that each frustum may see. None that is visible is left out. `offsets` has
/// frustum_count + 1 rows: frustum i has the rows from offsets[i] up to offsets[i + 1].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_cull(
    frusta: *const *const lanecast_frustum,
    frustum_count: usize,
    kind: u32,
    volumes: *const f32,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    visible: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, STRIDE, |options| {
        let (frusta, stride) = (read(frusta, frustum_count)?, options.given.stride_bytes);
        let volumes = VolumeRows::read(kind, (volumes, count), stride, "volumes")?;
        let offsets = output(offsets, frustum_count + 1, "offsets")?;
        list_visible(cull(&frusta, volumes.all()), options, offsets, (visible, capacity, total))
    })
}

/// The same for a scene's objects, by their ids.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_cull(
    scene: Option<&lanecast_scene>,
    frusta: *const *const lanecast_frustum,
    frustum_count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    visible: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, FILTER, |options| {
        let (scene, frusta) =
            (options.view(&required(scene, "scene")?.0), read(frusta, frustum_count)?);
        let offsets = output(offsets, frustum_count + 1, "offsets")?;
        list_visible(scene.cull(&frusta), options, offsets, (visible, capacity, total))
    })
}

unsafe fn read(frusta: *const *const lanecast_frustum, count: usize) -> Outcome<Vec<Frustum>> {
    Ok(memory::collect(handles(frusta, count, "frusta")?.iter().map(|own| own.0.clone()))?)
}

unsafe fn list_visible(
    query: Cull<'_>,
    options: &Options,
    offsets: &mut [usize],
    (visible, capacity, total): (*mut u32, usize, Option<&mut usize>),
) -> Outcome {
    let (total, mut found, count) = (required(total, "total")?, Visible::new(), offsets.len() - 1);
    query.threads(options.threads).backend(options.backend).visible(&mut found)?;
    offsets[0] = 0;
    (0..count).for_each(|i| offsets[i + 1] = offsets[i] + found.get(i).len());
    announce(offsets[count], capacity, total)?;
    let rows = output(visible, offsets[count], "visible")?;
    (0..count).for_each(|i| rows[offsets[i]..offsets[i + 1]].copy_from_slice(found.get(i)));
    Ok(())
}
