//! The pairs of primitives that are within some gap.

use super::Placed;
use super::search::{Ids, Probe, Reach, Unpacked, pick, unpack};
use lanecast_core::{INVALID_ID, Vec3};
use lanecast_scalar::narrow::segment::{Closest, Rod};
use lanecast_scalar::narrow::{ARRIVED, Basis, Separation, Shape, Want, measure};
use lanecast_scalar::seams::{Contact, PairIds};
use lanecast_scalar::{real::Real, triangle::TriangleBody};
use lanecast_simd::{Mask, Simd8, lanes_in, real::RealLanes, separation};

/// The pairs that are still wanted.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// The widest gap.
    pub gap: f64,
    /// The highest ids.
    pub last: PairIds,
}

impl Limit {
    pub const STOP: Self = Self::new(-1.0);

    pub const fn new(gap: f64) -> Self {
        Self { gap, last: PairIds { object: INVALID_ID, primitive: 0, body_primitive: 0 } }
    }

    /// All the gaps that may round to this or less.
    pub fn within(gap: f32) -> Self {
        Self::new(gap.next_up().into())
    }
}

/// Takes a pair, and says which are still wanted.
pub(super) type Found<'a> = &'a mut dyn FnMut(&Contact) -> Limit;

impl Placed<'_> {
    /// Calls `found` with each pair within the limit, some twice. The limit is widened by twice the
    /// tolerance of a cast, so that it takes in every pair that a cast finds to have arrived.
    pub(super) fn each_nearby(&self, mut limit: Limit, want: Want, found: Found<'_>) {
        for (part, shape) in self.parts() {
            let (around, size, rod) = (shape.enclosure(), shape.size(), Rod::new(&shape));
            let mut probe = Nearby { shape: &shape, around, size, rod, part, limit, want, found };
            self.search(Reach { around, radius: shape.radius, step: None }, &mut probe);
            limit = probe.limit;
            if limit.gap < 0.0 {
                break;
            }
        }
    }
}

struct Nearby<'a> {
    shape: &'a Shape<'a>,
    around: Basis,
    size: f64,
    rod: Option<Rod>,
    part: u32,
    limit: Limit,
    want: Want,
    found: Found<'a>,
}

impl Nearby<'_> {
    #[inline(always)]
    fn wanted(&self, (object, primitive): Ids) -> Option<PairIds> {
        let ids = PairIds { object, primitive, body_primitive: self.part };
        (ids <= self.limit.last && self.limit.gap >= 0.0).then_some(ids)
    }

    #[inline(always)]
    fn reach(&self, size: f64) -> f64 {
        self.limit.gap + 2.0 * ARRIVED * size
    }

    #[inline(always)]
    fn report(&mut self, ids: PairIds, separation: Separation, size: f64) {
        if separation.gap <= self.reach(size) {
            self.limit = (self.found)(&Contact { ids, separation });
        }
    }

    #[inline(never)]
    fn offer_closest(
        &mut self,
        ids: Ids,
        rod: &Rod,
        triangle: &TriangleBody<f64>,
        closest: &Closest<f64>,
    ) {
        if let Some(ids) = self.wanted(ids) {
            self.report(ids, rod.separation(triangle, closest, self.want), rod.size_with(triangle));
        }
    }
}

impl Probe for Nearby<'_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.limit.gap
    }

    #[inline(never)]
    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        let size = self.size + other.size();
        if let Some(ids) = self.wanted(ids)
            && let Some(separation) = measure(self.shape, other, self.reach(size), self.want)
        {
            self.report(ids, separation, size);
        }
    }

    #[inline(always)]
    fn offer_triangles<S: Simd8>(
        &mut self,
        s: S,
        triangles: &TriangleBody<RealLanes<S>>,
        lanes: u32,
        ids: impl Fn(usize) -> Ids,
    ) {
        let (zero, reach) = (RealLanes::splat(s, 0.0), self.limit.gap + self.shape.radius);
        let Some(rod) = self.rod else {
            let lanes =
                lanes & !separation::from_box(s, triangles, &self.around, Vec3::default(), reach);
            let all = Unpacked::new(triangles);
            return lanes_in(lanes).for_each(|lane| self.offer(ids(lane), &all.shape(lane)));
        };
        let closest = rod.closest(Vec3::new(zero, zero, zero), triangles);
        let least = closest.square().sqrt() - rod.size_with(triangles) * zero.like(4.0 * ARRIVED);
        let lanes = lanes & least.le(zero.like(reach)).bits();
        if lanes != 0 {
            let (all, least) = (Unpacked::new(triangles), least.to_array());
            let (points, offsets) = (unpack(closest.point), unpack(closest.offset));
            for lane in lanes_in(lanes) {
                if least[lane] <= self.limit.gap + rod.radius {
                    let closest =
                        Closest { point: pick(&points, lane), offset: pick(&offsets, lane) };
                    self.offer_closest(ids(lane), &rod, &all.get(lane), &closest);
                }
            }
        }
    }
}
