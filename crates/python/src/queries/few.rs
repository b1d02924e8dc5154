//! Small, plain arguments and their results, without the Python half.

use numpy::ndarray::{ArrayViewD, IxDyn};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods, ToPyArray};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyTuple};

/// A larger array is not copied.
const MOST_NUMBERS: usize = 4096;

pub type Any<'py> = Bound<'py, PyAny>;

/// Rows of numbers. `f64` holds every `f32` exactly.
pub struct Rows {
    pub leading: Vec<usize>,
    pub width: usize,
    numbers: Vec<f64>,
    pub is_f32: bool,
}

impl Rows {
    pub fn read(given: &Any<'_>) -> Option<Self> {
        Self::of_array::<f32>(given)
            .or_else(|| Self::of_array::<f64>(given))
            .or_else(|| Self::of_sequence(given))
    }

    fn of_array<T: Element + Copy + Into<f64>>(given: &Any<'_>) -> Option<Self> {
        let array = given.cast::<PyArrayDyn<T>>().ok()?;
        let (&width, leading) = array.shape().split_last()?;
        if !array.is_c_contiguous() || array.len() > MOST_NUMBERS {
            return None;
        }
        let numbers =
            array.try_readonly().ok()?.as_slice().ok()?.iter().map(|&x| x.into()).collect();
        Some(Self { leading: leading.to_vec(), width, numbers, is_f32: size_of::<T>() == 4 })
    }

    /// One row, or a list of one row.
    fn of_sequence(given: &Any<'_>) -> Option<Self> {
        let (leading, row) = match length(given)? {
            1 => (vec![1], given.get_item(0).ok()?),
            _ => (Vec::new(), given.clone()),
        };
        let width = length(&row).filter(|&width| width <= 8)?;
        let numbers = (0..width).map(|i| number(&row.get_item(i).ok()?)).collect::<Option<_>>()?;
        Some(Self { leading, width, numbers, is_f32: false })
    }

    pub fn each(&self) -> impl ExactSizeIterator<Item = &[f64]> + Clone {
        self.numbers.chunks_exact(self.width)
    }
}

fn length(given: &Any<'_>) -> Option<usize> {
    let is_plain =
        given.is_exact_instance_of::<PyList>() || given.is_exact_instance_of::<PyTuple>();
    is_plain.then(|| given.len().ok())?
}

pub fn number(given: &Any<'_>) -> Option<f64> {
    given.cast::<PyFloat>().ok().map(|x| x.value()).or_else(|| integer(given).map(|x| x as f64))
}

pub fn integer(given: &Any<'_>) -> Option<i64> {
    given.is_exact_instance_of::<PyInt>().then(|| given.extract().ok())?
}

/// A column of results, with the inputs' leading dimensions and then `tail`.
pub fn column<'py, T: Element>(
    py: Python<'py>,
    values: &[T],
    leading: &[usize],
    tail: &[usize],
) -> Option<Any<'py>> {
    let shape = IxDyn(&[leading, tail].concat());
    Some(ArrayViewD::from_shape(shape, values).ok()?.to_pyarray(py).into_any())
}
