//! The gap or depth between two objects that may come from the rounding of their coordinates.

use super::part::Obstacle;
use lanecast_core::Vec3;
use lanecast_scalar::Primitive;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;

type V = Vec3<f64>;

/// How far the points of an object may be from where they were meant to be.
#[derive(Clone, Copy)]
pub struct Rounding {
    /// From its `f32` coordinates and transform.
    stored: f64,
    /// From coordinates that were written with six digits.
    written: f64,
}

impl Rounding {
    /// Planes have only that of what they meet.
    pub fn of(object: &Obstacle<'_>) -> Self {
        let Some(bounds) = object.geometry.bounds() else {
            return Self { stored: f64::INFINITY, written: f64::INFINITY };
        };
        let (sizes, sides) =
            (bounds.coordinate_sizes(V::default()), V::from(bounds.max) - bounds.min.into());
        let (reach, diagonal) = match object.map {
            Some(map @ &Affine { columns: [x, y, z, position], .. }) => {
                let sides = [(x, sides.x), (y, sides.y), (z, sides.z)]
                    .map(|(axis, side)| V::from(axis).length() * side);
                (
                    2.0 * map.reach(sizes).length() + V::from(position).length(),
                    V::new(sides[0], sides[1], sides[2]).length(),
                )
            }
            None => (sizes.length(), sides.length()),
        };
        Self { stored: 1.25 * power_of_two(-24) * reach, written: power_of_two(-19) * diagonal }
    }

    /// That of a pair. The far corners of a vast floor do not blur a small part that stands on it.
    pub fn with(self, other: Self) -> f64 {
        let least = self.stored.min(other.stored);
        let most =
            if self.stored.max(other.stored).is_finite() { 64.0 * least } else { 2.0 * least };
        self.stored.min(most) + other.stored.min(most) + self.written.min(other.written)
    }

    /// The sum of two of these is at least their pair's.
    pub fn share(self) -> f64 {
        self.stored + self.written
    }
}
