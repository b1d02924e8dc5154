//! A body that glides along what it meets.
//!
//! Each round finds the contacts where it stands, and casts the nearest step to the wanted one that
//! closes on none of them. As all of them count at once, a wedge gives its crease and a corner gives
//! rest, with nothing to jitter between.

use super::Placed;
use super::cast::{BumpTolerance, CastSkips};
use super::contacts::Workspace;
use super::escape::Escape;
use super::part::{Against, is_solid};
use super::skin::{LEVERAGE, Skin, least_gap, representable};
use lanecast_bvh::filter::{Filter, Side};
use lanecast_core::{Error, Ray, SceneHit, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::half_spaces::{HalfSpace, project};

type V = Vec3<f64>;

/// After this many rounds it stays where it has got to.
const MOST_ROUNDS: usize = 32;
/// The most rounds in a row that may push the body out.
const MOST_PUSHES: usize = 6;
/// The most normals that a slide reports.
pub const MOST_NORMALS: usize = 4;

/// Where a slide ends.
#[derive(Clone, Copy, Debug, Default)]
pub struct SlideEnd {
    /// The body's position.
    pub position: V,
    /// The normals that turned or stopped it, the latest last.
    pub normals: [V; MOST_NORMALS],
    /// How many of `normals` are in use.
    pub count: usize,
    /// Whether it started in something, and found no way out.
    pub is_stuck: bool,
}

/// One try at a slide.
#[derive(Clone, Copy)]
struct SlideAttempt {
    slid: SlideEnd,
    /// The gap at its end is surely no less.
    sure_gap: f64,
    /// If it ended between surfaces that face each other, the least gap there.
    pinch: Option<f64>,
}

impl SlideEnd {
    fn note(&mut self, normal: V) {
        let is_same = |known: &V| known.dot(normal) > 1.0 - power_of_two(-20);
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
    pub fn slide(mut self, step: V, margin: f64, space: &mut Workspace) -> Result<SlideEnd, Error> {
        let skin = self.skin(margin);
        self.touching(skin.reach(), space)?;
        if skin.is_sunk(&space.contacts) {
            let Some(way) = self.way_out(skin, space)? else {
                return Ok(SlideEnd {
                    position: self.body.position,
                    is_stuck: true,
                    ..SlideEnd::default()
                });
            };
            self.body.position = representable(self.body.position + way);
            self.touching(self.skin(margin).reach(), space)?;
        }
        let starts_free = least_gap(&space.contacts) > 0.0;
        let mut glide = self.glide(step, margin, space)?;

        // A passage that is narrow only by rounding, or by less than the one that the body is in, looks
        // like a wedge. With a thinner skin it lets the body through, and a wedge still does not.
        if let Some(gap) = glide.pinch
            && let thinner = self.skin(gap.min(margin) - skin.give())
            && thinner.width < skin.width
        {
            self.touching(thinner.reach(), space)?;
            let second = self.glide(step, thinner.width, space)?;
            let gain = (second.slid.position - glide.slid.position).dot(step);
            let wedge_gain = LEVERAGE * (skin.width - thinner.width) * step.length();
            if gain > if second.pinch.is_some() { wedge_gain } else { 0.0 } {
                glide = second;
            }
        }
        let position = self.rounded_end(&glide, starts_free, space)?;
        Ok(SlideEnd { position, ..glide.slid })
    }

    pub(super) fn skin(&self, margin: f64) -> Skin {
        Skin::new(margin, self.body.position, self.size())
    }

    /// Moves in rounds, from a place whose contacts have been found.
    fn glide(mut self, step: V, margin: f64, space: &mut Workspace) -> Result<SlideAttempt, Error> {
        let mut glide = SlideAttempt { slid: SlideEnd::default(), sure_gap: 0.0, pinch: None };
        let mut left = 1.0;
        let mut pushes = 0;
        for round in 0..MOST_ROUNDS {
            let skin = self.skin(margin);
            if round > 0 {
                self.touching(skin.reach(), space)?;
            }
            let gap = least_gap(&space.contacts).min(skin.width);
            let sure_gap = match gap > 0.0 {
                true => skin.rounding.min(0.5 * gap),
                false => gap - 0.25 * skin.rounding,
            };
            // If the rounds run out, it has been going to and fro between two sides.
            glide = SlideAttempt { sure_gap, pinch: Some(gap), ..glide };
            let passing = |bump| CastSkips::Bumps(space, BumpTolerance { bump, sure_gap });

            if let Some(push) = skin.push(&space.contacts).filter(|_| pushes < MOST_PUSHES) {
                let hit = self.first_hit(push.step, skin.width, passing(0.0)).hit;
                self.body.position = self.body.position + push.step * hit.map_or(1.0, |hit| hit.0);
                pushes += 1;
                continue;
            }

            let length = step.length() * left;
            // Walls that face each other are parallel only to their rounding.
            let lean =
                (length * power_of_two(-16)).min(0.25 * skin.width).max(length * power_of_two(-48));
            let planes = space
                .contacts
                .iter()
                .map(|contact| HalfSpace { normal: contact.separation.normal, offset: 0.0 });
            let Some(free) = project(step * left, planes.clone(), lean) else { break };
            free.active().iter().for_each(|plane| glide.slid.note(plane.normal));
            let pinch = any_face_each_other(free.active()).then_some(gap);
            if free.point.length() <= length * power_of_two(-24) {
                glide.pinch = pinch;
                break;
            }

            let first = self.first_hit(free.point, skin.width, passing(0.5 * skin.width));
            let time = first.hit.map_or(1.0, |hit| hit.0);
            self.body.position = self.body.position + free.point * time;
            left *= 1.0 - time;
            pushes = 0;
            // One more round takes out what it has sunk by.
            let has_sunk = planes.clone().any(|plane| plane.violation(free.point) > skin.rounding);
            let has_grown = self.body.position.norm_max() * (2.0 * power_of_two(-23)) > skin.width;
            if first.hit.is_none() && !(first.has_passed_bump || has_sunk || has_grown) {
                glide.pinch = pinch;
                break;
            }
        }
        glide.slid.position = self.body.position;
        Ok(glide)
    }

    /// Where a glide from here ends, in `f32`. Where the gap may be too small for that rounding, it
    /// looks at each way to round, and stays here if none is clear.
    fn rounded_end(
        &self,
        glide: &SlideAttempt,
        starts_free: bool,
        space: &mut Workspace,
    ) -> Result<V, Error> {
        let end = glide.slid.position;
        let nearest = representable(end);
        if (nearest - end).length() < glide.sure_gap {
            return Ok(nearest);
        }
        let (exact, rounded) = (end.to_array(), nearest.rounded());
        for other_ways in 0..8 {
            let corner = [0, 1, 2].map(|i| match other_ways >> i & 1 {
                0 => rounded[i],
                _ if f64::from(rounded[i]) < exact[i] => rounded[i].next_up(),
                _ => rounded[i].next_down(),
            });
            let mut moved = *self;
            moved.body.position = representable(corner.into());
            moved.touching(0.0, space)?;
            let is_clear = match starts_free {
                true => least_gap(&space.contacts) > 0.0,
                false => !moved.skin(0.0).is_sunk(&space.contacts),
            };
            if is_clear {
                return Ok(moved.body.position);
            }
        }
        Ok(self.body.position)
    }

    /// The shortest move that frees it of the contacts that have been found, and of all else.
    fn way_out(&self, skin: Skin, space: &mut Workspace) -> Result<Option<V>, Error> {
        let by_gap = space.contacts.iter().map(|contact| contact.separation);
        let Some(deepest) = by_gap.min_by(|a, b| a.gap.total_cmp(&b.gap)) else { return Ok(None) };
        let (Some(bounds), depth) = (self.body.geometry.bounds(), -deepest.gap) else {
            return Ok(None);
        };
        let sides = Vec3::from(bounds.max) - bounds.min.into();
        let center = self.body.frame().cuboid(bounds.min.into(), bounds.max.into()).center;
        let escape = Escape {
            placed: *self,
            skin,
            counts: &|_| true,
            allows: &|way| Ok(!self.passes_through(center, way)),
            shortest: depth,
            short_enough: (depth + skin.reach()).max(sides.x.min(sides.y).min(sides.z) / 32.0),
            longest: depth + skin.reach() + 2.0 * self.diagonal(),
        };
        escape.search(V::default(), deepest.normal, space)
    }

    /// Whether a move takes the body's centre into a solid, or through the front of a face that the
    /// body is not already well through.
    fn passes_through(&self, center: V, way: V) -> bool {
        let Against::Scene(scene) = self.against else { return false };
        let ray = Ray::new((self.body.position + center).rounded(), way.rounded());
        let blocks = |hit: &SceneHit| {
            let normal = Vec3::from(scene.normal(&ray, hit));
            let height = -normal.dot(way) * f64::from(hit.crossing.t);
            let reach =
                self.body.shapes().map(|shape| shape.1.extent(-normal) + normal.dot(center));
            scene.get(hit.object).is_some_and(|object| is_solid(&object.geometry))
                || height > 0.5 * reach.fold(0.0, f64::max)
        };
        let fronts = Filter { side: Side::Front, ..self.options.filter };
        scene.closest_accepted(self.options.isa, ray.with_range(0.0, 1.0), fronts, &blocks).is_hit()
    }
}

fn any_face_each_other(planes: &[HalfSpace]) -> bool {
    let face = |a: &HalfSpace, b: &HalfSpace| a.normal.dot(b.normal) < -power_of_two(-10);
    planes.iter().any(|a| planes.iter().any(|b| face(a, b)))
}
