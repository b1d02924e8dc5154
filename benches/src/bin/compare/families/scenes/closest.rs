//! Closest points, against parry's projection.

use anyhow::Result;
use fastrand::Rng;
use glam::Vec3;
use lanecast::{ClosestPoint, Ray, Scene};
use lanecast_benches::rays;

use crate::answers::Agreement;
use crate::dataset::Dataset;
use crate::families::Session;
use crate::measure::{Runner, alternate};
use crate::peers::parry::Parry;
use crate::row::{Engine, Measurement, Row};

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
    fn generate(self, dataset: &Dataset) -> Result<Vec<[f32; 3]>> {
        let (mut rng, reach) = (Rng::with_seed(13), NEAR * dataset.bounds.diagonal());
        Ok(match self {
            Self::InBounds => {
                rays::in_bounds(dataset.bounds, POINTS).iter().map(Ray::origin).collect()
            }
            Self::NearSurface => {
                let rays = rays::from_surface(dataset.shapes.mesh()?, POINTS);
                rays.iter().map(|ray| ray.at(reach * rng.f32())).collect()
            }
        })
    }
}

pub fn run(
    session: &mut Session,
    dataset: &Dataset,
    scene: &Scene,
    rows: &[(Row, Points)],
) -> Result<()> {
    let Session { options, report, .. } = session;
    let (mesh, needed) = (dataset.shapes.mesh()?, !rows.is_empty() && options.wants(Engine::Parry));
    let parry = needed.then(|| Parry::build(mesh)).transpose()?;
    for &(row, set) in rows {
        let points = set.generate(dataset)?;
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        let find = || {
            Ok(scene
                .closest_points(&points)
                .backend(options.backend)
                .threads(1)
                .collect(&mut ours)?)
        };
        let mut runners = vec![Runner::warmed(Engine::Lanecast, options.quality, 1, find)?];
        if let Some(parry) = &parry {
            runners.push(Runner::warmed(Engine::Parry, "TriMesh", 1, || {
                parry.project(&points, &mut theirs);
                Ok(())
            })?);
        }
        let mut figures = alternate(&row, options.rounds, runners)?;
        if let Some(figure) = figures.get_mut(1) {
            // Two points can be equally near, so the distances are compared.
            let same = |i: usize| {
                let distance = |to: [f32; 3]| Vec3::from(points[i]).distance(to.into());
                let gap = |point| (distance(point) - distance(theirs[i])).abs();
                let found = ours[i].as_ref().map(ClosestPoint::point);
                found.is_some_and(|point| gap(point) <= SAME * dataset.bounds.diagonal())
            };
            figure.agreement = Some(Agreement::of_each((0..POINTS).map(same)));
        }
        let remark = format!("{POINTS} points");
        report.add(Measurement { row, scene: dataset.name.clone(), figures, remark });
    }
    Ok(())
}
