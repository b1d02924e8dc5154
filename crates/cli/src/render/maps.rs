//! Normal and depth maps. They are data, so each pixel is one ray through its centre.

use anyhow::Result;
use indicatif::ProgressBar;
use lanecast::{Columns, Hits};

use super::color::to_byte;
use super::job::{Job, Picture};

const BLOCK_RAYS: usize = 1 << 18;
/// The grey of the farthest hit, which keeps it apart from the black of a miss.
const FARTHEST: f32 = 0.15;

pub fn normal(job: &Job, progress: &ProgressBar) -> Result<Picture> {
    let pixels = each_pixel(job, progress, Columns::NORMAL, |hits, i| match hits.t()[i] {
        f32::INFINITY => [0; 3],
        _ => hits.normal()[i].map(|component| to_byte(0.5 + 0.5 * component)),
    })?;
    Ok(Picture { rays: pixels.len() as u64, pixels })
}

pub fn depth(job: &Job, progress: &ProgressBar) -> Result<Picture> {
    let depths = each_pixel(job, progress, Columns::T, |hits, i| hits.t()[i])?;
    let finite = || depths.iter().copied().filter(|t| t.is_finite());
    let near = finite().fold(f32::INFINITY, f32::min);
    let span = (finite().fold(0.0, f32::max) - near).max(f32::MIN_POSITIVE);
    let grey =
        |t: f32| if t.is_finite() { 1.0 - (1.0 - FARTHEST) * (t - near) / span } else { 0.0 };
    let pixels = depths.iter().map(|&t| [to_byte(grey(t)); 3]).collect();
    Ok(Picture { pixels, rays: depths.len() as u64 })
}

fn each_pixel<T>(
    job: &Job,
    progress: &ProgressBar,
    columns: Columns,
    value: impl Fn(&Hits, usize) -> T,
) -> Result<Vec<T>> {
    let camera = job.view.camera(job.size)?;
    let mut rays = camera.rays();
    let (mut block, mut hits, mut values) = (Vec::new(), Hits::new(), Vec::new());
    loop {
        block.clear();
        block.extend(rays.by_ref().take(BLOCK_RAYS));
        if block.is_empty() {
            return Ok(values);
        }
        job.scene.batch(&block).columns(columns).closest(&mut hits)?;
        values.extend((0..hits.len()).map(|i| value(&hits, i)));
        progress.inc(block.len() as u64);
    }
}
