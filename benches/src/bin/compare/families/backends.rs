//! Rows that set lanecast's back end against its own AVX2, on one thread. Both do all the work,
//! building included, and their answers must be the same.

use anyhow::{Result, ensure};
use lanecast::{Aabb, Backend, Frustum, Pairs, Quality, Scene, Visible, cull};
use lanecast_benches::boxes::{Distribution, tenth_view};

use super::Session;
use super::broad::{CULL_CALLS, SIZES, search, settled};
use super::cast::{RaySet, SIDE};
use crate::answers::Agreement;
use crate::dataset::Dataset;
use crate::measure::{Runner, alternate, timed};
use crate::options::Options;
use crate::peers::ours::{Call, Ours, build_scene};
use crate::row::{Engine, Family, Figure, Measurement, Row, Subject, Unit};

#[derive(Clone, Copy)]
pub enum MeshWork {
    Rays(RaySet),
    Build(Quality),
}

#[derive(Clone, Copy)]
pub enum BoxWork {
    Cull,
    CullPersistent,
    Pairs,
}

fn row(id: &'static str, title: &'static str, subject: Subject, unit: Unit) -> Row {
    let (family, baseline) = (Family::Backends, Some(Engine::LanecastAvx2));
    Row { id, title, family, subject, unit, baseline, rays_per_call: None }
}

pub fn mesh_table() -> Vec<(Row, MeshWork)> {
    let subject = Subject::Meshes;
    let rays = |id, title, set| (row(id, title, subject, Unit::MEGARAYS), MeshWork::Rays(set));
    let build = |id, title, quality| {
        (row(id, title, subject, Unit::MILLISECONDS), MeshWork::Build(quality))
    };
    vec![
        rays("avx2-camera", "camera rays in row order", RaySet::Camera),
        rays("avx2-lidar", "lidar in range-image order", RaySet::Lidar),
        rays("avx2-surface", "surface rays", RaySet::Surface),
        rays("avx2-random", "random rays", RaySet::Random),
        rays("avx2-shadow", "shadow rays", RaySet::Shadow),
        build("avx2-build-fast", "build, fast", Quality::Fast),
        build("avx2-build-balanced", "build, balanced", Quality::Balanced),
        build("avx2-build-best", "build, best", Quality::Best),
    ]
}

pub fn box_table() -> Vec<(Row, BoxWork)> {
    let row = |id, title, work| (row(id, title, Subject::Boxes, Unit::MILLISECONDS), work);
    vec![
        row("avx2-cull", "stateless culling, 10% visible", BoxWork::Cull),
        row("avx2-cull-kept", "persistent culling, 10% visible", BoxWork::CullPersistent),
        row("avx2-pairs", "pairs from scratch", BoxWork::Pairs),
    ]
}

fn sides(options: &Options) -> [(Engine, Backend); 2] {
    [(Engine::Lanecast, options.backend), (Engine::LanecastAvx2, Backend::Avx2)]
}

pub fn run(session: &mut Session, dataset: &Dataset, rows: &[(Row, MeshWork)]) -> Result<()> {
    let Session { options, report, .. } = session;
    let mut scenes = Vec::new();
    if rows.iter().any(|(_, work)| matches!(work, MeshWork::Rays(_))) {
        let geometry = dataset.shapes.geometry()?;
        for (engine, backend) in sides(options) {
            scenes.push((engine, build_scene(&geometry, options.quality, 0, backend)?));
        }
    }
    for &(row, work) in rows {
        let figures = match work {
            MeshWork::Rays(set) => rays(&row, dataset, set, &scenes, options)?,
            MeshWork::Build(quality) => {
                let runner = |(engine, backend)| {
                    Runner::new(engine, quality, move || {
                        let build =
                            || build_scene(&dataset.shapes.geometry()?, quality, 1, backend);
                        let (seconds, scene) = timed(build);
                        scene.map(|_| 1e3 * seconds)
                    })
                };
                alternate(&row, options.rounds, sides(options).map(runner).into())?
            }
        };
        report.add(Measurement {
            row,
            scene: dataset.name.clone(),
            figures,
            remark: String::new(),
        });
    }
    Ok(())
}

fn rays(
    row: &Row,
    dataset: &Dataset,
    set: RaySet,
    scenes: &[(Engine, Scene)],
    options: &Options,
) -> Result<Vec<Figure>> {
    let (rays, query, camera) = (set.generate(dataset)?, set.query(), dataset.view.camera(SIDE)?);
    let [mut ours, mut avx2] =
        [0, 1].map(|side| Ours::new(&scenes[side].1, &rays, &camera, query, Call::Batch, 1));
    let runners = vec![
        ours.runner(scenes[0].0, options.quality)?,
        avx2.runner(scenes[1].0, options.quality)?,
    ];
    let mut figures = alternate(row, options.rounds, runners)?;
    let agreement = ours.into_answers()?.compare(&avx2.into_answers()?, query, 0.0);
    figures[1].agreement = Some(exact(row, agreement)?);
    Ok(figures)
}

pub fn run_boxes(Session { options, report, .. }: &mut Session) -> Result<()> {
    let mut rows = box_table();
    rows.retain(|(row, _)| report.includes(row));
    for (scene, count) in SIZES.into_iter().filter(|_| !rows.is_empty()) {
        report.begin(scene, count);
        let boxes = Distribution::Even.boxes(count);
        for &(row, work) in &rows {
            let figures = match work {
                BoxWork::Cull => culling(&row, &boxes, false, options)?,
                BoxWork::CullPersistent => culling(&row, &boxes, true, options)?,
                BoxWork::Pairs => pairs(&row, &boxes, options)?,
            };
            report.add(Measurement { row, scene: scene.into(), figures, remark: String::new() });
        }
    }
    Ok(())
}

fn culling(row: &Row, boxes: &[Aabb], persistent: bool, options: &Options) -> Result<Vec<Figure>> {
    let frustum = &Frustum::from_planes(tenth_view(boxes.len()))?;
    let setting = if persistent { "persistent" } else { "stateless" };
    let mut results = [Visible::new(), Visible::new()];
    let mut runners = Vec::new();
    for ((engine, backend), visible) in sides(options).into_iter().zip(&mut results) {
        let mut world = persistent.then(|| settled(boxes, backend)).transpose()?;
        runners.push(Runner::warmed(engine, setting, CULL_CALLS, move || {
            let query = world.as_mut().map_or_else(|| cull(frustum, boxes), |w| w.cull(frustum));
            Ok(query.backend(backend).threads(1).visible(visible)?)
        })?);
    }
    let mut figures = alternate(row, options.rounds, runners)?;
    figures[1].agreement =
        Some(exact(row, Agreement::of_sets(results[0].get(0), results[1].get(0)))?);
    Ok(figures)
}

fn pairs(row: &Row, boxes: &[Aabb], options: &Options) -> Result<Vec<Figure>> {
    let mut results = [Pairs::new(), Pairs::new()];
    let mut runners = Vec::new();
    for ((engine, backend), pairs) in sides(options).into_iter().zip(&mut results) {
        runners.push(search(engine, boxes, 1, backend, pairs)?);
    }
    let mut figures = alternate(row, options.rounds, runners)?;
    let agreement = Agreement::of_sets(results[0].as_slice(), results[1].as_slice());
    figures[1].agreement = Some(exact(row, agreement)?);
    Ok(figures)
}

fn exact(row: &Row, agreement: Agreement) -> Result<Agreement> {
    let Agreement { total, differing, ties } = agreement;
    let wrong = differing + ties;
    ensure!(wrong == 0, "{}: the back ends differ on {wrong} of {total} answers", row.id);
    Ok(agreement)
}
