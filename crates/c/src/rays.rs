//! Rays, in batches and one at a time.

use crate::arrays::{announce, column, copy, output, sized};
use crate::options::*;
use crate::scene::lanecast_scene;
use crate::status::{Outcome, lanecast_status, required};
use bytemuck::{Pod, Zeroable};
use lanecast::{AllHits, AnyHits, Batch, Columns, Hit, Hits, HitsMut, INVALID_ID, Ray, Scene};
use lanecast_core::memory;
use std::ffi::c_void;

/// The points origin + t * direction, from t_min to t_max. The direction may have any length. A ray with
/// no direction, a NaN or an empty range misses, and is no error.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct lanecast_ray {
    pub origin: [f32; 3],
    pub direction: [f32; 3],
    pub t_min: f32,
    pub t_max: f32,
}

/// For a miss, t is INFINITY, the ids are LANECAST_INVALID_ID, and the rest is zero. uv has the weights of a
/// triangle's second and third corners. The normal is of length 1, and points to the front.
/// `front` says that the ray struck that side, or entered a solid.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_hit {
    pub t: f32,
    pub object: u32,
    pub primitive: u32,
    pub uv: [f32; 2],
    pub normal: [f32; 3],
    pub front: bool,
}

/// Columns for fields of lanecast_hit: two numbers a row in uv, and three in normal. Any but t may be NULL.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_hits {
    pub size: usize,
    pub t: *mut f32,
    pub object: *mut u32,
    pub primitive: *mut u32,
    pub uv: *mut f32,
    pub normal: *mut f32,
}

const ONE_RAY: u32 =
    FILTER | LANECAST_FRONT_FACES | LANECAST_BACK_FACES | LANECAST_LEAVING | ACCEPT;
const RAYS: u32 = ONE_RAY | BATCH;

/// Each ray's closest hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_closest(
    scene: Option<&lanecast_scene>,
    rays: *const lanecast_ray,
    count: usize,
    options: *const lanecast_options,
    hits: *const lanecast_hits,
) -> lanecast_status {
    with_batch(scene, (rays, count), options, |batch, _| {
        let mut spare = Vec::new();
        Ok(batch.closest_into(sized(hits, "hits")?.columns(count, &mut spare)?).map(drop)?)
    })
}

/// Casts the rays and writes `hits` in the same way, and writes the x, y, z of each hit to `points`. A ray
/// with LANECAST_LEAVING can start from such a point; origin + t * direction may be too far off the surface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_hit_points(
    scene: Option<&lanecast_scene>,
    rays: *const lanecast_ray,
    count: usize,
    options: *const lanecast_options,
    hits: *const lanecast_hits,
    points: *mut f32,
) -> lanecast_status {
    with_batch(scene, (rays, count), options, |batch, Call { scene, rays, options }| {
        let (hits, points) = (sized(hits, "hits")?, output(points, count, "points")?);
        let (mut found, mut all) = (Hits::new(), Vec::new());
        batch.closest(&mut found)?;
        scene.hit_points(rays, &found).threads(options.threads).collect(&mut all)?;
        points.copy_from_slice(&all);
        hits.write(&found)
    })
}

/// Whether each ray hits anything. This is faster than the closest hit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_any(
    scene: Option<&lanecast_scene>,
    rays: *const lanecast_ray,
    count: usize,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_batch(scene, (rays, count), options, |batch, _| {
        let (flags, mut found) = (output(flags, count, "flags")?, AnyHits::new());
        batch.any(&mut found)?;
        flags.copy_from_slice(found.hit());
        Ok(())
    })
}

/// A list of every hit, ray after ray and nearest first. `offsets` has count + 1 rows: ray i has the hits from
/// offsets[i] up to offsets[i + 1].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_all_hits(
    scene: Option<&lanecast_scene>,
    rays: *const lanecast_ray,
    count: usize,
    options: *const lanecast_options,
    offsets: *mut usize,
    hits: *const lanecast_hits,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_batch(scene, (rays, count), options, |batch, _| {
        let (hits, total, mut all) =
            (sized(hits, "hits")?, required(total, "total")?, AllHits::new());
        let offsets = output(offsets, count + 1, "offsets")?;
        batch.columns(hits.wanted()).all(&mut all)?;
        offsets.copy_from_slice(all.offsets());
        announce(all.hits().len(), capacity, total)?;
        hits.write(all.hits())
    })
}

/// One ray's closest hit, on the caller's thread and the scene's back end, and with no allocation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_closest_one(
    scene: Option<&lanecast_scene>,
    ray: Option<&lanecast_ray>,
    options: *const lanecast_options,
    hit: *mut lanecast_hit,
) -> lanecast_status {
    with_one(scene, ray, options, past_own_surface, |scene, ray, test| {
        let found = match test {
            Some(test) => scene.cast_accepting(ray, |hit| test.accepts(0, hit)),
            None => scene.cast(ray),
        };
        output(hit, 1, "hit")?[0] = found.as_ref().map_or(lanecast_hit::MISS, lanecast_hit::new);
        Ok(())
    })
}

/// Whether one ray hits anything, in the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_any_one(
    scene: Option<&lanecast_scene>,
    ray: Option<&lanecast_ray>,
    options: *const lanecast_options,
    flag: *mut bool,
) -> lanecast_status {
    with_one(scene, ray, options, Scene::line_of_sight, |scene, ray, test| {
        output(flag, 1, "flag")?[0] = match test {
            Some(test) => scene.cast_accepting(ray, |hit| test.accepts(0, hit)).is_some(),
            None => scene.cast_any(ray),
        };
        Ok(())
    })
}

struct Call<'a> {
    scene: &'a Scene,
    rays: &'a [Ray],
    options: &'a Options,
}

unsafe fn with_batch(
    scene: Option<&lanecast_scene>,
    (rays, count): (*const lanecast_ray, usize),
    options: *const lanecast_options,
    query: impl FnOnce(Batch<'_>, Call<'_>) -> Outcome,
) -> lanecast_status {
    with_options(options, RAYS, |options| {
        let scene = &*options.view(&required(scene, "scene")?.0);
        let (rays, [masks, groups]) =
            (&*options.rows::<Ray>(rays, count, "rays")?, options.each(count)?);
        let test =
            Test::of(options).map(|test| move |ray: usize, hit: &Hit| test.accepts(ray, hit));
        let batch = scene
            .batch(rays)
            .threads(options.threads)
            .backend(options.backend_for(scene))
            .with(masks.as_deref(), Batch::masks)
            .with(groups.as_deref(), Batch::ignore_each)
            .with(test.as_ref(), |batch, test| batch.accept_each(test))
            .when(options.has(LANECAST_LEAVING), Batch::leaving);
        query(batch, Call { scene, rays, options })
    })
}

#[inline]
unsafe fn with_one(
    scene: Option<&lanecast_scene>,
    ray: Option<&lanecast_ray>,
    options: *const lanecast_options,
    leave: fn(&Scene, Ray) -> Ray,
    query: impl FnOnce(&Scene, Ray, Option<Test>) -> Outcome,
) -> lanecast_status {
    with_options(options, ONE_RAY, |options| {
        let scene = options.view(&required(scene, "scene")?.0);
        let mut ray: Ray = bytemuck::cast(*required(ray, "ray")?);
        if options.has(LANECAST_LEAVING) {
            ray = leave(&scene, ray);
        }
        query(&scene, ray, Test::of(options))
    })
}

fn past_own_surface(scene: &Scene, ray: Ray) -> Ray {
    let start = scene.spawn(ray.origin(), ray.direction()).t_min();
    ray.with_range(if ray.t_min() < start { start } else { ray.t_min() }, ray.t_max())
}

/// The caller's test of hits.
#[derive(Clone, Copy)]
struct Test {
    accept: Option<unsafe extern "C" fn(*const lanecast_hit, *mut c_void) -> bool>,
    accept_each: Option<unsafe extern "C" fn(usize, *const lanecast_hit, *mut c_void) -> bool>,
    user: *mut c_void,
}

// SAFETY: the header says that it is called from any thread.
unsafe impl Sync for Test {}

impl Test {
    #[inline]
    fn of(options: &Options) -> Option<Self> {
        let lanecast_options { accept, accept_each, user, .. } = options.given;
        (accept.is_some() || accept_each.is_some()).then_some(Self { accept, accept_each, user })
    }

    unsafe fn accepts(&self, ray: usize, hit: &Hit) -> bool {
        let hit = lanecast_hit::new(hit);
        self.accept.is_none_or(|accept| accept(&hit, self.user))
            && self.accept_each.is_none_or(|accept| accept(ray, &hit, self.user))
    }
}

impl lanecast_hit {
    const MISS: Self = Self {
        t: f32::INFINITY,
        object: INVALID_ID,
        primitive: INVALID_ID,
        uv: [0.0; 2],
        normal: [0.0; 3],
        front: false,
    };

    #[inline]
    fn new(hit: &Hit) -> Self {
        Self {
            t: hit.t(),
            object: hit.object(),
            primitive: hit.primitive(),
            uv: hit.uv(),
            normal: hit.normal(),
            front: hit.front(),
        }
    }
}

impl lanecast_hits {
    /// Its columns, to be written. The engine writes both ids or neither, so one may go to `spare`.
    pub(crate) unsafe fn columns<'a>(
        &self,
        count: usize,
        spare: &'a mut Vec<u32>,
    ) -> Outcome<HitsMut<'a>> {
        let mut object = column(self.object, count, "object")?;
        let mut primitive = column(self.primitive, count, "primitive")?;
        if object.len() != primitive.len() {
            memory::resize(spare, count, 0)?;
            *(if object.is_empty() { &mut object } else { &mut primitive }) = spare;
        }
        Ok(HitsMut::new(output(self.t, count, "t")?)
            .ids(object, primitive)
            .uv(column(self.uv, count, "uv")?)
            .normal(column(self.normal, count, "normal")?))
    }

    pub(crate) fn wanted(&self) -> Columns {
        Columns::T
            .when(!self.object.is_null() || !self.primitive.is_null(), |all| all | Columns::IDS)
            .when(!self.uv.is_null(), |all| all | Columns::UV)
            .when(!self.normal.is_null(), |all| all | Columns::NORMAL)
    }

    unsafe fn write(&self, hits: &Hits) -> Outcome {
        output(self.t, hits.len(), "t")?.copy_from_slice(hits.t());
        copy(self.object, hits.object());
        copy(self.primitive, hits.primitive());
        copy(self.uv, hits.uv());
        copy(self.normal, hits.normal());
        Ok(())
    }
}
