//! Close rays through the instances together. The groups that meet an instance go on as a packet in
//! its frame.

use super::task::Task;
use crate::ray::batch::{GROUPS, Masks, Outcome, Output, PACKET, Pause, Tile};
use crate::ray::packet::{Bundle, Ledger, Meeting, Packet, Visit};
use crate::scene::Instance;
use lanecast_core::{Crossing, SceneHit, paths::Path};
use lanecast_simd::{Lanes, MAX_WIDTH, Mask, Simd, Simd8, affine, set_bits, vectorize};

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
    /// Casts the tiles that make good packets, and replaces `loose` with the other rays. Some of
    /// their hits may have been offered.
    #[inline(always)]
    pub(crate) fn cast_tiles<S: Simd, const ANY: bool>(
        &self,
        s: S,
        outer: &mut Bundle,
        inner: &mut Packet,
        pause: &mut Pause,
        loose: &mut Vec<u32>,
        out: &mut Output<'_>,
    ) {
        let (instances, found) = (&self.scene.instances, &mut bytemuck::Zeroable::zeroed());
        self.part.in_tiles::<S>(
            instances.tree.bounds(),
            pause,
            loose,
            #[inline(always)]
            |tile, loose| {
                let mask = self.mask(tile.ray(0));
                if matches!(self.masks, Masks::Each(_))
                    && (0..tile.count).any(|ray| self.mask(tile.ray(ray)) != mask)
                {
                    return Outcome::GaveUp;
                }
                outer.load(
                    s,
                    tile.groups::<S>(),
                    instances.least_speed,
                    #[inline(always)]
                    |group| {
                        let (mut rays, starts) =
                            (self.part.lanes(s, tile, group), tile.group::<S>(group));
                        let ends = s.join(
                            #[inline(always)]
                            |i| s.eight().load(&out.ends::<ANY, _>(starts[i], tile.step)),
                        );
                        rays.t_max = ends.min(rays.t_max);
                        rays
                    },
                );
                let mut ledger = Ledger::new(tile.count);
                let got_through = outer.walk::<S, true>(
                    s,
                    instances.tree.view(),
                    instances.growth,
                    &mut ledger,
                    #[inline(always)]
                    |meeting| {
                        vectorize!(s, self.enter::<S, ANY>(s, meeting, inner, found, tile, out))
                    },
                );
                if !got_through {
                    return Outcome::GaveUp;
                }
                Path::InstancePacket.count();
                loose.extend(outer.irregular::<S>().map(|ray| tile.ray(ray) as u32));
                ledger.outcome()
            },
        )
    }

    /// Casts some groups of a tile in one instance, and offers their hits.
    #[inline(always)]
    fn enter<S: Simd, const ANY: bool>(
        &self,
        s: S,
        Meeting { link, groups, count, rays, ledger, .. }: Meeting<'_>,
        packet: &mut Packet,
        Found { t, id, uv, front, hit }: &mut Found,
        tile: Tile,
        out: &mut Output<'_>,
    ) -> Visit {
        let is_seen = |own: &Instance<'_>| own.object.mask & self.mask(tile.ray(0)) != 0;
        let Some(instance) = self.scene.instance_at(link).filter(is_seen) else {
            return Visit::Missed;
        };
        let (tree, mut each) = (instance.tree.tree.view(), set_bits::<GROUPS>(groups));
        ledger.instance(count);
        packet.bundle.load(
            s,
            groups.count_ones() as usize,
            0.0,
            #[inline(always)]
            |_| {
                let rays = rays.get(s, each.next().unwrap_or(0));
                match &instance.object.map {
                    Some(map) => affine::local_rays(s, map, &rays),
                    None => rays,
                }
            },
        );
        if packet.bundle.has_irregular() || !packet.cast::<S, ANY>(s, tree, ledger) {
            return Visit::GaveUp;
        } else if !packet.may_have_hit() {
            return Visit::Missed;
        }
        let mut own = Output { t, object: &mut [], id, uv, front, hit };
        packet.write::<S, ANY>(
            s,
            tree,
            Tile::run(groups.count_ones() as usize * S::WIDTH),
            &mut own,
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
}
