//! Occlusion culling, from the ray of every pixel.

use super::cast;
use crate::{Error, OcclusionQuery, VisibleObjects};
use lanecast_core::memory;
use lanecast_scalar::Rounded;
use lanecast_scalar::occlusion::Footprint;

/// What a query [collects](OcclusionQuery::collect), found by casting the ray of every pixel at every
/// primitive, and looking at every pixel of every rectangle.
///
/// # Errors
/// Those of that call.
pub fn visible(query: &OcclusionQuery<'_>) -> Result<VisibleObjects, Error> {
    let &OcclusionQuery { scene, view, volumes, min_pixels, .. } = query;
    let mut visible = VisibleObjects::new();
    visible.fill(|seen| {
        query.check()?;
        let occluders = query.occluding_scene();
        let [width, height] = view.camera.size;
        let rays = (0..width * height).map(|pixel| view.ray(pixel % width, pixel / width));
        let image =
            memory::collect(rays.map(|ray| {
                view.z(&ray, cast(&occluders, ray).map_or(f32::INFINITY, |hit| hit.t()))
            }))?;
        let size_if_seen = |shape: Rounded, margin: f64| {
            let Footprint { pixels: [[left, right], [top, bottom]], near } =
                view.footprint(&shape, margin)?;
            let mut pixels =
                (top..=bottom).flat_map(|y| (left..=right).map(move |x| y * width + x));
            let is_hidden = near > 0.0 && pixels.all(|pixel| image[pixel as usize] < near);
            (!is_hidden).then(|| view.size(&shape))
        };
        match volumes {
            Some(all) => seen.extend(
                (0..all.count()).filter_map(|i| Some((i as u32, size_if_seen(all.get(i), 0.0)?))),
            ),
            None => seen.extend(
                scene.tree.objects().filter(|entry| scene.filter().sees(entry.1)).filter_map(
                    |(id, object)| {
                        if object.is_planes() && object.primitives().count() > 0 {
                            return Some((id, view.largest_size()));
                        }
                        let (bounds, margin) = object.bounds_of_hits(view.origin_size())?;
                        Some((id, size_if_seen(bounds.into(), margin)?))
                    },
                ),
            ),
        }
        seen.retain(|found| found.1 >= min_pixels);
        Ok(())
    })?;
    Ok(visible)
}
