//! The stored form.

use crate::common::*;
use glam::DVec3;
use lanecast::world::{Geometry, Kind};
use lanecast::{Camera, Hits, Pose, Quality, VisibleObjects, World};
use lanecast_tests::Dice;

fn sample() -> World {
    let mut world = World::new();
    [SURVEY, DVec3::ZERO].into_iter().for_each(|center| add_site(&mut world, center));
    world
        .add_shapes(Kind::Planes, &[[0.1, 0.2, 0.7, -0.1 * SURVEY.x - 0.2 * SURVEY.y - 60.0]])
        .unwrap();
    let hill = Geometry::height_field(
        &[[0.0, 1.0, 2.0], [0.5, f64::NAN, 1.0], [0.0, 0.0, 0.25]],
        [3.0, 2.0],
    );
    world.add_instance(&hill.unwrap(), SURVEY.to_array()).unwrap();
    world.set_mask(1, 2).unwrap();
    world.set_groups(&[2, 3], &[4]).unwrap();
    world.remove(8).unwrap();
    world
}

/// The CRC-32 of zip and PNG, bit by bit.
fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    let step = |sum: u32, _| if sum & 1 == 1 { sum >> 1 ^ 0xEDB8_8320 } else { sum >> 1 };
    let sum = !bytes.iter().fold(u32::MAX, |sum, &byte| (0..8).fold(sum ^ u32::from(byte), step));
    [bytes, sum.to_le_bytes().to_vec()].concat()
}

#[test]
fn a_restored_world_gives_the_same_bits_and_bytes() {
    let (world, centers) = (sample(), [SURVEY, DVec3::ZERO]);
    let bytes = world.to_bytes().unwrap();
    let restored = World::from_bytes(&bytes).unwrap();
    answers(&restored, &centers).assert_near(&answers(&world, &centers), 0.0);
    assert_eq!(restored.to_bytes().unwrap(), bytes);
    assert_eq!(with_checksum(bytes.clone()), bytes);
}

#[test]
fn damage_is_refused_and_never_panics() {
    let (bytes, mut dice) = (sample().to_bytes().unwrap(), Dice::plain(8));
    for length in 0..bytes.len() {
        assert!(World::from_bytes(&bytes[..length]).unwrap_err().to_string().contains("damaged"));
    }
    for _ in 0..2000 {
        let mut damaged = bytes.clone();
        damaged[12 + dice.below(bytes.len() - 16)] ^= 1 << dice.below(8);
        assert!(World::from_bytes(&damaged).unwrap_err().to_string().contains("checksum"));
        // With a checksum that fits, it may be another world.
        if let Ok(world) = World::from_bytes(&with_checksum(damaged)) {
            _ = world.points(&[SURVEY.to_array(), [0.0; 3]]).distances(&mut Vec::new());
        }
    }
}

#[test]
fn a_newer_version_asks_for_an_upgrade() {
    let mut bytes = sample().to_bytes().unwrap();
    bytes[8] += 1;
    assert!(World::from_bytes(&bytes).unwrap_err().to_string().contains("upgrade"));
}

fn packed(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    world.write_to(&mut bytes).unwrap();
    bytes
}

/// Long triangles, which a tree splits, solids of two kinds, and instances.
fn crowd(dice: &mut Dice, count: usize, quality: Quality) -> World {
    let mut world = World::new().quality(quality);
    let vertices = dice.several(3 * count, Dice::point);
    let faces = Vec::from_iter((0..count as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]));
    let mesh = world.add_triangles(&vertices, &faces).unwrap();
    for (kind, width) in [(Kind::Spheres, 4), (Kind::Capsules, 7)] {
        let numbers = Vec::from_iter((0..9 * width).map(|_| dice.signed().abs() as f32));
        world.add_shapes(kind, lanecast::world::Rows::flat(&numbers, width)).unwrap();
    }
    world.add_instances_of(mesh, &[[0.5f32, 0.0, 0.0], [0.0, 2.0, 0.0]]).unwrap();
    world
}

/// Runs a query of each kind of walk, and gives the rays' ranges.
fn exercise(world: &World) -> Result<Vec<f32>, lanecast::Error> {
    let (camera, pose) = (Camera::pinhole(Pose::IDENTITY, 60.0, [32, 16])?, [[0.0f32, 0.0, 3.0]]);
    let (mut hits, ball) = (Hits::new(), Geometry::shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 0.2]])?);
    world.batch(lanecast::world::Rays::from_sensor(&camera, &pose)).closest(&mut hits)?;
    world.batch(&[[0.1f32, 0.2, 3.0, 0.0, 0.1, -1.0]; 9]).closest(&mut Hits::new())?;
    world.points(&[[0.1f32; 3]]).distances(&mut Vec::new())?;
    world.place(&ball, &[[0.9f32; 3]]).contacts(&mut Vec::new(), &mut Default::default())?;
    world.visible_objects(&camera, &pose).collect(&mut VisibleObjects::new())?;
    Ok(hits.t().to_vec())
}

#[test]
fn stored_trees_are_the_trees_that_were_built() {
    for (quality, count) in lanecast_tests::QUALITIES.into_iter().zip([20_000, 300, 300]) {
        let world = crowd(&mut Dice::plain(9), count, quality);
        let bytes = packed(&world);
        let mut restored = World::from_bytes(&bytes).unwrap();
        assert_eq!(exercise(&restored), exercise(&world));
        assert!(packed(&restored) == bytes && bytes.len() > world.to_bytes().unwrap().len());
        // A refit checks the whole tree.
        restored.remove(1).unwrap();
        exercise(&restored).unwrap();
    }
}

#[test]
fn a_reader_uses_the_stored_trees_unless_they_have_another_form() {
    let world = crowd(&mut Dice::plain(9), 300, Quality::Best);
    let size = |bytes: &[u8]| {
        let mut opened = World::new().quality(Quality::Fast);
        opened.add_stored(bytes, bytes.len() as u64).unwrap();
        assert_eq!(exercise(&opened), exercise(&world));
        opened.scene().unwrap().tree_bytes()
    };
    let (mut bytes, built) = (packed(&world), world.scene().unwrap().tree_bytes());
    assert_eq!(size(&bytes), built);
    // The name of the form follows the objects and its own length.
    bytes[world.to_bytes().unwrap().len() - 4 + 8] ^= 1;
    assert_ne!(size(&with_checksum(bytes)), built);
}

#[test]
fn a_world_that_was_edited_after_its_build_is_stored_whole() {
    let edits: [fn(&mut World); 4] = [
        |world| world.remove(0).unwrap(),
        |world| world.set_transform(1, [0.0f32, 0.5, 0.0]).unwrap(),
        |world| _ = world.add_shapes(Kind::Boxes, &[[0.0f32, 0.0, 1.0, 1.0, 1.0, 1.5]]).unwrap(),
        |world| world.set_vertices(0, &Dice::plain(2).several(120, Dice::point)).unwrap(),
    ];
    for edit in edits {
        let mut world = crowd(&mut Dice::plain(9), 40, Quality::Balanced);
        exercise(&world).unwrap();
        edit(&mut world);
        let restored = World::from_bytes(&packed(&world)).unwrap();
        assert_eq!(exercise(&restored), exercise(&world));
        assert!(restored.ids().eq(world.ids()));
    }
    let (world, centers) = (sample(), [SURVEY, DVec3::ZERO]);
    answers(&World::from_bytes(&packed(&world)).unwrap(), &centers)
        .assert_near(&answers(&world, &centers), 0.0);
    assert!(World::from_bytes(&packed(&World::new())).unwrap().is_empty());
}

#[test]
fn a_stored_world_joins_one_that_has_objects() {
    let mut world = crowd(&mut Dice::plain(9), 40, Quality::Balanced);
    let (bytes, before) = (packed(&world), exercise(&world));
    assert_eq!(world.add_stored(&bytes[..], bytes.len() as u64).unwrap(), [5, 6, 7, 8, 9]);
    (0..5).for_each(|id| world.remove(id).unwrap());
    assert_eq!(exercise(&world), before);
    assert!(world.add_stored(&bytes[..99], bytes.len() as u64).is_err() && world.len() == 5);
}

#[test]
fn damaged_trees_are_refused_and_never_crash_a_query() {
    let dice = &mut Dice::plain(10);
    let world = crowd(dice, 40, Quality::Best);
    let (bytes, start, mut opened) = (packed(&world), world.to_bytes().unwrap().len() - 4, 0);
    for length in start..bytes.len() {
        assert!(World::from_bytes(&bytes[..length]).unwrap_err().to_string().contains("cut short"));
    }
    for round in 0..3000 {
        let (mut damaged, first) = (bytes.clone(), if round % 4 == 0 { 12 } else { start });
        let at = first + dice.below(bytes.len() - 8 - first);
        match dice.one_in(2) {
            true => damaged[at] ^= 1 << dice.below(8),
            false => damaged[at..at + 4].copy_from_slice(&dice.pick(&[
                [0xff; 4],
                [0; 4],
                [0, 0, 0x80, 0x7f],
            ])),
        }
        assert!(damaged == bytes || World::from_bytes(&damaged).is_err());
        // With a checksum that fits, it may be another world.
        if let Ok(world) = World::from_bytes(&with_checksum(damaged)) {
            _ = world.points(&[[0.1f32; 3]]).signed_distances(&mut Vec::new());
            opened += usize::from(exercise(&world).is_ok());
        }
    }
    assert!(opened > 300, "{opened}");
}

#[test]
fn a_far_height_field_gives_the_bits_of_its_mesh() {
    let (dice, side) = (&mut Dice::plain(11), 12);
    let heights = Vec::from_iter((0..side * side).map(|_| 9_000.0 + dice.signed()));
    let vertex = |(i, &z): (usize, &f64)| [(i % side) as f64 * 0.1, (i / side) as f64 * 0.3, z];
    let (vertices, n) = (Vec::from_iter(heights.iter().enumerate().map(vertex)), side as u32);
    let cells = (0..n * n - n).filter(|a| a % n != n - 1);
    let faces = Vec::from_iter(cells.flat_map(|a| [[a, a + 1, a + n + 1], [a, a + n + 1, a + n]]));
    let field =
        Geometry::height_field(lanecast::world::Rows::flat(&heights, side), [0.1, 0.3]).unwrap();
    let mesh = Geometry::triangles(&vertices, &faces).unwrap();
    assert_eq!(field.to_rows(), mesh.to_rows());
    let ray = |dice: &mut Dice| {
        [
            SURVEY.x + 0.5,
            SURVEY.y + 1.5,
            SURVEY.z + 9_002.0,
            0.2 * dice.signed(),
            0.5 * dice.signed(),
            -1.0,
        ]
    };
    let rays = dice.several(200, ray);
    let [found, expected] = [field, mesh].map(|geometry| {
        let (mut world, mut hits) = (World::new(), Hits::new());
        world.add_instance(&geometry, SURVEY.to_array()).unwrap();
        World::from_bytes(&packed(&world)).unwrap().batch(&rays).closest(&mut hits).unwrap();
        (hits.t().to_vec(), hits.primitive().to_vec())
    });
    assert!(found == expected && found.0.iter().filter(|t| t.is_finite()).count() > 100);
}
