//! The generalised winding number: Jacobson, Kavan and Sorkine-Hornung, "Robust Inside-Outside
//! Segmentation Using Generalized Winding Numbers" (2013).

use crate::Primitives;
use crate::exact::power_of_two;
use crate::overlap::Rounded;
use lanecast_core::{Triangle, Vec3};

/// The share of all directions from a point that a triangle covers, positive from behind it, by the
/// formula of Van Oosterom and Strackee (1983). It is infinite for a point on the triangle.
#[inline]
pub fn of_triangle(triangle: &Triangle, point: Vec3<f64>) -> f64 {
    let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(|corner| Vec3::from(corner) - point);
    let [la, lb, lc] = [a, b, c].map(|v| v.dot(v).sqrt());
    let (sine, cosine) =
        (a.dot(b.cross(c)), la * lb * lc + a.dot(b) * lc + b.dot(c) * la + c.dot(a) * lb);
    // On an edge both are zero but for their rounding, which would give any angle.
    let rounding = la * lb * lc * power_of_two(-48);
    if sine.abs() <= rounding && cosine <= rounding {
        f64::INFINITY
    } else {
        libm::atan2(sine, cosine) / std::f64::consts::TAU
    }
}

/// Whether a point is in a box or sphere, or on it.
#[inline]
pub fn holds(solid: impl Into<Rounded>, point: Vec3<f64>) -> bool {
    let point = point.rounded();
    solid.into().overlaps(&lanecast_core::Aabb::new(point, point).into())
}

/// The winding number of an object, summed over every primitive. It is infinite in a solid or on a
/// triangle, so that nothing cancels it. Planes have no inside.
pub fn of_object(primitives: &Primitives, point: Vec3<f64>) -> f64 {
    let solid = |is_held: bool| if is_held { f64::INFINITY } else { 0.0 };
    match primitives {
        Primitives::Triangles { vertices, faces } => faces
            .iter()
            .map(|&face| of_triangle(&Primitives::triangle(vertices, face), point))
            .sum(),
        Primitives::Spheres(all) => solid(all.iter().any(|&sphere| holds(sphere, point))),
        Primitives::Boxes(all) => solid(all.iter().any(|&aabb| holds(aabb, point))),
        Primitives::Planes(_) => 0.0,
    }
}
