//! A part of space, and the boxes in it.

use lanecast_core::Aabb;
use lanecast_simd::Simd8;

/// How many members ahead a pass asks for a box.
pub(super) const LOOK_AHEAD: usize = 32;

/// The boxes that reach into a part of space.
#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    /// A pair belongs to the one cell that holds the low corner of its intersection.
    pub low: [f32; 3],
    pub members: [&'a [u32]; 2],
}

/// Each member, with one that comes a little later.
#[inline(always)]
pub(super) fn with_look_ahead(members: &[u32]) -> impl Iterator<Item = (u32, u32)> {
    members
        .iter()
        .enumerate()
        .map(|(i, &member)| (member, *members.get(i + LOOK_AHEAD).unwrap_or(&member)))
}

/// Starts to load a box, which may lie across two lines.
#[inline(always)]
pub(super) fn prefetch<S: Simd8>(s: S, boxes: &[Aabb], index: u32) {
    let first = boxes.as_ptr().wrapping_add(index as usize).cast::<f32>();
    s.prefetch(first);
    s.prefetch(first.wrapping_add(5));
}
