//! The separating axis test.

use crate::common::*;
use crate::hulls::{OCTAHEDRON, QUADS, corners, rotation, tips};
use lanecast::{Convex, ErrorKind, Pose};
use lanecast_tests::{Dice, for_all};
use std::array::from_fn;

fn moved(shape: &Convex, position: [f32; 3]) -> Convex {
    shape.clone().with_pose(Pose::from_position(position).unwrap())
}

#[test]
fn unit_cubes_overlap_touch_and_part() {
    for cube in
        [Convex::cuboid([0.5; 3]), Convex::new(&corners([0.5; 3]), &QUADS)].map(Result::unwrap)
    {
        for (x, depth) in
            [(0.5, 0.5), (1.0, 0.0), (1.5, -0.5), (-0.5, 0.5), (1f32.next_up(), -f32::EPSILON)]
        {
            let found = cube.separation(&moved(&cube, [x, 0.0, 0.0]));
            assert_eq!((found.depth(), found.normal()), (depth, [x.signum(), 0.0, 0.0]));
            assert_eq!(found.is_contact(), depth >= 0.0);
        }
    }
}

#[test]
fn triangles_in_one_plane_collide_only_if_they_meet() {
    let triangle = Convex::triangle([[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]).unwrap();
    for (offset, meets) in [(0.25, true), (0.5, true), (0.625, false), (3.0, false)] {
        assert_eq!(triangle.contact(&moved(&triangle, [offset, offset, 0.0])).is_some(), meets);
    }
}

#[test]
fn crossed_edges_are_parted_by_their_own_axis() {
    let (sin, cos) = std::f32::consts::FRAC_PI_8.sin_cos();
    let cube =
        |z, q| Convex::cuboid([1.0; 3]).unwrap().with_pose(Pose::new([0.0, 0.0, z], q).unwrap());
    // No face of either has z as its normal.
    for z in [2.75, 2.875] {
        let found = cube(0.0, [sin, 0.0, 0.0, cos]).separation(&cube(z, [0.0, sin, 0.0, cos]));
        assert!((found.depth() - (8f32.sqrt() - z)).abs() < 1e-6);
        assert_eq!(found.normal(), [0.0, 0.0, 1.0]);
    }
}

/// A shape, and its surface as triangles in the scene's frame.
fn polyhedron(dice: &mut Dice, scale: f64) -> (Convex, Vec<[V; 3]>) {
    let half = from_fn(|_| ((1.05 + dice.signed()) * 0.5 * scale) as f32);
    let points: [[f32; 3]; 4] = from_fn(|_| from_fn(|_| (dice.signed() * scale) as f32));
    let halves = QUADS.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let kind = dice.below(5);
    let (vertices, faces): (Vec<_>, Vec<[u32; 3]>) = match kind {
        0 | 1 => (corners(half).into(), halves),
        2 => (points.into(), vec![[0, 1, 2]]),
        3 => (points.into(), vec![[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]]),
        _ => (tips(half).into(), OCTAHEDRON.into()),
    };
    let shape = match kind {
        0 => Convex::cuboid(half),
        2 => Convex::triangle([points[0], points[1], points[2]]),
        _ => Convex::new(&vertices, &faces),
    };
    let pose =
        Pose::new(from_fn(|_| (dice.signed() * 0.8 * scale) as f32), rotation(dice)).unwrap();
    let place = |n: u32| {
        (0..3).fold(wide(pose.position()), |p, i| {
            along(p, wide(pose.axes()[i]), vertices[n as usize][i].into())
        })
    };
    (shape.unwrap().with_pose(pose), faces.iter().map(|face| face.map(place)).collect())
}

/// Whether an edge of the first pierces a face of the second, or a vertex lies within it.
fn enters(first: &[[V; 3]], second: &[[V; 3]]) -> bool {
    let above = |[a, b, c]: [V; 3], p| dot(cross(sub(b, a), sub(c, a)), sub(p, a)) > 0.0;
    let pierces = |p, q, [a, b, c]: [V; 3]| {
        let turns = [(a, b), (b, c), (c, a)].map(|(u, v)| above([p, q, u], v));
        above([a, b, c], p) != above([a, b, c], q) && turns == [turns[0]; 3]
    };
    let share = 1.0 / (3 * second.len()) as f64;
    let center = second.as_flattened().iter().fold([0.0; 3], |sum, &v| along(sum, v, share));
    second.len() > 1 && second.iter().all(|&face| above(face, first[0][0]) == above(face, center))
        || first
            .iter()
            .any(|t| (0..3).any(|i| second.iter().any(|&face| pierces(t[i], t[(i + 1) % 3], face))))
}

#[test]
fn depth_is_the_least_move_that_parts_the_surfaces() {
    let (mut dice, mut contacts) = (Dice::plain(2), 0);
    for case in 0..3000 {
        let scale = dice.pick(&[1.0, 1e-20, 1e-3, 1e6, 1e25]);
        let ((a, first), (b, second)) =
            (polyhedron(&mut dice, scale), polyhedron(&mut dice, scale));
        let meet = |direction: V, distance: f64| {
            let shift = |v| along(v, direction, distance / length(direction));
            let second: Vec<_> = second.iter().map(|face| face.map(shift)).collect();
            enters(&first, &second) || enters(&second, &first)
        };
        let found = a.separation(&b);
        let (depth, normal, slack) = (f64::from(found.depth()), wide(found.normal()), 1e-5 * scale);
        assert!((length(normal) - 1.0).abs() < 1e-6);
        assert_eq!(found.is_contact(), meet(normal, 0.0), "case {case}");
        let shadow = |faces: &[[V; 3]], sign: f64| {
            faces.as_flattened().iter().map(|&v| sign * dot(v, normal)).fold(f64::MIN, f64::max)
        };
        assert!((shadow(&first, 1.0) + shadow(&second, -1.0) - depth).abs() < slack, "case {case}");
        if depth > slack {
            contacts += 1;
            assert!(!meet(normal, depth + slack) && meet(normal, depth - slack), "case {case}");
            assert!((0..8).all(|_| meet(from_fn(|_| dice.signed()), depth - slack)), "case {case}");
        }
    }
    assert!((500..2500).contains(&contacts), "{contacts}");
}

fn check_batches(shapes: &[Convex], pairs: &[[u32; 2]]) {
    let singly: Vec<_> =
        pairs.iter().map(|&[a, b]| shapes[a as usize].separation(&shapes[b as usize])).collect();
    check_bulk(&singly, || Convex::separations(shapes, pairs));
    let contacts: Vec<_> = singly.iter().map(|found| found.is_contact()).collect();
    check_bulk(&contacts, || Convex::overlaps(shapes, pairs));
}

#[test]
fn batches_agree_on_boxes_that_graze_or_nearly_align() {
    for_all(300, |dice| {
        let (scale, mut shapes) = (dice.frame.scale.min(1e37), Vec::new());
        for _ in 0..43 {
            let q = if dice.one_in(3) { [0.0, 0.0, 0.0, 1.0] } else { rotation(dice) };
            let tilt = dice.pick(&[0.0, 0.0, 1e-7, 1e-5, 5e-4, 1e-3, 3e-3, 0.9]);
            let spin = dice.pick(&[0.0, 0.0, 0.0, 0.7]);
            let spun = from_fn(|i| q[i] + spin * [q[1], -q[0], q[3], -q[2]][i]);
            let other: [f32; 4] = spun.map(|x| x + (dice.signed() * tilt) as f32);
            let mut cuboid = |q, at| {
                let half =
                    from_fn(|_| (dice.pick(&[1.0, 1.0, 0.5, 0.3, 1e-3, 0.0]) * scale) as f32);
                Convex::cuboid(half).unwrap().with_pose(Pose::new(at, q).unwrap())
            };
            let (a, b) = (cuboid(q, [0.0; 3]), cuboid(other, [0.0; 3]));
            let (from, to) = (dice.point(), dice.point());
            let a = a.with_pose(Pose::new(from, q).unwrap());
            let found = a.separation(&b.clone().with_pose(Pose::new(to, other).unwrap()));
            let shift = f64::from(found.depth().max(f32::MIN))
                + scale * dice.pick(&[0.0, 0.0, 0.0, 1e-6, -1e-6, -1e-4, -0.03, -0.1]);
            let to =
                along(wide(to), wide(found.normal()), shift).map(|x| x.clamp(-3e38, 3e38) as f32);
            let to = if dice.one_in(2) { dice.nudge(to) } else { to };
            shapes.extend([a, b.with_pose(Pose::new(to, other).unwrap())]);
        }
        check_batches(&shapes, &(0..43).map(|i| [2 * i, 2 * i + 1]).collect::<Vec<_>>());
    });
}

#[test]
fn long_batches_of_mixed_shapes_agree_and_name_a_bad_pair() {
    let mut dice = Dice::plain(3);
    let shapes: Vec<_> = (0..200).map(|_| polyhedron(&mut dice, 1.0).0).collect();
    let mut pairs: Vec<[u32; 2]> = (0..9001).map(|_| from_fn(|_| dice.below(200) as u32)).collect();
    check_batches(&shapes, &pairs);
    check_batches(&[], &[]);
    (pairs[5000][1], pairs[9000][0]) = (200, 201);
    let mut results = vec![true];
    refused(
        Convex::overlaps(&shapes, &pairs).collect(&mut results),
        ErrorKind::InvalidArgument,
        "pair 5000: it names shape 200",
    );
    assert!(results.is_empty());
}
