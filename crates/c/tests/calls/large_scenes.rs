//! Terrain, stored worlds and occlusion culling.

use crate::world::*;
use lanecast::{Camera, Pose, VisibleObjects};
use lanecast_c::*;
use std::ffi::CString;
use std::ptr::{null, null_mut};

const SIZE: [u32; 2] = [200, 120];

#[test]
fn occlusion_is_that_of_rust() {
    let mut world = World::new();
    let spheres = Vec::from_iter(world.points(300, 9.0).iter().map(|&[x, y, z]| [x, y, z, 0.1]));
    let ([width, height], far) = (SIZE, f32::INFINITY);
    let matrix = [[90.0, 0.0, 80.0], [0.0, 95.0, 70.0], [0.0, 0.0, 1.0]];
    let [front, back] = [8.0, -8.0].map(|z| Pose::from_position([0.5, 0.0, z]).unwrap());
    let cameras = unsafe {
        [
            (
                Camera::pinhole(front, 70.0, SIZE),
                front,
                made(|out| lanecast_camera_pinhole(70.0, width, height, 0.5, far, out)),
            ),
            (
                Camera::orthographic(front, 9.0, SIZE),
                front,
                made(|out| lanecast_camera_orthographic(9.0, width, height, 0.5, far, out)),
            ),
            (
                Camera::from_intrinsics(back, matrix, SIZE),
                back,
                made(|out| {
                    lanecast_camera_from_intrinsics(
                        matrix.as_ptr().cast(),
                        width,
                        height,
                        0.5,
                        far,
                        out,
                    )
                }),
            ),
        ]
    };
    for (camera, pose, handle) in cameras {
        let (camera, mut expected) =
            (camera.unwrap().with_range(0.5, far).unwrap(), VisibleObjects::new());
        let pose =
            Some(&lanecast_pose { position: pose.position(), rotation: [0.0, 0.0, 0.0, 1.0] });
        let (scene, handle) = (Some(&*world.c), Some(&*handle));
        for (view, options) in world.views() {
            view.visible_objects(&camera)
                .occluders(3)
                .min_pixels(2.0)
                .collect(&mut expected)
                .unwrap();
            let mut pixels = vec![0.0; expected.ids().len()];
            let ids: Vec<u32> = listed(|ids, capacity, total| unsafe {
                lanecast_scene_visible_objects(
                    scene,
                    handle,
                    pose,
                    3,
                    2.0,
                    &options,
                    ids,
                    pixels.as_mut_ptr(),
                    capacity,
                    total,
                )
            });
            assert_eq!((&ids[..], &pixels[..]), (expected.ids(), expected.pixels()));

            view.visible_volumes(&camera, &spheres).collect(&mut expected).unwrap();
            let (kind, rows) = (LANECAST_KIND_SPHERES, spheres.as_ptr().cast());
            let ids: Vec<u32> = listed(|ids, capacity, total| unsafe {
                lanecast_scene_visible_volumes(
                    scene,
                    handle,
                    pose,
                    kind,
                    rows,
                    300,
                    u32::MAX,
                    0.0,
                    &options,
                    ids,
                    null_mut(),
                    capacity,
                    total,
                )
            });
            assert_eq!(ids, expected.ids());
        }
    }
}

#[test]
fn terrain_hides_things_in_a_world_that_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("site.lanecast");
    let path = CString::new(file.to_str().unwrap()).unwrap();
    let heights = [0.0, 0.0, f32::NAN, 0.0, 0.0, f32::NAN];
    let (corner, eye) = ([5e5, 4e6, 0.0], [5e5 + 10.0, 4e6 + 10.0, 50.0]);
    unsafe {
        let [mut world, mut opened] = [(); 2].map(|()| made(|out| lanecast_world_new(null(), out)));
        let field =
            made(|out| lanecast_geometry_height_field(heights.as_ptr(), 2, 3, 10.0, 20.0, out));
        ok(lanecast_world_add_instances(
            Some(&mut world),
            Some(&field),
            corner.as_ptr(),
            3,
            1,
            None,
        ));
        // The second lies under the hole.
        for x in [5.0, 15.0] {
            let ball = [5e5 + x, 4e6 + 10.0, -3.0, 1.0];
            ok(lanecast_world_add_shapes(
                Some(&mut world),
                LANECAST_SPHERES,
                ball.as_ptr(),
                1,
                None,
            ));
        }
        ok(lanecast_world_save(Some(&world), path.as_ptr()));
        ok(lanecast_world_load(Some(&mut opened), path.as_ptr(), None, None));
        let camera = made(|out| lanecast_camera_pinhole(60.0, 400, 400, 0.0, f32::INFINITY, out));
        let visible = |world: &lanecast_world| {
            listed::<u32>(|ids, capacity, total| {
                lanecast_world_visible_objects(
                    Some(world),
                    Some(&camera),
                    eye.as_ptr(),
                    3,
                    u32::MAX,
                    0.0,
                    null(),
                    ids,
                    null_mut(),
                    capacity,
                    total,
                )
            })
        };
        assert_eq!([visible(&world), visible(&opened)], [[0, 2], [0, 2]]);

        std::fs::write(&file, &std::fs::read(&file).unwrap()[..99]).unwrap();
        assert_ne!(lanecast_world_load(Some(&mut opened), path.as_ptr(), None, None), LANECAST_OK);
        assert!(message().contains("damaged"), "{}", message());
        assert_eq!(visible(&opened), [0, 2]);
    }
}
