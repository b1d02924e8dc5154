//! Polynomials in `f32` inputs with the right sign and a small relative error, however much their
//! terms cancel.
//!
//! As in Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust Geometric
//! Predicates" (1997), an `f64` estimate serves unless it is too near zero to trust.

/// An estimate is trusted once it reaches this share of its magnitude.
///
/// No term of an estimate is rounded more than 8 times, so its error is at most 2⁻⁵⁰ of the
/// magnitude, and 2⁻²⁷ of a trusted value. A quotient of two such values is then within 2⁻²⁶,
/// which is under half a step of an `f32`.
pub const TRUSTED: f64 = 1.0 / (1 << 23) as f64;

/// The `estimate` if it can be trusted, and otherwise the `exact` value.
///
/// `magnitude` bounds the sum of the absolute values of the estimate's terms.
#[inline(always)]
pub fn refine(estimate: f64, magnitude: f64, exact: impl FnOnce() -> Sum) -> f64 {
    if estimate.abs() >= TRUSTED * magnitude { estimate } else { evaluate(exact) }
}

#[cold]
#[inline(never)]
fn evaluate(exact: impl FnOnce() -> Sum) -> f64 {
    lanecast_core::paths::Path::Exact.count();
    exact().value()
}

/// The most factors in one product.
const DEGREE: usize = 4;
/// Every `f32` is a multiple of 2 to this power.
const LOWEST_EXPONENT: i32 = -149;
const DIGIT_BITS: usize = 32;
const DIGIT_MASK: i64 = (1 << DIGIT_BITS) - 1;
/// Every `f32` is below 2¹²⁸. Two more digits take the carries.
const DIGITS: usize = DEGREE * (128 - LOWEST_EXPONENT) as usize / DIGIT_BITS + 2;

/// An exact sum of products of finite `f32` values, kept as one long fixed-point number.
#[derive(Clone)]
pub struct Sum {
    /// Lowest first. Each has room for 2³¹ additions before the carries are passed on.
    digits: [i64; DIGITS],
}

impl Sum {
    /// The empty sum.
    pub const ZERO: Self = Self { digits: [0; DIGITS] };

    /// Adds the product of up to four factors.
    #[inline]
    pub fn add<const N: usize>(&mut self, factors: [f32; N]) {
        const { assert!(N <= DEGREE) };
        let mut product = 1u128;
        let mut shift = (DEGREE - N) * -LOWEST_EXPONENT as usize;
        let mut sign = 1;
        for factor in factors {
            let (exponent, fraction) =
                (factor.to_bits() >> 23 & 0xff, factor.to_bits() & 0x7f_ffff);
            product *= u128::from(if exponent == 0 { fraction } else { fraction | 1 << 23 });
            shift += exponent.saturating_sub(1) as usize;
            sign *= if factor < 0.0 { -1 } else { 1 };
        }
        // At most 96 bits, moved up by at most 31.
        product <<= shift % DIGIT_BITS;
        for digit in self.digits[shift / DIGIT_BITS..].iter_mut().take(4) {
            *digit += sign * (product as i64 & DIGIT_MASK);
            product >>= DIGIT_BITS;
        }
    }

    /// Adds `a · b`.
    pub fn add_dot(&mut self, a: [f32; 3], b: [f32; 3]) {
        (0..3).for_each(|i| self.add([a[i], b[i]]));
    }

    /// Adds `a · (b × c)`.
    pub fn add_determinant(&mut self, a: [f32; 3], b: [f32; 3], c: [f32; 3]) {
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            self.add([a[i], b[j], c[k]]);
            self.add([-a[i], b[k], c[j]]);
        }
    }

    /// Adds the determinant of a 4 × 4 matrix.
    pub fn add_determinant4(&mut self, [a, b, c, d]: [[f32; 4]; 4]) {
        for (i, sign) in [1.0, -1.0, 1.0, -1.0].into_iter().enumerate() {
            let rest = |n: usize| n % 3 + usize::from(n % 3 >= i);
            for n in 0..3 {
                self.add([sign * a[i], b[rest(n)], c[rest(n + 1)], d[rest(n + 2)]]);
                self.add([-sign * a[i], b[rest(n)], c[rest(n + 2)], d[rest(n + 1)]]);
            }
        }
    }

    /// The sum, with a relative error below 2⁻⁵¹. It is zero only if the sum is.
    pub fn value(mut self) -> f64 {
        // Digits from -2³¹ to 2³¹ leave the sign with the highest one that is not zero.
        let mut carry = 0;
        for digit in &mut self.digits {
            let total = *digit + carry;
            *digit = i64::from(total as i32);
            carry = (total - *digit) >> DIGIT_BITS;
        }
        let Some(top) = self.digits.iter().rposition(|&digit| digit != 0) else {
            return 0.0;
        };
        let bottom = top.saturating_sub(2);
        let leading = self.digits[bottom..=top].iter().rev();
        let leading = leading.fold(0.0, |sum, &digit| sum * power_of_two(32) + digit as f64);
        leading * power_of_two((bottom * DIGIT_BITS) as i32 + DEGREE as i32 * LOWEST_EXPONENT)
    }
}

/// Exact, which `powi` does not promise.
#[inline]
pub const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn smallest_product_survives_the_largest_cancelling() {
        let tiny = f32::from_bits(1);
        let mut sum = Sum::ZERO;
        sum.add([f32::MAX; 4]);
        sum.add([-tiny, tiny, tiny, tiny]);
        assert_eq!(sum.clone().value(), f64::from(f32::MAX).powi(2).powi(2));
        sum.add([-f32::MAX, f32::MAX, f32::MAX, f32::MAX]);
        assert_eq!(sum.value(), -power_of_two(-596));
    }

    #[test]
    fn products_of_different_degree_share_one_scale() {
        let mut sum = Sum::ZERO;
        sum.add([1.5, -2.0, 7.0]);
        sum.add([3.0, 7.0]);
        assert_eq!(sum.clone().value(), 0.0);
        sum.add([-0.25]);
        assert_eq!(sum.value(), -0.25);
    }
}
