//! 64 close rays through the instances together, as a packet in the frame of each.

use super::task::Task;
use crate::bvh::layout::TreeRef;
use crate::ray::batch::{Masks, Outcome, Output, PACKET, Tile};
use crate::ray::packet::{Packet, RayColumns, Span, groups};
use crate::walk::stack::Child;
use crate::walk::{beam::SlabTest, octant::Octant, visitor::walk};
use lanecast_core::{Crossing, INVALID_ID, SceneHit, Vec3, paths::Path};
use lanecast_simd::{FARTHEST_ORIGIN, Floats, Lanes, Mask, OCTET, Simd, Simd8, Vec3Lanes, affine};

/// Starting a packet costs about this many nodes.
const INSTANCE_WORK: usize = 20;
/// With half this much work, interleaving the rays would have been quicker.
const MOST_WORK: usize = 6000;

impl Task<'_> {
    /// Casts a tile. If it gives up, some hits may have been offered.
    #[inline(always)]
    pub(crate) fn cast_tile<S: Simd, const ANY: bool>(
        &self,
        s: S,
        packet: &mut Packet,
        tile: Tile,
        out: &mut Output<'_>,
    ) -> Outcome {
        let (mask, mut rays) = (self.mask(tile.ray(0)), bytemuck::Zeroable::zeroed());
        for group in 0..groups::<S>() {
            RayColumns::set(&mut rays, s, group, &self.part.lanes(s, tile, group));
        }
        let is_mixed = matches!(self.masks, Masks::Each(_))
            && (0..PACKET).any(|ray| self.mask(tile.ray(ray)) != mask);
        let Some(test) = self.enclose(s, &rays).filter(|_| !is_mixed) else {
            return Outcome::GaveUp;
        };
        let (mut work, mut outcome) = (0, Outcome::Cheap);
        let bound = shorten::<S, ANY>(s, &mut rays, out, tile);
        walk(
            s.eight(),
            self.instances.tree.view(),
            &test,
            bound,
            #[inline(always)]
            |Child { link, .. }| {
                let instance = &self.instances.list[link.item_id()];
                if instance.mask & mask == 0 {
                    return bound;
                }
                let tree = instance.geometry.tree.view();
                let own = packet.cast::<S, ANY>(
                    s,
                    tree,
                    #[inline(always)]
                    |group| match &instance.map {
                        Some(map) => affine::local_rays(s, map, &rays.get(s, group)),
                        None => rays.get(s, group),
                    },
                );
                work += INSTANCE_WORK + packet.work;
                if own == Outcome::GaveUp || work > MOST_WORK {
                    outcome = Outcome::GaveUp;
                    return f32::NEG_INFINITY;
                } else if own == Outcome::Costly || work > MOST_WORK / 2 {
                    outcome = Outcome::Costly;
                }
                if !packet.may_have_hit() {
                    return bound;
                }
                offer_hits::<S, ANY>(s, packet, tree, instance.object, tile, out);
                shorten::<S, ANY>(s, &mut rays, out, tile)
            },
        );
        if outcome != Outcome::GaveUp {
            Path::InstancePacket.count();
        }
        outcome
    }

    /// One walk for all the rays, if they are regular and of one octant.
    #[inline(always)]
    fn enclose<S: Simd>(&self, s: S, rays: &RayColumns) -> Option<SlabTest<S::Narrow>> {
        let [x, y, z] = rays.ray(0).direction().map(|x| x.to_bits() >> 31);
        let zeros = [x, y, z].map(|sign| f32::from_bits(sign << 31));
        let signs = s.splat3(zeros);
        let mut alike = S::ALL;
        for group in 0..groups::<S>() {
            let rays = &rays.get(s, group);
            let d = rays.direction;
            alike &= rays.regular(s).bits()
                & !((d.x ^ signs.x) | (d.y ^ signs.y) | (d.z ^ signs.z)).sign_bits();
            alike &= s.splat(self.instances.least_speed).le(d.norm_max()).bits();
        }
        let octant = x | y << 1 | z << 2;
        let mut slabs = Span::of(s, rays, 0, octant).slabs;
        let size = slabs.near_origin.norm_max().max(slabs.far_origin.norm_max()).to_array()[0];
        let margin = (self.instances.growth * f64::from(size)) as f32;
        // Enough more that the sums cannot round inwards.
        let room = s.eight().splat(margin + (margin + size) * f32::EPSILON);
        let signs = s.eight().splat3(zeros);
        let ahead = Vec3::new(room ^ signs.x, room ^ signs.y, room ^ signs.z);
        (slabs.near_origin, slabs.far_origin) =
            (slabs.near_origin + ahead, slabs.far_origin - ahead);
        (alike == S::ALL && margin <= FARTHEST_ORIGIN)
            .then_some(SlabTest { slabs, octant: Octant::new(octant) })
    }
}

/// Offers what a packet found in one instance.
#[inline(always)]
fn offer_hits<S: Simd, const ANY: bool>(
    s: S,
    packet: &mut Packet,
    tree: TreeRef<'_>,
    object: u32,
    tile: Tile,
    out: &mut Output<'_>,
) {
    let (mut t, mut id, mut uv) = ([0.0; PACKET], [0; PACKET], [[0.0; 2]; PACKET]);
    let (mut front, mut hit) = ([false; PACKET], [false; PACKET]);
    let (t, id, uv, front, hit) = (&mut t, &mut id, &mut uv, &mut front, &mut hit);
    let mut own = Output { t, object: &mut [], id, uv, front, hit };
    packet.write::<S, ANY>(s, tree, Tile::FIRST, &mut own);
    for ray in (0..PACKET).filter(|&ray| if ANY { hit[ray] } else { id[ray] != INVALID_ID }) {
        let crossing = Crossing { t: t[ray], uv: uv[ray], front: front[ray] };
        out.offer::<ANY>(tile.ray(ray), &SceneHit { crossing, object, primitive: id[ray] });
    }
}

/// Ends each ray at its best hit so far, and gives the farthest that any still looks.
#[inline(always)]
fn shorten<S: Simd, const ANY: bool>(
    s: S,
    rays: &mut RayColumns,
    out: &Output<'_>,
    tile: Tile,
) -> f32 {
    for group in 0..groups::<S>() {
        let starts = tile.group::<S>(group);
        let ends = s.join(
            #[inline(always)]
            |i| s.eight().load(&out.ends::<ANY, OCTET>(starts[i])),
        );
        rays.t_max.set(s, group, ends.min(rays.t_max.get(s, group)));
    }
    rays.farthest(s)
}
