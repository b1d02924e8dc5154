//! A block of configurations through the lanes, and what those leave through the exact engine.

use super::batch::{Batch, Configurations, Tests};
use super::block::{BLOCK, Block, PartShape, apart, padded};
use super::chain::{Chain, Frame};
use super::exact::Exact;
use super::gjk::{Check, Outcome, Owner, Pairs, Results, Rounds};
use super::obstacles::{Obstacles, Task, bounds_of_part};
use super::proxy::UnitShapes;
use crate::bodies::{Part, Placed};
use lanecast_bvh::boxes::{EMPTY, union};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::paths::Path;
use lanecast_core::{Aabb, Error, memory};
use lanecast_dispatch::interrupt;
use lanecast_simd::{MAX_WIDTH, Mask, Simd, Simd8, first_lanes, set_bits, vectorize};
use std::cell::Cell;
use std::ops::Range;

/// The pairs that a task gives in each pass. The first few mostly find any hit.
const PASSES: [Range<usize>; 2] = [0..6, 6..48];

/// As shares of a part's size, the travel past which the exact engine is not asked, and that past which no
/// obstacle is looked into.
const COARSE: f32 = 1.0 / 16.0;
const VERY_COARSE: f32 = 0.5;
const _: () = assert!(BLOCK <= u128::BITS as usize);

/// Tests a body. Threads can share it.
pub struct Checker<'a> {
    pub(super) tests: Tests<'a>,
    /// None if there are no lanes, and the exact engine decides all.
    units: Option<&'static UnitShapes>,
    pub(super) shapes: Vec<Option<PartShape<'a>>>,
    /// The parts that are known to be clear of the scene in every configuration.
    clear: Vec<bool>,
    /// Some part touches the scene in every configuration.
    always_hits: bool,
}

/// A thread's memory.
#[derive(Default)]
pub(super) struct Buffers {
    block: Block,
    rounds: Rounds,
    tasks: Vec<Task>,
    reaches: Vec<([f32; BLOCK], Aabb)>,
    /// The checks that were not proved free, in order and each once.
    pub open: Vec<(Check, Outcome)>,
    open_parts: Vec<u128>,
    pub frames: Vec<Frame>,
}

impl Buffers {
    /// Lends this thread's to `work`, so that a call need not allocate.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static KEPT: Cell<Option<Box<Buffers>>> = const { Cell::new(None) });
        let mut buffers = KEPT.try_with(Cell::take).ok().flatten().unwrap_or_default();
        let result = work(&mut buffers);
        // A thread that is ending keeps nothing.
        _ = KEPT.try_with(|kept| kept.set(Some(buffers)));
        result
    }
}

struct Found<'b> {
    tests: &'b Tests<'b>,
    filters: &'b [usize],
    hits: &'b mut [bool; BLOCK],
    open: &'b mut Vec<(Check, Outcome)>,
    /// For each part, the bits of the configurations in which it is open already.
    open_parts: &'b mut [u128],
}

impl Results for Found<'_> {
    #[inline(always)]
    fn is_hit(&self, configuration: u32) -> bool {
        self.hits[configuration as usize % BLOCK]
    }

    #[inline]
    fn hit(&mut self, check: &Check, owner: Owner) {
        let filters = &self.tests.options.filters;
        let is_seen = |scene: &SceneTree| {
            let id = match owner {
                Owner::Body => return true,
                Owner::Object(id) => id,
                Owner::Primitive(id) => scene.shared.objects.locate(id).0,
            };
            scene.get(id).is_some_and(|object| {
                filters.get(self.filters[check.configuration as usize]).sees(object)
            })
        };
        if !filters.vary() || self.tests.scene.is_none_or(is_seen) {
            Path::PoseHit.count();
            self.hits[check.configuration as usize % BLOCK] = true;
        }
    }

    #[inline]
    fn leave_open(&mut self, check: &Check, outcome: Outcome) -> Result<(), Error> {
        if let Some(bits) = self.open_parts.get_mut(check.test as usize) {
            *bits |= 1 << (check.configuration % u128::BITS);
        }
        memory::push(self.open, (*check, outcome))
    }
}

impl<'a> Checker<'a> {
    /// For a call that places each part about so many times.
    pub fn new(tests: Tests<'a>, uses: usize) -> Result<Self, Error> {
        let units = tests.options.isa().and_then(|_| UnitShapes::get());
        let mut shapes = memory::with_capacity(tests.parts.len())?;
        if let Some(units) = units {
            for part in tests.parts {
                interrupt::check()?;
                shapes.push(PartShape::new(units, part, uses)?);
            }
        }
        Ok(Self { tests, units, shapes, clear: Vec::new(), always_hits: false })
    }

    /// Tests the parts of a robot that no joint moves against the scene, once for all its configurations.
    pub fn test_fixed_parts(&mut self, chain: &Chain, base: &Frame) -> Result<(), Error> {
        let Tests { scene, parts, options, margin, .. } = self.tests;
        let Some(scene) = scene.filter(|_| !options.filters.vary()) else { return Ok(()) };
        self.clear = memory::collect(chain.parts.iter().map(|mount| mount.joint.is_none()))?;
        self.always_hits = (0..).zip(&chain.parts).filter(|(_, mount)| mount.joint.is_none()).any(
            |(part, mount)| {
                let [x, y, z, position] = base.after(&mount.frame(&[])).rounded();
                Placed::in_scene(
                    Part::new(part, parts[part as usize], [x, y, z], position),
                    scene,
                    options.get(0),
                )
                .collides(margin)
            },
        );
        Ok(())
    }

    /// Whether it is likely to be quicker than the exact engine. A lone part that is concave leaves too many doubts,
    /// and a lone sphere or capsule has closed forms.
    pub fn pays(&self) -> bool {
        match &self.shapes[..] {
            [Some(lone)] => lone.convex.proxy.is_tight && lone.convex.radius == 0.0,
            all => all.len() > 1,
        }
    }

    /// Finds whether each configuration from `first` on collides.
    pub fn collisions(
        &self,
        configurations: Configurations<'_>,
        first: usize,
        flags: &mut [bool],
    ) -> Result<(), Error> {
        if self.always_hits {
            flags.fill(true);
            return Ok(());
        }
        Buffers::with(|buffers| {
            for (first, flags) in (first..).step_by(BLOCK).zip(flags.chunks_mut(BLOCK)) {
                let later;
                let configurations = match configurations {
                    Configurations::Poses(pose) => {
                        let start = first * self.tests.parts.len();
                        later = move |index: usize| pose(start + index);
                        Configurations::Poses(&later)
                    }
                    Configurations::Joints(chain, base, values) => {
                        let width = chain.value_count;
                        Configurations::Joints(
                            chain,
                            base,
                            &values[first * width..][..flags.len() * width],
                        )
                    }
                };
                let filters: [usize; BLOCK] = std::array::from_fn(|index| first + index);
                let batch =
                    Batch { configurations, filters: &filters[..flags.len()], checks: None };
                let mut hits = self.prove(&batch, buffers)?;
                let mut exact = Exact::new(&self.tests, &batch, &mut buffers.frames)?;
                for (check, _) in &buffers.open {
                    let hit = &mut hits[check.configuration as usize];
                    *hit = *hit || exact.is_within(check, check.margin)?;
                }
                for (configuration, hit) in
                    (0..).zip(&mut hits[..flags.len()]).filter(|_| self.tests.is_solid)
                {
                    for check in self.checks(configuration) {
                        *hit = *hit
                            || exact.ask(&check, check.margin, &|placed| {
                                Ok(placed.nested_point()?.is_some())
                            })?;
                    }
                }
                flags.copy_from_slice(&hits[..flags.len()]);
                interrupt::check()?;
            }
            Ok(())
        })
    }

    /// Each test of a configuration, at its margin.
    pub(super) fn checks(&self, configuration: u32) -> impl Iterator<Item = Check> {
        let Tests { scene, parts, pairs, margin, self_margin, .. } = self.tests;
        let first = if scene.is_some() { 0 } else { parts.len() };
        (first..parts.len() + pairs.len()).map(move |test| {
            let margin = if test < parts.len() { margin } else { self_margin };
            Check { configuration, test: test as u32, margin, reach: margin }
        })
    }

    /// The configurations that are proved to be hits. It leaves the open checks of the others in `buffers`.
    pub(super) fn prove(
        &self,
        batch: &Batch<'_>,
        buffers: &mut Buffers,
    ) -> Result<[bool; BLOCK], Error> {
        let mut hits = [false; BLOCK];
        buffers.open.clear();
        let doubt = |check: Check| (check, Outcome::Doubt);
        match (self.tests.options.isa().zip(self.units), batch.checks) {
            (Some((isa, units)), _) => {
                vectorize!(isa => |s| self.prove_in_lanes(s, units, batch, buffers, &mut hits))?
            }
            (None, Some(checks)) => {
                memory::extend(&mut buffers.open, checks.iter().copied().map(doubt))?
            }
            (None, None) => {
                let mut all = (0..batch.filters.len() as u32)
                    .flat_map(|configuration| self.checks(configuration));
                all.try_for_each(|check| memory::push(&mut buffers.open, doubt(check)))?;
            }
        }
        let key = |(check, _): &(Check, Outcome)| (check.configuration, check.test);
        buffers.open.retain(|(check, _)| !hits[check.configuration as usize]);
        buffers.open.sort_unstable_by_key(|open| (key(open), std::cmp::Reverse(open.1)));
        buffers.open.dedup_by_key(|open| key(open));
        Ok(hits)
    }

    #[inline(always)]
    fn prove_in_lanes<S: Simd8>(
        &self,
        s: S,
        units: &'a UnitShapes,
        batch: &Batch<'_>,
        buffers: &mut Buffers,
        hits: &mut [bool; BLOCK],
    ) -> Result<(), Error> {
        let Buffers { block, rounds, tasks, reaches, open, open_parts, .. } = buffers;
        open_parts.clear();
        memory::resize(open_parts, self.shapes.len(), 0)?;
        let count = batch.filters.len();
        match batch.configurations {
            Configurations::Poses(pose) => block.take_poses(s.wide(), &self.shapes, count, pose)?,
            Configurations::Joints(chain, base, values) => {
                block.take_values(s.wide(), &self.shapes, (chain, base), count, values)?
            }
        }
        let found = Found { tests: &self.tests, filters: batch.filters, hits, open, open_parts };
        let mut search = BlockSearch { checker: self, block, pairs: Pairs::new(rounds)?, found };
        search.own_pairs(s, batch.checks)?;
        if let Some(scene) = self.tests.scene {
            let bounds = search.set_reaches(s.wide(), batch.checks, reaches)?;
            let (filter, storage) = (self.tests.options.filters.common, &mut None);
            let shared = scene.shared_tree(filter, storage);
            let obstacles = Obstacles::new(
                (scene, units),
                (filter, shared),
                &bounds,
                count * self.shapes.len(),
            )?;
            tasks.clear();
            // The last parts of an arm reach farthest, so they are the likeliest to end a search.
            for (part, (reaches, bounds)) in reaches.iter().enumerate().rev() {
                let margin = self.tests.margin;
                let check = Check { configuration: 0, test: part as u32, margin, reach: margin };
                obstacles.list_tasks(s.wide(), block, check, (reaches, bounds), tasks)?;
            }
            search.scene_pairs(s, &obstacles, tasks)?;
        }
        search.run(s)
    }
}

struct BlockSearch<'a, 'b> {
    checker: &'b Checker<'a>,
    block: &'b Block,
    pairs: Pairs<'a, 'b>,
    found: Found<'b>,
}

impl<'a> BlockSearch<'a, '_> {
    /// It is out of line, so that its callers share one copy.
    #[inline(always)]
    fn run<S: Simd8>(&mut self, s: S) -> Result<(), Error> {
        vectorize!(s, self.pairs.run(s.wide(), &mut self.found))?;
        interrupt::check()
    }

    #[inline(always)]
    fn add_own<S: Simd8>(&mut self, s: S, check: Check, [a, b]: [usize; 2]) -> Result<(), Error> {
        if let (Some(first), Some(second)) = (&self.checker.shapes[a], &self.checker.shapes[b])
            && !self.found.is_hit(check.configuration)
        {
            let first = self.block.convex::<S::Wide>(check.configuration, a, first);
            let second = self.block.convex::<S::Wide>(check.configuration, b, second);
            self.pairs.add(check, &first, &second, Owner::Body);
        }
        if self.pairs.room() == 0 { self.run(s) } else { Ok(()) }
    }

    /// Adds the body's own pairs whose boxes are within reach.
    #[inline(always)]
    fn own_pairs<S: Simd8>(&mut self, s: S, checks: Option<&[Check]>) -> Result<(), Error> {
        let Tests { parts, pairs, self_margin: margin, .. } = self.checker.tests;
        let both = |pair: usize| [pairs[pair][0] as usize, pairs[pair][1] as usize];
        if let Some(checks) = checks {
            for check in checks {
                if let Some(pair) = (check.test as usize).checked_sub(parts.len()).map(both)
                    && !self.block.are_apart::<S::Wide>(check.configuration, pair, check.reach)
                {
                    self.add_own(s, *check, pair)?;
                }
            }
            return Ok(());
        }
        let (wide, width) = (s.wide(), S::Wide::WIDTH);
        for index in 0..pairs.len() {
            let pair @ [a, b] = both(index);
            for first in (0..self.block.count).step_by(width) {
                let boxes = [self.block.boxes(wide, first, a), self.block.boxes(wide, first, b)];
                let lanes = !apart(&boxes[0], &boxes[1], wide.splat(padded(margin))).bits();
                for lane in
                    set_bits::<MAX_WIDTH>(lanes & first_lanes(width.min(self.block.count - first)))
                {
                    let (configuration, test) =
                        ((first + lane) as u32, (parts.len() + index) as u32);
                    self.add_own(s, Check { configuration, test, margin, reach: margin }, pair)?;
                }
            }
        }
        Ok(())
    }

    /// Notes each part's reach into the scene in each configuration, and its bounds. Returns those of all.
    #[inline(always)]
    fn set_reaches<S: Simd>(
        &self,
        s: S,
        checks: Option<&[Check]>,
        parts: &mut Vec<([f32; BLOCK], Aabb)>,
    ) -> Result<Aabb, Error> {
        let mut reaches = [-1.0; BLOCK];
        reaches[..if checks.is_none() { self.block.count } else { 0 }]
            .fill(self.checker.tests.margin);
        parts.clear();
        memory::resize(parts, self.checker.shapes.len(), (reaches, EMPTY))?;
        for check in checks.unwrap_or_default() {
            if let Some((reaches, _)) = parts.get_mut(check.test as usize) {
                reaches[check.configuration as usize % BLOCK] = check.reach;
            }
        }
        let mut all = EMPTY;
        for (part, (reaches, bounds)) in parts.iter_mut().enumerate() {
            if self.checker.shapes[part].is_some() && self.checker.clear.get(part) != Some(&true) {
                *bounds = bounds_of_part(s, self.block, part, reaches);
                all = union(&all, bounds);
            } else {
                reaches.fill(-1.0);
            }
        }
        Ok(all)
    }

    /// Adds the pairs of each task, in passes. A task that has too many is in doubt.
    #[inline(always)]
    fn scene_pairs<S: Simd8>(
        &mut self,
        s: S,
        obstacles: &Obstacles<'a, '_>,
        tasks: &mut Vec<Task>,
    ) -> Result<(), Error> {
        for wanted in PASSES {
            let mut kept = 0;
            for index in 0..tasks.len() {
                let task @ (check, _) = tasks[index];
                if self.pairs.room() < wanted.len() {
                    self.run(s)?;
                }
                let Some(shape) = &self.checker.shapes[check.test as usize] else { continue };
                let is_open =
                    self.found.open_parts[check.test as usize] >> check.configuration & 1 != 0;
                if is_open || self.found.is_hit(check.configuration) {
                    continue;
                } else if check.reach - check.margin > VERY_COARSE * shape.size() {
                    self.found.leave_open(&check, Outcome::Near)?;
                    continue;
                }
                let filter = self
                    .checker
                    .tests
                    .options
                    .filters
                    .get(self.found.filters[check.configuration as usize]);
                if !obstacles.list_pairs(
                    s,
                    (self.block, shape),
                    (task, filter),
                    wanted.clone(),
                    &mut self.pairs,
                )? {
                } else if wanted.start == 0
                    && shape.convex.proxy.is_tight
                    && !self.checker.is_coarse(&check)
                {
                    (tasks[kept], kept) = (task, kept + 1);
                } else {
                    self.found.leave_open(&check, Outcome::Doubt)?;
                }
            }
            tasks.truncate(kept);
            if kept > 0 {
                self.run(s)?;
            }
        }
        Ok(())
    }
}

impl Checker<'_> {
    /// Whether a check reaches so far past its margin that two with half as much are quicker to decide.
    pub(super) fn is_coarse(&self, check: &Check) -> bool {
        let part = match (check.test as usize).checked_sub(self.tests.parts.len()) {
            Some(pair) => self.tests.pairs[pair][1] as usize,
            None => check.test as usize,
        };
        let shape = self.shapes.get(part).and_then(Option::as_ref);
        shape.is_some_and(|shape| check.reach - check.margin > COARSE * shape.size())
    }
}
