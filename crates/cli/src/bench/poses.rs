//! A robot arm's collisions with itself and with a shelf.

use anyhow::Result;
use lanecast::world::{Joint, JointKind, Link};
use lanecast::{Geometry, Robot, Scene};

use super::suite::{Setup, Suite, Work};
use crate::demo::Random;

const JOINTS: usize = 6;
const LINK_LENGTH: f32 = 0.25;
const CONFIGURATIONS: usize = 1 << 15;

pub fn add(suite: &mut Suite<'_>) -> Result<()> {
    let mut random = Random::new(4);
    let boards = [0.0, 0.35, 0.7, 1.05].map(|z| [0.5, -0.6, z, 0.9, 0.6, z + 0.03]);
    let sides = [-0.6, 0.0, 0.6].map(|y| [0.5, y, -0.3, 0.9, y + 0.03, 1.3]);
    let mut builder = Scene::builder();
    builder.add(&Geometry::boxes(&[&boards[..], &sides].concat())?);
    let (shelf, arm) = (builder.build()?, arm(&mut random)?);
    let angle = |_| f64::from(4.0 * random.unit() - 2.0);
    let values = Vec::from_iter((0..CONFIGURATIONS * JOINTS).map(angle));

    let work = Work::new("robot poses", CONFIGURATIONS, "poses");
    for setup @ Setup { backend, threads } in suite.setups() {
        let (shelf, arm, values) = (shelf.clone(), arm.clone(), values.clone());
        suite.add(work, setup, move |flags| {
            shelf.place(&arm, &values).backend(backend).threads(threads).collisions(flags)
        });
    }
    Ok(())
}

/// A chain of convex links, whose joints turn about z and y in turn.
fn arm(random: &mut Random) -> Result<Robot> {
    let at_height = |z: f32| [0.0, 0.0, f64::from(z), 0.0, 0.0, 0.0, 1.0];
    let (mut links, mut joints) = (vec![Link::new("0")], Vec::new());
    for index in 1..=JOINTS {
        let point = |_| {
            [0.1 * random.unit() - 0.05, 0.1 * random.unit() - 0.05, LINK_LENGTH * random.unit()]
        };
        let hull = Geometry::hull(&Vec::from_iter((0..64).map(point)))?;
        let (parent, name) = ((index - 1).to_string(), index.to_string());
        links.push(Link::new(&name).with_shape(&hull, at_height(0.0)));
        let joint = Joint::new(&name, JointKind::Continuous, parent, &name)
            .with_origin(at_height(if index > 1 { LINK_LENGTH } else { 0.0 }));
        joints.push(joint.with_axis([[0.0, 1.0, 0.0], [0.0, 0.0, 1.0]][index % 2]));
    }
    Ok(Robot::new(&links, &joints, None)?)
}
