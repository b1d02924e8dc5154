//! Adding, removing, moving, masking and reshaping objects.

use crate::common::{Item, Mesh, builder, items, mask, rays, scene_of, transform};
use crate::twins::{brute_force, check};
use lanecast::{Geometry, Ray, Transform, Triangle};
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, QUALITIES, Shape, for_all_on_every_backend};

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
