//! An instance's box in the scene, and the padding that covers the rounding of rays.

use super::object::Object;
use crate::boxes::finite;
use lanecast_core::{Aabb, Vec3};
use lanecast_scalar::Primitive;
use lanecast_scalar::affine::Axes;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::leaving::allowance;
use lanecast_scalar::real::{Real, norm_max, norm1};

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
    /// By how much that is.
    pub padding: f64,
    /// How much more it needs for each unit of a ray's origin.
    pub growth: f64,
    pub(super) needs: PaddingNeeds,
}

impl Placement {
    /// None if the object has no tree, or an empty one.
    #[inline(always)]
    pub fn new(object: &Object) -> Option<Self> {
        let Some(map) = &object.map else {
            // No ray is transformed, but a point that is on a face may still be outside the box.
            let local = object.geometry.tree()?.tree.bounds()?;
            let room = allowance(local.coordinate_sizes(Vec3::default()), None).norm_max();
            let padding = FOOTHOLD_PADDING * room;
            let padded = rounded(grown([local.min.into(), local.max.into()], padding));
            return Some(Self {
                tight: local,
                padded,
                padding,
                growth: 0.0,
                needs: [0, need(room), 0],
            });
        };
        let Placed { tight, padded, padding, needs } =
            Extent::of(object)?.place(&map.axes(), map.columns[3].into(), &map.inverse);
        Some(Self {
            tight: rounded(tight),
            padded: rounded(padded),
            padding,
            growth: needs[0],
            needs: needs.map(need),
        })
    }
}

/// What an instance's box depends on, besides its map.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent<T> {
    /// Of its tree's box.
    pub corners: [Vec3<T>; 2],
    /// Of a sphere that holds it, about that box's middle.
    pub radius: T,
    /// [`SEAM_PADDING`] if it has seam edges, and otherwise 1.
    pub seam: T,
    /// [`ROUND_BULGE`], or zero for a mesh.
    pub bulge: T,
}

/// A [`Placement`] that is not yet rounded.
pub(super) struct Placed<T> {
    pub tight: [Vec3<T>; 2],
    pub padded: [Vec3<T>; 2],
    pub padding: T,
    pub needs: [T; 3],
}

impl Extent<f64> {
    /// None if the object has no tree, or an empty one.
    #[inline(always)]
    pub fn of(Object { geometry, .. }: &Object) -> Option<Self> {
        let tree = geometry.tree()?;
        let corners = tree.tree.bounds().map(|Aabb { min, max }| [min.into(), max.into()])?;
        Some(Self {
            corners,
            radius: tree.radius(|| middle_and_half(corners).0),
            seam: if geometry.seam_edges().is_some() { SEAM_PADDING } else { 1.0 },
            bulge: if geometry.is_mesh() { 0.0 } else { ROUND_BULGE },
        })
    }
}

impl<T: Real> Extent<T> {
    /// Under a map, of which `inverse` has the rows.
    #[inline(always)]
    pub fn place(&self, axes: &Axes<T>, position: Vec3<T>, inverse: &[Vec3<T>; 3]) -> Placed<T> {
        let [min, max] = self.bounds(axes, position);
        let (one, sides) = (position.x.like(1.0), self.corners[1] - self.corners[0]);
        let share = one.like(RAY_ERROR) * axes.condition(inverse);
        let stretch = norm_max(axes.reach(Vec3::new(one, one, one)));
        let min_speed = stretch * one.like(SUBNORMAL);
        let size = min_speed
            + norm_max(position)
            + norm_max(min).greater(norm_max(max))
            + norm_max(axes.reach(sides))
            + norm_max(axes.reach(T::abs3(self.corners[0])));
        let (allowance, share) = (error(share, size), self.seam * share);
        let bulge = self.bulge * norm1(sides) * stretch;
        let padding = error(share, size) + bulge + one.like(FOOTHOLD_PADDING) * allowance;
        let padded = grown([min, max], padding);
        Placed { tight: [min, max], padded, padding, needs: [share, allowance, min_speed] }
    }

    /// A turned box is loose, so this is also held within the image of the sphere, which is not.
    #[inline(always)]
    fn bounds(&self, axes: &Axes<T>, position: Vec3<T>) -> [Vec3<T>; 2] {
        let ((middle, half), [x, y, z]) = (middle_and_half(self.corners), axes.0);
        let (center, square) = (axes.step(middle) + position, axes.reach(half));
        let half = Vec3::new(
            (length(x.x, y.x, z.x) * self.radius).lesser(square.x),
            (length(x.y, y.y, z.y) * self.radius).lesser(square.y),
            (length(x.z, y.z, z.z) * self.radius).lesser(square.z),
        );
        [center - half, center + half]
    }
}

#[inline(always)]
fn length<T: Real>(x: T, y: T, z: T) -> T {
    (x * x + y * y + z * z).sqrt()
}

/// A ray's rounding error, which has no bound past a certain share.
#[inline(always)]
fn error<T: Real>(share: T, size: T) -> T {
    T::select(share.lt(share.like(0.25)), share * size, share.like(f64::INFINITY))
}

#[inline(always)]
fn middle_and_half<T: Real>([min, max]: [Vec3<T>; 2]) -> (Vec3<T>, Vec3<T>) {
    let min = -Vec3::new(beyond(-min.x), beyond(-min.y), beyond(-min.z));
    let max = Vec3::new(beyond(max.x), beyond(max.y), beyond(max.z));
    ((min + max) * min.x.like(0.5), (max - min) * min.x.like(0.5))
}

/// A box that stops at the largest `f32` may hold a sphere that reaches twice as far.
#[inline(always)]
fn beyond<T: Real>(x: T) -> T {
    T::select(x.like(f32::MAX.into()).le(x), x + x, x)
}

/// The corners of a box that has this much room around two others, and still has when it is [`rounded`].
#[inline(always)]
pub(super) fn grown<T: Real>([min, max]: [Vec3<T>; 2], room: T) -> [Vec3<T>; 2] {
    [
        -Vec3::new(raised(-min.x, room), raised(-min.y, room), raised(-min.z, room)),
        Vec3::new(raised(max.x, room), raised(max.y, room), raised(max.z, room)),
    ]
}

/// Raised by `room`, and by more than a step of `f32`.
#[inline(always)]
fn raised<T: Real>(x: T, room: T) -> T {
    let x = x + room;
    x + (x.abs() * x.like(power_of_two(-22)) + x.like(power_of_two(-148)))
}

/// The nearest finite box.
#[inline(always)]
pub(super) fn rounded([min, max]: [Vec3<f64>; 2]) -> Aabb {
    finite(min.rounded(), max.rounded())
}

/// The biased exponent of a power of two that is above a number.
#[inline(always)]
pub(super) fn need(x: f64) -> u16 {
    ((x.to_bits() >> 52) as u16 + 1).min(2047)
}

impl Object {
    /// Its [box](Self::bounds), and how far outside that a hit may lie, for rays whose origins have
    /// coordinates of up to this size.
    #[inline]
    pub fn bounds_of_hits(&self, origin_size: f64) -> Option<(Aabb, f64)> {
        if self.map.is_none() {
            return Some((self.geometry.bounds()?, 0.0));
        }
        Placement::new(self).map(|own| (own.tight, own.padding + own.growth * origin_size))
    }

    /// A box around it, unless it is planes or has no primitives. It must be in a built scene.
    #[inline]
    pub fn bounds(&self) -> Option<Aabb> {
        match self.map {
            Some(_) => Placement::new(self).map(|placement| placement.tight),
            None => self.geometry.bounds(),
        }
    }
}
