//! Moving spheres.

use crate::arrays::{fill_or, sized};
use crate::options::{BATCH, lanecast_options, with_options};
use crate::scene::lanecast_scene;
use crate::status::{lanecast_status, required};
use bytemuck::{Pod, Zeroable};
use lanecast::{INVALID_ID, Impact, Sweep};

/// A sphere whose centre moves from start to end. With a restitution of 0 it slides along what it meets, and
/// with 1 it bounces.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct lanecast_sweep {
    pub start: [f32; 3],
    pub end: [f32; 3],
    pub radius: f32,
    pub restitution: f32,
}

/// Columns, each of which may be NULL. t is from 0 to 1. The last four have three numbers a row: the point and
/// normal of the contact, and the sphere's end and movement once it has slid or bounced. For a free sweep, t is
/// INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_impacts {
    pub size: usize,
    pub t: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub point: *mut f32,
    pub normal: *mut f32,
    pub end: *mut f32,
    pub velocity: *mut f32,
}

/// What each sphere meets first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_sweeps(
    scene: Option<&lanecast_scene>,
    sweeps: *const lanecast_sweep,
    count: usize,
    options: *const lanecast_options,
    impacts: *const lanecast_impacts,
) -> lanecast_status {
    with_options(options, BATCH, |options| {
        let (scene, out) = (options.view(&required(scene, "scene")?.0), sized(impacts, "impacts")?);
        let sweeps = options.converted((sweeps, count), "sweeps", |_, own| {
            Ok(Sweep::new(own.start, own.end, own.radius).with_restitution(own.restitution))
        })?;
        let all = &options.collect(scene.sweeps(&sweeps), &scene, count)?;
        fill_or(out.t, all, f32::INFINITY, Impact::t);
        fill_or(out.object, all, INVALID_ID, Impact::object);
        fill_or(out.primitive, all, INVALID_ID, Impact::primitive);
        fill_or(out.point, all, [0.0; 3], Impact::point);
        fill_or(out.normal, all, [0.0; 3], Impact::normal);
        fill_or(out.end, all, [0.0; 3], Impact::end);
        fill_or(out.velocity, all, [0.0; 3], Impact::velocity);
        Ok(())
    })
}
