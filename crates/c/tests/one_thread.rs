//! Alone in its process, as it counts the threads there.
#![cfg(target_os = "linux")]
#![allow(clippy::undocumented_unsafe_blocks, reason = "each call keeps to the header's contract")]

use lanecast_c::*;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

fn threads() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

/// Each input is large enough to be shared out, and each tree is first needed by the call that builds it.
#[test]
fn no_thread_is_started_until_more_than_one_is_asked_for() {
    const COUNT: usize = 40_000;
    let mut rng = fastrand::Rng::with_seed(1);
    let corner =
        |i: usize| [(i / 3 % 200) as f32 + rng.f32(), (i / 600) as f32 + rng.f32(), rng.f32()];
    let vertices: Vec<_> = (0..3 * COUNT).map(corner).collect();
    let (points, ids) =
        (vertices.as_ptr().cast::<f32>(), (0..3 * COUNT as u32).collect::<Vec<_>>());
    let spheres: Vec<_> = vertices[..COUNT].iter().map(|&[x, y, z]| [x, y, z, 0.125]).collect();
    let rays: Vec<_> = vertices
        .iter()
        .map(|&origin| lanecast_ray { origin, direction: [1.0; 3], t_min: 0.0, t_max: 9.0 })
        .collect();
    let (mut flags, mut numbers, mut pairs) =
        (vec![false; COUNT], vec![0.0; COUNT], vec![0; 20 * COUNT]);
    let before = threads();
    let alone = |status: lanecast_status| assert_eq!((status, threads()), (LANECAST_OK, before));
    unsafe {
        let one = &lanecast_options { size: size_of::<lanecast_options>(), threads: 1, ..zeroed() };
        let mut meshes = Vec::new();
        let mut mesh = || {
            let mut mesh = null_mut();
            alone(lanecast_geometry_triangles(
                points,
                3 * COUNT,
                0,
                ids.as_ptr(),
                COUNT,
                &raw mut mesh,
            ));
            meshes.push(mesh);
            mesh.as_ref()
        };
        let (mut builder, mut scene, mut ball, mut broad) =
            (null_mut(), null_mut(), null_mut(), null_mut());
        alone(lanecast_geometry_build_tree(
            mesh(),
            &lanecast_options { quality: LANECAST_QUALITY_FAST, ..*one },
        ));
        alone(lanecast_geometry_self_intersections(
            mesh(),
            one,
            pairs.as_mut_ptr(),
            10 * COUNT,
            Some(&mut 0),
        ));
        alone(lanecast_geometry_spheres(spheres.as_ptr().cast(), 1, 0, &raw mut ball));
        alone(lanecast_builder_new(&raw mut builder));
        alone(lanecast_builder_set_options(builder.as_mut(), one));
        alone(lanecast_builder_add(builder.as_mut(), mesh(), null(), None));
        for &[x, y, z] in &vertices[..COUNT / 2] {
            let matrix = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, y, z, 1.0];
            assert_eq!(
                lanecast_builder_add(builder.as_mut(), ball.as_ref(), matrix.as_ptr(), None),
                LANECAST_OK
            );
        }
        alone(lanecast_builder_build(builder.as_ref(), &raw mut scene));
        lanecast_builder_free(Some(Box::from_raw(builder)));
        alone(lanecast_scene_edit(scene.as_ref(), &raw mut builder));
        lanecast_scene_free(Some(Box::from_raw(scene)));
        alone(lanecast_builder_set_vertices(builder.as_mut(), 0, points, 3 * COUNT, 0));
        alone(lanecast_builder_build(builder.as_ref(), &raw mut scene));

        let owned = Box::from_raw(scene);
        let (scene, flags) = (Some(&*owned), flags.as_mut_ptr());
        let pose = lanecast_pose { position: [0.0, 0.0, 0.5], rotation: [0.0, 0.0, 0.0, 1.0] };
        let clashes = lanecast_clashes { size: size_of::<lanecast_clashes>(), ..zeroed() };
        alone(lanecast_scene_any(scene, rays.as_ptr(), COUNT, one, flags));
        alone(lanecast_scene_signed_distances(scene, points, 200, one, numbers.as_mut_ptr()));
        alone(lanecast_scene_collisions(scene, mesh(), &pose, 1, one, flags));
        alone(lanecast_scene_clashes(scene, one, &clashes, usize::MAX, Some(&mut 0)));

        let (spheres, pairs) = (spheres.as_ptr().cast(), pairs.as_mut_ptr());
        alone(lanecast_overlapping_pairs(
            LANECAST_KIND_SPHERES,
            spheres,
            COUNT,
            one,
            pairs,
            10 * COUNT,
            Some(&mut 0),
        ));
        alone(lanecast_broad_phase_new(one, &raw mut broad));
        alone(lanecast_broad_phase_insert(
            broad.as_mut(),
            ids.as_ptr(),
            LANECAST_KIND_SPHERES,
            spheres,
            COUNT,
            0,
        ));
        alone(lanecast_broad_phase_step(broad.as_mut()));
        alone(lanecast_broad_phase_update(
            broad.as_mut(),
            ids.as_ptr(),
            LANECAST_KIND_SPHERES,
            spheres.add(4),
            10,
            0,
        ));
        alone(lanecast_broad_phase_step(broad.as_mut()));
        alone(lanecast_broad_phase_query(
            broad.as_ref(),
            LANECAST_KIND_SPHERES,
            spheres,
            10,
            one,
            pairs,
            10 * COUNT,
            Some(&mut 0),
        ));

        assert_eq!(
            lanecast_scene_any(
                scene,
                rays.as_ptr(),
                COUNT,
                &lanecast_options { threads: 2, ..*one },
                flags
            ),
            LANECAST_OK
        );
        assert!(threads() > before);

        lanecast_builder_free(Some(Box::from_raw(builder)));
        lanecast_broad_phase_free(Some(Box::from_raw(broad)));
        for geometry in meshes.into_iter().chain([ball]) {
            lanecast_geometry_free(Some(Box::from_raw(geometry)));
        }
    }
}
