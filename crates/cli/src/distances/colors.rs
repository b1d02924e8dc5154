//! A cloud whose points have their distances, and colours that show those.

use anyhow::Result;

use super::summary::short;
use crate::cloud::{Cloud, Content};

/// CloudCompare loads a property whose name begins with `scalar_`, and MeshLab loads `quality`.
pub const CONTENT: Content = Content {
    properties: "property float scalar_distance\nproperty float quality\n\
                 property uchar red\nproperty uchar green\nproperty uchar blue\n",
    bytes: 11,
};

/// Evenly from the least distance to the greatest. Readers who confuse red and green can tell them apart.
const SCALE: [[u8; 3]; 5] =
    [[5, 48, 140], [90, 160, 215], [235, 235, 235], [245, 150, 80], [165, 0, 38]];
const MISS: [u8; 3] = [96; 3];

/// A point that is not finite is left out, as viewers cannot place it.
pub fn add(cloud: &mut Cloud, position: [f64; 3], distance: f32) -> Result<()> {
    if !position.iter().all(|&x| (x as f32).is_finite()) {
        return Ok(());
    }
    // Viewers leave NaN out of their ranges, but not infinity.
    let value = if distance.is_finite() { distance } else { f32::NAN }.to_le_bytes();
    let mut row = [0; CONTENT.bytes];
    row[..8].copy_from_slice([value; 2].as_flattened());
    cloud.add(position, &row)
}

/// Colours the points, on a scale that ends at `reach` on either side, and describes that.
pub fn finish(mut cloud: Cloud, reach: f32) -> Result<String> {
    cloud.revise(|row| {
        let distance = f32::from_le_bytes([row[0], row[1], row[2], row[3]]);
        row[8..].copy_from_slice(&color(distance / reach.max(f32::MIN_POSITIVE)));
    })?;
    let reach = short(reach.into());
    let scale = format!("dark blue is -{reach}, white is 0, dark red is {reach}, grey is a miss");
    cloud.finish(&scale).map(|_| scale)
}

fn color(share: f32) -> [u8; 3] {
    if share.is_nan() {
        return MISS;
    }
    let place = 2.0 * (share.clamp(-1.0, 1.0) + 1.0);
    let index = (place as usize).min(SCALE.len() - 2);
    [0, 1, 2].map(|channel| {
        let [from, to] = [index, index + 1].map(|stop| f32::from(SCALE[stop][channel]));
        (from + (to - from) * (place - index as f32) + 0.5) as u8
    })
}
