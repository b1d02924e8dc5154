//! A short cut for a few rays in plain arguments, where the Python half's checks would take many
//! times as long as the cast. Anything else gives `None`, and so does an invalid ray: the general
//! path then answers, with its errors and warnings.

use super::few::{Any, Rows, column, integer, number};
use crate::options::side;
use crate::world::World;
use lanecast::world::{self, Query, RayQuery};
use lanecast::{Error, Filter, HitsMut, MAX_THREADS};
use numpy::Element;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};

/// So few are cast on one thread anyway.
const MOST_RAYS: usize = 512;

/// `rays`, `origins` and `directions`, as the query's caller gave them.
type Given<'py> = (Option<Any<'py>>, Option<Any<'py>>, Option<Any<'py>>);
/// `tnear`, `tfar` and `nthreads`.
type Options<'py> = (Option<Any<'py>>, Option<Any<'py>>, Any<'py>);
/// `mask`, `ignore`, `faces` and `leaving`.
type Filters<'py> = (Any<'py>, Option<Any<'py>>, Any<'py>, Any<'py>);

struct FewRays {
    shape: Vec<usize>,
    rays: Vec<[f64; 8]>,
    /// Whether their origins were given so.
    is_f32: bool,
    filter: Filter,
    is_leaving: bool,
}

impl FewRays {
    fn new(
        (rays, starts, directions): &Given<'_>,
        (near, far, threads): &Options<'_>,
        (mask, ignore, faces, leaving): &Filters<'_>,
    ) -> Option<Self> {
        integer(threads).filter(|count| (0..=MAX_THREADS as i64).contains(count))?;
        let mut filter = side(faces.cast::<PyString>().ok()?.to_str().ok()?)?;
        filter = filter.mask(integer(mask)?.try_into().ok()?);
        if let Some(group) = ignore {
            filter = filter.ignore(integer(group)?.try_into().ok()?);
        }
        let is_leaving = leaving.is_truthy().ok()?;
        let [near, far] = [near, far].map(|end| match end {
            Some(end) => number(end).map(Some),
            None => Some(None),
        });
        let (near, far) = (near?, far?);
        let ray = |start: &[f64], direction: &[f64], own_range: &[f64]| {
            let near = near.or(own_range.first().copied()).unwrap_or(0.0);
            let far = far.or(own_range.last().copied()).unwrap_or(f64::INFINITY);
            [start[0], start[1], start[2], direction[0], direction[1], direction[2], near, far]
        };
        let (rays, shape, is_f32) = match [rays, starts, directions] {
            [Some(rays), None, None] => {
                let rays = Rows::read(rays).filter(|rays| matches!(rays.width, 6 | 8))?;
                (
                    rays.each().map(|row| ray(row, &row[3..], &row[6..])).collect(),
                    rays.leading,
                    rays.is_f32,
                )
            }
            [None, Some(starts), Some(directions)] => {
                let directions = Rows::read(directions).filter(|rows| rows.width == 3)?;
                let starts = Rows::read(starts).filter(|rows| {
                    rows.width == 3
                        && (rows.leading.is_empty() || rows.leading == directions.leading)
                })?;
                let pairs = starts.each().cycle().zip(directions.each());
                (
                    Vec::from_iter(pairs.map(|(start, to)| ray(start, to, &[]))),
                    directions.leading,
                    starts.is_f32,
                )
            }
            _ => return None,
        };
        // The numpy crate takes at most 32 dimensions.
        ((1..=MOST_RAYS).contains(&rays.len()) && shape.len() < 32).then_some(Self {
            shape,
            rays,
            is_f32,
            filter,
            is_leaving,
        })
    }

    /// Runs a query on them, and returns how many were invalid.
    fn run(
        &self,
        py: Python<'_>,
        world: &World,
        finish: impl for<'a> FnOnce(Query<'a, RayQuery<'a>>) -> Result<usize, Error> + Send,
    ) -> PyResult<usize> {
        let rounded =
            self.is_f32.then(|| Vec::from_iter(self.rays.iter().map(|ray| ray.map(|x| x as f32))));
        let rays: world::Rows<'_> = rounded.as_ref().map_or((&self.rays).into(), Into::into);
        let (invalid, _) = world.query(
            py,
            |world| world.batch(rays).filter(self.filter).threads(1),
            |query| finish(if self.is_leaving { query.leaving() } else { query }),
        )?;
        Ok(invalid)
    }

    /// A column of results, with the rays' leading dimensions and then `tail`.
    fn column<'py, T: Element>(
        &self,
        py: Python<'py>,
        values: &[T],
        tail: &[usize],
    ) -> Option<Any<'py>> {
        column(py, values, &self.shape, tail)
    }
}

/// The result of `cast_rays`.
#[pyfunction]
pub fn closest_of_few<'py>(
    py: Python<'py>,
    world: &World,
    given: Given<'_>,
    options: Options<'_>,
    filters: Filters<'_>,
) -> PyResult<Option<Bound<'py, PyDict>>> {
    let Some(few) = FewRays::new(&given, &options, &filters) else { return Ok(None) };
    let count = few.rays.len();
    let (mut t, mut objects, mut primitives) = (vec![0.0; count], vec![0; count], vec![0; count]);
    let (mut uvs, mut normals) = (vec![[0.0; 2]; count], vec![[0.0; 3]; count]);
    let hits = HitsMut::new(&mut t).ids(&mut objects, &mut primitives);
    let hits = hits.uv(&mut uvs).normal(&mut normals);
    if few.run(py, world, |query| query.closest_into(hits, None))? > 0 {
        return Ok(None);
    }
    let result = PyDict::new(py);
    result.set_item(intern!(py, "t_hit"), few.column(py, &t, &[]))?;
    result.set_item(intern!(py, "geometry_ids"), few.column(py, &objects, &[]))?;
    result.set_item(intern!(py, "primitive_ids"), few.column(py, &primitives, &[]))?;
    result.set_item(intern!(py, "primitive_uvs"), few.column(py, uvs.as_flattened(), &[2]))?;
    result
        .set_item(intern!(py, "primitive_normals"), few.column(py, normals.as_flattened(), &[3]))?;
    Ok(Some(result))
}

/// The result of `test_occlusions`.
#[pyfunction]
pub fn any_of_few<'py>(
    py: Python<'py>,
    world: &World,
    given: Given<'_>,
    options: Options<'_>,
    filters: Filters<'_>,
) -> PyResult<Option<Any<'py>>> {
    let Some(few) = FewRays::new(&given, &options, &filters) else { return Ok(None) };
    let mut flags = Vec::new();
    let invalid = few.run(py, world, |query| query.any(&mut flags))?;
    Ok(few.column(py, &flags, &[]).filter(|_| invalid == 0))
}
