//! The objects that a body touches. One pair of primitives settles an object, so its others are skipped.

use super::nearby::Limit;
use super::nested::Nested;
use super::part::Against;
use super::touched::{ObjectSet, Touched};
use super::{Placed, is_within};
use lanecast_core::Error;
use lanecast_scalar::narrow::Want;
use std::cell::RefCell;

impl Placed<'_> {
    /// Adds the objects of the scene that are within a margin. If `is_solid`, those with a piece inside
    /// the body or around one of its pieces count too.
    pub fn overlaps(
        &self,
        margin: f32,
        is_solid: bool,
        set: &RefCell<ObjectSet>,
    ) -> Result<(), Error> {
        let Against::Scene(scene) = self.against else { return Ok(()) };
        let touched = Touched::new(&scene.shared, set)?;
        let placed = Placed { touched: Some(&touched), ..*self };
        let (limit, mut outcome) = (Limit::within(margin), Ok(()));
        placed.each_nearby(limit, Want::Flag, &mut |found| {
            if is_within(found, margin) {
                outcome = touched.insert(found.ids.object);
            }
            if outcome.is_ok() { limit } else { Limit::STOP }
        });
        outcome?;
        if is_solid {
            let add = &mut |nested: Nested| touched.insert(nested.ids.0).map(|()| true);
            placed.each_held(add)?;
            placed.each_holding(add)?;
        }
        Ok(())
    }
}
