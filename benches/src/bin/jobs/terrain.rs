//! The jobs on a height field, with parry's.

use anyhow::Result;
use lanecast::Ray;
use lanecast_benches::peers::parry_terrain::ParryTerrain;
use lanecast_benches::scenes::{Heights, Shape};
use parry3d::shape::{Ball, Capsule};

use crate::contestant::{Entry, counting, uncounted};
use crate::stage::{self, SWEPT_RADIUS, Stage};

/// None if it does not have the job. `rays` are the job's, if it has any.
pub fn with_parry<'a>(
    job: &str,
    (stage, heights): (&'a Stage, &'a Heights),
    count: usize,
    rays: &[Ray],
) -> Option<Entry<'a>> {
    let terrain = ParryTerrain::new(heights);
    let Shape::Capsule { half, radius } = stage::body("contacts") else { return None };
    let capsule = Capsule::new_y(half, radius);
    let moves = || {
        let each = stage.free_poses[..count].iter().zip(&stage.motions);
        Vec::from_iter(each.map(|(row, &motion)| (terrain.pose(row), ParryTerrain::step(motion))))
    };
    Some(match job {
        "build" => uncounted(move || -> Result<()> {
            std::hint::black_box(ParryTerrain::new(heights));
            Ok(())
        }),
        "sweeps" => {
            let moves = moves();
            counting(move || Ok(terrain.casts(&Ball::new(SWEPT_RADIUS), &moves)))
        }
        "casts" => {
            let moves = moves();
            counting(move || Ok(terrain.casts(&capsule, &moves)))
        }
        "contacts" => {
            let poses = Vec::from_iter(stage.poses[..count].iter().map(|row| terrain.pose(row)));
            counting(move || Ok(terrain.contacts(&capsule, &poses)))
        }
        _ if rays.is_empty() => return None,
        _ => {
            let rays = Vec::from_iter(rays.iter().map(|ray| terrain.ray(ray)));
            counting(move || Ok(terrain.cast_rays(&rays)))
        }
    })
}
