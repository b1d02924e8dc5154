//! What to draw, and the result.

use lanecast::Scene;

use super::color::Material;
use crate::camera::CameraSpec;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Shade {
    /// Sunlight with soft shadows, and light from the sky
    Lit,
    /// The geometric normal, with x, y and z from -1 to 1 as red, green and blue
    Normal,
    /// The distance from the eye, from white (nearest) to dark grey
    Depth,
    /// How open the surroundings are, from black (enclosed) to white
    Occlusion,
}

pub struct Job<'a> {
    pub scene: &'a Scene,
    /// The material of an object's primitive.
    pub material: &'a (dyn Fn(u32, u32) -> Material + Sync),
    pub view: CameraSpec,
    pub size: [u32; 2],
    pub shade: Shade,
    pub samples: u32,
}

pub struct Picture {
    /// Red, green and blue, in rows from the top.
    pub pixels: Vec<[u8; 3]>,
    pub rays: u64,
}

impl Picture {
    pub fn to_png(&self, [width, height]: [u32; 2]) -> anyhow::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.pixels.as_flattened())?;
        writer.finish()?;
        Ok(bytes)
    }
}
