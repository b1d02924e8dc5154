//! The faces of a moving mesh that may meet anything, from the foremost on.

use super::Placed;
use super::candidates::{CandidateVisitor, Ids, SearchVolume};
use lanecast_bvh::tree::{ARITY, Link, TreeRef};
use lanecast_core::Vec3;
use lanecast_scalar::narrow::{Basis, Cast, Core, Shape};
use std::cell::Cell;

pub(super) struct MovingFaces<'a> {
    pub placed: &'a Placed<'a>,
    /// The body's.
    pub tree: TreeRef<'a>,
    pub step: Vec3<f64>,
    pub margin: f64,
    /// Nothing later is wanted. It may fall with each face.
    pub until: &'a Cell<f64>,
}

impl MovingFaces<'_> {
    /// Calls `found` with the index of each under a node, some twice.
    pub fn visit(&self, link: Link, found: &mut dyn FnMut(u32)) {
        let room = &mut None;
        let node = self.tree.node(link, room);
        let frame = self.placed.body.frame();
        let child = |lane: usize| {
            let bounds = node.bounds(lane);
            let (min, max) = (Vec3::<f64>::from(bounds.min), Vec3::from(bounds.max));
            (min.x <= max.x).then(|| (node.link(lane), frame.cuboid(min, max)))
        };
        let mut children: [_; ARITY] = std::array::from_fn(child);
        let lead = |child: &Option<(Link, Basis)>| {
            child.map_or(0.0, |(_, around)| around.center.dot(self.step))
        };
        children.sort_unstable_by(|a, b| lead(b).total_cmp(&lead(a)));
        for (link, around) in children.into_iter().flatten() {
            if self.until.get() < 0.0 || !self.may_meet(around) {
            } else if link.is_node() {
                self.visit(link, found);
            } else {
                let room = &mut None;
                let leaf = self.tree.leaf(link, room);
                (0..leaf.count()).for_each(|lane| found(leaf.id(lane)));
            }
        }
    }

    fn may_meet(&self, around: Basis) -> bool {
        let shape = &Core::Box(around).into();
        // The box must not arrive later than a face in it does, whatever the rounding.
        let margin = self.margin + (Shape::size(shape) + self.step.norm1()) * 1e-6;
        let mut probe =
            AnyArrival { cast: Cast { shape, step: self.step, margin }, until: self.until.get() };
        self.placed.search(
            SearchVolume { step: Some(self.step), ..SearchVolume::still(around, margin) },
            &mut probe,
        );
        probe.until < 0.0
    }
}

/// Ends the search at the first primitive that a shape comes to.
struct AnyArrival<'a> {
    cast: Cast<'a>,
    until: f64,
}

impl CandidateVisitor for AnyArrival<'_> {
    fn limit(&self) -> f64 {
        self.until
    }

    #[inline(never)]
    fn offer(&mut self, _: Ids, other: &Shape<'_>) {
        if self.until >= 0.0 && self.cast.time(other, self.until) <= self.until {
            self.until = -1.0;
        }
    }
}
