//! The rays of a camera.

use lanecast_core::{Ray, Vec3};

/// A camera in one pose, reduced to what its rays need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CameraBasis {
    /// The origin of the ray through the middle of the image.
    pub eye: [f32; 3],
    /// That ray's direction.
    pub forward: [f32; 3],
    /// The change from one column to the next: in direction for a pinhole, or else in origin.
    pub right: [f32; 3],
    /// The change from one row to the next.
    pub down: [f32; 3],
    /// The numbers of columns and rows.
    pub size: [u32; 2],
    /// The least and greatest range.
    pub range: [f32; 2],
}

impl CameraBasis {
    /// A pixel's centre, measured from the middle of the image.
    #[inline(always)]
    pub fn centered(&self, x: u32, y: u32) -> [f32; 2] {
        let [width, height] = self.size;
        [x as f32 - (width - 1) as f32 * 0.5, y as f32 - (height - 1) as f32 * 0.5]
    }

    /// A pinhole's ray through a centred point, with a direction of length 1.
    #[inline(always)]
    pub fn pinhole(&self, [x, y]: [f32; 2]) -> Ray {
        let d = vector(self.forward) + vector(self.down) * y + vector(self.right) * x;
        Ray::new(self.eye, (d * (1.0 / d.dot(d).sqrt())).to_array())
            .with_range(self.range[0], self.range[1])
    }

    /// An orthographic camera's ray from a centred point.
    #[inline(always)]
    pub fn orthographic(&self, [x, y]: [f32; 2]) -> Ray {
        let origin = vector(self.down) * y + vector(self.right) * x + vector(self.eye);
        Ray::new(origin.to_array(), self.forward).with_range(self.range[0], self.range[1])
    }
}

#[inline(always)]
fn vector([x, y, z]: [f32; 3]) -> Vec3<f32> {
    Vec3::new(x, y, z)
}
