//! Pairs and culling among volumes that are far apart, against brute force in `f64`.

use crate::common::{SURVEY, row};
use glam::DVec3;
use lanecast::world::{BroadPhase, ConvexPairs, Search};
use lanecast::{Containment, Convex, Frustum};
use lanecast_tests::Dice;
use std::collections::{BTreeMap, BTreeSet};

const SITES: [DVec3; 3] = [DVec3::ZERO, SURVEY, DVec3::new(-7e6, 3e4, 0.0)];

/// A centre and a radius, on a grid that keeps any two well clear of just touching.
fn ball(dice: &mut Dice, site: DVec3) -> [f64; 4] {
    row(&[site + DVec3::from([(); 3].map(|()| 0.07 * dice.below(9) as f64))], &[0.0535])
}

fn cube(&[x, y, z, half]: &[f64; 4]) -> [f64; 6] {
    let center = DVec3::new(x, y, z);
    row(&[center - half, center + half], &[])
}

fn offset(a: &[f64; 4], b: &[f64; 4]) -> DVec3 {
    DVec3::from_slice(a) - DVec3::from_slice(b)
}

fn touch(a: &[f64; 4], b: &[f64; 4]) -> bool {
    offset(a, b).length() <= a[3] + b[3]
}

fn scattered(dice: &mut Dice, count: usize) -> Vec<[f64; 4]> {
    Vec::from_iter((0..count).map(|index| ball(dice, SITES[index % 5 % 3])))
}

#[test]
fn pairs_are_those_of_brute_force() {
    let mut dice = Dice::plain(9);
    let (first, second) = (scattered(&mut dice, 300), scattered(&mut dice, 100));
    let all = |second: &[[f64; 4]], test: &dyn Fn(usize, usize) -> bool| {
        let pairs = (0..first.len()).flat_map(|a| (0..second.len()).map(move |b| [a, b]));
        Vec::from_iter(
            pairs.filter(|&[a, b]| test(a, b)).map(|pair| pair.map(|index| index as u32)),
        )
    };
    let within = all(&first, &|a, b| a < b && touch(&first[a], &first[b]));
    assert!(within.len() > 100);
    assert_eq!(Search::new().pairs(&first, None), Ok(within.clone()));
    assert_eq!(Search::new().limit(within.len()).pairs(&first, None), Ok(within.clone()));
    assert!(Search::new().limit(within.len() - 1).pairs(&first, None).is_err());
    let between = all(&second, &|a, b| touch(&first[a], &second[b]));
    assert_eq!(Search::new().pairs(&first, Some((&second).into())), Ok(between));
    let of_cubes =
        all(&first, &|a, b| a < b && offset(&first[a], &first[b]).abs().max_element() <= 0.107);
    assert_eq!(Search::new().pairs(&Vec::from_iter(first.iter().map(cube)), None), Ok(of_cubes));
}

/// What lies within 0.2 of a point on each axis.
fn view(center: DVec3) -> Frustum {
    let sides = [DVec3::X, -DVec3::X, DVec3::Y, -DVec3::Y, DVec3::Z, -DVec3::Z];
    Frustum::from_planes_f64(sides.map(|side| row(&[side], &[0.2 - side.dot(center)]))).unwrap()
}

fn class(ball: &[f64; 4], center: DVec3) -> Containment {
    match (DVec3::from_slice(ball) - center).abs().max_element() {
        far if far - ball[3] > 0.2 => Containment::Outside,
        far if far + ball[3] > 0.2 => Containment::Intersecting,
        _ => Containment::Inside,
    }
}

#[test]
fn culling_is_that_of_brute_force() {
    let balls = scattered(&mut Dice::plain(10), 600);
    let cubes = Vec::from_iter(balls.iter().map(cube));
    let centers = SITES.map(|site| site + 0.28);
    let frusta = centers.map(view);
    let classes = Vec::from(
        centers.map(|center| Vec::from_iter(balls.iter().map(|ball| class(ball, center)))),
    );
    let seen = |classes: &Vec<Containment>| {
        Vec::from_iter(
            (0..)
                .zip(classes)
                .filter(|&(_, &class)| class != Containment::Outside)
                .map(|(id, _)| id),
        )
    };
    let visible = Vec::from_iter(classes.iter().map(seen));
    assert!(visible.iter().all(|list| list.len() > 9));
    for volumes in [(&balls).into(), lanecast::world::Rows::from(&cubes)] {
        assert_eq!(Search::new().classify(&frusta, volumes).as_ref(), Ok(&classes));
        assert_eq!(Search::new().cull(&frusta, volumes).as_ref(), Ok(&visible));
        let mut broad_phase = BroadPhase::default();
        broad_phase.insert(&Vec::from_iter(0..600), volumes).unwrap();
        assert_eq!(broad_phase.classify(&frusta).as_ref(), Ok(&classes));
        assert_eq!(broad_phase.cull(&frusta).as_ref(), Ok(&visible));
    }
}

#[test]
fn a_broad_phase_follows_objects_from_site_to_site() {
    let mut dice = Dice::plain(11);
    let mut broad_phase = BroadPhase::default();
    let mut known = BTreeMap::new();
    let mut earlier = BTreeSet::new();
    for round in 0..90 {
        for _ in 0..dice.below(50) {
            let id = dice.below(60) as u32;
            let site = if round % 30 < 10 { dice.pick(&SITES) } else { SITES[round / 30] };
            let ball = ball(&mut dice, site);
            match known.insert(id, ball) {
                None => broad_phase.insert(&[id], &[ball]),
                Some(_) if dice.one_in(5) => {
                    known.remove(&id).map_or(Ok(()), |_| broad_phase.remove(id))
                }
                Some(_) => broad_phase.update(&[id], &[ball]),
            }
            .unwrap();
        }
        let each = known.iter().flat_map(|a| known.iter().map(move |b| (a, b)));
        let pairs = BTreeSet::from_iter(
            each.filter(|(a, b)| a.0 < b.0 && touch(a.1, b.1)).map(|(a, b)| [*a.0, *b.0]),
        );
        let step = broad_phase.step().unwrap();
        assert!(step.pairs.iter().eq(&pairs), "round {round}");
        assert!(step.began.iter().eq(pairs.difference(&earlier)), "round {round}");
        assert!(step.ended.iter().eq(earlier.difference(&pairs)), "round {round}");
        earlier = pairs;

        let probes = SITES.map(|site| ball(&mut dice, site));
        let each =
            (0..).zip(&probes).flat_map(|probe| known.iter().map(move |object| (probe, object)));
        let met = Vec::from_iter(each.filter(|(a, b)| touch(a.1, b.1)).map(|(a, b)| [a.0, *b.0]));
        assert_eq!(broad_phase.query(&probes, None), Ok(met));
    }
}

#[test]
fn convex_pairs_are_precise_beside_a_marker() {
    let shapes = vec![Convex::cuboid([0.5; 3]).unwrap(); 6];
    let poses = Vec::from_iter(
        SITES.iter().flat_map(|&site| [site, site + 1.3 * DVec3::Y]).map(|at| at.to_array()),
    );
    let posed = ConvexPairs::new(&shapes, &poses, &[[0, 1], [2, 3], [5, 4]]).unwrap();
    let mut found = Vec::new();
    Convex::separations(&posed.shapes, &posed.pairs).collect(&mut found).unwrap();
    assert!(
        found.len() == 3 && found.iter().all(|own| (own.depth() + 0.3).abs() < 1e-5),
        "{found:?}"
    );
}
