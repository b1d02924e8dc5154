//! What the lanes say after the filter is what the scalar formulas say.

use lanecast::{Backend, Plane, Ray, Triangle, scalar};
use lanecast_simd::settle::{is_firm, settle};
use lanecast_simd::{Floats, Isa, Mask, RayLanes, Simd, Simd8, Splat, plane, vectorize};
use lanecast_tests::for_all;
use std::cell::Cell;

fn back_ends() -> impl Iterator<Item = Isa> {
    Backend::available().into_iter().filter_map(|backend| Isa::select(backend).unwrap())
}

/// The bits of `t`, `u` and `v`, and the side, unless the lanes are unsure.
#[inline(always)]
fn settled<S: Simd, const ANY: bool>(
    s: S,
    ray: &Ray,
    triangle: &Triangle,
) -> Option<Option<([u32; 3], bool)>> {
    let found = settle(s, &RayLanes::splat(s, ray), &Splat(triangle), 1, ANY);
    assert_eq!((found.hit | found.unsure) & !1, 0, "only one lane was wanted");
    let [t, u, v] = [found.t.to_array()[0], found.u.to_array()[0], found.v.to_array()[0]];
    let hit = ([t, u, v].map(f32::to_bits), found.front & 1 != 0);
    (found.unsure == 0).then_some((found.hit != 0).then_some(hit))
}

#[test]
fn settled_triangles_equal_scalar_and_few_are_left() {
    let (total, left, left_on_lattice) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_all(2000, |dice| {
        let triangle = if dice.one_in(5) { dice.sliver() } else { dice.triangle() };
        for _ in 0..50 {
            let ray = dice.ray_at(&triangle.into());
            let expected = scalar::ray_triangle(&ray, &triangle)
                .map(|hit| ([hit.t(), hit.uv()[0], hit.uv()[1]].map(f32::to_bits), hit.front()));
            for isa in back_ends() {
                let closest = vectorize!(isa => |s| settled::<_, false>(s.wide(), &ray, &triangle));
                let any = vectorize!(isa => |s| settled::<_, true>(s, &ray, &triangle));
                let is_right = closest.is_none_or(|found| found == expected)
                    && any.is_none_or(|found| found.is_some() == expected.is_some());
                assert!(is_right, "{isa:?}\n{ray:?}\n{triangle:?}\n{closest:?}, not {expected:?}");
                total.update(|count| count + 1);
                let tally = if dice.frame.lattice { &left_on_lattice } else { &left };
                tally.update(|count| count + usize::from(closest.is_none()));
            }
        }
    });
    let all_left = left.get() + left_on_lattice.get();
    assert!(all_left * 5 < total.get(), "{left:?} and {left_on_lattice:?} of {total:?}");
}

#[test]
fn a_firm_t_is_the_same_in_every_order_of_the_corners() {
    let firm = Cell::new(0);
    for_all(1000, |dice| {
        let triangle @ Triangle { a, b, c } = dice.triangle();
        for _ in 0..50 {
            let ray = dice.ray_at(&triangle.into()).with_range(f32::NEG_INFINITY, f32::INFINITY);
            let t = |[a, b, c]: [[f32; 3]; 3]| {
                scalar::ray_triangle(&ray, &Triangle { a, b, c }).map(|hit| hit.t())
            };
            for isa in back_ends() {
                if vectorize!(isa => |s| is_firm(s, &RayLanes::splat(s, &ray), &Splat(&triangle)))
                    != 0
                {
                    let others = [[a, c, b], [b, a, c], [b, c, a], [c, a, b], [c, b, a]];
                    assert_eq!(others.map(t), [t([a, b, c]); 5], "{ray:?}\n{triangle:?}");
                    firm.update(|count| count + 1);
                }
            }
        }
    });
    assert!(firm.get() > 10_000, "{firm:?}");
}

#[inline(always)]
fn is_ruled_out<S: Simd>(s: S, ray: &Ray, shape: &Plane) -> bool {
    let rays = RayLanes::splat(s, ray);
    (rays.regular(s) & plane::misses(s, &rays, &Splat(shape))).bits() != 0
}

#[test]
fn no_plane_that_is_hit_is_ruled_out() {
    let ruled_out = Cell::new(0);
    for_all(1000, |dice| {
        let shape = dice.plane();
        for ray in dice.scattered(&[shape.into()], 50) {
            for isa in back_ends() {
                if vectorize!(isa => |s| is_ruled_out(s, &ray, &shape)) {
                    assert_eq!(scalar::ray_plane(&ray, &shape), None, "{ray:?}\n{shape:?}");
                    ruled_out.update(|count| count + 1);
                }
            }
        }
    });
    assert!(ruled_out.get() > 1000, "{ruled_out:?}");
}
