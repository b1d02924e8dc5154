//! Where a batch's results go.

use lanecast_core::{INVALID_ID, SceneHit, TreeHit};
use lanecast_simd::{Crossings, Floats, Floats8, OCTET, Simd};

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

    /// Makes every ray a miss.
    pub fn clear(&mut self) {
        self.t.fill(f32::INFINITY);
        self.object.fill(INVALID_ID);
        self.id.fill(INVALID_ID);
        self.uv.fill([0.0; 2]);
        self.front.fill(false);
        self.hit.fill(false);
    }

    /// Writes one ray's hit, if that comes before the one that it has.
    #[inline(always)]
    pub fn offer<const ANY: bool>(&mut self, index: usize, hit: &SceneHit) {
        if ANY {
            write(self.hit, index, [true]);
        } else if (hit.crossing.t, hit.object, hit.primitive)
            < (self.t[index], self.object[index], self.id[index])
        {
            self.set::<ANY>(index, &TreeHit { crossing: hit.crossing, id: hit.primitive });
            write(self.object, index, [hit.object]);
        }
    }

    /// For some rays in a row, the `t` past which no hit could change their results.
    #[inline(always)]
    pub fn ends<const ANY: bool, const N: usize>(&self, index: usize) -> [f32; N] {
        let mut ends = [f32::INFINITY; N];
        if ANY {
            for (end, &hit) in ends.iter_mut().zip(&self.hit[index..index + N]) {
                *end = if hit { f32::NEG_INFINITY } else { *end };
            }
        } else {
            ends.copy_from_slice(&self.t[index..index + N]);
        }
        ends
    }

    /// Writes the closest hits of a vector of rays. Each octet goes to its entry in `starts`.
    #[inline(always)]
    pub(crate) fn set_lanes<S: Simd>(
        &mut self,
        s: S,
        starts: &[usize],
        crossings: &Crossings<S>,
        ids: S::F,
    ) {
        for (i, &index) in starts[..S::OCTETS].iter().enumerate() {
            write(self.t, index, s.octet(crossings.t, i).to_array());
            write(self.id, index, s.octet(ids, i).to_bits());
            let (u, v) = (s.octet(crossings.u, i).to_array(), s.octet(crossings.v, i).to_array());
            write::<_, OCTET>(self.uv, index, std::array::from_fn(|lane| [u[lane], v[lane]]));
            write(self.front, index, lanecast_simd::flags(crossings.front >> (OCTET * i)));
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

    /// Writes which of eight rays in a row hit anything.
    #[inline(always)]
    pub(crate) fn set_hits(&mut self, index: usize, bits: u32) {
        write(self.hit, index, lanecast_simd::flags(bits));
    }
}

#[inline(always)]
fn write<T: Copy, const N: usize>(column: &mut [T], index: usize, values: [T; N]) {
    if let Some(entries) = column.get_mut(index..index + N) {
        entries.copy_from_slice(&values);
    }
}
