//! What a triangle adds to a ray's signed count of crossings: 1 if the ray passes through it from
//! behind, -1 from the front, and otherwise 0. The origin is an `f64`, as in an instance's frame.

use crate::exact::{Sum, power_of_two};
use crate::real::{Real, norm1};
use crate::triangle::{TriangleBody, determinants};
use lanecast_core::{Triangle, Vec3};

/// The count, or NaN where rounding leaves it in doubt.
#[inline(always)]
pub fn filtered<T: Real>(triangle: &TriangleBody<T>, origin: Vec3<T>, direction: Vec3<T>) -> T {
    let TriangleBody { a, b, c } = *triangle;
    let (ab, ac, ao) = (b - a, c - a, origin - a);
    let [det, u, v, t] = determinants(direction, ao, ab, ac);
    let (w, zero, one) = (det - u - v, t.like(0.0), t.like(1.0));
    // No term is rounded more than 10 times. A triangle that is one point has no error, and misses.
    let (size, reach) = (norm1(ab) + norm1(ac), norm1(ao));
    let unit = size * t.like(power_of_two(-48));
    let (error, t_error) = (unit * norm1(direction) * (reach + size), unit * size * reach);
    let (least, most) = (u.lesser(v).lesser(w), u.greater(v).greater(w));
    let doubt = t.like(f64::NAN);
    let side = T::select(error.lt(least), one, T::select(most.lt(-error), -one, doubt));
    let count =
        T::select(t_error.lt(t * side), side, T::select((t * side).lt(-t_error), zero, doubt));
    T::select(least.le(-error) & error.le(most), zero, count)
}

/// A point as the sum of three in `f32`, if it is one.
#[inline]
pub fn split(point: Vec3<f64>) -> Option<[[f32; 3]; 3]> {
    let mut rest = point;
    let parts = [(); 3].map(|()| {
        let part = rest.rounded();
        rest = rest - part.into();
        part
    });
    (rest.norm1() == 0.0).then_some(parts)
}

/// The count, for an origin that was [`split`]. None if the ray starts on the triangle, or passes
/// through an edge of it. A ray in its plane misses it.
#[cold]
pub fn exact(triangle: &Triangle, origin: &[[f32; 3]; 3], direction: [f32; 3]) -> Option<i8> {
    let Triangle { a, b, c } = *triangle;
    let sign = |sum: Sum| Some(sum.value()).map_or(0, |x| i8::from(x > 0.0) - i8::from(x < 0.0));
    let mut depth = Sum::ZERO;
    depth.add_determinant(a, b, c);
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| {
        let mut volume = Sum::ZERO;
        volume.add_determinant(direction, from, to);
        for &part in origin {
            volume.add_determinant(direction, part, from);
            volume.add_determinant(direction, to, part);
            depth.add_determinant(part, to, from);
        }
        sign(volume)
    });
    let side = i8::from(sides.contains(&1)) - i8::from(sides.contains(&-1));
    let ahead = side * sign(depth);
    if side == 0 || ahead < 0 {
        Some(0)
    } else {
        (ahead > 0 && !sides.contains(&0)).then_some(side)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Primitive;
    use lanecast_core::Ray;

    #[test]
    fn both_counts_agree_with_the_ray_test_on_a_lattice_and_just_off_it() {
        let mut state = 1u64;
        let mut point = move || {
            [(); 3]
                .map(|()| {
                    state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                    (state >> 32) as u32 as f32 / u32::MAX as f32 * 4.0 - 2.0
                })
                .map(f32::round)
        };
        let (mut doubts, mut hits) = (0, 0);
        for _ in 0..20_000 {
            let triangle = Triangle::new(point(), point(), point());
            let (origin, direction) = (point(), point());
            let hit = triangle.intersect(&Ray::new(origin, direction));
            for nudge in [0.0, power_of_two(-40), power_of_two(-51)] {
                let origin = Vec3::from(origin) + Vec3::from(point()) * nudge;
                let count = exact(&triangle, &split(origin).unwrap(), direction);
                let quick = filtered(&triangle.widen(), origin, direction.into());
                assert!(quick.is_nan() || count == Some(quick as i8), "{triangle:?} {origin:?}");
                doubts += usize::from(quick.is_nan() && count.is_some());
                if nudge == 0.0 {
                    let right = hit.map_or(0, |hit| if hit.front { -1 } else { 1 });
                    assert!(count.map_or(hit.is_some(), |count| count == right));
                    hits += usize::from(count.is_some_and(|count| count != 0));
                }
            }
        }
        assert!(doubts > 100 && hits > 100, "{doubts} {hits}");
    }
}
