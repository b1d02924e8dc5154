//! Pairs of placed objects, a pair in each lane.

use super::convex::Convex;
use super::gjk::{Check, Outcome, Owner, Pairs, Results, Rounds};
use super::proxy::{Proxy, UnitShapes};
use crate::bodies::{Obstacle, Rounding};
use lanecast_core::{Error, memory};
use lanecast_simd::{Isa, Simd8, vectorize};

/// Proves most pairs of some objects to be apart, or within a margin. Threads can share it.
pub struct PairProver<'a> {
    isa: Option<Isa>,
    /// None for planes. Each has its share of a pair's rounding.
    shapes: Vec<Option<(Convex<'a>, f32)>>,
}

/// For each pair, none if it is apart, and otherwise whether it is proved to be within the margin.
struct Verdicts(Vec<Option<bool>>);

impl Results for Verdicts {
    fn is_hit(&self, _: u32) -> bool {
        false
    }

    fn hit(&mut self, check: &Check, _: Owner) {
        self.0[check.configuration as usize] = Some(true);
    }

    fn leave_open(&mut self, check: &Check, _: Outcome) -> Result<(), Error> {
        self.0[check.configuration as usize].get_or_insert(false);
        Ok(())
    }
}

impl<'a> PairProver<'a> {
    /// For some pairs of indices into `objects`. With no lanes, it proves nothing.
    pub fn new(
        objects: &[Obstacle<'a>],
        isa: Option<Isa>,
        pairs: &[[u32; 2]],
    ) -> Result<Self, Error> {
        let Some(units) = isa.and_then(|_| UnitShapes::get()) else {
            return Ok(Self { isa: None, shapes: Vec::new() });
        };
        let uses = (2 * pairs.len()).div_ceil(objects.len().max(1));
        // Instances share a proxy, which their uses together may repay.
        for object in objects.iter().filter(|object| !object.geometry.mesh().is_empty()) {
            Proxy::of_obstacle(object.geometry, uses)?;
        }
        let mut shapes = memory::with_capacity(objects.len())?;
        for object @ &Obstacle { geometry, map, .. } in objects {
            let convex = match (geometry.bounds(), geometry.mesh().is_empty()) {
                (None, _) => None,
                (Some(bounds), true) => Convex::of_solid(units, geometry, map)
                    .or_else(|| Some(Convex::of_geometry(units, None, &bounds, map))),
                (Some(bounds), false) => {
                    Some(Convex::of_geometry(units, Proxy::of_obstacle(geometry, 0)?, &bounds, map))
                }
            };
            shapes.push(convex.map(|convex| (convex, Rounding::of(object).share() as f32)));
        }
        Ok(Self { isa, shapes })
    }

    /// Adds the pairs of indices that may be within the margin and their rounding, or may be nested. Each
    /// comes with whether it is surely within the margin.
    pub fn sift(
        &self,
        pairs: &[[u32; 2]],
        margin: f32,
        kept: &mut Vec<([u32; 2], bool)>,
    ) -> Result<(), Error> {
        let mut verdicts =
            Verdicts(memory::filled(self.isa.is_none().then_some(false), pairs.len())?);
        if let Some(isa) = self.isa {
            vectorize!(isa => |s| self.prove(s, pairs, margin, &mut verdicts))?;
        }
        let mut open =
            pairs.iter().zip(verdicts.0).filter_map(|(&pair, verdict)| Some((pair, verdict?)));
        open.try_for_each(|entry| memory::push(kept, entry))
    }

    #[inline(always)]
    fn prove<S: Simd8>(
        &self,
        s: S,
        pairs: &[[u32; 2]],
        margin: f32,
        verdicts: &mut Verdicts,
    ) -> Result<(), Error> {
        let mut rounds = Rounds::default();
        let mut waiting = Pairs::new(&mut rounds)?;
        for (configuration, &[a, b]) in (0..).zip(pairs) {
            if let (Some((first, own)), Some((second, other))) =
                (&self.shapes[a as usize], &self.shapes[b as usize])
            {
                let check = Check { configuration, test: 0, margin, reach: margin + own + other };
                waiting.add(check, first, second, Owner::Body);
            } else {
                verdicts.0[configuration as usize] = Some(false);
            }
            if waiting.room() == 0 || configuration as usize + 1 == pairs.len() {
                waiting.run(s.wide(), verdicts)?;
            }
        }
        Ok(())
    }
}
