//! Bodies that are placed in a world, and its clashes.

use crate::arrays::{announce, copy, input, output, sized};
use crate::geometry::lanecast_geometry;
use crate::options::*;
use crate::status::{Outcome, lanecast_status, required};
use crate::world::lanecast_world;
use crate::world_queries::write_column;
use bytemuck::{Pod, Zeroable};
use lanecast::world::{BodyHits, BodyQuery, Clashes, Clearances, Contacts, Query, Rows, Slides};

/// The rotation is a quaternion x, y, z, w of any length but 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct lanecast_world_pose {
    pub position: [f64; 3],
    pub rotation: [f64; 4],
}

/// Columns, each of which may be NULL, for results that name a pair of primitives. point is on the world. Where
/// nothing is found, the value is INFINITY and the ids are LANECAST_INVALID_ID.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_world_touches {
    pub size: usize,
    /// A clearance's distance, a contact's depth, or a cast's t.
    pub value: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub body_primitive: *mut u32,
    pub point: *mut f64,
    /// Only clearances write it.
    pub body_point: *mut f64,
    /// Only contacts and casts write it.
    pub normal: *mut f32,
}

/// lanecast_slides, with positions in doubles.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_world_slides {
    pub size: usize,
    pub position: *mut f64,
    pub normals: *mut f32,
    pub stuck: *mut bool,
}

/// lanecast_clashes, with positions in doubles.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_world_clash_list {
    pub size: usize,
    pub objects: *mut u32,
    pub distance: *mut f32,
    pub points: *mut f64,
    pub nested: *mut bool,
    pub kind: *mut u32,
    pub depth: *mut f32,
    pub primitives: *mut u32,
}

/// As lanecast_scene_collisions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_collisions(
    world: Option<&lanecast_world>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_world_pose,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_body((world, body), (poses, count), (options, MARGIN | LANECAST_SOLID), |query| {
        write_column(flags, count, "flags", |found| query.collisions(found))
    })
}

/// As lanecast_scene_clearances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_clearances(
    world: Option<&lanecast_world>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_world_pose,
    count: usize,
    options: *const lanecast_options,
    results: *const lanecast_world_touches,
) -> lanecast_status {
    with_body((world, body), (poses, count), (options, LANECAST_USE_MAX_DISTANCE), |query| {
        let out = sized(results, "results")?;
        let mut found = Clearances::new();
        query.clearances(&mut found)?;
        out.write(
            &found.distance,
            [&found.object, &found.primitive, &found.body_primitive],
            &found.point,
        );
        copy(out.body_point, &found.body_point);
        Ok(())
    })
}

/// As lanecast_scene_contacts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_contacts(
    world: Option<&lanecast_world>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_world_pose,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    contacts: *const lanecast_world_touches,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_body((world, body), (poses, count), (options, MARGIN | LIMIT | LANECAST_SOLID), |query| {
        let (out, total) = (sized(contacts, "contacts")?, required(total, "total")?);
        let mut found = Contacts::new();
        write_column(offsets, count + 1, "offsets", |offsets| query.contacts(offsets, &mut found))?;
        announce(found.depth.len(), capacity, total)?;
        out.write(
            &found.depth,
            [&found.object, &found.primitive, &found.body_primitive],
            &found.point,
        );
        copy(out.normal, &found.normal);
        Ok(())
    })
}

/// As lanecast_scene_overlaps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_overlaps(
    world: Option<&lanecast_world>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_world_pose,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    objects: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_body((world, body), (poses, count), (options, MARGIN | LIMIT | LANECAST_SOLID), |query| {
        let (total, mut found) = (required(total, "total")?, Vec::new());
        write_column(offsets, count + 1, "offsets", |offsets| query.overlaps(offsets, &mut found))?;
        announce(found.len(), capacity, total)?;
        output(objects, found.len(), "objects")?.copy_from_slice(&found);
        Ok(())
    })
}

/// As lanecast_scene_cast_body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_cast_body(
    world: Option<&lanecast_world>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_world_pose,
    motions: *const f32,
    count: usize,
    options: *const lanecast_options,
    hits: *const lanecast_world_touches,
) -> lanecast_status {
    with_body((world, body), (poses, count), (options, MARGIN), |query| {
        let out = sized(hits, "hits")?;
        let mut found = BodyHits::new();
        query.casts(&input(motions, count, 0, "motions")?, &mut found)?;
        out.write(&found.t, [&found.object, &found.primitive, &found.body_primitive], &found.point);
        copy(out.normal, &found.normal);
        Ok(())
    })
}

/// As lanecast_scene_slide_body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_slide_body(
    world: Option<&lanecast_world>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_world_pose,
    motions: *const f32,
    count: usize,
    options: *const lanecast_options,
    slides: *const lanecast_world_slides,
) -> lanecast_status {
    with_body((world, body), (poses, count), (options, MARGIN), |query| {
        let out = sized(slides, "slides")?;
        let mut found = Slides::new();
        query.slides(&input(motions, count, 0, "motions")?, &mut found)?;
        copy(out.position, &found.position);
        copy(out.normals, &found.normals);
        copy(out.stuck, &found.is_stuck);
        Ok(())
    })
}

/// As lanecast_scene_clashes, but the named parts of one file are checked against each other too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_clashes(
    world: Option<&lanecast_world>,
    options: *const lanecast_options,
    clashes: *const lanecast_world_clash_list,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, FILTER | MARGIN | LIMIT | CLASHES, |options| {
        let (out, total) = (sized(clashes, "clashes")?, required(total, "total")?);
        let query = required(world, "world")?.0.clashes(options.given.margin);
        let query = query.options(options.for_world(&[None, None]));
        let between = options.between()?;
        let query =
            query.with(between.as_ref(), |query, [first, second]| query.between(first, second));
        let query = query
            .tolerance(options.given.tolerance)
            .with(options.limit(), |query, limit| query.limit(limit));
        let mut found = Clashes::new();
        let others = [
            out.distance,
            out.points.cast(),
            out.nested.cast(),
            out.kind.cast(),
            out.depth,
            out.primitives.cast(),
        ];
        match others.iter().all(|column| column.is_null()) {
            true => query.pairs(&mut found.objects)?,
            false => query.collect(&mut found)?,
        }
        announce(found.objects.len(), capacity, total)?;
        copy(out.objects, &found.objects);
        copy(out.distance, &found.distance);
        copy(out.points, &found.points);
        copy(out.nested, &found.is_nested);
        crate::arrays::fill(out.kind, &found.kind, |&kind| kind as u32);
        copy(out.depth, &found.depth);
        copy(out.primitives, &found.primitives);
        Ok(())
    })
}

impl lanecast_world_touches {
    unsafe fn write(&self, values: &[f32], ids: [&Vec<u32>; 3], points: &[[f64; 3]]) {
        copy(self.value, values);
        for (column, ids) in [self.object, self.primitive, self.body_primitive].into_iter().zip(ids)
        {
            copy(column, ids);
        }
        copy(self.point, points);
    }
}

unsafe fn with_body(
    (world, body): (Option<&lanecast_world>, Option<&lanecast_geometry>),
    (poses, count): (*const lanecast_world_pose, usize),
    (options, taken): (*const lanecast_options, u32),
    finish: impl for<'a> FnOnce(Query<'a, BodyQuery<'a>>) -> Outcome,
) -> lanecast_status {
    with_options(options, BATCH | taken, |options| {
        let (poses, each) =
            (options.rows::<[f64; 7]>(poses, count, "poses")?, options.each(count)?);
        let query = required(world, "world")?
            .0
            .place(required(body, "body")?.for_world(), Rows::from(&*poses).with_any_quaternions());
        finish(
            query
                .options(options.for_world(&each))
                .when(taken & MARGIN != 0, |query| query.margin(options.given.margin))
                .when(options.has(LANECAST_SOLID), |query| query.solid())
                .with(options.max_distance(), |query, distance| query.within(distance))
                .with(options.limit(), |query, limit| query.limit(limit)),
        )
    })
}
