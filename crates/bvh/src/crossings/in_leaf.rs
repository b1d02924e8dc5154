//! The exact crossings of one ray with some triangles of a leaf.

use crate::tree::{Link, TreeRef};
use lanecast_core::paths::Path;
use lanecast_core::{Crossing, Ray, TreeHit, Triangle};
use lanecast_scalar::Primitive;
use lanecast_simd::settle::settle;
use lanecast_simd::{Floats, RayLanes, Simd8, lanes_in};

/// Calls `found` with each hit in some lanes of a leaf of triangles. If `is_any`, one is enough, and
/// its values mean nothing.
#[inline(always)]
pub fn each_triangle<S: Simd8>(
    s: S,
    tree: TreeRef<'_>,
    link: Link,
    lanes: u32,
    ray: &Ray,
    is_any: bool,
    mut found: impl FnMut(TreeHit),
) {
    Path::Settle.count();
    let room = &mut None;
    let leaf = tree.leaf(link, room);
    let settled = settle(s, &RayLanes::splat(s, ray), &leaf, lanes, is_any);
    let (t, u, v) = (settled.t.to_array(), settled.u.to_array(), settled.v.to_array());
    for lane in lanes_in(settled.hit & tree.side().lanes(settled.front)) {
        let front = settled.front >> lane & 1 != 0;
        let crossing = Crossing { t: t[lane], uv: [u[lane], v[lane]], front };
        found(TreeHit { crossing, id: leaf.id(lane) });
        if is_any {
            return;
        }
    }
    for lane in lanes_in(settled.unsure) {
        if let Some(crossing) = leaf.shape::<Triangle>(lane).intersect(ray) {
            found(TreeHit { crossing, id: leaf.id(lane) });
        }
    }
}
