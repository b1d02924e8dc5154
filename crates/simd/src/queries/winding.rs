//! The edges of a mesh's border, as parts of its winding number. The sum decides a result only
//! where its error cannot change that.

use crate::{Floats, Lanes, Mask, OCTET, Simd, Simd8, Vec3Floats, Vec3Lanes};
use lanecast_core::Vec3;
use lanecast_scalar::winding::Estimate;
use std::f32::consts::{FRAC_PI_2, PI};

/// Eight edges, as rows: the x, y and z of their starts, then of their ends.
pub type Edges = [[f32; OCTET]; 6];

/// `u` and `v` are off by 9 roundings of their lengths, and their products by 8 more.
const ROUNDING: f32 = 1.0 / (1 << 19) as f32;
/// Times [`ROUNDING`], this covers a length whose square underflowed.
const SHORTEST: f32 = 1.0 / (1u64 << 40) as f32;
/// The arctangent from 0 to 1, highest odd power first: Hastings, "Approximations for Digital
/// Computers" (1955).
const ARCTANGENT: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
/// The relative error of that, and of summing [`MOST_BLOCKS`] angles.
const ANGLE_ERROR: f32 = 1.6e-4;
const MOST_BLOCKS: usize = 64;

/// The sum of `lanecast_scalar::winding::of_edge`. The error may be infinite or NaN.
#[inline(always)]
pub fn of_edges<S: Simd8>(s: S, edges: &[Edges], point: [f32; 3], apex: [f32; 3]) -> Estimate {
    let (point, apex) = (s.splat3(point), s.splat3(apex));
    let (step, tiny) = (s.splat(ROUNDING), s.splat(SHORTEST));
    let mut totals = [s.splat64(0.0); 2];
    for edges in edges.chunks(MOST_BLOCKS) {
        let (mut sum, mut error) = (s.splat(0.0), s.splat(0.0));
        for [x, y, z, i, j, k] in edges {
            let a = Vec3::new(s.load(x), s.load(y), s.load(z)) - point;
            let b = Vec3::new(s.load(i), s.load(j), s.load(k)) - point;
            let (la, lb) = (a.fast_dot(a).sqrt(), b.fast_dot(b).sqrt());
            let (u, v) = (a + apex * la, b + apex * lb);
            let (sine, cosine) = (apex.fast_dot(u.cross(v)), u.fast_dot(v));
            let (la, lb) = (la + tiny, lb + tiny);
            // The factor makes this infinite wherever a product above could have overflowed.
            let size = la.mul_add(lb.mul_add(step, v.norm1()), lb * la.mul_add(step, u.norm1()));
            let rounding = size * s.splat(4.0) * s.splat(ROUNDING / 2.0);
            let clearance = sine.abs().max(cosine);
            let clear = clearance.zero_unless((s.splat(8.0) * rounding).lt(clearance));
            let angle = atan2(s, sine, cosine);
            sum = sum + angle;
            error = angle.abs().mul_add(s.splat(ANGLE_ERROR), error + rounding / clear);
        }
        totals = [totals[0] + s.widen(sum), totals[1] + s.widen(error)];
    }
    let [sums, errors] = [s.store64(totals[0]), s.store64(totals[1])];
    let [value, error] =
        [sums, errors].map(|lanes| lanes.iter().sum::<f64>() / std::f64::consts::TAU);
    Estimate { value, error }
}

#[inline(always)]
fn atan2<S: Simd>(s: S, sine: S::F, cosine: S::F) -> S::F {
    let (y, x) = (sine.abs(), cosine.abs());
    let ratio = y.min(x) / y.max(x);
    let mut series = s.splat(ARCTANGENT[0]);
    for &term in &ARCTANGENT[1..] {
        series = series.mul_add(ratio * ratio, s.splat(term));
    }
    let angle = series * ratio;
    let angle = x.lt(y).select(s.splat(FRAC_PI_2) - angle, angle);
    cosine.lt(s.splat(0.0)).select(s.splat(PI) - angle, angle) | s.signs(sine)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Isa, vectorize};
    use lanecast_scalar::winding::of_edge;

    #[test]
    fn error_bound_holds_at_any_scale_and_close_to_the_ray() {
        let mut state = 1u64;
        let mut signed = move || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 32) as i32 as f32 / i32::MAX as f32
        };
        let (direction, mut sure) = ([2.9, 1.3, 3.7], 0);
        let apex = Vec3::from(direction).normalized() * -1.0;
        for round in 0..20_000 {
            let (scale, spread) = (1e22f32.powf(signed()), 1e-8f32.powf(signed().abs()));
            let point = [(); 3].map(|()| signed() * scale);
            let ends = [signed(), signed()].map(|t| {
                [0, 1, 2].map(|i| point[i] + (t * direction[i] + signed() * spread) * scale)
            });
            let edges = [std::array::from_fn(|row| [ends[row / 3][row % 3]; OCTET])];
            let one = of_edge(ends, point.into(), apex);
            let [right, slack] = [one.value, one.error].map(|x| x * OCTET as f64);
            for isa in Isa::available() {
                let Estimate { value: sum, error } =
                    vectorize!(isa => |s| of_edges(s, &edges, point, apex.rounded()));
                if error < 1.0 {
                    assert!((sum - right).abs() <= error + slack, "round {round}");
                    sure += 1;
                }
            }
        }
        assert!(sure > 5_000 * Isa::available().count(), "{sure}");
    }
}
