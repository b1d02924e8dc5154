//! Where a ray that leaves a surface starts, and where one that arrives at a surface ends.
//! [`lanecast_scalar::leaving`] has the geometry.

use crate::first_hit::closest_hit;
use lanecast_bvh::filter::Side;
use lanecast_bvh::near_point::NearPoint;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Ray, SceneHit, Vec3};
use lanecast_scalar::body::Body;
use lanecast_scalar::leaving::{Foothold, JUST_AFTER_ZERO, Placed, ROUNDING};
use lanecast_scalar::{Primitive, crossings, with_placed, with_primitive};

/// How many allowances around a point are searched for other surfaces. Few rays graze so closely
/// that they need longer to pass through their own.
pub(crate) const CLEARING: f64 = 64.0;

/// The most primitives in a [`NearList`].
const MOST_NEAR: usize = 16;

/// The objects and indices of the primitives near a point, if there are few.
#[derive(Default)]
struct NearList {
    first: [(u32, u32); MOST_NEAR],
    count: usize,
}

impl NearList {
    fn add(&mut self, id: u32, index: u32) {
        self.first[self.count % MOST_NEAR] = (id, index);
        self.count += 1;
    }

    fn all(&self) -> Option<&[(u32, u32)]> {
        self.first.get(..self.count)
    }
}

/// The surfaces that a point is on, found once for all the rays that leave it.
#[derive(Default)]
pub struct SurfaceOrigin {
    footholds: Vec<Foothold>,
    /// Within this distance a ray can cross nothing but footholds.
    clearing: f64,
}

/// A ray from a point on a surface, with its range starting past that surface.
pub fn spawn(scene: &SceneTree, ray: Ray, options: WalkOptions) -> Ray {
    if !ray.is_valid() {
        return ray.with_range(0.0, ray.t_max());
    }
    // One search finds the footholds, and nearly always all that the ray crosses as it clears them.
    let (point, direction) = (ray.origin(), Vec3::from(ray.direction()));
    let radius = CLEARING * ROUNDING * Vec3::from(point).norm_max();
    let (mut until, mut near) = (-1.0, NearList::default());
    scene.for_each_near(
        options.isa,
        NearPoint { point, radius, filter: options.filter },
        &mut |id, index| {
            near.add(id, index);
            for_each_foothold(scene, id, index, point, |foothold| {
                until = foothold.time_to_clear(direction).max(until);
            });
        },
    );
    let stays_near =
        until * direction.norm_max() < 0.5 * radius && until >= f64::from(JUST_AFTER_ZERO);
    let near = stays_near.then_some(&near);
    past_own_crossings(scene, ray, until, |ray| closest_near(scene, near, ray, options))
}

/// A valid ray whose range ends before the surface that its end is on, unless it crosses another
/// as close by. The end may be off that surface by the rounding of the ray too.
pub fn stop_short(scene: &SceneTree, ray: Ray, options: WalkOptions) -> Ray {
    let (origin, direction) = (Vec3::from(ray.origin()), Vec3::from(ray.direction()));
    let t_max = f64::from(ray.t_max());
    let end = origin + direction * t_max;
    if !end.rounded().iter().all(|x| x.is_finite()) {
        return ray;
    }
    let rounding = (origin.abs() + (direction * t_max).abs()) * ROUNDING;
    let radius = CLEARING * rounding.norm_max();
    let tolerance = |id: u32, index: u32| {
        let object = scene.get(id)?;
        with_primitive!(object.primitives(), index as usize, |shape| {
            Some(object.place(shape).allowance(object.local_point(end)) + rounding)
        })
    };

    // How long before its end it may cross a face that the end is on.
    let (mut lead, mut near) = (0.0, NearList::default());
    scene.for_each_near(
        options.isa,
        NearPoint { point: end.rounded(), radius, filter: options.filter },
        &mut |id, index| {
            near.add(id, index);
            let (Some(object), Some(tolerance)) = (scene.get(id), tolerance(id, index)) else {
                return;
            };
            with_primitive!(object.primitives(), index as usize, |shape| {
                object.place(shape).for_each_face_within(end.rounded(), tolerance, |face| {
                    let face_lead =
                        (face.height.abs() + face.tolerance()) / face.normal.dot(direction).abs();
                    lead = face_lead.max(lead);
                })
            });
        },
    );
    if lead == 0.0 {
        return ray;
    }
    let near = (lead * direction.norm_max() < 0.5 * radius).then_some(&near);
    let mut start = ((t_max - lead) as f32).next_down().max(ray.t_min());
    let shortened = ray.with_range(ray.t_min(), start.next_down());
    while let Some((hit, normal)) =
        closest_near(scene, near, &ray.with_range(start, ray.t_max()), options)
    {
        let normal = Vec3::from(normal);
        let height = (t_max - f64::from(hit.crossing.t)) * normal.dot(direction).abs();
        if tolerance(hit.object, hit.primitive)
            .is_none_or(|allowance| height > normal.abs().dot(allowance))
        {
            return ray;
        }
        start = hit.crossing.t.next_up();
    }
    shortened
}

/// Prepares for many rays from one finite point.
pub fn prepare_origin(
    scene: &SceneTree,
    point: [f32; 3],
    options: WalkOptions,
    surface_origin: &mut SurfaceOrigin,
) {
    surface_origin.footholds.clear();
    scene.for_each_near(
        options.isa,
        NearPoint { point, radius: 0.0, filter: options.filter },
        &mut |id, index| {
            for_each_foothold(scene, id, index, point, |foothold| {
                surface_origin.footholds.push(foothold)
            });
        },
    );
    let widest = surface_origin
        .footholds
        .iter()
        .map(|foothold| foothold.allowance.norm_max())
        .fold(0.0, f64::max);
    let radius = CLEARING * widest;
    surface_origin.clearing = radius;
    if radius > 0.0 {
        scene.for_each_near(
            options.isa,
            NearPoint { point, radius, filter: options.filter },
            &mut |id, index| {
                let Some(object) = scene.get(id) else { return };
                let distance = with_primitive!(object.primitives(), index as usize, |shape| {
                    clearing(&object.place(shape), point)
                });
                surface_origin.clearing = distance.min(surface_origin.clearing);
            },
        );
    }
}

/// A valid ray from a prepared origin, with a range that has the same hits as that of [`spawn`]. It
/// may start later, where the filters are surer.
#[inline]
pub fn leave(
    scene: &SceneTree,
    surface_origin: &SurfaceOrigin,
    ray: Ray,
    options: WalkOptions,
) -> Ray {
    let direction = Vec3::from(ray.direction());
    let times = surface_origin.footholds.iter().map(|foothold| foothold.time_to_clear(direction));
    let (until, clear) = (times.fold(-1.0, f64::max), surface_origin.clearing / direction.norm1());
    if until < 0.5 * clear && (f64::from(JUST_AFTER_ZERO)..f32::MAX.into()).contains(&clear) {
        return ray.with_range(clear as f32, ray.t_max());
    }
    past_own_crossings(scene, ray, until, |ray| closest_hit(scene, ray, options))
}

/// Calls `found` with each face of one primitive that a point is on.
fn for_each_foothold(
    scene: &SceneTree,
    id: u32,
    index: u32,
    point: [f32; 3],
    found: impl FnMut(Foothold),
) {
    if let Some(object) = scene.get(id) {
        with_primitive!(object.primitives(), index as usize, |shape| {
            object.place(shape).for_each_foothold(point, found)
        });
    }
}

/// The closest hit and the normal there. `near` may list all that the ray comes to.
fn closest_near(
    scene: &SceneTree,
    near: Option<&NearList>,
    ray: &Ray,
    options: WalkOptions,
) -> Option<(SceneHit, [f32; 3])> {
    let is_slow = ray.direction().iter().all(|d| d.abs() < scene.instances.min_speed);
    // A seam may be crossed from a primitive that is not in the list.
    let may_meet_seam =
        |&(id, _): &(u32, u32)| scene.get(id).is_some_and(|object| object.may_cross_seam(ray));
    match near.and_then(NearList::all) {
        Some(all) if !is_slow && !all.iter().any(may_meet_seam) => {
            closest_among(scene, all, ray, options.filter.side)
        }
        _ => closest_hit(scene, ray, options),
    }
}

/// The closest hit and its normal among some primitives, given by object and index.
fn closest_among(
    scene: &SceneTree,
    primitives: &[(u32, u32)],
    ray: &Ray,
    side: Side,
) -> Option<(SceneHit, [f32; 3])> {
    let hits = primitives.iter().filter_map(|&(id, primitive)| {
        let object = scene.get(id)?;
        let ray = Some(object.local_ray(ray)).filter(Ray::is_valid)?;
        let crossing = with_primitive!(object.primitives(), primitive as usize, |shape| {
            crossings(shape, &ray).find(|crossing| side.takes(crossing.front))
        })?;
        Some(SceneHit { crossing, object: id, primitive })
    });
    let best = hits.reduce(|best, hit| if hit.beats(&best) { hit } else { best })?;
    Some((best, scene.normal(ray, &best)))
}

/// Moves a ray's start past the crossings up to `until` whose tangent planes its origin is on.
fn past_own_crossings(
    scene: &SceneTree,
    ray: Ray,
    until: f64,
    cast: impl Fn(&Ray) -> Option<(SceneHit, [f32; 3])>,
) -> Ray {
    let mut start = if until < 0.0 { 0.0 } else { JUST_AFTER_ZERO };
    while until > 0.0
        && let Some((hit, normal)) = cast(&ray.with_range(start, until as f32))
        && let Some(object) = scene.get(hit.object)
        && with_primitive!(object.primitives(), hit.primitive as usize, |shape| {
            object.place(shape).is_tangent_to_origin(&ray, hit.crossing.t, normal)
        })
    {
        start = hit.crossing.t.next_up();
    }
    ray.with_range(start, ray.t_max())
}

/// How far a ray from a point surely gets before a crossing of this primitive that is not its own.
fn clearing<P: Primitive>(placed: &Placed<'_, P>, point: [f32; 3]) -> f64 {
    let mut is_own = false;
    placed.for_each_foothold(point, |foothold| {
        is_own = foothold.height.abs() <= 0.75 * foothold.tolerance()
    });
    // A solid has more crossings than the one at the point.
    if is_own && !P::IS_SOLID {
        return f64::INFINITY;
    }
    let square = with_placed!(placed.shape, placed.map, |body| body.nearest(point.into()).square());
    let rounding = placed.allowance(placed.local_origin(point).into()).norm1();
    (0.5 * square.sqrt() - rounding).max(0.0)
}
