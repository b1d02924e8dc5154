//! The sizes of nodes and leaves, the links to them, and the bits of a stored id.

use lanecast_scalar::Kind;
use lanecast_simd::OCTET;

/// The most children of a node.
pub const ARITY: usize = 8;
/// The most primitives in a leaf.
pub const LEAF_SIZE: usize = 8;
// A node's children and a leaf's primitives are each tested in one octet.
const _: () = assert!(ARITY == OCTET && LEAF_SIZE == OCTET);

/// One cache line.
pub type Line = [f32; 16];
/// No path is longer, in the binary tree or in the wide tree that is collapsed from it.
pub const MAX_DEPTH: usize = 72;
/// Makes an id read as an ordinary `f32`: the spare lanes of a short row do arithmetic on it, and
/// some CPUs are slow on subnormals.
pub const ID_BIAS: u32 = 1 << 30;
/// The bits of an id. The three above them are for [`ESCAPE`] or, in a leaf of triangles, lead to a
/// [twin](super::twins).
pub(super) const ID_BITS: u32 = 27;
/// Selects the id from a stored one.
pub const ID_MASK: u32 = (1 << ID_BITS) - 1;
/// Selects the bits that lead to a triangle's twin.
pub const TWIN_MASK: u32 = 0b111 << ID_BITS;
/// Marks the id of a triangle that is [hidden](super::twins).
pub(super) const HIDDEN: u32 = 1 << 31;
/// The kind in a link that stands for this and all later ones. The leaf's ids then say which.
pub(super) const ESCAPE: u32 = 0b11;
const _: () = assert!(Kind::ALL.len() < ESCAPE as usize + 8);

/// Where a node or leaf is. From the top: 27 bits of line, 2 of kind, and 3 of a leaf's count less one.
///
/// The kind is zero for a node, and otherwise one more than the leaf's [`Kind`], up to [`ESCAPE`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Link(pub u32);

impl Link {
    /// The root, which is always a node.
    pub const ROOT: Self = Self(0);
    /// Neither a node nor a leaf: the bottom of every stack.
    pub const END: Self = Self(1);
    /// The tag of a link that holds an id in place of a line.
    const ITEM: u32 = 2;
    /// The most lines that links can address.
    pub const MAX_LINES: usize = 1 << 27;
    /// The bits below the line.
    pub const TAG: u32 = 0b11_111;

    /// The bits of the kind.
    pub(super) const KIND: u32 = 0b11_000;

    /// A link to the node that starts at a line.
    #[inline(always)]
    pub fn node(line: usize) -> Self {
        Self((line as u32) << 5)
    }

    /// A link to the leaf that starts at a line.
    #[inline(always)]
    pub fn leaf(line: usize, kind: Kind, count: usize) -> Self {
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

    /// Whether it leads to a node.
    #[inline(always)]
    pub fn is_node(self) -> bool {
        self.0 & Self::TAG == 0
    }

    /// Whether it leads to a leaf.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        self.0 & Self::KIND != 0
    }

    /// Whether it leads to a leaf of triangles.
    #[inline(always)]
    pub fn is_leaf_of_triangles(self) -> bool {
        self.0 & Self::KIND == Self::leaf(0, Kind::Triangles, 1).0
    }

    /// The first line of the node or leaf.
    #[inline(always)]
    pub fn line(self) -> usize {
        (self.0 >> 5) as usize
    }

    /// How many primitives a stored leaf has.
    #[inline(always)]
    pub fn count(self) -> usize {
        (self.0 & 0b111) as usize + 1
    }
}
