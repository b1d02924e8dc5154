//! A node of the 8-wide tree.

use super::link::{ARITY, Line, Link};
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::Kind;
use lanecast_simd::{Floats, Lanes, Mask, Portable, Simd, Simd8};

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

    /// The children that are leaves of triangles.
    #[inline(always)]
    pub fn leaves_of_triangles<S: Simd8>(&self, s: S) -> S::M {
        // Under the exponent of 1, tags compare as floats.
        let [kinds, triangles] =
            [Link::KIND, Link::leaf(0, Kind::Triangles, 1).0].map(f32::from_bits);
        let one = s.splat(1.0);
        (s.load(&self.links) & s.splat(kinds) | one).eq(s.splat(triangles) | one)
    }

    /// One child's box.
    #[inline(always)]
    pub fn bounds(&self, lane: usize) -> Aabb {
        let [x, y, z] = &self.faces;
        Aabb::new([x[0][lane], y[0][lane], z[0][lane]], [x[1][lane], y[1][lane], z[1][lane]])
    }
}
