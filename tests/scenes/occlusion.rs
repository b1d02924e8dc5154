//! Occlusion culling against brute force, and against what a camera's rays hit.

use crate::common::{Mesh, builder, items, map, masked, narrow, scene_of, transform, vector};
use glam::{DMat4, DVec3};
use lanecast::*;
use lanecast_core::paths::Path;
use lanecast_tests::{Dice, for_all};

fn collected(query: OcclusionQuery<'_>) -> VisibleObjects {
    let mut visible = VisibleObjects::new();
    query.collect(&mut visible).unwrap();
    visible
}

/// The ids that a query keeps, which must be brute force's on every back end.
fn checked(query: OcclusionQuery<'_>) -> Vec<u32> {
    let expected = scalar::visible(&query).unwrap();
    for (backend, threads) in Backend::available().into_iter().zip([1, 3].into_iter().cycle()) {
        let found = collected(query.clone().backend(backend).threads(threads));
        assert_eq!((found.ids(), found.pixels()), (expected.ids(), expected.pixels()), "{backend}");
    }
    expected.ids().to_vec()
}

fn assert_owners_are_kept(scene: &Scene, camera: &Camera, kept: &[u32]) {
    let mut hits = Hits::new();
    scene.batch(camera).closest(&mut hits).unwrap();
    for object in hits.object().iter().filter(|&&object| object != INVALID_ID) {
        assert!(kept.contains(object), "object {object} owns a pixel");
    }
}

fn any_camera(
    dice: &mut Dice,
    [eye, target]: [[f32; 3]; 2],
    scale: f64,
    size: [u32; 2],
) -> Option<Camera> {
    let pose = Pose::look_at(eye, target, dice.pick(&[[0.0, 1.0, 0.0], [0.3, 1.0, 0.2]])).ok()?;
    let camera = match dice.below(5) {
        0 => Camera::orthographic(pose, (scale * dice.pick(&[0.1, 3.0])) as f32, size),
        1 => Camera::from_intrinsics(
            pose,
            [[90.0, 7.0, 20.0], [0.0, 60.0, 50.0], [0.0, 0.0, 1.0]],
            size,
        ),
        _ => Camera::pinhole(pose, dice.pick(&[60.0, 60.0, 90.0, 2.0, 170.0]), size),
    };
    let [min, max] =
        dice.pick(&[[0.0, f64::INFINITY], [0.0, f64::INFINITY], [0.2, 1.5], [0.01, 9.0]]);
    camera.ok()?.with_range((min * scale) as f32, (max * scale) as f32).ok()
}

/// Walls and props of every kind that is drawn, and balls, which are not.
fn town(dice: &mut Dice, count: usize) -> Scene {
    let (mut builder, cube) = (Scene::builder(), Mesh::cube());
    let kinds = [
        cube.geometry(),
        Mesh::sheets([0.0].into_iter()).geometry(),
        Geometry::boxes(&[[-1.0, -1.0, -1.0, 1.0, 0.0, 1.0], [-1.0, 0.0, -1.0, 0.5, 1.0, 1.0]])
            .unwrap(),
        Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]]).unwrap(),
        Geometry::height_field(&[0.0, 0.2, 0.1, 0.3, 0.0, f32::NAN], 3, [1.0, 2.0]).unwrap(),
    ];
    for i in 0..count {
        let size = if i % 6 == 0 { dice.pick(&[0.3, 0.6]) } else { dice.pick(&[0.01, 0.05]) };
        let place = map(dice, false, 1.0) * DMat4::from_scale(DVec3::splat(size));
        let id = match dice.below(kinds.len() + 2) {
            kind if kind < kinds.len() => builder.add_instance(&kinds[kind], transform(place)),
            _ => builder.add(&cube.mapped(place).geometry()),
        };
        builder.set_mask(id, dice.pick(&[1, 3, 3, 3, 2, 0])).unwrap();
    }
    builder.build().unwrap()
}

#[test]
fn a_box_that_passes_a_side_of_the_frustum_only_behind_the_eye_is_dropped() {
    let pose = Pose::look_at([0.0; 3], [-1.0, 0.0, -1.0], [0.0, 1.0, 0.0]).unwrap();
    let (camera, scene) =
        (Camera::pinhole(pose, 20.0, [64, 64]).unwrap(), Scene::builder().build().unwrap());
    let rods = [0.0, 1.0].map(|z| Aabb::new([-9.0, -1.0, z - 0.1], [9.0, 1.0, z + 0.1]));
    assert_eq!(checked(scene.visible_volumes(&camera, &rods)), [0]);
}

#[test]
fn a_town_matches_brute_force_and_keeps_each_owner_of_a_pixel() {
    let (dropped, drawn) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    for_all(60, |dice| {
        let scene = town(dice, 48);
        let view = [narrow(vector(dice) * dice.pick(&[0.5, 2.0])), narrow(vector(dice) * 0.5)];
        let size = dice.pick(&[[96, 64], [128, 96], [61, 47], [270, 30], [30, 140], [1, 1]]);
        let Some(camera) = any_camera(dice, view, 1.0, size) else { return };
        let (query, hiding) = (scene.visible_objects(&camera), dice.pick(&[u32::MAX, u32::MAX, 1]));
        let kept = checked(query.clone().occluders(hiding));
        assert_owners_are_kept(&scene, &camera, &kept);
        dropped
            .update(|count| count + collected(query.clone().occluders(0)).ids().len() - kept.len());
        drawn.update(|count| count + Path::DepthRaster.uses(|| _ = collected(query.threads(1))));
        let volume = |dice: &mut Dice| (vector(dice) * 1.5, dice.pick(&[0.0, 0.02, 0.1, 0.6]));
        let volumes = dice.several(100, volume).into_iter();
        if dice.one_in(2) {
            let spheres =
                Vec::from_iter(volumes.map(|(at, radius)| Sphere::new(narrow(at), radius as f32)));
            checked(masked(&scene, 2).visible_volumes(&camera, &spheres).min_pixels(2.0));
        } else {
            let boxes = Vec::from_iter(
                volumes.map(|(at, half)| Aabb::new(narrow(at - half), narrow(at + half))),
            );
            checked(scene.visible_volumes(&camera, &boxes));
        }
    });
    assert!(
        dropped.get() > 50 && drawn.get() > 100,
        "{dropped:?} were dropped, and {drawn:?} drawn"
    );
}

#[test]
fn awkward_scenes_at_any_scale_match_brute_force() {
    for_all(150, |dice| {
        let items = items(dice);
        let view = [(); 2].map(|()| items[dice.below(items.len())].point(dice));
        let (scene, scale) = (builder(&items).build().unwrap(), dice.frame.scale);
        if let Some(camera) = any_camera(dice, view, scale, [27, 18]) {
            assert_owners_are_kept(&scene, &camera, &checked(scene.visible_objects(&camera)));
            checked(scene.visible_volumes(&camera, &dice.several(9, Dice::sphere)));
        }
    });
}

/// A wall of triangles across the view, from one x to another.
fn wall([left, right]: [f32; 2], z: f32) -> Geometry {
    let vertices = vec![[left, -99.0, z], [right, -99.0, z], [right, 99.0, z], [left, 99.0, z]];
    Mesh { vertices, faces: vec![[0, 1, 2], [0, 2, 3]] }.geometry()
}

fn cube([x, y, z]: [f32; 3], half: f32) -> Geometry {
    Geometry::boxes(&[[x - half, y - half, z - half, x + half, y + half, z + half]]).unwrap()
}

/// At z = -10, each has pixels of 0.1.
fn cameras() -> [Camera; 2] {
    let pinhole = Camera::pinhole(Pose::IDENTITY, 90.0, [300, 200]);
    [pinhole.unwrap(), Camera::orthographic(Pose::IDENTITY, 20.0, [300, 200]).unwrap()]
}

#[test]
fn walls_that_meet_hide_together_and_a_gap_of_one_pixel_does_not() {
    for camera in cameras() {
        // 0.05 is at a pixel's centre.
        for (gap, expected) in
            [([0.05, 0.05], &[0, 1][..]), ([0.06, 0.14], &[0, 1]), ([0.0, 0.1], &[0, 1, 2])]
        {
            let walls = [wall([-99.0, gap[0]], -10.0), wall([gap[1], 99.0], -10.0)];
            let scene = scene_of(&[&walls[..], &[cube([0.0, 0.0, -20.0], 1.0)]].concat());
            assert_eq!(checked(scene.visible_objects(&camera)), expected, "{gap:?}");
        }
    }
}

#[test]
fn what_shows_only_in_the_last_column_is_kept() {
    for (camera, x) in cameras().into_iter().zip([30.0, 15.0]) {
        let behind = [
            cube([x, 0.0, -20.0], 0.3),
            cube([x - 3.0, 0.0, -20.0], 0.3),
            cube([x + 3.0, 0.0, -20.0], 0.3),
        ];
        for (end, expected) in [(14.9, &[0, 3][..]), (15.0, &[3])] {
            let scene = scene_of(&[&behind[..], &[wall([-99.0, end], -10.0)]].concat());
            assert_eq!(checked(scene.visible_objects(&camera)), expected);
        }
    }
}

#[test]
fn an_occluder_hides_only_where_it_is_past_the_near_range() {
    // It runs from behind the camera on the left to far ahead on the right.
    let slanted = Mesh::sheets([0.0].into_iter());
    let place = DMat4::from_translation(DVec3::NEG_Z * 5.0) * DMat4::from_rotation_y(0.5);
    let slanted = slanted.mapped(place * DMat4::from_scale(DVec3::splat(90.0))).geometry();
    let scene = scene_of(&[slanted, cube([-5.0, 0.0, -20.0], 1.0), cube([8.0, 0.0, -20.0], 1.0)]);
    for camera in cameras() {
        let from =
            |min| checked(scene.visible_objects(&camera.clone().with_range(min, 99.0).unwrap()));
        assert_eq!(from(0.0), [0]);
        assert_eq!(from(5.5), [0, 1]);
    }
}

#[test]
fn a_camera_inside_a_box_sees_that_and_what_it_holds() {
    let room = Mesh::cube().mapped(DMat4::from_scale(DVec3::splat(16.0))).geometry();
    for room in [room, cube([0.0; 3], 16.0)] {
        let others =
            [cube([0.0, 0.0, -5.0], 1.0), cube([3.0, 0.0, -20.0], 1.0), cube([0.0, 0.0, 5.0], 1.0)];
        let scene = scene_of(&[&[room], &others[..]].concat());
        for camera in cameras() {
            assert_eq!(checked(scene.visible_objects(&camera)), [0, 1]);
            // Occluders have two sides, whatever the filter says.
            let fronts = scene.filtered(Filter::new().front_faces());
            assert_eq!(checked(fronts.visible_objects(&camera)), [0, 1]);
            assert_eq!(checked(scene.visible_objects(&camera).occluders(0)), [0, 1, 2]);
        }
    }
}

#[test]
fn a_ball_that_the_raster_does_not_draw_still_hides() {
    let scene = scene_of(&[Geometry::spheres(&[[0.0, 0.0, -12.0, 6.0]]).unwrap()]);
    let boxes = [[-3.0, -3.0, -30.0, 3.0, 3.0, -29.0], [9.0, -1.0, -20.0, 14.0, 1.0, -19.0]];
    for camera in cameras() {
        let query = scene.visible_volumes(&camera, &boxes).threads(1);
        assert!(Path::DepthPatch.uses(|| assert_eq!(collected(query).ids(), [1])) > 0);
    }
}

#[test]
fn a_size_is_the_longer_side_on_the_screen() {
    let [pinhole, parallel] = cameras();
    let empty = scene_of(&[]);
    let sizes = |camera: &Camera, volumes: Volumes<'_>| {
        Vec::from_iter(
            collected(empty.visible_volumes(camera, volumes))
                .pixels()
                .iter()
                .map(|size| (size * 100.0).round() / 100.0),
        )
    };
    let boxes = [
        [-1.0, -2.0, -30.0, 1.0, 2.0, -10.0],
        [14.0, 0.0, -10.0, 20.0, 1.0, -10.0],
        [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0],
    ];
    assert_eq!(sizes(&pinhole, (&boxes).into()), [40.0, 60.0, 300.0]);
    assert_eq!(sizes(&parallel, (&boxes).into()), [40.0, 60.0, 20.0]);
    // The tangent of its half angle is 3/4.
    assert_eq!(sizes(&pinhole, (&[[0.0, 0.0, -5.0, 3.0]]).into()), [150.0]);
    assert_eq!(collected(empty.visible_volumes(&parallel, &boxes).min_pixels(30.0)).ids(), [0, 1]);
}

#[test]
fn bad_input_is_refused_and_leaves_no_result() {
    let ([camera, _], scene) = (cameras(), scene_of(&[cube([0.0; 3], 1.0)]));
    let mut visible = collected(scene.visible_objects(&camera));
    let flawed = [[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 0.0, -1.0]];
    let error = scene.visible_volumes(&camera, &flawed).collect(&mut visible).unwrap_err();
    assert!(error.to_string().contains("sphere 1") && visible.ids().is_empty());
    for bad in [-1.0, f32::NAN] {
        assert!(scene.visible_objects(&camera).min_pixels(bad).collect(&mut visible).is_err());
    }
}
