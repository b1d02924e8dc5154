//! Numbers in text and in binary. Each is read as an `f64` whose cast to `f32` is the nearest `f32`
//! to the number in the file.

use crate::error::{Error, Result, quote};

pub(crate) fn parse_real(text: &[u8]) -> Option<f64> {
    // Rounding twice goes wrong only if the first step lands halfway between two `f32`s. For a
    // normal `f32`, the 29 bits that it lacks are then a one and zeros.
    const EXTRA_BITS: u64 = (1 << 29) - 1;
    let wide: f64 = fast_float2::parse(text).ok()?;
    let subnormal = wide != 0.0 && wide.abs() < f64::from(f32::MIN_POSITIVE);
    if subnormal || wide.to_bits() & EXTRA_BITS == 1 << 28 {
        return Some(lean_towards(wide, fast_float2::parse(text).ok()?));
    }
    Some(wide)
}

/// Moves `wide` by one ulp if its cast would not give `nearest`.
fn lean_towards(wide: f64, nearest: f32) -> f64 {
    match wide as f32 {
        cast if cast < nearest => wide.next_up(),
        cast if cast > nearest => wide.next_down(),
        _ => wide,
    }
}

pub(crate) fn real(text: &[u8]) -> Result<f64> {
    parse_real(text).ok_or_else(|| not_a_number(text))
}

pub(crate) fn not_a_number(text: &[u8]) -> Error {
    Error::invalid(format!("{} is not a number", quote(text)))
}

pub(crate) fn parse_integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] => (1, digits),
        digits => (1, digits),
    };
    let append = |sum: i64, digit: &u8| {
        let digit = digit.is_ascii_digit().then(|| i64::from(digit - b'0'))?;
        sum.checked_mul(10)?.checked_add(digit)
    };
    digits.first()?;
    Some(sign * digits.iter().try_fold(0, append)?)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ByteOrder {
    Little,
    Big,
}

/// The binary number types of PLY and NPY.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Scalar {
    pub(crate) fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// The number at the start of `bytes`, or `None` if there are too few.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8], order: ByteOrder) -> Option<f64> {
        macro_rules! read {
            ($type:ty) => {
                match order {
                    ByteOrder::Little => <$type>::from_le_bytes(*bytes.first_chunk()?),
                    ByteOrder::Big => <$type>::from_be_bytes(*bytes.first_chunk()?),
                }
            };
        }
        Some(match self {
            Self::I8 => read!(i8).into(),
            Self::U8 => read!(u8).into(),
            Self::I16 => read!(i16).into(),
            Self::U16 => read!(u16).into(),
            Self::I32 => read!(i32).into(),
            Self::U32 => read!(u32).into(),
            Self::I64 => lean_towards(read!(i64) as f64, read!(i64) as f32),
            Self::U64 => lean_towards(read!(u64) as f64, read!(u64) as f32),
            Self::F32 => read!(f32).into(),
            Self::F64 => read!(f64),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_beside_a_halfway_point_is_rounded_once() {
        for text in [
            "1.00000005960464477539062500000001",
            "1.00000017881393432617187499999999",
            "-1.00000005960464477539062500000001",
            "7.038531e-26",
            "7.00649232162408535461864791644958065641e-46",
            "340282356779733661637539395458142568447",
        ] {
            let nearest: f32 = text.parse().unwrap();
            assert_ne!(text.parse::<f64>().unwrap() as f32, nearest, "{text} is not a hard case");
            assert_eq!(parse_real(text.as_bytes()).unwrap() as f32, nearest, "{text}");
        }
    }
}
