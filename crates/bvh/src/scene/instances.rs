//! The tree over the objects that have their own trees.

use super::object::Object;
use super::placement::{PaddingNeeds, Placement};
use super::table::ObjectTable;
use crate::boxes::EMPTY;
use crate::collections::change_log::ChangeLog;
use crate::filter::Label;
use crate::tree::{DynamicTree, GeometryTree};
use crate::walk::Beam;
use lanecast_core::{Aabb, Error, INVALID_ID, Ray, Vec3, memory};
use lanecast_dispatch::install;
use lanecast_simd::{Isa, Simd8};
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
    /// By slot.
    records: ChangeLog<InstanceRecord>,
    /// How many of those are not [plain](InstanceRecord::is_plain).
    unusual: usize,
    /// How many instances need each power of two, so that a maximum can fall when one leaves.
    tallies: [BTreeMap<u16, usize>; 3],
}

/// What culling needs of an instance, in far less memory than its object takes.
#[derive(Clone, Copy, PartialEq)]
pub struct InstanceRecord {
    /// [`INVALID_ID`] in a slot that has no instance.
    pub id: u32,
    /// Its mask and group.
    pub label: Label,
    /// Its box, with no padding.
    pub bounds: Aabb,
    /// Its least `growth`, `max_padding` and `min_speed`.
    needs: PaddingNeeds,
}

impl Default for InstanceRecord {
    #[inline(always)]
    fn default() -> Self {
        Self {
            id: INVALID_ID,
            label: Label { mask: 0, group: INVALID_ID },
            bounds: EMPTY,
            needs: [0; 3],
        }
    }
}

impl InstanceRecord {
    /// With the object's padded box. None if it has no tree, or an empty one.
    #[inline(always)]
    fn new((id, object): (u32, &Object)) -> Option<(Self, Aabb)> {
        let Placement { tight, padded, needs, .. } = Placement::new(object)?;
        Some((Self { id, label: object.label(), bounds: tight, needs }, padded))
    }

    /// Whether a query with no filter can take the slot for the id.
    #[inline(always)]
    fn is_plain(&self, slot: u32) -> bool {
        (self.id == INVALID_ID) | (self.id == slot) & (self.label.mask != 0)
    }
}

/// A tree over few instances is quicker to build than to hand to another thread.
pub(super) fn threads_to_build(instances: usize, threads: usize) -> usize {
    if instances < 2048 { 0 } else { threads }
}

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
        let records = memory::collect((0..count as u32).map(|slot| {
            let object = objects.at(slot).filter(|entry| !shared.holds(entry.0));
            let Some((record, padded)) = object.and_then(InstanceRecord::new) else {
                return InstanceRecord::default();
            };
            slots.push(slot);
            boxes.push(padded);
            (0..3).for_each(|i| counts[usize::from(record.needs[i])][i] += 1);
            new.unusual += usize::from(!record.is_plain(slot));
            record
        }))?;
        for (exponent, counts) in (0..).zip(counts).skip(1).filter(|entry| entry.1 != [0; 3]) {
            for (tally, count) in new.tallies.iter_mut().zip(counts).filter(|entry| entry.1 > 0) {
                tally.insert(exponent, count as usize);
            }
        }
        let build = || DynamicTree::new(isa, &slots, boxes);
        new.tree = install(threads_to_build(slots.len(), threads), build)??;
        new.records = records.into();
        new.find_maxima();
        Ok(new)
    }

    /// Notes where the instance in a slot is now, if there is one.
    pub(super) fn set(
        &mut self,
        isa: Isa,
        slot: u32,
        object: Option<(u32, &Object)>,
    ) -> Result<(), Error> {
        let found = object.and_then(InstanceRecord::new);
        let new = found.map_or_else(InstanceRecord::default, |found| found.0);
        let old = std::mem::replace(self.records.get_mut(slot), new);
        self.unusual =
            self.unusual + usize::from(!new.is_plain(slot)) - usize::from(!old.is_plain(slot));
        self.tally(old.needs, new.needs);
        self.tree.set(isa, slot, found.map(|found| found.1))
    }

    /// Gives an instance's record a new box. The tree is left to the caller.
    #[inline(always)]
    pub(super) fn note_move(&mut self, slot: u32, bounds: &Aabb, [a, b, c]: PaddingNeeds) {
        let record = self.records.get_mut(slot);
        record.bounds = *bounds;
        let old = record.needs;
        if (old[0] != a) | (old[1] != b) | (old[2] != c) {
            record.needs = [a, b, c];
            self.tally(old, [a, b, c]);
        }
    }

    #[inline(never)]
    fn tally(&mut self, old: PaddingNeeds, new: PaddingNeeds) {
        for (i, tally) in self.tallies.iter_mut().enumerate().filter(|&(i, _)| old[i] != new[i]) {
            match tally.get_mut(&old[i]) {
                Some(count @ 2..) => *count -= 1,
                _ => _ = tally.remove(&old[i]),
            }
            if new[i] != 0 {
                *tally.entry(new[i]).or_default() += 1;
            }
        }
    }

    /// Starts to load what a move of the instance in a slot needs.
    #[inline(always)]
    pub(super) fn prefetch<S: Simd8>(&self, s: S, slot: u32) {
        s.prefetch(self.records.as_ptr().wrapping_add(slot as usize));
        self.tree.prefetch(s, slot);
    }

    /// By slot. Only those of the slots in the tree mean anything.
    #[inline(always)]
    pub fn records(&self) -> &[InstanceRecord] {
        &self.records
    }

    /// Whether each instance's slot is its id, and none is hidden.
    #[inline]
    pub fn are_plain(&self) -> bool {
        self.unusual == 0
    }

    /// Checks the records against the objects.
    pub(super) fn validate_records(&self, objects: &ObjectTable) -> Result<(), String> {
        let mut unusual = 0;
        for (slot, record) in (0..).zip(self.records()) {
            let object = objects.at(slot).filter(|_| self.tree.contains(slot));
            if *record
                != object.and_then(InstanceRecord::new).map(|found| found.0).unwrap_or_default()
            {
                return Err(format!("slot {slot} has a stale record"));
            }
            unusual += usize::from(!record.is_plain(slot));
        }
        (unusual == self.unusual).then_some(()).ok_or(format!("{unusual} records are not plain"))
    }

    /// See [`ChangeLog::catch_up`].
    pub(super) fn catch_up(&mut self, other: &Self) -> Result<(), Error> {
        self.tallies.clone_from(&other.tallies);
        self.unusual = other.unusual;
        self.records.catch_up(&other.records)?;
        self.tree.catch_up(&other.tree)
    }

    /// Ends an edit.
    pub(super) fn seal(&mut self) {
        self.records.seal();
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
        self.tree.bytes() + size_of_val(&*self.records)
    }

    /// The beam that meets the box of every instance that a ray may hit.
    #[inline(always)]
    pub fn beam(&self, ray: Ray) -> Beam {
        let is_slow = Vec3::from(ray.direction()).norm_max() < self.min_speed.into();
        let margin = (self.growth * Vec3::from(ray.origin()).norm_max()) as f32;
        Beam { ray, margin: if is_slow { f32::INFINITY } else { margin } }
    }
}
