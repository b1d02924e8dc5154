//! Arrays, errors and poses, between the two languages.

use crate::gil;
use bytemuck::Pod;
use lanecast::{Bulk, Error, ErrorKind, Pose};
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

/// From a position and a quaternion.
pub fn pose([x, y, z, i, j, k, w]: [f32; 7]) -> PyResult<Pose> {
    Pose::new([x, y, z], [i, j, k, w]).map_err(raise)
}
