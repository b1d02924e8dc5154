//! Ray queries.

use crate::convert::{Flat, In, Out, collected, copied, pose, raise, rows, rows_mut, run};
use crate::filters::Filters;
use crate::scene::Scene;
use lanecast::{
    AllHits, AnyHits, Batch, Camera, Columns, Frames, HitCounts, Hits, HitsMut, Lidar, Pose,
};
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use numpy::{IntoPyArray, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;

enum SensorKind {
    Camera(Camera),
    Lidar(Lidar),
}

/// A camera or a lidar, in no pose.
#[pyclass(frozen, module = "lanecast._native")]
pub struct Sensor(SensorKind);

#[pymethods]
impl Sensor {
    #[staticmethod]
    fn pinhole(fov_degrees: f32, size: [u32; 2]) -> PyResult<Self> {
        Camera::pinhole(Pose::IDENTITY, fov_degrees, size)
            .map(SensorKind::Camera)
            .map(Self)
            .map_err(raise)
    }

    #[staticmethod]
    fn orthographic(view_height: f32, size: [u32; 2]) -> PyResult<Self> {
        Camera::orthographic(Pose::IDENTITY, view_height, size)
            .map(SensorKind::Camera)
            .map(Self)
            .map_err(raise)
    }

    #[staticmethod]
    fn intrinsics(matrix: [[f64; 3]; 3], size: [u32; 2]) -> PyResult<Self> {
        Camera::from_intrinsics(Pose::IDENTITY, matrix, size)
            .map(SensorKind::Camera)
            .map(Self)
            .map_err(raise)
    }

    #[staticmethod]
    fn lidar(elevations: Vec<f32>, columns: u32, min: f32, max: f32) -> PyResult<Self> {
        Lidar::new(&elevations, columns)
            .and_then(|lidar| lidar.with_range(min, max))
            .map(SensorKind::Lidar)
            .map(Self)
            .map_err(raise)
    }

    /// Eight numbers for each ray of each pose.
    fn rays<'py>(&self, py: Python<'py>, poses: In<'_>) -> PyResult<Flat<'py>> {
        let frames = self.frames(&poses)?;
        let rays = run(py, || {
            let mut each = frames.rays().map(bytemuck::cast::<_, [f32; 8]>);
            let mut rays = memory::with_capacity(each.len())?;
            while each.len() > 0 {
                interrupt::check()?;
                rays.extend(each.by_ref().take(1 << 16));
            }
            Ok(rays)
        })?;
        Ok(rays.into_flattened().into_pyarray(py))
    }

    /// A camera's depths for its ranges; none for a lidar.
    fn z_depths<'py>(&self, py: Python<'py>, ranges: In<'_>) -> PyResult<Option<Flat<'py>>> {
        let SensorKind::Camera(camera) = &self.0 else { return Ok(None) };
        let mut each = camera.z_depths(ranges.as_slice()?);
        let mut depths = memory::with_capacity(each.len()).map_err(raise)?;
        while each.len() > 0 {
            py.check_signals()?;
            depths.extend(each.by_ref().take(1 << 16));
        }
        Ok(Some(depths.into_pyarray(py)))
    }
}

impl Sensor {
    fn frames(&self, poses: &In<'_>) -> PyResult<Frames> {
        let rows = rows(poses)?;
        let mut poses = memory::with_capacity(rows.len()).map_err(raise)?;
        rows.iter().try_for_each(|&row| pose(row).map(|pose| poses.push(pose)))?;
        match &self.0 {
            SensorKind::Camera(camera) => camera.frames(&poses),
            SensorKind::Lidar(lidar) => lidar.frames(&poses),
        }
        .map_err(raise)
    }
}

type Array<T> = Py<PyArrayDyn<T>>;

/// Rays with their options. The rows are whole rays, or directions if there are origins, or poses if
/// there is a sensor.
#[pyclass(frozen, module = "lanecast._native")]
pub struct Rays {
    rows: Array<f32>,
    origins: Option<Array<f32>>,
    sensor: Option<Py<Sensor>>,
    range: Option<[f32; 2]>,
    filters: Py<Filters>,
    is_leaving: bool,
    threads: usize,
}

#[pymethods]
impl Rays {
    #[new]
    fn new(
        rows: Array<f32>,
        origins: Option<Array<f32>>,
        sensor: Option<Py<Sensor>>,
        range: Option<[f32; 2]>,
        filters: Py<Filters>,
        is_leaving: bool,
        threads: usize,
    ) -> Self {
        Self { rows, origins, sensor, range, filters, is_leaving, threads }
    }
}

impl Rays {
    /// Runs a query on them without the GIL.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        scene: &Scene,
        query: impl FnOnce(Batch<'_>, lanecast::Rays<'_>) -> Result<T, lanecast::Error> + Send,
    ) -> PyResult<T> {
        let (numbers, view) =
            (self.rows.bind(py).try_readonly()?, self.filters.get().view(py, scene)?);
        let origins =
            self.origins.as_ref().map(|origins| origins.bind(py).try_readonly()).transpose()?;
        let frames =
            self.sensor.as_ref().map(|sensor| sensor.get().frames(&numbers)).transpose()?;
        let rays: lanecast::Rays<'_> =
            match (&frames, origins.as_ref().map(rows::<_, [f32; 3]>).transpose()?) {
                (Some(frames), _) => frames.into(),
                (_, Some(&[origin])) => lanecast::Rays::from_origin(origin, rows(&numbers)?),
                (_, Some(origins)) => lanecast::Rays::new(origins, rows(&numbers)?),
                _ if numbers.shape().last() == Some(&8) => rows::<_, [f32; 8]>(&numbers)?.into(),
                _ => rows::<_, [f32; 6]>(&numbers)?.into(),
            };
        let mut batch = view.scene.batch(rays).threads(self.threads);
        if let Some([t_min, t_max]) = self.range {
            batch = batch.range(t_min, t_max);
        }
        if self.is_leaving {
            batch = batch.leaving();
        }
        let batch = view.apply(batch, Batch::masks, Batch::ignore_each)?;
        run(py, || query(batch, rays))
    }
}

/// Writes the columns that are given, and returns how many rays were invalid.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "one for each column")]
pub fn cast_closest(
    py: Python<'_>,
    scene: &Scene,
    rays: &Rays,
    mut t: Option<Out<'_>>,
    mut object: Option<Out<'_, u32>>,
    mut primitive: Option<Out<'_, u32>>,
    mut uv: Option<Out<'_>>,
    mut normal: Option<Out<'_>>,
    mut point: Option<Out<'_>>,
) -> PyResult<usize> {
    let (t, object, primitive) =
        (rows_mut(&mut t)?, rows_mut(&mut object)?, rows_mut(&mut primitive)?);
    let (uv, normal, point) = (rows_mut(&mut uv)?, rows_mut(&mut normal)?, rows_mut(&mut point)?);
    if point.is_empty() {
        let hits = HitsMut::new(t).ids(object, primitive).uv(uv).normal(normal);
        return rays.run(py, scene, |batch, _| batch.closest_into(hits));
    }
    let wanted = |column: Columns, length: usize| if length > 0 { column } else { Columns::IDS };
    let columns =
        Columns::IDS | wanted(Columns::UV, uv.len()) | wanted(Columns::NORMAL, normal.len());
    rays.run(py, scene, |batch, source| {
        let (mut hits, mut points) = (Hits::new(), Vec::new());
        batch.columns(columns).closest(&mut hits)?;
        scene.0.hit_points(source, &hits).threads(rays.threads).collect(&mut points)?;
        fill(t, hits.t());
        fill(object, hits.object());
        fill(primitive, hits.primitive());
        fill(uv, hits.uv());
        fill(normal, hits.normal());
        fill(point, &points);
        Ok(hits.invalid_rays())
    })
}

/// A column that was not asked for is empty, and stays so.
fn fill<T: Copy>(column: &mut [T], values: &[T]) {
    column.iter_mut().zip(values).for_each(|(entry, value)| *entry = *value);
}

#[pyfunction]
pub fn cast_any<'py>(
    py: Python<'py>,
    scene: &Scene,
    rays: &Rays,
) -> PyResult<(usize, Flat<'py, bool>)> {
    let mut hits = AnyHits::new();
    rays.run(py, scene, |batch, _| batch.any(&mut hits))?;
    Ok((hits.invalid_rays(), copied(py, hits.hit())?))
}

#[pyfunction]
pub fn count_hits<'py>(
    py: Python<'py>,
    scene: &Scene,
    rays: &Rays,
) -> PyResult<(usize, Flat<'py, u32>)> {
    let mut counts = HitCounts::new();
    rays.run(py, scene, |batch, _| batch.count(&mut counts))?;
    Ok((counts.invalid_rays(), copied(py, counts.counts())?))
}

/// The number of hits of each ray, and then a row for each hit.
#[derive(IntoPyObject)]
pub struct Listed<'py> {
    counts: Flat<'py, i64>,
    t: Flat<'py>,
    objects: Flat<'py, u32>,
    primitives: Flat<'py, u32>,
    uvs: Flat<'py>,
}

/// Returns how many rays were invalid, and the hits.
#[pyfunction]
pub fn cast_all<'py>(
    py: Python<'py>,
    scene: &Scene,
    rays: &Rays,
) -> PyResult<(usize, Listed<'py>)> {
    let mut all = AllHits::new();
    rays.run(py, scene, |batch, _| batch.columns(Columns::IDS | Columns::UV).all(&mut all))?;
    let (counts, hits) =
        (all.offsets().windows(2).map(|ends| (ends[1] - ends[0]) as i64), all.hits());
    let listed = Listed {
        counts: collected(counts)?.into_pyarray(py),
        t: copied(py, hits.t())?,
        objects: copied(py, hits.object())?,
        primitives: copied(py, hits.primitive())?,
        uvs: copied(py, hits.uv().as_flattened())?,
    };
    Ok((all.invalid_rays(), listed))
}
