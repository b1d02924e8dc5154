//! Geometries and assemblies that are placed against a scene.

use crate::arrays::{announce, fill, fill_or, grown, handles, input, output, sized};
use crate::geometry::lanecast_geometry;
use crate::options::*;
use crate::scene::lanecast_scene;
use crate::status::{Failure, Outcome, give, lanecast_status, refuse, required};
use bytemuck::{Pod, Zeroable};
use lanecast::{
    Assembly, BodyHit, Clearance, Contact, Contacts, INVALID_ID, Overlaps, PlacedBodies, Pose,
    Slide,
};
use lanecast_core::memory;

/// The rotation is a quaternion x, y, z, w of any length but 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct lanecast_pose {
    pub position: [f32; 3],
    pub rotation: [f32; 4],
}

/// Columns, each of which may be NULL. point is on the scene and body_point on the body, each with three numbers a
/// row. Where nothing is found, the distance is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_clearances {
    pub size: usize,
    pub distance: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub body_primitive: *mut u32,
    pub point: *mut f32,
    pub body_point: *mut f32,
    /// That of an assembly.
    pub body_part: *mut u32,
}

/// Columns, each of which may be NULL: three numbers a row in point and normal. Moving the body by the depth along
/// the normal frees that pair of primitives. For a gap, the depth is negative.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_contacts {
    pub size: usize,
    pub depth: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub body_primitive: *mut u32,
    pub point: *mut f32,
    pub normal: *mut f32,
}

/// Columns, each of which may be NULL: three numbers a row in point and normal. t is from 0 to 1. For a free cast,
/// it is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_body_hits {
    pub size: usize,
    pub t: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub body_primitive: *mut u32,
    pub point: *mut f32,
    pub normal: *mut f32,
}

/// Columns, each of which may be NULL. position has three numbers a row. normals has twelve: the normals of up to
/// four surfaces that the body slid on, and then zeros. stuck is true for a body that starts in something and
/// has no free way out.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_slides {
    pub size: usize,
    pub position: *mut f32,
    pub normals: *mut f32,
    pub stuck: *mut bool,
}

/// The parts of a robot, and the pairs of them to check against each other. It never changes.
pub struct lanecast_assembly(Assembly);

const COLLISIONS: u32 = BATCH | MARGIN | LANECAST_SOLID;
const CLEARANCES: u32 = BATCH | LANECAST_USE_MAX_DISTANCE;

/// Whether a body touches the scene at each pose. A body is any geometry but planes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_collisions(
    scene: Option<&lanecast_scene>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_pose,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_body((scene, body), (poses, count), (options, COLLISIONS), |placed, _| {
        collisions(placed, output(flags, count, "flags")?)
    })
}

/// Its least distance from the scene at each pose, which is 0 in a collision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_clearances(
    scene: Option<&lanecast_scene>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_pose,
    count: usize,
    options: *const lanecast_options,
    results: *const lanecast_clearances,
) -> lanecast_status {
    with_body((scene, body), (poses, count), (options, CLEARANCES), |placed, _| {
        clearances(placed, sized(results, "results")?)
    })
}

/// A list of the pairs of primitives that are within the margin. `offsets` has count + 1 rows: pose i has the
/// contacts from offsets[i] up to offsets[i + 1].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_contacts(
    scene: Option<&lanecast_scene>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_pose,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    contacts: *const lanecast_contacts,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_body(
        (scene, body),
        (poses, count),
        (options, BATCH | MARGIN | LIMIT | LANECAST_SOLID),
        |placed, options| {
            let (out, total, mut found) =
                (sized(contacts, "contacts")?, required(total, "total")?, Contacts::new());
            let offsets = output(offsets, count + 1, "offsets")?;
            placed.with(options.limit(), PlacedBodies::limit).contacts(&mut found)?;
            offsets.copy_from_slice(found.offsets());
            let all = found.as_slice();
            announce(all.len(), capacity, total)?;
            fill(out.depth, all, Contact::depth);
            fill(out.object, all, Contact::object);
            fill(out.primitive, all, Contact::primitive);
            fill(out.body_primitive, all, Contact::body_primitive);
            fill(out.point, all, Contact::point);
            fill(out.normal, all, Contact::normal);
            Ok(())
        },
    )
}

/// A list of the ids of the objects that are within the margin, each once and in order. `offsets` has count + 1
/// rows: pose i has the objects from offsets[i] up to offsets[i + 1].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_overlaps(
    scene: Option<&lanecast_scene>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_pose,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    objects: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_body((scene, body), (poses, count), (options, COLLISIONS | LIMIT), |placed, options| {
        let (total, mut found) = (required(total, "total")?, Overlaps::new());
        let offsets = output(offsets, count + 1, "offsets")?;
        placed.with(options.limit(), PlacedBodies::limit).overlaps(&mut found)?;
        offsets.copy_from_slice(found.offsets());
        announce(found.as_slice().len(), capacity, total)?;
        output(objects, found.as_slice().len(), "objects")?.copy_from_slice(found.as_slice());
        Ok(())
    })
}

/// What a body meets first as it moves from each pose. A motion is x, y, z, and motions are packed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_cast_body(
    scene: Option<&lanecast_scene>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_pose,
    motions: *const f32,
    count: usize,
    options: *const lanecast_options,
    hits: *const lanecast_body_hits,
) -> lanecast_status {
    with_body((scene, body), (poses, count), (options, BATCH | MARGIN), |placed, _| {
        let (out, all) = (sized(hits, "hits")?, &mut Vec::new());
        placed.casts(&input(motions, count, 0, "motions")?, all)?;
        fill_or(out.t, all, f32::INFINITY, BodyHit::t);
        fill_or(out.object, all, INVALID_ID, BodyHit::object);
        fill_or(out.primitive, all, INVALID_ID, BodyHit::primitive);
        fill_or(out.body_primitive, all, INVALID_ID, BodyHit::body_primitive);
        fill_or(out.point, all, [0.0; 3], BodyHit::point);
        fill_or(out.normal, all, [0.0; 3], BodyHit::normal);
        Ok(())
    })
}

/// Where it ends up if it glides along what it meets, and keeps the margin. The body may not be a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_slide_body(
    scene: Option<&lanecast_scene>,
    body: Option<&lanecast_geometry>,
    poses: *const lanecast_pose,
    motions: *const f32,
    count: usize,
    options: *const lanecast_options,
    slides: *const lanecast_slides,
) -> lanecast_status {
    with_body((scene, body), (poses, count), (options, BATCH | MARGIN), |placed, _| {
        let out = grown(slides, std::mem::offset_of!(lanecast_slides, stuck), "slides")?;
        let all = &mut Vec::new();
        placed.slides(&input(motions, count, 0, "motions")?, all)?;
        fill(out.position, all, Slide::position);
        fill(out.stuck, all, Slide::is_stuck);
        fill(out.normals, all, |own| {
            [0, 1, 2, 3].map(|i| own.normals().get(i).copied().unwrap_or_default())
        });
        Ok(())
    })
}

/// A pair is two indices of parts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_assembly_new(
    parts: *const *const lanecast_geometry,
    part_count: usize,
    pairs: *const u32,
    pair_count: usize,
    out: *mut *mut lanecast_assembly,
) -> lanecast_status {
    give(out, || {
        let handles = handles(parts, part_count, "parts")?;
        let parts = memory::collect(handles.iter().map(|own| own.0.clone()))?;
        Ok(lanecast_assembly(Assembly::new(&parts, &input(pairs, pair_count, 0, "pairs")?)?))
    })
}

/// For each of `count` configurations, whether one of its pairs collides, or a part touches the scene. `poses`
/// has one for each part of the first configuration, then of the second, and so on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_assembly_collisions(
    assembly: Option<&lanecast_assembly>,
    scene_or_null: Option<&lanecast_scene>,
    poses: *const lanecast_pose,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_assembly((scene_or_null, assembly), (poses, count), (options, COLLISIONS), |placed| {
        collisions(placed, output(flags, count, "flags")?)
    })
}

/// Its least distance from the scene. With no scene, the least among its pairs: `object` is then the lower part.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_assembly_clearances(
    assembly: Option<&lanecast_assembly>,
    scene_or_null: Option<&lanecast_scene>,
    poses: *const lanecast_pose,
    count: usize,
    options: *const lanecast_options,
    results: *const lanecast_clearances,
) -> lanecast_status {
    with_assembly((scene_or_null, assembly), (poses, count), (options, CLEARANCES), |placed| {
        clearances(placed, sized(results, "results")?)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_assembly_free(assembly_or_null: Option<Box<lanecast_assembly>>) {
    drop(assembly_or_null);
}

unsafe fn with_body(
    (scene, body): (Option<&lanecast_scene>, Option<&lanecast_geometry>),
    (poses, count): (*const lanecast_pose, usize),
    (options, taken): (*const lanecast_options, u32),
    query: impl FnOnce(PlacedBodies<'_>, &Options) -> Outcome,
) -> lanecast_status {
    with_options(options, taken, |options| {
        let (scene, body) =
            (options.view(&required(scene, "scene")?.0), &required(body, "body")?.0);
        let (poses, each) =
            (options.converted((poses, count), "poses", pose)?, options.each(count)?);
        query(configured(scene.place(body, &poses), options, &each), options)
    })
}

unsafe fn with_assembly(
    (scene, assembly): (Option<&lanecast_scene>, Option<&lanecast_assembly>),
    (poses, count): (*const lanecast_pose, usize),
    (options, taken): (*const lanecast_options, u32),
    query: impl FnOnce(PlacedBodies<'_>) -> Outcome,
) -> lanecast_status {
    // Filters are for a scene's objects.
    with_options(
        options,
        if scene.is_some() { taken } else { taken & !(FILTER | EACH) },
        |options| {
            let (scene, assembly) =
                (scene.map(|own| options.view(&own.0)), &required(assembly, "assembly")?.0);
            let Some(rows) = count.checked_mul(assembly.parts().len()) else {
                return refuse(format!("there cannot be {count} configurations"));
            };
            let (poses, each) =
                (options.converted((poses, rows), "poses", pose)?, options.each(count)?);
            let placed = match &scene {
                Some(scene) => scene.place(assembly, &poses),
                None => assembly.place(&poses),
            };
            query(configured(placed, options, &each))
        },
    )
}

fn pose(index: usize, own: &lanecast_pose) -> Outcome<Pose> {
    Pose::new(own.position, own.rotation)
        .map_err(|error| Failure { message: format!("pose {index}: {error}"), ..error.into() })
}

fn configured<'a>(
    placed: PlacedBodies<'a>,
    options: &Options,
    [masks, groups]: &'a Each<'_>,
) -> PlacedBodies<'a> {
    let margin = options.given.margin;
    placed
        .threads(options.threads)
        .with(
            (options.given.backend != LANECAST_BACKEND_AUTO).then_some(options.backend),
            PlacedBodies::backend,
        )
        .with(masks.as_deref(), PlacedBodies::masks)
        .with(groups.as_deref(), PlacedBodies::ignore_each)
        .with((margin.to_bits() != 0).then_some(margin), PlacedBodies::margin)
        .with(options.max_distance(), PlacedBodies::within)
        .when(options.has(LANECAST_SOLID), PlacedBodies::solid)
}

fn collisions(placed: PlacedBodies<'_>, flags: &mut [bool]) -> Outcome {
    let mut all = Vec::new();
    placed.collisions(&mut all)?;
    flags.copy_from_slice(&all);
    Ok(())
}

unsafe fn clearances(placed: PlacedBodies<'_>, out: lanecast_clearances) -> Outcome {
    let all = &mut Vec::new();
    placed.clearances(all)?;
    fill_or(out.distance, all, f32::INFINITY, Clearance::distance);
    fill_or(out.object, all, INVALID_ID, Clearance::object);
    fill_or(out.primitive, all, INVALID_ID, Clearance::primitive);
    fill_or(out.body_primitive, all, INVALID_ID, Clearance::body_primitive);
    fill_or(out.point, all, [0.0; 3], Clearance::point);
    fill_or(out.body_point, all, [0.0; 3], Clearance::body_point);
    fill_or(out.body_part, all, INVALID_ID, Clearance::body_part);
    Ok(())
}
