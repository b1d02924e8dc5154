//! Queries over the pairs between two lists of members, or within one.

use super::member::{Member, Pair, Witness};
use crate::Error;
use crate::world::broad::Search;
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use lanecast_dispatch::interrupt;

/// Up to this many pairs of boxes for each member are quicker to scan than to search.
const FEW_PAIRS: usize = 64;

/// A query of a [`CollisionManager`](super::CollisionManager). Its pairs have the manager's id first.
#[derive(Clone, Debug)]
#[must_use = "a query does nothing until its results are asked for"]
pub struct ManagerQuery<'a> {
    pub(super) firsts: Vec<(u32, &'a Member)>,
    pub(super) seconds: Vec<(u32, &'a Member)>,
    pub(super) sides: Sides<'a>,
}

/// How the two lists are related.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sides<'a> {
    Apart,
    /// The seconds are some of the firsts. Their ids are given in order.
    Among(&'a [u32]),
    Same,
}

impl<'a> ManagerQuery<'a> {
    /// The ids of some pair that touches.
    ///
    /// # Errors
    /// Members that are too far apart for `f32`, over 2²⁷ pairs of boxes that meet, or too little memory.
    pub fn any(&self) -> Result<Option<[u32; 2]>, Error> {
        in_default(|| {
            let mut near = self.near(0.0)?;
            // Those whose boxes overlap most are the likeliest.
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, pair) in near {
                interrupt::check()?;
                if pair.collides()? {
                    return Ok(Some(pair.ids));
                }
            }
            Ok(None)
        })
    }

    /// The ids of each pair that touches.
    ///
    /// # Errors
    /// As for [`any`](Self::any).
    pub fn pairs(&self) -> Result<Vec<[u32; 2]>, Error> {
        let mut touching = Vec::new();
        self.for_each_near(|pair| match pair.collides()? {
            true => memory::push(&mut touching, pair.ids),
            false => Ok(()),
        })?;
        Ok(touching)
    }

    /// A contact for each pair of faces or hulls that touch.
    ///
    /// # Errors
    /// As for [`any`](Self::any), or more contacts than the limit.
    pub fn contacts(&self, limit: usize) -> Result<Vec<Witness>, Error> {
        let mut contacts = Vec::new();
        self.for_each_near(|pair| pair.contacts(limit, &mut contacts))?;
        Ok(contacts)
    }

    /// The deepest contact or, if there is none, the nearest pair.
    ///
    /// # Errors
    /// As for [`any`](Self::any).
    pub fn nearest(&self) -> Result<Option<Witness>, Error> {
        self.nearer_than(None)
    }

    /// The same, or `best` if that is nearer.
    pub(super) fn nearer_than(&self, mut best: Option<Witness>) -> Result<Option<Witness>, Error> {
        in_default(|| {
            let mut searched = f64::NEG_INFINITY;
            let mut reach = if self.is_small() {
                best.map_or(f64::INFINITY, |best| best.distance.max(0.0))
            } else {
                0.0
            };
            loop {
                let mut near = self.near(reach)?;
                near.retain(|&(gap, _)| gap > searched);
                near.sort_by(|a, b| a.0.total_cmp(&b.0));
                best = nearest_of(&near, best)?;
                let least = best.map_or(f64::INFINITY, |best| best.distance);
                if least <= reach {
                    return Ok(best);
                }
                searched = reach;
                reach = least.min((2.0 * reach).max(self.least_size()));
            }
        })
    }

    fn for_each_near(
        &self,
        mut work: impl FnMut(Pair<'a>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        in_default(|| {
            let mut near = self.near(0.0)?.into_iter();
            near.try_for_each(|(_, pair)| interrupt::check().and_then(|()| work(pair)))
        })
    }

    fn is_small(&self) -> bool {
        let (firsts, seconds) = (self.firsts.len(), self.seconds.len());
        firsts.saturating_mul(seconds) <= FEW_PAIRS * (firsts + seconds)
    }

    /// The least width of a member's box that has any.
    fn least_size(&self) -> f64 {
        let sizes = self.seconds.iter().map(|(_, member)| member.bounds[3] - member.bounds[0]);
        sizes.filter(|&size| size > 0.0).reduce(f64::min).unwrap_or(1.0)
    }

    /// The pairs whose boxes are within reach, each with a lower bound on its distance.
    fn near(&self, reach: f64) -> Result<Vec<(f64, Pair<'a>)>, Error> {
        let mut near = Vec::new();
        let mut offer = |(a, first): (u32, &'a Member), (b, second): (u32, &'a Member)| {
            let gap = signed_gap(&first.bounds, &second.bounds);
            let is_wanted = gap <= reach
                && match self.sides {
                    Sides::Apart => true,
                    Sides::Among(seconds) => a < b || seconds.binary_search(&a).is_err(),
                    Sides::Same => a < b,
                };
            let pair = Pair { ids: [a, b], members: [first, second] };
            if is_wanted { memory::push(&mut near, (gap, pair)) } else { Ok(()) }
        };
        if self.is_small() {
            for (index, &second) in self.seconds.iter().enumerate() {
                let end = if let Sides::Same = self.sides { index } else { self.firsts.len() };
                let is_near =
                    |first: &&(u32, &Member)| meet(&first.1.bounds, &second.1.bounds, reach);
                self.firsts[..end]
                    .iter()
                    .filter(is_near)
                    .try_for_each(|&first| offer(first, second))?;
            }
        } else {
            let grown = |(_, member): &(u32, &Member)| -> [f64; 6] {
                std::array::from_fn(|i| member.bounds[i] + if i < 3 { -0.5 } else { 0.5 } * reach)
            };
            let firsts = memory::collect(self.firsts.iter().map(grown))?;
            let seconds = memory::collect(self.seconds.iter().map(grown))?;
            let other = (!matches!(self.sides, Sides::Same)).then(|| (&seconds).into());
            for [a, b] in Search::new().threads(1).pairs(&firsts, other)? {
                offer(self.firsts[a as usize], self.seconds[b as usize])?;
            }
        }
        Ok(near)
    }
}

/// The nearest or deepest of `best` and some pairs, which are in the order of their bounds.
fn nearest_of(
    near: &[(f64, Pair<'_>)],
    mut best: Option<Witness>,
) -> Result<Option<Witness>, Error> {
    // A collision spares every search for a gap, so those are looked for first.
    for (gap, pair) in near {
        interrupt::check()?;
        let depth = best.map_or(0.0, |best| -best.distance.min(0.0));
        if *gap > -depth {
            break;
        }
        best = pair.deepest(depth)?.or(best);
    }
    for (gap, pair) in near {
        interrupt::check()?;
        let least = best.map_or(f64::INFINITY, |best| best.distance);
        if least <= gap.max(0.0) {
            break;
        }
        best = pair.clearance(least)?.filter(|found| found.distance < least).or(best);
    }
    Ok(best)
}

#[inline]
fn meet(a: &[f64; 6], b: &[f64; 6], reach: f64) -> bool {
    (0..3).fold(true, |all, i| all & (a[i] - b[i + 3] <= reach) & (b[i] - a[i + 3] <= reach))
}

/// The distance between two boxes, or minus the shortest move that parts them.
fn signed_gap(a: &[f64; 6], b: &[f64; 6]) -> f64 {
    let gaps = [0, 1, 2].map(|i| (a[i] - b[i + 3]).max(b[i] - a[i + 3]));
    let outside = gaps.iter().map(|gap| gap.max(0.0).powi(2)).sum::<f64>().sqrt();
    outside + gaps[0].max(gaps[1]).max(gaps[2]).min(0.0)
}
