//! What a query sees of a scene.

use crate::convert::In;
use crate::scene::Scene;
use lanecast::{Bulk, Filter};
use numpy::{PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Masks and groups to ignore, each one for all or one for each input, and the name of a side.
#[pyclass(frozen, module = "lanecast._native")]
pub struct Filters {
    masks: Option<Py<PyArrayDyn<u32>>>,
    ignored: Option<Py<PyArrayDyn<u32>>>,
    side: Filter,
}

#[pymethods]
impl Filters {
    #[new]
    fn new(
        masks: Option<Py<PyArrayDyn<u32>>>,
        ignored: Option<Py<PyArrayDyn<u32>>>,
        faces: &str,
    ) -> PyResult<Self> {
        let refuse = || PyValueError::new_err(format!("no side is named {faces:?}"));
        Ok(Self { masks, ignored, side: side(faces).ok_or_else(refuse)? })
    }
}

/// The filter for a value of `faces`.
pub fn side(faces: &str) -> Option<Filter> {
    match faces {
        "both" => Some(Filter::new()),
        "front" => Some(Filter::new().front_faces()),
        "back" => Some(Filter::new().back_faces()),
        _ => None,
    }
}

/// A scene under what all inputs share, and the values that differ between them.
pub struct View<'py> {
    pub scene: lanecast::Scene,
    masks: Option<In<'py, u32>>,
    ignored: Option<In<'py, u32>>,
}

impl Filters {
    pub fn view<'py>(&self, py: Python<'py>, scene: &Scene) -> PyResult<View<'py>> {
        let mut filter = self.side;
        let mut split = |values: &Option<Py<PyArrayDyn<u32>>>, share: fn(Filter, u32) -> Filter| {
            let Some(values) = values else { return PyResult::Ok(None) };
            let values = values.bind(py).try_readonly()?;
            let &[value] = values.as_slice()? else { return Ok(Some(values)) };
            filter = share(filter, value);
            Ok(None)
        };
        let masks = split(&self.masks, Filter::mask)?;
        let ignored = split(&self.ignored, Filter::ignore)?;
        Ok(View { scene: scene.0.filtered(filter), masks, ignored })
    }
}

impl View<'_> {
    /// Gives a query the values for each input, through its two setters.
    pub fn apply<'a, Q>(
        &'a self,
        mut query: Q,
        masks: fn(Q, &'a [u32]) -> Q,
        ignore_each: fn(Q, &'a [u32]) -> Q,
    ) -> PyResult<Q> {
        for (values, set) in [(&self.masks, masks), (&self.ignored, ignore_each)] {
            if let Some(values) = values {
                query = set(query, values.as_slice()?);
            }
        }
        Ok(query)
    }

    pub fn bulk<'a, T: Clone + Default + Send>(
        &'a self,
        query: Bulk<'a, T>,
    ) -> PyResult<Bulk<'a, T>> {
        self.apply(query, Bulk::masks, Bulk::ignore_each)
    }
}
