//! What each way of measuring an overlap gives.

use lanecast_core::Vec3;
use lanecast_scalar::narrow::Separation;

type V = Vec3<f64>;

#[derive(Clone, Copy, Default)]
pub(super) struct Penetration {
    pub depth: f64,
    /// It moves the body out.
    pub normal: V,
    /// About where it is deepest.
    pub point: V,
}

impl Penetration {
    pub fn of(Separation { gap, normal, point }: Separation) -> Self {
        Self { depth: -gap, normal, point }
    }

    pub fn deeper(self, other: Self) -> Self {
        if other.depth > self.depth { other } else { self }
    }
}
