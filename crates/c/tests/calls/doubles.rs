//! `lanecast_world`, on a site far from zero with a marker at zero.

use crate::world::{made, ok};
use lanecast_c::*;
use std::ptr::{null, null_mut};

const SITE: [f64; 3] = [500_000.123, 4_000_000.456, 100.789];

fn at(step: [f64; 3]) -> [f64; 3] {
    [0, 1, 2].map(|i| SITE[i] + step[i])
}

#[track_caller]
fn assert_near(found: &[impl Into<f64> + Copy], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    for (&found, expected) in found.iter().zip(expected) {
        assert!((found.into() - expected).abs() < 1e-3, "{} is not {expected}", found.into());
    }
}

fn ball() -> Box<lanecast_geometry> {
    made(|out| unsafe { lanecast_geometry_spheres([0.0, 0.0, 0.0, 0.5].as_ptr(), 1, 0, out) })
}

/// Object 0 is the marker, 1 a floor at the site, and 2 and 3 are balls that overlap, 3 above it.
fn site() -> Box<lanecast_world> {
    let mut world = made(|out| unsafe { lanecast_world_new(null(), out) });
    let floor = [[-9.0, -9.0, 0.0], [9.0, -9.0, 0.0], [0.0, 9.0, 0.0]];
    let mut id = 9;
    unsafe {
        ok(lanecast_world_add_shapes(
            Some(&mut world),
            LANECAST_SPHERES,
            [0.0, 0.0, 0.0, 0.1].as_ptr(),
            1,
            None,
        ));
        ok(lanecast_world_add_triangles(
            Some(&mut world),
            floor.as_ptr().cast(),
            3,
            0,
            [0, 1, 2].as_ptr(),
            1,
            Some(&mut id),
        ));
        ok(lanecast_world_set_vertices(Some(&mut world), id, floor.map(at).as_ptr().cast(), 3, 0));
        ok(lanecast_world_add_instances(
            Some(&mut world),
            Some(&ball()),
            [0.0; 3].as_ptr(),
            3,
            1,
            Some(&mut id),
        ));
        ok(lanecast_world_add_instances_of(
            Some(&mut world),
            id,
            at([5.0, 0.9, 3.0]).as_ptr(),
            3,
            1,
            None,
        ));
        ok(lanecast_world_set_transforms(
            Some(&mut world),
            &id,
            at([5.0, 0.0, 3.0]).as_ptr(),
            3,
            1,
        ));
    }
    world
}

#[test]
fn rays_points_and_sweeps_keep_their_precision() {
    let mut world = site();
    let ray = lanecast_world_ray {
        origin: at([5.0, 0.0, 4.3]),
        direction: [0.0, 0.0, -1.0],
        t_min: 0.0,
        t_max: 3.0,
    };
    let (mut t, mut point, mut flag) = ([0.0f32; 2], [0.0; 3], false);
    let (mut offsets, mut total) = ([9; 2], 0);
    let hits = lanecast_hits {
        size: size_of::<lanecast_hits>(),
        t: t.as_mut_ptr(),
        ..unsafe { std::mem::zeroed() }
    };
    unsafe {
        ok(lanecast_world_closest(Some(&world), &ray, 1, null(), &hits, point.as_mut_ptr()));
        assert_near(&point, &at([5.0, 0.0, 3.5]));
        ok(lanecast_world_all_hits(
            Some(&world),
            &ray,
            1,
            null(),
            offsets.as_mut_ptr(),
            &hits,
            2,
            Some(&mut total),
        ));
        assert_eq!((offsets, total), ([0, 2], 2));
        assert_near(&t, &[0.8, 1.8]);

        let center = at([5.0, 0.0, 3.2]);
        ok(lanecast_world_signed_distances(
            Some(&world),
            center.as_ptr(),
            1,
            null(),
            t.as_mut_ptr(),
        ));
        ok(lanecast_world_inside(Some(&world), center.as_ptr(), 1, null(), &mut flag));
        assert!(flag);
        assert_near(&t[..1], &[-0.3]);

        let sweep = lanecast_world_sweep {
            start: at([0.0, 0.0, 1.1]),
            end: at([0.0, 0.0, -0.9]),
            radius: 0.1,
            restitution: 1.0,
        };
        let size = size_of::<lanecast_world_impacts>();
        let impacts =
            lanecast_world_impacts { size, end: point.as_mut_ptr(), ..std::mem::zeroed() };
        ok(lanecast_world_sweeps(Some(&world), &sweep, 1, null(), &impacts));
        assert_near(&point, &at([0.0, 0.0, 1.1]));

        let mut options =
            lanecast_options { size: size_of::<lanecast_options>(), ..std::mem::zeroed() };
        (options.flags, options.ignore) = (LANECAST_USE_IGNORE, 7);
        let mut is_hit = |world: &lanecast_world, options| {
            ok(lanecast_world_any(Some(world), &ray, 1, options, &mut flag));
            flag
        };
        assert!(is_hit(&world, &options));
        ok(lanecast_world_set_group(Some(&mut world), 2, 7));
        assert!(!is_hit(&world, &options) && is_hit(&world, null()));
        ok(lanecast_world_set_mask(Some(&mut world), 2, 0));
        assert!(!is_hit(&world, null()));
    }
}

#[test]
fn bodies_and_clashes_keep_their_precision() {
    let (world, ball) = (site(), ball());
    let pose = |height| lanecast_world_pose {
        position: at([0.0, 0.0, height]),
        rotation: [0.0, 0.0, 0.0, 2.0],
    };
    let (mut value, mut point, mut flags) = ([0.0f32], [0.0; 3], [false; 2]);
    let (mut offsets, mut total) = ([9; 2], 0);
    let (world, ball, down) = (Some(&*world), Some(&*ball), [0.25, 0.0, -1.0]);
    unsafe {
        let size = size_of::<lanecast_world_touches>();
        let touches = lanecast_world_touches {
            size,
            value: value.as_mut_ptr(),
            point: point.as_mut_ptr(),
            ..std::mem::zeroed()
        };
        ok(lanecast_world_collisions(
            world,
            ball,
            [pose(0.49), pose(0.51)].as_ptr(),
            2,
            null(),
            flags.as_mut_ptr(),
        ));
        assert_eq!(flags, [true, false]);
        ok(lanecast_world_clearances(world, ball, &pose(0.8), 1, null(), &touches));
        assert_near(&value, &[0.3]);
        assert_near(&point, &SITE);
        ok(lanecast_world_contacts(
            world,
            ball,
            &pose(0.4),
            1,
            null(),
            offsets.as_mut_ptr(),
            &touches,
            1,
            Some(&mut total),
        ));
        assert_near(&value, &[0.1]);
        let (mut object, starts) = (u32::MAX, offsets.as_mut_ptr());
        ok(lanecast_world_overlaps(
            world,
            ball,
            &pose(0.4),
            1,
            null(),
            starts,
            &mut object,
            1,
            Some(&mut total),
        ));
        assert_eq!((object, total), (1, 1));
        ok(lanecast_world_cast_body(world, ball, &pose(0.9), down.as_ptr(), 1, null(), &touches));
        assert_near(&value, &[0.4]);
        let size = size_of::<lanecast_world_slides>();
        let slides =
            lanecast_world_slides { size, position: point.as_mut_ptr(), ..std::mem::zeroed() };
        ok(lanecast_world_slide_body(world, ball, &pose(0.9), down.as_ptr(), 1, null(), &slides));
        assert_near(&point, &at([0.25, 0.0, 0.5]));

        let (size, mut pair) = (size_of::<lanecast_world_clash_list>(), [0; 2]);
        let clashes =
            lanecast_world_clash_list { size, objects: pair.as_mut_ptr(), ..std::mem::zeroed() };
        ok(lanecast_world_clashes(world, null(), &clashes, 1, Some(&mut total)));
        assert_eq!((pair, total), ([2, 3], 1));
    }
}

#[test]
fn a_world_gives_its_bounds_and_a_snapshot_and_names_a_missing_file() {
    let mut world = site();
    let (mut bounds, mut origin, mut local) = ([0.0; 6], [0.0; 3], [0.0f32; 6]);
    unsafe {
        ok(lanecast_world_remove(Some(&mut world), 0));
        ok(lanecast_world_bounds(Some(&world), bounds.as_mut_ptr()));
        assert_near(&bounds, [at([-9.0, -9.0, 0.0]), at([9.0, 9.0, 3.5])].as_flattened());
        let scene = made(|out| {
            lanecast_world_scene_near(Some(&world), SITE.as_ptr(), origin.as_mut_ptr(), out)
        });
        ok(lanecast_scene_bounds(Some(&scene), local.as_mut_ptr()));
        assert_near(&local[..3], &[0, 1, 2].map(|i| bounds[i] - origin[i]));

        assert_eq!(
            lanecast_world_load(Some(&mut world), c"missing.obj".as_ptr(), None, None),
            LANECAST_BAD_FILE
        );
        assert!(
            std::ffi::CStr::from_ptr(lanecast_last_error())
                .to_string_lossy()
                .contains("missing.obj")
        );
        assert_eq!(
            lanecast_world_add_shapes(Some(&mut world), 0, null(), 0, None),
            LANECAST_INVALID_ARGUMENT
        );
        assert_eq!(lanecast_world_bounds(None, null_mut()), LANECAST_INVALID_ARGUMENT);
    }
}

#[test]
fn a_grid_runs_through_a_ball() {
    let world = site();
    let mut grid =
        lanecast_grid { low: at([5.0, 0.0, 3.0]), high: at([5.0, 0.0, 5.0]), shape: [1, 1, 3] };
    let (world, mut field, mut flags) = (Some(&*world), [0.0f32; 3], [false; 3]);
    unsafe {
        ok(lanecast_world_grid_distances(world, Some(&grid), null(), field.as_mut_ptr()));
        assert_near(&field[1..], &[0.5, 1.5]);
        ok(lanecast_world_grid_signed_distances(world, Some(&grid), null(), field.as_mut_ptr()));
        assert_near(&field, &[-0.4, 0.5, 1.5]);
        ok(lanecast_world_grid_inside(world, Some(&grid), null(), flags.as_mut_ptr()));
        assert_eq!(flags, [true, false, false]);
        grid.shape[0] = 0;
        let status = lanecast_world_grid_inside(world, Some(&grid), null(), flags.as_mut_ptr());
        assert_eq!(status, LANECAST_INVALID_ARGUMENT);
    }
}
