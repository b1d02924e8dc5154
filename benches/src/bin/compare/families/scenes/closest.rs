//! Closest points, against parry's projection.

use anyhow::Result;
use fastrand::Rng;
use glam::Vec3;
use lanecast::{ClosestPoint, Ray, Scene};
use lanecast_benches::rays;

use crate::answers::Agreement;
use crate::families::Session;
use crate::measure::{Contestant, alternate};
use crate::peers::parry::Parry;
use crate::row::{Entrant, Measurement, Row};
use crate::stage::Stage;

const POINTS: usize = 32_768;
/// The furthest that a near point is from the surface, as a share of the scene's diagonal.
const NEAR: f32 = 0.005;
/// Distances this close, as a share of the scene's diagonal, are the same.
const SAME: f32 = 1e-5;

#[derive(Clone, Copy)]
pub enum Points {
    InBounds,
    NearSurface,
}

impl Points {
    fn generate(self, stage: &Stage) -> Result<Vec<[f32; 3]>> {
        let (mut rng, reach) = (Rng::with_seed(13), NEAR * stage.bounds.diagonal());
        Ok(match self {
            Self::InBounds => {
                rays::in_bounds(stage.bounds, POINTS).iter().map(Ray::origin).collect()
            }
            Self::NearSurface => {
                let rays = rays::from_surface(stage.shapes.mesh()?, POINTS);
                rays.iter().map(|ray| ray.at(reach * rng.f32())).collect()
            }
        })
    }
}

pub fn run(
    session: &mut Session,
    stage: &Stage,
    scene: &Scene,
    rows: &[(Row, Points)],
) -> Result<()> {
    let Session { options, report, .. } = session;
    let (mesh, needed) = (stage.shapes.mesh()?, !rows.is_empty() && options.wants(Entrant::Parry));
    let parry = needed.then(|| Parry::build(mesh)).transpose()?;
    for &(row, set) in rows {
        let points = set.generate(stage)?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let find = || Ok(scene.closest_points(&points).threads(1).collect(&mut ours)?);
        let mut contestants =
            vec![Contestant::warmed(Entrant::Lanecast, options.quality, 1, find)?];
        if let Some(parry) = &parry {
            contestants.push(Contestant::warmed(Entrant::Parry, "TriMesh", 1, || {
                parry.project(&points, &mut theirs);
                Ok(())
            })?);
        }
        let mut figures = alternate(&row, options.rounds, contestants)?;
        if let Some(figure) = figures.get_mut(1) {
            // Two points can be equally near, so the distances are compared.
            let same = |i: usize| {
                let distance = |to: [f32; 3]| Vec3::from(points[i]).distance(to.into());
                let gap = |point| (distance(point) - distance(theirs[i])).abs();
                let found = ours[i].as_ref().map(ClosestPoint::point);
                found.is_some_and(|point| gap(point) <= SAME * stage.bounds.diagonal())
            };
            figure.agreement = Some(Agreement::of_each((0..POINTS).map(same)));
        }
        let remark = format!("{POINTS} points");
        report.add(Measurement { row, scene: stage.name.clone(), figures, remark });
    }
    Ok(())
}
