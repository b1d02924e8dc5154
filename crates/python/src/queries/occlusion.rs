//! Occlusion culling.

use super::sensors::Sensor;
use crate::convert::{Flat, Real, copied};
use crate::options::Options;
use crate::world::World;
use lanecast::VisibleObjects;
use pyo3::prelude::*;

/// The ids of the objects that a camera may see, or the indices of the volumes, and their sizes.
#[pyfunction]
pub fn visible_objects<'py>(
    py: Python<'py>,
    world: &World,
    view: (PyRef<'_, Sensor>, Real<'_>),
    volumes: Option<Real<'_>>,
    occluders: u32,
    min_pixels: f32,
    options: &Options,
) -> PyResult<(Flat<'py, u32>, Flat<'py>)> {
    let camera = view.0.as_camera()?;
    let pose = view.1.rows()?;
    let borrowed = options.borrowed(py)?;
    let volumes = volumes.as_ref().map(Real::rows).transpose()?;
    let options = borrowed.get()?;
    let mut visible = VisibleObjects::new();
    world.query(
        py,
        |world| match volumes {
            Some(volumes) => world.visible_volumes(camera, pose, volumes),
            None => world.visible_objects(camera, pose),
        },
        |query| {
            query.options(options).occluders(occluders).min_pixels(min_pixels).collect(&mut visible)
        },
    )?;
    Ok((copied(py, visible.ids())?, copied(py, visible.pixels())?))
}
