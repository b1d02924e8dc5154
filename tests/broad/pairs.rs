//! The stateless searches equal brute force, in one order.

use crate::layouts::{Layout, cube};
use lanecast::{Aabb, Backend, ErrorKind, PairQuery, Pairs, Sphere, Volumes, scalar};
use lanecast::{overlapping_pairs, overlapping_pairs_between};
use lanecast_tests::{Dice, for_all};

/// Enough to be cut into slabs and shared among threads.
const LARGE: usize = 18_000;

#[track_caller]
fn check(query: PairQuery<'_>, expected: &[[u32; 2]], pairs: &mut Pairs) {
    let mut visited = Vec::new();
    query.clone().threads(3).for_each(|pair| visited.push(pair)).unwrap();
    for backend in Backend::available() {
        for threads in [1, 3] {
            query.clone().backend(backend).threads(threads).collect(pairs).unwrap();
            assert!(
                pairs.as_slice() == visited,
                "another order with {backend} on {threads} threads"
            );
        }
    }
    pairs.sort();
    assert!(pairs.as_slice() == expected, "{} pairs for {}", pairs.len(), expected.len());
}

/// Tries every pair with padded boxes, which leaves few for the exact test.
fn candidates(boxes: &[Aabb], spheres: &[Sphere]) -> Vec<[usize; 2]> {
    let both = || boxes.iter().zip(spheres.iter().copied().map(cube));
    let low =
        [0, 1, 2].map(|k| Vec::from_iter(both().map(|(a, b)| a.min[k].min(b.min[k].next_down()))));
    let high =
        [0, 1, 2].map(|k| Vec::from_iter(both().map(|(a, b)| a.max[k].max(b.max[k].next_up()))));
    let (mut found, mut near) = (Vec::new(), vec![true; boxes.len()]);
    for a in 0..boxes.len() {
        let near = &mut near[..a];
        near.fill(true);
        for (low, high) in low.iter().zip(&high) {
            let (from, to) = (low[a], high[a]);
            for ((near, &low), &high) in near.iter_mut().zip(low).zip(high) {
                *near &= (low <= to) & (from <= high);
            }
        }
        for (start, run) in (0..).step_by(64).zip(near.chunks(64)) {
            if run.iter().fold(false, |any, &near| any | near) {
                found.extend((0..run.len()).filter(|&i| run[i]).map(|i| [start + i, a]));
            }
        }
    }
    found.sort_unstable();
    found
}

fn equals_brute_force(layout: Layout) {
    let (boxes, spheres) = layout.make(LARGE);
    let (near, pairs) = (candidates(&boxes, &spheres), &mut Pairs::new());
    let those = |test: &dyn Fn(usize, usize) -> bool, start: usize| {
        let passed = near.iter().filter(|&&[a, b]| test(a, b));
        Vec::from_iter(passed.map(|&[a, b]| [a as u32, (b - start) as u32]))
    };
    let expected = those(&|a, b| scalar::overlaps(boxes[a], boxes[b]), 0);
    assert!(expected.len() > LARGE / 10, "{layout:?} has too few pairs to tell");
    check(overlapping_pairs(&boxes), &expected, pairs);
    let expected = those(&|a, b| scalar::overlaps(spheres[a], spheres[b]), 0);
    check(overlapping_pairs(&spheres), &expected, pairs);
    let cut = LARGE / 3;
    let expected = those(&|a, b| a < cut && b >= cut && scalar::overlaps(boxes[a], boxes[b]), cut);
    check(overlapping_pairs_between(&boxes[..cut], &boxes[cut..]), &expected, pairs);
    let cut = 2 * cut;
    let expected =
        those(&|a, b| a < cut && b >= cut && scalar::overlaps(boxes[a], spheres[b]), cut);
    check(overlapping_pairs_between(&boxes[..cut], &spheres[cut..]), &expected, pairs);
}

macro_rules! layouts {
    ($($name:ident: $layout:expr,)*) => {
        mod equal_brute_force {
            use super::Layout::*;
            $(#[test]
            fn $name() {
                super::equals_brute_force($layout);
            })*
        }
    };
}

layouts! {
    when_even: Even,
    in_clusters: Clusters,
    on_a_ground_box: Ground,
    on_a_plane: Plane,
    along_x: Line(0),
    along_y: Line(1),
    along_z: Line(2),
    in_a_touching_lattice: Lattice,
    with_an_outlier: Outlier,
    in_identical_piles: Piles,
    when_subnormal: Scaled(1e-40),
    when_huge: Scaled(1.2e37),
}

#[test]
fn small_sets_at_awkward_scales_equal_the_scalar_twins() {
    for_all(150, |dice| {
        let counts = [0; 2].map(|_| dice.pick(&[0, 1, 2, 7, 8, 9, 33, 150]));
        let (boxes, spheres) =
            (dice.several(counts[0], Dice::aabb), dice.several(counts[1], Dice::sphere));
        let (sets, pairs) = ([Volumes::from(&boxes), Volumes::from(&spheres)], &mut Pairs::new());
        for a in sets {
            check(overlapping_pairs(a), &scalar::overlapping_pairs(a).unwrap(), pairs);
            for b in sets {
                let expected = scalar::overlapping_pairs_between(a, b).unwrap();
                check(overlapping_pairs_between(a, b), &expected, pairs);
            }
        }
    });
}

#[test]
fn the_limit_is_exact_and_does_not_bind_a_visitor() {
    let (boxes, mut pairs, mut count) = (Layout::Even.make(LARGE).0, Pairs::new(), 0);
    overlapping_pairs(&boxes).limit(0).for_each(|_| count += 1).unwrap();
    for (backend, threads) in Backend::available().into_iter().flat_map(|b| [(b, 1), (b, 3)]) {
        let query = overlapping_pairs(&boxes).backend(backend).threads(threads);
        query.clone().limit(count).collect(&mut pairs).unwrap();
        assert_eq!(pairs.len(), count);
        let error = query.limit(count - 1).collect(&mut pairs).unwrap_err();
        assert_eq!((error.kind(), pairs.len()), (ErrorKind::LimitExceeded, 0));
        assert!(error.to_string().contains(&(count - 1).to_string()), "{error}");
    }
}

#[test]
fn a_pile_too_large_to_hold_back_is_visited_in_order() {
    let mut boxes = Layout::Even.make(LARGE).0;
    boxes[..1600].fill(Aabb::new([0.0; 3], [0.1; 3]));
    let (mut pairs, mut visited) = (Pairs::new(), Vec::new());
    overlapping_pairs(&boxes).threads(1).collect(&mut pairs).unwrap();
    for backend in Backend::available() {
        visited.clear();
        overlapping_pairs(&boxes)
            .backend(backend)
            .threads(3)
            .for_each(|pair| visited.push(pair))
            .unwrap();
        assert!(visited == pairs.as_slice(), "{backend}");
    }
    assert_eq!(visited.iter().filter(|pair| pair[1] < 1600).count(), 1600 * 1599 / 2);
}

#[test]
fn a_bad_volume_is_named() {
    let (good, spheres) = Layout::Even.make(1003);
    for (index, bad) in [0, 517, 1002].into_iter().zip([f32::NAN, f32::INFINITY, -1e9]) {
        let (mut boxes, mut spheres) = (good.clone(), spheres.clone());
        (boxes[index].max[1], spheres[index].radius) = (bad, bad);
        for set in [Volumes::from(&boxes), Volumes::from(&spheres)] {
            for backend in Backend::available() {
                let error =
                    overlapping_pairs(set).backend(backend).collect(&mut Pairs::new()).unwrap_err();
                assert_eq!(error.kind(), ErrorKind::InvalidGeometry);
                assert!(error.to_string().contains(&format!(" {index}")), "{error}");
                let second = overlapping_pairs_between(&good, set)
                    .backend(backend)
                    .for_each(|_| panic!("visited"));
                assert_eq!(second.unwrap_err().to_string(), format!("second set, {error}"));
            }
        }
    }
}

#[test]
fn a_warm_search_allocates_nothing() {
    let (spheres, mut pairs) = (Layout::Even.make(LARGE).1, Pairs::new());
    for backend in Backend::available() {
        let mut frame = || {
            overlapping_pairs(&spheres).backend(backend).threads(1).collect(&mut pairs).unwrap();
            pairs.sort();
        };
        (0..3).for_each(|_| frame());
        assert_eq!(allocation_counter::measure(frame).bytes_total, 0, "{backend}");
    }
}

#[test]
fn a_pile_that_no_cut_can_part_stops_at_the_limit() {
    for size in [0.0, 1.0, f32::MAX] {
        let pile = vec![Aabb::new([-size; 3], [size; 3]); 200_000];
        for query in [overlapping_pairs(&pile), overlapping_pairs_between(&pile, &pile)] {
            for backend in Backend::available() {
                let error = query
                    .clone()
                    .backend(backend)
                    .threads(3)
                    .limit(100_000)
                    .collect(&mut Pairs::new())
                    .unwrap_err();
                assert_eq!(error.kind(), ErrorKind::LimitExceeded);
            }
        }
    }
}

#[test]
fn many_boxes_of_awkward_and_mixed_sizes_equal_the_scalar_twin() {
    for_all(30, |dice| {
        let boxes = dice.several(2500, |dice| {
            let (a, reach) = (dice.point(), if dice.one_in(50) { 1.0 } else { 0.04 });
            let b = dice.near(a, reach);
            Aabb::new([0, 1, 2].map(|k| a[k].min(b[k])), [0, 1, 2].map(|k| a[k].max(b[k])))
        });
        let expected = scalar::overlapping_pairs(&boxes).unwrap();
        check(overlapping_pairs(&boxes), &expected, &mut Pairs::new());
    });
}

#[test]
fn a_mask_is_refused_where_there_are_no_groups() {
    let boxes = [Aabb::new([0.0; 3], [1.0; 3]); 2];
    let error = overlapping_pairs(&boxes).mask(1).collect(&mut Pairs::new()).unwrap_err();
    assert_eq!(error.to_string(), "`mask` is not an option of this query");
    assert!(overlapping_pairs_between(&boxes, &boxes).mask(1).for_each(drop).is_err());
}
