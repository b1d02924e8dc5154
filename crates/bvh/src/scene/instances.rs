//! The tree over the objects that have their own trees.

use super::object::Object;
use super::placement::{PaddingNeeds, Placement};
use super::table::ObjectTable;
use crate::collections::change_log::ChangeLog;
use crate::tree::{DynamicTree, GeometryTree};
use crate::walk::Beam;
use lanecast_core::{Error, Ray, Vec3, memory};
use lanecast_dispatch::install;
use lanecast_simd::Isa;
use std::collections::BTreeMap;

/// A scene's instances.
#[derive(Default)]
pub struct InstanceTree {
    /// The tree over the instances' boxes, by slot. Each box is padded for the part of a ray's
    /// rounding error that depends on the instance. The part that depends on the ray is added at
    /// query time.
    pub tree: DynamicTree,
    /// How much the boxes must grow for a ray, for each unit of its origin.
    pub growth: f64,
    /// The most padding that any box needs, for a ray's rounding or for points on its faces. Seams
    /// need [`SEAM_PADDING`] times this.
    pub max_padding: f64,
    /// A shorter direction may be subnormal in an instance's frame, and so be turned by any angle.
    pub min_speed: f32,
    /// By slot, each instance's least `growth`, `max_padding` and `min_speed`.
    needs: ChangeLog<PaddingNeeds>,
    /// How many instances need each power of two, so that a maximum can fall when one leaves.
    tallies: [BTreeMap<u16, usize>; 3],
}

/// Fewer instances than this are quicker to build a tree over than to hand to another thread.
const SMALL_TREE: usize = 2048;

impl InstanceTree {
    /// Builds the tree over the objects that are not in the shared tree.
    pub(super) fn new(
        isa: Isa,
        threads: usize,
        objects: &ObjectTable,
        shared: &GeometryTree,
    ) -> Result<Self, Error> {
        let count = objects.capacity();
        let (mut slots, mut boxes) = (memory::with_capacity(count)?, memory::with_capacity(count)?);
        let (mut new, mut counts) = (Self::default(), vec![[0u32; 3]; 2048]);
        let needs = memory::collect((0..count as u32).map(|slot| {
            let object = objects.at(slot).filter(|entry| !shared.holds(entry.0));
            let Some(placement) = object.and_then(|placement| Placement::new(placement.1)) else {
                return [0; 3];
            };
            slots.push(slot);
            boxes.push(placement.padded);
            (0..3).for_each(|i| counts[usize::from(placement.needs[i])][i] += 1);
            placement.needs
        }))?;
        for (exponent, counts) in (0..).zip(counts).skip(1).filter(|entry| entry.1 != [0; 3]) {
            for (tally, count) in new.tallies.iter_mut().zip(counts).filter(|entry| entry.1 > 0) {
                tally.insert(exponent, count as usize);
            }
        }
        let threads = if slots.len() < SMALL_TREE { 0 } else { threads };
        (new.tree, new.needs) =
            (install(threads, || DynamicTree::new(isa, &slots, boxes))??, needs.into());
        new.find_maxima();
        Ok(new)
    }

    /// Notes where the instance in a slot is now, if there is one.
    pub(super) fn set(
        &mut self,
        isa: Isa,
        slot: u32,
        object: Option<&Object>,
    ) -> Result<(), Error> {
        let placement = object.and_then(Placement::new);
        let needs = placement.as_ref().map_or([0; 3], |placement| placement.needs);
        let old = self.needs.get(slot as usize).copied().unwrap_or_default();
        for (i, tally) in self.tallies.iter_mut().enumerate().filter(|&(i, _)| old[i] != needs[i]) {
            *self.needs.get_mut(slot) = needs;
            if let Some(count @ 2..) = tally.remove(&old[i]) {
                tally.insert(old[i], count - 1);
            }
            if needs[i] != 0 {
                *tally.entry(needs[i]).or_default() += 1;
            }
        }
        self.tree.set(isa, slot, placement.map(|placement| placement.padded))
    }

    /// See [`ChangeLog::catch_up`].
    pub(super) fn catch_up(&mut self, other: &Self) -> Result<(), Error> {
        self.tallies.clone_from(&other.tallies);
        self.needs.catch_up(&other.needs)?;
        self.tree.catch_up(&other.tree)
    }

    /// Ends an edit.
    pub(super) fn seal(&mut self) {
        self.needs.seal();
        self.tree.seal();
        self.find_maxima();
    }

    fn find_maxima(&mut self) {
        let [growth, max_padding, min_speed] = self.tallies.each_ref().map(|tally| {
            f64::from_bits(u64::from(tally.last_key_value().map_or(0, |entry| *entry.0)) << 52)
        });
        (self.growth, self.max_padding, self.min_speed) = (growth, max_padding, min_speed as f32);
    }

    /// Whether the scene has no instances.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.tree.len() == 0
    }

    /// The memory that it takes.
    pub(super) fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&*self.needs)
    }

    /// The beam that meets the box of every instance that a ray may hit.
    #[inline(always)]
    pub fn beam(&self, ray: Ray) -> Beam {
        let is_slow = Vec3::from(ray.direction()).norm_max() < self.min_speed.into();
        let margin = (self.growth * Vec3::from(ray.origin()).norm_max()) as f32;
        Beam { ray, margin: if is_slow { f32::INFINITY } else { margin } }
    }
}
