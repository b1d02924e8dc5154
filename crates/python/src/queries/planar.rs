//! Queries in two dimensions.

use crate::convert::{Flat, In, collect, collected, column, raise, rows, run};
use crate::gil;
use lanecast::planar::{self, Pace, Ray, Rectangle, Side};
use numpy::IntoPyArray;
use pyo3::prelude::*;

/// In the order of the Python half's names.
const SIDES: [Side; 8] = [
    Side::Left,
    Side::Right,
    Side::Bottom,
    Side::Top,
    Side::BottomLeft,
    Side::BottomRight,
    Side::TopLeft,
    Side::TopRight,
];

#[derive(IntoPyObject)]
pub struct Hits<'py> {
    t: Flat<'py>,
    point: Flat<'py>,
    /// From 1, and 0 for a miss.
    side: Flat<'py, u8>,
    inside: Flat<'py, bool>,
}

#[derive(IntoPyObject)]
pub struct Positions<'py> {
    point: Flat<'py>,
    edge: Flat<'py, u32>,
    direction: Flat<'py>,
}

/// A row is an origin and a direction, or with `by_angle`, an origin, an angle and an unused number.
#[pyfunction]
pub fn ray_rectangle<'py>(
    py: Python<'py>,
    rays: In<'_>,
    by_angle: bool,
    corners: [[f32; 2]; 2],
    strict: bool,
    threads: usize,
) -> PyResult<Hits<'py>> {
    let rectangle = Rectangle::new(corners[0], corners[1]).map_err(raise)?;
    let ray = |&[origin, direction]: &[[f32; 2]; 2]| {
        if by_angle { Ray::from_angle(origin, direction[0]) } else { Ray::new(origin, direction) }
    };
    let rays: Vec<Ray> = collected(rows(&rays)?.iter().map(ray))?;
    // This also names the first bad ray.
    let mut hits = collect(py, rectangle.casts(&rays), threads)?;
    if strict {
        run(py, || {
            rays.iter()
                .zip(&mut hits)
                .try_for_each(|(&ray, hit)| rectangle.exit(ray).map(|exit| *hit = Some(exit)))
        })?;
    }
    Ok(Hits {
        t: column(py, &hits, |hit| [hit.map_or(f32::INFINITY, |hit| hit.t())])?,
        point: column(py, &hits, |hit| hit.map_or([f32::NAN; 2], |hit| hit.point()))?,
        side: column(py, &hits, |hit| {
            [SIDES
                .iter()
                .position(|&side| hit.is_some_and(|hit| hit.side() == side))
                .map_or(0, |i| i as u8 + 1)]
        })?,
        inside: column(py, &hits, |hit| [hit.is_some_and(|hit| hit.inside())])?,
    })
}

#[pyclass(frozen, module = "lanecast._native")]
pub struct Perimeter(planar::Perimeter);

#[pymethods]
impl Perimeter {
    #[new]
    fn new(vertices: In<'_>) -> PyResult<Self> {
        planar::Perimeter::polygon(rows::<_, [f32; 2]>(&vertices)?).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn rectangle(x: f32, y: f32, width: f32, height: f32) -> PyResult<Self> {
        planar::Perimeter::rectangle(x, y, width, height).map(Self).map_err(raise)
    }

    #[staticmethod]
    fn regular(py: Python<'_>, sides: u32, center: [f32; 2], radius: f32) -> PyResult<Self> {
        /// These take about ten milliseconds.
        const MANY_SIDES: u32 = 1 << 17;
        let make = move || planar::Perimeter::regular(sides, center, radius);
        if sides > MANY_SIDES { gil::on_own_thread(py, make)? } else { make() }
            .map(Self)
            .map_err(raise)
    }

    fn timed(&self, equal_time: bool, period: f64) -> PyResult<Self> {
        let pace = if equal_time { Pace::EqualTimePerEdge } else { Pace::ConstantSpeed };
        self.0.clone().with_pace(pace).with_period(period).map(Self).map_err(raise)
    }

    fn length(&self) -> f64 {
        self.0.length()
    }

    fn positions<'py>(
        &self,
        py: Python<'py>,
        times: In<'_, f64>,
        threads: usize,
    ) -> PyResult<Positions<'py>> {
        let found = collect(py, self.0.positions(times.as_slice()?), threads)?;
        Ok(Positions {
            point: column(py, &found, |at| at.point())?,
            edge: column(py, &found, |at| [at.edge()])?,
            direction: column(py, &found, |at| at.direction())?,
        })
    }

    fn times_of<'py>(
        &self,
        py: Python<'py>,
        points: In<'_>,
        threads: usize,
    ) -> PyResult<Flat<'py, f64>> {
        Ok(collect(py, self.0.times_of(rows(&points)?), threads)?.into_pyarray(py))
    }
}
