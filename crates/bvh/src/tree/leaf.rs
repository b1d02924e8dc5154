//! A leaf's primitives, as packed rows.

use super::leaf_filter::LeafFilter;
use super::link::{ESCAPE, ID_BIAS, ID_BITS, ID_MASK, LEAF_SIZE, Line, Link, TWIN_MASK};
use super::twins;
use crate::filter::Side;
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::{Fields, Kernel, Lanes, Rows, Simd8, first_lanes, lanes_in};

/// Primitives of one kind: a row of ids, then a row for each field, with no padding between.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    pub(super) words: &'a [f32],
    pub(super) count: usize,
    pub(super) link: Link,
    pub(super) leaf_filter: LeafFilter<'a>,
}

impl<'a> Leaf<'a> {
    /// How many lines a reader takes, whatever the count.
    pub const MAX_LINES: usize = {
        let (mut most, mut i) = (0, 0);
        while i < Kind::ALL.len() {
            let lines = Self::lines(Kind::ALL[i], LEAF_SIZE);
            (most, i) = (if lines > most { lines } else { most }, i + 1);
        }
        most
    };

    /// How many lines a leaf of `count` primitives takes.
    #[inline]
    pub const fn lines(kind: Kind, count: usize) -> usize {
        let fields = with_kind!(kind, |Shape| Shape::FIELDS);
        ((1 + fields) * count * size_of::<f32>()).div_ceil(size_of::<Line>())
    }

    /// Writes one primitive of a leaf that holds `count`, with the id that [`Leaf::marked`] gave.
    #[inline(always)]
    pub fn write(words: &mut [f32], count: usize, lane: usize, id: u32, shape: &impl Kernel) {
        words[lane] = f32::from_bits(id);
        Rows::write(&mut words[count..], count, lane, shape);
    }

    /// An id as a leaf of this kind stores it.
    #[inline(always)]
    pub fn marked(id: u32, kind: Kind) -> u32 {
        id | ID_BIAS | (kind as u32 + 1).saturating_sub(ESCAPE) << ID_BITS
    }

    /// The kind of the leaf's primitives.
    #[inline(always)]
    pub fn kind(&self) -> Kind {
        let escaped = || ESCAPE + (self.words[0].to_bits() >> ID_BITS & 0b111);
        match self.link.0 >> 3 & 0b11 {
            0 | 1 => Kind::ALL[0],
            2 => Kind::ALL[1],
            _ => Kind::ALL[(escaped() as usize - 1).min(Kind::ALL.len() - 1)],
        }
    }

    /// How many primitives it has.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    /// The bits of the lanes in use.
    #[inline(always)]
    pub fn used(&self) -> u32 {
        let all = first_lanes(self.count);
        if self.leaf_filter.skips_nothing() {
            return all;
        }
        all & !self.leaf_filter.skipped_lanes(&self.words.as_chunks().0[0], self.count)
    }

    /// The id of the primitive in a lane.
    #[inline(always)]
    pub fn id(&self, lane: usize) -> u32 {
        self.words[lane].to_bits() & ID_MASK
    }

    /// The bits of the lanes that a closest or any hit looks at.
    #[inline(always)]
    pub fn visible<S: Simd8>(&self, s: S) -> u32 {
        let (all, hidden) = (first_lanes(self.count), s.load(&self.biased_ids()).sign_bits());
        if self.leaf_filter.skips_nothing() {
            return all & !hidden;
        }
        // A copy shows again if the face that hides it may not pass.
        let used = self.used();
        if used == all && self.leaf_filter.side() == Side::Both { all & !hidden } else { used }
    }

    /// Whether a triangle hides a copy whose `t` may round the other way.
    #[inline(always)]
    pub fn has_twin(&self, lane: usize) -> bool {
        self.words[lane].to_bits() & TWIN_MASK != 0
    }

    /// The bits of some triangles, and of all their twins.
    #[inline(always)]
    pub fn with_twins(&self, lanes: u32) -> u32 {
        let mut all = lanes;
        for mut lane in lanes_in(lanes) {
            while self.has_twin(lane) {
                lane = twins::next(self.words[lane].to_bits(), lane);
                all |= self.used() & 1 << lane;
            }
        }
        all
    }

    /// The row of ids as it is stored, with [`ID_BIAS`] and the marks.
    #[inline(always)]
    pub fn biased_ids(&self) -> [f32; LEAF_SIZE] {
        self.words.as_chunks().0[0]
    }

    /// The primitive in a lane.
    #[inline(always)]
    pub fn shape<K: Kernel>(&self, lane: usize) -> K {
        self.rows().shape(lane)
    }

    /// The rows of its primitives' fields.
    #[inline(always)]
    pub fn rows(&self) -> Rows<'a> {
        Rows { words: &self.words[self.count..], count: self.count }
    }
}

impl<S: Simd8> Fields<S> for Leaf<'_> {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        Rows { words: self.words, count: self.count }.field(s, index + 1)
    }
}
