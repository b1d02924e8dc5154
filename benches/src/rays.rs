//! Sets of rays, from fully coherent to fully random.

use fastrand::Rng;
use glam::Vec3;
use lanecast::Ray;

use crate::{Bounds, Mesh, View, random};

/// How far a ray starts above its surface, as a share of the scene's diagonal: enough that no
/// engine's rounding makes it hit the triangle that it leaves.
const LIFT: f32 = 1e-4;

/// Rays from anywhere in the bounds, in any direction.
pub fn in_bounds(bounds: Bounds, count: usize) -> Vec<Ray> {
    let mut rng = Rng::with_seed(2);
    let ray =
        |_| Ray::new(random::point(&mut rng, bounds.min, bounds.max), random::direction(&mut rng));
    (0..count).map(ray).collect()
}

/// Rays that leave random surface points in random directions, on either side.
pub fn from_surface(mesh: &Mesh, count: usize) -> Vec<Ray> {
    let surface = Surface::new(mesh);
    let mut rng = Rng::with_seed(3);
    let ray = |_| {
        let direction = random::direction(&mut rng);
        Ray::new(surface.origin(&mut rng, |_| direction), direction)
    };
    (0..count).map(ray).collect()
}

/// Segments from random surface points to a light, which hangs halfway between the eye and the top
/// of the scene, or at the eye if that is higher.
pub fn shadow(mesh: &Mesh, view: View, count: usize) -> Vec<Ray> {
    let light = view.eye.with_y(view.eye.y.max(view.eye.y.midpoint(mesh.bounds().max.y)));
    let surface = Surface::new(mesh);
    let mut rng = Rng::with_seed(4);
    let ray = |_| {
        let origin = surface.origin(&mut rng, |point| light - point);
        Ray::new(origin, light - origin).with_range(0.0, 1.0)
    };
    (0..count).map(ray).collect()
}

/// Draws points evenly by area.
struct Surface<'a> {
    mesh: &'a Mesh,
    running_area: Vec<f64>,
    lift: f32,
}

impl<'a> Surface<'a> {
    fn new(mesh: &'a Mesh) -> Self {
        let mut total = 0.0;
        let add = |face| {
            let [a, b, c] = mesh.corners(face).map(|corner| corner.as_dvec3());
            total += (b - a).cross(c - a).length();
            total
        };
        let running_area = (0..mesh.faces.len()).map(add).collect();
        Self { mesh, running_area, lift: LIFT * mesh.bounds().diagonal() }
    }

    /// A point just off the surface, on the side that `heading(point)` faces.
    fn origin(&self, rng: &mut Rng, heading: impl Fn(Vec3) -> Vec3) -> Vec3 {
        let area = rng.f64() * self.running_area[self.running_area.len() - 1];
        let [a, b, c] = self.mesh.corners(self.running_area.partition_point(|&sum| sum < area));
        let point = a.lerp(b.lerp(c, rng.f32()), rng.f32().sqrt());
        let normal = (b - a).cross(c - a).normalize_or_zero();
        point + normal * self.lift.copysign(normal.dot(heading(point)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two triangles in the plane y = 0; the one at positive x has nine times the area.
    fn floor() -> Mesh {
        let corners = [[0, 0], [-1, 0], [0, 1], [3, 0], [0, 3]];
        let vertices = corners.map(|[x, z]| [x as f32, 0.0, z as f32]).to_vec();
        Mesh { vertices, faces: vec![[0, 1, 2], [0, 3, 4]] }
    }

    #[test]
    fn surface_rays_start_evenly_by_area() {
        let rays = from_surface(&floor(), 10_000);
        let on_large = rays.iter().filter(|ray| ray.origin()[0] > 0.0).count();
        assert!((8_850..9_150).contains(&on_large), "{on_large}");
    }

    #[test]
    fn surface_rays_move_away_from_their_surface() {
        let rays = from_surface(&floor(), 1_000);
        assert!(rays.iter().all(|ray| ray.origin()[1] * ray.direction()[1] > 0.0));
    }

    #[test]
    fn shadow_rays_end_at_the_light() {
        let view = View { eye: Vec3::new(1.0, 2.0, 3.0), target: Vec3::ZERO };
        for ray in shadow(&floor(), view, 100) {
            assert!(view.eye.distance(ray.at(ray.t_max()).into()) < 1e-5);
        }
    }
}
