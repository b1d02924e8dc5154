//! Which of a robot's parts are tested against each other.

use super::description::PairRule;
use super::kinematics::Names;
use super::model::Model;
use crate::Error;
use lanecast_bvh::options::WalkOptions;
use lanecast_core::{error, memory};
use lanecast_dispatch::interrupt;
use lanecast_proximity::bodies::{Part, Placed};
use lanecast_simd::Isa;
use std::collections::HashSet;

/// Two links that touch in so many random configurations always do.
const SAMPLES: usize = 256;

impl Model {
    /// The links of a pair of parts, with the lower first.
    pub(super) fn links_of(&self, pair: [u32; 2]) -> [usize; 2] {
        sorted(pair.map(|part| self.parts[part as usize].link as usize))
    }

    /// Pairs a part with each earlier one that moves apart from it, and whose link is wanted.
    pub(super) fn pair_up(
        &mut self,
        part: usize,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Result<(), Error> {
        for other in 0..part {
            if self.chain.parts[other].joint != self.chain.parts[part].joint
                && is_wanted(self.parts[other].link as usize)
            {
                memory::push(&mut self.pairs, [other as u32, part as u32])?;
            }
        }
        Ok(())
    }

    pub(super) fn keep_pairs(&mut self, is_kept: impl Fn([usize; 2]) -> bool) {
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.retain(|&pair| is_kept(self.links_of(pair)));
        self.pairs = pairs;
    }

    pub(super) fn apply_rules(&mut self, rules: &[PairRule]) -> Result<(), Error> {
        let names = Names::new("link", self.link_names.iter())?;
        let find = |name: &str| {
            names.find(name).map_err(|cause| {
                error(cause.kind(), format!("a rule for pairs names a link, but {cause}"))
            })
        };
        let (mut lone, mut enabled, mut disabled) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        for rule in rules {
            match rule {
                PairRule::DisableAll(link) => lone.insert(find(link)?),
                PairRule::Enable(a, b) => enabled.insert(sorted([find(a)?, find(b)?])),
                PairRule::Disable(a, b) => disabled.insert(sorted([find(a)?, find(b)?])),
            };
        }
        self.keep_pairs(|links| {
            !disabled.contains(&links)
                && (enabled.contains(&links) || !links.iter().any(|link| lone.contains(link)))
        });
        Ok(())
    }

    /// Leaves out each link with the nearest one above it that has a shape, and the links that always touch.
    pub(super) fn apply_defaults(&mut self, parents: &[Option<usize>]) -> Result<(), Error> {
        let shaped = HashSet::<usize>::from_iter(self.parts.iter().map(|part| part.link as usize));
        let neighbour = |&link: &usize| {
            let mut above = std::iter::successors(parents[link], |&link| parents[link]);
            above.find(|link| shaped.contains(link)).map(|parent| sorted([link, parent]))
        };
        let neighbours = HashSet::<[usize; 2]>::from_iter(shaped.iter().filter_map(neighbour));
        self.keep_pairs(|links| !neighbours.contains(&links));

        let mut suspects = memory::copy(&self.pairs)?;
        let mut touching = HashSet::new();
        let mut frames = Vec::new();
        let mut state = 0u64;
        for _ in 0..SAMPLES {
            interrupt::check()?;
            let values =
                memory::collect(self.limits.iter().map(|&limits| sample(&mut state, limits)))?;
            self.chain.frames(&values, &mut frames);
            let part = |index: u32| {
                let [x, y, z, position] = self.chain.parts[index as usize].frame(&frames).rounded();
                Part::new(index, self.parts[index as usize].rounded.shared(), [x, y, z], position)
            };
            let touches = |&[a, b]: &[u32; 2]| {
                let options = WalkOptions::unfiltered(Some(Isa::best()));
                Placed::between([part(b), part(a)], options, 0.0, |placed| placed.collides(0.0))
                    == Some(true)
            };
            touching = HashSet::from_iter(
                suspects.iter().filter(|pair| touches(pair)).map(|&pair| self.links_of(pair)),
            );
            suspects.retain(|&pair| touching.contains(&self.links_of(pair)));
        }
        self.keep_pairs(|links| !touching.contains(&links));
        Ok(())
    }
}

/// The next of a fixed series of values within some limits. Huge limits stand for none.
fn sample(state: &mut u64, limits: [f64; 2]) -> f64 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    let [low, high] = limits.map(|limit| limit.clamp(-1e6, 1e6));
    low + (high - low) * (*state >> 11) as f64 / (1u64 << 53) as f64
}

pub(super) fn sorted([a, b]: [usize; 2]) -> [usize; 2] {
    [a.min(b), a.max(b)]
}
