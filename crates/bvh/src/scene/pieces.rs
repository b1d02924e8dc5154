//! A tree over pieces of the instances, for rays among long ones that lie at an angle.
//!
//! Such an instance fills little of its box. Its own box is cut into pieces, whose placed boxes are
//! padded as the whole's is, so a ray that hits it meets one of them. It may meet several.

use super::placement::{Placement, grown, rounded};
use super::table::ObjectTable;
use crate::collections::lazy::Lazy;
use crate::tree::DynamicTree;
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_scalar::Primitive;
use lanecast_scalar::affine::Affine;
use lanecast_simd::Isa;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The tree costs about what this many rays for each instance lose without it.
const RAYS_TO_REPAY: usize = 2;
/// An instance is halved at most this often.
const MOST_CUTS: u32 = 4;
/// Fewer cuts are made if there could be more pieces than this.
const MOST_PIECES: usize = 1 << 21;
/// A cut must leave at most this share of the area. That of a thin rod leaves half.
const GOOD_CUT: f64 = 0.8;
/// Larger numbers may stand for ones that `f32` cannot hold.
const LARGEST: f64 = 1e30;

/// The tree, once enough rays have come to repay it.
#[derive(Default)]
pub(super) struct Pieces {
    rays: AtomicUsize,
    /// It has none if that would gain little.
    tree: Lazy<Option<DynamicTree>>,
}

impl Pieces {
    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.tree.get().and_then(Option::as_ref).map_or(0, DynamicTree::bytes)
    }

    /// The tree for so many more rays, if it is better than `whole`, which is over the instances' boxes.
    pub fn get(
        &self,
        isa: Isa,
        objects: &ObjectTable,
        whole: &DynamicTree,
        count: usize,
    ) -> Option<&DynamicTree> {
        let Self { rays, tree } = self;
        let pays = || rays.fetch_add(count, Relaxed) + count > RAYS_TO_REPAY * whole.len();
        // Without the memory for it, the rays do without.
        let build = || tree.get_or_make(|| Self::build(isa, objects, whole)).ok();
        tree.get().or_else(|| pays().then(build).flatten())?.as_ref()
    }

    fn build(
        isa: Isa,
        objects: &ObjectTable,
        whole: &DynamicTree,
    ) -> Result<Option<DynamicTree>, Error> {
        let count = whole.len();
        let cuts = (MOST_PIECES / count.max(1)).max(1).ilog2().min(MOST_CUTS);
        let slots = (0..objects.capacity() as u32).filter(|&slot| whole.contains(slot));
        let objects = slots.filter_map(|slot| Some((slot, objects.at(slot)?.1)));
        let is_long = |object| Piece::whole(object).is_some_and(|piece| piece.halves().is_some());
        if cuts == 0 || !objects.clone().any(|(_, object)| is_long(object)) {
            return Ok(None);
        }
        let (mut slots, mut boxes) = (Vec::new(), Vec::new());
        for (slot, object) in objects {
            let Some(Placement { padded, padding, .. }) = Placement::new(object) else { continue };
            memory::reserve(&mut boxes, 1 << cuts)?;
            match Piece::whole(object).filter(|piece| padding < LARGEST && piece.halves().is_some())
            {
                Some(piece) => piece.cut(cuts, padding, &mut boxes),
                None => boxes.push(padded),
            }
            memory::resize(&mut slots, boxes.len(), slot)?;
        }
        // The pool's threads may be waiting for this.
        lanecast_dispatch::install(1, || DynamicTree::new(isa, &slots, boxes))?.map(Some)
    }
}

/// A box in an instance's frame.
#[derive(Clone, Copy)]
struct Piece<'a> {
    map: &'a Affine,
    center: Vec3<f64>,
    half: Vec3<f64>,
}

impl<'a> Piece<'a> {
    fn whole(object: &'a super::Object) -> Option<Self> {
        let bounds = object.geometry.tree()?.tree.bounds()?;
        let (min, max) = (Vec3::from(bounds.min), Vec3::from(bounds.max));
        let whole =
            Self { map: object.map.as_ref()?, center: (min + max) * 0.5, half: (max - min) * 0.5 };
        (bounds.coordinate_sizes(Vec3::default()).norm_max() < LARGEST).then_some(whole)
    }

    /// In proportion to the area of its placed box.
    fn area(&self) -> f64 {
        let Vec3 { x, y, z } = self.map.reach(self.half);
        x * (y + z) + y * z
    }

    /// Its halves across its longest side, if their placed boxes are much smaller.
    fn halves(&self) -> Option<[Self; 2]> {
        let length =
            |axis: usize| self.half.to_array()[axis] * Vec3::from(self.map.columns[axis]).norm1();
        let axis = (1..3)
            .fold(0, |longest, axis| if length(axis) > length(longest) { axis } else { longest });
        let mut step = [0.0; 3];
        step[axis] = 0.5 * self.half.to_array()[axis];
        let step = Vec3::new(step[0], step[1], step[2]);
        let half = |center| Self { center, half: self.half - step, ..*self };
        let halves = [half(self.center - step), half(self.center + step)];
        (2.0 * halves[0].area() < GOOD_CUT * self.area()).then_some(halves)
    }

    /// Adds the placed boxes of its pieces.
    fn cut(&self, cuts: u32, padding: f64, boxes: &mut Vec<Aabb>) {
        if let Some(halves) = self.halves().filter(|_| cuts > 0) {
            return halves.iter().for_each(|half| half.cut(cuts - 1, padding, boxes));
        }
        let (center, half) = (self.map.point(self.center), self.map.reach(self.half));
        boxes.push(rounded(grown([center - half, center + half], padding)));
    }
}
