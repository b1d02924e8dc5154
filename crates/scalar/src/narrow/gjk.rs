//! The distance between two cores: Gilbert, Johnson and Keerthi, "A Fast Procedure for Computing the
//! Distance Between Complex Objects in Three-Dimensional Space" (1988).

use super::pair::TOUCHING;
use super::shape::Shape;
use super::simplex::{Simplex, Vertex};
use lanecast_core::Vec3;

type V = Vec3<f64>;

/// Polytopes take about ten steps, and curved shapes gain two bits with each.
const MOST_STEPS: usize = 96;

/// The points of the first core less those of the second, scaled to a size of about 1.
#[derive(Clone, Copy)]
pub(super) struct Difference<'a> {
    pub first: &'a Shape<'a>,
    pub second: &'a Shape<'a>,
    /// A power of two.
    pub scale: f64,
}

impl Difference<'_> {
    #[inline]
    pub fn support(&self, direction: V) -> Vertex {
        let source = self.second.support(-direction);
        Vertex { point: (self.first.support(direction) - source) * self.scale, source }
    }

    /// A simplex that has the nearest point, starting from a guess at its direction. It stops early
    /// once that is within `near`, and gives none once it is surely beyond `far`.
    pub fn nearest(&self, guess: V, near: f64, far: f64) -> Option<Simplex> {
        let (near, far) = ((near * self.scale).max(TOUCHING), far * self.scale + 4.0 * TOUCHING);
        let is_beyond = |along: f64, square: f64| along > 0.0 && along * along > far * far * square;
        let guess = guess * self.scale;
        let guess = if guess.dot(guess).is_normal() { guess } else { Vec3::new(1.0, 0.0, 0.0) };
        let mut simplex = Simplex::new(self.support(-guess));
        if is_beyond(simplex.nearest.dot(guess), guess.dot(guess)) {
            return None;
        }
        for _ in 0..MOST_STEPS {
            let (nearest, square) = (simplex.nearest, simplex.nearest.dot(simplex.nearest));
            if square <= near * near {
                break;
            }
            let vertex = self.support(-nearest);
            let along = vertex.point.dot(nearest);
            if is_beyond(along, square) {
                return None;
            }
            let (gain, least) = (square - along, 0.25 * TOUCHING);
            if gain <= 0.0 || gain * gain <= least * least * square || !simplex.add(vertex) {
                break;
            }
        }
        Some(simplex)
    }
}
