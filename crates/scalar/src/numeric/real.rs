//! What `f64` and lanes of it have in common.
//!
//! A formula that has no branches is written once against [`Real`]. Its scalar and lane forms are
//! then the same operations in the same order, and so give the same bits.

use lanecast_core::Vec3;
use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Sub};

/// One `f64`, or a vector of them.
pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// The result of a comparison, which is false for a NaN.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask>;

    /// A constant of the same type.
    fn like(self, value: f64) -> Self;
    /// The absolute value.
    fn abs(self) -> Self;
    /// The square root; NaN below zero.
    fn sqrt(self) -> Self;
    /// `self < other`.
    fn lt(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn le(self, other: Self) -> Self::Mask;
    /// `if mask { yes } else { no }`.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Whether any lane is set. A loop that asks must leave its finished lanes as they are.
    fn any(mask: Self::Mask) -> bool;

    /// The lesser. A NaN in `self` drops out.
    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// The greater. A NaN in `self` drops out.
    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self::select(other.lt(self), self, other)
    }

    /// One vector of the same type.
    #[inline(always)]
    fn like3(self, v: Vec3<f64>) -> Vec3<Self> {
        Vec3::new(self.like(v.x), self.like(v.y), self.like(v.z))
    }

    /// [`Real::abs`] for vectors.
    #[inline(always)]
    fn abs3(v: Vec3<Self>) -> Vec3<Self> {
        Vec3::new(v.x.abs(), v.y.abs(), v.z.abs())
    }

    /// [`Real::select`] for vectors.
    #[inline(always)]
    fn select3(mask: Self::Mask, yes: Vec3<Self>, no: Vec3<Self>) -> Vec3<Self> {
        Vec3::new(
            Self::select(mask, yes.x, no.x),
            Self::select(mask, yes.y, no.y),
            Self::select(mask, yes.z, no.z),
        )
    }
}

/// The sum of the absolute values.
#[inline(always)]
pub fn norm1<T: Real>(v: Vec3<T>) -> T {
    v.x.abs() + v.y.abs() + v.z.abs()
}

/// The greatest of the absolute values.
#[inline(always)]
pub fn norm_max<T: Real>(v: Vec3<T>) -> T {
    v.x.abs().greater(v.y.abs()).greater(v.z.abs())
}

/// The nearest value from 0 to 1, and 0 for a NaN.
#[inline(always)]
pub(crate) fn saturate<T: Real>(x: T) -> T {
    x.greater(x.like(0.0)).lesser(x.like(1.0))
}

/// A unit vector at right angles to another; x if that is zero.
#[inline(always)]
pub fn perpendicular<T: Real>(v: Vec3<T>) -> Vec3<T> {
    let (zero, one) = (v.x.like(0.0), v.x.like(1.0));
    let (about_x, about_z) = (Vec3::new(zero, -v.z, v.y), Vec3::new(v.y, -v.x, zero));
    let across = T::select3(v.x.abs().lt(v.z.abs()), about_x, about_z);
    let length = across.dot(across).sqrt();
    T::select3(zero.lt(length), divided(across, length), Vec3::new(one, zero, zero))
}

/// Unlike multiplying by a reciprocal, this makes a vector along an axis exactly a unit one.
#[inline(always)]
pub(crate) fn divided<T: Real>(v: Vec3<T>, by: T) -> Vec3<T> {
    Vec3::new(v.x / by, v.y / by, v.z / by)
}

impl Real for f64 {
    type Mask = bool;

    #[inline(always)]
    fn like(self, value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn abs(self) -> f64 {
        self.abs()
    }

    #[inline(always)]
    fn sqrt(self) -> f64 {
        self.sqrt()
    }

    #[inline(always)]
    fn lt(self, other: f64) -> bool {
        self < other
    }

    #[inline(always)]
    fn le(self, other: f64) -> bool {
        self <= other
    }

    #[inline(always)]
    fn select(mask: bool, yes: f64, no: f64) -> f64 {
        if mask { yes } else { no }
    }

    #[inline(always)]
    fn any(mask: bool) -> bool {
        mask
    }
}
