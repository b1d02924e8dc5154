//! Sixteen lanes as plain arrays, for tests. It runs the code that AVX-512 does, on any CPU.

use super::bit_mask::BitMask;
use super::bits::OCTET;
use super::portable::Portable;
use super::traits::{Floats, Lanes, Mask, Octet, Simd, Simd8, floats_of, one_octet};
use std::array::from_fn;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

const WIDTH: usize = 16;

/// The portable back end, with [`Model16`] as its widest form.
#[derive(Clone, Copy, Debug)]
pub struct Model;

#[derive(Clone, Copy, Debug)]
pub struct Model16;

#[derive(Clone, Copy)]
pub struct Array<T>([T; WIDTH]);

impl Simd for Model {
    one_octet!();
    floats_of!(Portable, |self| Portable);

    type D = <Portable as Simd>::D;

    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        Portable.vectorize(work)
    }

    fn splat64(self, value: f64) -> Self::D {
        Portable.splat64(value)
    }

    fn widen(self, lanes: Self::F) -> Self::D {
        Portable.widen(lanes)
    }

    fn narrow(self, lanes: Self::D) -> Self::F {
        Portable.narrow(lanes)
    }
}

impl Simd8 for Model {
    type Wide = Model16;

    fn wide(self) -> Model16 {
        Model16
    }

    fn load64(self, values: &[f64; OCTET]) -> Self::D {
        Portable.load64(values)
    }

    fn store64(self, lanes: Self::D) -> [f64; OCTET] {
        Portable.store64(lanes)
    }
}

impl Simd for Model16 {
    const WIDTH: usize = WIDTH;

    type Narrow = Model;
    type F = Array<f32>;
    type M = BitMask<u16, Array<f32>>;
    type D = Array<f64>;

    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        Model.vectorize(work)
    }

    fn eight(self) -> Model {
        Model
    }

    fn join(self, octet: impl FnMut(usize) -> Octet<Self>) -> Self::F {
        Array(bytemuck::cast([0, 1].map(octet)))
    }

    fn octet(self, lanes: Self::F, index: usize) -> Octet<Self> {
        Model.load_from(&lanes.0[OCTET * index..])
    }

    fn splat(self, value: f32) -> Self::F {
        Array([value; WIDTH])
    }

    fn splat64(self, value: f64) -> Self::D {
        Array([value; WIDTH])
    }

    fn load_from(self, values: &[f32]) -> Self::F {
        Array(values.as_chunks().0[0])
    }

    fn mask(self, bits: u32) -> Self::M {
        BitMask::new(bits as u16)
    }

    fn widen(self, lanes: Self::F) -> Self::D {
        Array(lanes.0.map(f64::from))
    }

    fn narrow(self, lanes: Self::D) -> Self::F {
        Array(lanes.0.map(|x| x as f32))
    }

    fn prefetch<T>(self, _: *const T) {}
}

impl<T: Copy> Array<T> {
    fn zip(self, other: Self, join: impl Fn(T, T) -> T) -> Self {
        Self(from_fn(|i| join(self.0[i], other.0[i])))
    }

    fn test(self, other: Self, holds: impl Fn(T, T) -> bool) -> BitMask<u16, Self> {
        BitMask::new((0..WIDTH).map(|i| u16::from(holds(self.0[i], other.0[i])) << i).sum())
    }
}

macro_rules! operators {
    ($type:ty: $($trait:ident $method:ident $join:expr),*) => {$(
        impl $trait for Array<$type> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(other, $join)
            }
        }
    )*};
}

macro_rules! lanes {
    ($type:ty) => {
        operators!($type: Add add Add::add, Sub sub Sub::sub, Mul mul Mul::mul, Div div Div::div);

        impl Neg for Array<$type> {
            type Output = Self;

            fn neg(self) -> Self {
                Self(self.0.map(Neg::neg))
            }
        }

        impl Mask for BitMask<u16, Array<$type>> {
            type Lanes = Array<$type>;

            fn bits(self) -> u32 {
                self.0.into()
            }

            fn and_not(self, other: Self) -> Self {
                self & !other
            }

            fn select(self, yes: Self::Lanes, no: Self::Lanes) -> Self::Lanes {
                Array(from_fn(|i| if self.0 >> i & 1 != 0 { yes.0[i] } else { no.0[i] }))
            }
        }

        impl Lanes for Array<$type> {
            type Mask = BitMask<u16, Self>;

            fn abs(self) -> Self {
                Self(self.0.map(<$type>::abs))
            }

            fn sqrt(self) -> Self {
                Self(self.0.map(<$type>::sqrt))
            }

            fn min(self, other: Self) -> Self {
                self.zip(other, |a, b| if a < b { a } else { b })
            }

            fn max(self, other: Self) -> Self {
                self.zip(other, |a, b| if a > b { a } else { b })
            }

            fn lt(self, other: Self) -> Self::Mask {
                self.test(other, |a, b| a < b)
            }

            fn le(self, other: Self) -> Self::Mask {
                self.test(other, |a, b| a <= b)
            }

            fn eq(self, other: Self) -> Self::Mask {
                self.test(other, |a, b| a == b)
            }

            fn sign_bits(self) -> u32 {
                self.test(self, |a, _| a.is_sign_negative()).bits()
            }

            fn zero_unless(self, mask: Self::Mask) -> Self {
                mask.select(self, Self([0.0; WIDTH]))
            }
        }
    };
}
lanes!(f32);
lanes!(f64);
operators!(f32: BitAnd bitand |a, b| f32::from_bits(a.to_bits() & b.to_bits()));
operators!(f32: BitOr bitor |a, b| f32::from_bits(a.to_bits() | b.to_bits()));
operators!(f32: BitXor bitxor |a, b| f32::from_bits(a.to_bits() ^ b.to_bits()));

impl Floats for Array<f32> {
    type Array = [f32; WIDTH];

    fn mul_add(self, a: Self, b: Self) -> Self {
        self * a + b
    }

    fn mul_sub(self, a: Self, b: Self) -> Self {
        self * a - b
    }

    fn nan_where(self, mask: Self::Mask) -> Self {
        mask.select(Self([f32::NAN; WIDTH]), self)
    }

    fn to_array(self) -> [f32; WIDTH] {
        self.0
    }

    fn shift_right(self, count: u32) -> Self {
        Self(self.0.map(|x| f32::from_bits(x.to_bits() >> count)))
    }

    fn permute(self, indices: Self) -> Self {
        Self(indices.0.map(|index| self.0[index.to_bits() as usize % WIDTH]))
    }

    fn least(self) -> f32 {
        self.0.into_iter().fold(f32::INFINITY, f32::min)
    }

    fn transpose(rows: [Self; OCTET]) -> [Self; OCTET] {
        from_fn(|column| Self(from_fn(|i| rows[i % OCTET].0[i / OCTET * OCTET + column])))
    }
}
