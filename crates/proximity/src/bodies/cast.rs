//! The first primitive that a moving body comes to.

use super::Placed;
use super::candidates::{CandidateVisitor, Ids, SearchVolume, Unpacked};
use super::contacts::Workspace;
use super::moving_faces::MovingFaces;
use lanecast_bvh::tree::Link;
use lanecast_core::{Error, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::segment::Rod;
use lanecast_scalar::narrow::{Basis, Cast, Shape};
use lanecast_scalar::real::Real;
use lanecast_scalar::seams::{Contact, Leader, MOST_LEADERS, PairIds};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Mask, Simd8, lanes_in, separation};
use std::cell::Cell;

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

/// The contacts that do not stop a cast.
#[derive(Clone, Copy)]
pub(super) enum CastSkips<'a> {
    /// Nothing. The search ends at anything that it starts in contact with.
    Nothing,
    /// The contacts that it starts in and does not close on, and the seams of their surfaces.
    Seams(&'a Workspace),
    /// As `Seams`, and also low bumps in those surfaces, as long as the body stays clear of them
    /// all.
    Bumps(&'a Workspace, BumpTolerance),
    /// For a mesh that starts in contact, what it comes no closer to: its least gap, and the rounding of that.
    NoCloser(f64, f64),
}

/// The bumps that a slide may pass over.
#[derive(Clone, Copy)]
pub(super) struct BumpTolerance {
    /// How far a bump may rise above a surface.
    pub bump: f64,
    /// The least gap that the body keeps from anything.
    pub sure_gap: f64,
}

/// The heights along a leader's normal at which a primitive may end, and be passed.
#[derive(Clone, Copy, Default)]
struct HeightRange {
    normal: Vec3<f64>,
    lowest: f64,
    highest: f64,
    highest_bump: f64,
}

impl HeightRange {
    fn new(leader: &Leader, cast: &Cast<'_>, passing: CastSkips<'_>) -> Self {
        let normal = leader.contact.separation.normal;
        let highest = leader.height + leader.tolerance;
        let CastSkips::Bumps(_, BumpTolerance { bump, sure_gap }) = passing else {
            let lowest = leader.height - leader.tolerance;
            return Self { normal, lowest, highest, highest_bump: f64::NEG_INFINITY };
        };
        let clear = lowest_height(cast, normal) - sure_gap;
        Self {
            normal,
            lowest: f64::NEG_INFINITY,
            highest: highest.min(clear),
            highest_bump: (leader.height + bump).min(clear),
        }
    }
}

/// The least height along a normal of any point of a shape, throughout its move.
fn lowest_height(cast: &Cast<'_>, normal: Vec3<f64>) -> f64 {
    normal.dot(cast.step).min(0.0) - cast.shape.extent(-normal)
}

/// The earliest contact that a cast has found so far.
#[derive(Clone, Copy, Default)]
pub(super) struct FirstContact {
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
        let first = self.first_hit(step, margin, CastSkips::Nothing).hit;
        if first.is_none_or(|(time, _)| time > 0.0) {
            return Ok(first.and_then(|hit| self.arrival(step, margin, hit)));
        } else if self.body.geometry.is_mesh() {
            let gap = self
                .clearance(f32::INFINITY, None)
                .map_or(0.0, |nearest| nearest.separation.gap as f32);
            let rounding = (self.body.position.norm1() + self.size()) * power_of_two(-21);
            let hit = self.first_hit(step, margin, CastSkips::NoCloser(gap.into(), rounding)).hit;
            return Ok(hit.and_then(|hit| self.arrival(step, margin, hit)));
        }
        Workspace::with(|space| {
            self.touching(margin, space)?;
            // A step along a slope was rounded, and may lean into it by that much.
            let least =
                step.norm1().min(self.body.position.norm1() + self.size()) * power_of_two(-22);
            let closes = |contact: &&Contact| contact.separation.normal.dot(step) < -least;
            if let Some(&contact) = space.contacts.iter().find(closes) {
                return Ok(Some(Arrival { time: 0.0, contact }));
            }
            let hit = self.first_hit(step, margin, CastSkips::Seams(space)).hit;
            Ok(hit.and_then(|hit| self.arrival(step, margin, hit)))
        })
    }

    /// About the farthest that it reaches from its position.
    pub(super) fn size(&self) -> f64 {
        let extent = |corner: [f32; 3]| Vec3::from(corner).norm_max();
        self.body.geometry.bounds().map_or(0.0, |aabb| extent(aabb.min).max(extent(aabb.max)))
    }

    /// The length of the diagonal of the body's box.
    pub(super) fn diagonal(&self) -> f64 {
        self.body
            .geometry
            .bounds()
            .map_or(0.0, |aabb| (Vec3::from(aabb.max) - aabb.min.into()).length())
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

    pub(super) fn first_hit(
        &self,
        step: Vec3<f64>,
        margin: f64,
        passing: CastSkips<'_>,
    ) -> FirstContact {
        let mut first = FirstContact::default();
        let until = Cell::new(END);
        let (contacts, mut later) = match passing {
            CastSkips::Nothing | CastSkips::NoCloser(..) => (&[][..], &[][..]),
            CastSkips::Seams(space) | CastSkips::Bumps(space, _) => {
                (&space.contacts[..], &space.leaders[..])
            }
        };
        let mut cast_shape = |index: u32, shape: Shape<'_>| {
            let count = later
                .iter()
                .take_while(|leader| leader.contact.ids.body_primitive == index)
                .count();
            let leaders = later.split_off(..count).unwrap_or_default();
            let (cast, around, rod) =
                (Cast { shape: &shape, step, margin }, shape.enclosure(), Rod::new(&shape));
            let mut levels = [HeightRange::default(); MOST_LEADERS];
            for (level, leader) in levels.iter_mut().zip(leaders) {
                *level = HeightRange::new(leader, &cast, passing);
            }
            let levels = &levels[..count];
            let mut probe = Moving {
                cast,
                around,
                rod,
                part: self.body.index,
                index,
                passing,
                contacts,
                levels,
                first,
                until: until.get(),
            };
            self.search(
                SearchVolume {
                    step: Some(step),
                    ..SearchVolume::still(around, shape.radius + margin)
                },
                &mut probe,
            );
            first = probe.first;
            until.set(probe.until);
        };
        match self.body.mesh_tree() {
            Some(tree) => {
                let faces = MovingFaces {
                    placed: self,
                    tree: tree.tree.view(),
                    step,
                    margin,
                    until: &until,
                };
                faces.visit(Link::ROOT, &mut |index| cast_shape(index, self.body.shape(index)));
            }
            None => self.body.shapes().for_each(|(index, shape)| cast_shape(index, shape)),
        }
        first
    }
}

struct Moving<'a> {
    cast: Cast<'a>,
    around: Basis,
    rod: Option<Rod>,
    part: u32,
    index: u32,
    passing: CastSkips<'a>,
    contacts: &'a [Contact],
    levels: &'a [HeightRange],
    first: FirstContact,
    until: f64,
}

impl Moving<'_> {
    /// The times of a cast are compared as they are reported, and those of a slide as they are.
    #[inline(always)]
    fn key(&self, time: f64) -> f64 {
        if matches!(self.passing, CastSkips::Bumps(..)) { time } else { (time as f32).into() }
    }

    #[inline(never)]
    fn offer_time(&mut self, (object, primitive): Ids, other: &Shape<'_>, mut time: f64) {
        let ids = PairIds { object, primitive, part: self.part, body_primitive: self.index };
        if time > self.until {
            return;
        } else if let CastSkips::NoCloser(gap, rounding) = self.passing
            && !self.cast.comes_closer(other, gap, rounding)
        {
            return;
        }
        let is_bump = |level: &HeightRange| other.extent(level.normal) <= level.highest_bump;
        if let Ok(index) = self.contacts.binary_search_by_key(&ids, |contact| contact.ids) {
            time = self.time_to_close(&self.contacts[index], other);
        } else if self.levels.iter().any(is_bump) {
            self.first.has_passed_bump = true;
            return;
        }
        if time > self.until {
            return;
        }
        let time = time.min(1.0);
        if self.first.hit.is_none_or(|best| (self.key(time), ids) < (self.key(best.0), best.1)) {
            self.first.hit = Some((time, ids));
            self.until = match self.passing {
                CastSkips::Nothing if time == 0.0 => -1.0,
                _ => f64::from((time as f32).next_up()).min(END),
            };
        }
    }

    /// When it gets too near to a primitive that it starts in contact with. Only a slide does.
    fn time_to_close(&self, contact: &Contact, other: &Shape<'_>) -> f64 {
        let normal = contact.separation.normal;
        match self.passing {
            CastSkips::Bumps(_, BumpTolerance { sure_gap, .. })
                if lowest_height(&self.cast, normal) - other.extent(normal) < sure_gap =>
            {
                let time = Cast { margin: sure_gap.max(0.0), ..self.cast }.time(other, self.until);
                // A cast tells nothing of what it already touches. The slide then checks its end.
                if time > 0.0 { time } else { f64::INFINITY }
            }
            _ => f64::INFINITY,
        }
    }
}

impl CandidateVisitor for Moving<'_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.until
    }

    #[inline(never)]
    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        let is_level = |level: &HeightRange| {
            (level.lowest..=level.highest).contains(&other.extent(level.normal))
        };
        if self.until >= 0.0 && !self.levels.iter().any(is_level) {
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
        for level in self.levels {
            let top = triangles.extent(like.like3(level.normal));
            lanes &= !(like.like(level.lowest).le(top) & top.le(like.like(level.highest))).bits();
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
