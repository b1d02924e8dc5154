//! Lanes as a [`Real`], so that they run the scalar crate's branch-free formulas as written.

use super::bits::OCTET;
use super::traits::{Lanes, Mask, Simd, Simd8};
use lanecast_core::Vec3;
use lanecast_scalar::real::Real;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// Lanes of `f64`, with their back end.
#[derive(Clone, Copy)]
pub struct RealLanes<S: Simd> {
    /// The back end.
    pub s: S,
    /// The values.
    pub lanes: S::D,
}

impl<S: Simd> RealLanes<S> {
    /// Lanes of `f64`.
    #[inline(always)]
    pub fn new(s: S, lanes: S::D) -> Self {
        Self { s, lanes }
    }

    /// Lanes of `f32`, widened.
    #[inline(always)]
    pub fn from_f32(s: S, lanes: S::F) -> Self {
        Self::new(s, s.widen(lanes))
    }

    /// The same for vectors.
    #[inline(always)]
    pub fn vector(s: S, v: Vec3<S::F>) -> Vec3<Self> {
        Vec3::new(Self::from_f32(s, v.x), Self::from_f32(s, v.y), Self::from_f32(s, v.z))
    }

    /// One value in every lane.
    #[inline(always)]
    pub fn splat(s: S, value: f64) -> Self {
        Self::new(s, s.splat64(value))
    }
}

impl<S: Simd8> RealLanes<S> {
    /// The values in order.
    #[inline(always)]
    pub fn load(s: S, values: &[f64; OCTET]) -> Self {
        Self::new(s, s.load64(values))
    }

    /// The lanes in order.
    #[inline(always)]
    pub fn to_array(self) -> [f64; OCTET] {
        self.s.store64(self.lanes)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<S: Simd> $trait for RealLanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::new(self.s, self.lanes.$method(other.lanes))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Neg for RealLanes<S> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(self.s, -self.lanes)
    }
}

impl<S: Simd> Real for RealLanes<S> {
    type Mask = <S::D as Lanes>::Mask;

    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self::splat(self.s, value)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self::new(self.s, self.lanes.abs())
    }

    #[inline(always)]
    fn sqrt(self) -> Self {
        Self::new(self.s, self.lanes.sqrt())
    }

    #[inline(always)]
    fn lt(self, other: Self) -> Self::Mask {
        self.lanes.lt(other.lanes)
    }

    #[inline(always)]
    fn le(self, other: Self) -> Self::Mask {
        self.lanes.le(other.lanes)
    }

    #[inline(always)]
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self {
        Self::new(yes.s, mask.select(yes.lanes, no.lanes))
    }

    #[inline(always)]
    fn any(mask: Self::Mask) -> bool {
        mask.bits() != 0
    }

    #[inline(always)]
    fn lesser(self, other: Self) -> Self {
        Self::new(self.s, self.lanes.min(other.lanes))
    }

    #[inline(always)]
    fn greater(self, other: Self) -> Self {
        Self::new(self.s, self.lanes.max(other.lanes))
    }
}
