//! Rays that stay over one cell of a height field, as probes of the ground do. They need no tree.

use crate::batch::{Output, Part};
use lanecast_core::paths::Path;
use lanecast_core::{Aabb, TreeHit, Triangle};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::height_field::{CORNERS, HeightField};
use lanecast_simd::{Floats, Floats8, Kernel, Lanes, Mask, OCTET, RayLanes, Simd8, lanes_in};

/// The octets of rays whose samples are on their way from memory at once.
const AHEAD: usize = 8;
/// Covers the roundings of a step along a ray, and those of a reported `t`.
const PADDING: f32 = power_of_two(-19) as f32;

/// An octet of rays, and where they pass between the lowest and the highest sample.
#[derive(Clone, Copy)]
struct Crossed<S: Simd8> {
    rays: RayLanes<S>,
    /// For x and y, values below and above those of any hit.
    spans: [[S::F; 2]; 2],
    /// The column and the row of a cell that each may be over.
    cells: [[u32; OCTET]; 2],
    /// The bits of the regular rays whose spans are narrower than a cell.
    narrow: u32,
}

/// Casts the rays of `loose` that clearly hit or miss their one cell, and drops them from the list. It stops
/// at the first block that has no narrow ray.
#[inline(always)]
pub(crate) fn cast_steep<S: Simd8, const ANY: bool>(
    s: S,
    field: &HeightField,
    part: &Part<'_>,
    loose: &mut Vec<u32>,
    out: &mut Output<'_>,
) {
    let Some(bounds) = field.bounds() else { return };
    let (mut read, mut kept, mut block) = (0, 0, [None; AHEAD]);
    loop {
        let octets = loose[read..].as_chunks::<OCTET>().0;
        let mut narrow = 0;
        let count = octets.len().min(AHEAD);
        for (crossed, indices) in block.iter_mut().zip(octets) {
            let rays = RayLanes::from_rows(
                s,
                #[inline(always)]
                |_, lane| part.source.row(s, part.rays.start + indices[lane] as usize),
            );
            let octet = Crossed::new(s, field, &bounds, rays);
            (*crossed, narrow) = (Some((octet, *indices)), narrow | octet.narrow);
        }
        if narrow == 0 {
            loose.drain(kept..read);
            return;
        }
        Path::SteepRays.count();
        for slot in &block[..count] {
            let Some((crossed, indices)) = slot else { continue };
            for lane in lanes_in(S::ALL & !crossed.cast::<ANY>(s, field, indices, out)) {
                (loose[kept], kept) = (indices[lane], kept + 1);
            }
        }
        read += count * OCTET;
    }
}

impl<S: Simd8> Crossed<S> {
    #[inline(always)]
    fn new(s: S, field: &HeightField, bounds: &Aabb, rays: RayLanes<S>) -> Self {
        let origin = rays.origin.to_array();
        let direction = rays.direction.to_array();
        let bottom = (s.splat(bounds.min[2]) - origin[2]) / direction[2];
        let top = (s.splat(bounds.max[2]) - origin[2]) / direction[2];
        // A level ray is left with its whole range, or with a span that is not finite.
        let ends = [bottom.min(top).max(rays.t_min), bottom.max(top).min(rays.t_max)];
        let mut octet =
            Self { rays, spans: [ends; 2], cells: [[0; OCTET]; 2], narrow: rays.regular(s).bits() };
        for (axis, lines) in [field.xs(), field.ys()].into_iter().enumerate() {
            let a = ends[0] * direction[axis];
            let b = ends[1] * direction[axis];
            let tiny = s.splat(f32::MIN_POSITIVE);
            let padding = (a.abs() + b.abs())
                .mul_add(s.splat(PADDING), direction[axis].abs().mul_add(tiny, tiny));
            // The last sum rounds, but never past a grid line.
            let [low, high] =
                [origin[axis] + (a.min(b) - padding), origin[axis] + (a.max(b) + padding)];
            let last = lines.len() - 1;
            let scale = s.splat(last as f32 / (lines[last] - lines[0]));
            let cell =
                ((low - s.splat(lines[0])) * scale).max(s.splat(0.0)).min(s.splat(last as f32));
            (octet.spans[axis], octet.cells[axis]) = ([low, high], cell.to_integers());
            octet.cells[axis].iter_mut().for_each(|cell| *cell = (*cell).min(last as u32 - 1));
            octet.narrow &= ((high - low) * scale).lt(s.splat(1.0)).bits();
        }
        for lane in lanes_in(octet.narrow) {
            let [row, column] = octet.cell(lane);
            let columns = field.xs().len();
            let first = field.heights().as_ptr().wrapping_add(row * columns + column);
            s.prefetch(first);
            s.prefetch(first.wrapping_add(columns));
        }
        octet
    }

    #[inline(always)]
    fn cell(&self, lane: usize) -> [usize; 2] {
        [self.cells[1][lane] as usize, self.cells[0][lane] as usize]
    }

    /// Writes the results that are clear, and returns the bits of their lanes.
    #[inline(always)]
    fn cast<const ANY: bool>(
        &self,
        s: S,
        field: &HeightField,
        indices: &[u32; OCTET],
        out: &mut Output<'_>,
    ) -> u32 {
        if self.narrow == 0 {
            return 0;
        }
        let mut rows = [s.splat(0.0); OCTET];
        for (lane, row) in rows.iter_mut().enumerate() {
            *row = s.load(&bytemuck::cast(field.numbers(self.cell(lane))));
        }
        let [left, right, near, far, z00, z01, z10, z11] = S::F::transpose(rows);
        let xs = [left, right];
        let ys = [near, far];
        let zs = [[z00, z01], [z10, z11]];
        let [x, y] = self.spans;
        let inside =
            (left.lt(x[0]) & x[1].lt(right) & near.lt(y[0]) & y[1].lt(far)).bits() & self.narrow;
        let mut triangles = [[left; Triangle::FIELDS]; 2];
        for (fields, corners) in triangles.iter_mut().zip(CORNERS) {
            for (corner, [i, j]) in fields.as_chunks_mut().0.iter_mut().zip(corners) {
                *corner = [xs[j], ys[i], zs[i][j]];
            }
        }
        // The filter is sure of nothing about a hole.
        let [mut hit, other] = triangles;
        let first = Triangle::filter(s, &self.rays, &hit);
        let second = Triangle::filter(s, &self.rays, &other);
        let hits = ((first.hit & second.miss) | (second.hit & first.miss)).bits() & inside;
        let misses = (first.miss & second.miss).bits() & inside;
        for lane in lanes_in(misses) {
            out.set::<ANY>(indices[lane] as usize, &TreeHit::MISS);
        }
        for (field, other) in hit.iter_mut().zip(other) {
            *field = second.hit.select(other, *field);
        }
        let all = Triangle::decide_sure(s, &self.rays, &hit);

        for lane in lanes_in(hits) {
            let id = field.index(self.cell(lane), second.hit.bits() as usize >> lane & 1) as u32;
            out.set::<ANY>(indices[lane] as usize, &TreeHit { crossing: all.get(lane), id });
        }
        hits | misses
    }
}
