//! Lanes as a [`Real`], so that they run the scalar crate's branch-free formulas as written.

use crate::{Fields, LANES, Lanes, Simd};
use lanecast_core::Vec3;
use lanecast_scalar::real::Real;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Eight `f64` values, with their back end.
#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub S, pub S::D);

impl<S: Simd> Wide<S> {
    /// One value in every lane.
    #[inline(always)]
    pub fn splat(s: S, value: f64) -> Self {
        Self(s, s.splat64(value))
    }

    /// The values in order.
    #[inline(always)]
    pub fn load(s: S, values: &[f64; LANES]) -> Self {
        Self(s, s.load64(values))
    }

    /// One field of eight shapes.
    #[inline(always)]
    pub fn field(s: S, shapes: &impl Fields<S>, index: usize) -> Self {
        Self(s, s.widen(shapes.field(s, index)))
    }

    /// Three fields in a row.
    #[inline(always)]
    pub fn vector(s: S, shapes: &impl Fields<S>, first: usize) -> Vec3<Self> {
        Vec3::new(
            Self::field(s, shapes, first),
            Self::field(s, shapes, first + 1),
            Self::field(s, shapes, first + 2),
        )
    }

    /// The lanes in order.
    #[inline(always)]
    pub fn to_array(self) -> [f64; LANES] {
        self.0.store64(self.1)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for Wide<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0, self.1.$method(other.1))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for Wide<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(self.0, -self.1)
    }
}

impl<S: Simd> Real for Wide<S> {
    type Mask = S::D;

    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self::splat(self.0, value)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0, self.1.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0, self.1.sqrt())
    }

    #[inline(always)]
    fn lt(self, other: Self) -> S::D {
        self.1.lt(other.1)
    }

    #[inline(always)]
    fn le(self, other: Self) -> S::D {
        self.1.le(other.1)
    }

    #[inline(always)]
    fn select(mask: S::D, yes: Self, no: Self) -> Self {
        Self(yes.0, mask.select(yes.1, no.1))
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self(self.0, self.1.min(other.1))
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self(self.0, self.1.max(other.1))
    }
}
