//! The triangles that may cover a ray of the tile. Each has a slot, and its numbers lie in rows.

use super::central::FARTHEST_PIXEL;
use super::projection::{Lens, Projection};
use super::rectangle::{Covered, Rectangle};
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_core::{Triangle, Vec3};
use lanecast_simd::{
    Fields, Floats, Kernel, Lanes, MAX_WIDTH, Mask, OCTET, Simd, Simd8, Vec3Floats,
};

/// The most triangles of one tile.
pub(super) const SLOTS: usize = 8192;

/// A number for each slot. The spare ones take whole vectors, and keep the rows in different sets of
/// the cache.
#[derive(bytemuck::Zeroable)]
#[repr(align(64))]
pub(super) struct Row([f32; SLOTS + 3 * MAX_WIDTH]);

impl Row {
    #[inline(always)]
    pub fn at(&self, slot: usize) -> f32 {
        self.0[slot % SLOTS]
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, s: S, first: usize) -> S::F {
        s.load_from(&self.0[first % SLOTS..])
    }

    #[inline(always)]
    pub fn set(&mut self, first: usize, lanes: impl Floats) {
        lanes.store(&mut self.0[first % SLOTS..]);
    }

    /// Writes the lanes in `bits` from a slot on.
    #[inline(always)]
    fn append<S: Simd>(&mut self, s: S, first: usize, lanes: S::F, bits: u32) {
        s.compress_into(lanes, bits, &mut self.0[first % SLOTS..]);
    }
}

#[derive(bytemuck::Zeroable)]
pub(super) struct Triangles {
    pub vertices: [Row; Triangle::FIELDS],
    /// As a leaf stores them.
    pub ids: Row,
    /// Each one's [`Rectangle`], under its lane in its leaf.
    pub rectangles: Row,
    links: Row,
    /// The index of its tree among those that the tile entered.
    pub trees: Row,
    pub count: usize,
}

impl Triangles {
    /// Adds those of a vector of leaves whose rectangles hold a ray. Most small, far ones hold none.
    /// Only the first leaves may be wanted.
    #[inline(always)]
    pub fn add<S: Simd>(
        &mut self,
        s: S,
        view: &Projection,
        tree: TreeRef<'_>,
        links: &[Link],
        index: f32,
    ) {
        let links = [links[0], links[(links.len() - 1).min(S::OCTETS - 1)]];
        let (room, second_room) = (&mut None, &mut None);
        let leaf = tree.leaf(links[0], room);
        let leaves = [leaf, if S::OCTETS > 1 { tree.leaf(links[1], second_room) } else { leaf }];
        let mut visible = leaves[0].visible(s.eight());
        if S::OCTETS > 1 {
            visible |= if links[1] == links[0] { 0 } else { leaves[1].visible(s.eight()) << OCTET };
        }
        let mut fields = [s.splat(0.0); Triangle::FIELDS];
        for (index, field) in fields.iter_mut().enumerate() {
            *field = s.join(
                #[inline(always)]
                |i| leaves[i].field(s.eight(), index),
            );
        }
        let Covered { rectangles, any: covers, .. } = cover(s, view, &fields);

        let (kept, first) = (covers.bits() & visible, self.count);
        for (row, field) in self.vertices.iter_mut().zip(fields) {
            row.append(s, first, field, kept);
        }
        let ids = s.join(
            #[inline(always)]
            |i| s.eight().load(&leaves[i].biased_ids()),
        );
        let links = s.join(
            #[inline(always)]
            |i| s.eight().splat(f32::from_bits(links[i].0)),
        );
        let lanes: [f32; MAX_WIDTH] =
            std::array::from_fn(|lane| f32::from_bits(((lane % OCTET) as u32) << Rectangle::BITS));
        self.ids.append(s, first, ids, kept);
        self.links.append(s, first, links, kept);
        self.rectangles.append(s, first, rectangles | s.load_from(&lanes), kept);
        self.trees.set(first, s.splat(index));
        self.count += kept.count_ones() as usize;
    }

    #[inline(always)]
    pub fn rectangle(&self, slot: usize) -> Rectangle {
        Rectangle(self.rectangles.at(slot).to_bits())
    }

    /// A triangle's leaf, and its lane there.
    #[inline(always)]
    pub fn place(&self, slot: usize) -> (Link, usize) {
        let lane = self.rectangle(slot).0 >> Rectangle::BITS;
        (Link(self.links.at(slot).to_bits()), lane as usize % OCTET)
    }

    /// One vertex of each triangle from a slot on.
    #[inline(always)]
    pub fn vertex<S: Simd>(&self, s: S, first: usize, vertex: usize) -> Vec3<S::F> {
        let [x, y, z] = &self.vertices.as_chunks().0[vertex];
        Vec3::new(x.get(s, first), y.get(s, first), z.get(s, first))
    }
}

/// The rectangles of some triangles.
#[inline(always)]
pub(super) fn cover<S: Simd>(s: S, view: &Projection, fields: &impl Fields<S>) -> Covered<S> {
    let [a, b, c] = [
        project(s, view, fields.vector(s, 0)),
        project(s, view, fields.vector(s, 3)),
        project(s, view, fields.vector(s, 6)),
    ];
    let mut low = [a.x.min(b.x).min(c.x), a.y.min(b.y).min(c.y)];
    let mut high = [a.x.max(b.x).max(c.x), a.y.max(b.y).max(c.y)];
    if let Lens::Central(_) = view.lens {
        let farthest = high[0].max(high[1]).max(-low[0].min(low[1]));
        // Any other may cover the whole tile. The least `z` keeps underflow out of the projection.
        let is_projected = s.splat(1.0 / (1u64 << 60) as f32).lt(a.z.min(b.z).min(c.z))
            & farthest.lt(s.splat(FARTHEST_PIXEL));
        for end in low.iter_mut().chain(&mut high) {
            *end = end.nan_where(!is_projected);
        }
    }
    view.grid.cover(s, low, high)
}

/// A point's coordinates in the tile, and its `z`.
#[inline(always)]
pub(super) fn project<S: Simd>(s: S, view: &Projection, point: Vec3<S::F>) -> Vec3<S::F> {
    let (step, [to_x, to_y, to_z]) = (point - s.splat3(view.origin), view.to_tile);
    let (x, y, z) = (
        step.fast_dot(s.splat3(to_x)),
        step.fast_dot(s.splat3(to_y)),
        step.fast_dot(s.splat3(to_z)),
    );
    match view.lens {
        Lens::Central(_) => {
            let inverse = s.splat(1.0) / z;
            Vec3::new(x * inverse, y * inverse, z)
        }
        Lens::Parallel(_) => Vec3::new(x, y, z),
    }
}
