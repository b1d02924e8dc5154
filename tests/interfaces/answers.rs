//! Rust's side of `test_same_bits.py`: `answers RAYS POINTS MESH...` prints the bits of each answer.

use lanecast::world::ClosestPoints;
use lanecast::{Hits, World};
use lanecast_io::{Layout, TableReader, load_into};
use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    let paths = Vec::from_iter(std::env::args().skip(1));
    let mut world = World::new();
    for path in &paths[2..] {
        load_into(&mut world, path)?;
    }
    let (mut rays, mut points) = (Vec::new(), Vec::new());
    TableReader::open(&paths[0], Layout::RAYS)?.read_precise_block(&mut rays, usize::MAX)?;
    TableReader::open(&paths[1], Layout::POINTS)?.read_precise_block(&mut points, usize::MAX)?;

    let (mut hits, mut nearest, mut signed) = (Hits::new(), ClosestPoints::new(), Vec::new());
    world.batch(&rays).closest(&mut hits)?;
    world.points(&points).closest(&mut nearest)?;
    world.points(&points).signed_distances(&mut signed)?;
    let bits = |numbers: &[f32]| Vec::from_iter(numbers.iter().map(|&x| f64::from(x).to_bits()));
    let names = hits
        .object()
        .iter()
        .zip(hits.primitive())
        .map(|(&id, &face)| world.part_name(id, face).unwrap_or(""));
    let answers = serde_json::json!({
        "t": bits(hits.t()),
        "object": hits.object(),
        "primitive": hits.primitive(),
        "uv": bits(hits.uv().as_flattened()),
        "normal": bits(hits.normal().as_flattened()),
        "signed": bits(&signed),
        "nearest_object": nearest.object,
        "nearest_point": Vec::from_iter(nearest.point.as_flattened().iter().map(|x| x.to_bits())),
        "names": Vec::from_iter(names),
    });
    println!("{answers}");
    Ok(())
}
