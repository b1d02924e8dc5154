//! Unrelated rays through instances, interleaved as in [`wavefront`](crate::cast::wavefront). A ray in
//! flight is either in the tree over the instances, or has a slot of the wavefront in one of theirs.

use super::outer::{BOX_TAG, Outer, box_id};
use super::{Instance, Task};
use crate::cast::walk::Walk;
use crate::cast::wavefront::{SLOTS, Wavefront, queues, slots_in, tagged_from};
use crate::cast::{Beam, Output, Stack, reference};
use crate::tree::Link;
use lanecast_core::{Found, Ray};
use lanecast_simd::{Floats, LANES, Lanes, Simd, slab};

#[derive(Clone, Copy)]
struct Flight<'a, S: Simd> {
    outer: Outer<S>,
    /// In the scene's frame. Its range ends at the best hit so far.
    ray: Ray,
    index: usize,
    mask: u32,
    /// The one that it is in, or was last.
    instance: &'a Instance,
}

impl Task<'_> {
    /// Casts the `loose` rays, and leaves there those that are not regular.
    #[inline(always)]
    pub(super) fn cast_nested<S: Simd, const ANY: bool>(
        &self,
        s: S,
        (wavefront, stacks): (&mut Wavefront, &mut Vec<Stack>),
        loose: &mut Vec<u32>,
        out: &mut Output<'_>,
    ) {
        let ray = Ray::new([0.0; 3], [1.0; 3]);
        let (Some(instance), Some(slabs)) =
            (self.crowd.list.first(), Beam { ray, margin: 0.0 }.slabs(s))
        else {
            return;
        };
        stacks.resize(SLOTS, Stack::NEW);
        let (tree, stacks) = (self.crowd.tree.view(), &mut stacks[..SLOTS]);
        let mut flights =
            [Flight { outer: Outer::new(slabs, 0), ray, index: 0, mask: 0, instance }; SLOTS];
        let (mut outer, mut inner, mut trees) =
            ([Link::END; SLOTS], [Link::END; SLOTS], [tree; SLOTS]);
        let mut tests = [(s.splat(0.0), s.splat(0.0)); SLOTS];
        let (mut taken, mut left, mut within) = (0, 0, 0);
        loop {
            let (mut inner_nodes, inner_leaves) = queues(s, &inner);
            for i in slots_in(within & !(inner_nodes | inner_leaves)) {
                outer[i] = flights[i].leave::<ANY>(s, &wavefront.walk(i).best, &mut stacks[i], out);
            }
            within = inner_nodes | inner_leaves;

            let (mut nodes, others) = queues(s, &outer);
            for i in
                slots_in(((1 << SLOTS) - 1) & !(within | nodes | others)).take(loose.len() - taken)
            {
                let (index, flight) = (loose[taken] as usize, &mut flights[i]);
                let row = self.part.source.row(s, self.part.rays.start + index);
                let ray = Ray::from(row.to_array());
                taken += 1;
                if let Some(slabs) = (Beam { ray, margin: self.crowd.margin(&ray) }).slabs(s) {
                    (flight.outer, flight.ray) = (Outer::new(slabs, row.bits() >> 3), ray);
                    (flight.index, flight.mask) = (index, self.mask(index));
                    flight.shorten::<ANY>(s, &mut stacks[i], out);
                    (outer[i], nodes) = (Link::ROOT, nodes | 1 << i);
                } else {
                    (loose[left], left) = (index as u32, left + 1);
                }
            }
            if within | nodes | others == 0 && taken == loose.len() {
                return loose.truncate(left);
            }

            let leaves = tagged_from(s, &outer, BOX_TAG + LANES as u32);
            for i in slots_in(nodes) {
                tests[i] = flights[i].outer.test(s, tree, outer[i]);
            }
            for i in slots_in(nodes) {
                outer[i] = flights[i].outer.push(s, tree.node(outer[i]), tests[i], &mut stacks[i]);
                tree.prefetch(s, outer[i]);
            }
            for i in slots_in(leaves) {
                outer[i] = flights[i].outer.leaf(s, tree, outer[i], &mut stacks[i]);
            }
            for i in slots_in(others & !leaves) {
                let flight = &mut flights[i];
                flight.instance = &self.crowd.list[box_id(tree, outer[i])];
                let (local, is_seen) = (
                    flight.instance.local_ray(&flight.ray),
                    flight.instance.mask & flight.mask != 0,
                );
                let row = s.load(&bytemuck::cast(local));
                trees[i] = flight.instance.mesh.tree.view();
                if is_seen && slab::is_regular(s, row) {
                    (*wavefront.walk(i), inner[i], outer[i]) =
                        (Walk::new(s, row), Link::ROOT, Link::END);
                    (inner_nodes, within) = (inner_nodes | 1 << i, within | 1 << i);
                } else {
                    let found = if is_seen {
                        reference::cast::<ANY>(trees[i], &local)
                    } else {
                        Found::MISS
                    };
                    outer[i] = flight.leave::<ANY>(s, &found, &mut stacks[i], out);
                }
            }
            wavefront.step::<S, ANY>(s, |i| trees[i], &mut inner, (inner_nodes, inner_leaves));
        }
    }
}

impl<S: Simd> Flight<'_, S> {
    /// Takes what was found in an instance, and gives the next place to visit.
    #[inline(always)]
    fn leave<const ANY: bool>(
        &mut self,
        s: S,
        found: &Found,
        stack: &mut Stack,
        out: &mut Output<'_>,
    ) -> Link {
        if found.is_hit() {
            out.offer::<ANY>(self.index, self.instance.object, found);
            self.shorten::<ANY>(s, stack, out);
        }
        self.outer.pop(stack)
    }

    #[inline(always)]
    fn shorten<const ANY: bool>(&mut self, s: S, stack: &mut Stack, out: &Output<'_>) {
        let [end] = out.ends::<ANY, 1>(self.index);
        self.ray = self.ray.with_range(self.ray.t_min(), end.min(self.ray.t_max()));
        self.outer.shorten(s, self.ray.t_max(), stack);
    }
}
