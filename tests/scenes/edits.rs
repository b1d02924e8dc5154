//! Adding, removing, moving, masking and reshaping objects.

use crate::common::{
    Item, Mesh, builder, items, mask, narrow, placed, rays, rebuilt, scene_of, transform, wide,
};
use crate::twins::{brute_force, check};
use glam::{DMat4, DVec3};
use lanecast::{Geometry, Pose, Quality, Ray, Scene, Transform, Triangle};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, QUALITIES, Shape, for_all, for_all_on_every_backend};

/// Gives a mesh new triangles, and returns their vertices.
fn reshape(dice: &mut Dice, item: &mut Item) -> Vec<[f32; 3]> {
    let all: Vec<Triangle> = dice.several(item.shapes.len(), Dice::triangle);
    let vertices: Vec<_> = all.iter().flat_map(|t| [t.a, t.b, t.c]).collect();
    let faces: Vec<_> = (0..all.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    item.geometry = Geometry::triangles(&vertices, &faces).unwrap();
    item.shapes = all.into_iter().map(Into::into).collect();
    vertices
}

#[test]
fn edits_equal_a_fresh_build_and_leave_the_old_scene_alone() {
    for_all_on_every_backend(60, |dice, backend| {
        let mut items = items(dice);
        items.truncate(3);
        items.extend((0..4).map(|_| Item::new(dice)));
        let first = builder(&items).quality(dice.pick(&QUALITIES));
        let mut scene = first.backend(backend).build().unwrap();
        let mut gone = Vec::new();
        for _ in 0..6 {
            let (rays, mut edit) = (rays(dice, &items, 40), scene.edit());
            let masks: Vec<_> = rays.iter().map(|_| mask(dice)).collect();
            let before = brute_force(&scene, &rays, &masks);
            for _ in 0..1 + dice.below(4) {
                let index = dice.below(items.len());
                let (id, item) = (index as u32, &mut items[index]);
                match dice.below(6) {
                    _ if gone.contains(&id) => assert!(edit.remove(id).is_err()),
                    0 => {
                        let new = if dice.one_in(2) { item.clone() } else { Item::new(dice) };
                        assert_eq!(new.add_to(&mut edit) as usize, items.len(), "ids are new");
                        items.push(new);
                    }
                    1 => {
                        edit.remove(id).unwrap();
                        gone.push(id);
                    }
                    2 => {
                        item.scatter(dice);
                        edit.set_transform(id, transform(item.map)).unwrap();
                    }
                    3 => {
                        item.mask = mask(dice);
                        edit.set_mask(id, item.mask).unwrap();
                    }
                    _ if matches!(item.shapes[0], Shape::Triangle(_)) => {
                        edit.set_vertices(id, &reshape(dice, item)).unwrap();
                    }
                    _ => assert!(edit.set_vertices(id, &[[0.0; 3]]).is_err()),
                }
            }
            let (next, mut fresh) = (edit.build().unwrap(), builder(&items));
            gone.iter().for_each(|&id| fresh.remove(id).unwrap());
            let fresh = fresh.build().unwrap();
            check(&scene, (&rays, &masks), &before, 1);
            assert!(next.ids().eq(fresh.ids()));
            assert_eq!(next.bounds().is_some(), fresh.bounds().is_some());

            let rays = [rays, crate::common::rays(dice, &items, 40)].concat();
            let masks = masks.repeat(2);
            check(&next, (&rays, &masks), &brute_force(&fresh, &rays, &masks), 1);
            for item in &items {
                let point = item.point(dice);
                assert_eq!(next.closest_point(point), fresh.closest_point(point));
            }
            scene = next;
        }
    });
}

#[test]
fn refit_opens_triangles_that_had_no_area() {
    let sheets = Mesh::sheets((1..=20).map(|z| z as f32));
    let collapsed = Mesh { vertices: vec![[0.0; 3]; 80], ..sheets.clone() };
    let mut edit = scene_of(&[collapsed.geometry()]).edit();
    edit.set_vertices(0, &sheets.vertices).unwrap();
    for scene in on_every_backend(&edit.build().unwrap()) {
        let hit = scene.cast(Ray::new([0.5, 0.0, 6.5], [0.0, 0.0, 1.0]));
        assert_eq!(hit.unwrap().t(), 0.5);
    }
}

#[test]
fn refused_edits_change_nothing() {
    let mut edit = scene_of(&[Mesh::cube().geometry()]).edit();
    assert_eq!(edit.set_mask(1, 0).unwrap_err().to_string(), "no object has the id 1");
    assert!(edit.set_transform(u32::MAX, Transform::IDENTITY).is_err());
    let error = edit.set_vertices(0, &[[0.0; 3]; 7]).unwrap_err();
    assert_eq!(error.to_string(), "object 0 has 8 vertices, not 7");
    assert!(edit.set_vertices(0, &[[f32::NAN; 3]; 8]).is_err());
    assert_eq!(edit.build().unwrap().cast(Ray::new([0.0; 3], [1.0, 0.0, 0.0])).unwrap().t(), 1.0);
}

#[test]
fn a_shrunk_sphere_keeps_the_part_that_was_past_the_largest_number() {
    let ball = Geometry::spheres(&[[3e38, 0.0, 0.0, 3e38]]).unwrap();
    let scene = placed(&ball, DMat4::from_scale(DVec3::splat(1e-30)));
    assert!(scene.bounds().unwrap().max[0] >= 5.99e8);
}

/// Many small cubes, of which a few come, go, drift and jump in each frame.
#[test]
fn many_small_edits_equal_a_fresh_build() {
    for_all(6, |dice| {
        let cube = Mesh::cube().geometry();
        let at = |position: [f32; 3], size: f64| {
            transform(
                DMat4::from_translation(wide(position)) * DMat4::from_scale(DVec3::splat(size)),
            )
        };
        // All at one place, along a line, or anywhere.
        let spread = dice.pick(&[[0.0; 3], [90.0, 0.0, 0.0], [9.0; 3]]);
        let mut dice = Dice::plain(dice.below(999) as u64);
        let anywhere = |dice: &mut Dice| spread.map(|x| (x * dice.signed()) as f32);
        let (mut builder, mut live) = (Scene::builder(), Vec::new());
        for _ in 0..400 {
            let position = anywhere(&mut dice);
            live.push((builder.add_instance(&cube, at(position, 0.2)), position));
        }
        let (mut scene, mut kept) = (builder.build().unwrap(), Vec::new());
        for frame in 0..150 {
            let mut edit = scene.edit();
            for _ in 0..30 {
                let (index, size) =
                    (dice.below(live.len()), dice.pick(&[0.2, 0.2, 0.2, 0.01, 3.0]));
                let position = if dice.one_in(4) {
                    anywhere(&mut dice)
                } else {
                    dice.near(live[index].1, 0.3)
                };
                match dice.below(5) {
                    0 => live.push((edit.add_instance(&cube, at(position, size)), position)),
                    1 => edit.remove(live.swap_remove(index).0).unwrap(),
                    _ => {
                        live[index].1 = position;
                        edit.set_transform(live[index].0, at(position, size)).unwrap();
                    }
                }
            }
            scene = edit.build().unwrap();
            kept.extend((frame % 50 == 0).then(|| (scene.clone(), rebuilt(&scene))));
        }
        kept.push((scene.clone(), rebuilt(&scene)));
        for (scene, fresh) in kept {
            let ray = |_| Ray::new(anywhere(&mut dice), dice.point());
            let (rays, masks) = (Vec::from_iter((0..100).map(ray)), [u32::MAX; 100]);
            check(&scene, (&rays, &masks), &brute_force(&fresh, &rays, &masks), 1);
            assert_eq!(scene.bounds(), fresh.bounds());
            let each = fresh.ids().map(|id| scene.object_bounds(id).unwrap().max[0]);
            assert_eq!(each.fold(f32::MIN, f32::max), fresh.bounds().unwrap().max[0]);
        }
    });
}

#[test]
fn removed_ids_take_no_memory_and_a_geometry_keeps_its_tree() {
    let (ball, place) =
        (Mesh::icosphere(4).geometry(), |x| Pose::from_position([x, 0.0, 0.0]).unwrap());
    ball.build_tree(Quality::Balanced).unwrap();
    let mut scene = scene_of(&[Mesh::cube().geometry()]);
    let bytes = scene.tree_bytes();
    for frame in 0..200 {
        let mut edit = scene.edit();
        let ids: Vec<_> =
            (0..50).map(|i| edit.add_instance(&ball, place(i as f32 + 1.0))).collect();
        assert_eq!(ids[0], 1 + 50 * frame);
        let spawn = allocation_counter::measure(|| scene = edit.build().unwrap());
        assert!(spawn.bytes_total < 150_000, "a tree was built again: {spawn:?}");
        let mut edit = scene.edit();
        ids.iter().for_each(|&id| edit.remove(id).unwrap());
        scene = edit.build().unwrap();
    }
    assert_eq!(scene.tree_bytes(), bytes);
}

#[test]
fn an_edit_allocates_by_what_it_changes() {
    let cube = Mesh::cube().geometry();
    let place =
        |i: u32, y| Pose::from_position([(i % 200 * 3) as f32, y, (i / 200 * 3) as f32]).unwrap();
    let [small, large] = [2_000, 64_000].map(|count| {
        let mut builder = Scene::builder();
        (0..count).for_each(|i| _ = builder.add_instance(&cube, place(i, 1.0)));
        let mut scene = builder.build().unwrap();
        let mut frame = |y| {
            let mut edit = scene.edit();
            for id in (0..count).step_by(count as usize / 20) {
                edit.set_transform(id, place(id, y)).unwrap();
            }
            scene = edit.build().unwrap();
        };
        frame(1.5);
        allocation_counter::measure(|| frame(1.2)).bytes_total
    });
    assert!(large < 3 * small && large < 50_000, "{small} and {large} bytes");
}

#[test]
fn objects_that_are_added_along_a_line_or_around_each_other_are_all_found() {
    let ball = Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let along = |i: u32| DMat4::from_translation(DVec3::X * (3 * i + 3) as f64);
    let around = |i: u32| DMat4::from_scale(DVec3::splat(1.1f64.powi(i as i32 + 1)));
    for (count, place) in [(3000, &along as &dyn Fn(u32) -> DMat4), (700, &around)] {
        let mut scene = Scene::builder().build().unwrap();
        for id in 0..count {
            let mut edit = scene.edit();
            edit.add_instance(&ball, transform(place(id)));
            scene = edit.build().unwrap();
        }
        for id in (0..count).step_by(7) {
            let above = narrow(place(id).transform_point3(DVec3::Y * 1.05));
            assert_eq!(scene.cast(Ray::new(above, [0.0, -1.0, 0.0])).unwrap().object(), id);
        }
    }
}
