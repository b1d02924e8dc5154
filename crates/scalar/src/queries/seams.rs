//! Contacts at seams.
//!
//! A body that rests on one face of a floor is also near the edges of the next, whose normals lean.
//! If a primitive lies behind the plane of a deeper contact and touches that plane, the deeper normal
//! frees the body of both, and it takes that. This needs no list of neighbours, so it also holds
//! across cracks, T-junctions and separate objects.

use crate::narrow::{Core, Separation, Shape, separation_along};
use crate::{body::Body, exact::power_of_two};
use lanecast_core::Vec3;
use std::hint::select_unpredictable;

type V = Vec3<f64>;

/// Only this many contacts of one convex body, the deepest, lend their normals.
pub const MOST_LEADERS: usize = 16;
/// Faces at a smaller angle are one floor.
const PARALLEL: f64 = power_of_two(-10);

/// A primitive of a body and one of a scene. The fields are in the order that breaks ties.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "the fields are the indices")]
pub struct PairIds {
    pub object: u32,
    pub primitive: u32,
    pub part: u32,
    pub body_primitive: u32,
}

/// How a pair of primitives stands, seen from the body's position.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the types name the fields")]
pub struct Contact {
    pub ids: PairIds,
    pub separation: Separation,
}

/// Whether mending changed a normal by enough to show once it is rounded.
#[inline]
pub fn has_turned(before: &Separation, after: &Separation) -> bool {
    (before.normal - after.normal).norm1() > 1e-8
}

/// The plane of a contact that lends its normal.
#[derive(Clone, Copy, Debug)]
pub struct Leader {
    /// The contact.
    pub contact: Contact,
    /// Its place among the contacts.
    index: usize,
    /// What it was before it was mended.
    own: Separation,
    /// The plane's distance from the body's position, along the normal.
    pub height: f64,
    /// How far the rounding of vertices may put a floor off it.
    pub tolerance: f64,
    /// The unit normal of its primitive, if that is a triangle that the body's core passes through.
    pierced: Option<V>,
    /// That of a triangle that is as deep, if the contact's is nearly the same. The normal of a sliver
    /// of overlap leans a little.
    face: Option<V>,
}

impl Leader {
    /// Whether a point lies in its plane.
    #[inline(always)]
    fn holds(&self, point: V) -> bool {
        let lead = &self.contact.separation;
        (lead.normal.dot(point) - self.height).abs()
            <= self.tolerance + PARALLEL * (point - lead.point).norm1()
    }

    /// Whether a shape that reaches this far along its normal ends at its plane.
    #[inline(always)]
    fn bounds(&self, extent: f64) -> bool {
        (extent - self.height).abs() <= self.tolerance
    }
}

/// The contacts of one convex body.
pub struct Seams<'b, F> {
    body: &'b Shape<'b>,
    position: V,
    shape_of: F,
}

impl<'a, 'b, F: Fn(usize) -> Option<Shape<'a>>> Seams<'b, F> {
    /// The body is seen from its position in the scene. `shape_of` gives the scene's primitive of the
    /// contact at an index, seen from there too.
    pub fn new(body: &'b Shape<'b>, position: V, shape_of: F) -> Self {
        Self { body, position, shape_of }
    }

    /// Mends the normals of contacts that are sorted by gap, and adds those that lead to a list.
    /// `followed` is working memory, with a `None` for each contact.
    pub fn mend(
        &self,
        contacts: &mut [Contact],
        leaders: &mut Vec<Leader>,
        followed: &mut [Option<Separation>],
    ) {
        // A contact keeps the first leader that it finds, unless one is removed after that.
        let (first, width, mut settled) = (leaders.len(), self.width(), 0);
        for (index, contact) in contacts.iter().enumerate() {
            followed[index] = self.follow(index, contact, &leaders[first..]);
            if followed[index].is_some() {
                continue;
            } else if leaders.len() - first == MOST_LEADERS {
                break;
            }
            let Some(new) = self.leader(index, contacts, &leaders[first..], width) else {
                continue;
            };
            // Equal gaps are in no useful order, so an earlier one may have to follow this.
            let gap = new.contact.separation.gap - 2.0 * new.tolerance;
            for i in (first..leaders.len()).rev() {
                let Leader { contact: old, index: own, .. } = &leaders[i];
                if old.separation.gap >= gap && self.follow(*own, old, &[new]).is_some() {
                    leaders.remove(i);
                    settled = index;
                }
            }
            leaders.push(new);
        }
        for (index, contact) in contacts.iter_mut().enumerate() {
            let all = &leaders[first..];
            let mended = followed[index].filter(|_| index >= settled).or_else(|| {
                match all.iter().find(|leader| leader.index == index) {
                    Some(leader) => Some(leader.contact.separation),
                    None => self.follow(index, contact, all),
                }
            });
            contact.separation = mended.unwrap_or(contact.separation);
        }
    }

    /// Gives a contact whose normal was mended the point and the depth that go with that normal. `own`
    /// is what it was before. One that the body would not come to within `margin` repeats its leader.
    pub fn remeasure(
        &self,
        (index, contact): (usize, &mut Contact),
        own: &Separation,
        leaders: &[Leader],
        margin: f64,
    ) {
        let normal = contact.separation.normal;
        let each = leaders.iter().map(|own| (own.contact.separation.normal.dot(normal), own));
        let Some((_, leader)) = each.reduce(|a, b| select_unpredictable(b.0 > a.0, b, a)) else {
            return;
        };
        let along = |index, own: &Separation| {
            let shape = (self.shape_of)(index)?;
            separation_along([self.body, &shape], own, normal, margin, leader.tolerance)
        };
        let repeated = || {
            let own = leader.pierced.and_then(|_| along(leader.index, &leader.own));
            own.unwrap_or(leader.contact.separation)
        };
        contact.separation = along(index, own).unwrap_or_else(repeated);
    }

    fn width(&self) -> f64 {
        self.body.enclosure().half_extents().norm_max() + self.body.radius
    }

    /// Whether the cores overlap, so that the contact's point says little.
    fn is_deep(&self, contact: &Contact) -> bool {
        contact.separation.gap <= -self.body.radius
    }

    fn leader(
        &self,
        index: usize,
        all: &[Contact],
        earlier: &[Leader],
        width: f64,
    ) -> Option<Leader> {
        let mut contact = all[index];
        let (shape, found) = ((self.shape_of)(index)?, contact.separation);
        let around = shape.enclosure();
        let reach = around.center.abs() + around.half_extents();
        let tolerance = |normal: V| {
            let rounding = normal.abs().dot(self.position.abs() + reach) * power_of_two(-20);
            let width = width + found.gap.max(0.0);
            (rounding + (reach.norm1() + width) * power_of_two(-32)).min(width * power_of_two(-7))
        };
        let (face, mut own) = (face_normal(&shape), tolerance(found.normal));
        // These are mostly few, and next to it.
        let is_as_deep =
            |other: &&Contact| (found.gap - own..=found.gap + own).contains(&other.separation.gap);
        let as_deep = index - all[..index].iter().rev().take_while(is_as_deep).count()
            ..index + all[index..].iter().take_while(is_as_deep).count();
        let face_like = |other: usize, normal: V| match other == index {
            true => turned_like(face?, normal),
            false => turned_like(face_normal(&(self.shape_of)(other)?)?, normal),
        };

        // A thin core may pass through a crack, and touch neither side.
        let crack = if self.body.radius > own { own } else { 0.0 };
        let pierced = face.filter(|_| found.gap - crack <= -self.body.radius);
        if let Some(face) = pierced.filter(|&face| !is_parallel(found.normal, face)) {
            let room = tolerance(face);
            let is_in_plane = |old: &Leader| {
                old.pierced.is_some_and(|own| is_parallel(own, face))
                    && face.dot(old.contact.separation.point - found.point).abs()
                        <= room + PARALLEL * width
            };
            // As the side of a tile is, by the tile's top.
            let is_covered_by = |other: usize| {
                let Separation { normal, point, .. } = all[other].separation;
                (shape.extent(normal) - normal.dot(point)).abs() <= tolerance(normal)
                    && face_like(other, normal).is_some()
            };
            if !earlier.iter().any(is_in_plane)
                && self.goes_on(&contact, face, all, [width, room])
                && !as_deep.clone().any(is_covered_by)
            {
                let [up, down] = [face, -face].map(|normal| self.along(normal, found.point));
                (contact.separation, own) = (if up.gap >= down.gap { up } else { down }, room);
            }
        }
        let Separation { normal, point, .. } = contact.separation;
        let face = face
            .and_then(|face| turned_like(face, normal))
            .or_else(|| as_deep.clone().find_map(|other| face_like(other, normal)));
        Some(Leader {
            contact,
            index,
            own: found,
            height: normal.dot(point),
            tolerance: own,
            pierced,
            face,
        })
    }

    /// Whether another triangle continues a contact's face where its normal leads. Sideways is then no way out.
    fn goes_on(
        &self,
        contact: &Contact,
        face: V,
        all: &[Contact],
        [width, tolerance]: [f64; 2],
    ) -> bool {
        let aside = face.cross(contact.separation.normal.cross(face));
        let beyond = contact.separation.point + aside * (width * power_of_two(-7) / aside.length());
        all.iter().enumerate().any(|(index, other)| {
            let step = other.separation.point - beyond;
            let room = tolerance + PARALLEL * (step.norm1() + PARALLEL * width);
            let is_near = other.ids != contact.ids && face.dot(step).abs() <= 2.0 * room;
            let shape = is_near.then(|| (self.shape_of)(index)).flatten();
            let Some(shape @ Shape { core: Core::Triangle(own), .. }) = shape else { return false };
            face_normal(&shape).is_some_and(|own| is_parallel(own, face))
                && own.nearest(beyond).square().sqrt() <= tolerance + PARALLEL * PARALLEL * width
        })
    }

    /// The body's separation from a plane.
    fn along(&self, normal: V, point: V) -> Separation {
        Separation { gap: -self.body.extent(-normal) - normal.dot(point), normal, point }
    }

    /// What a contact becomes, if it is at a seam of a leader's surface. The first such leader counts.
    #[inline(always)]
    fn follow(&self, index: usize, contact: &Contact, leaders: &[Leader]) -> Option<Separation> {
        let (own, first) = (contact.separation, leaders.first()?);
        if own.normal == first.contact.separation.normal && first.holds(own.point) {
            return Some(own);
        }
        let shape = (self.shape_of)(index)?;
        // Nearly every leader fails this test, so it has no branches to mispredict.
        let may_follow = |leader: &&Leader| match &shape.core {
            Core::Triangle(triangle) => {
                leader.holds(own.point)
                    | leader.bounds(triangle.extent(leader.contact.separation.normal))
            }
            _ => true,
        };
        leaders
            .iter()
            .filter(may_follow)
            .find_map(|leader| self.follow_one((contact, &shape), leader))
    }

    #[inline(always)]
    fn follow_one(
        &self,
        (contact, shape): (&Contact, &Shape<'_>),
        leader: &Leader,
    ) -> Option<Separation> {
        let (own, lead) = (contact.separation, leader.contact.separation);
        let is_in_plane = leader.holds(own.point);
        if is_in_plane && own.normal == lead.normal {
            return Some(own);
        } else if !is_in_plane
            && lead.normal.dot(own.point) > leader.height
            && !self.is_deep(contact)
        {
            return None;
        }
        let mended = if leader.bounds(shape.extent(lead.normal)) {
            Separation { point: own.point, ..lead }
        } else if is_in_plane {
            // A face that is much larger than the leader's strays from its plane by rounding alone.
            let own_face = face_normal(shape).and_then(|face| turned_like(face, lead.normal));
            let ends_at =
                |face: &V| (shape.extent(*face) - face.dot(lead.point)).abs() <= leader.tolerance;
            self.along(own_face.or_else(|| leader.face.filter(ends_at))?, own.point)
        } else {
            return None;
        };
        // Only an overlap must be undone by the depth along the normal.
        Some(Separation {
            gap: if own.gap < 0.0 { mended.gap.min(own.gap) } else { own.gap },
            ..mended
        })
    }
}

#[inline(always)]
fn face_normal(shape: &Shape<'_>) -> Option<V> {
    let Core::Triangle(triangle) = shape.core else { return None };
    let (normal, square) = triangle.normal();
    (square > 0.0).then(|| normal.map(|x| x / square.sqrt()))
}

/// A face's normal, on the side of another, if the two are parallel.
#[inline]
fn turned_like(face: V, normal: V) -> Option<V> {
    is_parallel(face, normal).then(|| face * face.dot(normal).signum())
}

#[inline]
fn is_parallel(a: V, b: V) -> bool {
    a.cross(b).norm1() <= PARALLEL
}
