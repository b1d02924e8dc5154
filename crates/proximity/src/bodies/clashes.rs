//! Whether two objects of one scene clash, where, how deeply, and of what kind that is.

use super::Placed;
use super::part::{Obstacle, has_many_shapes};
use super::penetration::Meeting;
use super::rounding::Rounding;
use crate::pieces::pieces_of;
use lanecast_bvh::geometry::SharedGeometry;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{ClashKind, Error, Quality, memory};
use lanecast_simd::Isa;
use std::sync::OnceLock;

/// Each piece of a body is tested by itself, so an object with more is not the body if it can be helped.
const FEW_PIECES: usize = 16;

/// Two objects, the one with the lower id first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clash {
    /// The ids of the two objects.
    pub objects: [u32; 2],
    /// A primitive of each.
    pub primitives: [u32; 2],
    /// Zero unless they are near.
    pub distance: f32,
    /// Minus the distance, if they are near.
    pub depth: f32,
    /// The nearest point of each.
    pub points: [[f32; 3]; 2],
    /// Whether they do not touch, and a piece of one is wholly inside the other.
    pub is_nested: bool,
    /// How they stand to each other.
    pub kind: ClashKind,
}

/// Where a body and another object meet. The body's entries come first.
#[derive(Clone, Copy)]
pub struct Witness {
    /// A primitive of each.
    pub primitives: [u32; 2],
    /// A point of each, in the scene's frame.
    pub points: [[f32; 3]; 2],
    /// Between those.
    pub distance: f32,
    /// The points are one, on a piece that is wholly inside the other.
    pub is_nested: bool,
}

/// Two objects, of which the first is placed against the second.
pub struct ClashPair<'a> {
    /// The body, and the other.
    pub sides: [Obstacle<'a>; 2],
    options: WalkOptions<'a>,
    rounding: f32,
}

impl<'a> ClashPair<'a> {
    /// From two objects in the order of their ids. Two of planes are no pair.
    pub fn new(
        [first, second]: [Obstacle<'a>; 2],
        options: WalkOptions<'a>,
    ) -> Result<Option<Self>, Error> {
        // Ties go to the lowest primitive of the one that is not the body.
        let sides = match [piece_count(first.geometry)?, piece_count(second.geometry)?] {
            [None, None] => return Ok(None),
            [Some(few), Some(many)] if many > few.max(FEW_PIECES) => [first, second],
            [_, None] => [first, second],
            _ => [second, first],
        };
        let rounding = Rounding::of(&first).with(Rounding::of(&second)) as f32;
        Ok(Some(Self { sides, options, rounding }))
    }

    /// Their ids, the lower first.
    pub fn objects(&self) -> [u32; 2] {
        let [body, other] = self.sides.map(|side| side.id);
        [body.min(other), body.max(other)]
    }

    /// The widest gap that is a clash.
    pub fn reach(&self, margin: f32) -> f32 {
        margin.max(self.rounding)
    }

    /// Gives the clash at a witness its kind and its depth.
    pub fn judge(&self, mut witness: Witness, tolerance: f32) -> Result<Clash, Error> {
        let [body, other] = self.sides;
        let is_near = witness.distance > self.rounding;
        let meeting = |body, other| {
            Meeting::new(
                Placed::pair(body, other, self.options),
                [body, other],
                self.rounding.into(),
                tolerance,
            )
        };
        let forward = meeting(body, other);
        let depth = if is_near { -f64::from(witness.distance) } else { forward.depth()? };
        let has_bounds = other.geometry.bounds().is_some();
        let kind = if witness.distance <= self.rounding + tolerance
            && forward.lies_on()
            && meeting(other, body).lies_on()
        {
            ClashKind::Duplicate
        } else if is_near {
            ClashKind::Near
        } else if depth > 0.0
            && has_bounds
            && (forward.lies_in()? || meeting(other, body).lies_in()?)
        {
            ClashKind::Inside
        } else if depth > forward.allowed {
            ClashKind::Overlap
        } else {
            ClashKind::Touch
        };
        if !is_near {
            (witness.distance, witness.points[0]) = (0.0, witness.points[1]);
        }
        let Witness { mut primitives, mut points, distance, is_nested } = witness;
        if body.id > other.id {
            primitives.reverse();
            points.reverse();
        }
        let objects = self.objects();
        Ok(Clash { objects, primitives, distance, depth: depth as f32, points, is_nested, kind })
    }

    /// Whether they clash.
    pub fn clashes(&self, margin: f32) -> Result<bool, Error> {
        let placed = self.placed();
        Ok(placed.collides(self.reach(margin)) || placed.nested()?.is_some())
    }

    /// Where they clash, if they do. They may be known to be within the margin.
    pub fn witness(&self, margin: f32, is_within: bool) -> Result<Option<Witness>, Error> {
        let placed = self.placed();
        let nearest = placed.witness(self.reach(margin), is_within);
        if nearest.is_none_or(|contact| contact.separation.gap as f32 > 0.0)
            && let Some(nested) = placed.nested()?
        {
            let (primitives, points) =
                ([nested.body_primitive, nested.ids.1], [nested.point.rounded(); 2]);
            return Ok(Some(Witness { primitives, points, distance: 0.0, is_nested: true }));
        }
        Ok(nearest.map(|contact| Witness {
            primitives: [contact.ids.body_primitive, contact.ids.primitive],
            points: [contact.separation.flipped(), contact.separation]
                .map(|side| (placed.body.position + side.point).rounded()),
            distance: contact.separation.gap as f32 + 0.0,
            is_nested: false,
        }))
    }

    fn placed(&self) -> Placed<'a> {
        Placed::pair(self.sides[0], self.sides[1], self.options)
    }
}

/// None for planes.
fn piece_count(geometry: &SharedGeometry) -> Result<Option<usize>, Error> {
    Ok(match geometry.primitives.kind() {
        None => None,
        Some(_) if geometry.is_mesh() => Some(pieces_of(geometry)?.all.len()),
        Some(_) => Some(super::part::convex_count(geometry) as usize),
    })
}

/// The objects of a scene, ready to be tested in pairs.
pub struct Clashes<'a> {
    options: WalkOptions<'a>,
    /// In the order of their ids.
    pub objects: Vec<Obstacle<'a>>,
    /// An object that is only in the scene's shared tree gets its own from the first pair that needs it.
    trees: Vec<OnceLock<Result<(), Error>>>,
}

impl<'a> Clashes<'a> {
    /// Takes those that the filter passes, and that are not empty.
    pub fn new(scene: &'a SceneTree, options: WalkOptions<'a>) -> Result<Self, Error> {
        let seen = scene.objects().filter(|(_, object)| options.filter.sees(object));
        let objects = memory::gather(
            seen.filter(|(_, object)| object.primitives().count() > 0).map(Obstacle::of),
        )?;
        let trees = memory::collect(objects.iter().map(|_| OnceLock::new()))?;
        Ok(Self { options, objects, trees })
    }

    /// The objects at two indices, the lower first.
    pub fn pair(&self, [first, second]: [u32; 2]) -> Result<Option<ClashPair<'_>>, Error> {
        ClashPair::new(
            [self.with_tree(first as usize)?, self.with_tree(second as usize)?],
            self.options,
        )
    }

    fn with_tree(&self, index: usize) -> Result<Obstacle<'_>, Error> {
        let Obstacle { id, geometry, map, tree } = self.objects[index];
        if tree.is_none() && has_many_shapes(geometry) {
            let isa = self.options.isa.unwrap_or(Isa::PORTABLE);
            // On the pool, a thread that waits within the build could take a pair that waits for the build.
            self.trees[index].get_or_init(|| geometry.build_tree(isa, Quality::Fast, 1)).clone()?;
        }
        Ok(Obstacle::new(id, geometry, map))
    }
}
