//! For many points at once, whether each has only one triangle near it. Most points of a surface do, and
//! then need no search of their own.
//!
//! The points go down a tree together, in lists that each node deals out among its children.

use crate::scene::SceneTree;
use crate::tree::{ARITY, Leaf, Link, TreeRef};
use lanecast_core::Vec3;
use lanecast_dispatch::interrupt::Every;
use lanecast_scalar::Primitive;
use lanecast_scalar::leaving::{NOISE, ROUNDING};
use lanecast_simd::near::{NearTest, holding};
use lanecast_simd::{Isa, Lanes, MAX_WIDTH, Mask, Simd, Simd8, first_lanes, lanes_in, vectorize};
use std::hint::select_unpredictable;
use std::ops::Range;

/// The most points of one search.
pub const MOST_POINTS: usize = 8192;

/// What is near a point: one triangle of the shared tree, by its id there, or one of three constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Neighbour(pub u32);

impl Neighbour {
    /// No primitive.
    pub const NONE: Self = Self(u32::MAX);
    /// Several primitives, or one that is no triangle of the shared tree, may be near.
    pub const OTHERS: Self = Self(u32::MAX - 1);
    /// The point is at an instance's box, so a smaller radius would tell no more.
    pub const INSTANCE: Self = Self(u32::MAX - 2);
}

/// Which triangles count.
#[derive(Clone, Copy, PartialEq)]
pub enum Counted {
    /// Each one.
    All,
    /// Not those that no ray hits, nor the copies of a face.
    Distinct,
}

/// The buffers of such searches.
#[derive(Default)]
pub struct NeighbourSearch {
    /// Up to [`MOST_POINTS`] finite points, which the caller fills in.
    pub points: Vec<[f32; 3]>,
    /// What is near each.
    pub found: Vec<Neighbour>,
    /// The bits of indices into those, list after list.
    lists: Vec<f32>,
    /// The subtrees to visit, each with its part of `lists`.
    stack: Vec<(Link, Range<usize>)>,
    /// For each point of a node's list, the bits of the children that hold it, under the exponent of 1.
    children: Vec<f32>,
}

impl NeighbourSearch {
    /// Finds whatever [`SceneTree::for_each_near`] must give for this radius, under any filter.
    pub fn run(&mut self, scene: &SceneTree, isa: Isa, radius: f64, counted: Counted) {
        self.found.clear();
        let unknown = !scene.planes.is_empty() || self.points.len() > MOST_POINTS;
        self.found
            .resize(self.points.len(), if unknown { Neighbour::OTHERS } else { Neighbour::NONE });
        if unknown || self.points.is_empty() {
            return;
        }
        // This also covers the rounding of the grown boxes.
        let size = self.points.as_flattened().iter().fold(0, |most, x| x.abs().to_bits().max(most));
        let radius = 1.001 * radius + 3.0 * ROUNDING * f64::from(f32::from_bits(size));
        let mut search = |tree: TreeRef<'_>, margin: f64| {
            let margin = margin as f32 + f32::MIN_POSITIVE;
            if !(margin < f32::MAX && vectorize!(isa => |s| self.search(s, tree, margin, counted)))
            {
                self.found.fill(Neighbour::OTHERS);
            }
        };
        if let Some(bounds) = scene.shared.tree.bounds() {
            let noise = 3.0 * NOISE * bounds.coordinate_sizes(Vec3::default()).norm_max();
            search(scene.shared.tree.view(), radius + noise);
        }
        if !scene.instances.is_empty() {
            search(scene.instances.tree.view(), radius);
        }
    }

    /// Returns whether it got to the end.
    #[inline(always)]
    fn search<S: Simd8>(&mut self, s: S, tree: TreeRef<'_>, margin: f32, counted: Counted) -> bool {
        let count = self.points.len();
        self.children.resize(count + MAX_WIDTH, 0.0);
        self.lists.resize(self.lists.len().max(count), 0.0);
        (0..count).for_each(|i| self.lists[i] = f32::from_bits(i as u32));
        self.stack.clear();
        self.stack.push((Link::ROOT, 0..count));
        let mut steps = Every::<256>::default();
        while let Some((link, list)) = self.stack.pop() {
            if steps.is_interrupted() {
                return false;
            } else if link.is_node() {
                self.deal(s, tree, link, list, margin);
            } else if link.is_leaf_of_triangles() {
                self.test_leaf(s, tree.leaf(link, &mut None), list, margin, counted);
            } else {
                let found = if link.is_leaf() { Neighbour::OTHERS } else { Neighbour::INSTANCE };
                for index in &self.lists[list] {
                    self.found[index.to_bits() as usize] = found;
                }
            }
        }
        true
    }

    /// Gives each child of a node the list of the points in its box. All later lists have been visited,
    /// so the new ones can follow the node's own.
    #[inline(always)]
    fn deal<S: Simd8>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        list: Range<usize>,
        margin: f32,
    ) {
        let Self { points, lists, stack, children, .. } = self;
        let room = &mut None;
        let (node, wide, width) = (tree.node(link, room), s.wide(), S::Wide::WIDTH);
        let ([low, high], margins) = (node.boxes(s), s.splat3([margin; 3]));
        let (boxes, mut met) = ([low - margins, high + margins], 0);
        for (index, children) in lists[list.clone()].iter().zip(&mut *children) {
            let bits = holding(s, boxes, points[index.to_bits() as usize]);
            (*children, met) = (f32::from_bits(bits | 1f32.to_bits()), met | bits);
        }
        let mut end = list.end;
        if lists.len() < end + ARITY * list.len() + MAX_WIDTH {
            lists.resize(end + ARITY * list.len() + MAX_WIDTH, 0.0);
        }
        for lane in lanes_in(met) {
            tree.prefetch(s, node.link(lane));
            let (bit, start) = (wide.splat(f32::from_bits(1 << lane | 1f32.to_bits())), end);
            for first in (0..list.len()).step_by(width) {
                let listed = first_lanes((list.len() - first).min(width));
                let inside = (wide.load_from(&children[first..]) & bit).eq(bit).bits() & listed;
                let indices = wide.load_from(&lists[list.start + first..]);
                wide.compress_into(indices, inside, &mut lists[end..]);
                end += inside.count_ones() as usize;
            }
            stack.push((node.link(lane), start..end));
        }
    }

    #[inline(always)]
    fn test_leaf<S: Simd8>(
        &mut self,
        s: S,
        leaf: Leaf<'_>,
        list: Range<usize>,
        margin: f32,
        counted: Counted,
    ) {
        let lanes = if counted == Counted::All { leaf.used() } else { leaf.visible(s) };
        let test = NearTest::new(s, &leaf, margin, ROUNDING as f32);
        for index in self.lists[list].iter().map(|index| index.to_bits() as usize) {
            let (near, known) = (test.test(s, self.points[index]) & lanes, self.found[index]);
            let first = Neighbour(leaf.id(near.trailing_zeros() as usize % ARITY));
            // A spatial split puts one triangle in several leaves.
            let is_only = (near & near.wrapping_sub(1) == 0)
                & ((known == Neighbour::NONE) | (known == first));
            let new = select_unpredictable(is_only, first, Neighbour::OTHERS);
            self.found[index] = select_unpredictable(near == 0, known, new);
        }
    }
}
