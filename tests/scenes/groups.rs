//! What ignoring a number leaves out: a group's members, or else the object with that id.

use crate::filters::check_batch;
use lanecast::{Filter, Geometry, INVALID_ID, Ray, Scene, SceneBuilder, Transform};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::for_all;
use std::collections::BTreeMap;

/// Adds a ball that only [`ray_at`] its id hits.
fn add_ball(builder: &mut SceneBuilder, id: u32, is_instance: bool) {
    let ball = Geometry::spheres(&[[3.0 * id as f32, 0.0, 5.0, 1.0]]).unwrap();
    let added = match is_instance {
        true => builder.add_instance(&ball, Transform::IDENTITY),
        false => builder.add(&ball),
    };
    assert_eq!(added, id);
}

fn ray_at(id: u32) -> Ray {
    Ray::new([3.0 * id as f32, 0.0, 0.0], [0.0, 0.0, 1.0])
}

fn left_out(scene: &Scene, ignored: u32) -> Vec<u32> {
    let view = scene.filtered(Filter::new().ignore(ignored));
    scene.ids().filter(|&id| !view.cast_any(ray_at(id))).collect()
}

#[test]
fn an_object_does_not_join_a_group_because_its_id_is_the_same_number() {
    let mut builder = Scene::builder();
    for id in 0..2 {
        add_ball(&mut builder, id, false);
        builder.set_group(id, 2).unwrap();
    }
    add_ball(&mut builder, 2, false);
    add_ball(&mut builder, 3, false);
    let scene = builder.build().unwrap();
    assert_eq!([0, 2, 3].map(|group| left_out(&scene, group)), [vec![], vec![0, 1], vec![3]]);
    assert_eq!([0, 2, 3, 4].map(|id| scene.group(id)), [Some(2), Some(INVALID_ID), Some(3), None]);

    let mut edit = scene.edit();
    edit.remove(0).unwrap();
    edit.set_group(1, INVALID_ID).unwrap();
    let disbanded = edit.build().unwrap();
    assert_eq!([1, 2].map(|group| left_out(&disbanded, group)), [[1], [2]]);
    assert_eq!(left_out(&scene, 2), [0, 1], "the old scene keeps its group");
}

#[test]
fn groups_follow_the_rule_through_any_edits() {
    for_all(30, |dice| {
        // Each object, with the group that it was put in.
        let mut model: BTreeMap<u32, Option<u32>> = BTreeMap::new();
        let mut builder = Scene::builder();
        let mut next_id = 0;
        for round in 0..8 {
            for _ in 0..if round == 0 { 40 } else { 1 + dice.below(4) } {
                let id = dice.below(next_id as usize + 1) as u32;
                match dice.below(6) {
                    0 | 1 => {
                        add_ball(&mut builder, next_id, dice.one_in(3));
                        model.insert(next_id, None);
                        next_id += 1;
                    }
                    2 => assert_eq!(builder.remove(id).is_ok(), model.remove(&id).is_some()),
                    _ => {
                        let group = Some(dice.below(12) as u32).filter(|_| !dice.one_in(4));
                        let result = builder.set_group(id, group.unwrap_or(INVALID_ID));
                        assert_eq!(result.is_ok(), model.contains_key(&id));
                        model.entry(id).and_modify(|old| *old = group);
                    }
                }
            }
            let scene = builder.build().unwrap();
            let is_left_out = |id: u32, ignored: u32| match model[&id] {
                Some(group) => group == ignored,
                None => id == ignored && !model.values().any(|&group| group == Some(ignored)),
            };
            let (mut rays, mut groups, mut expected) = (Vec::new(), Vec::new(), Vec::new());
            for ignored in (0..14).chain([INVALID_ID]) {
                for &id in model.keys() {
                    rays.push(ray_at(id));
                    groups.push(ignored);
                    expected.push(scene.cast(ray_at(id)).filter(|_| !is_left_out(id, ignored)));
                }
                let ids = model.keys().copied().filter(|&id| is_left_out(id, ignored));
                assert_eq!(
                    left_out(&scene, ignored),
                    Vec::from_iter(ids),
                    "{ignored} in {model:?}"
                );
            }
            for scene in on_every_backend(&scene) {
                check_batch(scene.batch(&rays).ignore_each(&groups), &expected, "groups");
            }
            builder = scene.edit();
        }
    });
}
