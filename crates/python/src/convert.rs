//! Arrays and errors, between the two languages.

use crate::gil;
use bytemuck::Pod;
use lanecast::world::{Number, Rows};
use lanecast::{Bulk, Error, ErrorKind};
use lanecast_core::memory;
use numpy::{
    Element, IntoPyArray, PyArray1, PyReadonlyArrayDyn, PyReadwriteArrayDyn, PyUntypedArrayMethods,
};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::{create_exception, prelude::*};

create_exception!(
    lanecast.planar,
    EmptyRectangleError,
    PyValueError,
    "The rectangle is empty or inverted."
);
create_exception!(lanecast.planar, ZeroDirectionError, PyValueError, "A ray's direction is zero.");
create_exception!(
    lanecast.planar,
    StartsOutsideError,
    PyValueError,
    "A ray that must start inside does not."
);

pub type In<'py, T = f32> = PyReadonlyArrayDyn<'py, T>;
pub type Out<'py, T = f32> = PyReadwriteArrayDyn<'py, T>;
pub type Flat<'py, T = f32> = Bound<'py, PyArray1<T>>;

/// A contiguous table of either type.
#[derive(FromPyObject)]
pub enum Real<'py> {
    F32(In<'py, f32>),
    F64(In<'py, f64>),
}

impl Real<'_> {
    /// A row is as long as the last dimension. One of 16 is a matrix, row by row.
    pub fn rows(&self) -> PyResult<Rows<'_>> {
        fn of<'a, T: Element + Number>(array: &'a In<'_, T>) -> PyResult<Rows<'a>> {
            Ok(Rows::flat::<T>(rows(array)?, array.shape().last().copied().unwrap_or(1))
                .row_major())
        }
        match self {
            Self::F32(array) => of(array),
            Self::F64(array) => of(array),
        }
    }
}

pub fn raise(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Unavailable => PyRuntimeError::new_err(message),
        ErrorKind::OutOfMemory => PyMemoryError::new_err(message),
        ErrorKind::EmptyRectangle => EmptyRectangleError::new_err(message),
        ErrorKind::ZeroDirection => ZeroDirectionError::new_err(message),
        ErrorKind::StartsOutside => StartsOutsideError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

fn misshapen(cause: bytemuck::PodCastError) -> PyErr {
    PyValueError::new_err(format!("an array does not hold whole rows: {cause}"))
}

/// `as_slice` takes Fortran order too, which would scramble the rows.
fn in_row_order(is_c_order: bool) -> PyResult<()> {
    is_c_order.then_some(()).ok_or_else(|| PyValueError::new_err("an array is not in C order"))
}

/// A contiguous array as rows, with no copy.
pub fn rows<'a, T: Element + Pod, Row: Pod>(array: &'a In<'_, T>) -> PyResult<&'a [Row]> {
    in_row_order(array.is_c_contiguous())?;
    bytemuck::try_cast_slice(array.as_slice()?).map_err(misshapen)
}

/// The rows of an array to write, or none if it is absent.
pub fn rows_mut<'a, T: Element + Pod, Row: Pod>(
    array: &'a mut Option<Out<'_, T>>,
) -> PyResult<&'a mut [Row]> {
    let Some(array) = array else { return Ok(&mut []) };
    in_row_order(array.is_c_contiguous())?;
    bytemuck::try_cast_slice_mut(array.as_slice_mut()?).map_err(misshapen)
}

/// One field of each result, as a flat array.
pub fn column<'py, R, T: Element, const N: usize>(
    py: Python<'py>,
    results: &[R],
    field: impl Fn(&R) -> [T; N],
) -> PyResult<Flat<'py, T>> {
    Ok(collected(results.iter().map(field))?.into_flattened().into_pyarray(py))
}

/// A copy for NumPy. `PyArray1::from_slice` would panic if memory ran out.
pub fn copied<'py, T: Element + Clone>(py: Python<'py>, values: &[T]) -> PyResult<Flat<'py, T>> {
    Ok(memory::copy(values).map_err(raise)?.into_pyarray(py))
}

/// `Iterator::collect`, or a `MemoryError`.
pub fn collected<T>(values: impl ExactSizeIterator<Item = T>) -> PyResult<Vec<T>> {
    memory::collect(values).map_err(raise)
}

/// Runs work of the engine without the GIL.
pub fn run<R: Send>(py: Python<'_>, work: impl FnOnce() -> Result<R, Error> + Send) -> PyResult<R> {
    gil::released(py, work)?.map_err(raise)
}

/// Runs a query without the GIL.
pub fn collect<T: Clone + Default + Send>(
    py: Python<'_>,
    query: Bulk<'_, T>,
    threads: usize,
) -> PyResult<Vec<T>> {
    let mut results = Vec::new();
    run(py, || query.threads(threads).collect(&mut results))?;
    Ok(results)
}

/// Rows as a flat array, with no copy.
pub fn flat<T: Element, const N: usize>(py: Python<'_>, rows: Vec<[T; N]>) -> Flat<'_, T> {
    rows.into_flattened().into_pyarray(py)
}

/// Positions as a flat array, which is `f32` if that holds them.
pub fn positions(
    py: Python<'_>,
    points: Vec<[f64; 3]>,
    is_f32: bool,
) -> PyResult<Bound<'_, PyAny>> {
    if !is_f32 {
        return Ok(flat(py, points).into_any());
    }
    Ok(collected(points.as_flattened().iter().map(|&x| x as f32))?.into_pyarray(py).into_any())
}

/// The offsets of lists, in NumPy's type for indices.
pub fn splits(py: Python<'_>, offsets: Vec<usize>) -> PyResult<Flat<'_, i64>> {
    Ok(collected(offsets.into_iter().map(|offset| offset as i64))?.into_pyarray(py))
}
