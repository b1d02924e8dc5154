//! A frame's edits: instances that move, in place or not, and meshes that deform.

use crate::common::{Mesh, map, mask, masked, narrow, rebuilt, scene_of, transform, vector};
use crate::twins::{brute_force, check};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{Containment, Frustum, Geometry, Hits, Pose, Ray, Scene, Transform, Visible};
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{Dice, QUALITIES, for_all_on_every_backend};

/// The half side of the cube that objects and rays are in.
const REACH: f64 = 12.0;

fn plain(dice: &mut Dice) -> Dice {
    Dice::plain(dice.below(1 << 30) as u64)
}

fn rays(dice: &mut Dice, count: usize, reach: f64) -> Vec<Ray> {
    (0..count).map(|_| Ray::new(narrow(vector(dice) * reach), narrow(vector(dice)))).collect()
}

/// Rays and a frustum find what they do, by brute force, among the same objects built anew.
fn check_against_fresh(dice: &mut Dice, scene: &Scene, reach: f64) {
    let (fresh, rays, masks) = (rebuilt(scene), rays(dice, 24, reach), [mask(dice); 24]);
    check(scene, (&rays, &masks), &brute_force(&fresh, &rays, &masks), 1);

    let pose = Pose::look_at(narrow(vector(dice) * reach), [0.0; 3], [0.3, 1.0, 0.1]).unwrap();
    let frustum = Frustum::perspective(pose, dice.pick(&[20.0, 100.0]), 1.5, 0.1, 20.0).unwrap();
    let is_seen = |&id: &u32| {
        let class = frustum.classify(fresh.object_bounds(id).unwrap()).unwrap();
        fresh.mask(id).unwrap() & masks[0] != 0 && class != Containment::Outside
    };
    let mut visible = Visible::new();
    masked(scene, masks[0]).cull(&frustum).visible(&mut visible).unwrap();
    assert_eq!(visible.get(0), Vec::from_iter(fresh.ids().filter(is_seen)));
}

#[test]
fn applied_edits_equal_a_fresh_build_and_leave_clones_alone() {
    for_all_on_every_backend(6, |dice, backend| {
        let (dice, cube) = (&mut plain(dice), Mesh::cube().geometry());
        let mut builder = Scene::builder().backend(backend);
        builder.add(&cube);
        let mut places = vec![Transform::IDENTITY];
        for _ in 0..dice.pick(&[3, 300]) {
            places.push(transform(map(dice, false, REACH)));
            builder.add_instance(&cube, places[places.len() - 1]);
        }
        let (mut scene, mut clones) = (builder.build().unwrap(), Vec::new());
        for _ in 0..14 {
            clones.extend(dice.one_in(4).then(|| (scene.clone(), places.clone())));
            let (mut edit, ids) = (scene.edit(), Vec::from_iter(scene.ids()));
            let only_moves = !dice.one_in(3);
            for _ in 0..dice.pick(&[0, 1, 10, 400]) {
                let id = dice.pick(&ids);
                match dice.below(if only_moves { 1 } else { 12 }) {
                    _ if edit.geometry(id).is_none() => {
                        assert!(edit.set_transform(id, Transform::IDENTITY).is_err());
                    }
                    1 if id != 0 => edit.remove(id).unwrap(),
                    2 => edit.set_mask(id, mask(dice)).unwrap(),
                    3 => {
                        places.push(transform(map(dice, false, REACH)));
                        edit.add_instance(&cube, places[places.len() - 1]);
                    }
                    _ => {
                        let place = transform(map(dice, false, REACH));
                        places[id as usize] = dice.pick(&[place, place, Transform::IDENTITY]);
                        edit.set_transform(id, places[id as usize]).unwrap();
                    }
                }
            }
            match dice.one_in(4) {
                true => scene = edit.build().unwrap(),
                false => scene.apply(edit).unwrap(),
            }
            assert!(scene.ids().all(|id| scene.transform(id) == Some(places[id as usize])));
            assert_eq!(scene.bounds(), rebuilt(&scene).bounds());
            check_against_fresh(dice, &scene, REACH);
        }
        for (clone, places) in clones {
            assert!(clone.ids().all(|id| clone.transform(id) == Some(places[id as usize])));
            check_against_fresh(dice, &clone, REACH);
        }
    });
}

#[test]
fn a_scene_that_nobody_else_holds_moves_without_a_copy() {
    let (cube, at) = (Mesh::cube().geometry(), |x, y| Pose::from_position([x, y, 0.0]).unwrap());
    let mut builder = Scene::builder();
    (0..20_000).for_each(|i| _ = builder.add_instance(&cube, at(3.0 * i as f32, 1.0)));
    let mut scene = masked(&builder.build().unwrap(), 1);
    let mut edit = scene.edit();
    edit.set_transform(0, at(0.0, 1.25)).unwrap();
    let used = allocation_counter::measure(|| scene.apply(edit).unwrap());
    assert!(used.bytes_total < 2_000, "{used:?}");
    let down = Ray::new([0.0, 9.0, 0.0], [0.0, -1.0, 0.0]);
    assert_eq!(scene.cast(down).unwrap().t(), 6.75);

    let mut edit = scene.edit();
    edit.set_mask(0, 2).unwrap();
    scene.apply(edit).unwrap();
    assert_eq!(scene.cast(down), None, "the filter stays");
    assert!(scene.apply(Scene::builder().threads(usize::MAX)).is_err());
    assert_eq!(scene.ids().count(), 20_000);
}

/// Rays are cast between the moves, so each frame has a tree of pieces to forget.
#[test]
fn long_instances_at_an_angle_are_hit_as_brute_force_says() {
    for_all_on_every_backend(3, |dice, backend| {
        let dice = &mut plain(dice);
        let stretch = DMat4::from_scale(DVec3::new(9.0, 0.2, 0.2));
        let pipes = [
            Mesh::cube().mapped(stretch).geometry(),
            Geometry::capsules(&[[0.0, -9.0, 0.0, 0.0, 9.0, 0.0, 0.2]]).unwrap(),
            Mesh::cube().geometry(),
        ];
        let place = |dice: &mut Dice| {
            let turn = DQuat::from_scaled_axis(3.0 * vector(dice));
            transform(DMat4::from_rotation_translation(turn, vector(dice) * REACH))
        };
        let mut builder = Scene::builder().backend(backend);
        (0..90).for_each(|i| _ = builder.add_instance(&pipes[i % 3], place(dice)));
        let mut scene = builder.build().unwrap();
        for _ in 0..2 {
            let (rays, bytes) = (rays(dice, 300, REACH), scene.tree_bytes());
            let masks = [u32::MAX; 300];
            check(&scene, (&rays, &masks), &brute_force(&scene, &rays, &masks), 1);
            let has_pieces = scene.tree_bytes() > bytes;
            assert_eq!(has_pieces, backend != lanecast::Backend::Scalar);
            let mut edit = scene.edit();
            (0..9).for_each(|id| edit.set_transform(7 * id, place(dice)).unwrap());
            scene.apply(edit).unwrap();
        }
    });
}

/// Moves each vertex, some onto the one before, so that faces lose their area and get it back.
fn deformed(dice: &mut Dice, mesh: &Mesh) -> Vec<[f32; 3]> {
    let (reach, mut last) = (dice.pick(&[0.0, 0.02, 0.5]), mesh.vertices[0]);
    let moved = |&vertex: &[f32; 3]| {
        last = if dice.one_in(9) { last } else { dice.near(vertex, reach) };
        last
    };
    mesh.vertices.iter().map(moved).collect()
}

#[test]
fn meshes_that_deform_in_each_frame_equal_a_fresh_build() {
    for_all_on_every_backend(8, |dice, backend| {
        let (dice, ball) = (&mut plain(dice), Mesh::icosphere(2));
        let sliver = Mesh::cube()
            .mapped(map(dice, true, 0.1) * DMat4::from_scale(DVec3::new(2.0, 0.01, 0.01)));
        let meshes = [ball.joined(&sliver), Mesh::icosphere(1).two_sided(), Mesh::cube(), ball];
        let mut builder = Scene::builder().backend(backend).quality(dice.pick(&QUALITIES));
        meshes[..3].iter().for_each(|mesh| _ = builder.add(&mesh.geometry()));
        builder.add_instance(&meshes[3].geometry(), transform(map(dice, false, 1.0)));
        let (mut scene, mut clones) = (builder.build().unwrap(), Vec::new());
        for frame in 0..8 {
            clones.extend(dice.one_in(3).then(|| scene.clone()));
            let mut edit = scene.edit();
            for (id, mesh) in (0..).zip(&meshes) {
                if frame == 4 && id == 2 {
                    edit.remove(id).unwrap();
                } else if edit.geometry(id).is_some() && !dice.one_in(3) {
                    edit.set_vertices(id, &deformed(dice, mesh)).unwrap();
                }
            }
            scene = edit.build().unwrap();
            check_against_fresh(dice, &scene, 1.5);
        }
        clones.iter().for_each(|clone| check_against_fresh(dice, clone, 1.5));
    });
}

#[test]
fn a_large_mesh_refits_alike_on_any_threads() {
    let (dice, side) = (&mut Dice::plain(1), 200);
    let at = |i: u32| [(i % side) as f32 / 100.0 - 1.0, 0.0, (i / side) as f32 / 100.0 - 1.0];
    let cells = (0..side * (side - 1)).filter(|i| i % side != side - 1);
    let faces = cells.flat_map(|i| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]]);
    let mut mesh = Mesh { vertices: (0..side * side).map(at).collect(), faces: faces.collect() };
    let (mut scene, rays) = (scene_of(&[mesh.geometry()]), rays(dice, 4000, 1.0));
    for threads in [1, 3, 0] {
        mesh.vertices.iter_mut().for_each(|vertex| *vertex = dice.near(*vertex, 0.02));
        let mut edit = scene.edit().threads(threads);
        edit.set_vertices(0, &mesh.vertices).unwrap();
        scene = edit.build().unwrap();
        let (fresh, mut hits) = (scene_of(&[mesh.geometry()]), Hits::new());
        for scene in on_every_backend(&scene) {
            scene.batch(&rays).closest(&mut hits).unwrap();
            assert!((0..).zip(&rays).all(|(i, &ray)| bits(hits.get(i)) == bits(fresh.cast(ray))));
        }
    }
}
