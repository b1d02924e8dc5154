//! A node of the 8-wide tree.

use super::link::{ARITY, Line, Link};
use crate::boxes::EMPTY;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::Kind;
use lanecast_simd::{Floats, Floats8, Lanes, Mask, Portable, Simd8};

/// Eight children, one in each lane. An unused lane has an inverted box, which no ray meets.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Node {
    /// For each axis, the low faces and then the high faces.
    pub faces: [[[f32; ARITY]; 2]; 3],
    /// The bits of each child's [`Link`].
    pub links: [f32; ARITY],
    /// For each octant, four bits of lane `i` name the child that is `i`th from the back, as in
    /// Fuetterling and others, "Accelerated Single Ray Tracing for Wide Vector Units" (2017).
    pub order: [f32; ARITY],
}

impl Node {
    /// How many lines a node takes.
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

    /// The link to one child.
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

    /// The box around all its children, if the one in a lane had another box. [`ARITY`] is no lane.
    #[inline(always)]
    pub fn whole_with<S: Simd8>(&self, s: S, lane: usize, bounds: &Aabb) -> Aabb {
        let (replaced, mut rows) = (s.mask(1 << lane & S::ALL), [s.splat(0.0); ARITY]);
        for (axis, [low, high]) in self.faces.iter().enumerate() {
            rows[axis] = replaced.select(s.splat(bounds.min[axis]), s.load(low));
            rows[4 + axis] = -replaced.select(s.splat(bounds.max[axis]), s.load(high));
        }
        let [x, y, z, _, a, b, c, _] = s.least_of_each(rows).to_array();
        Aabb::new([x, y, z], [-a, -b, -c])
    }

    /// Whether the order of each octant has every lane.
    #[inline(always)]
    pub(super) fn has_whole_orders(&self) -> bool {
        let mut seen = [0u32; 8];
        for word in self.order {
            for (octant, seen) in seen.iter_mut().enumerate() {
                *seen |= 1 << (word.to_bits() >> (4 * octant) & 0b1111);
            }
        }
        seen == [(1 << ARITY) - 1; 8]
    }

    /// The lane of a child.
    #[inline(always)]
    pub fn lane_of<S: Simd8>(&self, s: S, child: Link) -> Option<usize> {
        let links = s.load(&self.links).to_bits();
        let lanes =
            (0..ARITY).fold(0u32, |lanes, lane| lanes | u32::from(links[lane] == child.0) << lane);
        (lanes != 0).then_some(lanes.trailing_zeros() as usize % ARITY)
    }

    /// The box around all but one.
    #[inline]
    pub fn without(&self, lane: usize) -> Aabb {
        self.whole_with(Portable, lane, &EMPTY)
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

    /// The children that are leaves of triangles.
    #[inline(always)]
    pub fn leaves_of_triangles<S: Simd8>(&self, s: S) -> S::M {
        self.tagged(s, Link::KIND, Link::leaf(0, Kind::Triangles, 1))
    }

    /// The bits of the children that are nodes, and of those that are [items](Link::item).
    #[inline(always)]
    pub fn nodes_and_items<S: Simd8>(&self, s: S) -> (u32, u32) {
        (
            self.tagged(s, Link::TAG, Link::ROOT).bits(),
            self.tagged(s, Link::TAG, Link::item(0)).bits(),
        )
    }

    /// The children whose links, in some of their low bits, are like one.
    #[inline(always)]
    fn tagged<S: Simd8>(&self, s: S, bits: u32, like: Link) -> S::M {
        // Under the exponent of 1, tags compare as floats.
        let (bits, like, one) =
            (s.splat(f32::from_bits(bits)), s.splat(f32::from_bits(like.0)), s.splat(1.0));
        (s.load(&self.links) & bits | one).eq(like | one)
    }

    /// One child's box.
    #[inline(always)]
    pub fn bounds(&self, lane: usize) -> Aabb {
        let [x, y, z] = &self.faces;
        Aabb::new([x[0][lane], y[0][lane], z[0][lane]], [x[1][lane], y[1][lane], z[1][lane]])
    }
}
