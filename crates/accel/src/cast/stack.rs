//! The subtrees that a ray or packet has yet to visit, nearest on top.

use crate::tree::{Link, MAX_DEPTH};
use lanecast_simd::{Floats, LANES, Lanes, Simd};

/// A power of two, so that masking an index proves it to be in bounds.
const CAPACITY: usize = 512;
// Each level leaves at most seven siblings behind, so an index never really wraps.
const _: () = assert!((LANES - 1) * MAX_DEPTH + 2 < CAPACITY);

/// The storage. Its user keeps the index of the top, so that it can stay in a register.
#[derive(Clone)]
#[repr(align(64))]
pub struct Stack {
    /// Index 0 always holds [`Link::END`], so a pop needs no branch.
    links: [f32; CAPACITY + LANES],
    /// No hit in a subtree comes before this.
    entries: [f32; CAPACITY + LANES],
}

impl Stack {
    pub const NEW: Self = Self {
        links: [f32::from_bits(Link::END.0); CAPACITY + LANES],
        entries: [0.0; CAPACITY + LANES],
    };

    #[inline(always)]
    pub fn link(&self, index: usize) -> Link {
        Link(self.links[index % CAPACITY].to_bits())
    }

    #[inline(always)]
    pub fn entry(&self, index: usize) -> f32 {
        self.entries[index % CAPACITY]
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, link: Link, entry: f32) {
        (self.links[index % CAPACITY], self.entries[index % CAPACITY]) =
            (f32::from_bits(link.0), entry);
    }

    /// Writes all eight lanes above `top`; the caller then counts those that it means.
    #[inline(always)]
    pub fn write_links(&mut self, top: usize, links: impl Floats) {
        self.links[top % CAPACITY + 1..][..LANES].copy_from_slice(&links.to_array());
    }

    /// As [`Stack::write_links`].
    #[inline(always)]
    pub fn write_entries(&mut self, top: usize, entries: impl Floats) {
        self.entries[top % CAPACITY + 1..][..LANES].copy_from_slice(&entries.to_array());
    }

    /// Drops the subtrees that begin after `t_max`, and returns the new top. One that begins at
    /// `t_max` stays, as it may win a tie.
    #[inline(always)]
    pub fn cull<S: Simd>(&mut self, s: S, top: usize, t_max: f32) -> usize {
        let (mut read, mut kept) = (0, 0);
        loop {
            let links = s.load(&self.links[read % CAPACITY + 1..].as_chunks().0[0]);
            let entries = s.load(&self.entries[read % CAPACITY + 1..].as_chunks().0[0]);
            let keep = entries.le(s.splat(t_max)).bits() & ((1 << (top - read).min(LANES)) - 1);
            self.write_links(kept, links.compress(keep));
            self.write_entries(kept, entries.compress(keep));
            kept += keep.count_ones() as usize;
            read += LANES;
            if read >= top {
                return kept;
            }
        }
    }
}
