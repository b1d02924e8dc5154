//! Cameras and lidars.

use crate::convert::{Flat, In, raise, rows, run};
use crate::poses::split;
use lanecast::{Camera, Error, Frames, Lidar, Origin, Pose, world};
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use numpy::IntoPyArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

enum Kind {
    Camera(Camera),
    Lidar(Lidar),
}

/// A camera or a lidar, in no pose.
#[pyclass(frozen, module = "lanecast._native")]
pub struct Sensor(Kind);

#[pymethods]
impl Sensor {
    #[staticmethod]
    #[pyo3(signature = (fov_degrees, size, range = None))]
    fn pinhole(fov_degrees: f32, size: [u32; 2], range: Option<[f32; 2]>) -> PyResult<Self> {
        Self::camera(Camera::pinhole(Pose::IDENTITY, fov_degrees, size), range)
    }

    #[staticmethod]
    #[pyo3(signature = (view_height, size, range = None))]
    fn orthographic(view_height: f32, size: [u32; 2], range: Option<[f32; 2]>) -> PyResult<Self> {
        Self::camera(Camera::orthographic(Pose::IDENTITY, view_height, size), range)
    }

    #[staticmethod]
    #[pyo3(signature = (matrix, size, range = None))]
    fn intrinsics(
        matrix: [[f64; 3]; 3],
        size: [u32; 2],
        range: Option<[f32; 2]>,
    ) -> PyResult<Self> {
        Self::camera(Camera::from_intrinsics(Pose::IDENTITY, matrix, size), range)
    }

    #[staticmethod]
    fn directions(directions: In<'_>, columns: u32, min: f32, max: f32) -> PyResult<Self> {
        let lidar = Lidar::from_directions(rows(&directions)?, columns);
        Self::in_range(lidar, min, max)
    }

    /// The columns of the pose that aims a camera.
    fn look_at(
        &self,
        eye: [f64; 3],
        target: [f64; 3],
        up: Option<[f64; 3]>,
    ) -> PyResult<[[f64; 4]; 4]> {
        self.as_camera()?
            .look_at_matrix(eye, target, up.unwrap_or(Pose::default_up(eye, target)))
            .map_err(raise)
    }

    #[staticmethod]
    fn lidar(elevations: Vec<f32>, columns: u32, min: f32, max: f32) -> PyResult<Self> {
        Self::in_range(Lidar::new(&elevations, columns), min, max)
    }

    /// Eight numbers for each ray of each pose, from rows of a position and a quaternion. They are `f64`
    /// if `f32` would blur a position.
    fn rays<'py>(&self, py: Python<'py>, poses: In<'_, f64>) -> PyResult<Bound<'py, PyAny>> {
        let poses: &[[f64; 7]] = rows(&poses)?;
        let fits = |&[x, y, z, ..]: &[f64; 7]| {
            [x, y, z].iter().all(|&x| f64::from(x as f32) == x)
                || Origin::for_points([[x, y, z]]) == Origin::ZERO
        };
        if poses.iter().all(fits) {
            let frames = self.frames(poses, |[x, y, z, rotation @ ..]| {
                Pose::new(Origin::ZERO.to_scene([x, y, z]), rotation.map(|x| x as f32))
            })?;
            let rays = run(py, || gather(frames.rays().map(bytemuck::cast::<_, [f32; 8]>)))?;
            return Ok(rays.into_flattened().into_pyarray(py).into_any());
        }
        let frames = self.frames(poses, |row| Ok(split(row)?.0))?;
        let size = frames.rays().len() / poses.len();
        let moved = frames.rays().enumerate().map(|(index, ray)| {
            let mut ray = bytemuck::cast::<_, [f32; 8]>(ray).map(f64::from);
            (0..3).for_each(|i| ray[i] += poses[index / size][i]);
            ray
        });
        Ok(run(py, || gather(moved))?.into_flattened().into_pyarray(py).into_any())
    }

    /// A camera's depths for its ranges; none for a lidar.
    fn z_depths<'py>(&self, py: Python<'py>, ranges: In<'_>) -> PyResult<Option<Flat<'py>>> {
        let Kind::Camera(camera) = &self.0 else { return Ok(None) };
        let ranges = ranges.as_slice()?;
        Ok(Some(run(py, || gather(camera.z_depths(ranges)))?.into_pyarray(py)))
    }
}

impl Sensor {
    pub fn get(&self) -> world::Sensor<'_> {
        match &self.0 {
            Kind::Camera(camera) => camera.into(),
            Kind::Lidar(lidar) => lidar.into(),
        }
    }

    pub fn as_camera(&self) -> PyResult<&Camera> {
        match &self.0 {
            Kind::Camera(camera) => Ok(camera),
            Kind::Lidar(_) => Err(PyTypeError::new_err("the sensor is not a camera")),
        }
    }

    fn camera(camera: Result<Camera, Error>, range: Option<[f32; 2]>) -> PyResult<Self> {
        let [min, max] = range.unwrap_or([0.0, f32::INFINITY]);
        camera
            .and_then(|camera| camera.with_range(min, max))
            .map(Kind::Camera)
            .map(Self)
            .map_err(raise)
    }

    fn in_range(lidar: Result<Lidar, Error>, min: f32, max: f32) -> PyResult<Self> {
        lidar.and_then(|lidar| lidar.with_range(min, max)).map(Kind::Lidar).map(Self).map_err(raise)
    }

    fn frames(
        &self,
        rows: &[[f64; 7]],
        pose: fn([f64; 7]) -> Result<Pose, Error>,
    ) -> PyResult<Frames> {
        let make = || {
            let mut poses = memory::with_capacity(rows.len())?;
            rows.iter().try_for_each(|&row| pose(row).map(|pose| poses.push(pose)))?;
            match &self.0 {
                Kind::Camera(camera) => camera.frames(&poses),
                Kind::Lidar(lidar) => lidar.frames(&poses),
            }
        };
        make().map_err(raise)
    }
}

/// `Iterator::collect`, which Ctrl-C can stop.
fn gather<T>(mut each: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Error> {
    let mut all = memory::with_capacity(each.len())?;
    while each.len() > 0 {
        interrupt::check()?;
        all.extend(each.by_ref().take(1 << 16));
    }
    Ok(all)
}
