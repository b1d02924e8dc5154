//! Pairs of triangles against rational arithmetic, by a method that has no cases: their common points
//! are the solutions of five equations in six weights.

use crate::common::{narrow, placed, vector, wide};
use crate::solid::{matrix, pose};
use glam::{DMat4, DVec3};
use lanecast::Geometry;
use lanecast_tests::Dice;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

type Exact = Vec<BigRational>;

fn exact(points: &[DVec3]) -> Vec<Exact> {
    let number = |x| BigRational::from_float(x).unwrap();
    points.iter().map(|own| own.to_array().map(number).into()).collect()
}

/// The solution of rows that end with their right-hand sides, if there is just one.
fn solve(mut rows: Vec<Exact>) -> Option<Exact> {
    let count = rows[0].len() - 1;
    for column in 0..count {
        let pivot = (column..rows.len()).find(|&row| !rows[row][column].is_zero())?;
        rows.swap(column, pivot);
        let pivot: Exact = rows[column].iter().map(|x| x / &rows[column][column]).collect();
        for row in rows.iter_mut().filter(|row| !row[column].is_zero()) {
            *row = row.iter().zip(&pivot).map(|(x, own)| x - own * &row[column]).collect();
        }
        rows[column] = pivot;
    }
    let is_consistent = rows[count..].iter().all(|row| row[count].is_zero());
    is_consistent.then(|| rows[..count].iter().map(|row| row[count].clone()).collect())
}

/// Points whose hull is what the hulls of two sets have in common.
fn common_points<'a>(first: &'a [Exact], second: &'a [Exact]) -> impl Iterator<Item = Exact> + 'a {
    let subsets = |all: &'a [Exact]| {
        let subset = move |bits: usize| {
            (0..all.len()).filter(|i| bits >> i & 1 == 1).map(|i| &all[i]).collect::<Vec<_>>()
        };
        (1..1 << all.len()).map(subset)
    };
    let both = subsets(first).flat_map(move |a| subsets(second).map(move |b| (a.clone(), b)));
    both.filter_map(|(a, b)| {
        let (zero, one) = (BigRational::zero, BigRational::one);
        let row =
            |of_a: &dyn Fn(&Exact) -> BigRational, of_b: &dyn Fn(&Exact) -> BigRational, sum| {
                a.iter()
                    .map(|own| of_a(own))
                    .chain(b.iter().map(|own| of_b(own)))
                    .chain([sum])
                    .collect()
            };
        let mut rows =
            vec![row(&|_| one(), &|_| zero(), one()), row(&|_| zero(), &|_| one(), one())];
        rows.extend((0..3).map(|i| row(&|own| own[i].clone(), &|own| -&own[i], zero())));
        let weights = solve(rows).filter(|all| !all.iter().any(Signed::is_negative))?;
        Some(
            (0..3)
                .map(|i| a.iter().zip(&weights).map(|(own, weight)| &own[i] * weight).sum())
                .collect(),
        )
    })
}

/// On so coarse a lattice, most are coplanar, collinear, of no area, or have corners in common.
fn lattice_pair(dice: &mut Dice) -> [[[f32; 3]; 3]; 2] {
    let sizes = dice.pick(&[[3, 3, 3], [2, 2, 2], [4, 4, 1], [3, 3, 1], [5, 1, 1], [5, 2, 1]]);
    let (slope, scale) =
        (dice.pick(&[0.0, 1.0, 3.0]), dice.pick(&[1.0, 1.0, 2f32.powi(-140), 2f32.powi(120)]));
    let mut corner = |()| {
        let [x, y, z] = sizes.map(|size| dice.below(size) as f32);
        [x, y + slope * x, z + slope * y].map(|x| x * scale)
    };
    [(); 2].map(|()| [(); 3].map(&mut corner))
}

fn face(corners: &[[f32; 3]; 3]) -> Geometry {
    Geometry::triangles(corners, &[[0, 1, 2]]).unwrap()
}

#[test]
fn triangles_touch_exactly_when_they_share_a_point() {
    let (mut dice, mut counts) = (Dice::plain(1), [0; 2]);
    for case in 0..1200 {
        let [body, other] = lattice_pair(&mut dice);
        // Turned together, faces that were coplanar are so only to the last bit.
        let pose =
            if case % 12 == 0 { pose(&mut dice, DVec3::ZERO) } else { lanecast::Pose::IDENTITY };
        let [x, y, z] = pose.axes().map(wide);
        let turned =
            |own: [[f32; 3]; 3]| exact(&own.map(wide).map(|v| x * v.x + y * v.y + z * v.z));
        let expected = common_points(&turned(body), &turned(other)).next().is_some();
        let (scene, body) = (placed(&face(&other), matrix(pose)), face(&body));
        let (placed, note) = (scene.place_one(&body, pose), (case, body.as_triangles(), other));
        assert_eq!(placed.collides().unwrap(), expected, "{note:?}");
        assert_eq!(placed.clearance().unwrap().unwrap().distance() == 0.0, expected, "{note:?}");
        counts[usize::from(expected)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?}");
}

#[test]
fn faces_intersect_exactly_when_they_share_more_than_their_common_corners_and_edge() {
    let (mut dice, mut pairs, mut counts) = (Dice::plain(2), Vec::new(), [[0; 2]; 4]);
    for case in 0..1200 {
        let [first, mut second] = lattice_pair(&mut dice);
        let count = dice.pick(&[0, 1, 1, 2, 2, 3]);
        second[..count].copy_from_slice(&first[..count]);
        dice.shuffle(&mut second);
        let [a, b] = [first, second].map(|own| exact(&own.map(wide)));
        let mut common: Vec<_> = a.iter().filter(|own| b.contains(own)).cloned().collect();
        common.sort();
        common.dedup();
        let is_on = |point: &Exact, all: &[Exact]| {
            common_points(std::slice::from_ref(point), all).next().is_some()
        };
        let expected = match common.len() {
            3 => (0..3).all(|i| !is_on(&a[i], &[a[(i + 1) % 3].clone(), a[(i + 2) % 3].clone()])),
            _ => common_points(&a, &b).any(|point| !is_on(&point, &common)),
        };
        let mesh = Geometry::triangles(&[first, second].concat(), &[[0, 1, 2], [3, 4, 5]]).unwrap();
        mesh.self_intersections().collect(&mut pairs).unwrap();
        assert_eq!(pairs == [[0, 1]], expected, "{case} {first:?} {second:?}");
        counts[common.len()][usize::from(expected)] += 1;
    }
    assert!(counts.as_flattened().iter().all(|&count| count > 5), "{counts:?}");
}

/// As hulls, they are measured by iteration, which shares no formula with triangles.
#[test]
fn distances_equal_those_of_the_same_triangles_as_hulls() {
    let mut dice = Dice::plain(3);
    for case in 0..4000 {
        dice.frame.lattice = dice.one_in(2);
        let [body, other] = [(); 2].map(|()| [(); 3].map(|()| narrow(vector(&mut dice))));
        let position = vector(&mut dice) * dice.pick(&[0.0, 1.0]);
        let pose = pose(&mut dice, position);
        let nearest = |make: &dyn Fn(&[[f32; 3]; 3]) -> Geometry| {
            placed(&make(&other), DMat4::IDENTITY)
                .place_one(&make(&body), pose)
                .clearance()
                .unwrap()
                .unwrap()
        };
        let (found, expected) = (nearest(&face), nearest(&|own| Geometry::hull(own).unwrap()));
        assert!(
            (found.distance() - expected.distance()).abs() < 1e-6,
            "{case} {found:?} {expected:?}"
        );
        let ends =
            [(found.point(), other, DMat4::IDENTITY), (found.body_point(), body, matrix(pose))];
        for (point, corners, map) in ends {
            let on_face = placed(&face(&corners), map).closest_point(point).unwrap().unwrap();
            assert!(on_face.distance() < 1e-6, "{case} {found:?}");
        }
        let length = wide(found.point()).distance(wide(found.body_point()));
        assert!((length - f64::from(found.distance())).abs() < 1e-6, "{case} {found:?}");
    }
}
