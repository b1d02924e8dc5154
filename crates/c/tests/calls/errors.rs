use crate::world::*;
use lanecast_c::*;
use std::ptr::{null, null_mut};

const RAY: lanecast_ray =
    lanecast_ray { origin: [0.0; 3], direction: [1.0; 3], t_min: 0.0, t_max: 1.0 };

#[track_caller]
fn fails(status: lanecast_status, expected: lanecast_status, words: &str) {
    assert!(status == expected && message().contains(words), "{status}: {}", message());
}

#[track_caller]
fn is_refused(status: lanecast_status, words: &str) {
    fails(status, LANECAST_INVALID_ARGUMENT, words);
}

#[test]
fn null_pointers_and_bad_counts_are_named() {
    let (world, mut out) = (World::new(), std::ptr::dangling_mut());
    let (scene, row, mut flag) = (Some(&*world.c), [0.0; 4].as_ptr(), false);
    columns!(hits: lanecast_hits[1] { t: f32, object: u32, primitive: u32, uv: [f32; 2], normal: [f32; 3] });
    unsafe {
        is_refused(lanecast_scene_closest(None, &RAY, 1, null(), &hits), "`scene` is NULL");
        is_refused(lanecast_scene_closest(scene, null(), 1, null(), &hits), "`rays` is NULL");
        is_refused(lanecast_scene_closest(scene, &RAY, 1, null(), null()), "`hits` is NULL");
        is_refused(
            lanecast_scene_closest(
                scene,
                &RAY,
                1,
                null(),
                &lanecast_hits { t: null_mut(), ..hits },
            ),
            "`t` is NULL",
        );
        is_refused(
            lanecast_scene_closest(
                scene,
                &RAY,
                1,
                null(),
                &lanecast_hits { uv: hits.uv.byte_add(1), ..hits },
            ),
            "not aligned",
        );
        is_refused(lanecast_scene_closest(scene, &RAY, usize::MAX, null(), &hits), "cannot have");
        is_refused(
            lanecast_scene_all_hits(scene, &RAY, 1, null(), [0; 2].as_mut_ptr(), &hits, 1, None),
            "`total` is NULL",
        );
        is_refused(lanecast_scene_any_one(scene, None, null(), &raw mut flag), "`ray` is NULL");
        is_refused(lanecast_builder_new(null_mut()), "`out` is NULL");
        is_refused(
            lanecast_assembly_new([null()].as_ptr(), 1, null(), 0, &mut null_mut()),
            "`parts[0]` is NULL",
        );
        is_refused(lanecast_geometry_spheres(row, 1, 12, &raw mut out), "a row takes 16");
        assert!(out.is_null());
        fails(
            lanecast_geometry_spheres(row, 1 << 55, 20, &raw mut out),
            LANECAST_OUT_OF_MEMORY,
            "memory",
        );
        ok(lanecast_scene_closest(
            scene,
            null(),
            0,
            null(),
            &lanecast_hits { t: null_mut(), ..hits },
        ));
    }
    lanecast_geometry_free(None);
    lanecast_builder_free(None);
    lanecast_scene_free(None);
}

#[test]
fn bad_options_and_enum_values_are_named() {
    let (world, plain, row) = (World::new(), options(), [0.0; 16].as_ptr());
    for (options, words) in [
        (lanecast_options { size: 0, ..plain }, "set it to the sizeof"),
        (lanecast_options { size: usize::MAX, ..plain }, "set it to the sizeof"),
        (lanecast_options { flags: 1 << 24, ..plain }, "0x1000000 is no flag"),
        (
            lanecast_options { flags: LANECAST_FRONT_FACES | LANECAST_BACK_FACES, ..plain },
            "both set",
        ),
        (lanecast_options { flags: LANECAST_SOLID, ..plain }, "LANECAST_SOLID is not an option"),
        (lanecast_options { margin: 1.0, ..plain }, "`margin` is not an option"),
        (lanecast_options { mask: 2, ..plain }, "lacks LANECAST_USE_MASK"),
        (lanecast_options { backend: 5, ..plain }, "the backend is 5"),
        (lanecast_options { quality: 3, ..plain }, "the quality is 3"),
        (lanecast_options { threads: u32::MAX, ..plain }, "the limit is 1024"),
    ] {
        is_refused(
            unsafe { lanecast_scene_any(Some(&world.c), &RAY, 1, &options, &mut false) },
            words,
        );
    }
    is_refused(
        unsafe { lanecast_overlapping_pairs(2, row, 1, null(), null_mut(), 0, Some(&mut 0)) },
        "LANECAST_KIND_BOXES",
    );
    is_refused(unsafe { lanecast_frustum_from_matrix(row, 3, &mut null_mut()) }, "the depth is 3");
}

#[test]
fn a_struct_from_a_later_header_is_taken_unless_it_sets_a_new_field() {
    #[repr(C)]
    struct Later(lanecast_options, usize);
    let (world, options) =
        (World::new(), lanecast_options { size: size_of::<Later>(), ..options() });
    let any = |later: &Later| unsafe {
        lanecast_scene_any(Some(&world.c), &RAY, 1, std::ptr::from_ref(later).cast(), &mut false)
    };
    ok(any(&Later(options, 0)));
    is_refused(any(&Later(options, 1)), "does not have");
}

#[test]
fn the_engines_errors_keep_their_kinds_and_each_thread_its_own_message() {
    let (world, still) =
        (World::new(), lanecast_pose { position: [0.0; 3], rotation: [0.0, 0.0, 0.0, 1.0] });
    let poses = [still, lanecast_pose { rotation: [0.0; 4], ..still }];
    let collide = |kind: usize, count| unsafe {
        lanecast_scene_collisions(
            Some(&world.c),
            Some(&world.shapes[kind].1),
            poses.as_ptr(),
            count,
            null(),
            [false; 2].as_mut_ptr(),
        )
    };
    is_refused(collide(HULL, 2), "pose 1: ");
    fails(collide(PLANES, 1), LANECAST_UNSUPPORTED, "planes cannot be a body");
    let status =
        unsafe { lanecast_geometry_spheres([0.0, 0.0, 0.0, -1.0].as_ptr(), 1, 0, &mut null_mut()) };
    fails(status, LANECAST_INVALID_GEOMETRY, "radius");
    assert_eq!(std::thread::spawn(message).join().unwrap(), "");
}
