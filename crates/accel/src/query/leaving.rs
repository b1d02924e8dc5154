//! Where a ray that leaves a surface starts. [`lanecast_scalar::leaving`] has the geometry.

use super::near::Near;
use crate::scene::{Filter, SceneTree, Side};
use lanecast_core::{Ray, SceneHit, Vec3};
use lanecast_scalar::body::Body;
use lanecast_scalar::leaving::{Foothold, JUST_AFTER_ZERO, Placed, ROUNDING};
use lanecast_scalar::{Primitive, crossings, with_placed, with_primitive};
use lanecast_simd::Isa;

/// How many allowances around a point are searched for other surfaces. Few rays graze so closely
/// that they need longer to pass through their own.
const CLEARING: f64 = 64.0;

/// The most primitives near a point that [`SceneTree::spawn`] keeps.
const MOST_NEAR: usize = 16;

/// What all the rays from one point share.
#[derive(Default)]
pub struct Footing {
    footholds: Vec<Foothold>,
    /// Within this distance a ray can cross nothing but footholds.
    clearing: f64,
}

impl SceneTree {
    /// A ray from a point on a surface, with its range starting past that surface.
    pub fn spawn(&self, isa: Option<Isa>, ray: Ray, filter: Filter) -> Ray {
        if !ray.is_valid() {
            return ray.with_range(0.0, ray.t_max());
        }
        // One search finds the footholds, and nearly always all that the ray crosses as it clears them.
        let (point, direction) = (ray.origin(), Vec3::from(ray.direction()));
        let radius = CLEARING * ROUNDING * Vec3::from(point).norm_max();
        let (mut until, mut near, mut count) = (-1.0, [(0, 0); MOST_NEAR], 0);
        self.for_each_near(isa, Near { point, radius, filter }, &mut |id, index| {
            (near[count % MOST_NEAR], count) = ((id, index), count + 1);
            self.for_each_foothold(id, index, point, |foothold| {
                until = foothold.time_to_clear(direction).max(until);
            });
        });
        let stays_near = until * direction.norm_max() < 0.5 * radius
            && until >= f64::from(JUST_AFTER_ZERO)
            && ray.direction().iter().any(|d| d.abs() >= self.instances.least_speed);
        match near.get(..count).filter(|_| stays_near) {
            Some(near) => self
                .past_own_crossings(ray, until, |ray| self.closest_among(near, ray, filter.side)),
            None => self.past_own_crossings(ray, until, |ray| self.closest_hit(isa, ray, filter)),
        }
    }

    /// Prepares for many rays from one finite point.
    pub fn find_footing(
        &self,
        isa: Option<Isa>,
        point: [f32; 3],
        filter: Filter,
        footing: &mut Footing,
    ) {
        footing.footholds.clear();
        self.for_each_near(isa, Near { point, radius: 0.0, filter }, &mut |id, index| {
            self.for_each_foothold(id, index, point, |foothold| footing.footholds.push(foothold));
        });
        let widest =
            footing.footholds.iter().map(|own| own.allowance.norm_max()).fold(0.0, f64::max);
        let radius = CLEARING * widest;
        footing.clearing = radius;
        if radius > 0.0 {
            self.for_each_near(isa, Near { point, radius, filter }, &mut |id, index| {
                let Some(object) = self.get(id) else { return };
                let own = with_primitive!(object.primitives(), index as usize, |shape| {
                    clearing(&object.place(shape), point)
                });
                footing.clearing = own.min(footing.clearing);
            });
        }
    }

    /// A valid ray from a footing's point, with a range that has the same hits as that of
    /// [`spawn`](Self::spawn). It may start later, where the filters are surer.
    #[inline]
    pub fn leave(&self, isa: Option<Isa>, footing: &Footing, ray: Ray, filter: Filter) -> Ray {
        let direction = Vec3::from(ray.direction());
        let times = footing.footholds.iter().map(|own| own.time_to_clear(direction));
        let (until, clear) = (times.fold(-1.0, f64::max), footing.clearing / direction.norm1());
        if until < 0.5 * clear && (f64::from(JUST_AFTER_ZERO)..f32::MAX.into()).contains(&clear) {
            return ray.with_range(clear as f32, ray.t_max());
        }
        self.past_own_crossings(ray, until, |ray| self.closest_hit(isa, ray, filter))
    }

    /// Calls `found` with each face of one primitive that a point is on.
    fn for_each_foothold(&self, id: u32, index: u32, point: [f32; 3], found: impl FnMut(Foothold)) {
        if let Some(object) = self.get(id) {
            with_primitive!(object.primitives(), index as usize, |shape| {
                object.place(shape).for_each_foothold(point, found)
            });
        }
    }

    /// The closest hit on some primitives, given by object and index, and the normal there.
    fn closest_among(
        &self,
        primitives: &[(u32, u32)],
        ray: &Ray,
        side: Side,
    ) -> Option<(SceneHit, [f32; 3])> {
        let hits = primitives.iter().filter_map(|&(id, primitive)| {
            let object = self.get(id)?;
            let ray = Some(object.local_ray(ray)).filter(Ray::is_valid)?;
            let crossing = with_primitive!(object.primitives(), primitive as usize, |shape| {
                crossings(shape, &ray).find(|own| side.takes(own.front))
            })?;
            Some(SceneHit { crossing, object: id, primitive })
        });
        let best = hits.reduce(|best, hit| if hit.beats(&best) { hit } else { best })?;
        Some((best, self.normal(ray, &best)))
    }

    /// Moves a ray's start past the crossings up to `until` whose tangent planes its origin is on.
    fn past_own_crossings(
        &self,
        ray: Ray,
        until: f64,
        cast: impl Fn(&Ray) -> Option<(SceneHit, [f32; 3])>,
    ) -> Ray {
        let mut start = if until < 0.0 { 0.0 } else { JUST_AFTER_ZERO };
        while until > 0.0
            && let Some((hit, normal)) = cast(&ray.with_range(start, until as f32))
            && let Some(object) = self.get(hit.object)
            && with_primitive!(object.primitives(), hit.primitive as usize, |shape| {
                object.place(shape).is_tangent_to_origin(&ray, hit.crossing.t, normal)
            })
        {
            start = hit.crossing.t.next_up();
        }
        ray.with_range(start, ray.t_max())
    }
}

/// How far a ray from a point surely gets before a crossing of this primitive that is not its own.
fn clearing<P: Primitive>(placed: &Placed<'_, P>, point: [f32; 3]) -> f64 {
    let mut is_own = false;
    placed.for_each_foothold(point, |own| is_own = own.height.abs() <= 0.75 * own.tolerance());
    // A solid has more crossings than the one at the point.
    if is_own && !P::IS_SOLID {
        return f64::INFINITY;
    }
    let square = with_placed!(placed.shape, placed.map, |body| body.nearest(point.into()).square());
    let rounding = placed.allowance(placed.local_origin(point).into()).norm1();
    (0.5 * square.sqrt() - rounding).max(0.0)
}
