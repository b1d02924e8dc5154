//! Setting aside, in lanes, the rays that pass the whole tree by.

use super::output::Output;
use super::tiles::Part;
use lanecast_bvh::boxes::{unclamped, union};
use lanecast_bvh::tree::Tree;
use lanecast_core::{Aabb, TreeHit};
use lanecast_simd::slab::meet_box;
use lanecast_simd::{MAX_WIDTH, Mask, OCTET, RayLanes, Simd, set_bits};

impl Part<'_> {
    /// Gives a miss to each regular ray of `loose` that misses the tree's box, and drops it from
    /// the list. This is done only for a sensor that stands outside.
    #[inline(always)]
    pub(crate) fn drop_outside_rays<S: Simd, const ANY: bool>(
        &self,
        s: S,
        tree: &Tree,
        loose: &mut Vec<u32>,
        out: &mut Output<'_>,
    ) {
        let (Some(bounds), Some(&first)) = (tree.bounds, loose.first()) else { return };
        let origin = self.ray(first as usize).origin();
        if union(&bounds, &Aabb::new(origin, origin)) == bounds {
            return;
        }
        let (bounds, whole, mut kept) = (unclamped(&bounds), loose.len() / S::WIDTH * S::WIDTH, 0);
        for start in (0..whole).step_by(S::WIDTH) {
            let mut indices = [0; MAX_WIDTH];
            indices[..S::WIDTH].copy_from_slice(&loose[start..][..S::WIDTH]);
            let rays = RayLanes::from_rows(
                s,
                #[inline(always)]
                |octet, lane| {
                    self.source
                        .row(s.eight(), self.rays.start + indices[octet * OCTET + lane] as usize)
                },
            );
            let passers = rays.regular(s).and_not(meet_box(s, &rays, &bounds)).bits();
            for lane in set_bits::<MAX_WIDTH>(passers) {
                out.set::<ANY>(indices[lane] as usize, &TreeHit::MISS);
            }
            for lane in set_bits::<MAX_WIDTH>(S::ALL & !passers) {
                (loose[kept], kept) = (indices[lane], kept + 1);
            }
        }
        loose.drain(kept..whole);
    }
}
