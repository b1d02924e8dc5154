//! The rays whose candidates failed or had close rivals, as on edges and coplanar faces, and the
//! primitives that are not triangles. Each such ray decides all that may come first in its cell.

use super::cells::Group;
use super::central::with_scale_error;
use super::resolve::Closest;
use super::target::{LocalRays, Target};
use super::walk::Walk;
use crate::reference;
use crate::undecided::decide_for_rays;
use lanecast_bvh::tree::{ID_BIAS, Link};
use lanecast_core::paths::Path;
use lanecast_core::{Ray, TreeHit};
use lanecast_scalar::with_kind;
use lanecast_simd::{Crossings, Floats, Kernel, Lanes, MAX_WIDTH, Mask, Simd, Splat};
use lanecast_simd::{lanes_in, set_bits, vectorize};

impl Walk {
    /// Finds the closest triangles of the `open` rays of a group, and the solids of all of them. Returns
    /// the bits of the rays that something hidden may still come first for.
    #[inline(always)]
    pub(super) fn second_pass<S: Simd>(
        &self,
        s: S,
        target: &Target<'_>,
        group: Group,
        open: u32,
        closest: &mut Closest<S>,
    ) -> u32 {
        let (all, cells) = (&*self.buffers, &self.buffers.cells);
        let (rays, found) = (cells.ray_lanes(s, group), &cells.cells[group.cell]);
        let (x, y) = (found.x.get(s, group.index), found.y.get(s, group.index));
        // The rays for which something at a depth may change the answer.
        macro_rules! affected_by {
            ($depth:expr) => {{
                let end = closest.crossings.t.min(rays.t_max);
                let is_after = cells.is_after(s, group, $depth, end).bits();
                S::ALL & !is_after & !if cells.is_any { closest.crossings.hit } else { 0 }
            }};
        }
        let (candidates, decided) = (found.candidate.get(s, group.index), closest.crossings.hit);
        if open != 0 {
            for pair in all.pairs.of_cell(group.cell) {
                let [edge, depth] = all.planes.splat(s, pair.slot()).at(x, y);
                let is_known = candidates.eq(s.splat(f32::from_bits(pair.0))).bits() & decided;
                let lanes = open & !is_known & s.splat(0.0).le(edge).bits() & affected_by!(depth);
                let tree = self.entered.get(all.triangles.trees.at(pair.slot()) as usize);
                if lanes != 0
                    && let Some(local) = target.local(s, tree, rays)
                {
                    Path::SecondPass.count();
                    let (link, lane) = all.triangles.place(pair.slot());
                    for twin in lanes_in(local.tree.leaf(link, &mut None).with_twins(1 << lane)) {
                        vectorize!(s, closest.decide(s, &local, link, twin, lanes));
                    }
                }
            }
        }
        for solids in self.solids.iter().filter(|leaf| leaf.cells >> group.cell & 1 != 0) {
            let wanted = affected_by!(s.splat(with_scale_error(solids.depth)));
            if wanted != 0
                && let Some(local) = target.local(s, self.entered.get(solids.tree), rays)
            {
                vectorize!(s, closest.decide_leaf(s, &local, solids.link, wanted));
            }
        }
        open & affected_by!(s.splat(cells.left_out(group.cell)))
    }
}

impl<S: Simd> Closest<S> {
    /// Filters each primitive of a leaf for some rays, and decides what is left.
    #[inline(always)]
    fn decide_leaf(&mut self, s: S, local: &LocalRays<'_, S>, link: Link, wanted: u32) {
        let room = &mut None;
        let (leaf, mut rays) = (local.tree.leaf(link, room), local.rays);
        for lane in lanes_in(leaf.visible(s.eight())) {
            rays.t_max = self.crossings.t.min(rays.t_max);
            let misses = with_kind!(
                leaf.kind(),
                |Shape| Shape::filter(s, &rays, &Splat(&leaf.shape::<Shape>(lane))).miss.bits(),
                Triangles => 0
            );
            if wanted & !misses != 0 {
                vectorize!(s, self.decide(s, local, link, lane, wanted & !misses));
            }
        }
    }

    /// Decides one primitive for some rays.
    #[inline(always)]
    fn decide(&mut self, s: S, local: &LocalRays<'_, S>, link: Link, lane: usize, wanted: u32) {
        let LocalRays { tree, rays, .. } = local;
        let mut found = decide_for_rays(s, *tree, rays, (link, lane), [wanted, 0], false);
        for i in set_bits::<MAX_WIDTH>(found.unsure & wanted) {
            let ([x, y, z], [a, b, c]) = (rays.origin.to_array(), rays.direction.to_array());
            let mut row = [0.0; 8];
            for (number, lanes) in row.iter_mut().zip([x, y, z, a, b, c, rays.t_min, rays.t_max]) {
                *number = lanes.to_array()[i % S::WIDTH];
            }
            let mut hit = TreeHit::MISS;
            reference::decide_out_of_line(*tree, link, 1 << lane, &Ray::from(row), &mut hit);
            let (mask, crossing) = (s.mask(1 << i), hit.crossing);
            found.t = mask.select(s.splat(crossing.t), found.t);
            found.u = mask.select(s.splat(crossing.uv[0]), found.u);
            found.v = mask.select(s.splat(crossing.uv[1]), found.v);
            found.front = found.front & !(1 << i) | u32::from(crossing.front) << i;
            found.hit |= u32::from(hit.is_hit()) << i;
        }
        self.keep_nearer(s, &found, local.object(), tree.leaf(link, &mut None).id(lane));
    }

    /// Keeps the hits on one primitive that beat the rays' own.
    #[inline(always)]
    fn keep_nearer(&mut self, s: S, found: &Crossings<S>, object: u32, id: u32) {
        let (best, id) = (&mut self.crossings, s.splat(f32::from_bits(id | ID_BIAS)));
        let mut wins_ties = id.lt(self.ids).bits();
        let ties = found.hit & best.hit & found.t.eq(best.t).bits();
        let objects = self.objects.to_array();
        for lane in set_bits::<MAX_WIDTH>(ties) {
            let other = objects[lane % S::WIDTH].to_bits();
            if object != other {
                wins_ties = wins_ties & !(1 << lane) | u32::from(object < other) << lane;
            }
        }
        let wins = found.hit & found.t.lt(best.t).bits() | ties & wins_ties;
        let mask = s.mask(wins);
        best.t = mask.select(found.t, best.t);
        best.u = mask.select(found.u, best.u);
        best.v = mask.select(found.v, best.v);
        best.front = best.front & !wins | found.front & wins;
        best.hit |= wins;
        self.ids = mask.select(id, self.ids);
        self.objects = mask.select(s.splat(f32::from_bits(object)), self.objects);
    }
}
