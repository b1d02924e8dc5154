//! Robots, and their queries.

use crate::convert::{Flat, In, Real, flat, raise, rows, run};
use crate::files::raise_for_file;
use crate::geometry::Geometry;
use crate::gil;
use crate::options::Options;
use crate::world::World;
use lanecast::Error;
use lanecast::world::{LinkClearances, Query, RobotQuery};
use lanecast_io::RobotFile;
use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use std::path::PathBuf;

#[pyclass(frozen, module = "lanecast._native")]
pub struct Robot(lanecast::Robot);

#[derive(IntoPyObject)]
pub struct LinkColumns<'py> {
    distances: Flat<'py>,
    points: Flat<'py, f64>,
    body_points: Flat<'py, f64>,
    geometry_ids: Flat<'py, u32>,
    gradients: Flat<'py>,
}

/// A world unless the robot is alone, the joint values, and the options.
type Placing<'py> = (Option<Bound<'py, World>>, In<'py, f64>, Bound<'py, Options>);

impl Robot {
    fn ask<R: Default + Send>(
        &self,
        (world, values, options): Placing<'_>,
        question: impl for<'a> FnOnce(Query<'a, RobotQuery<'a>>, &mut R) -> Result<(), Error> + Send,
    ) -> PyResult<R> {
        let py = options.py();
        let borrowed = options.get().borrowed(py)?;
        let (values, options) = (rows(&values)?, borrowed.get()?);
        let mut results = R::default();
        let finish = |query: Query<'_, _>| question(query.options(options), &mut results);
        match world {
            Some(world) => {
                world.get().query(py, |world| world.place_robot(&self.0, values), finish)?.0
            }
            None => run(py, || finish(self.0.place(values)))?,
        }
        Ok(results)
    }
}

#[pymethods]
impl Robot {
    #[new]
    fn new(
        py: Python<'_>,
        urdf: PathBuf,
        srdf: Option<PathBuf>,
        packages: Vec<(String, PathBuf)>,
    ) -> PyResult<Self> {
        let file = srdf.into_iter().fold(RobotFile::new(urdf), RobotFile::srdf);
        let file =
            packages.into_iter().fold(file, |file, (name, folder)| file.package(name, folder));
        gil::on_own_thread(py, move || file.load())?.map(Self).map_err(raise_for_file)
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, bytes: &[u8]) -> PyResult<Self> {
        run(py, || lanecast::Robot::from_bytes(bytes)).map(Self)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        run(py, || self.0.to_bytes()).map(|bytes| PyBytes::new(py, &bytes))
    }

    fn joint_names(&self) -> &[String] {
        self.0.joint_names()
    }

    fn joint_limits<'py>(&self, py: Python<'py>) -> Flat<'py, f64> {
        flat(py, self.0.joint_limits().to_vec())
    }

    fn link_names(&self) -> &[String] {
        self.0.link_names()
    }

    fn pairs(&self) -> Vec<[usize; 2]> {
        self.0.pairs()
    }

    fn shapes(&self) -> Vec<(usize, Geometry, [[f64; 4]; 4])> {
        self.0
            .shapes()
            .map(|(link, geometry, pose)| (link, Geometry(geometry.clone()), pose))
            .collect()
    }

    /// Each matrix is by row.
    fn link_poses<'py>(&self, py: Python<'py>, values: In<'_, f64>) -> PyResult<Flat<'py, f64>> {
        let (values, mut poses) = (rows(&values)?, Vec::new());
        run(py, || self.0.link_poses(values, &mut poses))?;
        poses
            .iter_mut()
            .for_each(|pose| *pose = [0, 1, 2, 3].map(|row| pose.map(|column| column[row])));
        Ok(flat(py, poses.into_flattened()))
    }

    fn at(&self, pose: Real<'_>) -> PyResult<Self> {
        self.0.at(pose.rows()?).map(Self).map_err(raise)
    }

    fn attach(
        &self,
        py: Python<'_>,
        geometry: &Geometry,
        link: &str,
        pose: Real<'_>,
        touching: Vec<String>,
    ) -> PyResult<Self> {
        let (pose, touching) = (pose.rows()?, Vec::from_iter(touching.iter().map(String::as_str)));
        run(py, || self.0.attach(geometry.0.clone(), link, pose, &touching)).map(Self)
    }

    fn allow(&self, a: &str, b: &str) -> PyResult<Self> {
        self.0.allow(a, b).map(Self).map_err(raise)
    }

    fn collisions<'py>(
        &self,
        py: Python<'py>,
        placing: Placing<'_>,
        margin: f32,
        self_margin: f32,
        solid: bool,
    ) -> PyResult<Flat<'py, bool>> {
        let flags = self.ask(placing, |query, flags| {
            if solid { query.solid() } else { query }
                .margin(margin)
                .self_margin(self_margin)
                .collisions(flags)
        });
        Ok(flags?.into_pyarray(py))
    }

    fn motions<'py>(
        &self,
        placing: Placing<'_>,
        ends: In<'py, f64>,
        margin: f32,
        self_margin: f32,
        tolerance: f32,
    ) -> PyResult<Flat<'py, bool>> {
        let (py, ends) = (ends.py(), rows(&ends)?);
        let flags = self.ask(placing, |query, flags| {
            query.margin(margin).self_margin(self_margin).tolerance(tolerance).motions(ends, flags)
        });
        Ok(flags?.into_pyarray(py))
    }

    fn link_clearances<'py>(
        &self,
        py: Python<'py>,
        placing: Placing<'_>,
        within: f32,
    ) -> PyResult<LinkColumns<'py>> {
        let found: LinkClearances =
            self.ask(placing, |query, found| query.within(within).link_clearances(found))?;
        Ok(LinkColumns {
            distances: found.distance.into_pyarray(py),
            points: flat(py, found.point),
            body_points: flat(py, found.body_point),
            geometry_ids: found.object.into_pyarray(py),
            gradients: found.gradient.into_pyarray(py),
        })
    }
}
