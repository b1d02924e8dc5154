//! Pairs of a ray and a triangle, which wait until there are enough to decide in lanes.

use lanecast_core::paths::Path;
use lanecast_core::{Ray, TreeHit, Triangle};
use lanecast_scalar::Primitive;
use lanecast_simd::settle::settle;
use lanecast_simd::{Crossings, Kernel, MAX_WIDTH, OCTET, RayLanes, Rows, Simd, Simd8};
use lanecast_simd::{first_lanes, set_bits};

/// Fewer open pairs than this are mostly near misses, which are quicker one by one.
const FEWEST_OPEN: u32 = 4;

#[derive(Clone, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Pending {
    rays: [Ray; MAX_WIDTH],
    /// A row for each field.
    triangles: [f32; Triangle::FIELDS * MAX_WIDTH],
    ids: [u32; MAX_WIDTH],
    /// The rays' places, in the output or in a packet.
    indices: [usize; MAX_WIDTH],
    pub count: usize,
}

impl Pending {
    /// Adds one, and returns whether that fills a vector.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, index: usize, ray: &Ray, triangle: &Triangle, id: u32) -> bool {
        let lane = self.count % S::WIDTH;
        (self.rays[lane], self.ids[lane], self.indices[lane]) = (*ray, id, index);
        Rows::write(&mut self.triangles, MAX_WIDTH, lane, triangle);
        self.count += 1;
        self.count == S::WIDTH
    }

    /// Decides pairs that the filter was sure of. Calls `found` with each ray's place and its hit.
    #[inline(always)]
    pub fn flush_sure<S: Simd>(&mut self, s: S, mut found: impl FnMut(usize, &TreeHit)) {
        let all = Triangle::decide_sure(s, &self.rays(s), &self.triangles());

        for lane in 0..std::mem::take(&mut self.count).min(S::WIDTH) {
            found(self.indices[lane], &TreeHit { crossing: all.get(lane), id: self.ids[lane] });
        }
    }

    /// Decides pairs that the filter was not sure of, which may miss.
    #[inline(always)]
    pub fn flush_unsure<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        mut found: impl FnMut(usize, &TreeHit),
    ) {
        Path::Gather.count();
        let wanted = first_lanes(std::mem::take(&mut self.count));
        let all = match wanted.count_ones() {
            ..FEWEST_OPEN => Crossings { unsure: wanted, ..Crossings::misses(s) },
            _ => settle(s, &self.rays(s), &self.triangles(), wanted, ANY),
        };

        for lane in set_bits::<MAX_WIDTH>(all.hit) {
            found(self.indices[lane], &TreeHit { crossing: all.get(lane), id: self.ids[lane] });
        }
        for lane in set_bits::<MAX_WIDTH>(all.unsure) {
            let triangle: Triangle = self.triangles().shape(lane);
            if let Some(crossing) = triangle.intersect(&self.rays[lane]) {
                found(self.indices[lane], &TreeHit { crossing, id: self.ids[lane] });
            }
        }
    }

    #[inline(always)]
    fn rays<S: Simd>(&self, s: S) -> RayLanes<S> {
        RayLanes::from_rows(
            s,
            #[inline(always)]
            |octet, lane| s.eight().load(bytemuck::cast_ref(&self.rays[octet * OCTET + lane])),
        )
    }

    #[inline(always)]
    fn triangles(&self) -> Rows<'_> {
        Rows { words: &self.triangles, count: MAX_WIDTH }
    }
}
