//! Checks that every query shares, and vectors that owe nothing to the library.

use lanecast::{Backend, Bulk, Error, ErrorKind};
use std::array::from_fn;
use std::fmt::Debug;

/// A batch gives these bits on each back end, with and without threads.
#[track_caller]
pub fn check_bulk<'a, T: Clone + Default + Send + Debug>(
    expected: &[T],
    bulk: impl Fn() -> Bulk<'a, T>,
) {
    // Printed floats differ whenever their bits do, signed zeros included.
    let print = |all: &[T]| all.iter().map(|x| format!("{x:?}")).collect::<Vec<_>>();
    let (expected, mut results) = (print(expected), Vec::new());
    for backend in Backend::available() {
        for threads in [1, 3] {
            bulk().backend(backend).threads(threads).collect(&mut results).unwrap();
            assert_eq!(results.len(), expected.len());
            for (i, (found, expected)) in print(&results).iter().zip(&expected).enumerate() {
                assert_eq!(found, expected, "input {i}, {backend}, {threads} threads");
                assert!(!found.contains("NaN"), "input {i}: {found}");
            }
        }
    }
}

#[track_caller]
pub fn refused<T: Debug>(result: Result<T, Error>, kind: ErrorKind, words: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}

pub type V = [f64; 3];

pub fn wide(v: [f32; 3]) -> V {
    v.map(f64::from)
}

/// `a + factor b`.
pub fn along(a: V, b: V, factor: f64) -> V {
    from_fn(|i| a[i] + factor * b[i])
}

pub fn sub(a: V, b: V) -> V {
    along(a, b, -1.0)
}

pub fn dot(a: V, b: V) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

pub fn cross(a: V, b: V) -> V {
    from_fn(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

pub fn length(v: V) -> f64 {
    dot(v, v).sqrt()
}
