//! The stored form.

use crate::common::*;
use glam::DVec3;
use lanecast::World;
use lanecast::world::Kind;
use lanecast_tests::Dice;

fn sample() -> World {
    let mut world = World::new();
    [SURVEY, DVec3::ZERO].into_iter().for_each(|center| add_site(&mut world, center));
    world
        .add_shapes(Kind::Planes, &[[0.1, 0.2, 0.7, -0.1 * SURVEY.x - 0.2 * SURVEY.y - 60.0]])
        .unwrap();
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
