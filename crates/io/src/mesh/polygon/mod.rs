//! Splits concave faces.

mod sweep_line;

use earcut::Earcut;

use crate::error::{Result, refuse};
use crate::memory;

/// Ear clipping copes with faces that touch themselves, but its time grows with the square of the
/// corners or worse. Above this many, a sweep is tried first.
const SWEPT_CORNERS: usize = 256;
/// The most corners that ear clipping is given.
const MAX_CLIPPED_CORNERS: usize = 1 << 14;
/// The most memory that splitting takes for each corner.
const CORNER_BYTES: usize = 384;

/// Buffers that are reused from face to face.
#[derive(Default)]
pub(super) struct Splitter {
    earcut: Earcut<f64>,
    corners: Vec<u32>,
    points: Vec<[f64; 3]>,
    ears: Vec<u32>,
}

impl Splitter {
    /// Replaces a fan that folds over itself by as many triangles that cover just its polygon.
    pub(super) fn correct(
        &mut self,
        fan: &mut [[u32; 3]],
        position: impl Fn(u32) -> [f64; 3],
    ) -> Result<()> {
        if fan.len() > SWEPT_CORNERS {
            memory::check_room(fan.len(), CORNER_BYTES)?;
        }
        let Self { earcut, corners, points, ears } = self;
        corners.clear();
        corners.extend(&fan[0][..2]);
        corners.extend(fan.iter().map(|triangle| triangle[2]));
        let first = position(corners[0]);
        points.clear();
        points.extend(corners.iter().map(|&c| position(c)).map(|p| each(|k| p[k] - first[k])));

        let areas = || points[1..].windows(2).map(|pair| cross(pair[0], pair[1]));
        let normal = areas().fold([0.0; 3], |sum, area| each(|k| sum[k] + area[k]));
        let axis = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
        if areas().all(|area| area[axis] * normal[axis].signum() >= 0.0) {
            return Ok(());
        }

        let flat = points.iter().map(|p| [p[(axis + 1) % 3], p[(axis + 2) % 3]]);
        let anticlockwise = flat.clone().map(|[x, y]| [x * normal[axis].signum(), y]);
        if corners.len() > SWEPT_CORNERS
            && let Some(swept) = sweep_line::triangulate(anticlockwise)
        {
            *ears = swept;
        } else if corners.len() > MAX_CLIPPED_CORNERS {
            refuse!(
                "its {} corners are past the limit of {MAX_CLIPPED_CORNERS} for a face that touches \
                 or crosses itself; export triangles",
                corners.len()
            );
        } else {
            earcut.earcut(flat, &[], ears);
        }
        if ears.is_empty() {
            return Ok(());
        }
        // Corners that look repeated or collinear along the axis may be dropped. A neighbouring
        // face still has them, so slivers put them back and keep a closed mesh closed.
        let mut used = ears.clone();
        used.sort_unstable();
        used.dedup();
        let count = corners.len() as u32;
        used.push(used[0] + count);
        for gap in used.windows(2) {
            ears.extend((gap[0] + 1..gap[1]).flat_map(|c| [gap[0], c % count, (c + 1) % count]));
        }

        fan.fill([corners[0]; 3]);
        for (triangle, ear) in fan.iter_mut().zip(ears.as_chunks_mut::<3>().0) {
            // Corners in the polygon's order have the polygon's winding.
            ear.sort_unstable();
            *triangle = ear.map(|corner| corners[corner as usize]);
        }
        Ok(())
    }
}

fn each(component: impl Fn(usize) -> f64) -> [f64; 3] {
    std::array::from_fn(component)
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}
