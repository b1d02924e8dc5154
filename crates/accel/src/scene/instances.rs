//! The tree over the objects that have their own trees.

use super::{object::Object, table::ObjectTable};
use crate::bvh::{dynamic::DynamicTree, geometry_tree::GeometryTree};
use crate::seams::SEAM_ROOM;
use crate::support::journal::Journal;
use crate::walk::beam::Beam;
use lanecast_core::{Aabb, Error, Ray, Vec3, memory};
use lanecast_dispatch::install;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::{Primitive, leaving::allowance};
use lanecast_simd::Isa;
use std::collections::BTreeMap;

/// A ray is rounded in an instance's frame. Back in the scene's, it has strayed by less than this
/// share of the sizes of its origin, the instance's position and its box, times the map's condition.
const STRAY: f64 = power_of_two(-22);

/// Below about this, rounding is no longer a small share of a number.
const SUBNORMAL: f64 = power_of_two(-120);

/// A scene's instances.
#[derive(Default)]
pub(crate) struct InstanceTree {
    /// Over their boxes, by slot, each with room for its own share of the stray. The ray brings the rest.
    pub tree: DynamicTree,
    /// How much the boxes must grow for a ray, for each unit of its origin.
    pub growth: f64,
    /// No box needs more room for a stray, or for the points on its faces. Seams take [`SEAM_ROOM`] times it.
    pub most_room: f64,
    /// A shorter direction may be subnormal in an instance's frame, and so be turned by any angle.
    pub least_speed: f32,
    /// By slot, what each instance asks of those three.
    needs: Journal<Needs>,
    /// How many ask for each power of two, so that each maximum can fall again.
    tallies: [BTreeMap<u16, usize>; 3],
}

/// The biased exponents of powers of two. Zero stands for no need.
type Needs = [u16; 3];

/// Fewer instances than this are quicker to build a tree over than to hand to another thread.
const SMALL_TREE: usize = 2048;

/// Where an instance is.
pub(super) struct Placement {
    pub tight: Aabb,
    /// With room for its share of the stray.
    pub roomy: Aabb,
    needs: Needs,
}

impl Placement {
    /// None if the object has no tree, or nothing in that.
    #[inline]
    pub fn new(object: &Object) -> Option<Self> {
        let geometry = object.geometry.tree()?;
        let local = geometry.tree.bounds()?;
        let Some(map) = &object.map else {
            // No ray strays, but a point that is on a face may still be outside the box.
            let room = allowance(local.coordinate_sizes(Vec3::default()), None).norm_max();
            return Some(Self { tight: local, roomy: local, needs: [0, need(room), 0] });
        };
        let ([min, max], share) = (geometry.placed_bounds(&local, map), STRAY * map.condition());
        let least_speed = map.reach(Vec3::new(1.0, 1.0, 1.0)).norm_max() * SUBNORMAL;
        let size = least_speed
            + Vec3::from(map.columns[3]).norm_max()
            + min.norm_max().max(max.norm_max())
            + map.reach(Vec3::from(local.max) - local.min.into()).norm_max()
            + map.reach(Vec3::from(local.min).abs()).norm_max();
        let allowance = if share < 0.25 { share * size } else { f64::INFINITY };
        let share = if object.geometry.seam_edges().is_some() { SEAM_ROOM * share } else { share };
        // Past this share, the stray has no bound.
        let room = min.map(|_| if share < 0.25 { share * size } else { f64::INFINITY });
        let finite = |x: f32| x.clamp(f32::MIN, f32::MAX);
        let roomy = Aabb::new(
            (min - room).rounded().map(|x| finite(x.next_down())),
            (max + room).rounded().map(|x| finite(x.next_up())),
        );
        let tight = Aabb::new(min.rounded().map(finite), max.rounded().map(finite));
        Some(Self { tight, roomy, needs: [share, allowance, least_speed].map(need) })
    }
}

/// The biased exponent of a power of two that is above a number.
#[inline]
fn need(x: f64) -> u16 {
    ((x.to_bits() >> 52) as u16 + 1).min(2047)
}

impl InstanceTree {
    /// Over the objects that are not in the shared tree.
    pub fn new(
        isa: Isa,
        threads: usize,
        objects: &ObjectTable,
        shared: &GeometryTree,
    ) -> Result<Self, Error> {
        let count = objects.capacity();
        let (mut slots, mut boxes) = (memory::with_capacity(count)?, memory::with_capacity(count)?);
        let (mut new, mut counts) = (Self::default(), vec![[0u32; 3]; 2048]);
        let needs = memory::collect((0..count as u32).map(|slot| {
            let object = objects.at(slot).filter(|own| !shared.holds(own.0));
            let Some(own) = object.and_then(|own| Placement::new(own.1)) else { return [0; 3] };
            slots.push(slot);
            boxes.push(own.roomy);
            (0..3).for_each(|i| counts[usize::from(own.needs[i])][i] += 1);
            own.needs
        }))?;
        for (exponent, counts) in (0..).zip(counts).skip(1).filter(|own| own.1 != [0; 3]) {
            for (tally, count) in new.tallies.iter_mut().zip(counts).filter(|own| own.1 > 0) {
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
    pub fn set(&mut self, isa: Isa, slot: u32, object: Option<&Object>) -> Result<(), Error> {
        let placement = object.and_then(Placement::new);
        let needs = placement.as_ref().map_or([0; 3], |own| own.needs);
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
        self.tree.set(isa, slot, placement.map(|own| own.roomy))
    }

    /// See [`Journal::catch_up`].
    pub fn catch_up(&mut self, other: &Self) -> Result<(), Error> {
        self.tallies.clone_from(&other.tallies);
        self.needs.catch_up(&other.needs)?;
        self.tree.catch_up(&other.tree)
    }

    /// Ends an edit.
    pub fn seal(&mut self) {
        self.needs.seal();
        self.tree.seal();
        self.find_maxima();
    }

    fn find_maxima(&mut self) {
        let [growth, most_room, least_speed] = self.tallies.each_ref().map(|tally| {
            f64::from_bits(u64::from(tally.last_key_value().map_or(0, |own| *own.0)) << 52)
        });
        (self.growth, self.most_room, self.least_speed) = (growth, most_room, least_speed as f32);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.tree.len() == 0
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        self.tree.bytes() + size_of_val(&*self.needs)
    }

    /// The beam that meets the box of every instance that a ray may hit.
    #[inline(always)]
    pub fn beam(&self, ray: Ray) -> Beam {
        let is_slow = Vec3::from(ray.direction()).norm_max() < self.least_speed.into();
        let margin = (self.growth * Vec3::from(ray.origin()).norm_max()) as f32;
        Beam { ray, margin: if is_slow { f32::INFINITY } else { margin } }
    }
}
