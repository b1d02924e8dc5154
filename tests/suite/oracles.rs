//! Brute force is what the engine is held to. Here both are held to exact arithmetic, wherever
//! they have a formula or a rule in common.

use crate::rational::crossings;
use lanecast::{Aabb, AllHits, Plane, Ray, Scene, Sphere, Transform, Triangle, scalar};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, Shape, World, for_all};
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive};
use std::array::from_fn;
use std::cell::Cell;

type Vector = [BigRational; 3];

fn exact(x: f32) -> BigRational {
    BigRational::from_float(x).unwrap()
}

fn any_shape(dice: &mut Dice) -> Shape {
    match dice.below(4) {
        0 => dice.triangle().into(),
        1 => dice.sphere().into(),
        2 => dice.aabb().into(),
        _ => dice.plane().into(),
    }
}

fn placed(shape: Shape, transform: Transform) -> Scene {
    let mut builder = Scene::builder();
    builder.add_instance(&shape.geometry(), transform);
    builder.build().unwrap()
}

/// The rows of the inverse of a matrix's linear part, by cofactors.
fn inverse(columns: [[f32; 4]; 4]) -> [Vector; 3] {
    let entry = |column: usize, row: usize| exact(columns[column % 3][row % 3]);
    let cofactors: [Vector; 3] = from_fn(|i| {
        from_fn(|j| {
            entry(i + 1, j + 1) * entry(i + 2, j + 2) - entry(i + 1, j + 2) * entry(i + 2, j + 1)
        })
    });
    let determinant: BigRational = (0..3).map(|j| entry(0, j) * &cofactors[0][j]).sum();
    cofactors.map(|row| row.map(|cofactor| cofactor / &determinant))
}

/// The `f32` nearest to `row · vector`, unless errors the size of an `f64`'s could change it.
fn rounded_product(row: &Vector, vector: &Vector) -> Option<f32> {
    let terms: Vector = from_fn(|i| &row[i] * &vector[i]);
    let value = terms.iter().sum::<BigRational>().to_f64()?;
    let error = 1e-13 * terms.iter().map(|term| term.abs().to_f64()).sum::<Option<f64>>()?;
    ((value - error) as f32 == (value + error) as f32).then_some(value as f32)
}

#[test]
fn instance_is_hit_by_the_exact_local_ray_rounded_once() {
    let hits = Cell::new(0);
    for_all(150, |dice| {
        // One large entry in each row and column keeps the matrix far from singular.
        let (turn, [x, y, z]) = (dice.below(3), dice.point());
        let mut matrix = [[0.0; 4], [0.0; 4], [0.0; 4], [x, y, z, 1.0]];
        for (i, column) in matrix[..3].iter_mut().enumerate() {
            column[..3].fill_with(|| 0.4 * dice.signed() as f32);
            column[(i + turn) % 3] = dice.pick(&[1.0, -1.0, 1.7, -3.0]);
        }
        let (shape, inverse) = (any_shape(dice), inverse(matrix));
        let scene = placed(shape, Transform::from_matrix(matrix).unwrap());
        let carry = |v: [f32; 3], w: f32| -> [f32; 3] {
            from_fn(|i| (0..3).map(|j| matrix[j][i] * v[j]).sum::<f32>() + w * matrix[3][i])
        };
        for _ in 0..10 {
            let aim = dice.ray_at(&shape);
            let ray = Ray::new(carry(aim.origin(), 1.0), carry(aim.direction(), 0.0));
            if !ray.is_valid() {
                continue;
            }
            let start = from_fn(|i| exact(ray.origin()[i]) - exact(matrix[3][i]));
            let [origin, direction] = [start, ray.direction().map(exact)].map(|vector| {
                let [x, y, z] = inverse.each_ref().map(|row| rounded_product(row, &vector));
                Some([x?, y?, z?])
            });
            let (Some(origin), Some(direction)) = (origin, direction) else { continue };
            let (found, local) =
                (scalar::cast(&scene, ray), shape.cast(&Ray::new(origin, direction)));
            let [a, b] = [found, local].map(|hit| hit.map(|hit| (hit.t(), hit.uv(), hit.front())));
            assert_eq!(a, b, "{ray:?}\n{shape:?}\n{matrix:?}");
            let (Some(found), Some(local)) = (found, local) else { continue };
            // Normals are carried by the transpose of the inverse.
            let normal: [f64; 3] = from_fn(|i| {
                let terms = (0..3).map(|j| &inverse[j][i] * exact(local.normal()[j]));
                terms.sum::<BigRational>().to_f64().unwrap()
            });
            let length = normal.iter().map(|x| x * x).sum::<f64>().sqrt();
            let error = |i: usize| (f64::from(found.normal()[i]) - normal[i] / length).abs();
            assert!((0..3).all(|i| error(i) < 6e-8), "{found:?}\n{shape:?}\n{matrix:?}");
            hits.set(hits.get() + 1);
        }
    });
    assert!(hits.get() > 200, "only {} hits", hits.get());
}

#[test]
fn each_exact_crossing_of_a_terrain_is_listed_once_as_its_first_triangle() {
    const SIDE: usize = 4;
    let (mut dice, mut all, mut merged) = (Dice::plain(1), AllHits::new(), 0);
    for _ in 0..20 {
        // Small whole numbers put many rays through edges, and keep distinct crossings well apart.
        let heights: [[f32; SIDE + 1]; SIDE + 1] = from_fn(|_| from_fn(|_| dice.below(3) as f32));
        let vertex = |(x, y): (usize, usize)| [x as f32, y as f32, heights[x][y]];
        let halves = |(x, y)| [(x + 1, y), (x, y + 1)].map(|v| [(x, y), v, (x + 1, y + 1)]);
        let cells = (0..SIDE * SIDE).map(|i| (i / SIDE, i % SIDE));
        let mut triangles: Vec<Triangle> =
            cells.flat_map(halves).map(|face| face.map(vertex).into()).collect();
        dice.shuffle(&mut triangles);
        let mut world = World::default();
        world.add_triangles(&triangles);
        let scenes = on_every_backend(&world.scene());
        for _ in 0..40 {
            let origin: [f32; 3] = from_fn(|_| dice.below(9) as f32 - 2.5);
            let target = vertex((dice.below(SIDE + 1), dice.below(SIDE + 1)));
            let (along, speed) = (dice.pick(&[0.0, 0.25]), dice.pick(&[1.0, 3.0, 7.0]));
            let ray = Ray::new(origin, from_fn(|i| (target[i] + along - origin[i]) * speed));
            let mut expected = Vec::new();
            for (index, triangle) in (0u32..).zip(&triangles) {
                for exact in crossings(&ray, &(*triangle).into()).iter().filter(|c| c.t >= 0.0) {
                    let t = scalar::ray_triangle(&ray, triangle).unwrap().t();
                    expected.push((exact.t, t, index));
                }
            }
            expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
            let count = expected.len();
            expected.dedup_by_key(|&mut (exact_t, ..)| exact_t);
            merged += count - expected.len();
            let expected = Vec::from_iter(expected.iter().map(|&(.., index)| index));
            let hits = scalar::cast_all(&scenes[0], ray);
            assert_eq!(Vec::from_iter(hits.iter().map(|hit| hit.primitive())), expected, "{ray:?}");
            for scene in &scenes {
                scene.batch(&[ray]).all(&mut all).unwrap();
                assert_eq!(all.hits().primitive(), expected, "{}, {ray:?}", scene.backend());
            }
        }
    }
    assert!(merged > 400, "only {merged} crossings were shared");
}

/// Whether a spawned ray passes over the crossing at `t`, on which every path must agree.
fn passes_over(scene: &Scene, ray: Ray, t: f32) -> bool {
    let spawned = scalar::spawn(scene, ray.origin(), ray.direction());
    for scene in on_every_backend(scene) {
        assert_eq!(scene.spawn(ray.origin(), ray.direction()), spawned, "{}", scene.backend());
    }
    spawned.t_min() > t
}

#[test]
fn surface_is_passed_over_up_to_its_allowance_and_not_a_step_further() {
    // The top of each is at z = 1, and no point of it has a z of greater size.
    let shapes: [Shape; 4] = [
        Triangle::new([-9.0, -9.0, 1.0], [9.0, -9.0, 1.0], [0.0, 9.0, 1.0]).into(),
        Sphere::new([0.0, 0.0, 0.25], 0.75).into(),
        Aabb::new([-9.0, -9.0, 0.5], [9.0, 9.0, 1.0]).into(),
        Plane::new([0.0, 0.0, 2.0], -2.0).into(),
    ];
    for shape in shapes {
        for (stretch, lift) in [(1.0, 0.0), (4.0, 0.0), (2.0, 2.0)] {
            let mut matrix = Transform::IDENTITY.matrix();
            (matrix[2][2], matrix[3][2]) = (stretch, lift);
            let scene = placed(shape, Transform::from_matrix(matrix).unwrap());
            let top: f32 = stretch + lift;
            let limit = top + top / (1 << 21) as f32;
            for (z, is_passed) in [(top, true), (limit, true), (limit.next_up(), false)] {
                let ray = Ray::new([0.0, 0.0, z], [0.0, 0.0, -1.0]);
                assert_eq!(passes_over(&scene, ray, z - top), is_passed, "{shape:?} from {z}");
            }
        }
    }
}

#[test]
fn surface_is_passed_over_if_it_and_its_exact_tangent_plane_are_within_the_allowance() {
    let (mut dice, mut outcomes) = (Dice::plain(2), [0; 2]);
    for _ in 0..3000 {
        dice.frame.scale = dice.pick(&[1e-15, 1.0, 1e15]);
        dice.frame.distance = dice.pick(&[0.0, 30.0]);
        let shape = any_shape(&mut dice);
        let (target, reach) = (dice.feature(&shape), dice.pick(&[3e-7, 3e-6, 3e-5]));
        let origin = dice.near(target, reach);
        let ray = dice.ray_between(origin, target, 1.0);
        let Some(exact) = crossings(&ray, &shape).into_iter().find(|c| c.t >= 0.0) else {
            continue;
        };
        let size = |i: usize| match shape {
            Shape::Triangle(Triangle { a, b, c }) => a[i].abs().max(b[i].abs()).max(c[i].abs()),
            Shape::Sphere(Sphere { center, radius }) => center[i].abs() + radius,
            Shape::Box(Aabb { min, max }) => min[i].abs().max(max[i].abs()),
            _ => origin[i].abs(),
        };
        let steps = ray.direction().map(|d| exact.t * f64::from(d));
        let height = (0..3).map(|i| exact.normal[i] * steps[i]).sum::<f64>().abs();
        let allowance = (0..3).map(|i| exact.normal[i].abs() * f64::from(size(i))).sum::<f64>()
            / f64::from(1 << 21);
        // The library has only the rounded `t` and normal.
        let doubt = 1e-6 * (allowance + steps.iter().map(|x| x.abs()).sum::<f64>());
        if (height - allowance).abs() > doubt {
            let (scene, t) = (placed(shape, Transform::IDENTITY), shape.cast(&ray).unwrap().t());
            let (is_passed, nearest) = (passes_over(&scene, ray, t), scene.closest_point(origin));
            let (nearest, room) = (nearest.unwrap().unwrap(), |size: f32| size / (1 << 21) as f32);
            let gaps: [f32; 3] = from_fn(|i| (nearest.point()[i] - origin[i]).abs());
            let is_on = (0..3).all(|i| gaps[i] <= 0.8 * room(size(i).min(origin[i].abs())));
            let is_off = nearest.distance() > 1.01 * (0..3).map(|i| room(size(i))).sum::<f32>();
            // On a ball that is lost in rounding, the far side is as near as the ray's own.
            let is_speck = matches!(shape, Shape::Sphere(ball) if ball.radius < 100.0 * room(size(0) + size(1) + size(2)));
            // A ray that heads into a ball from within it has left the surface that it is on.
            let is_chord = matches!(shape, Shape::Sphere(ball) if {
                let out = |i: usize| f64::from(origin[i]) - f64::from(ball.center[i]);
                let rate = |way: [f64; 3]| (0..3).map(|i| out(i) * way[i]).sum::<f64>();
                rate(steps) < 0.0 && rate(from_fn(out)) < f64::from(ball.radius).powi(2)
            });
            let is_off = is_off || (is_chord && !is_speck);
            if is_off || height > allowance || (is_on && !is_speck) {
                assert_eq!(is_passed, !is_off && height < allowance, "{ray:?}\n{shape:?}");
                outcomes[usize::from(is_passed)] += 1;
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 200), "seen, passed over: {outcomes:?}");
}
