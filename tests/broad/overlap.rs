//! Overlap equals exact arithmetic, in scalar code and in lanes.

use lanecast::packet::{Kernels, Shapes, Solid};
use lanecast::{Aabb, Backend, Sphere, Volume, scalar};
use lanecast_tests::for_all;
use num_rational::BigRational;
use num_traits::Zero;

fn exactly(a: Volume, b: Volume) -> bool {
    let exact = |x: f32| BigRational::from_float(x).unwrap();
    let [(a_min, a_max, a_radius), (b_min, b_max, b_radius)] = [a, b].map(|volume| match volume {
        Volume::Box(aabb) => (aabb.min, aabb.max, 0.0),
        Volume::Sphere(sphere) => (sphere.center, sphere.center, sphere.radius),
        _ => unreachable!(),
    });
    let gap = |k: usize| exact(a_min[k].max(b_min[k])) - exact(a_max[k].min(b_max[k]));
    let distance: BigRational = (0..3).map(|k| gap(k).max(Zero::zero()).pow(2)).sum();
    distance <= (exact(a_radius) + exact(b_radius)).pow(2)
}

fn check<A: Solid + Into<Volume> + Copy, B: Solid + Into<Volume> + Copy>(one: A, many: &[B]) {
    let expected = Vec::from_iter(many.iter().map(|&b| exactly(one.into(), b.into())));
    let mut found = Vec::from_iter(many.iter().map(|&b| scalar::overlaps(one, b)));
    assert_eq!(found, expected, "{:?}", Into::<Volume>::into(one));
    for backend in Backend::available() {
        let kernels = Kernels::new(backend).unwrap();
        kernels.solid_against(&one, &Shapes::new(many).unwrap(), &mut found).unwrap();
        assert_eq!(found, expected, "{backend}, {:?}", Into::<Volume>::into(one));
    }
}

#[test]
fn grazing_volumes_overlap_as_rationals_say() {
    for_all(150, |dice| {
        let (aabb, sphere, count) = (dice.aabb(), dice.sphere(), dice.below(19));
        // Spheres that reach to within a rounding of the box or of the sphere.
        let spheres = dice.several(count, |dice| {
            let (min, max, less) = dice
                .pick(&[(aabb.min, aabb.max, 0.0), (sphere.center, sphere.center, sphere.radius)]);
            let at = dice.point();
            let gap = |k: usize| f64::from(at[k]) - f64::from(at[k].clamp(min[k], max[k]));
            let radius = (gap(0).hypot(gap(1)).hypot(gap(2)) - f64::from(less)) as f32;
            Sphere::new(at, dice.nudge([radius; 3])[0].abs())
        });
        let boxes = dice.several(count, |dice| {
            let corner = dice.nudge(aabb.max);
            if dice.one_in(2) { Aabb::new(corner, corner) } else { dice.aabb() }
        });
        check(aabb, &spheres);
        check(sphere, &spheres);
        check(aabb, &boxes);
        check(*spheres.first().unwrap_or(&sphere), &[&boxes[..], &[aabb]].concat());
    });
}
