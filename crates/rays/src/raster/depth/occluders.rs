//! Draws a scene's triangles and boxes into a tile, from front to back.

use super::buffer::DepthBuffer;
use super::window::Window;
use crate::raster::boxes::{BoxProjection, ProjectedBoxes};
use crate::raster::projection::{Lens, Projection};
use crate::raster::rectangle::Rectangle;
use crate::raster::target::Target;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::{PlacedTree, SceneTree};
use lanecast_bvh::tree::{Leaf, Link, TreeRef};
use lanecast_core::paths::Path;
use lanecast_core::{Aabb, Triangle};
use lanecast_scalar::Kind;
use lanecast_simd::{
    Fields, Floats, Floats8, Kernel, Lanes, Mask, OCTET, Rows, Simd8, lanes_in, vectorize,
};

/// What covers no more blocks than this hides too little to repay its drawing.
const SMALL: f32 = 4.0;
/// The same for an instance, which takes longer to enter.
const SMALL_INSTANCE: f32 = 9.0;

/// Draws the objects that pass a filter.
#[inline(always)]
pub(crate) fn draw_occluders<S: Simd8>(
    s: S,
    (scene, filter): (&SceneTree, Filter<'_>),
    window: &Window,
    buffer: &mut DepthBuffer,
) {
    if window.blur.is_none() {
        return;
    }
    let mut walk = Walk { scene, filter, window, buffer };
    if let Some(shared) = scene.shared_tree(filter, &mut None) {
        walk.enter(s, shared);
    }
    if let Some(root) = Target::Instances(scene, filter).root() {
        walk.descend(s, &Level { tree: root.tree, boxes: &window.boxes, view: None }, Link::ROOT);
    }
}

struct Walk<'a> {
    scene: &'a SceneTree,
    filter: Filter<'a>,
    window: &'a Window,
    buffer: &'a mut DepthBuffer,
}

/// A tree, as the tile sees it.
struct Level<'a> {
    tree: TreeRef<'a>,
    boxes: &'a BoxProjection,
    /// None for the tree over the instances.
    view: Option<&'a Projection>,
}

impl Walk<'_> {
    #[inline(never)]
    fn enter<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>) {
        let bounds = placed.geometry.tree.bounds();
        if let Some(view) = &bounds.and_then(|bounds| self.window.tile.project(placed.map, &bounds))
        {
            let boxes = &BoxProjection::new(view, 0.0);
            self.descend(s, &Level { tree: placed.view(), boxes, view: Some(view) }, Link::ROOT);
        }
    }

    /// Visits a node's children.
    fn descend<S: Simd8>(&mut self, s: S, level: &Level<'_>, link: Link) {
        vectorize!(s, {
            let room = &mut None;
            let node = level.tree.node(link, room);
            let found = level.boxes.test(s, node.boxes(s));
            let small = if level.view.is_some() { SMALL } else { SMALL_INSTANCE };
            let mut left = (found.meets & s.splat(small).lt(found.areas)).bits();
            lanes_in(left).for_each(|lane| level.tree.prefetch(s, node.link(lane)));
            while let Some(lane) = self.take_nearest(s, &found, &mut left) {
                let child = node.link(lane);
                if child.is_node() {
                    if !level.tree.skips_node(child) {
                        self.descend(s, level, child);
                    }
                } else if let Some(view) = level.view {
                    self.draw_leaf(s, (level.boxes, view), &level.tree.leaf(child, &mut None));
                } else if let Some(instance) = self.scene.instance_at(child)
                    && self.filter.sees(instance.object)
                {
                    self.enter(s, instance.placed(self.filter.side));
                }
            }
        })
    }

    /// Takes the nearest of some boxes that is not hidden, and drops those that are nearer.
    #[inline(always)]
    fn take_nearest<S: Simd8>(
        &self,
        s: S,
        found: &ProjectedBoxes<S>,
        left: &mut u32,
    ) -> Option<usize> {
        while *left != 0 {
            let depths = found.depths.max(s.splat(0.0)).zero_unless(s.mask(*left));
            let lane = (depths.eq(s.splat(depths.greatest())).bits() & *left).trailing_zeros()
                as usize
                % OCTET;
            *left &= !(1 << lane);
            if self.buffer.shows(
                s,
                Rectangle(found.rectangles.to_bits()[lane]),
                depths.to_array()[lane],
            ) {
                return Some(lane);
            }
        }
        None
    }

    #[inline(always)]
    fn draw_leaf<S: Simd8>(
        &mut self,
        s: S,
        (boxes, view): (&BoxProjection, &Projection),
        leaf: &Leaf<'_>,
    ) {
        if leaf.kind() == Kind::Triangles {
            self.draw(s, view, leaf.rows(), leaf.visible(s));
        } else if leaf.kind() == Kind::Boxes {
            let found = boxes.test(s, [leaf.vector(s, 0), leaf.vector(s, 3)]);
            let mut left = (found.meets & s.splat(SMALL).lt(found.areas)).bits() & leaf.used();
            while let Some(lane) = self.take_nearest(s, &found, &mut left) {
                let words = &near_faces(view, &leaf.shape(lane));
                self.draw(s, view, Rows { words, count: OCTET }, 0b11_1111);
            }
        }
    }

    #[inline(never)]
    fn draw<S: Simd8>(&mut self, s: S, view: &Projection, triangles: Rows<'_>, lanes: u32) {
        Path::DepthRaster.count();
        vectorize!(s, self.buffer.draw(s, (self.window, view), &triangles, lanes))
    }
}

/// Rows of six triangles: on each axis, the face of a box that a tile's rays are likelier to meet.
fn near_faces(view: &Projection, &Aabb { min, max }: &Aabb) -> [f32; Triangle::FIELDS * OCTET] {
    let mut words = [0.0; Triangle::FIELDS * OCTET];
    for axis in 0..3 {
        let origin = view.origin[axis];
        let goes_down = view.signs >> axis & 1 != 0;
        let is_high = match view.lens {
            Lens::Parallel(_) => goes_down,
            Lens::Central(_) => origin > max[axis] || (origin >= min[axis] && !goes_down),
        };
        let corner = |[u, v]: [bool; 2]| {
            let mut ends = [is_high, u, v];
            ends.rotate_right(axis);
            [0, 1, 2].map(|i| if ends[i] { max[i] } else { min[i] })
        };
        let [a, b, c, d] = [[false, false], [true, false], [true, true], [false, true]].map(corner);
        Rows::write(&mut words, OCTET, 2 * axis, &Triangle::new(a, b, c));
        Rows::write(&mut words, OCTET, 2 * axis + 1, &Triangle::new(a, c, d));
    }
    words
}
