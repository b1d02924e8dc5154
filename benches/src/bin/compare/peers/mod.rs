//! The engines of one run, and their trees.

pub mod ours;

use anyhow::{Context, Result};
pub use lanecast_benches::peers::*;

use crate::dataset::Shapes;
use crate::options::Options;
use crate::report::Report;
use crate::row::Engine;
use embree::{Device, Input, Library, Mode, Quality};

/// The peers that are found at run time.
pub struct Peers {
    embree: Option<Library>,
}

impl Peers {
    /// Loads what the options ask for, and notes in the report what is there and what is missing.
    pub fn load(options: &Options, report: &mut Report) -> Self {
        if !Engine::PEERS.iter().any(|&peer| peer.is_embree() && options.wants(peer)) {
            return Self { embree: None };
        }
        let load = || {
            let path = options.embree.as_ref().context("give its library with --embree PATH")?;
            let mut library = Library::load(path, options.embree_config.as_deref())?;
            let description = library.device(1)?.describe();
            anyhow::Ok((library, description))
        };
        let (embree, note) = match load() {
            Ok((library, description)) => (Some(library), description),
            Err(error) => (None, format!("Embree is missing: {error:#}.")),
        };
        report.note(note);
        Self { embree }
    }

    /// A device, if one is `needed` and Embree is there.
    pub fn embree_device(&mut self, needed: bool, threads: usize) -> Result<Option<Device<'_>>> {
        self.embree.as_mut().filter(|_| needed).map(|library| library.device(threads)).transpose()
    }
}

/// The peers' trees over one scene.
#[derive(Default)]
pub struct Trees<'a> {
    embree: Vec<embree::Tree<'a>>,
    embree_robust: Vec<embree::Tree<'a>>,
    obvhs: Option<obvhs::Trees>,
    parry: Option<Box<dyn Caster>>,
}

impl<'a> Trees<'a> {
    /// Trees of Embree's that are already built.
    pub fn of_embree(embree: Vec<embree::Tree<'a>>) -> Self {
        Self { embree, ..Self::default() }
    }

    /// Builds only what the `needed` peers cast at.
    pub fn build(
        shapes: &Shapes,
        needed: &[Engine],
        embree: Option<&'a (&Device, Input)>,
    ) -> Result<Self> {
        let mut trees = Self::default();
        if let Some((device, input)) = embree {
            for quality in [Quality::Medium, Quality::High] {
                if needed.contains(&Engine::Embree) {
                    trees.embree.push(device.build(input, quality, Mode::Plain)?);
                }
                if needed.contains(&Engine::EmbreeRobust) {
                    trees.embree_robust.push(device.build(input, quality, Mode::Robust)?);
                }
            }
        }
        if needed.contains(&Engine::Obvhs) {
            trees.obvhs = Some(obvhs::Trees::build(shapes.mesh()?));
        }
        if needed.contains(&Engine::Parry) {
            trees.parry = Some(match shapes {
                Shapes::Capsules(all) => Box::new(parry_capsules::Capsules::build(all)),
                _ => Box::new(parry::Parry::build(shapes.mesh()?)?),
            });
        }
        Ok(trees)
    }

    /// Every setting that a peer may choose from; none if it is missing.
    pub fn casters(&self, peer: Engine, one_ray_a_call: bool) -> Vec<Box<dyn Caster + '_>> {
        use embree::Width::{Eight, One, Sixteen};
        let widths: &[_] = if one_ray_a_call { &[One] } else { &[One, Eight, Sixteen] };
        match peer {
            Engine::Embree => embree::casters(&self.embree, widths),
            Engine::EmbreeRobust => embree::casters(&self.embree_robust, widths),

            Engine::Obvhs => self.obvhs.iter().flat_map(obvhs::Trees::casters).collect(),
            Engine::Parry => self.parry.iter().map(|parry| Box::new(&**parry) as _).collect(),
            Engine::Lanecast
            | Engine::LanecastOneThread
            | Engine::LanecastOneMesh
            | Engine::LanecastAvx2
            | Engine::Physx
            | Engine::PlainLoop => Vec::new(),
        }
    }
}
