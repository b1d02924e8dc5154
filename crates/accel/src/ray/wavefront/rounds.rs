//! The rounds, in each of which every ray in flight takes one step.

use super::pending::Pending;
use super::queues::{Queues, SLOTS, slots_in};
use super::slot::{Slot, is_paired};
use crate::bvh::layout::{Leaf, Link, TreeRef};
use crate::ray::batch::{Output, Part};
use crate::ray::{reference, state::Open};
use lanecast_core::{Triangle, paths::Path};
use lanecast_scalar::Kind;
use lanecast_simd::slab::BoxTest;
use lanecast_simd::{Fields, Floats, Kernel, OCTET, RayLanes, Simd, Simd8, is_regular, vectorize};

/// The rays in flight.
pub(crate) struct Wavefront {
    slots: Box<[Slot]>,
    pending: Pending,
}

impl Default for Wavefront {
    fn default() -> Self {
        Self { slots: vec![Slot::new(); SLOTS].into(), pending: bytemuck::Zeroable::zeroed() }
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
        out: &mut Output<'_>,
    ) -> usize {
        let (mut links, mut tests) = ([Link::END; SLOTS], Self::no_tests(s));
        let (mut waiting, mut invalid, mut busy) = (indices.iter(), 0, 0);
        loop {
            let (slots, mut queues) = (&mut self.slots[..SLOTS], Queues::new(s.wide(), &links));
            for Slot { state, index, .. } in slots_in(busy & !queues.busy()).map(|i| &slots[i]) {
                match if ANY { None } else { state.candidate(tree) } {
                    None => out.set::<ANY>(*index, &state.best),
                    Some((triangle, id)) => {
                        if self.pending.push::<S::Wide>(*index, &state.ray, &triangle, id) {
                            vectorize!(s, self.pending.flush(s.wide(), out));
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
                    out.set::<ANY>(index, &reference::cast::<ANY>(tree, &ray));
                }
            }
            busy = queues.busy();
            if busy == 0 && waiting.len() == 0 {
                if !ANY {
                    vectorize!(s, self.pending.flush(s.wide(), out));
                }
                return invalid;
            }
            self.step::<S, ANY>(s, |_| tree, &mut links, &mut tests, queues);
        }
    }

    #[inline(always)]
    pub fn slot(&mut self, slot: usize) -> &mut Slot {
        &mut self.slots[..SLOTS][slot]
    }

    /// Room for each slot's node test.
    #[inline(always)]
    pub fn no_tests<S: Simd8>(s: S) -> [BoxTest<S>; SLOTS] {
        [BoxTest { meets: s.mask(0), entries: s.splat(0.0) }; SLOTS]
    }

    /// Takes one step for each slot in the queues, in the tree that `tree` gives for it.
    #[inline(always)]
    pub fn step<'a, S: Simd8, const ANY: bool>(
        &mut self,
        s: S,
        tree: impl Fn(usize) -> TreeRef<'a>,
        links: &mut [Link; SLOTS],
        tests: &mut [BoxTest<S>; SLOTS],
        queues: Queues,
    ) {
        let slots = &mut self.slots[..SLOTS];
        if !is_paired::<S>() {
            // Two short loops overlap better than one with a long chain of dependent steps.
            for i in slots_in(queues.nodes) {
                tests[i] = slots[i].test(s, tree(i), links[i]);
            }
        }
        for i in slots_in(queues.nodes) {
            let node = tree(i).node(links[i]);
            links[i] = match is_paired::<S>() {
                true => slots[i].visit_paired::<S, ANY>(s, node),
                false => slots[i].push::<S, ANY>(s, node, tests[i]),
            };
            tree(i).prefetch(s, links[i]);
        }

        let (mut alone, mut open) = (queues.leaves, 0);
        if is_paired::<S>() {
            // Two rays' triangles share one filter.
            let mut rest = std::mem::take(&mut alone);
            while rest != 0 {
                // The last of an odd number fills both halves.
                let others = rest & (rest - 1);
                let [i, j] = [rest, if others == 0 { rest } else { others }]
                    .map(|bits| bits.trailing_zeros() as usize % SLOTS);
                rest = others & others.wrapping_sub(1);
                let leaves = [tree(i).leaf(links[i]), tree(j).leaf(links[j])];
                if leaves.iter().any(|leaf| leaf.kind() != Kind::Triangles) {
                    alone |= 1 << i | 1 << j;
                    continue;
                }
                let [first, second] = filter_pair(s.wide(), [&slots[i], &slots[j]], &leaves);
                open |= u32::from(slots[i].filtered::<ANY>(first, &mut links[i])) << i;
                tree(i).prefetch(s, links[i]);
                if i != j {
                    open |= u32::from(slots[j].filtered::<ANY>(second, &mut links[j])) << j;
                    tree(j).prefetch(s, links[j]);
                }
            }
        }
        for i in slots_in(alone) {
            let result = slots[i].state.filter(s, tree(i), links[i]);
            open |= u32::from(slots[i].filtered::<ANY>(result, &mut links[i])) << i;
            tree(i).prefetch(s, links[i]);
        }
        for i in slots_in(open) {
            links[i] = slots[i].update::<S, ANY>(s, tree(i), links[i]);
            tree(i).prefetch(s, links[i]);
        }
    }
}

/// Filters two leaves of triangles, each against its own ray, in the octets of one vector.
#[inline(always)]
fn filter_pair<S: Simd>(s: S, slots: [&Slot; 2], leaves: &[Leaf<'_>; 2]) -> [Open; 2] {
    let eight = s.eight();
    let rows = s.join(
        #[inline(always)]
        |i| eight.load(bytemuck::cast_ref(&slots[i].state.ray)),
    );
    let (mut rays, mut triangles) = ([rows; OCTET], [rows; Triangle::FIELDS]);
    for (field, lanes) in rays.iter_mut().enumerate() {
        *lanes = rows.permute(s.join(
            #[inline(always)]
            |i| eight.splat(f32::from_bits((i * OCTET + field) as u32)),
        ));
    }
    for (field, lanes) in triangles.iter_mut().enumerate() {
        *lanes = s.join(
            #[inline(always)]
            |i| leaves[i].field(eight, field),
        );
    }
    let filtered = Triangle::filter(s, &RayLanes::from_fields(rays), &triangles);
    [Open::new(s, &filtered, 0, leaves[0].used()), Open::new(s, &filtered, 1, leaves[1].used())]
}
