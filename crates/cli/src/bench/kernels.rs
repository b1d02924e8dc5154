//! A packet of rays against one shape of each kind.

use anyhow::Result;
use lanecast::packet::{Kernels, RayPacket, Shape};
use lanecast::{Aabb, Plane, Ray, Sphere, Triangle};

use super::suite::{Setup, Suite, Work};
use crate::demo::Random;

/// Few enough to stay in the cache, and too many for a branch predictor to learn.
const RAYS: usize = 8192;

pub fn add(suite: &mut Suite<'_>) -> Result<()> {
    let mut random = Random::new(1);
    // Rays run from a square in front of the shapes to a square around them, so that about a
    // tenth hit each bounded shape.
    let mut point = |z| glam::Vec3::new(8.0 * random.unit() - 4.0, 8.0 * random.unit() - 4.0, z);
    let ray = |_| {
        let origin = point(-8.0);
        Ray::new(origin, point(0.0) - origin)
    };
    let rays = RayPacket::new(&(0..RAYS).map(ray).collect::<Vec<_>>());
    let triangle = Triangle::new([-2.0, -1.5, 0.2], [1.9, -1.4, -0.3], [0.1, 2.0, 0.4]);
    add_shape(suite, "triangle kernel", &rays, triangle)?;
    add_shape(suite, "sphere kernel", &rays, Sphere::new([0.1, 0.2, 0.3], 1.3))?;
    add_shape(suite, "box kernel", &rays, Aabb::new([-1.0; 3], [0.9, 1.0, 1.1]))?;
    add_shape(suite, "plane kernel", &rays, Plane::new([0.6, 0.8, 0.1], 0.1))
}

fn add_shape(suite: &mut Suite<'_>, name: &str, rays: &RayPacket, shape: impl Shape) -> Result<()> {
    for backend in suite.backends.clone() {
        let (kernels, rays) = (Kernels::new(backend)?, rays.clone());
        suite.add(
            Work::new(name, RAYS, "tests").unscored(),
            Setup { backend, threads: 1 },
            move |hits| kernels.rays_against(&rays, &shape, hits),
        );
    }
    Ok(())
}
