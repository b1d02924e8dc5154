//! 64 close rays through the instances together, as a packet in the frame of each.

use super::Task;
use super::outer::{BOX_TAG, Outer, box_id};
use crate::cast::packet::{Outcome, Packet};
use crate::cast::span::Span;
use crate::cast::{Masks, Output, Stack, TILE};
use crate::tree::Link;
use lanecast_core::{Crossing, Found, INVALID_ID, Vec3};
use lanecast_simd::slab::FARTHEST_ORIGIN;
use lanecast_simd::{ALL, Floats, LANES, Lanes, RayLanes, Simd, Vec3Lanes, affine};

/// Starting a packet costs about this many nodes.
const INSTANCE_WORK: usize = 20;
/// With half this much work, interleaving the rays would have been quicker.
const MOST_WORK: usize = 6000;

impl Task<'_> {
    /// Casts the tile that starts at ray `first`. If it gives up, some hits may have been offered.
    #[inline(always)]
    pub(super) fn cast_tile<S: Simd, const ANY: bool>(
        &self,
        s: S,
        (packet, stack): (&mut Packet<S>, &mut Stack),
        [first, row]: [usize; 2],
        out: &mut Output<'_>,
    ) -> Outcome {
        let place = |ray: usize| first + ray / LANES * row + ray % LANES;
        let (tree, mask) = (self.crowd.tree.view(), self.mask(first));
        let mut rays = [RayLanes::from_fields([s.splat(0.0); 8]); TILE];
        for (y, rays) in rays.iter_mut().enumerate() {
            *rays = self.part.source.lanes(s, self.part.rays.start + first + y * row);
        }
        let is_mixed = matches!(self.masks, Masks::Each(_))
            && (0..TILE * LANES).any(|ray| self.mask(place(ray)) != mask);
        let Some(mut outer) = self.enclose(s, &rays).filter(|_| !is_mixed) else {
            return Outcome::GaveUp;
        };
        outer.shorten(s, shorten::<S, ANY>(s, &mut rays, out, [first, row]), stack);

        let (mut link, mut work, mut is_dear) = (Link::ROOT, 0, false);
        while link != Link::END {
            work += 1;
            if work > MOST_WORK {
                return Outcome::GaveUp;
            } else if link.is_node() {
                link = outer.push(s, tree.node(link), outer.test(s, tree, link), stack);
                continue;
            } else if link.0 & Link::TAG >= BOX_TAG + LANES as u32 {
                link = outer.leaf(s, tree, link, stack);
                continue;
            }
            let instance = &self.crowd.list[box_id(tree, link)];
            if instance.mask & mask != 0 {
                let own = instance.mesh.tree.view();
                let outcome = packet.cast::<ANY>(
                    s,
                    own,
                    #[inline(always)]
                    |y| match &instance.map {
                        Some(map) => affine::local_rays(s, map, &rays[y]),
                        None => rays[y],
                    },
                );
                if outcome == Outcome::GaveUp {
                    return outcome;
                }
                work += INSTANCE_WORK + packet.work;
                is_dear |= outcome == Outcome::Dear;
                if packet.may_have_hit() {
                    const RAYS: usize = TILE * LANES;
                    let (mut t, mut id, mut uv) = ([0.0; RAYS], [0; RAYS], [[0.0; 2]; RAYS]);
                    let (mut front, mut hit) = ([false; RAYS], [false; RAYS]);
                    let (t, id, uv, front, hit) = (&mut t, &mut id, &mut uv, &mut front, &mut hit);
                    packet.write::<ANY>(
                        s,
                        own,
                        &mut Output { t, object: &mut [], id, uv, front, hit },
                        0,
                        LANES,
                    );
                    for ray in
                        (0..RAYS).filter(|&ray| if ANY { hit[ray] } else { id[ray] != INVALID_ID })
                    {
                        let crossing = Crossing { t: t[ray], uv: uv[ray], front: front[ray] };
                        out.offer::<ANY>(
                            place(ray),
                            instance.object,
                            &Found { crossing, id: id[ray] },
                        );
                    }
                    outer.shorten(s, shorten::<S, ANY>(s, &mut rays, out, [first, row]), stack);
                }
            }
            link = outer.pop(stack);
        }
        if is_dear || work > MOST_WORK / 2 { Outcome::Dear } else { Outcome::Cheap }
    }

    /// One walk for all the rays, if they are regular and of one octant.
    #[inline(always)]
    fn enclose<S: Simd>(&self, s: S, rays: &[RayLanes<S>; TILE]) -> Option<Outer<S>> {
        let [x, y, z] =
            [rays[0].direction.x.bits(), rays[0].direction.y.bits(), rays[0].direction.z.bits()];
        let signs = s.splat3([x, y, z].map(|bits| f32::from_bits(bits << 31)));
        let (mut span, mut alike) = (Span::new(s), ALL);
        for rays in rays {
            let d = rays.direction;
            alike &= rays.regular(s).bits()
                & !((d.x ^ signs.x) | (d.y ^ signs.y) | (d.z ^ signs.z)).bits();
            alike &= s.splat(self.crowd.least_speed).le(d.norm_max()).bits();
            span.include(rays, s.splat(0.0));
        }
        let octant = x & 1 | (y & 1) << 1 | (z & 1) << 2;
        let (mut slabs, _) = span.enclose(s, octant);
        let size = slabs.near_origin.norm_max().max(slabs.far_origin.norm_max()).to_array()[0];
        let margin = (self.crowd.growth * f64::from(size)) as f32;
        // Enough more that the sums cannot round inwards.
        let room = s.splat(margin + (margin + size) * f32::EPSILON);
        let ahead = Vec3::new(room ^ signs.x, room ^ signs.y, room ^ signs.z);
        (slabs.near_origin, slabs.far_origin) =
            (slabs.near_origin + ahead, slabs.far_origin - ahead);
        (alike == ALL && margin <= FARTHEST_ORIGIN).then_some(Outer::new(slabs, octant))
    }
}

/// Ends each ray at its best hit so far, and gives the farthest that any still looks.
#[inline(always)]
fn shorten<S: Simd, const ANY: bool>(
    s: S,
    rays: &mut [RayLanes<S>; TILE],
    out: &Output<'_>,
    [first, row]: [usize; 2],
) -> f32 {
    let mut farthest = s.splat(f32::NEG_INFINITY);
    for (y, rays) in rays.iter_mut().enumerate() {
        rays.t_max = s.load(&out.ends::<ANY, LANES>(first + y * row)).min(rays.t_max);
        farthest = rays.t_max.max(farthest);
    }
    farthest.greatest()
}
