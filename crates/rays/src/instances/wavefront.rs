//! Unrelated rays through instances, interleaved as in [`wavefront`](crate::wavefront). A ray in
//! flight is either in the tree over the instances, or has a slot of the wavefront in one of theirs.

use super::task::Task;
use crate::batch::Output;
use crate::reference;
use crate::wavefront::{NO_LINKS, Queues, RayStack, SLOTS, Wavefront, slots_in};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::tree::Link;
use lanecast_bvh::walk::{Beam, SlabTest};
use lanecast_core::paths::Path;
use lanecast_core::{INVALID_ID, Ray, SceneHit, TreeHit};
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::{Floats, Simd8, is_regular};

#[derive(Clone, Copy)]
struct RayInFlight<'a, S: Simd8> {
    /// For the tree over the instances.
    outer: SlabTest<S>,
    top: usize,
    /// In the scene's frame. Its range ends at the best hit so far.
    ray: Ray,
    index: usize,
    filter: Filter<'a>,
    /// The instance that it is in, or was in last. The next box may be another piece of that one.
    object: u32,
}

impl Task<'_> {
    /// Casts the `loose` rays, and leaves there those that are not regular.
    #[inline(always)]
    pub(crate) fn cast_loose<S: Simd8, const ANY: bool>(
        &self,
        s: S,
        wavefront: &mut Wavefront,
        stacks: &mut Vec<RayStack>,
        loose: &mut Vec<u32>,
        out: &mut Output<'_>,
    ) {
        let ray = Ray::new([0.0; 3], [1.0; 3]);
        let Some(test) = (Beam { ray, margin: 0.0 }).slab_test(s) else { return };
        stacks.resize(SLOTS, RayStack::NEW);
        let (tree, stacks) =
            (self.scene.instances_for_rays(self.isa, loose.len()), &mut stacks[..SLOTS]);
        let mut flights =
            [RayInFlight { outer: test, top: 0, ray, index: 0, filter: Filter::NONE, object: 0 };
                SLOTS];
        let (mut outer_links, mut inner_links) = (NO_LINKS, NO_LINKS);
        let mut trees = [tree; SLOTS];
        // The slots whose last instance is a height field.
        let mut fields = 0;
        let (mut taken, mut left, mut within) = (0, 0, 0);
        let mut rounds = Every::<64>::default();
        loop {
            let mut inner = Queues::new(s.wide(), &inner_links);
            for i in slots_in(within & !inner.busy()) {
                outer_links[i] = flights[i].leave::<ANY>(
                    s,
                    &wavefront.slot(i).state.hit(trees[i]),
                    &mut stacks[i],
                    out,
                );
            }

            let mut outer = Queues::new(s.wide(), &outer_links);
            for i in slots_in(!(inner.busy() | outer.busy())).take(loose.len() - taken) {
                let (index, flight) = (loose[taken] as usize, &mut flights[i]);
                let ray =
                    Ray::from(self.part.source.row(s, self.part.rays.start + index).to_array());
                taken += 1;
                if let Some(test) = self.scene.instances.beam(ray).slab_test(s) {
                    Path::InstanceWavefront.count();
                    (flight.outer, flight.top, flight.ray) = (test, 0, ray);
                    (flight.index, flight.filter) = (index, self.filter(index));
                    flight.object = INVALID_ID;
                    flight.shorten::<ANY>(s, &mut stacks[i], out);
                    (outer_links[i], outer.nodes) = (Link::ROOT, outer.nodes | 1 << i);
                } else {
                    (loose[left], left) = (index as u32, left + 1);
                }
            }
            if inner.busy() | outer.busy() == 0 && taken == loose.len() {
                return loose.truncate(left);
            } else if rounds.is_interrupted() {
                return loose.clear();
            }

            for i in slots_in(outer.nodes) {
                let flight = &mut flights[i];
                let SlabTest { slabs, octant } = &flight.outer;
                let node = tree.stored_node(outer_links[i]);
                let children = octant.sorted(s, node, octant.test(s, node, slabs));
                flight.top = stacks[i].push(flight.top, children);
            }
            for i in slots_in(outer.nodes) {
                outer_links[i] = flights[i].pop(&stacks[i]);
                self.scene.prefetch_child(s, tree, outer_links[i]);
            }
            for i in slots_in(outer.leaves) {
                let (flight, mut found) = (&mut flights[i], TreeHit::MISS);
                if let Some(instance) = self.scene.instance_at(outer_links[i])
                    && instance.id != flight.object
                    && flight.filter.sees(instance.object)
                {
                    let local = instance.object.local_ray(&flight.ray);
                    let row = s.load(&bytemuck::cast(local));
                    let placed = instance.placed(flight.filter.side);
                    (flight.object, trees[i]) = (instance.id, placed.view());
                    fields = fields & !(1 << i) | u32::from(trees[i].has_patches()) << i;
                    let (rays, index) = ([&flight.ray, &local], flight.index);
                    let offer = &mut |hit| out.offer::<ANY>(index, &hit);
                    self.scene.cross_seams(self.isa, &placed, rays, flight.filter, offer);
                    if is_regular(s, row) {
                        wavefront.slot(i).start(s, row);
                        (inner_links[i], outer_links[i]) = (Link::ROOT, Link::END);
                        inner.nodes |= 1 << i;
                        continue;
                    }
                    found = reference::cast(trees[i], &local, ANY);
                }
                outer_links[i] = flight.leave::<ANY>(s, &found, &mut stacks[i], out);
            }
            within = inner.busy();
            match fields & within {
                0 => wavefront.step::<S, ANY>(s, |i| trees[i], &mut inner_links, inner, None),
                _ => wavefront.step_in_fields::<S, ANY>(s, &trees, &mut inner_links, inner, None),
            }
        }
    }
}

impl<S: Simd8> RayInFlight<'_, S> {
    /// Takes what was found in an instance, and gives the next place to visit.
    #[inline(always)]
    fn leave<const ANY: bool>(
        &mut self,
        s: S,
        found: &TreeHit,
        stack: &mut RayStack,
        out: &mut Output<'_>,
    ) -> Link {
        if found.is_hit() {
            let hit =
                SceneHit { crossing: found.crossing, object: self.object, primitive: found.id };
            out.offer::<ANY>(self.index, &hit);
            self.shorten::<ANY>(s, stack, out);
        }
        self.pop(stack)
    }

    #[inline(always)]
    fn shorten<const ANY: bool>(&mut self, s: S, stack: &mut RayStack, out: &Output<'_>) {
        let [end] = out.ends::<ANY, 1>(self.index, 1);
        self.ray = self.ray.with_range(self.ray.t_min(), end.min(self.ray.t_max()));
        self.outer.slabs.t_max = s.splat(self.ray.t_max());
        self.top = stack.cull(s, self.top, self.ray.t_max());
    }

    /// After [`Link::END`] the ray has ended.
    #[inline(always)]
    fn pop(&mut self, stack: &RayStack) -> Link {
        self.top = self.top.wrapping_sub(1);
        stack.link(self.top.wrapping_add(1))
    }
}
