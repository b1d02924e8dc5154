//! A mesh cut into many static meshes, against the same triangles as one.

use anyhow::Result;
use lanecast::{INVALID_ID, Scene};

use crate::answers::Query;
use crate::dataset::Dataset;
use crate::families::Session;
use crate::families::cast::{RaySet, SIDE};
use crate::measure::alternate;
use crate::peers::ours::{Call, Ours};
use crate::row::{Engine, Measurement, Row};

const PIECES: usize = 400;

pub fn run(
    session: &mut Session,
    dataset: &Dataset,
    whole: &Scene,
    rows: &[(Row, RaySet)],
) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let Session { options, report, .. } = session;
    let mesh = dataset.shapes.mesh()?;
    let count = PIECES.min(mesh.faces.len());
    let start = |piece: usize| piece * mesh.faces.len() / count;
    let mut builder = Scene::builder().quality(options.quality).backend(options.backend);
    for piece in 0..count {
        builder.add(&mesh.part(start(piece)..start(piece + 1)).geometry()?);
    }
    let (cut, camera) = (builder.build()?, dataset.view.camera(SIDE)?);

    for &(row, set) in rows {
        let (rays, query) = (&set.generate(dataset)?, Query::Closest);
        let mut sides =
            [&cut, whole].map(|scene| Ours::new(scene, rays, &camera, query, Call::Batch, 1));
        let mut runners = Vec::new();
        for (side, engine) in sides.iter_mut().zip([Engine::Lanecast, Engine::LanecastOneMesh]) {
            runners.push(side.runner(engine, options.quality)?);
        }
        let mut figures = alternate(&row, options.rounds, runners)?;
        let [of_cut, of_whole] = sides.map(Ours::into_answers);
        let (mut of_cut, of_whole) = (of_cut?, of_whole?);
        let slots = of_cut.slots();
        for (face, &piece) in slots.primitive.iter_mut().zip(&*slots.object) {
            if piece != INVALID_ID {
                *face += start(piece as usize) as u32;
            }
        }
        // It is one engine, so no rounding is allowed for.
        figures[1].agreement = Some(of_cut.compare(&of_whole, query, 0.0));
        let remark = format!("{count} meshes; {:.0}% hit", 100.0 * of_cut.hit_share(query));
        report.add(Measurement { row, scene: dataset.name.clone(), figures, remark });
    }
    Ok(())
}
