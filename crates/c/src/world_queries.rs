//! A world's rays, points and sweeps.

use crate::arrays::{announce, copy, output, sized};
use crate::options::*;
use crate::rays::lanecast_hits;
use crate::status::{Outcome, lanecast_status, required};
use crate::world::lanecast_world;
use bytemuck::{Pod, Zeroable};
use lanecast::world::{ClosestPoints, HitRows, Impacts, PointQuery, Query, RayQuery};

/// lanecast_ray, in doubles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct lanecast_world_ray {
    pub origin: [f64; 3],
    pub direction: [f64; 3],
    pub t_min: f64,
    pub t_max: f64,
}

/// lanecast_closest_points, with positions in doubles. Where nothing is found, the point is INFINITY too.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_world_nearest {
    pub size: usize,
    pub distance: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub point: *mut f64,
    pub uv: *mut f32,
    pub normal: *mut f32,
}

/// lanecast_sweep, in doubles.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct lanecast_world_sweep {
    pub start: [f64; 3],
    pub end: [f64; 3],
    pub radius: f64,
    pub restitution: f64,
}

/// lanecast_impacts, with positions in doubles. A free sweep has a point of NAN, and keeps its end and movement.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_world_impacts {
    pub size: usize,
    pub t: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub point: *mut f64,
    pub normal: *mut f32,
    pub end: *mut f64,
    pub velocity: *mut f32,
}

/// Each ray's closest hit, and if there are `points`, its x, y, z. Those of a miss are NAN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_closest(
    world: Option<&lanecast_world>,
    rays: *const lanecast_world_ray,
    count: usize,
    options: *const lanecast_options,
    hits: *const lanecast_hits,
    points_or_null: *mut f64,
) -> lanecast_status {
    with_rays(world, (rays, count), options, |query| {
        let points = (!points_or_null.is_null())
            .then(|| output(points_or_null, count, "points"))
            .transpose()?;
        let mut spare = Vec::new();
        Ok(query
            .closest_into(sized(hits, "hits")?.columns(count, &mut spare)?, points)
            .map(drop)?)
    })
}

/// Whether each ray hits anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_any(
    world: Option<&lanecast_world>,
    rays: *const lanecast_world_ray,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_rays(world, (rays, count), options, |query| {
        write_column(flags, count, "flags", |found| query.any(found).map(drop))
    })
}

/// As lanecast_scene_all_hits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_all_hits(
    world: Option<&lanecast_world>,
    rays: *const lanecast_world_ray,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    hits: *const lanecast_hits,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_rays(world, (rays, count), options, |query| {
        let (out, total) = (sized(hits, "hits")?, required(total, "total")?);
        let mut found = HitRows::new();
        write_column(offsets, count + 1, "offsets", |offsets| {
            query.columns(out.wanted()).all(offsets, &mut found).map(drop)
        })?;
        announce(found.t.len(), capacity, total)?;
        output(out.t, found.t.len(), "t")?.copy_from_slice(&found.t);
        copy(out.object, &found.object);
        copy(out.primitive, &found.primitive);
        copy(out.uv, &found.uv);
        copy(out.normal, &found.normal);
        Ok(())
    })
}

/// The nearest point of any surface to each point, which is x, y, z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_closest_points(
    world: Option<&lanecast_world>,
    points: *const f64,
    count: usize,
    options: *const lanecast_options,
    results: *const lanecast_world_nearest,
) -> lanecast_status {
    with_points(world, (points, count), (options, LANECAST_USE_MAX_DISTANCE), |query| {
        let out = sized(results, "results")?;
        let mut found = ClosestPoints::new();
        query.closest(&mut found)?;
        copy(out.distance, &found.distance);
        copy(out.object, &found.object);
        copy(out.primitive, &found.primitive);
        copy(out.point, &found.point);
        copy(out.uv, &found.uv);
        copy(out.normal, &found.normal);
        Ok(())
    })
}

/// The distance of each point from any surface, negative inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_signed_distances(
    world: Option<&lanecast_world>,
    points: *const f64,
    count: usize,
    options: *const lanecast_options,
    distances: *mut f32,
) -> lanecast_status {
    with_points(
        world,
        (points, count),
        (options, LANECAST_USE_MAX_DISTANCE | LANECAST_PARITY),
        |query| write_column(distances, count, "distances", |found| query.signed_distances(found)),
    )
}

/// Whether each point is inside an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_inside(
    world: Option<&lanecast_world>,
    points: *const f64,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_points(world, (points, count), (options, LANECAST_PARITY), |query| {
        write_column(flags, count, "flags", |found| query.inside(found))
    })
}

/// What each sphere meets first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_sweeps(
    world: Option<&lanecast_world>,
    sweeps: *const lanecast_world_sweep,
    count: usize,
    options: *const lanecast_options,
    impacts: *const lanecast_world_impacts,
) -> lanecast_status {
    with_options(options, BATCH, |options| {
        let out = sized(impacts, "impacts")?;
        let (sweeps, each) =
            (options.rows::<[f64; 8]>(sweeps, count, "sweeps")?, options.each(count)?);
        let mut found = Impacts::new();
        required(world, "world")?
            .0
            .sweeps(&*sweeps)
            .options(options.for_world(&each))
            .collect(&mut found)?;
        copy(out.t, &found.t);
        copy(out.object, &found.object);
        copy(out.primitive, &found.primitive);
        copy(out.point, &found.point);
        copy(out.normal, &found.normal);
        copy(out.end, &found.end);
        copy(out.velocity, &found.velocity);
        Ok(())
    })
}

/// Runs a query that fills one column, which must be given.
pub(crate) unsafe fn write_column<T: Copy>(
    first: *mut T,
    count: usize,
    name: &str,
    query: impl FnOnce(&mut Vec<T>) -> Result<(), lanecast::Error>,
) -> Outcome {
    let column = output(first, count, name)?;
    let mut found = Vec::new();
    query(&mut found)?;
    column.copy_from_slice(&found);
    Ok(())
}

unsafe fn with_rays(
    world: Option<&lanecast_world>,
    (rays, count): (*const lanecast_world_ray, usize),
    options: *const lanecast_options,
    finish: impl for<'a> FnOnce(Query<'a, RayQuery<'a>>) -> Outcome,
) -> lanecast_status {
    with_options(
        options,
        BATCH | LANECAST_FRONT_FACES | LANECAST_BACK_FACES | LANECAST_LEAVING,
        |options| {
            let (rays, each) =
                (options.rows::<[f64; 8]>(rays, count, "rays")?, options.each(count)?);
            let query = required(world, "world")?.0.batch(&*rays).options(options.for_world(&each));
            finish(query.when(options.has(LANECAST_LEAVING), |query| query.leaving()))
        },
    )
}

unsafe fn with_points(
    world: Option<&lanecast_world>,
    (points, count): (*const f64, usize),
    (options, taken): (*const lanecast_options, u32),
    finish: impl for<'a> FnOnce(Query<'a, PointQuery<'a>>) -> Outcome,
) -> lanecast_status {
    with_options(options, BATCH | LANECAST_SKIP_INVALID | taken, |options| {
        let (points, each) =
            (options.rows::<[f64; 3]>(points, count, "points")?, options.each(count)?);
        finish(with_point_options(required(world, "world")?.0.points(&*points), options, &each))
    })
}

pub(crate) fn with_point_options<'a>(
    query: Query<'a, PointQuery<'a>>,
    options: &Options,
    each: &'a Each<'_>,
) -> Query<'a, PointQuery<'a>> {
    query
        .options(options.for_world(each))
        .with(options.max_distance(), |query, distance| query.within(distance))
        .when(options.has(LANECAST_SKIP_INVALID), |query| query.skip_invalid())
        .when(options.has(LANECAST_PARITY), |query| query.by_parity())
}
