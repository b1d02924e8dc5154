//! Whether two boxes or spheres overlap, decided exactly.

use crate::exact::{Sum, refine};
use lanecast_core::{Aabb, Sphere};

/// The points within `radius` of a box. A box has no radius and a sphere's box is a point, so one
/// formula serves every pairing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rounded {
    /// The box.
    pub core: Aabb,
    /// The distance from it.
    pub radius: f32,
}

impl From<Aabb> for Rounded {
    #[inline(always)]
    fn from(core: Aabb) -> Self {
        Self { core, radius: 0.0 }
    }
}

impl From<Sphere> for Rounded {
    #[inline(always)]
    fn from(Sphere { center, radius }: Sphere) -> Self {
        Self { core: Aabb { min: center, max: center }, radius }
    }
}

impl Rounded {
    /// Whether the squared distance between the boxes is at most the squared sum of the radii.
    #[inline(always)]
    pub fn overlaps(&self, other: &Self) -> bool {
        // The facing sides on one axis, which are equal where the boxes overlap on it.
        let sides = |axis: usize| {
            let (a, b) = (&self.core, &other.core);
            let (low, high) =
                (lesser(a.max[axis], b.max[axis]), -lesser(-a.min[axis], -b.min[axis]));
            (lesser(low, high), high)
        };
        let gap = |axis| f64::from(sides(axis).1) - f64::from(sides(axis).0);
        let distance = gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2);
        let reach = f64::from(self.radius) + f64::from(other.radius);
        let spare = refine(reach * reach - distance, reach * reach + distance, || {
            let mut sum = Sum::ZERO;
            add_square(&mut sum, 1.0, self.radius, other.radius);
            (0..3).map(sides).for_each(|(low, high)| add_square(&mut sum, -1.0, high, -low));
            sum
        });
        spare >= 0.0
    }

    /// Whether a point is in it or on it.
    #[inline]
    pub fn holds(&self, point: [f32; 3]) -> bool {
        self.overlaps(&Aabb::new(point, point).into())
    }

    /// A box around it, rounded outwards but stopping at the largest `f32`.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        let low = |x: f32| {
            let rounded = x - self.radius;
            let exact = (x - rounded == self.radius) & (rounded + self.radius == x);
            // One step down. A difference that is not exact is not zero.
            let step = if rounded < 0.0 { 1 } else { -1 } * i32::from(!exact);
            let finite = -lesser(-rounded, f32::MAX);
            -lesser(-f32::from_bits(finite.to_bits().wrapping_add_signed(step)), f32::MAX)
        };
        Aabb { min: self.core.min.map(low), max: self.core.max.map(|x| -low(-x)) }
    }
}

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// Adds `sign (a + b)²`.
fn add_square(sum: &mut Sum, sign: f32, a: f32, b: f32) {
    sum.add([sign, a, a]);
    sum.add([2.0 * sign, a, b]);
    sum.add([sign, b, b]);
}
