//! Sets of rays, from fully coherent to fully random.

use fastrand::Rng;
use glam::Vec3;
use lanecast::{Camera, Ray};

use crate::{Bounds, Mesh, Viewpoint, random};

/// How far a ray starts above its surface, as a share of the scene's diagonal: enough that no
/// engine's rounding makes it hit the triangle that it leaves.
const LIFT: f32 = 1e-4;

/// The rays of a square camera in Morton order, where any aligned run of 8, 16 or 64 is a compact
/// tile. `side` is the picture's width, a power of two.
pub fn tiled(camera: &Camera, side: u32) -> Vec<Ray> {
    let even_bits = |code: u32| (0..16).map(|bit| ((code >> (2 * bit)) & 1) << bit).sum();
    (0..side * side).map(|code| camera.ray(even_bits(code), even_bits(code >> 1))).collect()
}

/// Rays straight down from above the bounds, one unit apart, from an offset along X and Z.
pub fn downwards(bounds: Bounds, [x, z]: [f32; 2]) -> Vec<Ray> {
    let (size, first) = (bounds.max - bounds.min, bounds.min.with_y(bounds.max.y + 1.0));
    let (columns, rows) = (size.x as u32, size.z as u32);
    let step = |i: u32| Vec3::new((i % columns) as f32 + x, 0.0, (i / columns) as f32 + z);
    (0..columns * rows).map(|i| Ray::new(first + step(i), Vec3::NEG_Y)).collect()
}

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

/// Segments from random surface points to a light, which hangs between the eye and the target,
/// raised halfway to the top of the scene.
pub fn shadow(mesh: &Mesh, view: Viewpoint, count: usize) -> Vec<Ray> {
    let middle = view.eye.midpoint(view.target);
    let light = middle.with_y(middle.y.max(middle.y.midpoint(mesh.bounds().max.y)));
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

    const VIEW: Viewpoint =
        Viewpoint { eye: Vec3::new(1.0, 2.0, 3.0), target: Vec3::new(5.0, 2.0, 0.0) };

    #[test]
    fn eight_tiled_rays_cover_four_by_two_pixels() {
        let camera = VIEW.camera(16).unwrap();
        let pixels = [[0, 0], [1, 0], [0, 1], [1, 1], [2, 0], [3, 0], [2, 1], [3, 1]];
        assert_eq!(tiled(&camera, 16)[..8], pixels.map(|[x, y]| camera.ray(x, y)));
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
        let view = Viewpoint { eye: Vec3::new(1.0, 2.0, 3.0), target: Vec3::ZERO };
        for ray in shadow(&floor(), view, 100) {
            assert!((view.eye / 2.0).distance(ray.at(ray.t_max()).into()) < 1e-5);
        }
    }
}
