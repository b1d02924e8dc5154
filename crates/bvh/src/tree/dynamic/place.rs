//! Where a new box adds the least area to the nodes, by the branch and bound of Bittner, Hapala and
//! Havran, "Fast Insertion-Based Optimization of Bounding Volume Hierarchies" (2013).

use super::{DynamicTree, index_of};
use crate::tree::link::{ARITY, Link};
use lanecast_core::Aabb;
use lanecast_simd::{Floats, Lanes, Mask, Simd8, lanes_in, vectorize};

/// Sides count as no longer than this, so that no sum of areas overflows.
const LONGEST: f32 = 1e17;
/// Among boxes that all overlap, one place is as good as another, and the search ends after this many nodes.
const MOST_VISITS: usize = 48;

/// A lane that is free, or whose child gets the box as a partner in a new node.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub index: u32,
    pub lane: usize,
    cost: f32,
}

impl DynamicTree {
    #[inline(always)]
    pub(super) fn best_place<S: Simd8>(&self, s: S, bounds: &Aabb) -> Place {
        let mut best = Place { index: 0, lane: 0, cost: f32::INFINITY };
        // Each with the area that the nodes down to it would gain.
        let (mut waiting, mut count) = ([(0.0, 0); MOST_VISITS * ARITY], 1);
        vectorize!(
            s,
            for _ in 0..MOST_VISITS {
                let Some(least) =
                    (0..count).min_by(|&a, &b| f32::total_cmp(&waiting[a].0, &waiting[b].0))
                else {
                    break;
                };
                let (gain, index) = waiting[least];
                if gain >= best.cost {
                    break;
                }
                (waiting[least], count) = (waiting[count - 1], count - 1);
                let node = self.node(index);
                if let Some(lane) = self.lane_of(index, Link::END) {
                    best = Place { index, lane, cost: gain };
                    break;
                }
                let (mut old, mut new) = ([s.splat(LONGEST); 3], [s.splat(LONGEST); 3]);
                for (axis, [low, high]) in node.faces.iter().enumerate() {
                    let (low, high) = (s.load(low), s.load(high));
                    let (min, max) = (s.splat(bounds.min[axis]), s.splat(bounds.max[axis]));
                    old[axis] = (high - low).min(old[axis]);
                    new[axis] = (high.max(max) - low.min(min)).min(new[axis]);
                }
                let (joined, grown) =
                    (area(new) + s.splat(gain), area(new) - area(old) + s.splat(gain));
                if joined.least() < best.cost {
                    let lane = joined.eq(s.splat(joined.least())).bits().trailing_zeros() as usize;
                    best = Place { index, lane, cost: joined.least() };
                }
                for lane in lanes_in(grown.lt(s.splat(best.cost)).bits()) {
                    if node.link(lane).is_node() {
                        waiting[count] = (grown.to_array()[lane], index_of(node.link(lane)));
                        count += 1;
                    }
                }
            }
        );
        best
    }
}

/// Half the surface area.
#[inline(always)]
fn area<F: Lanes>([x, y, z]: [F; 3]) -> F {
    x * (y + z) + y * z
}
