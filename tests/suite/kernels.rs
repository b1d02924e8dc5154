//! The packet kernels equal the scalar functions, in both forms and for every length of tail.

use lanecast::packet::{self, Kernels, PacketHits, RayPacket, Shapes};
use lanecast::{Backend, Ray};
use lanecast_tests::{Dice, Shape, for_all};

/// Checks the results of a kernel, given the ray and shape of each.
pub fn check(hits: &PacketHits, pairs: &[(Ray, Shape)], backend: Backend) {
    let lengths = [hits.t().len(), hits.u().len(), hits.v().len(), hits.front().len()];
    assert_eq!(lengths, [pairs.len(); 4]);
    let bits = |(numbers, front): ([f32; 3], bool)| (numbers.map(f32::to_bits), front);
    for (i, (ray, shape)) in pairs.iter().enumerate() {
        let expected = shape.cast(ray).map_or(([f32::INFINITY, 0.0, 0.0], false), |hit| {
            ([hit.t(), hit.uv()[0], hit.uv()[1]], hit.front())
        });
        let found = ([hits.t()[i], hits.u()[i], hits.v()[i]], hits.front()[i]);
        assert!(
            bits(found) == bits(expected),
            "{backend}, lane {i}\n{ray:?}\n{shape:?}\nexpected {expected:?}\nfound {found:?}"
        );
    }
}

fn equals_scalar<S: packet::Shape + Into<Shape> + Copy>(make: fn(&mut Dice) -> S) {
    for_all(150, |dice| {
        let (mut hits, mut counts) = (PacketHits::new(), Vec::from_iter(0..=33));
        // The buffer then both grows and shrinks over old results.
        dice.shuffle(&mut counts);
        for count in counts {
            let shape = make(dice);
            let rays = dice.scattered(&[shape.into()], count);
            let ray = dice.scattered(&[shape.into()], 1)[0];
            let shapes =
                dice.several(count, |dice| if dice.one_in(4) { shape } else { make(dice) });
            let many_rays: Vec<_> = rays.iter().map(|&ray| (ray, shape.into())).collect();
            let many_shapes: Vec<_> = shapes.iter().map(|&shape| (ray, shape.into())).collect();
            for backend in Backend::available() {
                let kernels = Kernels::new(backend).unwrap();
                kernels.rays_against(&RayPacket::new(&rays), &shape, &mut hits).unwrap();
                check(&hits, &many_rays, backend);
                kernels.ray_against(ray, &Shapes::new(&shapes).unwrap(), &mut hits);
                check(&hits, &many_shapes, backend);
            }
        }
    });
}

#[test]
fn triangle_kernels_equal_scalar() {
    equals_scalar(Dice::triangle);
}

#[test]
fn sphere_kernels_equal_scalar() {
    equals_scalar(Dice::sphere);
}

#[test]
fn box_kernels_equal_scalar() {
    equals_scalar(Dice::aabb);
}

#[test]
fn plane_kernels_equal_scalar() {
    equals_scalar(Dice::plane);
}

#[test]
fn capsule_kernels_equal_scalar() {
    equals_scalar(Dice::capsule);
}

#[test]
fn cylinder_kernels_equal_scalar() {
    equals_scalar(Dice::cylinder);
}
