//! The stack of a ray in a wavefront. Unlike that of a walk, it needs no branch to pop.

use lanecast_bvh::tree::{ARITY, Link, MAX_DEPTH};
use lanecast_bvh::walk::Children;
use lanecast_simd::{Floats8, Lanes, Mask, OCTET, Simd8};

/// A power of two, so that masking an index proves it to be in bounds.
const CAPACITY: usize = 512;
// Each level leaves at most seven siblings behind, so an index never really wraps.
const _: () = assert!((ARITY - 1) * MAX_DEPTH + 2 < CAPACITY);

/// The storage. Its user keeps the index of the top, so that it can stay in a register.
#[derive(Clone)]
#[repr(align(64))]
pub(crate) struct RayStack {
    /// Index 0 always holds [`Link::END`], so a pop needs no branch.
    links: [f32; CAPACITY + OCTET],
    /// No hit in a subtree comes before this.
    entries: [f32; CAPACITY + OCTET],
}

impl RayStack {
    pub const NEW: Self = Self {
        links: [f32::from_bits(Link::END.0); CAPACITY + OCTET],
        entries: [0.0; CAPACITY + OCTET],
    };

    #[inline(always)]
    pub fn link(&self, index: usize) -> Link {
        Link(self.links[index % CAPACITY].to_bits())
    }

    /// Writes all eight lanes above `top`; the caller then counts those that it means.
    #[inline(always)]
    pub fn write_links(&mut self, top: usize, links: impl Floats8) {
        self.links[top % CAPACITY + 1..][..OCTET].copy_from_slice(&links.to_array());
    }

    /// Stacks children above `top`, and returns the new top.
    #[inline(always)]
    pub fn push(&mut self, top: usize, children: Children<impl Floats8>) -> usize {
        self.write_links(top, children.links);
        self.write_entries(top, children.entries);
        top + children.count
    }

    #[inline(always)]
    fn write_entries(&mut self, top: usize, entries: impl Floats8) {
        self.entries[top % CAPACITY + 1..][..OCTET].copy_from_slice(&entries.to_array());
    }

    /// Drops the subtrees that begin after `t_max`, and returns the new top. One that begins at
    /// `t_max` stays, as it may win a tie.
    #[inline(always)]
    pub fn cull<S: Simd8>(&mut self, s: S, top: usize, t_max: f32) -> usize {
        let (mut read, mut kept) = (0, 0);
        loop {
            let links = s.load(&self.links[read % CAPACITY + 1..].as_chunks().0[0]);
            let entries = s.load(&self.entries[read % CAPACITY + 1..].as_chunks().0[0]);
            let keep = entries.le(s.splat(t_max)).bits() & ((1 << (top - read).min(OCTET)) - 1);
            self.write_links(kept, s.compress(links, keep));
            self.write_entries(kept, s.compress(entries, keep));
            kept += keep.count_ones() as usize;
            read += OCTET;
            if read >= top {
                return kept;
            }
        }
    }
}
