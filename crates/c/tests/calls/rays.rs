use crate::world::*;
use lanecast::{AllHits, Filter, Hit, Hits, INVALID_ID, Ray};
use lanecast_c::*;
use std::ffi::c_void;
use std::ptr::{null, null_mut};

const COUNT: usize = 3000;

fn rays(world: &mut World) -> Vec<Ray> {
    let (origins, directions) = (world.points(COUNT - 1, 8.0), world.points(COUNT - 1, 1.0));
    let valid = origins
        .into_iter()
        .zip(directions)
        .map(|(origin, direction)| Ray::new(origin, direction).with_range(0.0, 9.0));
    valid.chain([Ray::new([f32::NAN; 3], [1.0; 3])]).collect()
}

/// Holds every call that takes these rays and options to some hits.
fn assert_hits(scene: &lanecast_scene, rays: &[Ray], options: &lanecast_options, expected: &Hits) {
    let (scene, first, mut flags) = (Some(scene), rays.as_ptr().cast(), vec![false; COUNT]);
    columns!(hits: lanecast_hits[COUNT] { t: f32, object: u32, primitive: u32, uv: [f32; 2], normal: [f32; 3] });
    ok(unsafe { lanecast_scene_closest(scene, first, COUNT, options, &hits) });
    ok(unsafe { lanecast_scene_any(scene, first, COUNT, options, flags.as_mut_ptr()) });
    let rows: Vec<_> = (0..COUNT).map(|i| expected.get(i)).collect();
    assert_columns!(rows; t or f32::INFINITY, object or INVALID_ID, primitive or INVALID_ID, uv or [0.0; 2], normal or [0.0; 3]);
    assert_eq!(flags, rows.iter().map(Option::is_some).collect::<Vec<_>>());
    // A single ray has the index 0.
    let has_index = options.accept_each.is_some() && options.size == size_of_val(options);
    for (i, ray) in rays.iter().enumerate().filter(|_| options.masks.is_null() && !has_index) {
        let (ray, mut hit, mut flag) =
            (Some(bytemuck::cast_ref(ray)), unsafe { std::mem::zeroed() }, false);
        ok(unsafe { lanecast_scene_closest_one(scene, ray, options, &raw mut hit) });
        ok(unsafe { lanecast_scene_any_one(scene, ray, options, &raw mut flag) });
        assert_eq!(
            (hit.t, hit.object, hit.primitive, hit.uv, hit.normal, flag),
            (t[i], object[i], primitive[i], uv[i], normal[i], flags[i])
        );
        assert_eq!(hit.front, rows[i].is_some_and(|own| own.front()));
    }
}

#[test]
fn every_filter_gives_the_hits_that_it_does_in_rust() {
    unsafe extern "C" fn is_beyond(hit: *const lanecast_hit, user: *mut c_void) -> bool {
        unsafe { (*hit).t > *user.cast::<f32>() }
    }
    let (mut world, mut hits, mut least) = (World::new(), Hits::new(), 2f32);
    let rays = rays(&mut world);
    let sides = [
        (Filter::new().front_faces(), LANECAST_FRONT_FACES),
        (Filter::new().back_faces(), LANECAST_BACK_FACES),
    ];
    let sides = sides.map(|(filter, flags)| {
        (world.rust.filtered(filter), lanecast_options { flags, ..options() })
    });
    for (scene, options) in world.views().into_iter().chain(sides) {
        scene.batch(&rays).closest(&mut hits).unwrap();
        assert_hits(&world.c, &rays, &options, &hits);
    }
    world.rust.batch(&rays).accept(&|hit: &Hit| hit.t() > 2.0).closest(&mut hits).unwrap();
    assert_hits(
        &world.c,
        &rays,
        &lanecast_options { accept: Some(is_beyond), user: (&raw mut least).cast(), ..options() },
        &hits,
    );

    extern "C" fn is_odd(ray: usize, _: *const lanecast_hit, _: *mut std::ffi::c_void) -> bool {
        ray % 2 == 1
    }
    world.rust.batch(&rays).accept_each(&|ray, _| ray % 2 == 1).closest(&mut hits).unwrap();
    assert!(hits.t().iter().step_by(2).all(|t| t.is_infinite()));
    assert_hits(
        &world.c,
        &rays,
        &lanecast_options { accept_each: Some(is_odd), ..options() },
        &hits,
    );

    // A program that was built before that field has a shorter struct.
    let size = std::mem::offset_of!(lanecast_options, accept_each);
    world.rust.batch(&rays).closest(&mut hits).unwrap();
    assert_hits(
        &world.c,
        &rays,
        &lanecast_options { size, accept_each: Some(is_odd), ..options() },
        &hits,
    );

    let [masks, groups] =
        [8, 5].map(|most| (0..COUNT as u32).map(|i| i % most).collect::<Vec<_>>());
    world.rust.batch(&rays).masks(&masks).ignore_each(&groups).closest(&mut hits).unwrap();
    assert_hits(
        &world.c,
        &rays,
        &lanecast_options { masks: masks.as_ptr(), ignore_each: groups.as_ptr(), ..options() },
        &hits,
    );
}

#[test]
fn rays_leave_the_points_of_hits() {
    let (mut world, mut found, mut expected, mut points) =
        (World::new(), Hits::new(), Vec::new(), vec![[0.0; 3]; COUNT]);
    let rays = rays(&mut world);
    world.rust.batch(&rays).closest(&mut found).unwrap();
    world.rust.hit_points(&rays, &found).collect(&mut expected).unwrap();
    columns!(hits: lanecast_hits[COUNT] { t: f32, object: u32, primitive: u32, uv: [f32; 2], normal: [f32; 3] });
    ok(unsafe {
        lanecast_scene_hit_points(
            Some(&world.c),
            rays.as_ptr().cast(),
            COUNT,
            null(),
            &hits,
            points.as_mut_ptr().cast(),
        )
    });
    assert_eq!(bytemuck::cast_slice::<_, u32>(&points), bytemuck::cast_slice::<_, u32>(&expected));
    assert_eq!((&t[..], &object[..], &normal[..]), (found.t(), found.object(), found.normal()));

    let rays: Vec<_> = points.iter().map(|&point| Ray::new(point, [0.5, 1.0, 0.25])).collect();
    world.rust.batch(&rays).leaving().closest(&mut found).unwrap();
    assert_hits(
        &world.c,
        &rays,
        &lanecast_options { flags: LANECAST_LEAVING, ..options() },
        &found,
    );
}

#[test]
fn rays_may_lie_at_any_stride_and_either_id_may_be_left_out() {
    let mut world = World::new();
    let (rays, mut found) = (rays(&mut world), Hits::new());
    world.rust.batch(&rays).closest(&mut found).unwrap();
    let bytes: Vec<u8> =
        rays.iter().flat_map(|ray| [&[9], bytemuck::bytes_of(ray), &[9, 9]].concat()).collect();
    let (first, options) =
        (bytes[1..].as_ptr().cast(), lanecast_options { stride_bytes: 35, ..options() });
    columns!(all: lanecast_hits[COUNT] { t: f32, object: u32, primitive: u32, uv: [f32; 2], normal: [f32; 3] });
    let few = lanecast_hits { uv: null_mut(), normal: null_mut(), ..all };
    for hits in [
        lanecast_hits { object: null_mut(), ..few },
        lanecast_hits { primitive: null_mut(), ..few },
    ] {
        ok(unsafe { lanecast_scene_closest(Some(&world.c), first, COUNT, &options, &hits) });
    }
    assert_eq!(
        (&t[..], &object[..], &primitive[..]),
        (found.t(), found.object(), found.primitive())
    );
}

#[test]
fn all_hits_are_written_only_if_there_is_room() {
    let (mut world, mut all, mut offsets, mut total) =
        (World::new(), AllHits::new(), vec![0; COUNT + 1], 0);
    let rays = rays(&mut world);
    world.rust.batch(&rays).all(&mut all).unwrap();
    let found = all.hits();
    columns!(hits: lanecast_hits[found.len()] { t: f32, object: u32, primitive: u32, uv: [f32; 2], normal: [f32; 3] });
    for (capacity, status) in [(found.len() - 1, LANECAST_TOO_SMALL), (found.len(), LANECAST_OK)] {
        assert!(t.iter().all(|&own| own == 0.0));
        let (first, offsets) = (rays.as_ptr().cast(), offsets.as_mut_ptr());
        assert_eq!(
            unsafe {
                lanecast_scene_all_hits(
                    Some(&world.c),
                    first,
                    COUNT,
                    null(),
                    offsets,
                    &hits,
                    capacity,
                    Some(&mut total),
                )
            },
            status
        );
        assert_eq!(total, found.len());
    }
    assert_eq!(offsets, all.offsets());
    let rows: Vec<_> = (0..total).map(|i| found.get(i)).collect();
    assert_columns!(rows; t or f32::NAN, object or 0, primitive or 0, uv or [0.0; 2], normal or [0.0; 3]);
}
