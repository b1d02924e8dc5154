//! The rounds, in each of which every ray in flight takes one step.

use super::late_pops::LatePops;
use super::queues::{Links, NO_LINKS, NO_SLOT, Queues, SLOTS, slots_in};
use super::slot::Slot;
use crate::accept::HitTest;
use crate::batch::{Output, Part};
use crate::fallback::cast_irregular;
use crate::pending::Pending;
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_core::paths::Path;
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::{Simd8, is_regular, vectorize};

/// The rays in flight.
pub(crate) struct Wavefront {
    slots: Box<[Slot]>,
    pending: Pending,
}

impl Default for Wavefront {
    fn default() -> Self {
        Self { slots: vec![Slot::new(); NO_SLOT + 1].into(), pending: bytemuck::Zeroable::zeroed() }
    }
}

impl Wavefront {
    /// Casts some of a part's rays, and returns how many were invalid.
    #[inline(always)]
    pub fn cast<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        part: &Part<'_>,
        indices: &[u32],
        test: Option<&HitTest<'_>>,
        out: &mut Output<'_>,
    ) -> usize {
        let mut links = NO_LINKS;
        let fields = tree.has_patches().then_some([tree; SLOTS]);
        let (mut waiting, mut invalid, mut busy) = (indices.iter(), 0, 0);
        let (mut rounds, mut slow_rays) = (Every::<64>::default(), Every::<4>::default());
        loop {
            let (slots, mut queues) = (&mut self.slots[..SLOTS], Queues::new(s.wide(), &links));
            for i in slots_in(busy & !queues.busy()) {
                let Slot { state, index, .. } = &mut slots[i];
                match if ANY { None } else { state.candidate(tree) } {
                    None => out.set::<ANY>(*index, &state.best),
                    Some((triangle, id)) => {
                        if self.pending.push::<S::Wide>(*index, &state.ray, &triangle, id) {
                            Self::flush(s, &mut self.pending, out);
                        }
                    }
                }
            }
            for (i, &index) in slots_in(!queues.busy()).zip(waiting.by_ref()) {
                let (row, index) =
                    (part.source.row(s, part.rays.start + index as usize), index as usize);
                if is_regular(s, row) {
                    Path::Wavefront.count();
                    slots[i].start(s, row);
                    (slots[i].index, links[i]) = (index, Link::ROOT);
                    queues.nodes |= 1 << i;
                } else {
                    let ray = part.ray(index);
                    invalid += usize::from(!ray.is_valid());
                    let hit = match test {
                        Some(test) => test.cast_irregular(s, tree, index, &ray),
                        None => cast_irregular::<S, ANY>(s, tree, &ray),
                    };
                    out.set::<ANY>(index, &hit);
                    if slow_rays.is_interrupted() {
                        waiting = [].iter();
                        break;
                    }
                }
            }
            busy = queues.busy();
            if (busy == 0 && waiting.len() == 0) || rounds.is_interrupted() {
                if !ANY {
                    Self::flush(s, &mut self.pending, out);
                }
                return invalid;
            }
            match &fields {
                Some(trees) => self.step_in_fields::<S, ANY>(s, trees, &mut links, queues, test),
                None => self.step::<S, ANY>(s, |_| tree, &mut links, queues, test),
            }
        }
    }

    /// Decides the candidates of the rays that have ended, and writes their results.
    #[inline(always)]
    fn flush<S: Simd8>(s: S, pending: &mut Pending, out: &mut Output<'_>) {
        vectorize!(s, pending.flush_sure(s.wide(), |i, hit| out.set::<false>(i, hit)));
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: usize) -> &mut Slot {
        &mut self.slots[..SLOTS][slot]
    }

    /// Takes one step for each slot in the queues, in the tree that `tree` gives for it. None is a height field's.
    #[inline(always)]
    pub fn step<'a, S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: impl Fn(usize) -> TreeRef<'a>,
        links: &mut Links,
        queues: Queues,
        test: Option<&HitTest<'_>>,
    ) {
        self.advance::<S, ANY>(s, |i| tree(i).without_patches(), links, (queues, 0), test);
    }

    /// The same in any trees. It is a copy of its own, so that the usual one keeps its registers.
    #[inline(always)]
    pub fn step_in_fields<S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        trees: &[TreeRef<'_>; SLOTS],
        links: &mut Links,
        queues: Queues,
        test: Option<&HitTest<'_>>,
    ) {
        vectorize!(s, {
            let mut made = 0;
            for (i, tree) in trees.iter().enumerate() {
                made |= u32::from(tree.is_made(links[i])) << i;
            }
            self.advance::<S, ANY>(s, |i| trees[i], links, (queues, made), test)
        })
    }

    /// `made` has the slots at a patch or at one of its leaves. Those have loops of their own, as the CPU could
    /// not guess a branch between them and the rest.
    #[inline(always)]
    fn advance<'a, S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: impl Fn(usize) -> TreeRef<'a>,
        links: &mut Links,
        (queues, made): (Queues, u32),
        test: Option<&HitTest<'_>>,
    ) {
        let slots = &mut self.slots[..=NO_SLOT];
        let mut pops = LatePops::new(links, &tree);
        for i in slots_in(queues.nodes & !made) {
            slots[i].visit::<S, ANY>(s, tree(i).stored_node(pops.links[i]));
            pops.add(s, slots, i);
        }
        for i in slots_in(queues.nodes & made) {
            slots[i].visit::<S, ANY>(s, &tree(i).patch(s, pops.links[i]));
            pops.add(s, slots, i);
        }

        let (mut open, mut others) = (0, 0);
        let has_test = test.is_some();
        for i in slots_in(queues.leaves & !made) {
            match slots[i].state.filter_plain(s, tree(i), pops.links[i]) {
                Some(result) => open |= pops.add_filtered::<S, ANY>(s, slots, i, result, has_test),
                None => others |= 1 << i,
            }
        }
        for i in slots_in(queues.leaves & made) {
            match slots[i].state.filter_cells(s, tree(i), pops.links[i]) {
                Some(result) => open |= pops.add_filtered::<S, ANY>(s, slots, i, result, has_test),
                None => others |= 1 << i,
            }
        }
        for i in slots_in(others) {
            let result = slots[i].state.filter(s, tree(i), pops.links[i]);
            open |= pops.add_filtered::<S, ANY>(s, slots, i, result, has_test);
        }
        for i in slots_in(open) {
            slots[i].update::<S, ANY>(s, tree(i), pops.links[i], test);
            pops.add(s, slots, i);
        }
        pops.finish(s, slots);
    }
}
