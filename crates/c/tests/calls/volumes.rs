use crate::world::*;
use lanecast::{
    Aabb, BroadPhase, DepthRange, Frustum, Pairs, Visible, cull, overlapping_pairs,
    overlapping_pairs_between,
};
use lanecast_c::*;
use std::ptr::null;

const COUNT: usize = 200;

fn volumes(world: &mut World) -> (Vec<[f32; 6]>, Vec<[f32; 4]>) {
    let boxes = world
        .points(COUNT, 6.0)
        .into_iter()
        .map(|[x, y, z]| [x, y, z, x + 1.0, y + 2.0, z + 1.0])
        .collect();
    (boxes, world.points(COUNT, 6.0).into_iter().map(|[x, y, z]| [x, y, z, 0.75]).collect())
}

#[test]
fn pairs_are_those_of_rust() {
    let ((boxes, spheres), mut pairs) = (volumes(&mut World::new()), Pairs::new());
    let (first, second) = (boxes.as_ptr().cast(), spheres.as_ptr().cast());
    overlapping_pairs(&boxes).collect(&mut pairs).unwrap();
    let found: Vec<[u32; 2]> = listed(|out, room, total| unsafe {
        lanecast_overlapping_pairs(LANECAST_KIND_BOXES, first, COUNT, null(), out, room, total)
    });
    assert_eq!(found, pairs.as_slice());
    overlapping_pairs_between(&boxes, &spheres[..50]).collect(&mut pairs).unwrap();
    let found: Vec<[u32; 2]> = listed(|out, room, total| unsafe {
        lanecast_overlapping_pairs_between(
            LANECAST_KIND_BOXES,
            first,
            COUNT,
            LANECAST_KIND_SPHERES,
            second,
            50,
            null(),
            out,
            room,
            total,
        )
    });
    assert_eq!(found, pairs.as_slice());
}

#[test]
fn a_broad_phase_steps_as_in_rust() {
    let ((boxes, spheres), ids) =
        (volumes(&mut World::new()), (0..COUNT as u32).map(|i| 3 * i).collect::<Vec<_>>());
    let (mut rust, mut c) =
        (BroadPhase::new(), made(|out| unsafe { lanecast_broad_phase_new(null(), out) }));
    rust.insert_many(&ids, &boxes).unwrap();
    rust.step().unwrap();
    rust.update_many(&ids[..50], &spheres[..50]).unwrap();
    rust.remove(300).unwrap();
    rust.set_filter(303, 2, 2).unwrap();
    ok(unsafe {
        lanecast_broad_phase_insert(
            Some(&mut c),
            ids.as_ptr(),
            LANECAST_KIND_BOXES,
            boxes.as_ptr().cast(),
            COUNT,
            0,
        )
    });
    ok(lanecast_broad_phase_step(Some(&mut c)));
    ok(unsafe {
        lanecast_broad_phase_update(
            Some(&mut c),
            ids.as_ptr(),
            LANECAST_KIND_SPHERES,
            spheres.as_ptr().cast(),
            50,
            0,
        )
    });
    ok(lanecast_broad_phase_remove(Some(&mut c), 300));
    ok(lanecast_broad_phase_set_filter(Some(&mut c), 303, 2, 2));
    let stale = unsafe {
        lanecast_broad_phase_pairs(
            Some(&c),
            LANECAST_PAIRS_ALL,
            std::ptr::null_mut(),
            0,
            Some(&mut 0),
        )
    };
    assert!(stale == LANECAST_INVALID_ARGUMENT && message().contains("no step since"));

    ok(lanecast_broad_phase_step(Some(&mut c)));
    let step = rust.step().unwrap();
    for (which, expected) in [
        (LANECAST_PAIRS_ALL, step.pairs()),
        (LANECAST_PAIRS_BEGAN, step.began()),
        (LANECAST_PAIRS_ENDED, step.ended()),
    ] {
        assert_eq!(
            listed::<[u32; 2]>(|out, room, total| unsafe {
                lanecast_broad_phase_pairs(Some(&c), which, out, room, total)
            }),
            expected
        );
    }
    let (mut pairs, options) =
        (Pairs::new(), lanecast_options { flags: LANECAST_USE_MASK, mask: 1, ..options() });
    rust.query(&boxes).mask(1).collect(&mut pairs).unwrap();
    let found: Vec<[u32; 2]> = listed(|out, room, total| unsafe {
        lanecast_broad_phase_query(
            Some(&c),
            LANECAST_KIND_BOXES,
            boxes.as_ptr().cast(),
            COUNT,
            &options,
            out,
            room,
            total,
        )
    });
    assert_eq!(found, pairs.as_slice());
    lanecast_broad_phase_free(Some(c));
}

#[test]
fn culling_and_bounds_are_those_of_rust() {
    let (mut world, mut visible, mut offsets) = (World::new(), Visible::new(), [9; 3]);
    let matrix = [
        [0.25, 0.0, 0.0, 0.0],
        [0.0, 0.5, 0.0, 0.0],
        [0.0, 0.0, 0.125, 0.0],
        [0.0, 0.5, 0.25, 1.0],
    ];
    let planes = [0, 1, 2, 3, 4, 5].map(|i| {
        [0, 1, 2, 3].map(|j| if j == 3 { 2.0 } else { f32::from(i / 2 == j) * [1.0, -1.0][i % 2] })
    });
    let frusta = [
        Frustum::from_matrix(matrix, DepthRange::ZeroToOne).unwrap(),
        Frustum::from_planes(planes).unwrap(),
    ];
    let handles = [
        made(|out| unsafe {
            lanecast_frustum_from_matrix(matrix.as_ptr().cast(), LANECAST_DEPTH_ZERO_TO_ONE, out)
        }),
        made(|out| unsafe { lanecast_frustum_from_planes(planes.as_ptr().cast(), out) }),
    ];
    let (pointers, (_, spheres)) =
        (handles.each_ref().map(|own| &raw const **own), volumes(&mut world));
    let assert_visible = |found: Vec<u32>, offsets: [usize; 3], visible: &Visible| {
        assert_eq!(offsets, [0, visible.get(0).len(), found.len()]);
        assert_eq!(found, [visible.get(0), visible.get(1)].concat());
    };
    cull(&frusta, &spheres).visible(&mut visible).unwrap();
    let found = listed(|out, room, total| unsafe {
        lanecast_cull(
            pointers.as_ptr(),
            2,
            LANECAST_KIND_SPHERES,
            spheres.as_ptr().cast(),
            COUNT,
            null(),
            offsets.as_mut_ptr(),
            out,
            room,
            total,
        )
    });
    assert_visible(found, offsets, &visible);
    for (scene, options) in world.views() {
        scene.cull(&frusta).visible(&mut visible).unwrap();
        let found = listed(|out, room, total| unsafe {
            lanecast_scene_cull(
                Some(&world.c),
                pointers.as_ptr(),
                2,
                &options,
                offsets.as_mut_ptr(),
                out,
                room,
                total,
            )
        });
        assert_visible(found, offsets, &visible);
    }
    handles.into_iter().for_each(|own| lanecast_frustum_free(Some(own)));

    let mut bounds = [Aabb::new([0.0; 3], [0.0; 3]); 2];
    ok(unsafe { lanecast_scene_bounds(Some(&world.c), (&raw mut bounds[0]).cast()) });
    ok(unsafe { lanecast_scene_object_bounds(Some(&world.c), 2, (&raw mut bounds[1]).cast()) });
    assert_eq!(bounds.map(Some), [world.rust.bounds(), world.rust.object_bounds(2)]);
}
