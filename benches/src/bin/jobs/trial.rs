//! One job on one stage: who takes part, and what each interface is set against.

use std::path::Path;

use anyhow::Result;
use lanecast_c::lanecast_scene;

use crate::files::Files;
use crate::measure::{Timed, shortlist};
use crate::python::Python;
use crate::report::{Baseline, Report, Row};
use crate::rivals::Rivals;
use crate::stage::Stage;
use crate::table::Job;
use crate::{c, program, rust};

/// A peer's rounding, and its epsilon, may change this share of the answers, and one more.
const PEER_TOLERANCE: f64 = 0.02;

/// A stage, in each interface that runs.
pub struct Trial<'a> {
    pub name: &'a str,
    pub stage: &'a Stage,
    pub files: &'a Files,
    pub rounds: u32,
    pub c_scene: Option<Box<lanecast_scene>>,
    pub python: Option<Python<'a>>,
    pub program: Option<&'a Path>,
    /// None if the rows have no baselines.
    pub rivals: Option<Rivals<'a>>,
    /// If the scene is a height field, the stage with its mesh in its place.
    pub as_mesh: Option<&'a Stage>,
    /// Only the peers whose names hold this take part.
    pub peer: &'a str,
}

impl Trial<'_> {
    pub fn run(&self, job: &'static Job, report: &mut Report) -> Result<()> {
        let Self { stage, files, .. } = *self;
        let count = stage.count(job);
        let in_rust = |id| Timed::new(rust::enter(id, stage, count, files)?);
        let mut ours = vec![("Rust", in_rust(job.id)?)];
        let mut add = |interface, entry: Option<_>| {
            entry
                .map(Timed::new)
                .transpose()
                .map(|timed| ours.extend(timed.map(|timed| (interface, timed))))
        };
        if let Some(scene) = &self.c_scene {
            add("C", c::enter(job.id, (stage, scene), count, files)?)?;
        }
        if let Some(python) = &self.python {
            python.prepare(job.id, count)?;
            add("Python", python.enter(job.id, "lanecast")?)?;
        }
        if let Some(path) = self.program {
            add("program", program::enter(path, job.id, stage, count, files)?)?;
        }

        let (mut peers, mut neighbour, mut loading) = (Vec::new(), None, None);
        if let Some(rivals) = &self.rivals {
            let mut all = rivals.enter(job.id, count)?;
            if let Some(python) = &self.python {
                all.extend(python.enter(job.id, "open3d")?.map(|entry| ("Open3D".into(), entry)));
            }
            if let Some(stage) = self.as_mesh {
                all.push(("our own mesh".into(), rust::enter(job.id, stage, count, files)?));
            }
            all.retain(|(name, _)| name.contains(self.peer));
            peers = shortlist(all)?;
            neighbour = job.neighbour.filter(|_| peers.is_empty()).map(in_rust).transpose()?;
            // The program reads and builds its scene in each run.
            let is_stored = stage.variety.is_stored();
            let reads_scene = (is_stored || stage.layout.instances().next().is_none())
                && !["load", "open"].contains(&job.id);
            let has_program = ours.iter().any(|all| all.0 == "program");
            loading = (reads_scene && has_program)
                .then(|| in_rust(if is_stored { "open" } else { "load" }))
                .transpose()?;
        }
        for _ in 0..self.rounds {
            let ours = ours.iter_mut().map(|all| &mut all.1);
            let theirs = peers.iter_mut().map(|all| &mut all.1);
            ours.chain(theirs)
                .chain(&mut neighbour)
                .chain(&mut loading)
                .try_for_each(Timed::run)?;
        }

        let best = peers.iter().min_by(|a, b| a.1.seconds().total_cmp(&b.1.seconds()));
        let rust = &ours[0].1;
        let of_rust = |name: String, seconds| Baseline { name, is_peer: false, seconds };
        let usual = match (best, job.neighbour.zip(neighbour)) {
            (Some((name, peer)), _) => {
                Some(Baseline { name: name.clone(), is_peer: true, seconds: peer.seconds() })
            }
            (None, Some((id, other))) => Some(of_rust(format!("`{id}` in Rust"), other.seconds())),
            (None, None) => None,
        };
        for &(interface, ref timed) in &ours {
            let baseline = match (interface, &loading) {
                _ if self.rivals.is_none() => None,
                ("program", Some(loading)) => Some(of_rust(
                    "Rust, with its reading".into(),
                    rust.seconds() + loading.seconds(),
                )),
                ("Rust", _) => usual.clone(),
                _ => usual
                    .clone()
                    .filter(|_| interface != "program")
                    .or(Some(of_rust("Rust".into(), rust.seconds()))),
            };
            let (seconds, bytes) = (timed.seconds(), timed.bytes);
            let row = Row {
                job: job.id,
                interface,
                scene: self.name.into(),
                size: stage.size,
                seconds,
                bytes,
                baseline,
            };
            eprintln!("{}", row.line());
            report.rows.push(row);
        }
        let others = ours[1..].iter().map(|(name, timed)| (*name, timed, 0.0));
        for (name, other, tolerance) in
            others.chain(best.map(|(name, peer)| (&**name, peer, PEER_TOLERANCE)))
        {
            if let Some((ours, theirs)) = rust.found.zip(other.found)
                && ours.abs_diff(theirs) as f64 > (tolerance * ours as f64).ceil()
            {
                let place = format!("{} on {}, {:?}", job.id, self.name, stage.size);
                report
                    .disagreements
                    .push(format!("{place}: Rust finds {ours}, and {name} {theirs}"));
            }
        }
        Ok(())
    }
}
