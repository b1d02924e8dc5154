//! A query for pairs: within a set, between two, or against a persistent broad phase.

use crate::options::Options;
use crate::pairs::{Engine, Out};
use crate::persistent::Store;
use crate::sink::keep;
use crate::volumes::VolumeSlice;
use lanecast_core::{Aabb, Error, error, memory};
use lanecast_dispatch::float_mode;
use lanecast_simd::{Simd8, vectorize};

/// Up to this many queries do not repay setting up a batch.
const FEW_QUERIES: usize = 4;

/// What the first set is paired with.
#[derive(Clone, Copy, Debug)]
pub enum Against<'a> {
    /// The same set.
    Itself,
    /// Another.
    Set(VolumeSlice<'a>),
    /// The objects whose groups meet a mask. Their indexes must be current.
    Objects {
        /// The objects.
        store: &'a Store,
        /// None to pair every object.
        mask: Option<u32>,
    },
}

/// The working memory of a query.
#[derive(Default)]
pub struct Workspace {
    /// The boxes around spheres.
    bounds: [Vec<Aabb>; 2],
    engine: Engine,
}

impl Workspace {
    /// Sorts pairs by their first number, then by their second.
    pub fn sort(&mut self, pairs: &mut [[u32; 2]]) -> Result<(), Error> {
        self.engine.sort(pairs)
    }

    /// Checks the volumes, and finds their pairs.
    pub fn find(
        &mut self,
        first: VolumeSlice<'_>,
        against: Against<'_>,
        options: Options,
        out: Out<'_>,
    ) -> Result<(), Error> {
        float_mode::in_default(|| self.check_and_find(first, against, options, out))
    }

    fn check_and_find(
        &mut self,
        first: VolumeSlice<'_>,
        against: Against<'_>,
        options: Options,
        out: Out<'_>,
    ) -> Result<(), Error> {
        let Self { bounds: [first_bounds, second_bounds], engine } = self;
        let (isa, threads) = (options.isa()?, options.query.threads);
        let in_set =
            |name: &'static str| move |e: Error| error(e.kind(), format!("{name} set, {e}"));
        match against {
            Against::Itself => {
                first.check(isa, threads)?;
                let sets = [first.bounds(threads, first_bounds)?];
                engine.search(options, &sets, out, |pairs| confirm(pairs, first, first))
            }
            Against::Set(second) => {
                first.check(isa, threads).map_err(in_set("first"))?;
                second.check(isa, threads).map_err(in_set("second"))?;
                let sets =
                    [first.bounds(threads, first_bounds)?, second.bounds(threads, second_bounds)?];
                engine.search(options, &sets, out, |pairs| confirm(pairs, first, second))
            }
            Against::Objects { store, mask } if first.count() <= FEW_QUERIES => {
                first.check_each(|index| index)?;
                vectorize!(isa => |s| query_each(s, store, (first, mask), options, out))
            }
            Against::Objects { store, mask } => {
                first.check(isa, threads)?;
                let queries = first.bounds(threads, first_bounds)?;
                engine.probe(options, store.indexes(), queries, out, |pairs| {
                    store.confirm_queries(pairs, first, mask)
                })
            }
        }
    }
}

/// Searches a broad phase for a few valid volumes, one by one.
#[inline(always)]
fn query_each<S: Simd8>(
    s: S,
    store: &Store,
    (queries, mask): (VolumeSlice<'_>, Option<u32>),
    options: Options,
    mut out: Out<'_>,
) -> Result<(), Error> {
    for index in store.indexes() {
        for query in 0..queries.count() {
            let shape = queries.get(query);
            let bounds = if shape.radius > 0.0 { shape.bounds() } else { shape.core };
            index.query_one(
                s,
                &bounds,
                #[inline(always)]
                |slot| match (store.confirm_query([query as u32, slot], queries, mask), &mut out) {
                    ((false, _), _) => Ok(()),
                    (_, Out::List(list)) if list.len() >= options.limit => Err(options.too_many()),
                    ((_, pair), Out::List(list)) => memory::push(list, pair),
                    ((_, pair), Out::Visit(visit)) => {
                        visit(&[pair]);
                        Ok(())
                    }
                },
            )?;
        }
    }
    Ok(())
}

/// Keeps the pairs that overlap, of those whose boxes do.
fn confirm(pairs: &mut Vec<[u32; 2]>, first: VolumeSlice<'_>, second: VolumeSlice<'_>) {
    if first.is_round() || second.is_round() {
        keep(pairs, |[a, b]| (first.get(a as usize).overlaps(&second.get(b as usize)), [a, b]));
    }
}
