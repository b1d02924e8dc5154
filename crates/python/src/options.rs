//! The options that every query of a scene takes.

use crate::convert::In;
use lanecast::{Filter, world};
use numpy::{PyArrayDyn, PyArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// Masks and groups to ignore, each one for all or one for each input, a side, and the threads.
#[pyclass(frozen, module = "lanecast._native")]
pub struct Options {
    masks: Option<Py<PyArrayDyn<u32>>>,
    ignored: Option<Py<PyArrayDyn<u32>>>,
    side: Filter,
    threads: usize,
}

#[pymethods]
impl Options {
    #[new]
    fn new(
        masks: Option<Py<PyArrayDyn<u32>>>,
        ignored: Option<Py<PyArrayDyn<u32>>>,
        faces: &str,
        threads: usize,
    ) -> PyResult<Self> {
        let refuse = || PyValueError::new_err(format!("no side is named {faces:?}"));
        Ok(Self { masks, ignored, side: side(faces).ok_or_else(refuse)?, threads })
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

/// Options whose arrays are borrowed.
pub struct Borrowed<'py> {
    masks: Option<In<'py, u32>>,
    ignored: Option<In<'py, u32>>,
    side: Filter,
    threads: usize,
}

impl Options {
    pub fn borrowed<'py>(&self, py: Python<'py>) -> PyResult<Borrowed<'py>> {
        let borrow = |values: &Option<Py<PyArrayDyn<u32>>>| {
            values.as_ref().map(|values| values.bind(py).try_readonly()).transpose()
        };
        let Self { side, threads, .. } = *self;
        Ok(Borrowed { masks: borrow(&self.masks)?, ignored: borrow(&self.ignored)?, side, threads })
    }
}

impl Borrowed<'_> {
    pub fn get(&self) -> PyResult<world::Options<'_>> {
        let mut options = world::Options::default();
        options.filter = self.side;
        options.threads = self.threads;
        match self.masks.as_ref().map(In::as_slice).transpose()? {
            Some(&[mask]) => options.filter = options.filter.mask(mask),
            each => options.masks = each,
        }
        match self.ignored.as_ref().map(In::as_slice).transpose()? {
            Some(&[group]) => options.filter = options.filter.ignore(group),
            each => options.ignore_each = each,
        }
        Ok(options)
    }
}
