//! An instance's box in the scene, and the padding that covers the rounding of rays.

use super::object::Object;
use crate::boxes::finite;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::Primitive;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::leaving::allowance;

/// A ray is rounded in an instance's frame. Seen from the scene, the error is less than this share
/// of the sizes of its origin, the instance's position and its box, times the map's condition
/// number.
const RAY_ERROR: f64 = power_of_two(-22);
/// Below about this, rounding is no longer a small share of a number.
const SUBNORMAL: f64 = power_of_two(-120);

/// A crossing at a seam lies off its primitive, by up to twice the seam's tolerance. So the instance's
/// box needs this many times the padding that covers a ray's rounding.
pub const SEAM_PADDING: f64 = 8.0;

/// A point that is on a face is within this many times that padding of it. Each box has its own share, so
/// that one far instance does not widen the searches among all the others.
const FOOTHOLD_PADDING: f64 = 2.001;

/// A body takes a sphere under a map that nearly keeps it round as round. It may then stick out of its
/// box by this share of the sum of that box's sides.
pub const ROUND_BULGE: f64 = power_of_two(-18);

/// The biased exponents of powers of two. Zero stands for no need.
pub(super) type PaddingNeeds = [u16; 3];

/// An instance's box in the scene.
pub(super) struct Placement {
    pub tight: Aabb,
    /// Padded for the instance's part of a ray's rounding error, for the points on its faces, and for
    /// [`ROUND_BULGE`].
    pub padded: Aabb,
    pub(super) needs: PaddingNeeds,
}

impl Placement {
    /// None if the object has no tree, or an empty one.
    #[inline]
    pub fn new(object: &Object) -> Option<Self> {
        let geometry = object.geometry.tree()?;
        let local = geometry.tree.bounds()?;
        let Some(map) = &object.map else {
            // No ray is transformed, but a point that is on a face may still be outside the box.
            let room = allowance(local.coordinate_sizes(Vec3::default()), None).norm_max();
            let padded = grown([local.min.into(), local.max.into()], FOOTHOLD_PADDING * room);
            return Some(Self { tight: local, padded, needs: [0, need(room), 0] });
        };
        let ([min, max], share) =
            (geometry.placed_bounds(&local, map), RAY_ERROR * map.condition());
        let min_speed = map.reach(Vec3::new(1.0, 1.0, 1.0)).norm_max() * SUBNORMAL;
        let size = min_speed
            + Vec3::from(map.columns[3]).norm_max()
            + min.norm_max().max(max.norm_max())
            + map.reach(Vec3::from(local.max) - local.min.into()).norm_max()
            + map.reach(Vec3::from(local.min).abs()).norm_max();
        let allowance = if share < 0.25 { share * size } else { f64::INFINITY };
        let share =
            if object.geometry.seam_edges().is_some() { SEAM_PADDING * share } else { share };
        let sides = (Vec3::from(local.max) - local.min.into()).norm1();
        let bulge = match object.geometry.is_mesh() {
            true => 0.0,
            false => ROUND_BULGE * map.reach(Vec3::new(sides, sides, sides)).norm_max(),
        };
        // Past this share, a ray's rounding error has no bound.
        let room = if share < 0.25 { share * size } else { f64::INFINITY };
        let padded = grown([min, max], room + bulge + FOOTHOLD_PADDING * allowance);
        let tight = finite(min.rounded(), max.rounded());
        Some(Self { tight, padded, needs: [share, allowance, min_speed].map(need) })
    }
}

/// A finite box that has this much room around two corners, as far as `f32` reaches.
#[inline]
fn grown([min, max]: [Vec3<f64>; 2], room: f64) -> Aabb {
    finite(
        min.map(|x| x - room).rounded().map(f32::next_down),
        max.map(|x| x + room).rounded().map(f32::next_up),
    )
}

/// The biased exponent of a power of two that is above a number.
#[inline]
fn need(x: f64) -> u16 {
    ((x.to_bits() >> 52) as u16 + 1).min(2047)
}

impl Object {
    /// A box around it, unless it is planes or has no primitives. It must be in a built scene.
    #[inline]
    pub fn bounds(&self) -> Option<Aabb> {
        match self.map {
            Some(_) => Placement::new(self).map(|placement| placement.tight),
            None => self.geometry.bounds(),
        }
    }
}
