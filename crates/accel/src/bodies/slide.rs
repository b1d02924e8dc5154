//! A body that glides along what it meets.
//!
//! Each round finds the contacts where it stands, and casts the nearest step to the wanted one that
//! closes on none of them. As all of them count at once, a wedge gives its crease and a corner gives
//! rest, with nothing to jitter between.

use super::cast::Passing;
use super::{Placed, Workspace};
use lanecast_core::{Error, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::half_spaces::{HalfSpace, project};

type V = Vec3<f64>;

/// After this many rounds it stays where it has got to.
const MOST_ROUNDS: usize = 32;
/// Of those, this many may push it out in a row.
const MOST_PUSHES: usize = 6;
/// A push is at most this many times the depth that it undoes, which frees a wedge of 2°.
const LEVERAGE: f64 = 64.0;
/// The most normals that a slide reports.
pub const MOST_NORMALS: usize = 4;

/// Where a slide ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slid {
    /// The body's position.
    pub position: V,
    /// The normals that turned or stopped it, the latest last.
    pub normals: [V; MOST_NORMALS],
    /// How many of those there are.
    pub count: usize,
}

impl Slid {
    fn note(&mut self, normal: V) {
        let is_same = |own: &V| own.dot(normal) > 1.0 - power_of_two(-20);
        if self.normals[..self.count].iter().any(is_same) {
            return;
        } else if self.count == MOST_NORMALS {
            self.normals.rotate_left(1);
            self.count -= 1;
        }
        (self.normals[self.count], self.count) = (normal, self.count + 1);
    }
}

impl Placed<'_> {
    /// Gets out to a margin from what it is too near, and moves by as much of a step as it can.
    pub fn slide(mut self, step: V, margin: f64, space: &mut Workspace) -> Result<Slid, Error> {
        let (mut slid, mut left, mut pushes, size) = (Slid::default(), 1.0, 0, self.size());
        for _ in 0..MOST_ROUNDS {
            // The caller will round the position. That must neither end in an overlap nor cause a push.
            let rounding =
                (self.body.position.norm_max() + size) * power_of_two(-23) + power_of_two(-149);
            let skin = margin.max(3.0 * rounding);
            self.touching(skin + 2.0 * rounding, space)?;
            if let Some(push) = way_out(space, skin, rounding).filter(|_| pushes < MOST_PUSHES) {
                let hit = self.first_hit(push, skin, Passing::Bumps(space, 0.0)).hit;
                self.body.position = self.body.position + push * hit.map_or(1.0, |hit| hit.0);
                pushes += 1;
                continue;
            }

            let (wanted, length) = (step * left, step.length() * left);
            // Walls that face each other are parallel only to their rounding.
            let lean =
                (length * power_of_two(-16)).min(0.25 * skin).max(length * power_of_two(-48));
            let planes = space
                .contacts
                .iter()
                .map(|own| HalfSpace { normal: own.separation.normal, offset: 0.0 });
            let Some(free) = project(wanted, planes.clone(), lean) else { break };
            free.active().iter().for_each(|plane| slid.note(plane.normal));
            if free.point.length() <= length * power_of_two(-24) {
                break;
            }
            let first = self.first_hit(free.point, skin, Passing::Bumps(space, 0.5 * skin));
            let time = first.hit.map_or(1.0, |hit| hit.0);
            (self.body.position, left, pushes) =
                (self.body.position + free.point * time, left * (1.0 - time), 0);
            // One more round takes out what it has sunk by.
            let has_sunk = planes.clone().any(|own| own.violation(free.point) > rounding);
            let has_grown = self.body.position.norm_max() * (2.0 * power_of_two(-23)) > skin;
            if first.hit.is_none() && !(first.has_passed_bump || has_sunk || has_grown) {
                break;
            }
        }
        Ok(Slid { position: self.body.position, ..slid })
    }
}

/// The least move that restores the skin, unless none is needed. Where there is no room for the whole
/// skin, it restores a share.
fn way_out(space: &Workspace, skin: f64, rounding: f64) -> Option<V> {
    let depth = space.contacts.iter().fold(0.0, |most, own| (skin - own.separation.gap).max(most));
    if depth <= rounding {
        return None;
    }
    let push = [0.0, 0.5, 0.75, 0.875].into_iter().find_map(|given_up| {
        let planes = space.contacts.iter().map(|own| HalfSpace {
            normal: own.separation.normal,
            offset: skin - own.separation.gap - given_up * depth,
        });
        let push = project(V::default(), planes, rounding / 64.0)?.point;
        (push.length() <= LEVERAGE * depth).then_some(push)
    });
    push.filter(|push| push.length() > rounding)
}
