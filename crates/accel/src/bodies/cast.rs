//! The first primitive that a moving body comes to.

use super::search::{Ids, Probe, Reach, Unpacked};
use super::{Placed, Workspace};
use lanecast_core::{Error, Vec3};
use lanecast_scalar::narrow::{Basis, Cast, Shape, segment::Rod};
use lanecast_scalar::seams::{Contact, Leader, PairIds};
use lanecast_scalar::{exact::power_of_two, real::Real, triangle::TriangleBody};
use lanecast_simd::{Mask, Simd8, lanes_in, real::RealLanes, separation};

/// A touch at the very end counts, whichever way its time rounds.
const END: f64 = 1.0 + power_of_two(-30);

/// When and where a body comes within its margin.
#[derive(Clone, Copy, Debug)]
pub struct Arrival {
    /// From 0 to 1.
    pub time: f64,
    /// Seen from the position that it started at.
    pub contact: Contact,
}

/// What a moving body passes by.
#[derive(Clone, Copy)]
pub(super) enum Passing<'a> {
    /// Nothing. The search ends at anything that it starts in contact with.
    Nothing,
    /// The contacts that it starts in and does not close on, and the seams of their surfaces.
    Seams(&'a Workspace),
    /// The same, and what rises by no more than this above one of those surfaces.
    Bumps(&'a Workspace, f64),
}

/// What a search has found.
#[derive(Clone, Copy, Default)]
pub(super) struct First {
    pub hit: Option<(f64, PairIds)>,
    /// If there is no hit, whether a bump would have been one.
    pub has_passed_bump: bool,
}

impl Placed<'_> {
    /// The first time at which it comes within a margin of something while closing on it.
    pub fn cast(&self, step: Vec3<f64>, margin: f64) -> Result<Option<Arrival>, Error> {
        if step.norm1() == 0.0 {
            return Ok(None);
        }
        let first = self.first_hit(step, margin, Passing::Nothing).hit;
        if first.is_none_or(|(time, _)| time > 0.0) {
            return Ok(first.and_then(|hit| self.arrival(step, margin, hit)));
        }
        Workspace::with(|space| {
            self.touching(margin, space)?;
            // A step along a slope was rounded, and may lean into it by that much.
            let least =
                step.norm1().min(self.body.position.norm1() + self.size()) * power_of_two(-22);
            let closes = |own: &&Contact| own.separation.normal.dot(step) < -least;
            if let Some(&contact) = space.contacts.iter().find(closes) {
                return Ok(Some(Arrival { time: 0.0, contact }));
            }
            let hit = self.first_hit(step, margin, Passing::Seams(space)).hit;
            Ok(hit.and_then(|hit| self.arrival(step, margin, hit)))
        })
    }

    /// About the farthest that it reaches from its position.
    pub(super) fn size(&self) -> f64 {
        let extent = |own: [f32; 3]| Vec3::from(own).norm_max();
        self.body.geometry.bounds().map_or(0.0, |own| extent(own.min).max(extent(own.max)))
    }

    fn arrival(
        &self,
        step: Vec3<f64>,
        margin: f64,
        (time, ids): (f64, PairIds),
    ) -> Option<Arrival> {
        let shape = &self.body.shape(ids.body_primitive);
        let separation = Cast { shape, step, margin }.arrival(&self.shape_of(ids)?, time);
        Some(Arrival { time, contact: Contact { ids, separation } })
    }

    pub(super) fn first_hit(&self, step: Vec3<f64>, margin: f64, passing: Passing<'_>) -> First {
        let (mut first, mut until) = (First::default(), END);
        let (contacts, mut later) = match passing {
            Passing::Nothing => (&[][..], &[][..]),
            Passing::Seams(own) | Passing::Bumps(own, _) => (&own.contacts[..], &own.leaders[..]),
        };
        for (index, shape) in self.body.shapes() {
            let count =
                later.iter().take_while(|own| own.contact.ids.body_primitive == index).count();
            let leaders = later.split_off(..count).unwrap_or_default();
            let (cast, around, rod) =
                (Cast { shape: &shape, step, margin }, shape.enclosure(), Rod::new(&shape));
            let mut probe =
                Moving { cast, around, rod, index, passing, contacts, leaders, first, until };
            self.search(
                Reach { step: Some(step), ..Reach::still(around, shape.radius + margin) },
                &mut probe,
            );
            (first, until) = (probe.first, probe.until);
        }
        first
    }
}

struct Moving<'a> {
    cast: Cast<'a>,
    around: Basis,
    rod: Option<Rod>,
    index: u32,
    passing: Passing<'a>,
    contacts: &'a [Contact],
    leaders: &'a [Leader],
    first: First,
    until: f64,
}

impl Moving<'_> {
    /// How far below a leader's plane a primitive may end and still be passed.
    #[inline(always)]
    fn lowest(&self, leader: &Leader) -> f64 {
        let is_clear =
            matches!(self.passing, Passing::Bumps(..)) && leader.contact.separation.gap > 0.0;
        if is_clear { f64::NEG_INFINITY } else { -leader.tolerance }
    }

    /// The times of a cast are compared as they are reported, and those of a slide as they are.
    #[inline(always)]
    fn key(&self, time: f64) -> f64 {
        if matches!(self.passing, Passing::Bumps(..)) { time } else { (time as f32).into() }
    }

    #[inline(never)]
    fn offer_time(&mut self, (object, primitive): Ids, other: &Shape<'_>, time: f64) {
        let ids = PairIds { object, primitive, part: 0, body_primitive: self.index };
        if time > self.until || self.contacts.binary_search_by_key(&ids, |own| own.ids).is_ok() {
            return;
        }
        if let Passing::Bumps(_, highest) = self.passing
            && self.leaders.iter().any(|own| (0.0..=highest).contains(&rise(own, other)))
        {
            self.first.has_passed_bump = true;
            return;
        }
        let time = time.min(1.0);
        if self.first.hit.is_none_or(|best| (self.key(time), ids) < (self.key(best.0), best.1)) {
            self.first.hit = Some((time, ids));
            self.until = match self.passing {
                Passing::Nothing if time == 0.0 => -1.0,
                _ => f64::from((time as f32).next_up()).min(END),
            };
        }
    }
}

/// How far a primitive reaches above a leader's plane.
fn rise(leader: &Leader, other: &Shape<'_>) -> f64 {
    other.extent(leader.contact.separation.normal) - leader.height
}

impl Probe for Moving<'_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.until
    }

    #[inline(never)]
    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        let is_level =
            |own: &Leader| (self.lowest(own)..=own.tolerance).contains(&rise(own, other));
        if self.until >= 0.0 && !self.leaders.iter().any(is_level) {
            self.offer_time(ids, other, self.cast.time(other, self.until));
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
        let (like, Cast { shape, step, margin }) = (triangles.a.x, self.cast);
        for own in self.leaders {
            let rise =
                triangles.extent(like.like3(own.contact.separation.normal)) - like.like(own.height);
            lanes &=
                !(like.like(self.lowest(own)).le(rise) & rise.le(like.like(own.tolerance))).bits();
        }
        if lanes == 0 {
            return;
        }
        let Some(rod) = &self.rod else {
            lanes &= !separation::from_box(
                s,
                triangles,
                &self.around,
                step * self.until,
                shape.radius + margin,
            );
            let all = Unpacked::new(triangles);
            return lanes_in(lanes).for_each(|lane| self.offer(ids(lane), &all.shape(lane)));
        };
        let start =
            RealLanes::from_f32(s, s.mask(lanes).select(s.splat(0.0), s.splat(f32::INFINITY)));
        let times = self.cast.rod_time(rod, triangles, start, self.until);
        lanes &= times.le(like.like(self.until)).bits();
        if lanes != 0 {
            let (all, times) = (Unpacked::new(triangles), times.to_array());
            for lane in lanes_in(lanes) {
                if times[lane] <= self.until {
                    self.offer_time(ids(lane), &all.shape(lane), times[lane]);
                }
            }
        }
    }
}
