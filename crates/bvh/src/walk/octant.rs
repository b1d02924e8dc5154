//! What the signs of a direction say about a node: which faces come first, and which children.

use super::stack::Children;
use crate::tree::{ARITY, Node};
use lanecast_core::Vec3;
use lanecast_simd::slab::{BoxTest, Slabs};
use lanecast_simd::{Floats, Floats8, Simd8};

/// The signs of a direction, in the forms that a node test reads.
#[derive(Clone, Copy)]
pub struct Octant {
    /// The offsets in a node of the three rows of faces that a ray reaches first, then of the others.
    rows: [Row; 6],
    /// Where this octant's bits are in [`Node::order`].
    shift: u32,
}

/// The offset of a row of faces, in a type whose range spares a bounds check.
#[derive(Clone, Copy)]
#[repr(u8)]
enum Row {
    LowX = 0,
    HighX = 8,
    LowY = 16,
    HighY = 24,
    LowZ = 32,
    HighZ = 40,
}

const ROWS: [Row; 6] = [Row::LowX, Row::HighX, Row::LowY, Row::HighY, Row::LowZ, Row::HighZ];
const _: () = assert!(Row::HighX as usize == ARITY);

impl Octant {
    /// Takes the sign bits, x lowest.
    #[inline(always)]
    pub fn new(signs: u32) -> &'static Self {
        static ALL: [Octant; 8] = {
            let (mut all, mut i) = ([Octant { rows: ROWS, shift: 0 }; 8], 0);
            while i < 8 * 6 {
                let (signs, row) = (i / 6, i % 6);
                let is_high = (signs >> (row % 3) & 1) ^ (row / 3);
                all[signs].rows[row] = ROWS[2 * (row % 3) + is_high];
                all[signs].shift = 4 * signs as u32;
                i += 1;
            }
            all
        };
        &ALL[signs as usize % 8]
    }

    /// The rows of faces that a ray reaches first, and those that it reaches last.
    #[inline(always)]
    pub fn faces<'a>(&self, node: &'a Node) -> [[&'a [f32; ARITY]; 3]; 2] {
        let words = node.faces.as_flattened().as_flattened();
        let row = |i: usize| &words[self.rows[i] as usize..].as_chunks().0[0];
        [[row(0), row(1), row(2)], [row(3), row(4), row(5)]]
    }

    /// Loads the rows that [`faces`](Self::faces) gives into lanes.
    #[inline(always)]
    pub fn face_lanes<S: Simd8>(&self, s: S, node: &Node) -> [Vec3<S::F>; 2] {
        let [[a, b, c], [x, y, z]] = self.faces(node);
        [Vec3::new(s.load(a), s.load(b), s.load(c)), Vec3::new(s.load(x), s.load(y), s.load(z))]
    }

    /// The slab test on a node's children.
    #[inline(always)]
    pub fn test<S: Simd8>(&self, s: S, node: &Node, slabs: &Slabs<S>) -> BoxTest<S> {
        let [near, far] = self.face_lanes(s, node);
        slabs.test(near, far)
    }

    /// All of a node's lanes, farthest first, in the low four bits of each lane.
    #[inline(always)]
    fn order<S: Simd8>(&self, s: S, node: &Node) -> S::F {
        s.load(&node.order).shift_right(self.shift)
    }

    /// The lanes of a mask, farthest first, and their number.
    #[inline(always)]
    pub fn sorted_lanes<S: Simd8>(&self, s: S, node: &Node, meets: S::M) -> (S::F, usize) {
        let order = self.order(s, node);
        let meets = S::F::permute_mask(meets, order);
        (s.compress(order, meets), meets.count_ones() as usize)
    }

    /// The children that a test met, farthest first.
    #[inline(always)]
    pub fn sorted<S: Simd8>(&self, s: S, node: &Node, test: BoxTest<S>) -> Children<S::F> {
        // In this order, few steps wait for the test.
        let order = self.order(s, node);
        let meets = S::F::permute_mask(test.meets, order);
        Children {
            links: s.compress(s.load(&node.links).permute(order), meets),
            entries: s.compress(test.entries.permute(order), meets),
            count: meets.count_ones() as usize,
        }
    }
}
