//! Writing, in lanes, a leaf whose triangles are all of one mesh.

use super::link::{LEAF_SIZE, Line};
use lanecast_core::Triangle;
use lanecast_simd::{Floats, Floats8, Kernel, Simd8};

/// The fields of some faces, from a mesh's coordinates. None if there is no such face, or if a vertex is too
/// near the end to load as a vector.
#[inline(always)]
pub(super) fn gather<S: Simd8>(
    s: S,
    (numbers, faces): (&[f32], &[[u32; 3]]),
    count: usize,
    index: impl Fn(usize) -> u32,
) -> Option<[S::F; Triangle::FIELDS]> {
    let mut each = [[0; 3]; LEAF_SIZE];
    for (lane, face) in each.iter_mut().enumerate() {
        // The spare lanes repeat the last triangle.
        *face = *faces.get(index(lane.min(count - 1)) as usize)?;
    }
    let mut rows = [s.splat(0.0); Triangle::FIELDS];
    for corner in 0..3 {
        let mut vertices = [s.splat(0.0); LEAF_SIZE];
        for (vertex, face) in vertices.iter_mut().zip(&each) {
            let first = 3 * face[corner] as usize;
            *vertex = s.load_from(numbers.get(first..first + S::WIDTH)?);
        }
        let [x, y, z, ..] = S::F::transpose(vertices);
        (rows[3 * corner], rows[3 * corner + 1], rows[3 * corner + 2]) = (x, y, z);
    }
    Some(rows)
}

/// Writes the first `count` lanes of the ids, as they are stored, and of the fields.
#[inline(always)]
pub(super) fn write<F: Floats8>(
    lines: &mut [Line],
    count: usize,
    ids: &[f32; LEAF_SIZE],
    rows: [F; Triangle::FIELDS],
) {
    // Each row is written whole, and the next overwrites its spare lanes.
    let words = lines.as_flattened_mut();
    words[..LEAF_SIZE].copy_from_slice(ids);
    for (field, row) in rows.into_iter().enumerate() {
        match &mut words[(field + 1) * count..] {
            rest if rest.len() >= LEAF_SIZE => row.store(rest),
            rest => rest[..count].copy_from_slice(&row.to_array()[..count]),
        }
    }
}
