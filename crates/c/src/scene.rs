//! A scene and its bounds.

use crate::arrays::output;
use crate::status::{Outcome, guard, lanecast_status, refuse, required};
use lanecast::{Aabb, Scene};

/// Objects that are ready for queries. Only lanecast_scene_apply changes it.
pub struct lanecast_scene(pub(crate) Scene);

/// Writes six numbers: the lowest and the highest corner of the box around everything but planes. If there is
/// nothing, the lowest is INFINITY and the highest -INFINITY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_bounds(
    scene: Option<&lanecast_scene>,
    bounds: *mut f32,
) -> lanecast_status {
    guard(|| write(required(scene, "scene")?.0.bounds(), bounds))
}

/// The same for one object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_object_bounds(
    scene: Option<&lanecast_scene>,
    id: u32,
    bounds: *mut f32,
) -> lanecast_status {
    guard(|| match &required(scene, "scene")?.0 {
        scene if scene.geometry(id).is_some() => write(scene.object_bounds(id), bounds),
        _ => refuse(format!("no object has the id {id}")),
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_scene_free(scene_or_null: Option<Box<lanecast_scene>>) {
    drop(scene_or_null);
}

unsafe fn write(bounds: Option<Aabb>, out: *mut f32) -> Outcome {
    output(out, 1, "bounds")?[0] =
        bounds.unwrap_or(Aabb::new([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]));
    Ok(())
}
