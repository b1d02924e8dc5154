//! Close rays through the instances together. The groups that meet an instance go on as a packet in
//! its frame.

use super::seams::near_in_packet;
use super::task::Task;
use crate::batch::{Backoff, GROUPS, Outcome, Output, PACKET, Region, Tile};
use crate::packet::{NodeHit, Packet, PacketCost, PacketRays, Visit};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::{Instance, PlacedTree};
use lanecast_bvh::seams::Margin;
use lanecast_core::paths::Path;
use lanecast_core::{Crossing, SceneHit};
use lanecast_simd::{Lanes, MAX_WIDTH, Mask, OCTET, Simd, affine, set_bits, vectorize};

/// What a packet found in one instance.
#[derive(bytemuck::Zeroable)]
struct Found {
    t: [f32; PACKET],
    id: [u32; PACKET],
    uv: [[f32; 2]; PACKET],
    front: [bool; PACKET],
    hit: [bool; PACKET],
}

impl Task<'_> {
    /// Casts the tiles of some regions that make good packets, and adds the other rays to `loose`. Some of
    /// their hits may have been offered.
    #[inline(always)]
    pub(crate) fn cast_tiles<S: Simd, const ANY: bool>(
        &self,
        s: S,
        regions: &[Region],
        (outer, inner): (&mut PacketRays, &mut Packet),
        pause: &mut Backoff,
        loose: &mut Vec<u32>,
        out: &mut Output<'_>,
    ) {
        let (instances, found) = (&self.scene.instances, &mut bytemuck::Zeroable::zeroed());
        self.part.in_tiles::<S>(
            regions,
            instances.tree.bounds(),
            pause,
            loose,
            #[inline(always)]
            |tile, loose| {
                let filter = self.common_filter((0..tile.count).map(|ray| tile.ray(ray)));
                outer.load(
                    s,
                    tile.groups::<S>(),
                    instances.min_speed,
                    #[inline(always)]
                    |group| {
                        let (mut rays, starts) =
                            (self.part.lanes(s, tile, group), tile.group::<S>(group));
                        rays.t_max = out.end_lanes(s, &starts, tile.step).min(rays.t_max);
                        rays
                    },
                );
                let mut cost = PacketCost::new(tile.count);
                // It is `dyn`, so that closest and any hits share one copy of the walk.
                let enter: &mut dyn FnMut(NodeHit<'_>) -> Visit = &mut |meeting| {
                    vectorize!(
                        s,
                        self.enter::<S, ANY>(s, meeting, inner, found, (tile, filter), out)
                    )
                };
                let (tree, growth) = (instances.tree.view(), instances.growth);
                let got_through = outer.walk::<S, true>(s, tree, growth, &mut cost, enter);
                if !got_through {
                    return Outcome::GaveUp;
                }
                Path::InstancePacket.count();
                loose.extend(outer.irregular::<S>().map(|ray| tile.ray(ray) as u32));
                cost.outcome()
            },
        )
    }

    /// Casts some groups of a tile in one instance, and offers their hits. The tile comes with its
    /// filter, if all its rays have the same.
    #[inline(always)]
    fn enter<S: Simd, const ANY: bool>(
        &self,
        s: S,
        NodeHit { link, groups, count, rays, cost, .. }: NodeHit<'_>,
        packet: &mut Packet,
        Found { t, id, uv, front, hit }: &mut Found,
        (tile, filter): (Tile, Option<Filter>),
        out: &mut Output<'_>,
    ) -> Visit {
        let is_seen =
            |instance: &Instance<'_>| filter.is_none_or(|filter| filter.sees(instance.object));
        let Some(instance) = self.scene.instance_at(link).filter(is_seen) else {
            return Visit::Missed;
        };
        let placed = instance.placed(self.filters.common.side);
        let (tree, mut each) = (placed.view(), set_bits::<GROUPS>(groups));
        cost.add_instance(count);
        packet.bundle.load(
            s,
            groups.count_ones() as usize,
            0.0,
            #[inline(always)]
            |_| {
                let group = each.next().unwrap_or(0);
                let mut rays = rays.get(s, group);
                if filter.is_none() {
                    let (starts, mut blind) = (tile.group::<S>(group), 0);
                    for lane in 0..S::WIDTH {
                        let ray_filter =
                            self.filter(starts[lane / OCTET] + lane % OCTET * tile.step);
                        blind |= u32::from(!ray_filter.sees(instance.object)) << lane;
                    }
                    rays.t_max = s.mask(blind).select(s.splat(f32::NEG_INFINITY), rays.t_max);
                }
                match &instance.object.map {
                    Some(map) => affine::local_rays(s, map, &rays),
                    None => rays,
                }
            },
        );
        if packet.bundle.has_irregular() {
            return Visit::GaveUp;
        } else if placed.seams.is_some() {
            self.cross_seams::<S, ANY>(s, &placed, &packet.bundle, (tile, groups), out);
        }
        if !packet.cast::<S, ANY>(s, tree, cost) {
            return Visit::GaveUp;
        } else if !packet.may_have_hit() {
            return Visit::Missed;
        }
        let mut instance_out = Output { t, object: &mut [], id, uv, front, hit };
        packet.write::<S, ANY>(
            s,
            tree,
            Tile::run(groups.count_ones() as usize * S::WIDTH),
            &mut instance_out,
        );
        for (first, group) in (0..).step_by(S::WIDTH).zip(set_bits::<GROUPS>(groups)) {
            let bits = match ANY {
                true => hit[first..][..S::WIDTH]
                    .iter()
                    .rev()
                    .fold(0, |bits, &hit| bits << 1 | u32::from(hit)),
                false => s.load_from(&t[first..]).lt(s.splat(f32::INFINITY)).bits(),
            };
            let ends = if ANY { s.splat(f32::NEG_INFINITY) } else { s.load_from(&t[first..]) };
            let t_max = rays.t_max.get(s, group);
            rays.t_max.set(s, group, s.mask(bits).select(ends, t_max));
            for lane in set_bits::<MAX_WIDTH>(bits) {
                let i = (first + lane) % PACKET;
                let crossing = Crossing { t: t[i], uv: uv[i], front: front[i] };
                let hit = SceneHit { crossing, object: instance.id, primitive: id[i] };
                out.offer::<ANY>(tile.ray(group * S::WIDTH + lane), &hit);
            }
        }
        Visit::Shortened
    }

    /// Offers the crossings that some groups of a tile make at an instance's seams. The bundle has those
    /// groups in its frame.
    #[inline(never)]
    fn cross_seams<S: Simd, const ANY: bool>(
        &self,
        s: S,
        placed: &PlacedTree<'_>,
        bundle: &PacketRays,
        (tile, groups): (Tile, u32),
        out: &mut Output<'_>,
    ) {
        let (Some(seams), Some(map)) = (placed.seams, placed.map) else { return };
        let Some(bounds) = placed.geometry.tree.bounds() else { return };
        let found = &mut |group: usize, lane: usize| {
            let group = set_bits::<GROUPS>(groups).nth(group).unwrap_or(0);
            let index = tile.ray(group * S::WIDTH + lane);
            let ray = self.part.ray(index);
            let (rays, offer) =
                ([&ray, &map.local_ray(&ray)], &mut |hit| out.offer::<ANY>(index, &hit));
            self.scene.cross_seams(self.isa, placed, rays, self.filter(index), offer);
        };
        vectorize!(s, near_in_packet(s, (seams, Margin::new(map, bounds)), &bundle.rays, found));
    }
}
