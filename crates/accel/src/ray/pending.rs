//! The candidates of rays that have ended. They wait until there are enough to decide in lanes.

use crate::ray::batch::Output;
use lanecast_core::{Crossing, Ray, TreeHit, Triangle};
use lanecast_simd::{Floats, Kernel, MAX_WIDTH, OCTET, RayLanes, Rows, Simd, Simd8};

#[derive(Clone, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(super) struct Pending {
    rays: [Ray; MAX_WIDTH],
    /// A row for each field.
    triangles: [f32; Triangle::FIELDS * MAX_WIDTH],
    ids: [u32; MAX_WIDTH],
    /// The places in the output.
    indices: [usize; MAX_WIDTH],
    count: usize,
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

    /// Decides them all, and writes their results.
    #[inline(always)]
    pub fn flush<S: Simd>(&mut self, s: S, out: &mut Output<'_>) {
        let rays = RayLanes::from_rows(
            s,
            #[inline(always)]
            |octet, lane| s.eight().load(bytemuck::cast_ref(&self.rays[octet * OCTET + lane])),
        );
        let found =
            Triangle::decide_sure(s, &rays, &Rows { words: &self.triangles, count: MAX_WIDTH });
        let (t, u, v) = (found.t.to_array(), found.u.to_array(), found.v.to_array());
        for lane in 0..std::mem::take(&mut self.count).min(S::WIDTH) {
            let crossing = Crossing {
                t: t[lane],
                uv: [u[lane], v[lane]],
                front: found.front >> lane & 1 != 0,
            };
            out.set::<false>(self.indices[lane], &TreeHit { crossing, id: self.ids[lane] });
        }
    }
}
