//! A filtered query answers as the scene of what passes would, with no filter.

use crate::common::{Item, Mesh, builder, items, mask, narrow, rays, transform, vector};
use crate::paths::Taken;
use glam::{DMat4, DVec3};
use lanecast::{
    AllHits, AnyHits, Batch, Classes, Containment, Filter, Frustum, Geometry, Hit, Hits,
    INVALID_ID, Pose, Ray, Scene, Sweep, Visible, scalar,
};
use lanecast_core::paths::Path;
use lanecast_tests::coherent::{Pattern, bundles};
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{Dice, QUALITIES, for_all};

/// Instances, and some objects that share a tree. Some are in groups.
pub fn grouped(dice: &mut Dice) -> (Vec<Item>, Scene) {
    let mut all = items(dice);
    all.truncate(dice.pick(&[0, 3, 10]));
    let plain = dice.pick(&[1, 4, 9]);
    let has_masks = dice.one_in(2);
    for _ in 0..plain {
        let mask = if has_masks { mask(dice) } else { u32::MAX };
        all.push(Item { mask, ..Item::new(dice) });
    }
    let mut builder = builder(&all).quality(dice.pick(&QUALITIES));
    for id in 0..all.len() as u32 {
        if dice.one_in(4) {
            builder.set_group(id, dice.below(4) as u32).unwrap();
        }
    }
    (all, builder.build().unwrap())
}

pub fn group(dice: &mut Dice, scene: &Scene) -> u32 {
    if dice.one_in(5) { INVALID_ID } else { dice.below(scene.ids().count()) as u32 }
}

/// The objects that pass, under the same ids.
pub fn without(scene: &Scene, mask: Option<u32>, ignored: u32) -> Scene {
    let mut edit = scene.edit();
    for id in scene.ids() {
        if mask.unwrap_or(u32::MAX) & scene.mask(id).unwrap() == 0
            || (ignored != INVALID_ID && scene.group(id) == Some(ignored))
        {
            edit.remove(id).unwrap();
        }
    }
    edit.build().unwrap()
}

/// One value for all, one for each run, or one for each.
pub fn spread(dice: &mut Dice, count: usize, pick: impl Fn(&mut Dice) -> u32) -> Vec<u32> {
    let run = dice.pick(&[count, 100, 1]);
    (0..count.div_ceil(run)).flat_map(|_| vec![pick(dice); run]).take(count).collect()
}

pub fn check_batch(batch: Batch<'_>, expected: &[Option<Hit>], case: &str) {
    let (mut hits, mut any, mut all) = (Hits::new(), AnyHits::new(), AllHits::new());
    batch.clone().closest(&mut hits).unwrap();
    batch.clone().any(&mut any).unwrap();
    batch.all(&mut all).unwrap();
    for (i, &first) in expected.iter().enumerate() {
        assert_eq!(bits(hits.get(i)), bits(first), "closest {i}, {case}");
        assert_eq!(any.hit()[i], first.is_some(), "any {i}, {case}");
        assert_eq!(
            bits(all.rows(i).next().and_then(|row| all.hits().get(row))),
            bits(first),
            "all {i}, {case}"
        );
    }
}

#[test]
fn rays_with_masks_groups_and_a_side_equal_brute_force() {
    let taken = Taken::new(&[Path::Packet, Path::Fan, Path::Wavefront, Path::InstancePacket]);
    for_all(60, |dice| {
        let (items, scene) = grouped(dice);
        let (item, pattern) =
            (&items[dice.below(items.len())], dice.pick(&[Pattern::Fan, Pattern::Parallel]));
        let mut all: Vec<_> =
            bundles(dice, &item.shapes, pattern, 3).iter().map(|&ray| item.carry(ray)).collect();
        all.extend(rays(dice, &items, 100));
        let (masks, groups) =
            (spread(dice, all.len(), mask), spread(dice, all.len(), |dice| group(dice, &scene)));
        let side =
            dice.pick(&[Filter::new(), Filter::new().front_faces(), Filter::new().back_faces()]);
        let own = |scene: &Scene, i: usize| scene.filtered(side.mask(masks[i]).ignore(groups[i]));
        let expected: Vec<_> =
            (0..all.len()).map(|i| scalar::cast(&own(&scene, i), all[i])).collect();
        for scene in on_every_backend(&scene) {
            let (view, case) = (scene.filtered(side), format!("{}, {side:?}", scene.backend()));
            check_batch(view.batch(&all).masks(&masks).ignore_each(&groups), &expected, &case);
            for i in (0..all.len()).step_by(5) {
                assert_eq!(bits(own(&scene, i).cast(all[i])), bits(expected[i]), "{i}, {case}");
                assert_eq!(own(&scene, i).cast_any(all[i]), expected[i].is_some(), "{i}, {case}");
            }
        }
        // Brute force itself is held to a scene that has only what passes.
        let rest = without(&scene, Some(masks[0]), groups[0]);
        let plain = scene.filtered(Filter::new().mask(masks[0]).ignore(groups[0]));
        assert!(all.iter().step_by(9).all(|&ray| scalar::cast(&plain, ray) == rest.cast(ray)));
        taken.note(&own(&scene, 0), &all);
    });
    taken.assert_each_ran(10);
}

#[test]
fn a_side_or_an_ignored_object_uncovers_the_copies_of_a_face() {
    let sheet = Mesh::sheets([1.0].into_iter());
    let ball = Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]]).unwrap();
    let scene = crate::common::scene_of(&[sheet.two_sided().geometry(), sheet.geometry(), ball]);
    let rays =
        Vec::from_iter((0..256).map(|i| Ray::new([0.1, 0.0, 0.0], [i as f32 / 1e4, 0.0, 1.0])));
    let (new, mut hits) = (Filter::new(), Hits::new());
    for scene in on_every_backend(&scene) {
        for (filter, object, front) in [
            (new, 0, false),
            (new.front_faces(), 0, true),
            (new.ignore(0), 1, false),
            (new.ignore(0).front_faces(), 2, true),
        ] {
            let view = scene.filtered(filter);
            view.batch(&rays).closest(&mut hits).unwrap();
            assert_eq!(
                (hits.object(), hits.front()),
                (&[object; 256][..], &[front; 256][..]),
                "{filter:?}"
            );
            assert_eq!(view.cast(rays[7]), hits.get(7));
        }
        let exit =
            scene.filtered(new.back_faces()).cast(Ray::new([0.0, 0.0, 2.0], [0.0, 0.0, 1.0]));
        assert_eq!(exit.unwrap().t(), 4.0);
    }
}

#[test]
fn a_fan_tells_the_sides_of_faces_whose_determinants_overflow() {
    let corners = [[-1.0, -1.0, 3.0], [2.0, -1.0, 6.0], [-1.0, 2.0, 5.0]];
    let rays = Vec::from_iter((0..256).map(|i| Ray::new([0.0; 3], [i as f32 / 1e4, 0.0, 1.0])));
    let mut hits = Hits::new();
    for (scale, face) in
        [(1e15, [0, 1, 2]), (1e15, [0, 2, 1]), (1e20, [0, 1, 2]), (1e20, [0, 2, 1])]
    {
        let vertices = corners.map(|corner| corner.map(|x: f32| x * scale));
        let scene = crate::common::scene_of(&[Geometry::triangles(&vertices, &[face]).unwrap()]);
        let side = if face[1] == 1 { Filter::back_faces } else { Filter::front_faces };
        for scene in on_every_backend(&scene) {
            scene.filtered(side(Filter::new())).batch(&rays).closest(&mut hits).unwrap();
            assert_eq!(hits.object(), [0; 256], "{scale} {face:?} {}", scene.backend());
        }
    }
}

#[test]
fn a_test_of_hits_gives_the_first_that_it_accepts() {
    for_all(40, |dice| {
        let (items, scene) = grouped(dice);
        let (all, ignored) = (rays(dice, &items, 150), group(dice, &scene));
        let is_seen =
            |hit: &Hit| ignored == INVALID_ID || scene.group(hit.object()) != Some(ignored);
        let test = |hit: &Hit| hit.front() && is_seen(hit);
        // To ignore an object is not quite to reject its hits: only the first changes the seams.
        let fronts = scene.filtered(Filter::new().front_faces());
        let first_seen = |&ray: &Ray| scalar::cast_all(&fronts, ray).into_iter().find(is_seen);
        let expected: Vec<_> = all.iter().map(first_seen).collect();
        for scene in on_every_backend(&scene) {
            check_batch(scene.batch(&all).accept(&test), &expected, "accept");
            assert!(
                all.iter()
                    .zip(&expected)
                    .all(|(&ray, &hit)| bits(scene.cast_accepting(ray, test)) == bits(hit))
            );
        }
    });
}

#[test]
fn leaving_rays_are_spawned_rays() {
    for_all(40, |dice| {
        let (items, scene) = grouped(dice);
        let side = dice.pick(&[Filter::new(), Filter::new().front_faces()]);
        let (filter, mut all) = (side.mask(mask(dice)).ignore(group(dice, &scene)), Vec::new());
        for ray in rays(dice, &items, 30) {
            let point = scene.cast(ray).map_or(ray.origin(), |hit| scene.hit_point(&ray, &hit));
            for _ in 0..dice.pick(&[1, 5]) {
                all.push(Ray::new(point, narrow(vector(dice))));
            }
        }
        let view = scene.filtered(filter);
        let spawned =
            |ray: &Ray| scalar::cast(&view, scalar::spawn(&view, ray.origin(), ray.direction()));
        let expected: Vec<_> = all.iter().map(spawned).collect();
        for scene in on_every_backend(&scene) {
            check_batch(scene.filtered(filter).batch(&all).leaving(), &expected, "leaving");
        }
    });
}

#[test]
fn a_ray_leaves_a_masked_floor_from_just_behind_it() {
    let corners = [[-9.0, 5.0, -9.0], [9.0, 5.0, -9.0], [0.0, 5.0, 9.0]];
    let mut builder = Scene::builder();
    let floor = builder.add(&Geometry::triangles(&corners, &[[0, 1, 2]]).unwrap());
    builder.set_mask(floor, 2).unwrap();
    let (point, up) = ([0.0, 5f32.next_down(), 0.0], [0.0, 1.0, 0.0]);
    for scene in on_every_backend(&builder.build().unwrap()) {
        assert!(scene.cast_any(Ray::new(point, up)));
        assert!(!scene.cast_any(scene.spawn(point, up)));
    }
}

#[test]
fn points_and_sweeps_see_only_what_passes() {
    for_all(40, |dice| {
        let (items, scene) = grouped(dice);
        let point = |dice: &mut Dice| {
            items[dice.below(items.len())].point(dice).map(|x| x.clamp(f32::MIN, f32::MAX))
        };
        let points: Vec<_> = (0..24).map(|_| point(dice)).collect();
        let sweeps: Vec<_> = points
            .iter()
            .map(|&start| Sweep::new(start, point(dice), 0.1 * dice.frame.scale as f32))
            .collect();
        let (masks, groups) =
            (spread(dice, 24, mask), spread(dice, 24, |dice| group(dice, &scene)));
        let rests: Vec<_> = (0..24).map(|i| without(&scene, Some(masks[i]), groups[i])).collect();
        let most = rests[0].closest_point(points[0]).unwrap().map_or(1.0, |own| own.distance());
        for scene in on_every_backend(&scene) {
            let (mut near, mut within, mut impacts) = (Vec::new(), Vec::new(), Vec::new());
            let closest = || scene.closest_points(&points).masks(&masks).ignore_each(&groups);
            closest().collect(&mut near).unwrap();
            closest().within(most).collect(&mut within).unwrap();
            scene.sweeps(&sweeps).masks(&masks).ignore_each(&groups).collect(&mut impacts).unwrap();
            for (i, rest) in rests.iter().enumerate() {
                assert_eq!(near[i], scalar::closest_point(rest, points[i]).unwrap());
                assert_eq!(within[i], near[i].filter(|own| own.distance() <= most));
                assert_eq!(impacts[i], scalar::sweep(rest, sweeps[i]).unwrap());
            }
        }
    });
}

/// Balls and cubes, closed or with a hole, some of which share a tree.
pub fn solids(dice: &mut Dice, holes: bool) -> Scene {
    let mut builder = Scene::builder();
    for _ in 0..10 {
        let mut mesh = if dice.one_in(2) { Mesh::icosphere(1) } else { Mesh::cube() };
        mesh.faces.drain(..usize::from(holes) * dice.below(3));
        let map =
            DMat4::from_translation(vector(dice) * 2.0) * DMat4::from_scale(DVec3::splat(0.9));
        let id = match dice.one_in(2) {
            true => builder.add(&mesh.mapped(map).geometry()),
            false => builder.add_instance(&mesh.geometry(), transform(map)),
        };
        builder.set_mask(id, mask(dice)).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn the_inside_test_sees_only_what_passes() {
    let mut held = 0;
    for stream in 0..30 {
        let (mut dice, has_holes) = (Dice::plain(stream), stream % 3 != 0);
        let scene = solids(&mut dice, has_holes);
        let points: Vec<_> = (0..200).map(|_| narrow(vector(&mut dice) * 2.5)).collect();
        let (own, ignored) =
            (Some(mask(&mut dice)).filter(|_| stream % 2 == 0), group(&mut dice, &scene));
        let (rest, filter) = (
            without(&scene, own, ignored),
            own.map_or(Filter::new(), |own| Filter::new().mask(own)),
        );
        let winding = |&point: &[f32; 3]| scalar::winding_number(&rest, point).unwrap().abs() > 0.5;
        let (expected, mut found) = (Vec::from_iter(points.iter().map(winding)), Vec::new());
        for scene in on_every_backend(&scene) {
            let view = scene.filtered(filter.ignore(ignored));
            view.inside(&points).collect(&mut found).unwrap();
            assert_eq!(found, expected, "{stream}");
            if !has_holes {
                view.inside(&points).by_parity().collect(&mut found).unwrap();
                assert_eq!(found, expected, "by parity, {stream}");
            }
        }
        held += expected.iter().filter(|&&is_held| is_held).count();
    }
    assert!(held > 500, "{held}");
}

#[test]
fn parity_counts_places_and_not_faces() {
    let scaled = |size| Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(size)));
    // Both face outwards, so the winding number in the middle is 2.
    let hollow = scaled(3.0).joined(&scaled(1.0)).two_sided();
    let scene = crate::common::scene_of(&[hollow.geometry()]);
    // The first direction from the last two passes through a corner, and grazes an edge.
    let points = [
        [0.0; 3],
        [2.0, 0.0, 0.0],
        [4.0, 0.0, 0.0],
        [3.0, 1.0, 1.0],
        [3.0 - 0.725, 3.0 - 0.325, 3.0 - 0.925],
        [3.0 - 2.9, 0.0, -3.0 - 3.7],
    ];
    let (mut inside, mut signed) = (Vec::new(), Vec::new());
    scene.inside(&points).by_parity().collect(&mut inside).unwrap();
    assert_eq!(inside, [false, true, false, true, true, false]);
    scene.signed_distances(&points[..3]).by_parity().collect(&mut signed).unwrap();
    assert_eq!(signed, [1.0, -1.0, 1.0]);
}

#[test]
fn options_give_misses_or_errors_that_say_why() {
    let scene = crate::common::scene_of(&[Mesh::cube().geometry()]);
    let (points, mut distances) =
        ([[0.0, 0.0, 0.5], [f32::NAN; 3], [0.0; 3], [1.25, 0.0, 0.0]], Vec::new());
    scene.signed_distances(&points).skip_invalid().within(0.5).collect(&mut distances).unwrap();
    assert_eq!(distances, [-0.5, f32::INFINITY, f32::NEG_INFINITY, 0.25]);
    for (result, message) in [
        (
            scene.distances(&points).collect(&mut distances),
            "point 1: it holds NaN; every number must be finite",
        ),
        (
            scene.distances(&points).masks(&[1]).collect(&mut distances),
            "there are 1 masks but 4 points",
        ),
        (
            scene.distances(&[]).within(-1.0).collect(&mut distances),
            "the maximum distance is -1; it must be zero or more",
        ),
        (
            scene.inside(&[]).within(1.0).collect(&mut Vec::new()),
            "`within` is not an option of this query",
        ),
        (
            scene.batch(&[[1.0; 6]; 2]).ignore_each(&[0]).any(&mut AnyHits::new()),
            "there are 1 groups to ignore but 2 directions",
        ),
    ] {
        assert_eq!(result.unwrap_err().to_string(), message);
    }
}

#[test]
fn visibility_flags_are_leaving_rays_that_hit_nothing() {
    let mut dice = Dice::plain(7);
    let scene = solids(&mut dice, true);
    let on_surface =
        |_| scene.closest_point(narrow(vector(&mut dice) * 3.0)).unwrap().unwrap().point();
    let points: Vec<_> = (0..90).map(on_surface).collect();
    let directions: Vec<_> = (0..101).map(|_| narrow(vector(&mut dice))).collect();
    let groups: Vec<_> = points.iter().map(|_| group(&mut dice, &scene)).collect();
    let (mut flags, mut sums) = (Vec::new(), Vec::new());
    let query = scene.visibility(&points, &directions).ignore_each(&groups).threads(3);
    query.clone().flags(&mut flags).unwrap();
    query.collect(&mut sums).unwrap();
    for (i, row) in flags.chunks(101).enumerate() {
        let view = scene.filtered(Filter::new().ignore(groups[i]));
        assert!(
            directions
                .iter()
                .map(|&way| !view.cast_any(view.spawn(points[i], way)))
                .eq(row.iter().copied())
        );
        assert_eq!(row.iter().filter(|&&flag| flag).count() as f32, sums[i]);
    }
    assert_eq!(flags.len(), 90 * 101);
}

#[test]
fn a_scene_culls_its_objects_as_their_boxes_are_culled() {
    for_all(60, |dice| {
        let mut all = items(dice);
        all.extend((0..12).map(|_| Item { mask: mask(dice), ..Item::new(dice) }));
        let scene = builder(&all).build().unwrap();
        let (own, ignored) = (Some(mask(dice)).filter(|_| dice.one_in(2)), group(dice, &scene));
        let (rest, filter) = (
            without(&scene, own, ignored),
            own.map_or(Filter::new(), |own| Filter::new().mask(own)),
        );
        let (eye, scale) = (dice.point(), dice.frame.scale as f32);
        let pose = Pose::look_at(eye, dice.point(), [0.3, 1.0, 0.1]);
        let Ok(frustum) =
            pose.and_then(|pose| Frustum::perspective(pose, 100.0, 1.5, 0.01 * scale, 3.0 * scale))
        else {
            return;
        };
        let class = |id| match (rest.geometry(id), rest.object_bounds(id)) {
            (None, _) => Containment::Outside,
            (_, None) => Containment::Intersecting,
            (_, Some(bounds)) => frustum.classify(bounds).unwrap(),
        };
        let expected: Vec<_> = scene.ids().map(class).collect();
        let (mut visible, mut classes) = (Visible::new(), Classes::new());
        for scene in on_every_backend(&scene) {
            let view = scene.filtered(filter.ignore(ignored));
            view.cull(&frustum).visible(&mut visible).unwrap();
            view.cull(&frustum).classify(&mut classes).unwrap();
            assert_eq!(classes.get(0), expected);
            assert_eq!(
                visible.get(0),
                Vec::from_iter(scene.ids().filter(|&id| class(id) != Containment::Outside))
            );
        }
    });
}
