//! The reference: one ray against one shape, and brute force over a scene.
//!
//! Every other path returns the same bits as these functions. Here, an invalid ray or shape
//! misses, and the hit on a lone shape has object 0 and primitive 0.

mod bodies;
mod occlusion;
mod rays;

use crate::{Aabb, Capsule, Cylinder, Plane, Sphere, Triangle, Volume, Volumes};
use crate::{ClosestPoint, Error, Hit, Impact, Ray, Scene, Sweep};
pub use bodies::{ClashQuery, PlacedBody, SelfIntersectionQuery};
pub use bodies::{clashes, place, place_assembly, self_intersections};
use lanecast_dispatch::float_mode::{in_default, in_default_briefly};
use lanecast_proximity::{least_by_brute_force, winding_number as engine_winding_number};
use lanecast_scalar::{Primitive, Rounded, measure::Distance, pairs::pairs};
pub use occlusion::visible;
pub use rays::{cast_all, spawn};

/// A ray against a triangle.
///
/// ```
/// use lanecast::{Ray, Triangle, scalar};
///
/// let triangle = Triangle::new([0.0, 0.0, 2.0], [1.0, 0.0, 2.0], [0.0, 1.0, 2.0]);
/// let hit = scalar::ray_triangle(&Ray::new([0.5, 0.25, 0.0], [0.0, 0.0, 1.0]), &triangle).unwrap();
/// assert_eq!((hit.t(), hit.uv()), (2.0, [0.5, 0.25]));
/// ```
#[inline]
pub fn ray_triangle(ray: &Ray, triangle: &Triangle) -> Option<Hit> {
    intersect(ray, triangle)
}

/// A ray against a sphere. From inside, it hits where it leaves.
///
/// ```
/// use lanecast::{Ray, Sphere, scalar};
///
/// let ray = Ray::new([0.0; 3], [2.0, 0.0, 0.0]);
/// let hit = scalar::ray_sphere(&ray, &Sphere::new([0.0; 3], 1.0)).unwrap();
/// assert_eq!((hit.t(), hit.front()), (0.5, false));
/// ```
#[inline]
pub fn ray_sphere(ray: &Ray, sphere: &Sphere) -> Option<Hit> {
    intersect(ray, sphere)
}

/// A ray against a box. From inside, it hits where it leaves.
///
/// ```
/// use lanecast::{Aabb, Ray, scalar};
///
/// let along_an_edge = Ray::new([-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
/// let hit = scalar::ray_box(&along_an_edge, &Aabb::new([0.0; 3], [1.0; 3])).unwrap();
/// assert_eq!((hit.t(), hit.normal()), (1.0, [-1.0, 0.0, 0.0]));
/// ```
#[inline]
pub fn ray_box(ray: &Ray, aabb: &Aabb) -> Option<Hit> {
    intersect(ray, aabb)
}

/// A ray against a capsule. From inside, it hits where it leaves.
#[inline]
pub fn ray_capsule(ray: &Ray, capsule: &Capsule) -> Option<Hit> {
    intersect(ray, capsule)
}

/// A ray against a cylinder. From inside, it hits where it leaves.
#[inline]
pub fn ray_cylinder(ray: &Ray, cylinder: &Cylinder) -> Option<Hit> {
    intersect(ray, cylinder)
}

/// A ray against a plane. A parallel ray misses, even one that lies in the plane.
///
/// ```
/// use lanecast::{Plane, Ray, scalar};
///
/// let ground = Plane::new([0.0, 1.0, 0.0], 0.0);
/// assert!(scalar::ray_plane(&Ray::new([0.0; 3], [1.0, 0.0, 0.0]), &ground).is_none());
/// ```
#[inline]
pub fn ray_plane(ray: &Ray, plane: &Plane) -> Option<Hit> {
    intersect(ray, plane)
}

/// What [`Scene::cast`] returns, found by testing every primitive.
///
/// ```
/// # use lanecast::{Geometry, Ray, Scene, scalar};
/// # let mut builder = Scene::builder();
/// # builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
/// # let scene = builder.build()?;
/// let ray = Ray::new([0.0; 3], [0.1, 0.0, 1.0]);
/// assert_eq!(scalar::cast(&scene, ray), scene.cast(ray));
/// # Ok::<(), lanecast::Error>(())
/// ```
pub fn cast(scene: &Scene, ray: Ray) -> Option<Hit> {
    cast_all(scene, ray).into_iter().next()
}

/// What [`Scene::closest_point`] returns, found by testing every primitive.
///
/// # Errors
/// As for [`Scene::closest_point`].
pub fn closest_point(
    scene: &Scene,
    point: impl Into<[f32; 3]>,
) -> Result<Option<ClosestPoint>, Error> {
    let point = crate::queries::checked_point(0, point.into())?;
    let nearest = || least_by_brute_force(&scene.tree, &Distance(point), scene.filter());
    Ok(in_default(|| nearest().and_then(|ids| scene.closest_on(ids, point))))
}

/// The winding number of the open pieces at a point, summed over every triangle. Its size gains 1 for
/// each object whose closed pieces hold the point, or if only a sheet does. It is infinite in a solid
/// or on a triangle. [`Scene::inside`] says whether its size is over a half, wherever no sum is within
/// a millionth of that.
///
/// # Errors
/// A point that is not finite.
pub fn winding_number(scene: &Scene, point: impl Into<[f32; 3]>) -> Result<f64, Error> {
    let point = crate::queries::checked_point(0, point.into())?;
    in_default(|| engine_winding_number(&scene.tree, point, scene.filter()))
}

/// What [`Scene::sweep`] returns, found by testing every primitive.
///
/// # Errors
/// As for [`Scene::sweep`].
pub fn sweep(scene: &Scene, sweep: Sweep) -> Result<Option<Impact>, Error> {
    sweep.check(0)?;
    let first = || least_by_brute_force(&scene.tree, &sweep.motion(), scene.filter());
    Ok(in_default(|| first().and_then(|ids| scene.impact_on(ids, &sweep))))
}

/// Whether two volumes overlap or touch.
///
/// ```
/// use lanecast::{Aabb, Sphere, scalar};
///
/// let cube = Aabb::new([-1.0; 3], [0.0; 3]);
/// assert!(scalar::overlaps(Sphere::new([3.0, 4.0, 0.0], 5.0), cube));
/// ```
#[inline]
pub fn overlaps(a: impl Into<Volume>, b: impl Into<Volume>) -> bool {
    let (a, b) = (a.into(), b.into());
    in_default_briefly(|| matches!((a.checked(0), b.checked(0)), (Ok(a), Ok(b)) if a.overlaps(&b)))
}

/// The sorted pairs of [`crate::overlapping_pairs`], found by testing every one.
///
/// # Errors
/// An invalid volume.
pub fn overlapping_pairs<'a>(volumes: impl Into<Volumes<'a>>) -> Result<Vec<[u32; 2]>, Error> {
    in_default(|| Ok(pairs(&rounded(volumes.into())?, None)))
}

/// The sorted pairs of [`crate::overlapping_pairs_between`], found by testing every one.
///
/// # Errors
/// An invalid volume.
pub fn overlapping_pairs_between<'a>(
    first: impl Into<Volumes<'a>>,
    second: impl Into<Volumes<'a>>,
) -> Result<Vec<[u32; 2]>, Error> {
    in_default(|| Ok(pairs(&rounded(first.into())?, Some(&rounded(second.into())?))))
}

fn rounded(Volumes(volumes): Volumes<'_>) -> Result<Vec<Rounded>, Error> {
    volumes.check_count().and(volumes.check_each(|index| index))?;
    Ok((0..volumes.count()).map(|index| volumes.get(index)).collect())
}

#[inline]
fn intersect(ray: &Ray, shape: &impl Primitive) -> Option<Hit> {
    in_default_briefly(|| {
        let crossing =
            (ray.is_valid() && shape.validate(0).is_ok()).then(|| shape.intersect(ray))??;
        Some(Hit { crossing, object: 0, primitive: 0, normal: shape.normal(ray, crossing.front) })
    })
}
