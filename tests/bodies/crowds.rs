//! Walkers in random levels, and in the tight places that such levels seldom have.

use crate::blocks::{Block, MAKES, Make, Walker, level};
use crate::common::{narrow, vector, wide};
use crate::levels::at;
use glam::{DQuat, DVec3};
use lanecast::{Scene, Slide};
use lanecast_tests::{Dice, for_all};

fn slide(scene: &Scene, walker: Walker, position: DVec3, step: DVec3, margin: f64) -> Slide {
    let body = walker.geometry();
    scene.place_one(&body, at(position)).margin(margin as f32).slide(narrow(step)).unwrap()
}

fn floor() -> Block {
    Block::between([-9.0, -9.0, -1.0], [9.0, 9.0, 0.0])
}

/// A tiled floor with kerbs, crates, thin walls, ramps, and ceilings at about a walker's height.
fn random_blocks(dice: &mut Dice) -> Vec<Block> {
    let tile = |i: i32| {
        let [x, y] = [i % 4, i / 4].map(|steps| f64::from(steps) * 3.0 - 6.0);
        Block::between([x, y, -0.2], [x + 3.0, y + 3.0, 0.0])
    };
    let mut blocks: Vec<_> = (0..16).map(tile).collect();
    for _ in 0..24 {
        let [x, y, z] = (vector(dice).abs() + 0.2).to_array();
        let block = match dice.below(5) {
            0 => Block::between([-x, -y, -0.1], [x, y, dice.pick(&[0.002, 0.02, 0.2])]),
            1 => Block::between([-x, -y, 0.0], [0.0, 0.0, z]),
            2 => Block::between([-2.0 * x, 0.0, 0.0], [2.0 * x, 0.02, 3.0]),
            3 => Block::between([-x, -y, 1.8 + 0.03 * dice.signed()], [x, y, 2.5]),
            _ => Block::between([-x, -y, -0.1], [x, y, 0.1])
                .moved(DQuat::from_rotation_y(dice.signed()), DVec3::Z * dice.pick(&[0.0, 1.9])),
        };
        let turn = DQuat::from_rotation_z(dice.signed() * dice.pick(&[0.0, 3.0]));
        blocks.push(block.moved(turn, (vector(dice) * 5.0).with_z(0.0)));
    }
    blocks
}

#[test]
fn a_walker_that_starts_free_stays_free_and_takes_a_free_way() {
    for_all(40, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let place = DVec3::new(0.8, 0.6, 0.01) * dice.pick(&[0.0, 0.0, 600.0, 5000.0]);
        let blocks = random_blocks(dice);
        let blocks = Vec::from_iter(blocks.iter().map(|own| own.moved(DQuat::IDENTITY, place)));
        let scene = level(&blocks, || dice.pick(&MAKES));
        // The library's blocks are rounded, and the oracle's are not.
        let rounding = (place.length() + 9.0) * 2e-7;
        for _ in 0..80 {
            let (walker, margin) = (Walker::any(dice), dice.pick(&[0.0, 0.001, 0.01, 0.05]));
            let body = walker.geometry();
            let start = (vector(dice) * 5.0).with_z(dice.pick(&[0.004, 0.05, 0.5]));
            let mut position = narrow(place + start);
            if walker.gap(position, &blocks) <= rounding {
                continue;
            }
            let fall = dice.pick(&[0.0, -0.05, -1.0, 0.1]);
            let step = vector(dice).with_z(fall) * dice.pick(&[0.05, 0.3, 3.0]);
            for _ in 0..12 {
                let found = slide(&scene, walker, wide(position), step, margin);
                let case = format!("{walker:?} at {position:?} by {step}, {margin}: {found:?}");
                assert!(!found.is_stuck(), "{case}");
                assert!(walker.gap(found.position(), &blocks) > -rounding, "{case}");
                let placed = scene.place_one(&body, at(wide(found.position())));
                assert!(!placed.collides().unwrap(), "{case}");

                let along = |i: i32| narrow(wide(position) + step * f64::from(i) / 16.0);
                let room = margin + 8.0 * rounding + step.length() / 32.0;
                if (0..=16).all(|i| walker.gap(along(i), &blocks) > room) {
                    let (end, aim) = (wide(found.position()), wide(along(16)));
                    assert!(end.distance(aim) <= rounding + 2e-7 * aim.length(), "{case}");
                }
                position = found.position();
            }
        }
    });
}

#[test]
fn a_walker_that_starts_in_something_leaves_by_the_shortest_way() {
    for_all(12, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let blocks = random_blocks(dice);
        let scene = level(&blocks, || dice.pick(&[Make::Box, Make::Hull]));
        for _ in 0..25 {
            let walker = Walker::any(dice);
            let start = (vector(dice) * 5.0).with_z(dice.pick(&[0.01, -0.05, -0.15]));
            if walker.gap(narrow(start), &blocks) > -1e-3 {
                continue;
            }
            let found = slide(&scene, walker, start, DVec3::ZERO, 0.0);
            let case = format!("{walker:?} at {start}: {found:?}");
            let length = wide(found.position()).distance(start);
            match found.is_stuck() {
                true => assert_eq!(found.position(), narrow(start), "{case}"),
                false => assert!(walker.gap(found.position(), &blocks) > -1e-6, "{case}"),
            }
            // No much shorter move is free, unless it takes the centre into a block.
            let reach = if found.is_stuck() { 1.0 } else { 0.9 * length };
            let center = start + DVec3::Z * 0.9;
            for _ in 0..200 {
                let way = vector(dice).clamp_length_max(1.0) * reach;
                let enters = |block: &Block| {
                    let holds = |i: i32| block.height(center + way * f64::from(i) / 200.0) <= 0.0;
                    !holds(0) && (1..=200).any(holds)
                };
                let is_free = walker.gap(narrow(start + way), &blocks) > 1e-3;
                assert!(!is_free || blocks.iter().any(enters), "{case}; {way} is free");
            }
        }
    });
}

#[test]
fn a_ceiling_that_is_lower_than_a_walker_stops_it() {
    let blocks = [
        floor(),
        Block::between([-9.0, -9.0, 1.805], [2.0, 9.0, 3.0]),
        Block::between([2.0, -9.0, 1.785], [9.0, 9.0, 3.0]),
    ];
    for make in MAKES {
        for walker in [Walker::Capsule(0.3), Walker::Box(0.3)] {
            let scene = level(&blocks, || make);
            let end = slide(&scene, walker, DVec3::Z * 0.0025, DVec3::X * 4.0, 0.05).position();
            assert!(end[0] > 1.5 && walker.gap(end, &blocks) > 0.0, "{make:?} {walker:?} {end:?}");
        }
    }
}

#[test]
fn a_walker_under_a_beam_gets_out_sideways_unless_that_is_far() {
    let turn = DQuat::from_rotation_z(0.4);
    for make in MAKES {
        let beam = Block::between([0.0, -3.0, 1.7], [4.0, 3.0, 3.0]);
        let scene = level(&[floor(), beam], || make);
        let found = slide(&scene, Walker::Box(0.4), DVec3::new(-0.2, 0.0, 0.01), DVec3::ZERO, 0.01);
        let expected = DVec3::new(-0.41, 0.0, 0.01);
        assert!(wide(found.position()).abs_diff_eq(expected, 1e-4), "{make:?} {found:?}");

        let scene = level(&[floor(), beam.moved(turn, DVec3::ZERO)], || make);
        let start = turn * DVec3::new(1.0, 0.5, 0.01);
        let found = slide(&scene, Walker::Capsule(0.3), start, DVec3::ZERO, 0.01);
        let x = -(0.31f64.powi(2) - 0.19f64.powi(2)).sqrt();
        let expected = turn * DVec3::new(x, 0.5, 0.01);
        assert!(wide(found.position()).abs_diff_eq(expected, 1e-3), "{make:?} {found:?}");

        let roof = Block::between([-9.0, -9.0, 1.7], [9.0, 9.0, 1.75]);
        let scene = level(&[floor(), roof], || make);
        let found = slide(&scene, Walker::Capsule(0.3), DVec3::ZERO, DVec3::X, 0.01);
        assert_eq!((found.is_stuck(), found.position()), (true, [0.0; 3]), "{make:?}");
    }
}

#[test]
fn a_walker_that_is_sunk_in_tiles_rises_straight_up() {
    let mut dice = Dice::plain(1);
    let tile = |i: i32| {
        let [x, y] = [i % 4, i / 4].map(|steps| f64::from(steps) - 2.0);
        Block::between([x, y, -0.2], [x + 1.0, y + 1.0, 0.0])
    };
    for make in MAKES {
        let scene = level(&Vec::from_iter((0..16).map(tile)), || make);
        for _ in 0..100 {
            let (walker, start) = (Walker::any(&mut dice), vector(&mut dice).with_z(-0.12));
            let found = slide(&scene, walker, start, DVec3::ZERO, 0.01);
            let is_above = wide(found.position()).abs_diff_eq(start.with_z(0.01), 1e-3);
            assert!(is_above, "{make:?} {walker:?} {start} {found:?}");
        }
    }
}

#[test]
fn a_walker_in_a_thin_wall_leaves_by_the_nearer_side() {
    for make in MAKES {
        for thickness in [0.02, 0.2, 0.5] {
            let wall = Block::between([0.0, -5.0, -1.0], [thickness, 5.0, 4.0]);
            let scene = level(&[wall], || make);
            for (share, x) in [(0.45, -0.31), (0.55, thickness + 0.31)] {
                let start = DVec3::new(thickness * share, 0.3, 0.0);
                let found = slide(&scene, Walker::Capsule(0.3), start, DVec3::ZERO, 0.01);
                let is_out = wide(found.position()).abs_diff_eq(start.with_x(x), 1e-4);
                assert!(is_out, "{make:?} {thickness} {found:?}");
            }
        }
    }
}

#[test]
fn a_walker_passes_down_a_corridor_with_just_room_for_its_margin() {
    let mut dice = Dice::plain(1);
    for _ in 0..60 {
        let turn = DQuat::from_rotation_z(3.0 * dice.signed());
        let place = vector(&mut dice).with_z(0.0) * dice.pick(&[1.0, 600.0, 3000.0]);
        let panel = |i: i32| {
            let (x, y) = (f64::from(i / 2 * 2), [0.31, -0.51][i as usize % 2]);
            Block::between([x, y, -1.0], [x + 2.0, y + 0.2, 3.0])
        };
        let ground = Block::between([-2.0, -2.0, -1.0], [14.0, 2.0, 0.0]);
        let blocks = (0..14).map(panel).chain([ground]).map(|own| own.moved(turn, place));
        let make = dice.pick(&MAKES);
        let scene = level(&Vec::from_iter(blocks), || make);
        let step = DVec3::new(0.1, dice.pick(&[0.0, 0.0, 0.02]), dice.pick(&[0.0, -0.05]));
        let mut position = place + turn * DVec3::new(0.7, 0.0, 0.01);
        for _ in 0..100 {
            let found = slide(&scene, Walker::Capsule(0.3), position, turn * step, 0.01);
            position = wide(found.position());
        }
        let along = (turn.inverse() * (position - place)).x;
        assert!((along - 10.7).abs() < 0.05, "{make:?} {place} {step} {along}");
    }
}
