//! Rows that cast rays. Everyone reads the same array of rays and writes t, ids and u, v to columns.

mod small_calls;
mod table;

use anyhow::Result;
use lanecast::{Ray, Scene};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Session;
use crate::answers::{Answers, Query};
use crate::dataset::Dataset;
use crate::measure::{Runner, alternate, keep_fastest, timed};
use crate::options::Options;
use crate::peers::embree::Input;
use crate::peers::ours::{Call, Ours, build_scene};
use crate::peers::{Caster, Trees};
use crate::row::{Engine, Measurement, Row};
pub use table::{Cast, RaySet, SIDE, table};

/// The rays in one task of a peer's on several threads, and in one stretch of a sample.
const BLOCK: usize = 4096;
/// A peer's settings are tried on a sample of about this many rays, and the finalists on a larger.
const FIRST_SAMPLE: usize = 1 << 16;
const FINAL_SAMPLE: usize = 1 << 19;
/// A row with fewer rays than this has short runs, which are noisier, so it takes more of them.
const FULL_RUN: usize = 1 << 19;
/// The most finalists for a row's baseline. Other peers' settings are decided on the first sample.
const FINALISTS: usize = 3;

pub fn run(session: &mut Session, dataset: &Dataset, rows: &[(Row, Cast)]) -> Result<()> {
    let Session { options, peers, report } = session;
    let scene = build_scene(&dataset.shapes.geometry()?, options.quality, 0, options.backend)?;

    let needed: Vec<Engine> = rows.iter().flat_map(|row| peers_of(row, options)).collect();
    // Embree casts on its caller's threads, so one in the device serves the two-thread rows too.
    let device = peers.embree_device(needed.iter().any(|peer| peer.is_embree()), 1)?;
    let embree = device.as_ref().map(|device| (device, Input::new(&dataset.shapes)));
    let trees = Trees::build(&dataset.shapes, &needed, embree.as_ref())?;

    for row in rows {
        report.add(measure(row, dataset, &scene, &trees, options)?);
    }
    Ok(())
}

/// The peers that run in a row.
fn peers_of((_, cast): &(Row, Cast), options: &Options) -> Vec<Engine> {
    cast.peers.iter().copied().filter(|&peer| options.wants(peer)).collect()
}

pub fn measure(
    entry: &(Row, Cast),
    dataset: &Dataset,
    scene: &Scene,
    trees: &Trees,
    options: &Options,
) -> Result<Measurement> {
    let &(row, cast) = entry;
    let (rays, query) = (&cast.rays.generate(dataset)?[..], cast.rays.query());
    let camera = dataset.view.camera(SIDE)?;
    let pool =
        (cast.threads > 1).then(|| ThreadPoolBuilder::new().num_threads(cast.threads).build());
    let work = &Work { rays, query, call: cast.call, pool: pool.transpose()? };

    let mut ours = vec![(Engine::Lanecast, cast.threads)];
    ours.extend((cast.threads > 1).then_some((Engine::LanecastOneThread, 1)));
    let ours = ours.into_iter().map(|(engine, threads)| {
        (engine, Ours::new(scene, rays, &camera, query, cast.call, threads))
    });
    let mut ours: Vec<_> = ours.collect();
    let mut theirs = Vec::new();
    for peer in peers_of(entry, options) {
        let mut answers = Answers::new(rays.len());
        let casters = trees.casters(peer, cast.call == Call::Single);
        let finalists = if Some(peer) == row.baseline { FINALISTS } else { 1 };
        let fastest = work.fastest(casters, finalists, &mut answers);
        theirs.extend(fastest.map(|caster| (peer, caster, answers)));
    }

    let rate = |seconds: f64| 1e-6 * rays.len() as f64 / seconds;
    let mut runners = Vec::new();
    for (engine, side) in &mut ours {
        runners.push(side.runner(*engine, options.quality)?);
    }
    for (peer, caster, answers) in &mut theirs {
        runners.push(Runner::new(*peer, caster.setting(), || {
            Ok(rate(timed(|| work.run(&**caster, rays, answers)).0))
        }));
    }
    let rounds = options.rounds * if rays.len() < FULL_RUN { 3 } else { 1 };
    let mut figures = alternate(&row, rounds, runners)?;

    let ours = ours.into_iter().map(|(_, side)| side.into_answers());
    let mut answers = ours.collect::<Result<Vec<_>>>()?;
    for (_, caster, mut theirs) in theirs {
        work.complete(&*caster, &mut theirs);
        answers.push(theirs);
    }
    for (figure, other) in figures.iter_mut().zip(&answers).skip(1) {
        figure.agreement = Some(answers[0].compare(other, query, dataset.bounds.diagonal()));
    }
    let remark = format!("{:.0}% hit", 100.0 * answers[0].hit_share(query));
    Ok(Measurement { row, scene: dataset.name.clone(), figures, remark })
}

/// A row's work, as a peer does it.
struct Work<'a> {
    rays: &'a [Ray],
    query: Query,
    call: Call,
    pool: Option<ThreadPool>,
}

impl Work<'_> {
    fn run(&self, caster: &dyn Caster, rays: &[Ray], answers: &mut Answers) {
        let mut slots = answers.slots();
        if let Call::Chunks(size) = self.call {
            return caster.cast_in_calls(rays, slots.take(size));
        }
        let Some(pool) = &self.pool else {
            return caster.cast(self.query, rays, slots);
        };
        let tasks: Vec<_> = rays.chunks(BLOCK).map(|rays| (rays, slots.take(rays.len()))).collect();
        let tasks = tasks.into_par_iter().with_max_len(1);
        pool.install(|| tasks.for_each(|(rays, slots)| caster.cast(self.query, rays, slots)));
    }

    /// Puts every ray's answer in its own slot, where small calls have overwritten theirs.
    fn complete(&self, caster: &dyn Caster, answers: &mut Answers) {
        if let Call::Chunks(size) = self.call {
            let mut slots = answers.slots();
            self.rays.chunks(size).for_each(|call| caster.cast_in_calls(call, slots.take(size)));
        }
    }

    /// Finds a peer's best setting for these rays.
    fn fastest<'a>(
        &self,
        mut casters: Vec<Box<dyn Caster + 'a>>,
        finalists: usize,
        answers: &mut Answers,
    ) -> Option<Box<dyn Caster + 'a>> {
        for (size, keep) in [(FIRST_SAMPLE, finalists), (FINAL_SAMPLE, 1)] {
            // An odd stride keeps the sample out of step with rows, tiles and scans.
            let stride = (self.rays.len() / size) | 1;
            let sample = self.rays.chunks(BLOCK).step_by(stride).collect::<Vec<_>>().concat();
            keep_fastest(&mut casters, keep, |caster| self.run(&**caster, &sample, answers));
        }
        casters.pop()
    }
}
