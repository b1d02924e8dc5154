//! No form of the node test turns away a box that the scalar code hits.

use lanecast::{Aabb, Backend, Ray, scalar};
use lanecast_core::Vec3;
use lanecast_simd::node::FusedSlabs;
use lanecast_simd::slab::{Reciprocals, Slabs};
use lanecast_simd::{Floats, Isa, Mask, OCTET, RayLanes, Simd8, is_regular, vectorize};
use lanecast_tests::{Dice, Shape, for_all};
use std::array::from_fn;
use std::cell::Cell;

/// A form's name, the bits of the boxes that it let through, and their entries.
type Verdict = (&'static str, u32, [f32; OCTET]);

#[inline(always)]
fn verdicts<S: Simd8>(s: S, ray: &Ray, boxes: &[Aabb; OCTET]) -> Vec<Verdict> {
    let ([x, y, z], [i, j, k]) = (ray.origin(), ray.direction());
    let row = s.load(&[x, y, z, i, j, k, ray.t_min().max(0.0), ray.t_max()]);
    if !ray.is_valid() || !is_regular(s, row) {
        return Vec::new();
    }
    let faces: [_; 3] = from_fn(|axis| [boxes.map(|b| b.min[axis]), boxes.map(|b| b.max[axis])]);
    let [near, far] = [false, true].map(|is_far| {
        let side = |axis: usize| usize::from(ray.direction()[axis].is_sign_negative() != is_far);
        let [x, y, z] = from_fn(|axis| s.load(&faces[axis][side(axis)]));
        Vec3::new(x, y, z)
    });

    let rays = RayLanes::splat(s, ray);
    let slabs = Slabs::new(&rays, &Reciprocals::new(s, rays.direction));
    let (both, plain) = (slabs.test_both_ways(near, far), slabs.test(near, far));
    let mut all = vec![("both ways", both.meets.bits(), both.entries.to_array())];
    if ray.t_min() < 0.0 {
        return all;
    }
    all.push(("plain", plain.meets.bits(), plain.entries.to_array()));
    if let Some(fused) = FusedSlabs::new(s, row) {
        let (bits, entries) = fused.test(near, far, s.splat(ray.t_max() + 0.0));
        all.push(("fused", bits, entries.to_array()));
    }
    all
}

#[test]
fn node_tests_keep_every_box_that_is_hit() {
    let (kept, refused) = (Cell::new(0), Cell::new(0));
    for_all(200, |dice| {
        let boxes = from_fn(|_| Dice::aabb(dice));
        for ray in dice.scattered(&boxes.map(Shape::from), 100) {
            let hits = boxes.map(|aabb| scalar::ray_box(&ray, &aabb));
            for isa in Backend::available().into_iter().filter_map(|b| Isa::select(b).unwrap()) {
                for (form, bits, entries) in vectorize!(isa => |s| verdicts(s, &ray, &boxes)) {
                    refused.update(|count| count + OCTET - bits.count_ones() as usize);
                    for (lane, hit) in (0..).zip(hits).filter_map(|(lane, hit)| Some((lane, hit?)))
                    {
                        let is_kept = bits >> lane & 1 == 1 && entries[lane] <= hit.t();
                        assert!(is_kept, "{form}, {isa:?}\n{ray:?}\n{:?}", boxes[lane]);
                        kept.update(|count| count + 1);
                    }
                }
            }
        }
    });
    assert!(kept.get() > 10_000 && refused.get() > kept.get(), "{kept:?}, {refused:?}");
}
