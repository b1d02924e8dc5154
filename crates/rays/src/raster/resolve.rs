//! Decides each ray's candidate with the `f64` formula, and writes the results.

use super::cells::Group;
use super::pairs::Pair;
use super::rectangle::{CELL, Rectangle, cells_in};
use super::target::Target;
use super::walk::Walk;
use crate::batch::{Output, Part, Region};
use lanecast_bvh::tree::{ID_BIAS, ID_MASK, TWIN_MASK};
use lanecast_core::{Crossing, INVALID_ID, SceneHit, Triangle, Vec3};
use lanecast_simd::settle::is_firm;
use lanecast_simd::triangle::decide_clear;
use lanecast_simd::{Crossings, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, RayLanes, Simd};
use lanecast_simd::{Splat, set_bits, vectorize};

/// The closest hits of a group's rays.
#[derive(Clone, Copy)]
pub(super) struct Closest<S: Simd> {
    /// The other rays read as misses.
    pub crossings: Crossings<S>,
    /// With [`ID_BIAS`], so that they compare as `f32`.
    pub ids: S::F,
    /// The bits of each instance's id.
    pub objects: S::F,
}

/// The groups that take each step together. In short loops, the CPU overlaps their long chains.
const BATCH: usize = 8;

/// The candidates of a group's rays.
#[derive(Clone, Copy)]
struct Candidates<S: Simd> {
    triangles: [S::F; Triangle::FIELDS],
    /// As leaves store them.
    ids: S::F,
    /// The index of each one's tree.
    trees: S::F,
    trusted: S::F,
    /// Whether all are one triangle, so that work on it alone need be done only once.
    is_one: bool,
}

impl Walk {
    /// Writes or offers the results of a tile, and adds the rays that it cannot prove to `loose`. Returns whether it got
    /// to the end.
    #[inline(always)]
    pub fn resolve<S: Simd>(
        &self,
        s: S,
        target: &Target<'_>,
        (part, tile): (&Part<'_>, &Region),
        out: &mut Output<'_>,
        loose: &mut Vec<u32>,
    ) -> bool {
        let mut doubted = 0;
        let (cells, zero) = (&self.buffers.cells, s.splat(0.0));
        let has_solids = (self.solids.iter())
            .fold(0, |all, leaf| all | leaf.cells & cells.that_see(s, leaf.depth));
        let nothing = Closest { crossings: Crossings::misses(s), ids: zero, objects: zero };
        let mut candidates = [self.gather(s, zero, 0); BATCH];
        let mut rays = [cells.ray_lanes(s, Group { cell: 0, index: 0 }); BATCH];
        let mut closest = [nothing; BATCH];
        let (mut left, mut written) = (Rectangle::of_size(tile.columns, tile.rows).cells(), 0);
        while left != 0 {
            let (mut groups, mut open, mut count) =
                ([Group { cell: 0, index: 0 }; BATCH], [0; BATCH], 0);
            for cell in cells_in(left).take(BATCH * S::WIDTH / CELL) {
                left &= left - 1;
                for index in 0..CELL / S::WIDTH {
                    let group = Group { cell, index };
                    group.prefetch_next(s, part, tile, written);
                    written += S::WIDTH;
                    let pairs = cells.cells[cell].candidate.get(s, index);
                    let (lanes, i) = (zero.lt(pairs).bits(), count % BATCH);
                    if lanes == 0 && has_solids >> cell & 1 == 0 {
                        if let Target::Shared(..) = target {
                            nothing.write(s, &group.starts::<S>(tile), tile.step, out);
                        }
                        continue;
                    }
                    (groups[i], open[i], candidates[i]) =
                        (group, lanes, self.gather(s, pairs, lanes));
                    if let Target::Instances(..) = target {
                        let (all, trees) = (cells.ray_lanes(s, group), candidates[i].trees);
                        (rays[i], closest[i].objects) =
                            self.local_rays(s, target, all, trees, lanes);
                    }
                    count += 1;
                }
            }
            for i in 0..count.min(BATCH) {
                let rays = match target {
                    Target::Shared(..) => cells.ray_lanes(s, groups[i]),
                    Target::Instances(..) => rays[i],
                };
                let Candidates { triangles, trusted, is_one, .. } = &candidates[i];
                if cells.is_any {
                    let filtered = Triangle::filter(s, &rays, triangles);
                    if open[i] & !filtered.hit.bits() == 0 {
                        let front = filtered.det.sign_bits();
                        closest[i].crossings = Crossings {
                            hit: open[i],
                            front,
                            t: filtered.t_high,
                            ..nothing.crossings
                        };
                        continue;
                    }
                }
                closest[i].crossings = if cells.is_parallel {
                    let found = Triangle::decide(s, &rays, triangles);
                    Crossings { hit: found.hit & !found.unsure, unsure: 0, ..found }
                } else if *is_one {
                    let first = triangles.each_ref().map(|field| field.to_array()[0]);
                    decide_clear(s, &rays, &Splat(&first), *trusted)
                } else {
                    decide_clear(s, &rays, triangles, *trusted)
                };
            }
            for (i, &group) in groups.iter().enumerate().take(count) {
                let Closest { crossings, objects, .. } = closest[i];
                let mut hits = open[i] & target.side().lanes(crossings.front);
                let (ids, bias) = (candidates[i].ids, s.splat(f32::from_bits(ID_BIAS)));
                let has_twin = bias.lt(ids & s.splat(f32::from_bits(TWIN_MASK | ID_BIAS))).bits();
                if has_twin & hits != 0 && !cells.is_any {
                    if let Target::Shared(..) = target {
                        rays[i] = cells.ray_lanes(s, group);
                    }
                    hits &=
                        !has_twin | vectorize!(s, is_firm(s, &rays[i], &candidates[i].triangles));
                }
                // Done in place, this becomes masked stores, which are slow on AMD's CPUs.
                let ids = ids & s.splat(f32::from_bits(ID_MASK | ID_BIAS));
                let closest = &mut Closest { crossings: crossings.only(s, hits), ids, objects };
                let open = open[i] & !self.proven(s, group, &closest.crossings);
                if open != 0 || has_solids >> group.cell & 1 != 0 {
                    doubted += open.count_ones() as usize;
                    let left = vectorize!(s, self.second_pass(s, target, group, open, closest));
                    loose.extend(
                        set_bits::<MAX_WIDTH>(left).map(|lane| group.ray::<S>(tile, lane) as u32),
                    );
                }
                match target {
                    Target::Shared(..) => {
                        closest.write(s, &group.starts::<S>(tile), tile.step, out)
                    }
                    Target::Instances(..) => closest.offer(s, group, tile, out),
                }
            }
            // Packets are better at ties everywhere, as on the edges of a grid.
            if left != 0 && 4 * doubted > 3 * written {
                return false;
            }
        }
        true
    }

    /// The bits of the rays whose hits on their candidates are their answers.
    #[inline(always)]
    fn proven<S: Simd>(&self, s: S, group: Group, crossings: &Crossings<S>) -> u32 {
        let cells = &self.buffers.cells;
        let second = cells.cells[group.cell].second.get(s, group.index);
        let others = second.max(s.splat(cells.left_out(group.cell)));
        let is_first = cells.is_after(s, group, others, crossings.t).bits();
        crossings.hit & if cells.is_any { S::ALL } else { is_first }
    }

    /// Looks up the candidates of some rays. Their slots lie in few vectors, each of which takes one
    /// permutation for a field.
    #[inline(always)]
    fn gather<S: Simd>(&self, s: S, pairs: S::F, mut lanes: u32) -> Candidates<S> {
        let (all, zero) = (&self.buffers.triangles, s.splat(0.0));
        let first = pairs.to_array()[0];
        let mut found = Candidates {
            triangles: [zero; Triangle::FIELDS],
            ids: zero,
            trees: zero,
            trusted: zero,
            is_one: pairs.eq(s.splat(first)).bits() == S::ALL,
        };
        if found.is_one {
            let slot = Pair(first.to_bits()).slot();
            for (field, row) in found.triangles.iter_mut().zip(&all.vertices) {
                *field = s.splat(row.at(slot));
            }
            found.ids = s.splat(all.ids.at(slot));
            found.trees = s.splat(all.trees.at(slot));
            found.trusted = s.splat(self.buffers.planes.trusted.at(slot));
            return found;
        }
        let slots = pairs.shift_right(Pair::CELL_BITS);
        let low_bits = ((S::WIDTH as u32) << Pair::CELL_BITS) - 1;
        let vectors = pairs & s.splat(f32::from_bits(!low_bits));
        let each = vectors.to_array();
        while lanes != 0 {
            let vector = each[lanes.trailing_zeros() as usize % S::WIDTH];
            let (first, within) = (Pair(vector.to_bits()).slot(), vectors.eq(s.splat(vector)));
            for (field, row) in found.triangles.iter_mut().zip(&all.vertices) {
                *field = within.select(row.get(s, first).permute(slots), *field);
            }
            found.ids = within.select(all.ids.get(s, first).permute(slots), found.ids);
            found.trees = within.select(all.trees.get(s, first).permute(slots), found.trees);
            let trusted = self.buffers.planes.trusted.get(s, first);
            found.trusted = within.select(trusted.permute(slots), found.trusted);
            lanes &= !within.bits();
        }
        found
    }

    /// Some rays, each in the frame of its own tree, and the bits of those trees' ids.
    #[inline(always)]
    fn local_rays<S: Simd>(
        &self,
        s: S,
        target: &Target<'_>,
        rays: RayLanes<S>,
        trees: S::F,
        mut lanes: u32,
    ) -> (RayLanes<S>, S::F) {
        let (each, mut all, mut objects) = (trees.to_array(), rays, s.splat(0.0));
        while lanes != 0 {
            let tree = each[lanes.trailing_zeros() as usize % S::WIDTH];
            let within = trees.eq(s.splat(tree));
            if let Some(local) = target.local(s, self.entered.get(tree as usize), rays) {
                all.origin = select(within, local.rays.origin, all.origin);
                all.direction = select(within, local.rays.direction, all.direction);
                objects = within.select(s.splat(f32::from_bits(local.object())), objects);
            }
            lanes &= !within.bits();
        }
        (all, objects)
    }
}

#[inline(always)]
fn select<M: Mask<Lanes: Copy>>(
    mask: M,
    yes: Vec3<M::Lanes>,
    no: Vec3<M::Lanes>,
) -> Vec3<M::Lanes> {
    Vec3::new(mask.select(yes.x, no.x), mask.select(yes.y, no.y), mask.select(yes.z, no.z))
}

impl<S: Simd> Closest<S> {
    /// Replaces a group's results. The columns that the query lacks are empty.
    #[inline(always)]
    fn write(&self, s: S, starts: &[usize], step: usize, out: &mut Output<'_>) {
        if out.hit.is_empty() {
            let ids = self.ids & s.splat(f32::from_bits(ID_MASK));
            let ids = s.mask(self.crossings.hit).select(ids, s.splat(f32::from_bits(INVALID_ID)));
            return out.set_lanes(s, starts, step, &self.crossings, ids);
        }
        for (octet, &start) in starts[..S::OCTETS].iter().enumerate() {
            out.set_hits(start, step, self.crossings.hit >> (octet * OCTET));
        }
    }

    /// Keeps the hits on instances that come before a group's results.
    #[inline(always)]
    fn offer(&self, s: S, group: Group, tile: &Region, out: &mut Output<'_>) {
        let (starts, Crossings { t, u, v, front, hit, .. }) =
            (group.starts::<S>(tile), self.crossings);
        let ends = out.end_lanes(s, &starts, tile.step);
        if (t.lt(ends) | ends.eq(s.splat(f32::INFINITY))).bits() == S::ALL {
            self.write(s, &starts, tile.step, out);
            let objects = s.mask(hit).select(self.objects, s.splat(f32::from_bits(INVALID_ID)));
            return out.set_objects(s, &starts, tile.step, objects);
        }
        let (t, u, v) = (t.to_array(), u.to_array(), v.to_array());
        let (ids, objects) = (self.ids.to_array(), self.objects.to_array());
        for lane in set_bits::<MAX_WIDTH>(hit).map(|lane| lane % S::WIDTH) {
            let crossing =
                Crossing { t: t[lane], uv: [u[lane], v[lane]], front: front >> lane & 1 != 0 };
            let (object, primitive) = (objects[lane].to_bits(), ids[lane].to_bits() & ID_MASK);
            let (ray, hit) = (group.ray::<S>(tile, lane), SceneHit { crossing, object, primitive });
            if out.hit.is_empty() {
                out.offer::<false>(ray, &hit)
            } else {
                out.offer::<true>(ray, &hit)
            }
        }
    }
}
