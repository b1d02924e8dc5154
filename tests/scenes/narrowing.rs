//! A second filter narrows the first.

use crate::common::{Mesh, mask, narrow, rays, scene_of, vector};
use crate::filters::{check_batch, group, grouped, solids, spread};
use lanecast::{Filter, Geometry, INVALID_ID, Pose, Ray, Scene, scalar};
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{Dice, for_all};

/// A mask, and a group to ignore.
type Condition = (u32, u32);

fn conditions(dice: &mut Dice, scene: &Scene) -> Vec<Condition> {
    (0..1 + dice.below(3)).map(|_| (mask(dice), group(dice, scene))).collect()
}

fn filtered_by_each(scene: &Scene, conditions: &[Condition]) -> Scene {
    let filters = conditions.iter().map(|&(mask, group)| Filter::new().mask(mask).ignore(group));
    filters.fold(scene.clone(), |view, filter| view.filtered(filter))
}

/// An unfiltered scene of the objects that pass some conditions and one more.
fn passing(scene: &Scene, conditions: &[Condition], last: Condition) -> Scene {
    let mut edit = scene.edit();
    for id in scene.ids() {
        let fails = |&(mask, group): &Condition| {
            mask & scene.mask(id).unwrap() == 0
                || (group != INVALID_ID && scene.group(id) == Some(group))
        };
        if conditions.iter().any(fails) || fails(&last) {
            edit.remove(id).unwrap();
        }
    }
    edit.build().unwrap()
}

#[test]
fn rays_see_what_passes_every_filter_and_their_own() {
    for_all(60, |dice| {
        let (items, scene) = grouped(dice);
        let stack = conditions(dice, &scene);
        let all = rays(dice, &items, 120);
        let choices = [0; 3].map(|_| (mask(dice), group(dice, &scene)));
        let rests = choices.map(|last| passing(&scene, &stack, last));
        let picks = spread(dice, all.len(), |dice| dice.below(3) as u32);
        let (masks, groups): (Vec<_>, Vec<_>) = picks.iter().map(|&i| choices[i as usize]).unzip();
        let cast = |(&ray, &pick): (&Ray, &u32)| scalar::cast(&rests[pick as usize], ray);
        let expected: Vec<_> = all.iter().zip(&picks).map(cast).collect();
        for scene in on_every_backend(&scene) {
            let view = filtered_by_each(&scene, &stack);
            check_batch(view.batch(&all).masks(&masks).ignore_each(&groups), &expected, "stack");
            for i in (0..all.len()).step_by(7) {
                let narrowest = filtered_by_each(&view, &[(masks[i], groups[i])]);
                assert_eq!(bits(narrowest.cast(all[i])), bits(expected[i]));
                assert_eq!(bits(scalar::cast(&narrowest, all[i])), bits(expected[i]));
            }
        }
    });
}

#[test]
fn points_and_bodies_see_what_passes_every_filter_and_their_own() {
    let bodies =
        [Geometry::spheres(&[[0.0, 0.0, 0.0, 0.3]]).unwrap(), Mesh::icosphere(1).geometry()];
    let mut held = 0;
    for stream in 0..30 {
        let mut dice = Dice::plain(stream);
        let scene = solids(&mut dice, stream % 2 == 0);
        let stack = conditions(&mut dice, &scene);
        let last = (mask(&mut dice), group(&mut dice, &scene));
        let (masks, groups) = ([last.0; 60], [last.1; 60]);
        let rest = passing(&scene, &stack, last);
        let points: Vec<_> = (0..60).map(|_| narrow(vector(&mut dice) * 2.5)).collect();
        let poses: Vec<_> = points.iter().map(|&at| Pose::from_position(at).unwrap()).collect();
        let body = &bodies[dice.below(2)];

        let (mut distances, mut clearances) = (Vec::new(), Vec::new());
        rest.signed_distances(&points).collect(&mut distances).unwrap();
        rest.place(body, &poses).clearances(&mut clearances).unwrap();
        held += distances.iter().filter(|&&distance| distance < 0.0).count();
        for scene in on_every_backend(&scene) {
            let view = filtered_by_each(&scene, &stack);
            let (mut signed, mut gaps) = (Vec::new(), Vec::new());
            let query = view.signed_distances(&points).masks(&masks).ignore_each(&groups);
            query.collect(&mut signed).unwrap();
            let placed = view.place(body, &poses).masks(&masks).ignore_each(&groups);
            placed.clearances(&mut gaps).unwrap();
            assert_eq!(signed, distances, "{stream}");
            assert_eq!(gaps, clearances, "{stream}");
        }
    }
    assert!(held > 20, "{held}");
}

#[test]
fn two_masks_pass_an_object_that_shares_a_different_bit_with_each() {
    let mut builder = Scene::builder();
    for (z, mask) in [(1.0, 1), (2.0, 2), (3.0, 3)] {
        let id = builder.add(&Mesh::sheets([z].into_iter()).geometry());
        builder.set_mask(id, mask).unwrap();
    }
    let view = builder.build().unwrap().filtered(Filter::new().mask(1));
    let ray = Ray::new([0.0; 3], [0.0, 0.0, 1.0]);
    assert_eq!(view.filtered(Filter::new().mask(2)).cast(ray).unwrap().t(), 3.0);
    assert_eq!(view.filtered(Filter::new()).cast(ray).unwrap().t(), 1.0);

    let mut flags = Vec::new();
    let query = view.visibility(&[[0.0; 3]; 2], &[[0.0, 0.0, 1.0]]).t_max(2.5);
    query.masks(&[1, 2]).flags(&mut flags).unwrap();
    assert_eq!(flags, [false, true]);
}

#[test]
fn no_hit_is_on_both_sides() {
    let (front, back) = (Filter::new().front_faces(), Filter::new().back_faces());
    let scene = scene_of(&[
        Mesh::sheets([1.0].into_iter()).two_sided().geometry(),
        Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]]).unwrap(),
        Geometry::planes(&[[0.0, 0.0, 1.0, -9.0]]).unwrap(),
    ]);
    let fan =
        Vec::from_iter((0..256).map(|i| Ray::new([0.1, 0.0, 0.0], [i as f32 / 1e4, 0.0, 1.0])));
    for scene in on_every_backend(&scene) {
        let fronts = scene.filtered(front);
        assert!(fronts.filtered(front).cast(fan[7]).unwrap().front());
        assert!(fronts.filtered(Filter::new()).cast(fan[7]).unwrap().front());
        let neither = fronts.filtered(back);
        check_batch(neither.batch(&fan), &[None; 256], "neither side");
        assert_eq!(neither.cast(fan[7]), None);
        assert_eq!(neither.closest_point([0.0; 3]), scene.closest_point([0.0; 3]));
    }
}
