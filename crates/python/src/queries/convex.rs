//! Convex shapes.

use crate::convert::{Flat, In, Real, collect, collected, column, positions, raise, rows, run};
use crate::gil;
use lanecast::world::{ConvexPairs, Rows};
use lanecast::{Origin, Pose};
use lanecast_core::memory;
use numpy::IntoPyArray;
use pyo3::prelude::*;

#[pyclass(frozen, module = "lanecast._native")]
pub struct Convex(lanecast::Convex);

#[pymethods]
impl Convex {
    #[new]
    fn new(py: Python<'_>, vertices: In<'_>, faces: Vec<Vec<u32>>) -> PyResult<Self> {
        /// Each vertex is tested against each face. This many tests take about a millisecond.
        const MANY_TESTS: usize = 1 << 20;
        let vertices = memory::copy(rows::<_, [f32; 3]>(&vertices)?).map_err(raise)?;
        let is_slow = vertices.len().saturating_mul(faces.len()) > MANY_TESTS;
        let make = move || lanecast::Convex::new(&vertices, &faces);
        if is_slow { gil::on_own_thread(py, make)? } else { make() }.map(Self).map_err(raise)
    }

    #[staticmethod]
    fn cuboid(half_extents: [f32; 3]) -> PyResult<Self> {
        lanecast::Convex::cuboid(half_extents).map(Self).map_err(raise)
    }

    /// Its two corners in a pose, which is a position and a quaternion.
    fn bounds<'py>(&self, py: Python<'py>, pose: [f64; 7]) -> PyResult<Bound<'py, PyAny>> {
        let [x, y, z, rotation @ ..] = pose;
        let origin = Origin::for_points([[x, y, z]]);
        let pose =
            Pose::new(origin.to_scene([x, y, z]), rotation.map(|x| x as f32)).map_err(raise)?;
        let bounds = self.0.clone().with_pose(pose).bounds();
        positions(
            py,
            vec![origin.to_user(bounds.min), origin.to_user(bounds.max)],
            origin == Origin::ZERO,
        )
    }

    fn separation(
        &self,
        py: Python<'_>,
        other: &Self,
        poses: [[f64; 7]; 2],
    ) -> PyResult<(f32, [f32; 3])> {
        run(py, || {
            let posed = ConvexPairs::new(
                &[self.0.clone(), other.0.clone()],
                Rows::from(&poses).with_any_quaternions(),
                &[[0, 1]],
            )?;
            let [first, second] = posed.pairs[0].map(|index| &posed.shapes[index as usize]);
            let separation = first.separation(second);
            Ok((separation.depth(), separation.normal()))
        })
    }
}

/// The poses are rows that `pose_rows` has checked.
fn posed(
    shapes: &[PyRef<'_, Convex>],
    poses: &Real<'_>,
    pairs: &In<'_, u32>,
) -> PyResult<ConvexPairs> {
    let shapes = collected(shapes.iter().map(|shape| shape.0.clone()))?;
    ConvexPairs::new(&shapes, poses.rows()?.with_any_quaternions(), rows(pairs)?).map_err(raise)
}

#[pyfunction]
pub fn convex_separations<'py>(
    py: Python<'py>,
    shapes: Vec<PyRef<'_, Convex>>,
    poses: Real<'_>,
    pairs: In<'_, u32>,
    threads: usize,
) -> PyResult<(Flat<'py>, Flat<'py>)> {
    let posed = posed(&shapes, &poses, &pairs)?;
    let found = collect(py, lanecast::Convex::separations(&posed.shapes, &posed.pairs), threads)?;
    Ok((column(py, &found, |found| [found.depth()])?, column(py, &found, |found| found.normal())?))
}

#[pyfunction]
pub fn convex_overlaps<'py>(
    py: Python<'py>,
    shapes: Vec<PyRef<'_, Convex>>,
    poses: Real<'_>,
    pairs: In<'_, u32>,
    threads: usize,
) -> PyResult<Flat<'py, bool>> {
    let posed = posed(&shapes, &poses, &pairs)?;
    Ok(collect(py, lanecast::Convex::overlaps(&posed.shapes, &posed.pairs), threads)?
        .into_pyarray(py))
}
