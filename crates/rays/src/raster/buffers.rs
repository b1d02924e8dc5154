//! A tile's buffers, whose sizes are fixed, and the way of leaves through them.

use super::cells::Cells;
use super::pairs::Pairs;
use super::planes::{PlaneLanes, Planes};
use super::projection::Projection;
use super::rectangle::Rectangle;
use super::triangles::{SLOTS, Triangles};
use lanecast_bvh::tree::{ARITY, LEAF_SIZE, Link, MAX_DEPTH, TreeRef};
use lanecast_simd::{OCTET, Simd, first_lanes, vectorize};

/// A power of two, with room for the walks of both levels.
pub(super) const STACK: usize = 1024;
const _: () = assert!(2 * (ARITY - 1) * MAX_DEPTH + 2 < STACK);
/// The room for leaves. They are drawn once they take half of it.
pub(super) const QUEUE: usize = 32;
/// Pairs wait until there are this many. Longer lists hide less.
const FEWEST_PAIRS: usize = 64;

#[derive(bytemuck::Zeroable)]
pub(super) struct Buffers {
    pub cells: Cells,
    pub triangles: Triangles,
    pub planes: Planes,
    pub pairs: Pairs,
    /// The subtrees that are yet to be visited: their links, rectangles and depths.
    pub stack: [[f32; STACK + OCTET]; 3],
    /// The same for leaves of triangles, which wait while they are fetched.
    pub queue: [[f32; QUEUE + OCTET]; 3],
    /// The first slot whose planes are not yet set.
    set_up: usize,
}

impl Buffers {
    /// Forgets the last tile's triangles.
    pub fn clear(&mut self) {
        (self.triangles.count, self.set_up) = (0, 0);
        self.pairs.clear();
    }

    /// Takes the triangles of the queued leaves, and sets up, pairs and draws as many as fill vectors. If
    /// `is_urgent`, it draws all. Returns whether there was room. The tree comes with its
    /// index among those that the tile entered.
    #[inline(always)]
    pub fn draw_leaves<S: Simd>(
        &mut self,
        s: S,
        view: &Projection,
        (tree, index): (TreeRef<'_>, usize),
        queued: usize,
        is_urgent: bool,
    ) -> bool {
        vectorize!(s, {
            let Self { cells, triangles, planes, pairs, queue, set_up, .. } = self;
            if triangles.count > SLOTS - (QUEUE + OCTET) * LEAF_SIZE {
                return false;
            }
            let (mut links, mut count) = ([Link::END; QUEUE], 0);
            for i in (0..queued).map(|i| i % QUEUE) {
                let [link, rectangle, depth] = queue.each_ref().map(|column| column[i]);
                let is_seen =
                    Rectangle(rectangle.to_bits()).cells() & cells.that_see(s, depth) != 0;
                links[count % QUEUE] = Link(link.to_bits());
                count += usize::from(is_seen);
            }
            for links in links[..count].chunks(S::OCTETS) {
                triangles.add(s, view, tree, links, index as f32);
            }
            while triangles.count - *set_up >= if is_urgent { 1 } else { S::WIDTH } {
                if pairs.is_full() {
                    return false;
                }
                let (first, count) = (*set_up, (triangles.count - *set_up).min(S::WIDTH));
                let lanes = PlaneLanes::new(s, view, triangles, first);
                planes.set(first, &lanes);
                *set_up += count;
                let drawn = (tree.side().lanes(lanes.front) | lanes.doubtful) & first_lanes(count);
                pairs.add(s, view, (triangles, planes, cells), first, drawn);
            }
            if pairs.count - pairs.drawn >= if is_urgent { 1 } else { FEWEST_PAIRS } {
                pairs.draw(s, planes, cells);
            }
            true
        })
    }
}
