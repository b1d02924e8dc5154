//! Moving instances and casting at them, against Embree.

use std::cell::RefCell;

use anyhow::Result;
use lanecast::{Scene, Transform};
use lanecast_benches::scenes::{InstancedScene, Matrix};
use lanecast_benches::{Viewpoint, rays};

use super::{Work, table};
use crate::answers::{Answers, Query};
use crate::dataset::{Dataset, Shapes};
use crate::families::Session;
use crate::families::cast::{self, Cast};
use crate::measure::{Runner, alternate, keep_fastest};
use crate::options::Options;
use crate::peers::Trees;
use crate::peers::embree::{Input, Instances, Layout, Mode, Quality, Width, casters};
use crate::peers::ours::{Call, Ours};
use crate::row::{Engine, Measurement, Row, Subject};

const COUNT: usize = 10_000;
/// The moves in one timed run.
const MOVES: u32 = 16;
/// The rays that check where the instances are after the moves.
const PROBES: usize = 16_384;
const PEERS: &[Engine] = &[Engine::Embree];

pub fn run(Session { options, peers, report }: &mut Session) -> Result<()> {
    let mut rows = table();
    rows.retain(|(row, _)| row.subject == Subject::Instances && report.includes(row));
    if rows.is_empty() {
        return Ok(());
    }
    let InstancedScene { mesh, frames, bounds } = InstancedScene::new(COUNT);
    let (shapes, view) = (Shapes::Mesh(mesh), Viewpoint::framing(bounds));
    let dataset =
        Dataset { name: "rocks".into(), subject: Subject::Instances, shapes, bounds, view };
    report.begin(&dataset.name, COUNT * dataset.shapes.count());

    let geometry = dataset.shapes.geometry()?;
    let mut builder = Scene::builder().quality(options.quality).backend(options.backend).threads(1);
    for &matrix in &frames[0] {
        builder.add_instance(&geometry, Transform::from_matrix(matrix)?);
    }
    let scene = builder.build()?;

    let device = peers.embree_device(PEERS.iter().any(|&peer| options.wants(peer)), 1)?;
    let input = Input::new(&dataset.shapes);
    let mut prototypes = Vec::new();
    if let Some(device) = &device {
        for quality in [Quality::Medium, Quality::High] {
            prototypes.push((device, device.build(&input, quality, Mode::Plain)?));
        }
    }
    // Both layouts of each prototype, with each of these qualities and dynamic flags.
    let embree = |settings: &[(Quality, bool)]| {
        let mut all = Vec::new();
        for (device, prototype) in &prototypes {
            for layout in [Layout::Separate, Layout::Array] {
                for &(quality, dynamic) in settings {
                    all.push(Instances::new(
                        device,
                        prototype,
                        &frames[0],
                        (layout, quality, dynamic),
                    )?);
                }
            }
        }
        anyhow::Ok(all)
    };

    for (row, work) in rows {
        report.add(if let Work::Instances(rays) = work {
            let all = embree(&[(Quality::Medium, false), (Quality::High, false)])?;
            let trees = Trees::of_embree(all.into_iter().map(|instances| instances.tree).collect());
            let cast = Cast { rays, call: Call::Batch, threads: 1, peers: PEERS };
            cast::measure(&(row, cast), &dataset, &scene, &trees, options)?
        } else {
            let settings =
                [Quality::Low, Quality::Medium].map(|quality| [(quality, false), (quality, true)]);
            measure_moves(
                row,
                &dataset,
                &frames,
                builder.build()?,
                embree(settings.as_flattened())?,
                options,
            )?
        });
    }
    Ok(())
}

/// Moves every instance.
fn place(scene: &mut Scene, matrices: &[Matrix]) -> Result<()> {
    let mut changes = scene.edit();
    for (id, &matrix) in (0..).zip(matrices) {
        changes.set_transform(id, Transform::from_matrix(matrix)?)?;
    }
    scene.apply(changes)?;
    Ok(())
}

fn measure_moves(
    row: Row,
    dataset: &Dataset,
    frames: &[Vec<Matrix>; 2],
    mut scene: Scene,
    embree: Vec<Instances>,
    options: &Options,
) -> Result<Measurement> {
    let mut embree: Vec<_> = embree.into_iter().map(RefCell::new).collect();
    let mut outcome = Ok(());
    keep_fastest(&mut embree, 1, |instances| {
        if outcome.is_ok() {
            outcome = frames.iter().rev().try_for_each(|frame| instances.borrow_mut().place(frame));
        }
    });
    outcome?;
    let mut embree = embree.pop().map(RefCell::into_inner);

    // With the move that warms up, the count is odd, so both sides end away from where they began.
    let turns = || [&frames[1], &frames[0]].into_iter().cycle();
    let (mut our_turns, mut their_turns) = (turns(), turns());
    let ours = || our_turns.by_ref().take(1).try_for_each(|frame| place(&mut scene, frame));
    let mut runners = vec![Runner::warmed(Engine::Lanecast, options.quality, MOVES, ours)?];
    if let Some(embree) = &mut embree {
        runners.push(Runner::warmed(Engine::Embree, embree.tree.name.clone(), MOVES, || {
            their_turns.by_ref().take(1).try_for_each(|frame| embree.place(frame))
        })?);
    }
    let mut figures = alternate(&row, options.rounds, runners)?;

    if let Some(embree) = &embree {
        let (rays, camera) = (rays::in_bounds(dataset.bounds, PROBES), dataset.view.camera(1)?);
        let mut ours = Ours::new(&scene, &rays, &camera, Query::Closest, Call::Batch, 1);
        ours.run()?;
        let mut theirs = Answers::new(PROBES);
        casters(std::slice::from_ref(&embree.tree), &[Width::One])[0].cast(
            Query::Closest,
            &rays,
            theirs.slots(),
        );
        figures[1].agreement =
            Some(ours.into_answers()?.compare(&theirs, Query::Closest, dataset.bounds.diagonal()));
    }
    Ok(Measurement { row, scene: dataset.name.clone(), figures, remark: String::new() })
}
