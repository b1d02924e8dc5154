//! Colours and PNG files for the examples.

use std::error::Error;

pub type Rgb = [u8; 3];

/// The colour at `share` of the way through evenly spaced stops.
pub fn ramp(stops: &[Rgb], share: f32) -> Rgb {
    let place = share.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let index = (place as usize).min(stops.len() - 2);
    let (from, to) = (stops[index].map(f32::from), stops[index + 1].map(f32::from));
    [0, 1, 2].map(|i| (from[i] + (to[i] - from[i]) * (place - index as f32)).round() as u8)
}

/// Writes rows of pixels to the file that the command line names, or else to `default_path`.
pub fn save(default_path: &str, size: [u32; 2], pixels: &[Rgb]) -> Result<(), Box<dyn Error>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size[0], size[1]);
    encoder.set_color(png::ColorType::Rgb);
    // Flat bands of colour compress best unfiltered.
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    let path = std::env::args().nth(1).unwrap_or(default_path.into());
    std::fs::write(&path, bytes).map_err(|error| format!("{path}: {error}"))?;
    println!("wrote {path}");
    Ok(())
}
