//! Running a search as tasks on several threads, with its pairs delivered in one order.

use super::subdivide::{Scratch, Search, Slab, Slabs};
use crate::index::{Index, QueryBuffers};
use crate::options::Options;
use crate::sink::Sink;
use lanecast_bvh::collections::sort::sort_pairs;
use lanecast_core::{Aabb, Error, memory};
use lanecast_dispatch::{Spares, interrupt, thread_count, try_run};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Fewer boxes than this are searched on the caller's thread.
const BOXES_PER_PART: usize = 1 << 13;
const QUERIES_PER_TASK: usize = 1024;
/// The most pairs that one task holds back for a visitor.
const HELD_PAIRS: usize = 1 << 20;

/// The destination of the pairs that are found.
pub enum Out<'a> {
    /// To the end of a list.
    List(&'a mut Vec<[u32; 2]>),
    /// To a function, a block at a time.
    Visit(&'a mut dyn FnMut(&[[u32; 2]])),
}

/// A task's pairs, waiting for their turn.
#[derive(Default)]
struct Held {
    list: Vec<[u32; 2]>,
    /// Whether those are all that it found.
    is_whole: bool,
}

/// The buffers of a search.
#[derive(Default)]
pub(crate) struct Engine {
    dealt: Vec<Slabs>,
    scratch: Spares<Scratch>,
    probes: Spares<QueryBuffers>,
    held: Vec<Held>,
    spare: Vec<[u32; 2]>,
}

impl Engine {
    /// Finds the pairs in one set of boxes or between two. `confirm` may drop or rename them.
    pub fn search(
        &mut self,
        mut options: Options,
        sets: &[&[Aabb]],
        out: Out<'_>,
        confirm: impl Fn(&mut Vec<[u32; 2]>) + Sync,
    ) -> Result<(), Error> {
        let search = Search { isa: options.isa()?, sets };
        let count = sets.iter().map(|set| set.len()).max().unwrap_or(0);
        if count < BOXES_PER_PART {
            options.query.threads = 1;
        }
        let cuts = search.first_cuts();
        if let Some(cuts) = &cuts {
            let length =
                count.div_ceil(4 * thread_count(options.query.threads)).max(BOXES_PER_PART);
            self.dealt.resize_with(count.div_ceil(length), Slabs::default);
            try_run(
                options.query.threads,
                self.dealt.iter_mut().enumerate(),
                || (),
                |(), (part, slabs)| {
                    search.deal_range(cuts, part * length..(part + 1) * length, slabs).map(|()| 0)
                },
            )?;
        }
        deliver(options, cuts.map_or(1, |cuts| cuts.slabs()), &mut self.held, out, |slab, sink| {
            let slab = cuts.as_ref().map(|cuts| Slab { cuts, index: slab, dealt: &self.dealt });
            self.scratch.with(|scratch| {
                search.run(slab, scratch, &mut |pairs| {
                    confirm(pairs);
                    sink(pairs)
                })
            })
        })
    }

    /// Finds each query's position with each slot that it overlaps. `confirm` may drop or rename them.
    pub fn probe(
        &mut self,
        options: Options,
        indexes: [&Index; 2],
        queries: &[Aabb],
        out: Out<'_>,
        confirm: impl Fn(&mut Vec<[u32; 2]>) + Sync,
    ) -> Result<(), Error> {
        let isa = options.isa()?;
        deliver(
            options,
            queries.len().div_ceil(QUERIES_PER_TASK),
            &mut self.held,
            out,
            |task, sink| {
                let start = task * QUERIES_PER_TASK;
                let queries = &queries[start..queries.len().min(start + QUERIES_PER_TASK)];
                let mut sink = |pairs: &mut Vec<[u32; 2]>| {
                    pairs.iter_mut().for_each(|pair| pair[0] += start as u32);
                    confirm(pairs);
                    sink(pairs)
                };
                self.probes.with(|probe| {
                    indexes.iter().try_for_each(|index| index.query(isa, queries, probe, &mut sink))
                })
            },
        )
    }

    pub fn sort(&mut self, pairs: &mut [[u32; 2]]) -> Result<(), Error> {
        sort_pairs(pairs, &mut self.spare)
    }
}

/// Runs the tasks, and delivers their pairs in the order of the tasks.
fn deliver(
    options: Options,
    tasks: usize,
    held: &mut Vec<Held>,
    mut out: Out<'_>,
    task: impl Fn(usize, &mut Sink<'_>) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let total = AtomicUsize::new(0);
    let is_list = matches!(out, Out::List(_));
    let count = |more: usize| match total.fetch_add(more, Ordering::Relaxed) + more {
        total if is_list && total > options.limit => Err(options.too_many()),
        _ => interrupt::check(),
    };
    let mut take = |pairs: &[[u32; 2]]| match &mut out {
        Out::List(list) => append(list, pairs),
        Out::Visit(visit) => {
            visit(pairs);
            Ok(())
        }
    };
    let threads = if tasks <= 1 { 1 } else { thread_count(options.query.threads) };

    // A visitor's tasks run a few at a time, so that few pairs wait for it.
    let wave = if is_list { tasks.max(1) } else { 2 * threads };
    held.resize_with(wave.max(held.len()), Default::default);
    for first in (0..tasks).step_by(wave) {
        let held = &mut held[..wave.min(tasks - first)];
        if threads > 1 {
            let hold = |(): &mut (), (i, Held { list, is_whole }): (usize, &mut Held)| {
                list.clear();
                let result = task(first + i, &mut |pairs| {
                    count(pairs.len())?;
                    if !is_list && list.len() >= HELD_PAIRS {
                        return Err(options.too_many());
                    }
                    append(list, pairs)
                });
                *is_whole = result.is_ok();
                // A visitor's task that was cut short runs again below, and holds nothing back.
                if is_list { result.map(|()| 0) } else { Ok(0) }
            };
            try_run(options.query.threads, held.iter_mut().enumerate(), || (), hold)
                .inspect_err(|_| held.fill_with(Default::default))?;
        }
        for (i, Held { list, is_whole }) in held.iter().enumerate() {
            if threads > 1 && *is_whole {
                interrupt::check().and_then(|()| take(list))?;
            } else {
                task(first + i, &mut |pairs| count(pairs.len()).and_then(|()| take(pairs)))?;
            }
        }
    }
    Ok(())
}

/// Grows by a sixteenth, not by doubling, as the pairs may be most of the memory in use.
fn append(list: &mut Vec<[u32; 2]>, pairs: &[[u32; 2]]) -> Result<(), Error> {
    if list.capacity() - list.len() < pairs.len() {
        memory::reserve_exact(list, pairs.len() + list.len() / 16)?;
    }
    list.extend_from_slice(pairs);
    Ok(())
}
