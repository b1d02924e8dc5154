//! The edges of a mesh's border, as parts of its winding number. The sum decides a result only
//! where its error cannot change that.

use crate::real::RealLanes;
use crate::{
    Floats, Isa, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Simd8, Vec3Floats, Vec3Lanes, vectorize,
};
use lanecast_core::Vec3;
use lanecast_scalar::real::Real;
use lanecast_scalar::winding::{Estimate, add_edge};
use std::f32::consts::{FRAC_PI_2, PI};

/// How many edges are stored together.
pub const BLOCK: usize = MAX_WIDTH;

/// A block of edges, as rows: the x, y and z of their starts, then of their ends.
pub type Edges = [[f32; BLOCK]; 6];

/// `u` and `v` are off by 15 roundings of their lengths, and their products by 8 more.
const ROUNDING: f32 = 1.0 / (1 << 19) as f32;
/// Times [`ROUNDING`], this covers a length whose square underflowed.
const SHORTEST: f32 = 1.0 / (1u64 << 40) as f32;
/// The arctangent from 0 to 1, highest odd power first: Hastings, "Approximations for Digital
/// Computers" (1955).
const ARCTANGENT: [f32; 5] = [0.020_835_1, -0.085_133, 0.180_141, -0.330_299_5, 0.999_866];
/// The relative error of that, and of summing the angles.
const ANGLE_ERROR: f32 = 1.6e-4;

/// Where a winding number is taken, and the ray that goes with it.
#[derive(Clone, Copy)]
pub struct Viewpoint {
    /// The point.
    pub point: Vec3<f64>,
    /// The unit vector against the ray.
    pub apex: Vec3<f64>,
    /// The nearest `f32` point, and the rest of the way from there.
    parts: [[f32; 3]; 2],
    rounded_apex: [f32; 3],
}

impl Viewpoint {
    /// From a point, and the unit vector against the ray.
    #[inline]
    pub fn new(point: Vec3<f64>, apex: Vec3<f64>) -> Self {
        let near = point.rounded();
        let parts = [near, (point - near.into()).rounded()];
        Self { point, apex, parts, rounded_apex: apex.rounded() }
    }

    /// The steps to the points in three rows, from a lane on. They are off by 4 roundings.
    #[inline(always)]
    pub fn steps<S: Simd>(&self, s: S, [x, y, z]: [&[f32; BLOCK]; 3], lane: usize) -> Vec3<S::F> {
        let to =
            Vec3::new(s.load_from(&x[lane..]), s.load_from(&y[lane..]), s.load_from(&z[lane..]));
        to - s.splat3(self.parts[0]) - s.splat3(self.parts[1])
    }
}

/// A sum in each lane, with a bound on its error.
#[derive(Clone, Copy)]
pub struct EstimateLanes<S: Simd> {
    value: S::D,
    error: S::D,
}

impl<S: Simd> EstimateLanes<S> {
    /// The empty sum.
    #[inline(always)]
    pub fn zero(s: S) -> Self {
        Self { value: s.splat64(0.0), error: s.splat64(0.0) }
    }

    /// Adds values, whose errors must have room for one more rounding to `f32`.
    #[inline(always)]
    pub fn add(&mut self, s: S, value: S::F, error: S::F) {
        *self = Self { value: self.value + s.widen(value), error: self.error + s.widen(error) };
    }

    /// Adds `lanecast_scalar::winding::of_edge` of each edge. The error may be infinite or NaN.
    #[inline(always)]
    pub fn add_edges(&mut self, s: S, [x, y, z, i, j, k]: &Edges, view: &Viewpoint) {
        let (apex, step, tiny) =
            (s.splat3(view.rounded_apex), s.splat(ROUNDING), s.splat(SHORTEST));
        for lane in (0..BLOCK).step_by(S::WIDTH) {
            let (a, b) = (view.steps(s, [x, y, z], lane), view.steps(s, [i, j, k], lane));
            let (la, lb) = (a.fast_dot(a).sqrt(), b.fast_dot(b).sqrt());
            let (u, v) = (a + apex * la, b + apex * lb);
            let (sine, cosine) = (apex.fast_dot(u.fast_cross(v)), u.fast_dot(v));
            let (la, lb) = (la + tiny, lb + tiny);
            // The factor makes this infinite wherever a product above could have overflowed.
            let size = la.mul_add(lb.mul_add(step, v.norm1()), lb * la.mul_add(step, u.norm1()));
            let rounding = size * s.splat(4.0) * s.splat(ROUNDING / 2.0);
            let clearance = sine.abs().max(cosine);
            let clear = clearance.zero_unless((s.splat(8.0) * rounding).lt(clearance));
            let (angle, turns) = (atan2(s, sine, cosine), s.splat(0.5 / PI));
            let error = angle.abs().mul_add(s.splat(ANGLE_ERROR), rounding / clear);
            self.add(s, angle * turns, error * turns);
        }
    }

    /// The sum of the lanes.
    #[inline(always)]
    pub fn total(self, s: S) -> Estimate {
        Estimate { value: lane_sum(s, self.value), error: lane_sum(s, self.error) }
    }
}

#[inline(always)]
fn lane_sum<S: Simd>(s: S, lanes: S::D) -> f64 {
    let (lanes, eight) = (s.narrow(lanes), s.eight());
    let mut sum = eight.widen(s.octet(lanes, 0));
    for octet in 1..S::OCTETS {
        sum = sum + eight.widen(s.octet(lanes, octet));
    }
    pairwise_sum(eight.store64(sum))
}

#[inline(always)]
fn pairwise_sum([a, b, c, d, e, f, g, h]: [f64; OCTET]) -> f64 {
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// The sum of some edges in `f64`, which has the same bits on every back end.
pub fn precise_sum(isa: Option<Isa>, edges: &[Edges], view: &Viewpoint) -> Estimate {
    let sums = match isa {
        Some(isa) => vectorize!(isa => |s| sums_in_lanes(s, edges, view)),
        None => sums_one_by_one(edges, view),
    };
    let [value, error] = sums.map(|lanes| pairwise_sum(lanes) / std::f64::consts::TAU);
    Estimate { value, error }
}

#[inline(always)]
fn sums_in_lanes<S: Simd8>(s: S, edges: &[Edges], view: &Viewpoint) -> [[f64; OCTET]; 2] {
    let zero = RealLanes::splat(s, 0.0);
    let (point, apex, mut sums) = (zero.like3(view.point), zero.like3(view.apex), [zero; 2]);
    for [x, y, z, i, j, k] in edges {
        for at in (0..BLOCK).step_by(OCTET) {
            let a = Vec3::new(s.load_from(&x[at..]), s.load_from(&y[at..]), s.load_from(&z[at..]));
            let b = Vec3::new(s.load_from(&i[at..]), s.load_from(&j[at..]), s.load_from(&k[at..]));
            let ends = [RealLanes::vector(s, a) - point, RealLanes::vector(s, b) - point];
            sums = add_edge(sums, ends, apex);
        }
    }
    [sums[0].to_array(), sums[1].to_array()]
}

fn sums_one_by_one(edges: &[Edges], view: &Viewpoint) -> [[f64; OCTET]; 2] {
    let mut sums = [[0.0; 2]; OCTET];
    for (rows, lane) in edges.iter().flat_map(|rows| (0..BLOCK).map(move |lane| (rows, lane))) {
        let ends: [[f32; 3]; 2] = bytemuck::cast(rows.map(|row| row[lane]));
        let ends = ends.map(|end| Vec3::from(end) - view.point);
        sums[lane % OCTET] = add_edge(sums[lane % OCTET], ends, view.apex);
    }
    [0, 1].map(|part| sums.map(|sum| sum[part]))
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
            let edges = std::array::from_fn(|row| [ends[row / 3][row % 3]; BLOCK]);
            // In an instance's frame, a point has more bits than an `f32`.
            let view = Viewpoint::new(Vec3::from(point) * [1.0, 1.0 + 3e-8][round % 2], apex);
            let one = of_edge(ends, view.point, apex);
            let [right, slack] = [one.value, one.error].map(|x| x * BLOCK as f64);
            let precise = precise_sum(None, &[edges], &view);
            assert!((precise.value - right).abs() <= precise.error || slack > 1.0, "round {round}");
            for isa in Isa::available() {
                let twin = precise_sum(Some(isa), &[edges], &view);
                assert!((twin.value, twin.error) == (precise.value, precise.error) || slack > 1.0);
                let Estimate { value: sum, error } = vectorize!(isa => |s| {
                    let mut sum = EstimateLanes::zero(s.wide());
                    sum.add_edges(s.wide(), &edges, &view);
                    sum.total(s.wide())
                });
                if error < 1.0 {
                    assert!((sum - right).abs() <= error + slack, "round {round}");
                    sure += 1;
                }
            }
        }
        assert!(sure > 5_000 * Isa::available().count(), "{sure}");
    }
}
