//! The layout of the 8-wide tree: one array of cache lines, holding nodes and leaves depth first.

use super::leaf::Leaf;
use super::leaf_filter::LeafFilter;
use super::link::{LEAF_SIZE, Line, Link};
use super::node::Node;
use super::patches::{LeafRoom, LeafRows, NodeRoom, Patches};
use crate::collections::huge_pages::HugePages;
use crate::collections::spares::Spares;
use crate::filter::Side;
use lanecast_core::Aabb;
use lanecast_scalar::height_field::HeightField;
use lanecast_simd::Simd8;
use std::sync::Arc;

/// The tree ends with this many unused lines, so that readers can take a fixed amount.
pub(crate) const SPARE_LINES: usize = Leaf::MAX_LINES;

/// A tree over primitives that have bounds.
pub struct Tree {
    pub(crate) lines: HugePages<Line>,
    /// None if the tree is empty.
    pub bounds: Option<Aabb>,
    /// False if each primitive is whole in its leaf's box.
    pub(super) may_have_splits: bool,
    /// If it was refitted, where its lines go when it is dropped. Fresh pages would take as long as
    /// the next refit does.
    pub(super) spares: Option<Arc<Spares<HugePages<Line>>>>,
    /// For a height field.
    pub(super) patches: Option<Box<Patches>>,
}

impl Drop for Tree {
    fn drop(&mut self) {
        if let Some(spares) = &self.spares {
            spares.give(std::mem::take(&mut self.lines));
        }
    }
}

impl Tree {
    /// The box around everything in the tree, unless it is empty.
    #[inline]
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
        let last = self.view().0.len() - 1;
        self.lines[last][0] = are_triangles.into();
    }

    /// The height field that it is the tree of, if any.
    #[inline]
    pub fn height_field(&self) -> Option<&HeightField> {
        self.patches.as_ref().map(|patches| &*patches.field)
    }

    /// Borrows the tree for a query that skips nothing.
    #[inline(always)]
    pub fn view(&self) -> TreeRef<'_> {
        match &self.patches {
            None => TreeRef::new(&self.lines),
            Some(patches) => {
                TreeRef(&self.lines[..patches.first_line], LeafFilter::NONE, Some(self))
            }
        }
    }
}

/// A borrowed tree as a query sees it, small enough to stay in registers: the lines that are stored
/// whole, the filter, and the tree itself if it has [`Patches`].
#[derive(Clone, Copy)]
pub struct TreeRef<'a>(&'a [Line], LeafFilter<'a>, Option<&'a Tree>);

impl<'a> TreeRef<'a> {
    /// A tree that has no leaves needs no spare lines.
    #[inline(always)]
    pub fn new(lines: &'a [Line]) -> Self {
        Self(lines, LeafFilter::NONE, None)
    }

    /// The same tree, seen through a filter.
    #[inline(always)]
    pub fn through(self, leaf_filter: LeafFilter<'a>) -> Self {
        Self(self.0, leaf_filter, self.2)
    }

    /// The side of each face that the query takes.
    #[inline(always)]
    pub fn side(self) -> Side {
        self.1.side()
    }

    /// Whether the query takes both sides of every primitive.
    #[inline(always)]
    pub fn skips_nothing(self) -> bool {
        self.1.skips_nothing()
    }

    /// Whether the query is known to see nothing under a node.
    #[inline(always)]
    pub fn skips_node(self, link: Link) -> bool {
        self.1.skips_node(link)
    }

    /// The node that a link leads to. If it is not stored, it is made in `room`.
    #[inline(always)]
    pub fn node<'r>(self, link: Link, room: &'r mut NodeRoom) -> &'r Node
    where
        'a: 'r,
    {
        match self.0.get(link.line()..link.line() + Node::LINES) {
            Some(lines) => bytemuck::cast_ref(&lines.as_chunks::<4>().0[0]),
            None => make_node(self.patches(), link, room),
        }
    }

    /// Whether it is a height field's tree.
    #[inline(always)]
    pub fn has_patches(self) -> bool {
        self.2.is_some()
    }

    /// The same tree, which must have none. A loop that reads this one has no code for them.
    #[inline(always)]
    pub fn without_patches(self) -> Self {
        Self(self.0, self.1, None)
    }

    /// Whether a link leads to a patch, or to one of its leaves.
    #[inline(always)]
    pub fn is_made(self, link: Link) -> bool {
        link.line() >= self.0.len()
    }

    /// The patches, and all the lines.
    #[inline(always)]
    fn patches(self) -> (&'a Patches, &'a [Line]) {
        let both = self.2.and_then(|tree| Some((tree.patches.as_deref()?, &*tree.lines)));
        both.expect("only a link to a patch leads past the stored lines")
    }

    /// Makes the node of a patch, with no call.
    #[inline(always)]
    pub fn patch<S: Simd8>(self, s: S, link: Link) -> Node {
        let (patches, lines) = self.patches();
        patches.make_node(s, link, &lines[link.line()])
    }

    /// Makes a leaf of a patch with no call, unless it lacks a triangle.
    #[inline(always)]
    pub fn whole_leaf<S: Simd8>(self, s: S, link: Link) -> Option<LeafRows> {
        self.patches().0.whole_leaf(s, link)
    }

    /// [`node`](Self::node), in a tree that is not a height field's.
    #[inline(always)]
    pub fn stored_node(self, link: Link) -> &'a Node {
        bytemuck::cast_ref(&self.0[link.line()..link.line() + Node::LINES].as_chunks::<4>().0[0])
    }

    /// Starts to load a node or leaf.
    #[inline(always)]
    pub fn prefetch<S: Simd8>(self, s: S, link: Link) {
        let first = self.0.as_ptr().wrapping_byte_add(2 * (link.0 & !Link::TAG) as usize);
        if self.has_patches() {
            // A patch is one line, and its neighbours would only wait in the queue for memory.
            let step = usize::from(!self.is_made(link));
            return (0..Node::LINES).for_each(|line| s.prefetch(first.wrapping_add(line * step)));
        }
        for line in 0..Leaf::MAX_LINES {
            s.prefetch(first.wrapping_add(line));
        }
    }

    /// The leaf that a link leads to. If it is not stored, it is made in `room`.
    #[inline(always)]
    pub fn leaf<'r>(self, link: Link, room: &'r mut LeafRoom) -> Leaf<'r>
    where
        'a: 'r,
    {
        let (words, count) = match self.0.get(link.line()..link.line() + Leaf::MAX_LINES) {
            Some(lines) => (lines.as_flattened(), link.count()),
            None => {
                let (words, count) = make_leaf(self.patches().0, link, room);
                // Known lengths spare the reader its checks.
                (
                    &words[..Leaf::MAX_LINES * size_of::<Line>() / size_of::<f32>()],
                    (count - 1) % LEAF_SIZE + 1,
                )
            }
        };
        Leaf { words, count, link, leaf_filter: self.1 }
    }

    /// [`leaf`](Self::leaf), in a tree that is not a height field's.
    #[inline(always)]
    pub fn stored_leaf(self, link: Link) -> Leaf<'a> {
        let words = self.0[link.line()..link.line() + Leaf::MAX_LINES].as_flattened();
        Leaf { words, count: link.count(), link, leaf_filter: self.1 }
    }

    /// Whether every primitive with a flat box is known to be a triangle.
    #[inline(always)]
    pub fn flats_are_triangles(self) -> bool {
        self.0.last().is_some_and(|line| line[0] != 0.0)
    }
}

#[cold]
#[inline(never)]
fn make_node<'r>(
    (patches, lines): (&Patches, &[Line]),
    link: Link,
    room: &'r mut NodeRoom,
) -> &'r Node {
    patches.node(link, &lines[link.line()], room)
}

#[cold]
#[inline(never)]
fn make_leaf<'r>(patches: &Patches, link: Link, room: &'r mut LeafRoom) -> (&'r [f32], usize) {
    patches.leaf(link, room)
}
