use crate::world::*;
use lanecast::{Assembly, Contacts, INVALID_ID, Overlaps, Pose};
use lanecast_c::*;
use std::ptr::null;

const COUNT: usize = 60;

fn poses(world: &mut World) -> (Vec<Pose>, Vec<lanecast_pose>) {
    let (positions, turns) = (world.points(COUNT, 16.0), world.points(COUNT, 1.0));
    let both = |(position, [x, y, z]): ([f32; 3], [f32; 3])| {
        let rotation = [x, y, z, 0.5];
        (Pose::new(position, rotation).unwrap(), lanecast_pose { position, rotation })
    };
    positions.into_iter().zip(turns).map(both).unzip()
}

#[test]
fn collisions_clearances_and_contacts_are_those_of_rust() {
    let mut world = World::new();
    let ((poses, same), c) = (poses(&mut world), Some(&*world.c));
    for ((scene, options), kind) in world.views().into_iter().zip([CAPSULES, MESH, HULL]) {
        let ((body, handle), (mut expected, mut rows, mut found)) =
            (&world.shapes[kind], (Vec::new(), Vec::new(), Contacts::new()));
        let (handle, first, placed) =
            (Some(&**handle), same.as_ptr(), || scene.place(body, &poses));
        let (near, mut flags) = (lanecast_options { margin: 0.5, ..options }, vec![false; COUNT]);
        placed().margin(0.5).solid().collisions(&mut expected).unwrap();
        let solid = lanecast_options { flags: near.flags | LANECAST_SOLID, ..near };
        ok(unsafe {
            lanecast_scene_collisions(c, handle, first, COUNT, &solid, flags.as_mut_ptr())
        });
        assert!(flags == expected && flags.contains(&true) && flags.contains(&false));

        placed().within(3.0).clearances(&mut rows).unwrap();
        let within = lanecast_options {
            flags: options.flags | LANECAST_USE_MAX_DISTANCE,
            max_distance: 3.0,
            ..options
        };
        columns!(out: lanecast_clearances[COUNT] { distance: f32, object: u32, primitive: u32, body_primitive: u32, point: [f32; 3], body_point: [f32; 3], body_part: u32 });
        ok(unsafe { lanecast_scene_clearances(c, handle, first, COUNT, &within, &out) });
        assert_columns!(rows; distance or f32::INFINITY, object or INVALID_ID, primitive or INVALID_ID, body_primitive or INVALID_ID, point or [0.0; 3], body_point or [0.0; 3], body_part or INVALID_ID);

        placed().margin(0.5).contacts(&mut found).unwrap();
        let (rows, mut offsets, mut total) =
            (found.as_slice().iter().map(Some).collect::<Vec<_>>(), vec![0; COUNT + 1], 0);
        columns!(out: lanecast_contacts[rows.len()] { depth: f32, object: u32, primitive: u32, body_primitive: u32, point: [f32; 3], normal: [f32; 3] });
        for (limit, capacity, status) in [
            (1, rows.len(), LANECAST_LIMIT_EXCEEDED),
            (0, 1, LANECAST_TOO_SMALL),
            (0, rows.len(), LANECAST_OK),
        ] {
            let (options, offsets) = (lanecast_options { limit, ..near }, offsets.as_mut_ptr());
            assert_eq!(
                unsafe {
                    lanecast_scene_contacts(
                        c,
                        handle,
                        first,
                        COUNT,
                        &options,
                        offsets,
                        &out,
                        capacity,
                        Some(&mut total),
                    )
                },
                status
            );
        }
        assert_eq!((&offsets[..], total), (found.offsets(), rows.len()));
        assert_columns!(rows; depth or 0.0, object or 0, primitive or 0, body_primitive or 0, point or [0.0; 3], normal or [0.0; 3]);
    }
}

#[test]
fn casts_and_slides_are_those_of_rust() {
    let (mut world, mut rows, mut slides) = (World::new(), Vec::new(), Vec::new());
    let ((poses, same), motions) = (poses(&mut world), world.points(COUNT, 9.0));
    let ((body, handle), c, steps) =
        (&world.shapes[HULL], Some(&*world.c), motions.as_ptr().cast());
    for (scene, options) in world.views() {
        let options = lanecast_options { margin: 0.125, ..options };
        scene.place(body, &poses).margin(0.125).casts(&motions, &mut rows).unwrap();
        columns!(out: lanecast_body_hits[COUNT] { t: f32, object: u32, primitive: u32, body_primitive: u32, point: [f32; 3], normal: [f32; 3] });
        ok(unsafe {
            lanecast_scene_cast_body(c, Some(handle), same.as_ptr(), steps, COUNT, &options, &out)
        });
        assert_columns!(rows; t or f32::INFINITY, object or INVALID_ID, primitive or INVALID_ID, body_primitive or INVALID_ID, point or [0.0; 3], normal or [0.0; 3]);

        scene.place(body, &poses).margin(0.125).slides(&motions, &mut slides).unwrap();
        columns!(out: lanecast_slides[COUNT] { position: [f32; 3], normals: [[f32; 3]; 4], stuck: bool });
        ok(unsafe {
            lanecast_scene_slide_body(c, Some(handle), same.as_ptr(), steps, COUNT, &options, &out)
        });
        for (i, slide) in slides.iter().enumerate() {
            let (used, rest) = normals[i].split_at(slide.normals().len());
            assert_eq!((position[i], used), (slide.position(), slide.normals()));
            assert!(rest.iter().all(|&own| own == [0.0; 3]));
            assert_eq!(stuck[i], slide.is_stuck());
        }

        // A program that was compiled before the last column existed leaves that alone.
        let mut marks = [7u8; COUNT];
        let size = std::mem::offset_of!(lanecast_slides, stuck);
        let old = lanecast_slides { size, stuck: marks.as_mut_ptr().cast(), ..out };
        ok(unsafe {
            lanecast_scene_slide_body(c, Some(handle), same.as_ptr(), steps, COUNT, &options, &old)
        });
        assert_eq!(marks, [7; COUNT]);
    }
}

#[test]
fn an_assembly_answers_for_itself_and_against_a_scene() {
    let (mut world, mut expected, mut rows) = (World::new(), Vec::new(), Vec::new());
    let ((poses, same), kinds, pairs) =
        (poses(&mut world), [MESH, HULL, CAPSULES], [[0, 1], [2, 1]]);
    let arm = Assembly::new(&kinds.map(|i| world.shapes[i].0.clone()), &pairs).unwrap();
    let parts = kinds.map(|i| &raw const *world.shapes[i].1);
    let handle = made(|out| unsafe {
        lanecast_assembly_new(parts.as_ptr(), 3, pairs.as_ptr().cast(), 2, out)
    });
    for (c, margin) in [(None, 12.0), (Some(&*world.c), 0.5)] {
        let placed =
            || if c.is_some() { world.rust.place(&arm, &poses) } else { arm.place(&poses) };
        let (options, mut flags) =
            (lanecast_options { margin, ..options() }, vec![false; COUNT / 3]);
        placed().margin(margin).collisions(&mut expected).unwrap();
        ok(unsafe {
            lanecast_assembly_collisions(
                Some(&handle),
                c,
                same.as_ptr(),
                COUNT / 3,
                &options,
                flags.as_mut_ptr(),
            )
        });
        assert_eq!(flags, expected);
        assert!(flags.contains(&true), "{margin}");

        placed().clearances(&mut rows).unwrap();
        columns!(out: lanecast_clearances[COUNT / 3] { distance: f32, object: u32, primitive: u32, body_primitive: u32, point: [f32; 3], body_point: [f32; 3], body_part: u32 });
        ok(unsafe {
            lanecast_assembly_clearances(Some(&handle), c, same.as_ptr(), COUNT / 3, null(), &out)
        });
        assert_columns!(rows; distance or 0.0, object or 0, body_part or 0);
    }
    lanecast_assembly_free(Some(handle));
}

#[test]
fn clashes_and_self_intersections_are_those_of_rust() {
    let (world, mut rows, mut pairs, mut total) = (World::new(), Vec::new(), Vec::new(), 0);
    for (scene, options) in world.views() {
        scene.clashes().margin(2.0).tolerance(0.25).collect(&mut rows).unwrap();
        columns!(out: lanecast_clashes[rows.len()] { objects: [u32; 2], distance: f32, points: [[f32; 3]; 2], nested: bool, kind: u32, depth: f32, primitives: [u32; 2] });
        ok(unsafe {
            lanecast_scene_clashes(
                Some(&world.c),
                &lanecast_options { margin: 2.0, tolerance: 0.25, ..options },
                &out,
                rows.len(),
                Some(&mut total),
            )
        });
        assert!(
            kind.iter()
                .map(|&kind| lanecast::ClashKind::ALL[kind as usize])
                .eq(rows.iter().map(lanecast::Clash::kind))
        );

        // The struct of the first ABI, with objects alone, between one object and all.
        let (one, all) = ([objects[0][1]], Vec::from_iter(scene.ids()));
        let between = lanecast_options {
            margin: 2.0,
            between: [one.as_ptr(), all.as_ptr()],
            between_counts: [1, all.len()],
            ..options
        };
        let some = listed::<[u32; 2]>(|objects, room, total| unsafe {
            let size = std::mem::offset_of!(lanecast_clashes, kind);
            let old = lanecast_clashes { size, objects, kind: out.kind, ..std::mem::zeroed() };
            lanecast_scene_clashes(Some(&world.c), &between, &old, room, total)
        });
        assert!(some.iter().eq(objects.iter().filter(|pair| pair.contains(&one[0]))));
        let (rows, is_nested) = (rows.iter().map(Some).collect::<Vec<_>>(), nested);
        assert_columns!(rows; objects or [0; 2], distance or 0.0, points or [[0.0; 3]; 2], is_nested or true, depth or 0.0, primitives or [0; 2]);
    }
    let (mesh, handle) = &world.shapes[MESH];
    ok(unsafe {
        lanecast_geometry_build_tree(
            Some(handle),
            &lanecast_options { quality: LANECAST_QUALITY_BEST, ..options() },
        )
    });
    mesh.self_intersections().collect(&mut pairs).unwrap();
    assert_eq!(
        listed::<[u32; 2]>(|out, room, total| unsafe {
            lanecast_geometry_self_intersections(Some(handle), null(), out, room, total)
        }),
        pairs
    );
}

#[test]
fn overlaps_are_those_of_rust() {
    let (mut world, mut found) = (World::new(), Overlaps::new());
    let ((poses, same), c) = (poses(&mut world), Some(&*world.c));
    let (body, handle) = &world.shapes[HULL];
    for (scene, options) in world.views() {
        scene.place(body, &poses).margin(0.5).overlaps(&mut found).unwrap();
        let (options, count) =
            (lanecast_options { margin: 0.5, ..options }, found.as_slice().len());
        let (mut offsets, mut objects, mut total) = (vec![0; COUNT + 1], vec![0; count], 0);
        for (capacity, expected) in [(count - 1, LANECAST_TOO_SMALL), (count, LANECAST_OK)] {
            let (offsets, objects) = (offsets.as_mut_ptr(), objects.as_mut_ptr());
            let (body, first, total) = (Some(&**handle), same.as_ptr(), Some(&mut total));
            let status = unsafe {
                lanecast_scene_overlaps(
                    c, body, first, COUNT, &options, offsets, objects, capacity, total,
                )
            };
            assert_eq!(status, expected);
        }
        assert_eq!((&offsets[..], &objects[..], total), (found.offsets(), found.as_slice(), count));
    }
}
