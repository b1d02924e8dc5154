//! The culling loop that a program has before it takes a library.

use lanecast::{Aabb, Plane};

/// Tests the corner that is furthest along each normal, and stops at the first plane it is behind.
#[inline]
pub fn is_in_view(planes: &[Plane; 6], aabb: &Aabb) -> bool {
    planes.iter().all(|Plane { normal, offset }| {
        let term = |i: usize| normal[i] * if normal[i] >= 0.0 { aabb.max[i] } else { aabb.min[i] };
        term(0) + term(1) + term(2) + offset >= 0.0
    })
}

pub fn cull(planes: &[Plane; 6], boxes: &[Aabb], visible: &mut Vec<u32>) {
    visible.clear();
    for (index, aabb) in boxes.iter().enumerate() {
        if is_in_view(planes, aabb) {
            visible.push(index as u32);
        }
    }
}
