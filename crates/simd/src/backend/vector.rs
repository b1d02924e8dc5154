//! Vector operations that only lanes have.

use super::traits::{Floats, Lanes};
use lanecast_core::Vec3;

/// Operations on vectors of either precision, which round as their scalar twins do.
pub trait Vec3Lanes<L> {
    /// The absolute values.
    fn abs(self) -> Self;
    /// The sum of the absolute values.
    fn norm1(self) -> L;
    /// The greatest absolute value.
    fn norm_max(self) -> L;
}

impl<L: Lanes> Vec3Lanes<L> for Vec3<L> {
    #[inline(always)]
    fn abs(self) -> Self {
        Vec3::new(self.x.abs(), self.y.abs(), self.z.abs())
    }

    #[inline(always)]
    fn norm1(self) -> L {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    #[inline(always)]
    fn norm_max(self) -> L {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }
}

/// Operations for filters. They may be fused, so they must never decide a result.
pub trait Vec3Floats<F> {
    /// The dot product.
    fn fast_dot(self, other: Self) -> F;
    /// The cross product.
    fn fast_cross(self, other: Self) -> Self;
}

impl<F: Floats> Vec3Floats<F> for Vec3<F> {
    #[inline(always)]
    fn fast_dot(self, o: Self) -> F {
        self.z.mul_add(o.z, self.y.mul_add(o.y, self.x * o.x))
    }

    #[inline(always)]
    fn fast_cross(self, o: Self) -> Self {
        Vec3::new(
            self.y.mul_sub(o.z, self.z * o.y),
            self.z.mul_sub(o.x, self.x * o.z),
            self.x.mul_sub(o.y, self.y * o.x),
        )
    }
}
