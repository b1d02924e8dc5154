//! The contact that frees two pieces of which one is a concave, closed mesh.

use super::Placed;
use super::connected_part::ConnectedPart;
use super::contacts::Workspace;
use super::escape::Escape;
use super::nearby::Limit;
use super::part::{Against, Obstacle, convex, is_solid};
use lanecast_core::{Error, Vec3};
use lanecast_scalar::narrow::{Frame, Separation, Want};
use lanecast_scalar::seams::{Contact, PairIds};

type V = Vec3<f64>;

/// A piece of a body, and one of an object.
#[derive(Clone, Copy)]
pub(super) struct SolidPair<'a> {
    /// They name the first primitive of each.
    pub ids: PairIds,
    pub obstacle: Obstacle<'a>,
    pub body: ConnectedPart<'a>,
    pub scene: ConnectedPart<'a>,
}

impl<'a> SolidPair<'a> {
    pub fn is_solid(&self) -> bool {
        self.body.is_closed_mesh() || self.scene.is_closed_mesh()
    }

    /// The shortest move that a search finds to free them, and where they then touch.
    pub fn contact(mut self, placed: &Placed<'a>) -> Result<Option<Contact>, Error> {
        let mut placed = *placed;
        if let Some(geometry) = self.scene.hull()? {
            self.obstacle = Obstacle { geometry, tree: None, ..self.obstacle };
            self.scene = ConnectedPart::of(geometry, 0)?;
            placed.against = Against::One(self.obstacle);
        }
        let counts = |ids: PairIds| {
            ids.object == self.ids.object
                && self.scene.has(ids.primitive)
                && self.body.has(ids.body_primitive)
        };
        let Some(nearest) = deepest(&placed, &counts) else { return Ok(None) };
        let guess = self.guess(&placed, &nearest)?;
        let shortest = guess.length().max(-nearest.gap);
        let skin = placed.skin(0.0);
        let frames = self.frames(&placed);
        let (body_side, other) =
            (self.body.inner_point(&frames[0])?, self.scene.inner_point(&frames[1])?);
        // Whether one is inside the other after a move that leaves their surfaces apart.
        let is_nested = |way: V| -> Result<bool, Error> {
            Ok(self.scene_holds(&placed, body_side + way)?
                || self.body_holds(&placed, other - way)?)
        };
        let escape = Escape {
            placed,
            skin,
            counts: &counts,
            allows: &|way| Ok(!is_nested(way)?),
            shortest,
            short_enough: 1.25 * shortest + skin.reach(),
            longest: self.body.diameter(&frames[0])
                + self.scene.diameter(&frames[1])
                + skin.reach(),
        };
        let axis =
            if nearest.normal.norm1() > 0.0 { nearest.normal } else { V::new(0.0, 0.0, 1.0) };
        Workspace::with(|space| {
            let Some(way) = escape.search(guess, axis, space)? else { return Ok(None) };
            let way = escape.pull_back(way, space)?;
            let way = escape.gather_at(way, skin.reach() + 0.25 * way.length(), space)?;
            // The search kept a gap, and rounded each position.
            let exact = escape.nearest_way(way, 0.0, &space.contacts);
            let exact =
                exact.filter(|&found| (found - way).length() <= 16.0 * skin.width).unwrap_or(way);
            let gap = |contact: &&Contact| {
                contact.separation.gap + contact.separation.normal.dot(exact - way)
            };
            let last = space.contacts.iter().min_by(|a, b| gap(a).total_cmp(&gap(b)));
            Ok(last.map(|Contact { separation: last, .. }| {
                let depth = exact.length();
                let normal = if depth > 0.0 { exact * (1.0 / depth) } else { last.normal };
                let separation = Separation { gap: -depth, normal, point: last.point + way };
                Contact { ids: self.ids, separation }
            }))
        })
    }

    /// The frames of the body and of the object.
    fn frames(&self, placed: &Placed<'_>) -> [Frame; 2] {
        [placed.body.frame(), Frame::of_object(self.obstacle.map, placed.body.position)]
    }

    /// Whether the object's piece holds a point, which is measured from the body's position.
    fn scene_holds(&self, placed: &Placed<'_>, point: V) -> Result<bool, Error> {
        let point = placed.body.position + point;
        self.scene.holds(self.obstacle.map.map_or(point, |map| map.local_point(point)))
    }

    /// Whether the body's piece holds a point, which is measured from the body's position.
    fn body_holds(&self, placed: &Placed<'_>, point: V) -> Result<bool, Error> {
        placed.body.map().map_or(Ok(false), |map| self.body.holds(map.local_step(point)))
    }

    /// If the centre of a convex side is inside the other, the nearest face pushes it further in. The
    /// way out is then through that face.
    fn guess(&self, placed: &Placed<'_>, nearest: &Separation) -> Result<V, Error> {
        let ([body_side, other], normal) = (self.frames(placed), nearest.normal);
        let body_side = convex(self.body.geometry, self.body.first, &body_side);
        let other = convex(self.scene.geometry, self.scene.first, &other);
        let length = if is_solid(self.body.geometry)
            && self.scene_holds(placed, body_side.enclosure().center)?
        {
            body_side.extent(normal) - normal.dot(nearest.point)
        } else if is_solid(self.scene.geometry)
            && self.body_holds(placed, other.enclosure().center)?
        {
            other.extent(-normal) + normal.dot(nearest.flipped().point)
        } else {
            0.0
        };
        Ok(normal * -length)
    }
}

/// Of some pairs of primitives, the one with the least gap.
fn deepest(placed: &Placed<'_>, counts: &dyn Fn(PairIds) -> bool) -> Option<Separation> {
    let mut best: Option<Contact> = None;
    let key = |contact: &Contact| (contact.separation.gap, contact.ids);
    placed.each_nearby(Limit::new(f64::MAX), Want::Depth, &mut |found| {
        if counts(found.ids) && best.is_none_or(|best| key(found) < key(&best)) {
            best = Some(*found);
        }
        Limit::new(best.map_or(f64::MAX, |best| best.separation.gap.max(0.0)))
    });
    best.map(|best| best.separation)
}
