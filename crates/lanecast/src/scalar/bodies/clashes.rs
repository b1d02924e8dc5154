//! Every object of a scene against every other.

use super::pairs::{AllPairs, Object, Part, distance, objects_of};
use crate::bodies::check_margin;
use crate::{Clash, Error, Scene};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::bodies::Clash as Fields;

/// [`Scene::clashes`], but it tests every pair of primitives of every pair of objects.
pub fn clashes(scene: &Scene) -> ClashQuery<'_> {
    ClashQuery { scene, margin: 0.0 }
}

/// The reference for [`lanecast::ClashQuery`](crate::ClashQuery). It runs on the caller's thread.
#[derive(Clone, Copy, Debug)]
#[must_use = "a search does nothing until it is collected"]
pub struct ClashQuery<'a> {
    scene: &'a Scene,
    margin: f32,
}

impl ClashQuery<'_> {
    /// Also lists the objects that are at most this far apart.
    pub fn margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    /// Replaces the contents of `clashes`, sorted by their objects.
    ///
    /// # Errors
    /// A margin that is negative or not finite, or too little memory. `clashes` is then empty.
    pub fn collect(self, clashes: &mut Vec<Clash>) -> Result<(), Error> {
        clashes.clear();
        check_margin(self.margin)?;
        let objects = objects_of(self.scene);
        let mut all = Vec::new();
        for (index, &first) in objects.iter().enumerate() {
            for &second in &objects[index + 1..] {
                all.extend(in_default(|| clash(first, second, self.margin))?.map(Clash));
            }
        }
        *clashes = all;
        Ok(())
    }
}

fn clash(first: Object<'_>, second: Object<'_>, margin: f32) -> Result<Option<Fields>, Error> {
    let is_planes = |object: Object<'_>| object.geometry.primitives.kind().is_none();
    // The second is the body, unless it is planes, which cannot be one.
    let (body, other) = match (is_planes(first), is_planes(second)) {
        (true, true) => return Ok(None),
        (false, true) => (first, second),
        (_, false) => (second, first),
    };
    let pairs = AllPairs::new(Part::of_object(body), &[other]);
    let objects = [first.id, second.id];
    let Some(nearest) = pairs.nearest() else { return Ok(None) };
    let distance = distance(&nearest);
    if distance > 0.0
        && let Some(point) = pairs.nested_point()?
    {
        let points = [point.rounded(); 2];
        return Ok(Some(Fields { objects, distance: 0.0, points, is_nested: true }));
    }
    let mut points = [nearest.separation, nearest.separation.flipped()]
        .map(|side| (pairs.position + side.point).rounded());
    if body.id == first.id {
        points.reverse();
    }
    Ok((distance <= margin).then_some(Fields { objects, distance, points, is_nested: false }))
}
