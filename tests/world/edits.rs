//! Changes, and the lazy builds that follow them.

use crate::common::*;
use glam::DVec3;
use lanecast::world::{Geometry, Kind};
use lanecast::{Filter, Hits, World};
use lanecast_tests::Dice;
use std::collections::BTreeMap;

/// What the test knows of an object: a tetrahedron whose lowest corner is the sum of two points.
#[derive(Clone, Copy)]
struct Known {
    corner: DVec3,
    step: DVec3,
    mask: u32,
}

#[test]
fn random_edits_among_far_sites_give_what_a_model_of_them_does() {
    let mut dice = Dice::plain(7);
    let sites = [DVec3::ZERO, SURVEY, -SURVEY, DVec3::new(9000.0, 0.0, 0.0)];
    let mut world = World::new();
    let mut known = BTreeMap::new();
    // Each placement has a column of its own, so that a ray from below meets it first.
    let mut column = 0.0;
    for round in 0..400 {
        column += 4.0;
        let place = dice.pick(&sites[..1 + round / 40 % 4])
            + DVec3::new(0.0, column, point(&mut dice, 3.0).z);
        let id = known.keys().copied().nth(dice.below(known.len() + 1));
        match (id, dice.below(6)) {
            (Some(id), 0) => {
                world.remove(id).unwrap();
                known.remove(&id);
            }
            (Some(id), 1 | 2) => {
                let Known { corner, step, .. } = known.get_mut(&id).unwrap();
                *step = place - *corner;
                world.set_transform(id, step.to_array()).unwrap();
            }
            (Some(id), 3) => {
                let Known { corner, step, .. } = known.get_mut(&id).unwrap();
                *corner = place - *step;
                world.set_vertices(id, &tetrahedron(*corner)).unwrap();
            }
            (Some(id), 4) => {
                known.get_mut(&id).unwrap().mask ^= 1;
                world.set_mask(id, known[&id].mask).unwrap();
            }
            (Some(id), _) if dice.one_in(2) => {
                let corner = known[&id].corner;
                let ids = world.add_instances_of(id, &[(place - corner).to_array()]).unwrap();
                known.insert(ids.start, Known { corner, step: place - corner, mask: u32::MAX });
            }
            _ => {
                let id = world.add_triangles(&tetrahedron(place), &FACES).unwrap();
                known.insert(id, Known { corner: place, step: DVec3::ZERO, mask: u32::MAX });
            }
        }
        if dice.one_in(30) {
            world = World::from_bytes(&world.to_bytes().unwrap()).unwrap();
        }
        if dice.one_in(2) {
            let below = |own: &Known| {
                row::<8>(
                    &[own.corner + own.step + DVec3::new(1.0, 1.0, -0.3), DVec3::Z],
                    &[0.0, 1.0],
                )
            };
            let rays = Vec::from_iter(known.values().map(below));
            let mut hits = Hits::new();
            world.batch(&rays).filter(Filter::new().mask(1)).closest(&mut hits).unwrap();
            for (ray, (&id, own)) in known.iter().enumerate() {
                let hit = hits.get(ray).map(|hit| (hit.object(), (hit.t() - 0.3).abs() < 1e-3));
                assert_eq!(hit, (own.mask & 1 == 1).then_some((id, true)), "round {round}");
            }
            assert!(world.ids().eq(known.keys().copied()));
        }
    }
}

#[test]
fn a_refused_change_changes_nothing() {
    let mut world = World::new();
    add_site(&mut world, SURVEY);
    let before = world.to_bytes().unwrap();
    let ball = Geometry::shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let errors = [
        (world.set_transforms(&[0, 99], &[[1.0; 3]]), "no object has the id 99"),
        (world.set_transforms(&[0, 1], &[[1.0; 3], [f64::NAN; 3]]), "transform 1"),
        (world.set_transforms(&[0, 1], &[[1.0; 3]; 3]), "3 transforms but 2 ids"),
        (world.set_transform(0, [1.0; 7]), "within 1% of 1"),
        (world.set_transform(0, [1.0; 5]), "3 or 7 or 16"),
        (world.set_groups(&[0, 99], &[1]), "no object has the id 99"),
        (world.set_vertices(1, &[[0.0; 3]]), "not a mesh"),
        (world.set_vertices(0, &[[0.0; 3]]), "4 vertices, not 1"),
        (world.add_instances(&ball, &[[[0.0; 4]; 4]]).map(drop), "bottom row"),
        (
            world.add_shapes(Kind::Boxes, &[[5e6 + 9.0, 0.0, 0.0, 5e6, 1.0, 1.0]]).map(drop),
            "5000009",
        ),
        (world.add_shapes(Kind::Boxes, &[[0.0; 4]]).map(drop), "6 numbers each, not 4"),
    ];
    for (result, words) in errors {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(world.to_bytes().unwrap(), before);
}

#[test]
fn a_bad_input_is_named_by_its_place_in_the_whole_batch() {
    let mut world = World::new();
    [DVec3::ZERO, SURVEY].into_iter().for_each(|center| add_site(&mut world, center));
    let mut points = vec![SURVEY.to_array(); 70_000];
    points[0] = [0.0; 3];
    points[69_999][1] = f64::INFINITY;
    let ball = Geometry::shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let point = world.points(&points).inside(&mut Vec::new()).unwrap_err().to_string();
    let pose = world.place(&ball, &points).collisions(&mut Vec::new()).unwrap_err().to_string();
    assert!(point.starts_with("point 69999") && pose.starts_with("pose 69999"), "{point}; {pose}");
}

#[test]
fn a_query_keeps_the_world_as_it_was_when_it_started() {
    let mut world = World::new();
    let id = world.add_shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let query = world.points(&[[0.0, 0.0, 3.0]]);
    world.set_transform(id, [0.0, 0.0, 1.0]).unwrap();
    let [mut before, mut after] = [Vec::new(), Vec::new()];
    query.distances(&mut before).unwrap();
    world.points(&[[0.0, 0.0, 3.0]]).distances(&mut after).unwrap();
    assert_eq!([before, after], [[2.0], [1.0]]);
}
