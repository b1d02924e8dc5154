//! The rays of a pinhole camera.

use lanecast_core::{Ray, Vec3};

/// A pinhole camera, reduced to what its rays need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pinhole {
    /// The origin of every ray.
    pub eye: [f32; 3],
    /// The direction through the middle of the image.
    pub forward: [f32; 3],
    /// The change in direction from one column to the next.
    pub right: [f32; 3],
    /// The change in direction from one row to the next.
    pub down: [f32; 3],
    /// The numbers of columns and rows.
    pub size: [u32; 2],
}

impl Pinhole {
    /// A pixel's centre, measured from the middle of the image.
    #[inline(always)]
    pub fn centered(&self, x: u32, y: u32) -> [f32; 2] {
        let [width, height] = self.size;
        [x as f32 - (width - 1) as f32 * 0.5, y as f32 - (height - 1) as f32 * 0.5]
    }

    /// The ray through a pixel's centre, with a direction of length 1.
    #[inline(always)]
    pub fn ray(&self, x: u32, y: u32) -> Ray {
        let vector = |[x, y, z]: [f32; 3]| Vec3::new(x, y, z);
        let [x, y] = self.centered(x, y);
        let d = vector(self.forward) + vector(self.down) * y + vector(self.right) * x;
        Ray::new(self.eye, (d * (1.0 / d.dot(d).sqrt())).to_array())
    }
}
