//! The pairs of a broad phase, from one step to the next.

use super::ids::IdSet;
use super::neighbours::Neighbours;
use super::store::{MANY, Store};
use crate::options::Options;
use crate::pairs::{Engine, Out};
use crate::sink::keep;
use lanecast_core::{Aabb, Error, memory};
use lanecast_dispatch::interrupt::Every;

/// The result of a step. Each list is sorted.
#[derive(Debug, Default)]
pub struct Lists {
    /// The pairs that overlap now.
    pub pairs: Vec<[u32; 2]>,
    /// The pairs that began in this step.
    pub began: Vec<[u32; 2]>,
    /// The pairs that ended in this step.
    pub ended: Vec<[u32; 2]>,
}

/// The pairs of the last step, and the buffers for the next.
#[derive(Default)]
pub struct Tracker {
    lists: Lists,
    /// The pairs that were searched for in this step.
    found: Vec<[u32; 2]>,
    /// The old pairs that `found` replaces, or the next list.
    other: Vec<[u32; 2]>,
    slots: Vec<u32>,
    queries: Vec<Aabb>,
    touched: IdSet,
    neighbours: Neighbours,
    has_stepped: bool,
    engine: Engine,
}

impl Tracker {
    /// Brings the pairs up to date. After an error they are those of the last step.
    pub fn step(&mut self, store: &mut Store, options: Options) -> Result<&Lists, Error> {
        let changes = store.changed.iter().map(|&changed| u32::from(changed)).sum::<u32>() as usize;
        self.found.clear();
        if (changes + store.removed.len()) * MANY > store.ids.len() {
            self.search_all(store, options)?;
        } else {
            self.search_changed(store, options)?;
        }
        store.changed.fill(false);
        store.removed.clear();
        store.settle();
        Ok(&self.lists)
    }

    fn search_all(&mut self, store: &Store, options: Options) -> Result<(), Error> {
        options.isa()?;
        // The first step says nothing of how things move.
        if !(self.has_stepped && self.search_neighbours(store, options) == Ok(true)) {
            self.found.clear();
            let confirm = |pairs: &mut _| store.confirm_pairs(pairs);
            self.engine.search(options, &[&store.bounds], Out::List(&mut self.found), confirm)?;
            self.engine.sort(&mut self.found)?;
        }
        self.has_stepped = true;
        let Lists { pairs, began, ended } = &mut self.lists;
        differences(pairs, &self.found, began, ended)?;
        std::mem::swap(pairs, &mut self.found);
        Ok(())
    }

    /// Returns whether it could find all the pairs, within the limit.
    fn search_neighbours(&mut self, store: &Store, options: Options) -> Result<bool, Error> {
        let Self { lists, found, other, neighbours, engine, .. } = self;
        if !neighbours.prepare(&store.bounds, lists.pairs.len(), engine, options) {
            return Ok(false);
        }
        neighbours.test(&store.bounds, found)?;
        store.confirm_pairs(found);
        if !found.is_sorted_by_key(|&pair| key(pair)) {
            engine.sort(found)?;
        }
        if !neighbours.strays.is_empty() {
            other.clear();
            let confirm = |pairs: &mut _| {
                keep(pairs, |[stray, b]| {
                    let a = neighbours.strays[stray as usize];
                    let (is_pair, ids) = store.pair(a, b);
                    (is_pair & (a != b), ids)
                })
            };
            let sets = [&neighbours.stray_boxes[..], &store.bounds];
            engine.search(options, &sets, Out::List(other), confirm)?;
            engine.sort(other)?;
            other.dedup();
            // These two lists are free until the step fills them.
            differences(found, other, &mut lists.began, &mut lists.ended)?;
            edit(found, &lists.began, &[], other)?;
            std::mem::swap(found, other);
        }
        Ok(found.len() <= options.limit)
    }

    fn search_changed(&mut self, store: &mut Store, options: Options) -> Result<(), Error> {
        let Self {
            lists: Lists { pairs, began, ended },
            found,
            other,
            slots,
            queries,
            touched,
            engine,
            ..
        } = self;
        store.index(options.query.threads)?;
        slots.clear();
        for (start, flags) in (0..).step_by(64).zip(store.changed.chunks(64)) {
            if flags.iter().fold(false, |any, &flag| any | flag) {
                let bits = flags.iter().rev().fold(0u64, |bits, &flag| bits << 1 | u64::from(flag));
                let rest = std::iter::successors(Some(bits), |bits| {
                    Some(bits & (bits - 1)).filter(|&b| b != 0)
                });
                memory::reserve(slots, flags.len())?;
                slots.extend(rest.map(|bits| start + bits.trailing_zeros()));
            }
        }
        queries.clear();
        memory::extend(queries, slots.iter().map(|&slot| store.bounds[slot as usize]))?;
        engine.probe(options, store.indexes(), queries, Out::List(found), |pairs| {
            keep(pairs, |[query, b]| {
                // Two changed objects find each other, and each finds itself.
                let a = slots[query as usize];
                let (is_pair, ids) = store.pair(a, b);
                (is_pair & ((a < b) | !store.changed[b as usize]), ids)
            });
        })?;
        engine.sort(found)?;

        other.clear();
        if !slots.is_empty() || !store.removed.is_empty() {
            let ids = slots
                .iter()
                .map(|&slot| store.ids[slot as usize])
                .chain(store.removed.iter().copied());
            touched.fill(ids, 2 * store.ids.len())?;
            pairs
                .iter()
                .filter(|&&[a, b]| touched.may_contain(a) | touched.may_contain(b))
                .try_for_each(|&pair| memory::push(other, pair))?;
        }
        differences(other, found, began, ended)?;
        ended.retain(|&[a, b]| touched.contains(a) || touched.contains(b));
        if pairs.len() + began.len() - ended.len() > options.limit {
            return Err(options.too_many());
        }
        if !began.is_empty() || !ended.is_empty() {
            edit(pairs, began, ended, other)?;
            std::mem::swap(pairs, other);
        }
        Ok(())
    }
}

/// A pair as one number, in the same order.
#[inline(always)]
fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a) << 32 | u64::from(b)
}

/// Lists what only `new` has, and what only `old` has. All are sorted.
fn differences(
    old: &[[u32; 2]],
    new: &[[u32; 2]],
    began: &mut Vec<[u32; 2]>,
    ended: &mut Vec<[u32; 2]>,
) -> Result<(), Error> {
    const BLOCK: usize = 256;
    began.clear();
    ended.clear();
    let (mut i, mut j, mut blocks) = (0, 0, Every::<256>::default());
    while i < old.len() && j < new.len() {
        blocks.check()?;
        // Which list moves on cannot be predicted, so both are written and at most one is counted.
        let (mut gone, mut come, mut counts) = ([[0; 2]; BLOCK], [[0; 2]; BLOCK], [0; 2]);
        for _ in 0..BLOCK.min(old.len() - i).min(new.len() - j) {
            let (a, b) = (key(old[i]), key(new[j]));
            (gone[counts[0] % BLOCK], come[counts[1] % BLOCK]) = (old[i], new[j]);
            counts = [counts[0] + usize::from(a < b), counts[1] + usize::from(b < a)];
            (i, j) = (i + usize::from(a <= b), j + usize::from(b <= a));
        }
        memory::append(ended, &gone[..counts[0]])?;
        memory::append(began, &come[..counts[1]])?;
    }
    memory::append(ended, &old[i..])?;
    memory::append(began, &new[j..])
}

/// Writes `old` with `began` and without `ended` to `new`, copying the runs between them whole.
fn edit(
    mut old: &[[u32; 2]],
    began: &[[u32; 2]],
    ended: &[[u32; 2]],
    new: &mut Vec<[u32; 2]>,
) -> Result<(), Error> {
    new.clear();
    memory::reserve(new, old.len() + began.len())?;
    let mut edits = Every::<4096>::default();
    let (mut began, mut ended) = (began.iter().peekable(), ended.iter().peekable());
    loop {
        let added = began.next_if(|&pair| ended.peek().is_none_or(|&gone| pair < gone));
        let Some(&pair) = added.or_else(|| ended.next()) else { return memory::append(new, old) };
        edits.check()?;
        let mut reach = 64;
        while old.get(reach).is_some_and(|&later| key(later) < key(pair)) {
            reach *= 2;
        }
        let run = old[..reach.min(old.len())].partition_point(|&earlier| key(earlier) < key(pair));
        new.extend_from_slice(&old[..run]);
        new.extend(added);
        old = &old[run + usize::from(added.is_none())..];
    }
}
