//! Points on a surface, and the rays that leave them.
//!
//! A point on a surface was rounded, so it lies a little to one side, and a ray from it may cross
//! that surface at once. Such a crossing is told by its geometry, not by its `t`.

use crate::shapes::primitive::{Face, Primitive};
use crate::{affine::Affine, exact::power_of_two};
use lanecast_core::{Ray, Vec3};

/// Allows for a point that took several `f32` operations to compute from a primitive's coordinates.
pub const ROUNDING: f64 = power_of_two(-21);
/// Allows for `f64` arithmetic, which mixes the axes. A floor at zero has no other allowance.
pub const NOISE: f64 = power_of_two(-40);
/// The start of a ray that has left `t = 0` behind. A subnormal would be zero to some hosts.
pub const JUST_AFTER_ZERO: f32 = f32::MIN_POSITIVE;

/// On each of the scene's axes, how far a point may be from coordinates of these sizes by rounding.
#[inline]
pub fn allowance(sizes: Vec3<f64>, map: Option<&Affine>) -> Vec3<f64> {
    let sizes = map.map_or(sizes, |map| map.reach(sizes) + Vec3::from(map.columns[3]).abs());
    // Subnormal coordinates round by a fixed step.
    let least = sizes.norm_max() * NOISE + power_of_two(-147);
    sizes.map(|size| size * ROUNDING + least)
}

/// A face that a point is on, to within rounding. Everything is in the scene's frame.
#[derive(Clone, Copy, Debug)]
pub struct Foothold {
    /// The unit outward normal.
    pub normal: Vec3<f64>,
    /// How far the point is above the face, with the right sign.
    pub height: f64,
    /// See [`allowance`].
    pub allowance: Vec3<f64>,
}

impl Foothold {
    /// The greatest height at which a point is on the face.
    #[inline]
    pub fn tolerance(&self) -> f64 {
        self.normal.abs().dot(self.allowance)
    }

    /// The `t` by which a ray from the point has passed through the face and its tolerance. It is
    /// negative for a ray that heads away, and zero if the point is exactly on the face.
    #[inline]
    pub fn time_to_clear(&self, direction: Vec3<f64>) -> f64 {
        let rate = self.normal.dot(direction);
        if self.height == 0.0 {
            0.0
        } else if rate * self.height.signum() <= 0.0 {
            (self.height.abs() + self.tolerance()) / rate.abs()
        } else {
            -1.0
        }
    }
}

/// A primitive in the scene.
#[derive(Clone, Copy)]
pub struct Placed<'a, P> {
    /// The primitive, in its own frame.
    pub shape: &'a P,
    /// None for the identity.
    pub map: Option<&'a Affine>,
}

impl<P: Primitive> Placed<'_, P> {
    /// The origin that a ray from a point has in the primitive's frame.
    #[inline]
    pub fn local_origin(&self, point: [f32; 3]) -> [f32; 3] {
        self.map.map_or(point, |map| map.local_point(point.into()).rounded())
    }

    /// A point of the primitive's frame, in the scene's.
    #[inline]
    pub fn point(&self, local: Vec3<f64>) -> Vec3<f64> {
        self.map.map_or(local, |map| map.point(local))
    }

    /// A normal of the primitive's frame, in the scene's, and not of unit length.
    #[inline]
    pub fn normal(&self, local: Vec3<f64>) -> Vec3<f64> {
        self.map.map_or(local, |map| map.normal(local))
    }

    /// The [`allowance`] for the primitive's coordinates, near a point of its frame.
    #[inline]
    pub fn allowance(&self, local: Vec3<f64>) -> Vec3<f64> {
        allowance(self.shape.coordinate_sizes(local), self.map)
    }

    /// Whether the primitive comes within some distance of a point on each of the scene's axes.
    /// Under a map, it may say so for a little more.
    #[inline]
    pub fn is_within(&self, local: [f32; 3], distances: Vec3<f64>) -> bool {
        let half = self.map.map_or(distances, |map| map.local_reach(distances));
        self.shape.meets_box(local.into(), half)
    }

    /// Calls `found` with each face that a point is on.
    #[inline]
    pub fn for_each_foothold(&self, point: [f32; 3], mut found: impl FnMut(Foothold)) {
        let local = self.local_origin(point);
        if !local.iter().all(|x| x.is_finite()) {
            return;
        }
        let allowance = self.allowance(local.into());
        for face in self.shape.faces(local).filter_map(|face| self.foothold(face, allowance)) {
            if (self.map.is_some() || self.is_in_bounds(point, allowance.norm_max()))
                && self.is_within(local, allowance)
            {
                found(face);
            }
        }
    }

    /// The same for a point that may be off by so much on each of the scene's axes.
    pub fn for_each_face_within(
        &self,
        point: [f32; 3],
        allowance: Vec3<f64>,
        found: impl FnMut(Foothold),
    ) {
        let local = self.local_origin(point);
        if local.iter().all(|x| x.is_finite()) && self.is_within(local, allowance) {
            self.shape
                .faces(local)
                .filter_map(|face| self.foothold(face, allowance))
                .for_each(found);
        }
    }

    /// A face as a foothold, if the point's height is within the allowance.
    #[inline(always)]
    fn foothold(&self, Face { normal, height }: Face, allowance: Vec3<f64>) -> Option<Foothold> {
        let normal = self.normal(normal);
        (height.abs() <= normal.abs().dot(allowance) && normal.norm1() > 0.0).then(|| {
            let scale = 1.0 / normal.length();
            Foothold { normal: normal * scale, height: height * scale, allowance }
        })
    }

    /// Whether a point is in the primitive's box, but for the point's own rounding. With this
    /// condition, a search for footholds need not allow for the largest primitive in a tree.
    #[inline]
    fn is_in_bounds(&self, point: [f32; 3], allowance: f64) -> bool {
        let (bounds, least) = (self.shape.bounds(), allowance * (NOISE / ROUNDING));
        (0..3).all(|i| {
            let x = f64::from(point[i]);
            let room = x.abs() * (2.0 * ROUNDING) + least + power_of_two(-147);
            f64::from(bounds.min[i]) - room <= x && x <= f64::from(bounds.max[i]) + room
        })
    }

    /// Whether a ray's origin is on the tangent plane of its crossing at `t`, which has this normal.
    pub fn is_tangent_to_origin(&self, ray: &Ray, t: f32, normal: [f32; 3]) -> bool {
        let (normal, origin) = (Vec3::from(normal), Vec3::from(ray.origin()));
        let allowance = self.allowance(self.map.map_or(origin, |map| map.local_point(origin)));
        (f64::from(t) * normal.dot(ray.direction().into())).abs() <= normal.abs().dot(allowance)
    }

    /// A computed point of its surface, with the error taken out that would leave it off that.
    pub fn snapped(&self, point: Vec3<f64>) -> [f32; 3] {
        let local = self.map.map_or(point, |map| map.local_point(point));
        let projected = self.shape.project(local, self.shape.normal_at(local));
        // Only the change goes back through the map, whose inverse is not exact.
        let change = projected - local;
        self.map.map_or(projected, |map| point + map.step(change)).rounded()
    }
}

/// Where a ray hits a primitive, and from which side.
pub struct Landing<'a, P> {
    /// What it hits.
    pub on: Placed<'a, P>,
    /// The point, in the primitive's frame.
    pub point: Vec3<f64>,
    /// The unit outward normal, in that frame.
    pub normal: Vec3<f64>,
    /// 1 if the ray came from the side that the normal points to, and otherwise -1.
    side: f64,
}

impl<'a, P: Primitive> Landing<'a, P> {
    /// From a ray and the `t` of its hit. None if it has no such hit.
    #[inline]
    pub fn new(on: Placed<'a, P>, ray: &Ray, t: f32) -> Option<Self> {
        let ray = Some(on.map.map_or(*ray, |map| map.local_ray(ray))).filter(Ray::is_valid)?;
        // A hit that was read from columns may lack its normal and side, so they are found again.
        let enters = !P::IS_SOLID || on.shape.intersect(&ray.with_range(t, t))?.front;
        let (normal, direction) =
            (Vec3::from(on.shape.normal(&ray, enters)), ray.direction().into());
        let rate = normal.dot(direction);
        let front = if P::IS_SOLID { enters } else { rate < 0.0 };

        // One step of Newton's method takes out the rounding of `t`.
        let near = Vec3::from(ray.origin()) + direction * f64::from(t);
        let most = f64::from(t).abs() * power_of_two(-23) + power_of_two(-149);
        let step = normal.dot(on.shape.project(near, normal) - near) / rate;
        let step = if step.abs() <= most { step } else { 0.0 };
        let point = on.shape.project(near + direction * step, normal);
        point.norm1().is_finite().then_some(Self {
            on,
            point,
            normal,
            side: if front { 1.0 } else { -1.0 },
        })
    }

    /// A point of the face, given in the primitive's frame, rounded so that it is not behind the
    /// face for the ray. Also gives the face's normal on the ray's side, in the scene's frame.
    #[inline]
    pub fn round_to_own_side(&self, local: Vec3<f64>) -> ([f32; 3], Vec3<f64>) {
        let exact = self.on.point(local);
        let mut point = exact.rounded();
        let mut face = self.face_from(point);
        let up = self.on.normal(face.normal) * self.side;
        if face.height * self.side < 0.0 {
            // The last step is four roundings, which is half the allowance.
            let sizes = self
                .on
                .map
                .map_or(local, |map| map.reach(local.abs()) + Vec3::from(map.columns[3]).abs());
            let least = self.on.allowance(local).norm_max() * (NOISE / ROUNDING / 64.0);
            let [sizes, up] = [sizes, up].map(Vec3::to_array);
            let [x, y, z] = [0, 1, 2].map(|i| {
                let length = sizes[i].abs() * power_of_two(-25) + least + power_of_two(-151);
                if up[i] == 0.0 { 0.0 } else { length.copysign(up[i]) }
            });
            for factor in [1.0, 2.0, 4.0, 8.0] {
                point = (exact + Vec3::new(x, y, z) * factor).rounded();
                face = self.face_from(point);
                if face.height * self.side >= 0.0 {
                    break;
                }
            }
        }
        (point, up)
    }

    /// The face that was hit, as a ray from a point sees it.
    #[inline]
    fn face_from(&self, point: [f32; 3]) -> Face {
        let local = self.on.local_origin(point).map(|x| x.clamp(f32::MIN, f32::MAX));
        let agreement = |face: &Face| face.normal.dot(self.normal);
        let best = self.on.shape.faces(local).max_by(|a, b| agreement(a).total_cmp(&agreement(b)));
        best.unwrap_or(Face { normal: self.normal, height: 0.0 })
    }
}
