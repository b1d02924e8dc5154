//! The shortest move that frees a body from what it is sunk in.
//!
//! The planes of the contacts give that move for a shallow overlap. They do not for a deep one: each
//! tile of a floor pushes into the next, and a floor and a beam push against each other. So the search
//! also starts from points on ever larger spheres, and pulls each free place back towards the start.

use super::Placed;
use super::contacts::Workspace;
use super::skin::{Skin, least_gap, representable};
use lanecast_core::{Error, Vec3};
use lanecast_scalar::half_spaces::{HalfSpace, project};
use lanecast_scalar::real::perpendicular;
use lanecast_scalar::seams::{Contact, PairIds};

type V = Vec3<f64>;

/// The most pushes from one starting point.
const MOST_PUSHES: usize = 6;
/// The most steps in pulling one place back.
const MOST_PULLS: usize = 24;
/// The ratio of each sphere's radius to that of the one before.
const GROWTH: f64 = 1.5;
/// No sphere is smaller than this share of the body.
const SMALLEST_SPHERE: f64 = 1.0 / 512.0;
/// Of the free places from one sphere, this many of the nearest are pulled back.
const PULLED: usize = 4;
/// The points on each sphere: towards the faces, edges and corners of a cube.
const DIRECTIONS: usize = 26;

/// A search for a way out. Each move is measured from where the body is placed.
pub(super) struct Escape<'a, 'b> {
    pub placed: Placed<'a>,
    /// The gap that it leaves where there is room.
    pub skin: Skin,
    /// The pairs that it must be freed of.
    pub counts: &'b dyn Fn(PairIds) -> bool,
    /// Whether a move that ends clear of those is a way out.
    pub allows: &'b dyn Fn(V) -> Result<bool, Error>,
    /// No way out is shorter.
    pub shortest: f64,
    /// A way out that is no longer than this needs no search for another.
    pub short_enough: f64,
    /// The longest move that the search tries.
    pub longest: f64,
}

impl Escape<'_, '_> {
    /// The shortest way that it finds. It first tries from `guess`, and its spheres have a pole on the
    /// unit vector `axis`.
    pub fn search(&self, guess: V, axis: V, space: &mut Workspace) -> Result<Option<V>, Error> {
        let mut best = self.push_out(guess, space)?;
        if let Some(way) = best {
            if way.length() <= self.short_enough {
                return Ok(best);
            }
            best = Some(self.pull_back(way, space)?);
        }
        let length = |way: Option<V>| way.map_or(f64::INFINITY, V::length);
        let mut radius =
            (self.shortest + self.skin.width).max(self.placed.diagonal() * SMALLEST_SPHERE);
        while radius < length(best).min(GROWTH * self.longest) && length(best) > self.short_enough {
            let mut found = [None; DIRECTIONS];
            for (found, direction) in found.iter_mut().zip(directions(axis)) {
                *found = self.push_out(direction * radius, space)?;
            }
            found.sort_by(|&a, &b| length(a).total_cmp(&length(b)));
            for &way in found.iter().flatten().take(PULLED) {
                let pulled = self.pull_back(way, space)?;
                if pulled.length() < length(best) - self.skin.rounding {
                    best = Some(pulled);
                }
            }
            radius *= GROWTH;
        }
        Ok(best.filter(|way| way.length() <= self.longest))
    }

    /// Finds the contacts within some reach of where a move leads. Returns that move, rounded as the
    /// position is.
    pub fn gather_at(&self, way: V, reach: f64, space: &mut Workspace) -> Result<V, Error> {
        let mut moved = self.placed;
        moved.body.position = representable(self.placed.body.position + way);
        moved.touching_where(reach, self.counts, space)?;
        Ok(moved.body.position - self.placed.body.position)
    }

    /// A way out that ends near where a move does, if the contacts there lead to one.
    fn push_out(&self, mut way: V, space: &mut Workspace) -> Result<Option<V>, Error> {
        for pushes in 0..=MOST_PUSHES {
            way = self.gather_at(way, self.skin.reach(), space)?;
            match self.skin.push(&space.contacts) {
                Some(push) if pushes < MOST_PUSHES && push.gap >= -self.skin.rounding => {
                    way = way + push.step;
                }
                _ => break,
            }
        }
        let is_out = !self.skin.is_sunk(&space.contacts) && (self.allows)(way)?;
        Ok(is_out.then_some(way))
    }

    /// Shortens a way out. Each step stays in front of the planes of all that is within its reach.
    pub fn pull_back(&self, free: V, space: &mut Workspace) -> Result<V, Error> {
        let mut best = free;
        let mut way = free;
        for _ in 0..MOST_PULLS {
            let stride = 0.25 * way.length();
            way = self.gather_at(way, self.skin.width + stride, space)?;
            if self.skin.is_sunk(&space.contacts) {
                break;
            }
            best = way;
            let kept = least_gap(&space.contacts).min(self.skin.width);
            let Some(nearest) = self.nearest_way(way, kept, &space.contacts) else { break };
            let step = nearest - way;
            if step.length() <= 2.0 * self.skin.rounding {
                break;
            }
            way = way + step * (stride / step.length()).min(1.0);
        }
        Ok(if (self.allows)(best)? { best } else { free })
    }

    /// The shortest move that leaves a gap from the planes of the contacts at the end of `way`.
    pub fn nearest_way(&self, way: V, gap: f64, contacts: &[Contact]) -> Option<V> {
        let planes = contacts.iter().map(|Contact { separation, .. }| HalfSpace {
            normal: separation.normal,
            offset: separation.normal.dot(way) + gap - separation.gap,
        });
        Some(project(V::default(), planes, self.skin.rounding / 64.0)?.point)
    }
}

fn directions(axis: V) -> impl Iterator<Item = V> {
    let side = perpendicular(axis);
    let third = axis.cross(side);
    (1..=DIRECTIONS)
        .map(towards_cube)
        .map(move |V { x, y, z }| (axis * x + side * y + third * z).normalized())
}

/// From 1 to 26, the middles of the faces and edges of a cube, and its corners.
pub(super) fn towards_cube(index: usize) -> V {
    Vec3::new(index, index / 3, index / 9).map(|digit| [0.0, 1.0, -1.0][digit % 3])
}
