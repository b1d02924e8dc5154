//! The layout of the 8-wide tree: one array of cache lines, holding nodes and leaves depth first.

use super::filter::Side;
use super::sieve::Sieve;
use super::twins;
use crate::support::pages::Pages;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::{
    Fields, Floats, Kernel, Lanes, Mask, OCTET, Portable, Rows, Simd, Simd8, first_lanes, lanes_in,
};

/// The most children of a node.
pub(crate) const ARITY: usize = 8;
/// The most primitives in a leaf.
pub(crate) const LEAF_SIZE: usize = 8;
// A node's children and a leaf's primitives are each tested in one octet.
const _: () = assert!(ARITY == OCTET && LEAF_SIZE == OCTET);

/// One cache line.
pub(crate) type Line = [f32; 16];

/// The tree ends with this many unused lines, so that readers can take a fixed amount.
pub(crate) const SPARE_LINES: usize = Leaf::MAX_LINES;

/// No path is longer, in the binary tree or in the wide tree that is collapsed from it.
pub(crate) const MAX_DEPTH: usize = 72;

/// A tree over primitives that have bounds.
pub struct Tree {
    pub(crate) lines: Pages<Line>,
    pub(crate) bounds: Option<Aabb>,
}

impl Tree {
    /// The box around everything in the tree, unless it is empty.
    pub fn bounds(&self) -> Option<Aabb> {
        self.bounds
    }

    /// The memory that the tree takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lines)
    }

    /// How many nodes a tree with no leaves has.
    pub(super) fn node_count(&self) -> usize {
        (self.lines.len() - SPARE_LINES) / Node::LINES
    }

    /// Notes what [`TreeRef::flats_are_triangles`] says, in the last spare line.
    pub(super) fn note_flats(&mut self, are_triangles: bool) {
        let last = self.lines.len() - 1;
        self.lines[last][0] = are_triangles.into();
    }

    #[inline]
    pub(crate) fn view(&self) -> TreeRef<'_> {
        TreeRef::new(&self.lines)
    }
}

/// A borrowed tree as a query sees it, small enough to stay in registers.
#[derive(Clone, Copy)]
pub(crate) struct TreeRef<'a>(&'a [Line], Sieve<'a>);

impl<'a> TreeRef<'a> {
    /// A tree that has no leaves needs no spare lines.
    #[inline(always)]
    pub fn new(lines: &'a [Line]) -> Self {
        Self(lines, Sieve::OPEN)
    }

    #[inline(always)]
    pub fn through(self, sieve: Sieve<'a>) -> Self {
        Self(self.0, sieve)
    }

    #[inline(always)]
    pub fn side(self) -> Side {
        self.1.side()
    }

    /// Whether the query is known to see nothing under a node.
    #[inline(always)]
    pub fn skips_node(self, link: Link) -> bool {
        self.1.skips_node(link)
    }

    #[inline(always)]
    pub fn node(self, link: Link) -> &'a Node {
        bytemuck::cast_ref(&self.0[link.line()..link.line() + Node::LINES].as_chunks::<4>().0[0])
    }

    /// Starts to load a node or leaf.
    #[inline(always)]
    pub fn prefetch<S: Simd8>(self, s: S, link: Link) {
        prefetch(s, self.address(link));
    }

    #[inline(always)]
    pub fn leaf(self, link: Link) -> Leaf<'a> {
        let words = self.0[link.line()..link.line() + Leaf::MAX_LINES].as_flattened();
        Leaf { words, count: link.count(), link, sieve: self.1 }
    }

    /// Whether every primitive with a flat box is known to be a triangle.
    #[inline(always)]
    pub fn flats_are_triangles(self) -> bool {
        self.0.last().is_some_and(|line| line[0] != 0.0)
    }

    #[inline(always)]
    pub fn address(self, link: Link) -> *const Line {
        self.0.as_ptr().wrapping_byte_add(2 * (link.0 & !Link::TAG) as usize)
    }
}

/// Starts to load the node or leaf at an address.
#[inline(always)]
pub(crate) fn prefetch<S: Simd8>(s: S, first: *const Line) {
    for line in 0..Leaf::MAX_LINES {
        s.prefetch(first.wrapping_add(line));
    }
}

/// Where a node or leaf is. From the top: 27 bits of line, 2 of kind, and 3 of a leaf's count less one.
///
/// The kind is zero for a node, and otherwise one more than the leaf's [`Kind`], up to [`ESCAPE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Link(pub u32);

impl Link {
    pub const ROOT: Self = Self(0);
    /// Neither a node nor a leaf: the bottom of every stack.
    pub const END: Self = Self(1);
    /// The tag of a link that holds an id in place of a line.
    const ITEM: u32 = 2;
    pub const MAX_LINES: usize = 1 << 27;
    /// The bits below the line.
    pub const TAG: u32 = 0b11_111;

    #[inline(always)]
    pub fn node(line: usize) -> Self {
        Self((line as u32) << 5)
    }

    #[inline(always)]
    pub(crate) fn leaf(line: usize, kind: Kind, count: usize) -> Self {
        Self((line as u32) << 5 | (kind as u32 + 1).min(ESCAPE) << 3 | (count as u32 - 1))
    }

    /// One box by itself, which needs no leaf.
    #[inline(always)]
    pub fn item(id: u32) -> Self {
        Self(id << 5 | Self::ITEM)
    }

    /// The id that [`Link::item`] was given.
    #[inline(always)]
    pub fn item_id(self) -> usize {
        self.line()
    }

    #[inline(always)]
    pub fn is_node(self) -> bool {
        self.0 & Self::TAG == 0
    }

    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & 0b11_000 != 0
    }

    #[inline(always)]
    pub fn line(self) -> usize {
        (self.0 >> 5) as usize
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        (self.0 & 0b111) as usize + 1
    }
}

/// Eight children, one in each lane. An unused lane has an inverted box, which no ray meets.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    /// For each axis, the low faces and then the high faces.
    pub faces: [[[f32; ARITY]; 2]; 3],
    /// The bits of each child's [`Link`].
    pub links: [f32; ARITY],
    /// For each octant, four bits of lane `i` name the child that is `i`th from the back, as in
    /// Fuetterling and others, "Accelerated Single Ray Tracing for Wide Vector Units" (2017).
    pub order: [f32; ARITY],
}

impl Node {
    pub const LINES: usize = size_of::<Self>() / size_of::<Line>();
    /// With no children, and the lanes in order for every octant.
    pub const EMPTY: Self = {
        let (mut order, mut lane) = ([0.0; ARITY], 0);
        while lane < ARITY {
            (order[lane], lane) = (f32::from_bits(0x1111_1111 * lane as u32), lane + 1);
        }
        let faces = [[[f32::INFINITY; ARITY], [f32::NEG_INFINITY; ARITY]]; 3];
        Self { faces, links: [f32::from_bits(Link::END.0); ARITY], order }
    };

    #[inline(always)]
    pub fn link(&self, lane: usize) -> Link {
        Link(self.links[lane].to_bits())
    }

    /// Replaces one child.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, link: Link, bounds: &Aabb) {
        self.links[lane] = f32::from_bits(link.0);
        for (axis, [low, high]) in self.faces.iter_mut().enumerate() {
            (low[lane], high[lane]) = (bounds.min[axis], bounds.max[axis]);
        }
    }

    /// The box around all its children.
    #[inline]
    pub fn whole(&self) -> Aabb {
        self.without(ARITY)
    }

    /// The box around all but one.
    #[inline]
    pub fn without(&self, lane: usize) -> Aabb {
        let (s, mut all) = (Portable, Aabb::new([0.0; 3], [0.0; 3]));
        let (left_out, far) = (s.mask(1 << lane & Portable::ALL), s.splat(f32::INFINITY));
        for (axis, [low, high]) in self.faces.iter().enumerate() {
            all.min[axis] = left_out.select(far, s.load(low)).least();
            all.max[axis] = left_out.select(-far, s.load(high)).greatest();
        }
        all
    }

    /// The lowest and highest corners of the children's boxes.
    #[inline(always)]
    pub fn boxes<S: Simd8>(&self, s: S) -> [Vec3<S::F>; 2] {
        let [x, y, z] = &self.faces;
        [
            Vec3::new(s.load(&x[0]), s.load(&y[0]), s.load(&z[0])),
            Vec3::new(s.load(&x[1]), s.load(&y[1]), s.load(&z[1])),
        ]
    }

    /// One child's box.
    #[inline(always)]
    pub fn bounds(&self, lane: usize) -> Aabb {
        let [x, y, z] = &self.faces;
        Aabb::new([x[0][lane], y[0][lane], z[0][lane]], [x[1][lane], y[1][lane], z[1][lane]])
    }
}

/// Primitives of one kind: a row of ids, then a row for each field, with no padding between.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    words: &'a [f32],
    count: usize,
    link: Link,
    sieve: Sieve<'a>,
}

/// Makes an id read as an ordinary `f32`: the spare lanes of a short row do arithmetic on it, and
/// some CPUs are slow on subnormals.
pub(crate) const ID_BIAS: u32 = 1 << 30;
/// The bits of an id. The three above them are for [`ESCAPE`] or, in a leaf of triangles, lead to a
/// [twin](twins).
pub(super) const ID_BITS: u32 = 27;
pub(crate) const ID_MASK: u32 = (1 << ID_BITS) - 1;
pub(crate) const TWIN_MASK: u32 = 0b111 << ID_BITS;
/// Marks the id of a triangle that is [hidden](twins).
pub(super) const HIDDEN: u32 = 1 << 31;
/// The kind in a link that stands for this and all later ones. The leaf's ids then say which.
const ESCAPE: u32 = 0b11;
const _: () = assert!(Kind::ALL.len() < ESCAPE as usize + 8);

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

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        let escaped = || ESCAPE + (self.words[0].to_bits() >> ID_BITS & 0b111);
        match self.link.0 >> 3 & 0b11 {
            0 | 1 => Kind::ALL[0],
            2 => Kind::ALL[1],
            _ => Kind::ALL[(escaped() as usize - 1).min(Kind::ALL.len() - 1)],
        }
    }

    /// The bits of the lanes in use.
    #[inline(always)]
    pub fn used(&self) -> u32 {
        let all = first_lanes(self.count);
        if self.sieve.is_open() {
            return all;
        }
        all & !self.sieve.skipped_lanes(&self.words.as_chunks().0[0], self.count)
    }

    #[inline(always)]
    pub fn id(&self, lane: usize) -> u32 {
        self.words[lane].to_bits() & ID_MASK
    }

    /// The bits of the lanes that a closest or any hit looks at.
    #[inline(always)]
    pub fn visible<S: Simd8>(&self, s: S) -> u32 {
        let (all, hidden) = (first_lanes(self.count), s.load(&self.biased_ids()).sign_bits());
        if self.sieve.is_open() {
            return all & !hidden;
        }
        // A copy shows again if the face that hides it may not pass.
        let used = self.used();
        if used == all && self.sieve.side() == Side::Both { all & !hidden } else { used }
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

    #[inline(always)]
    pub fn biased_ids(&self) -> [f32; LEAF_SIZE] {
        self.words.as_chunks().0[0]
    }

    #[inline(always)]
    pub fn shape<K: Kernel>(&self, lane: usize) -> K {
        self.rows().shape(lane)
    }

    #[inline(always)]
    fn rows(&self) -> Rows<'a> {
        Rows { words: &self.words[self.count..], count: self.count }
    }
}

impl<S: Simd8> Fields<S> for Leaf<'_> {
    #[inline(always)]
    fn field(&self, s: S, index: usize) -> S::F {
        Rows { words: self.words, count: self.count }.field(s, index + 1)
    }
}
