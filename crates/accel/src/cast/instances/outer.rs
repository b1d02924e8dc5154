//! The way of a ray, or of a whole tile, through the tree over the instances, as steps that have no
//! branch on what they find.

use crate::cast::Stack;
use crate::cast::walk::Octant;
use crate::tree::{Leaf, Link, Node, View};
use lanecast_core::Vec3;
use lanecast_simd::slab::Slabs;
use lanecast_simd::{ALL, Fields, Floats, Lanes, Simd};

/// On the stack, one box of a leaf has the leaf's line, and this tag plus its lane. No leaf of
/// boxes has such a tag.
pub(super) const BOX_TAG: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Outer<S: Simd> {
    slabs: Slabs<S>,
    octant: &'static Octant,
    signs: u32,
    top: usize,
}

impl<S: Simd> Outer<S> {
    #[inline(always)]
    pub fn new(slabs: Slabs<S>, signs: u32) -> Self {
        Self { slabs, octant: Octant::new(signs), signs, top: 0 }
    }

    /// The mask of a node's children that it meets, and their entries.
    #[inline(always)]
    pub fn test(&self, s: S, tree: View<'_>, node: Link) -> (S::F, S::F) {
        self.octant.test(s, tree, node, &self.slabs)
    }

    /// Stacks those children, and gives the next place to visit.
    #[inline(always)]
    pub fn push(&mut self, s: S, node: &Node, test: (S::F, S::F), stack: &mut Stack) -> Link {
        self.top += self.octant.push(s, node, test, stack, self.top);
        self.pop(stack)
    }

    /// The same for the boxes of a leaf. The stack has room, as this tree lacks the level that
    /// spatial splits may add.
    #[inline(always)]
    pub fn leaf(&mut self, s: S, tree: View<'_>, link: Link, stack: &mut Stack) -> Link {
        let leaf = tree.leaf(link);
        let [near, far] = faces(s, &leaf, self.signs);
        let (meets, entries) = self.slabs.test(near, far);
        let met = meets.bits() & leaf.used();
        let tags = s.load(&bytemuck::cast([0, 1, 2, 3, 4, 5, 6, 7].map(|lane| BOX_TAG + lane)));
        let links = tags | s.splat(f32::from_bits(link.0 & !Link::TAG));
        stack.write_links(self.top, links.compress(met));
        stack.write_entries(self.top, entries.compress(met));
        self.top += met.count_ones() as usize;
        self.pop(stack)
    }

    /// Looks no farther than `t_max` from now on.
    #[inline(always)]
    pub fn shorten(&mut self, s: S, t_max: f32, stack: &mut Stack) {
        self.slabs.t_max = s.splat(t_max);
        self.top = stack.cull(s, self.top, t_max);
    }

    /// After [`Link::END`] the walk is over.
    #[inline(always)]
    pub fn pop(&mut self, stack: &Stack) -> Link {
        self.top = self.top.wrapping_sub(1);
        stack.link(self.top.wrapping_add(1))
    }
}

/// The id of a box from the stack.
#[inline(always)]
pub(super) fn box_id(tree: View<'_>, link: Link) -> usize {
    tree.leaf(link).id(link.count() - 1) as usize
}

/// The faces of a leaf's boxes that an octant's rays reach first, and those that they reach last.
#[inline(always)]
pub(super) fn faces<S: Simd>(s: S, leaf: &Leaf<'_>, signs: u32) -> [Vec3<S::F>; 2] {
    let mut faces = [[s.splat(0.0); 3]; 2];
    for (row, end) in [f32::MIN, f32::MAX].into_iter().enumerate() {
        for (axis, own) in faces[row].iter_mut().enumerate() {
            // A box that stops at the largest f32 may hold an instance that does not.
            let face = leaf.field(s, 3 * row + axis);
            *own = face.eq(s.splat(end)).select(s.splat(end * 2.0), face);
        }
    }
    let [mut near, mut far] = faces;
    for axis in 0..3 {
        let is_down = s.mask((signs >> axis & 1) * ALL);
        (near[axis], far[axis]) =
            (is_down.select(far[axis], near[axis]), is_down.select(near[axis], far[axis]));
    }
    [Vec3::new(near[0], near[1], near[2]), Vec3::new(far[0], far[1], far[2])]
}
