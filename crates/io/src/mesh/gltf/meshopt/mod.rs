//! Decodes the bit streams of `EXT_meshopt_compression` and `KHR_meshopt_compression`. The
//! `meshopt` crate needs a C++ compiler, and `meshopt-rs` lacks the second attribute format.

mod attributes;
mod indices;
mod zigzag;

use super::document::Compressed;
use crate::error::{Result, quote, refuse};
use crate::memory;

pub(super) fn decode(view: &Compressed, data: &[u8]) -> Result<Vec<u8>> {
    let &Compressed { count, byte_stride: stride, .. } = view;
    let room = memory::with_capacity(count.saturating_mul(stride))?;
    let decoded = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            attributes::decode(data, count, stride, room)
        }
        ("TRIANGLES", 2 | 4) => indices::triangles(data, count, stride, room),
        ("INDICES", 2 | 4) => indices::sequence(data, count, stride, room),
        (mode, _) => refuse!("meshopt has no mode {} of stride {stride}", quote(mode.as_ref())),
    };
    let Some(mut bytes) = decoded else { refuse!("the meshopt data is damaged or cut short") };
    match view.filter.as_deref().unwrap_or("NONE") {
        "NONE" => {}
        "EXPONENTIAL" => bytes.as_chunks_mut().0.iter_mut().for_each(exponential),
        "QUATERNION" if stride == 8 => bytes.as_chunks_mut().0.iter_mut().for_each(quaternion),
        other => refuse!("the meshopt filter {} is not read for geometry", quote(other.as_ref())),
    }
    Ok(bytes)
}

/// A signed 24-bit mantissa under a signed 8-bit exponent becomes an `f32`.
fn exponential(bytes: &mut [u8; 4]) {
    let packed = i32::from_le_bytes(*bytes);
    let power = f64::from_bits((((packed >> 24) + 1023) as u64) << 52);
    *bytes = ((f64::from(packed << 8 >> 8) * power) as f32).to_le_bytes();
}

/// Rebuilds a quaternion from its three smallest components. The fourth number holds their scale
/// and the index of the largest.
fn quaternion(bytes: &mut [u8; 8]) {
    let shorts = bytes.as_chunks_mut::<2>().0;
    let last = i16::from_le_bytes(shorts[3]);
    let scale = std::f64::consts::FRAC_1_SQRT_2 / f64::from(last | 3);
    let [x, y, z] = [0, 1, 2].map(|k| f64::from(i16::from_le_bytes(shorts[k])) * scale);
    let largest = (1.0 - x * x - y * y - z * z).max(0.0).sqrt();
    for (k, component) in [largest, x, y, z].into_iter().enumerate() {
        shorts[((last & 3) as usize + k) % 4] =
            ((component * 32767.0).round() as i16).to_le_bytes();
    }
}
