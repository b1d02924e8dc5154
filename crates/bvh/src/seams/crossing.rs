//! Whether a ray crosses a primitive at a seam. This is the definition, and it runs in `f64`.

use crate::filter::Filter;
use crate::geometry::ALONG;
use crate::near_point::NearPoint;
use crate::scene::{Object, SceneTree};
use lanecast_core::{Aabb, Crossing, Ray, SceneHit, Triangle, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::body::{Body, Place};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::{Primitive, Primitives, with_placed, with_primitive};

type V = Vec3<f64>;

/// Two borders meet if they are within this share of the sizes of an instance's position and extent.
/// That is eight roundings.
const BORDER_TOLERANCE: f64 = power_of_two(-21);
/// A ray is rounded in each of two frames, by up to two roundings of its way to the instance on each
/// axis, times the map's condition.
const RAY_ERROR: f64 = 1.5 * power_of_two(-22);

/// How near an instance's edges count as touched.
#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// How near another object must come.
    meeting: f64,
    /// How near a ray must pass, if it starts at the instance's position.
    pub base: f64,
    /// What `base` gains for each unit of the ray's distance from there, on the longest axis.
    pub growth: f64,
}

impl Tolerance {
    /// The tolerance for a primitive with this box. A whole geometry's box gives one that is no
    /// less.
    #[inline(always)]
    pub fn new(map: &Affine, bounds: Aabb) -> Self {
        let reach = map.reach(bounds.coordinate_sizes(V::default())).norm_max();
        let meeting = BORDER_TOLERANCE * (V::from(map.columns[3]).norm_max() + reach);
        let growth = RAY_ERROR * map.condition();
        Self { meeting, base: meeting + growth * reach, growth }
    }

    /// How near a ray must pass.
    #[inline]
    fn width(&self, map: &Affine, ray: &Ray) -> f64 {
        self.base + self.growth * (V::from(ray.origin()) - map.columns[3].into()).norm_max()
    }
}

/// Whether a ray is precise enough to find the seams of a geometry with this box. Otherwise what is in
/// the box is lost in rounding.
pub(super) fn resolves(map: &Affine, bounds: Aabb, ray: &Ray) -> bool {
    let size = map.reach(V::from(bounds.max) - bounds.min.into()).norm_max();
    Tolerance::new(map, bounds).width(map, ray) < size / 64.0
}

/// Where a ray's line comes nearest to an edge.
#[derive(Clone, Copy)]
struct Approach {
    distance: f64,
    t: f64,
    /// From 0 at the edge's start to 1 at its end.
    share: f64,
    point: V,
}

impl Approach {
    fn new(ray: &Ray, [from, to]: [V; 2]) -> Self {
        let (origin, direction) = (V::from(ray.origin()), V::from(ray.direction()));
        let t_at = |point: V| (point - origin).dot(direction) / direction.dot(direction);
        let aside = |point: V| point - origin - direction * t_at(point);
        let (start, along) = (aside(from), aside(to) - aside(from));
        // An edge along the ray gives a NaN, which drops out.
        let share = (-start.dot(along) / along.dot(along)).max(0.0);
        let share = share.min(1.0);
        let point = from + (to - from) * share;
        Self { distance: (start + along * share).length(), t: t_at(point), share, point }
    }
}

/// A valid ray at one instance.
struct Seam<'a> {
    scene: &'a SceneTree,
    id: u32,
    map: &'a Affine,
    ray: &'a Ray,
    local: Ray,
    filter: Filter<'a>,
    meeting: f64,
    /// How near the ray must pass.
    width: f64,
}

impl SceneTree {
    /// Calls `found` with each crossing of one primitive that a valid ray makes at a seam. It misses that
    /// primitive otherwise.
    #[inline(never)]
    pub fn each_seam_crossing(
        &self,
        (id, primitive): (u32, u32),
        ray: &Ray,
        filter: Filter,
        found: &mut dyn FnMut(SceneHit),
    ) {
        let Some(object @ Object { map: Some(map), .. }) = self.get(id) else { return };
        let local = map.local_ray(ray);
        let edges =
            object.geometry.seam_edges().and_then(|all| all.for_direction(local.direction()));
        let (Some(edges), Some(bounds)) = (edges, object.geometry.bounds()) else { return };
        if !local.is_valid() || !resolves(map, bounds, ray) {
            return;
        }
        let index = primitive as usize;
        let part = with_primitive!(object.primitives(), index, |shape| shape.bounds());
        let tolerance = Tolerance::new(map, part);
        let width = tolerance.width(map, ray);
        let placed = edges.of(primitive).map(|edge| edge.ends.map(|end| map.point(end.into())));
        let near = placed.filter(|&ends| Approach::new(ray, ends).distance <= width);
        let line = local.with_range(f32::NEG_INFINITY, f32::INFINITY);
        if near.clone().next().is_none()
            || with_primitive!(object.primitives(), index, |shape| shape.intersect(&line)).is_some()
        {
            return;
        }
        let meeting = tolerance.meeting;
        let seam = Seam { scene: self, id, map, ray, local, filter, meeting, width };
        let mut last = None;
        let offer = &mut |crossing: Crossing, place: V| {
            let point = V::from(ray.origin()) + V::from(ray.direction()) * f64::from(crossing.t);
            let is_beside = |[a, b]: [V; 2]| {
                TriangleBody { a, b, c: b }.nearest(point).offset.length() <= 1.75 * width
            };
            if (ray.t_min()..=ray.t_max()).contains(&crossing.t)
                && near.clone().any(is_beside)
                && last.replace(crossing.t).is_none_or(|last| last != crossing.t)
                && filter.side.takes(crossing.front)
                && seam.is_gap(place)
            {
                found(SceneHit { crossing, object: id, primitive });
            }
        };
        match object.primitives() {
            Primitives::Boxes(boxes) => seam.cross_box(&boxes[primitive as usize], offer),
            _ => {
                // A wall that the ray runs along is not what it would have crossed.
                let is_open = object.geometry.seam_edges().is_some_and(|all| all.border.is_some());
                let least_sine = if is_open { power_of_two(-14) } else { 2.0 * f64::from(ALONG) };
                seam.cross_triangle(object.geometry.mesh().triangle(primitive), least_sine, offer);
            }
        }
    }
}

impl Seam<'_> {
    /// Offers the crossing of a triangle's plane, and the place on an edge that it is beside.
    fn cross_triangle(&self, face: Triangle, least_sine: f64, offer: &mut dyn FnMut(Crossing, V)) {
        let (origin, direction) = (V::from(self.local.origin()), V::from(self.local.direction()));
        let corners = face.widen();
        let normal = (corners.b - corners.a).cross(corners.c - corners.a);
        let rate = normal.dot(direction);
        if rate.abs() <= least_sine * normal.length() * direction.length() {
            return;
        }
        let placed = corners.place(self.map);
        let edges = [[placed.a, placed.b], [placed.b, placed.c], [placed.c, placed.a]];
        let each = edges.map(|ends| Approach::new(self.ray, ends));
        let edge =
            (0..3).min_by(|&a, &b| each[a].distance.total_cmp(&each[b].distance)).unwrap_or(0);
        let Approach { t: beside, share, point, .. } = each[edge];
        // A grazing ray meets the plane far from the seam.
        let most = self.width / V::from(self.ray.direction()).length();
        let t = (normal.dot(corners.a - origin) / rate).max(beside - most).min(beside + most);
        let uv = [[share, 0.0], [1.0 - share, share], [0.0, 1.0 - share]][edge].map(|x| x as f32);
        offer(Crossing { t: t as f32 + 0.0, uv, front: rate < 0.0 }, point);
    }

    /// Offers the crossings where the ray would enter and leave a box, ignoring the walls that it
    /// runs along.
    fn cross_box(&self, aabb: &Aabb, offer: &mut dyn FnMut(Crossing, V)) {
        let (origin, direction) = (self.local.origin(), self.local.direction());
        let longest = V::from(direction).norm_max();
        let (mut entry, mut exit) = (f64::NEG_INFINITY, f64::INFINITY);
        for i in (0..3).filter(|&i| f64::from(direction[i].abs()) > f64::from(ALONG) * longest) {
            let t_at =
                |face: f32| (f64::from(face) - f64::from(origin[i])) / f64::from(direction[i]);
            let (low, high) = (t_at(aabb.min[i]), t_at(aabb.max[i]));
            (entry, exit) = (entry.max(low.min(high)), exit.min(low.max(high)));
        }
        for (t, front) in [(entry, true), (exit, false)].into_iter().filter(|_| entry <= exit) {
            let point = V::from(self.ray.origin()) + V::from(self.ray.direction()) * t;
            let place = point - aabb.widen().place(self.map).nearest(point).offset;
            offer(Crossing { t: t as f32 + 0.0, uv: [0.0; 2], front }, place);
        }
    }

    /// Whether another object meets this one at a place, and the ray's line crosses nothing there.
    fn is_gap(&self, place: V) -> bool {
        let line = self.ray.with_range(f32::NEG_INFINITY, f32::INFINITY);
        let reach = 2.0 * self.width;
        let near =
            NearPoint { point: place.rounded(), radius: reach + self.meeting, filter: self.filter };
        if !near.point.iter().all(|x| x.is_finite()) {
            return false;
        }
        let (mut is_met, mut is_crossed) = (false, false);
        self.scene.for_each_near(None, near, &mut |id, index| {
            let Some(object) = self.scene.get(id).filter(|_| !is_crossed) else { return };
            with_primitive!(object.primitives(), index as usize, |shape| {
                let square = with_placed!(shape, &object.map, |body| body.nearest(place).square());
                is_met |= id != self.id && square <= self.meeting * self.meeting;
                is_crossed = square <= reach * reach && {
                    let local = object.local_ray(&line);
                    local.is_valid() && shape.intersect(&local).is_some()
                };
            });
        });
        is_met && !is_crossed
    }
}
