//! The other engines, each behind a small interface.

pub mod embree;
pub mod obvhs;
pub mod parry;
pub mod parry_broad;
pub mod parry_capsules;
pub mod parry_hulls;
pub mod parry_terrain;
pub mod physx;
pub mod plain;
pub mod rapier;

use lanecast::Ray;

use crate::answers::{Query, Slots};

// Cargo merges features, so another package's `scalar-math` would take SIMD away from the glam
// that the peers compute with. It shows in the alignment.
const _: () = assert!(align_of::<parry3d::math::Vec4>() == 16);

/// One engine with one choice of settings, ready for rays.
pub trait Caster: Sync {
    fn setting(&self) -> String;
    /// Answers each ray in the slot of the same index.
    fn cast(&self, query: Query, rays: &[Ray], slots: Slots);

    /// Finds closest hits in calls of as many rays as there are slots. Each call overwrites them.
    fn cast_in_calls(&self, rays: &[Ray], mut slots: Slots) {
        for call in rays.chunks(slots.t.len()) {
            self.cast(Query::Closest, call, slots.reborrow());
        }
    }
}

impl<C: Caster + ?Sized> Caster for &C {
    fn setting(&self) -> String {
        C::setting(self)
    }

    fn cast(&self, query: Query, rays: &[Ray], slots: Slots) {
        C::cast(self, query, rays, slots);
    }
}
