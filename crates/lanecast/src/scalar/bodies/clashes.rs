//! Every object of a scene against every other.

use super::pairs::{AllPairs, BRUTE_FORCE, Object, Part, distance, objects_of};
use crate::bodies::{check_margin, check_tolerance};
use crate::{Clash, Error, Scene};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::bodies::{Clash as Fields, ClashPair, Witness};

/// [`Scene::clashes`], but it tests every pair of primitives of every pair of objects.
pub fn clashes(scene: &Scene) -> ClashQuery<'_> {
    ClashQuery { scene, margin: 0.0, tolerance: 0.0 }
}

/// The reference for [`lanecast::ClashQuery`](crate::ClashQuery). It runs on the caller's thread.
#[derive(Clone, Copy, Debug)]
#[must_use = "a search does nothing until it is collected"]
pub struct ClashQuery<'a> {
    scene: &'a Scene,
    margin: f32,
    tolerance: f32,
}

impl ClashQuery<'_> {
    /// Also lists the objects that are at most this far apart.
    pub fn margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Sets how deep an overlap may be and still be a touch.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Replaces the contents of `clashes`, sorted by their objects.
    ///
    /// # Errors
    /// A margin or a tolerance that is negative or not finite, or too little memory. `clashes` is then empty.
    pub fn collect(self, clashes: &mut Vec<Clash>) -> Result<(), Error> {
        clashes.clear();
        check_margin(self.margin).and(check_tolerance(self.tolerance))?;
        let objects = objects_of(self.scene);
        let mut all = Vec::new();
        for (index, &first) in objects.iter().enumerate() {
            for &second in &objects[index + 1..] {
                all.extend(
                    in_default(|| clash(first, second, self.margin, self.tolerance))?.map(Clash),
                );
            }
        }
        *clashes = all;
        Ok(())
    }
}

/// The witness is found by brute force. The kind and the depth come from the engine's formulas, with no tree.
fn clash(
    first: Object<'_>,
    second: Object<'_>,
    margin: f32,
    tolerance: f32,
) -> Result<Option<Fields>, Error> {
    let Some(pair) = ClashPair::new([first.obstacle(), second.obstacle()], BRUTE_FORCE)? else {
        return Ok(None);
    };
    let (body, other) =
        if pair.sides[0].id() == first.id { (first, second) } else { (second, first) };
    let pairs = AllPairs::new(Part::of_object(body), &[other]);
    let Some(nearest) = pairs.nearest() else { return Ok(None) };
    let distance = distance(&nearest);
    let witness = if distance > 0.0
        && let Some((primitives, point)) = pairs.nested()?
    {
        Witness { primitives, points: [point.rounded(); 2], distance: 0.0, is_nested: true }
    } else if distance <= pair.reach(margin) {
        let sides = [nearest.separation.flipped(), nearest.separation];
        let points = sides.map(|side| (pairs.position + side.point).rounded());
        let primitives = [nearest.ids.body_primitive, nearest.ids.primitive];
        Witness { primitives, points, distance, is_nested: false }
    } else {
        return Ok(None);
    };
    pair.judge(witness, tolerance).map(Some)
}
