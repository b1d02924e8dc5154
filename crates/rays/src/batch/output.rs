//! Where a batch's results go.

use super::region::Region;
use lanecast_core::{INVALID_ID, SceneHit, TreeHit};
use lanecast_simd::{Crossings, Floats, Floats8, OCTET, Simd, Simd8};
use std::ops::Range;

/// Columns with an entry for each ray. One that is not wanted is empty.
#[derive(Default)]
pub struct Output<'a> {
    /// The `t` of the closest hit.
    pub t: &'a mut [f32],
    /// Its object. Until that is written, `id` is the primitive's id in its tree.
    pub object: &'a mut [u32],
    /// Its primitive.
    pub id: &'a mut [u32],
    /// Its weights.
    pub uv: &'a mut [[f32; 2]],
    /// Its side.
    pub front: &'a mut [bool],
    /// The result of an any-hit query.
    pub hit: &'a mut [bool],
}

impl Output<'_> {
    /// Writes one ray's result.
    #[inline(always)]
    pub fn set<const ANY: bool>(&mut self, index: usize, found: &TreeHit) {
        if ANY {
            return write(self.hit, index, [found.is_hit()]);
        }
        write(self.t, index, [found.crossing.t]);
        write(self.id, index, [found.id]);
        write(self.uv, index, [found.crossing.uv]);
        write(self.front, index, [found.crossing.front]);
    }

    /// The entries of some of the rays.
    #[inline]
    pub(crate) fn slice(&mut self, rays: Range<usize>) -> Output<'_> {
        fn part<'a, T>(column: &'a mut [T], rays: &Range<usize>) -> &'a mut [T] {
            column.get_mut(rays.clone()).unwrap_or_default()
        }
        let (t, object, id) = (part(self.t, &rays), part(self.object, &rays), part(self.id, &rays));
        let (uv, front, hit) =
            (part(self.uv, &rays), part(self.front, &rays), part(self.hit, &rays));
        Output { t, object, id, uv, front, hit }
    }

    /// Makes every ray a miss.
    pub fn clear(&mut self) {
        self.t.fill(f32::INFINITY);
        self.object.fill(INVALID_ID);
        self.id.fill(INVALID_ID);
        self.uv.fill([0.0; 2]);
        self.front.fill(false);
        self.hit.fill(false);
    }

    /// Makes the rays of a region misses. Its rows or its columns are runs of rays.
    #[inline(always)]
    pub(crate) fn clear_region(&mut self, region: &Region) {
        let Region { first, step, stride, columns, rows } = *region;
        let (runs, step, length) =
            if step == 1 { (rows, stride, columns) } else { (columns, step, rows) };
        for start in (0..runs).map(|run| first + run * step) {
            // Objects are named later.
            Output { object: &mut [], ..self.slice(start..start + length) }.clear();
        }
    }

    /// Writes one ray's hit, if that comes before the one that it has.
    #[inline(always)]
    pub fn offer<const ANY: bool>(&mut self, index: usize, hit: &SceneHit) {
        if ANY {
            write(self.hit, index, [true]);
        } else if (hit.crossing.t, hit.object, hit.primitive)
            < (self.t[index], self.object[index], self.id[index])
        {
            self.replace::<ANY>(index, hit);
        }
    }

    /// Writes one ray's hit.
    #[inline(always)]
    pub fn replace<const ANY: bool>(&mut self, index: usize, hit: &SceneHit) {
        if ANY {
            return write(self.hit, index, [true]);
        }
        self.set::<ANY>(index, &TreeHit { crossing: hit.crossing, id: hit.primitive });
        write(self.object, index, [hit.object]);
    }

    /// For every `step`th ray from one on, the `t` past which no hit could change its result.
    #[inline(always)]
    pub fn ends<const ANY: bool, const N: usize>(&self, first: usize, step: usize) -> [f32; N] {
        let mut ends = [f32::INFINITY; N];
        for (i, end) in ends.iter_mut().enumerate() {
            if !ANY {
                *end = self.t[first + i * step];
            } else if self.hit[first + i * step] {
                *end = f32::NEG_INFINITY;
            }
        }
        ends
    }

    /// The same for a vector of rays, whose octets begin at `starts`.
    #[inline(always)]
    pub(crate) fn end_lanes<S: Simd>(&self, s: S, starts: &[usize], step: usize) -> S::F {
        s.join(
            #[inline(always)]
            |i| match (self.hit.is_empty(), step) {
                (true, 1) => s.eight().load_from(&self.t[starts[i]..]),
                (true, _) => s.eight().load(&self.ends::<false, _>(starts[i], step)),
                (false, _) => s.eight().load(&self.ends::<true, _>(starts[i], step)),
            },
        )
    }

    /// Writes the objects of such a vector.
    #[inline(always)]
    pub(crate) fn set_objects<S: Simd>(&mut self, s: S, starts: &[usize], step: usize, ids: S::F) {
        for (i, &index) in starts[..S::OCTETS].iter().enumerate() {
            spread(self.object, index, step, s.octet(ids, i).to_bits());
        }
    }

    /// Writes the closest hits of a vector of rays. Each octet goes to every `step`th entry, from its own in
    /// `starts` on.
    #[inline(always)]
    pub(crate) fn set_lanes<S: Simd>(
        &mut self,
        s: S,
        starts: &[usize],
        step: usize,
        crossings: &Crossings<S>,
        ids: S::F,
    ) {
        for (i, &index) in starts[..S::OCTETS].iter().enumerate() {
            spread(self.t, index, step, s.octet(crossings.t, i).to_array());
            spread(self.id, index, step, s.octet(ids, i).to_bits());
            let (u, v) = (s.octet(crossings.u, i).to_array(), s.octet(crossings.v, i).to_array());
            spread(self.uv, index, step, std::array::from_fn(|lane| [u[lane], v[lane]]));
            spread(self.front, index, step, lanecast_simd::flags(crossings.front >> (OCTET * i)));
            self.prefetch(s, index + 4 * OCTET);
        }
    }

    /// Starts to load the entries of a later packet, which would otherwise stall its stores.
    #[inline(always)]
    fn prefetch<S: Simd>(&self, s: S, index: usize) {
        s.prefetch(self.t.as_ptr().wrapping_add(index.min(self.t.len())));
        s.prefetch(self.id.as_ptr().wrapping_add(index.min(self.id.len())));
        s.prefetch(self.uv.as_ptr().wrapping_add(index.min(self.uv.len())));
    }

    /// Writes which of eight rays, `step` apart, hit anything.
    #[inline(always)]
    pub(crate) fn set_hits(&mut self, index: usize, step: usize, bits: u32) {
        spread(self.hit, index, step, lanecast_simd::flags(bits));
    }
}

#[inline(always)]
fn write<T: Copy, const N: usize>(column: &mut [T], index: usize, values: [T; N]) {
    if let Some(entries) = column.get_mut(index..index + N) {
        entries.copy_from_slice(&values);
    }
}

#[inline(always)]
fn spread<T: Copy>(column: &mut [T], index: usize, step: usize, values: [T; OCTET]) {
    if step == 1 {
        write(column, index, values);
    } else if !column.is_empty() {
        for (i, value) in values.into_iter().enumerate() {
            column[index + i * step] = value;
        }
    }
}
