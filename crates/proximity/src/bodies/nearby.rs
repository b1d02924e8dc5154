//! The pairs of primitives that are within some gap.

use super::candidates::{CandidateVisitor, Ids, Unpacked, pick, unpack};
use super::touched::Touched;
use lanecast_core::{INVALID_ID, Vec3};
use lanecast_scalar::narrow::segment::{Closest, Rod};
use lanecast_scalar::narrow::{ARRIVED, Basis, Core, Separation, Shape, Want, measure};
use lanecast_scalar::real::Real;
use lanecast_scalar::seams::{Contact, PairIds};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Mask, Simd8, lanes_in, separation};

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
        Self { gap, last: PairIds { object: INVALID_ID, primitive: 0, part: 0, body_primitive: 0 } }
    }

    /// All the gaps that may round to this or less.
    pub fn within(gap: f32) -> Self {
        Self::new(gap.next_up().into())
    }
}

/// Takes a pair, and says which are still wanted.
pub(super) type Found<'a> = &'a mut dyn FnMut(&Contact) -> Limit;

/// Where the pairs of one part of a body go.
pub(super) struct Report<'a> {
    pub limit: Limit,
    pub want: Want,
    pub(super) part: u32,
    pub(super) touched: Option<&'a Touched<'a>>,
    pub(super) found: Found<'a>,
}

impl Report<'_> {
    #[inline(always)]
    pub fn wanted(&self, (object, primitive): Ids, body_primitive: u32) -> Option<PairIds> {
        let ids = PairIds { object, primitive, part: self.part, body_primitive };
        let is_touched = self.touched.is_some_and(|touched| touched.has(object));
        (ids <= self.limit.last && self.limit.gap >= 0.0 && !is_touched).then_some(ids)
    }

    #[inline(always)]
    pub fn send(&mut self, ids: PairIds, separation: Separation) {
        self.limit = (self.found)(&Contact { ids, separation });
    }
}

/// The side that the searching primitive belongs to.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Body(u32),
    Scene(Ids),
}

/// A convex shape that is shown the other side's primitives.
pub(super) struct Nearby<'a, 'b> {
    shape: &'a Shape<'a>,
    role: Role,
    around: Basis,
    size: f64,
    rod: Option<Rod>,
    report: &'a mut Report<'b>,
}

impl<'a, 'b> Nearby<'a, 'b> {
    #[inline(always)]
    pub fn new(shape: &'a Shape<'a>, role: Role, report: &'a mut Report<'b>) -> Self {
        Self {
            shape,
            role,
            around: shape.enclosure(),
            size: shape.size(),
            rod: Rod::new(shape),
            report,
        }
    }

    /// For a primitive of the scene, which is shown the triangles of a mesh body.
    pub fn of_scene(shape: &'a Shape<'a>, ids: Ids, report: &'a mut Report<'b>) -> Self {
        Self::new(shape, Role::Scene(ids), report)
    }

    #[inline(always)]
    fn wanted(&self, other: Ids) -> Option<PairIds> {
        match self.role {
            Role::Body(searcher) => self.report.wanted(other, searcher),
            Role::Scene(searcher) => self.report.wanted(searcher, other.1),
        }
    }

    #[inline(always)]
    fn reach(&self, size: f64) -> f64 {
        // A search for a flag stops at any gap within its reach.
        self.report.limit.gap
            + if self.report.want == Want::Flag { 0.0 } else { 2.0 * ARRIVED * size }
    }

    #[inline(always)]
    fn send(&mut self, ids: PairIds, separation: Separation, size: f64) {
        if separation.gap <= self.reach(size) {
            self.report.send(ids, separation);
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
            let separation = rod.separation(triangle, closest, self.report.want);
            let separation =
                if let Role::Body(_) = self.role { separation } else { separation.flipped() };
            self.send(ids, separation, rod.size_with(triangle));
        }
    }
}

impl CandidateVisitor for Nearby<'_, '_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.report.limit.gap
    }

    #[inline(always)]
    fn narrows(&self) -> bool {
        self.report.want == Want::Distance
    }

    #[inline(never)]
    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        let size = if self.report.want == Want::Flag { 0.0 } else { self.size + other.size() };
        let (body, scene) =
            if let Role::Body(_) = self.role { (self.shape, other) } else { (other, self.shape) };
        if let Some(ids) = self.wanted(ids)
            && let Some(separation) = measure(body, scene, self.reach(size), self.report.want)
        {
            self.send(ids, separation, size);
        }
    }

    #[inline(always)]
    fn offer_triangles<S: Simd8>(
        &mut self,
        s: S,
        triangles: &TriangleBody<RealLanes<S>>,
        mut lanes: u32,
        ids: impl Fn(usize) -> Ids,
    ) {
        let (zero, reach) = (RealLanes::splat(s, 0.0), self.limit() + self.shape.radius);
        let Some(rod) = self.rod else {
            if !matches!(self.shape.core, Core::Plane { .. }) {
                lanes &= !separation::from_box(s, triangles, &self.around, Vec3::default(), reach);
            }
            let all = Unpacked::new(triangles);
            return lanes_in(lanes).for_each(|lane| self.offer(ids(lane), &all.shape(lane)));
        };
        let closest = rod.closest(Vec3::new(zero, zero, zero), triangles);
        let least = closest.square().sqrt() - rod.size_with(triangles) * zero.like(4.0 * ARRIVED);
        lanes &= least.le(zero.like(reach)).bits();
        if lanes != 0 {
            let (all, least) = (Unpacked::new(triangles), least.to_array());
            let (points, offsets) = (unpack(closest.point), unpack(closest.offset));
            for lane in lanes_in(lanes) {
                if least[lane] <= self.limit() + rod.radius {
                    let closest =
                        Closest { point: pick(&points, lane), offset: pick(&offsets, lane) };
                    self.offer_closest(ids(lane), &rod, &all.get(lane), &closest);
                }
            }
        }
    }
}
