//! A tile's walk, from front to back. A box is dropped if its rectangle holds no ray, or is hidden in
//! each of its cells.

use super::boxes::BoxProjection;
use super::buffers::{Buffers, QUEUE, STACK};
use super::fit::{Fit, MOST_SLACK, TileView};
use super::projection::Projection;
use super::rectangle::Rectangle;
use super::target::{Entered, Root, Target};
use lanecast_bvh::boxes::union;
use lanecast_bvh::geometry::ALONG;
use lanecast_bvh::tree::{Link, TreeRef};
use lanecast_bvh::walk::Octant;
use lanecast_core::Aabb;

use lanecast_simd::{Floats, Lanes, Mask, Simd, Simd8, lanes_in, vectorize};

/// A leaf with fewer pixels hides little, so it is queued at once, out of its order.
const SMALL_LEAF: f32 = 256.0;
/// A leaf with this many is drawn at once, as it may hide the next box.
const LARGE_LEAF: u32 = 512;

/// Under a node with no more pixels than this, triangles outnumber rays, which are then quicker one by one.
const SPARSE_NODE: u32 = 12;
/// A walk gives up once it has opened this many more such nodes than twice the number of others.
const PATIENCE: i32 = 24;

/// The most pairs of a cell and a primitive that is no triangle. They hide nothing, and each costs
/// many times what a triangle's does.
const MOST_SOLID_PAIRS: u32 = 512;

/// A leaf of primitives other than triangles. It is tested once the triangles are decided.
#[derive(Clone, Copy)]
pub(super) struct SolidLeaf {
    /// The index of its tree among those that were entered.
    pub tree: usize,
    pub link: Link,
    pub cells: u64,
    pub depth: f32,
}

/// What a tile's walk has met.
pub(super) struct Walk {
    pub buffers: Box<Buffers>,
    pub entered: Vec<Entered>,
    pub solids: Vec<SolidLeaf>,
    solid_pairs: u32,
    /// See [`PATIENCE`].
    patience: i32,
}

/// A subtree to visit.
#[derive(Clone, Copy)]
struct Subtree {
    link: Link,
    rectangle: Rectangle,
    depth: f32,
}

impl Walk {
    /// None if there is no memory for its buffers.
    pub fn new() -> Option<Self> {
        let buffers = bytemuck::try_zeroed_box().ok()?;
        // With this room, few later tiles allocate.
        let (entered, solids) =
            (Vec::with_capacity(256), Vec::with_capacity(MOST_SOLID_PAIRS as usize + 1));
        Some(Self { buffers, entered, solids, solid_pairs: 0, patience: 0 })
    }

    /// Draws a target for the rays that the cells were loaded with. Returns whether it got to the end.
    #[inline(always)]
    pub fn run<S: Simd>(
        &mut self,
        s: S,
        (target, root): (&Target<'_>, &Root<'_>),
        tile: &TileView,
        whole: Rectangle,
    ) -> bool {
        self.buffers.clear();
        (self.solid_pairs, self.patience) = (0, PATIENCE);
        self.entered.clear();
        self.solids.clear();
        let Some((view, margin)) = root.project(tile) else { return false };
        let all = Subtree { link: Link::ROOT, rectangle: whole, depth: f32::INFINITY };
        self.descend(s, (target, tile), root.tree, (&view, margin), all, 0)
    }

    /// Whether it is plain, before they are read, that rays from one origin all pass a tree by.
    #[inline(always)]
    pub fn passes_by<S: Simd>(s: S, root: &Root<'_>, fit: Fit) -> bool {
        let tile = TileView { fit, slack: [MOST_SLACK; 2], span: [0.0; 3] };
        if fit.parallel.is_none()
            && union(&root.bounds, &Aabb::new(fit.origin, fit.origin)) != root.bounds
            && let Some((view, margin)) = root.project(&tile)
        {
            let boxes = BoxProjection::new(&view, margin)
                .test(s.eight(), root.tree.node(Link::ROOT, &mut None).boxes(s.eight()));
            return boxes.meets.bits() == 0;
        }
        false
    }

    /// Walks one tree, with the part of the stack above `bottom`.
    fn descend<S: Simd>(
        &mut self,
        s: S,
        scene: (&Target<'_>, &TileView),
        tree: TreeRef<'_>,
        (view, margin): (&Projection, f32),
        root: Subtree,
        bottom: usize,
    ) -> bool {
        let boxes = &BoxProjection::new(view, margin);
        vectorize!(s, self.descend_in_lanes(s, scene, tree, (view, boxes), root, bottom))
    }

    #[inline(always)]
    fn descend_in_lanes<S: Simd>(
        &mut self,
        s: S,
        scene: (&Target<'_>, &TileView),
        tree: TreeRef<'_>,
        (view, boxes): (&Projection, &BoxProjection),
        root: Subtree,
        bottom: usize,
    ) -> bool {
        let (eight, mut top) = (s.eight(), bottom + 1);
        let (octant, index) = (Octant::new(view.signs), self.entered.len().saturating_sub(1));
        let row = [f32::from_bits(root.link.0), f32::from_bits(root.rectangle.0), root.depth];
        for (column, value) in self.buffers.stack.iter_mut().zip(row) {
            column[bottom % STACK] = value;
        }
        let mut queued = 0;
        while top > bottom {
            top -= 1;
            let Buffers { cells, stack, queue, .. } = &mut *self.buffers;
            let [link, rectangle, depth] = stack.each_ref().map(|column| column[top % STACK]);
            let (link, rectangle) = (Link(link.to_bits()), Rectangle(rectangle.to_bits()));
            let seen_from = rectangle.cells() & cells.that_see(s, depth);
            let mut is_urgent = false;
            if seen_from == 0 {
                continue;
            } else if link.is_node() {
                self.patience += if rectangle.area() <= SPARSE_NODE { -1 } else { 2 };
                if self.patience < 0 {
                    return false;
                } else if tree.skips_node(link) {
                    continue;
                }
                let room = &mut None;
                let node = tree.node(link, room);
                let children = boxes.test(eight, node.boxes(eight));
                let row = [eight.load_from(&node.links), children.rectangles, children.depths];
                let is_small = children.areas.lt(eight.splat(SMALL_LEAF));
                let is_queued = children.meets & is_small & node.leaves_of_triangles(eight);
                let stacked = children.meets.and_not(is_queued);
                let (mut lanes, count) = octant.sorted_lanes(eight, node, stacked);
                if cells.is_any {
                    // The lanes are in the order that suits this query.
                    lanes = eight.compress(
                        eight.load(&bytemuck::cast([0u32, 1, 2, 3, 4, 5, 6, 7])),
                        stacked.bits(),
                    );
                }
                for (i, values) in row.into_iter().enumerate() {
                    values.permute(lanes).store(&mut stack[i][top % STACK..]);
                    eight.compress_into(values, is_queued.bits(), &mut queue[i][queued % QUEUE..]);
                }
                for lane in lanes_in(children.meets.bits()) {
                    tree.prefetch(eight, node.link(lane));
                }
                top += count;
                queued += is_queued.bits().count_ones() as usize;
            } else if !link.is_leaf() {
                let subtree = Subtree { link, rectangle, depth };
                if !self.enter(s, scene, subtree, seen_from, top) {
                    return false;
                }
            } else if link.is_leaf_of_triangles() {
                for (column, kept) in queue.iter_mut().zip(&*stack) {
                    column[queued % QUEUE] = kept[top % STACK];
                }
                queued += 1;
                is_urgent = rectangle.area() >= LARGE_LEAF;
            } else {
                self.solids.push(SolidLeaf { tree: index, link, cells: seen_from, depth });
                self.solid_pairs += seen_from.count_ones() * link.count() as u32;
                if self.solid_pairs > MOST_SOLID_PAIRS {
                    return false;
                }
            }
            if is_urgent || queued >= QUEUE / 2 {
                if !self.buffers.draw_leaves(s, view, (tree, index), queued, is_urgent) {
                    return false;
                }
                queued = 0;
            }
        }
        self.buffers.draw_leaves(s, view, (tree, index), queued, true)
    }

    /// Walks an instance's tree. Returns whether it got to the end.
    #[inline(never)]
    fn enter<S: Simd>(
        &mut self,
        s: S,
        (target, tile): (&Target<'_>, &TileView),
        subtree: Subtree,
        cells: u64,
        top: usize,
    ) -> bool {
        let Target::Instances(scene, filter) = *target else { return false };
        let Some(instance) =
            scene.instance_at(subtree.link).filter(|seen| filter.sees(seen.object))
        else {
            return true;
        };
        let placed = instance.placed(filter.side);
        let Some(bounds) = placed.geometry.tree.bounds() else { return true };
        let Some(view) = tile.project(placed.map, &bounds) else { return false };
        let may_cross_seams = placed.seams.is_some_and(|seams| {
            let is_along = view.may_run_along_an_axis(ALONG);
            seams.border.is_some() || (is_along && seams.outer.is_some())
        });
        let seam_cells = if may_cross_seams { cells } else { 0 };
        self.entered.push(Entered { item: subtree.link, seam_cells });
        self.buffers.pairs.first_slot = self.buffers.triangles.count;
        let root = Subtree { link: Link::ROOT, ..subtree };
        self.descend(s, (target, tile), placed.view(), (&view, 0.0), root, top)
    }
}
