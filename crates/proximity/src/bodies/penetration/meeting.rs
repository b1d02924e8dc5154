//! Two objects whose overlap is to be measured.

use super::side::Side;
use crate::bodies::nearby::Limit;
use crate::bodies::part::{Against, Obstacle};
use crate::bodies::{Placed, is_within};
use lanecast_core::{Error, memory};
use lanecast_scalar::narrow::Want;

/// A primitive of the body, and one of the other object.
pub(in crate::bodies) type Primitives = [u32; 2];

/// A body, and one object that it touches, holds or lies in.
pub(in crate::bodies) struct Meeting<'a> {
    pub placed: Placed<'a>,
    /// The body's first.
    pub sides: [Side<'a>; 2],
    /// A gap or a depth up to this may come from the rounding of their coordinates.
    pub rounding: f64,
    /// That, and the overlap that is still a touch.
    pub allowed: f64,
}

impl<'a> Meeting<'a> {
    /// `body` is the placed body, as an object.
    pub fn new(
        placed: Placed<'a>,
        [body, other]: [Obstacle<'a>; 2],
        rounding: f64,
        tolerance: f32,
    ) -> Self {
        let placed = Placed { touched: None, ..placed };
        let own = Placed { against: Against::One(body), ..placed };
        let near = match other.tree {
            Some(_) => Placed { against: Against::One(other), ..placed },
            None => placed,
        };

        let sides = [Side::new(body, own), Side::new(other, near)];
        Self { placed, sides, rounding, allowed: rounding + f64::from(tolerance) }
    }

    /// The pairs of primitives that touch, in order.
    pub fn touching(&self) -> Result<Vec<Primitives>, Error> {
        let (mut pairs, mut outcome) = (Vec::new(), Ok(()));
        self.placed.each_nearby(Limit::within(0.0), Want::Flag, &mut |found| {
            if is_within(found, 0.0) {
                outcome = memory::push(&mut pairs, [found.ids.body_primitive, found.ids.primitive]);
            }
            if outcome.is_ok() { Limit::within(0.0) } else { Limit::STOP }
        });
        pairs.sort_unstable();
        pairs.dedup();
        outcome.map(|()| pairs)
    }
}
