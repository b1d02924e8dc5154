//! Turns a scene into pixels.

mod color;
mod job;
mod light;
mod lit;
mod maps;
mod sampling;

use anyhow::Result;
use indicatif::ProgressBar;

pub use color::{Material, from_hex};
pub use job::{Job, Picture, Shade};

impl Job<'_> {
    /// Advances `progress` by one for each pixel.
    pub fn render(&self, progress: &ProgressBar) -> Result<Picture> {
        match self.shade {
            Shade::Lit | Shade::Occlusion => lit::render(self, progress),
            Shade::Normal => maps::normal(self, progress),
            Shade::Depth => maps::depth(self, progress),
        }
    }
}
