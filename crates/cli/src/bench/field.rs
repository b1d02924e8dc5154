//! Signed distances on a grid around a ring.

use std::rc::Rc;

use anyhow::Result;
use lanecast::World;
use lanecast::world::Grid;

use super::ring::ring;
use super::suite::{Setup, Suite, Work};

const SHAPE: [usize; 3] = [80, 80, 32];

pub fn add(suite: &mut Suite<'_>) -> Result<()> {
    let (vertices, faces) = ring();
    let mut world = World::new();
    world.add_triangles(&vertices, &faces)?;
    let world = Rc::new(world);

    let work = Work::new("distance grid", SHAPE.iter().product(), "points");
    for setup @ Setup { backend, threads } in suite.setups() {
        let (world, grid) = (world.clone(), Grid::new([-1.5, -1.5, -0.6], [1.5, 1.5, 0.6], SHAPE)?);
        suite.add(work, setup, move |field| {
            world.grid(&grid).backend(backend).threads(threads).signed_distances(field)
        });
    }
    Ok(())
}
