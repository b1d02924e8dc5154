"""Turning what callers have into the flat, contiguous arrays that the native half takes."""

from __future__ import annotations

import operator
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _native
from ._native import MAX_THREADS

Array = NDArray[Any]

INVALID_ID = 0xFFFFFFFF
"""The geometry id and primitive id of a miss."""

EVERY_BIT = 0xFFFFFFFF
_FLOATS = (np.dtype(np.float32), np.dtype(np.float64))
NO_FACES = np.empty((0, 3), np.uint32)
# The most contacts, clashes or pairs of faces that a call returns, unless it is given a limit.
DEFAULT_LIST_LIMIT = _native.DEFAULT_PAIR_LIMIT // 4


def unmasked(name: str, value: ArrayLike) -> Array:
    """A plain array. NumPy would drop a mask, and the values under it would pass for data."""
    if type(value) is np.ndarray:
        return value
    parts: Sequence[Any] = value if isinstance(value, list | tuple) else [value]
    if any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, parts))):
        if any(map(np.ma.is_masked, parts)):
            raise ValueError(f"{name} has masked values; leave those rows out, or fill them in")
    try:
        return np.asarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths") from None


def real(name: str, value: ArrayLike) -> Array:
    """An array of real numbers, as f32 if that loses nothing, and otherwise as f64."""
    array = unmasked(name, value)
    if array.dtype in _FLOATS:
        return array
    if array.dtype.kind not in "fiu":
        raise TypeError(f"{name} must hold real numbers, not {array.dtype.name}")
    fits = np.can_cast(array.dtype, np.float32)
    with np.errstate(over="ignore"):
        return array.astype(np.float32 if fits else np.float64)


def _check_width(name: str, array: Array, widths: tuple[int, ...], is_table: bool) -> Array:
    if array.shape == (0,):
        return array.reshape(0, widths[0])
    if array.ndim == 0 or array.shape[-1] not in widths or (is_table and array.ndim > 2):
        expected = " or ".join(f"({'n' if is_table else '...'}, {width})" for width in widths)
        raise ValueError(f"{name} must have the shape {expected}, not {array.shape}")
    return array


def rows(name: str, value: ArrayLike, *widths: int) -> Array:
    """Real numbers of the shape (..., width)."""
    return _check_width(name, real(name, value), widths, False)


def table(name: str, value: ArrayLike, *widths: int) -> Array:
    """Real numbers of the shape (n, width). A single row is a table of one."""
    return np.atleast_2d(_check_width(name, real(name, value), widths, True))


def fixed(name: str, value: ArrayLike, *shape: int) -> Array:
    """f64 numbers of exactly one shape."""
    array = real(name, value)
    if array.shape != shape:
        raise ValueError(f"{name} must have the shape {shape}, not {array.shape}")
    return array.astype(np.float64)


def unsigned(name: str, value: ArrayLike, width: int | None = None) -> Array:
    """Contiguous u32 from any integers; of the shape (n, width) if that is given."""
    array = unmasked(name, value)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold integers, not {array.dtype.name}")
    if array.size and array.dtype != np.uint32 and not 0 <= array.min() <= array.max() <= EVERY_BIT:
        worst = int(array.argmin() if array.min() < 0 else array.argmax())
        place = f", at {element(name, worst, array.shape)}" if array.ndim else ""
        raise ValueError(
            f"{name} holds {array.flat[worst]}; it must be from 0 to {EVERY_BIT}{place}"
        )
    if width is not None:
        array = np.atleast_2d(_check_width(name, array, (width,), True))
    return contiguous(array, np.uint32)


def element(name: str, index: int, shape: tuple[int, ...]) -> str:
    """How a message names an element of an array, from its flat index."""
    return f"{name}[{', '.join(map(str, np.unravel_index(index, shape)))}]" if shape else name


def spread(name: str, array: Array, shape: tuple[int, ...], tail: tuple[int, ...] = ()) -> Array:
    """A flat row of the shape `tail` for each element of `shape`, broadcast if need be."""
    if array.shape != shape + tail:
        try:
            array = np.broadcast_to(array, shape + tail)
        except ValueError:
            given = array.shape[: array.ndim - len(tail)]
            raise ValueError(
                f"{name} must be one, or one for each of {shape}, not {given}"
            ) from None
    return array.reshape(-1, *tail)


def bits(mask: int, name: str = "mask") -> int:
    """One mask."""
    array = unsigned(name, mask)
    if array.ndim:
        raise ValueError(f"{name} must be one integer, not an array of the shape {array.shape}")
    return int(array)


def one_integer(name: str, value: int) -> int:
    """A Python or NumPy integer."""
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be one integer, not {type(value).__name__}") from None


def count_of(name: str, value: int) -> int:
    """A count that fits the native half's u32. That half checks it against its own limit."""
    count = one_integer(name, value)
    if not 0 <= count <= EVERY_BIT:
        raise ValueError(f"{name} is {count}, which is {'negative' if count < 0 else 'too large'}")
    return count


def one_number(name: str, value: float) -> float:
    """An option that is the same for every input."""
    if type(value) is float or (type(value) is int and abs(value) <= EVERY_BIT):
        return float(value)
    array = real(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be one number, not an array of the shape {array.shape}")
    return float(array)


def limit_of(limit: int) -> int:
    """The most results to keep, as a number that the native half can hold."""
    if one_integer("limit", limit) < 0:
        raise ValueError(f"limit must not be negative, and is {limit}")
    return min(limit, 1 << 62)


def contiguous(array: Array, dtype: DTypeLike = np.float32) -> Array:
    """The array in the native half's form, with no copy if it is in that already."""
    if type(array) is np.ndarray and array.dtype == dtype:
        flags = array.flags
        if flags.c_contiguous and flags.aligned:
            return array
    with np.errstate(over="ignore"):
        return np.require(array, dtype, ["C", "A", "E"])


def native(array: Array) -> Array:
    """An f32 or f64 array in the native half's form."""
    return contiguous(array, array.dtype)


def shaped(columns: dict[str, Array], shape: tuple[int, ...], **tails: int) -> dict[str, Array]:
    """Flat columns with a query's leading dimensions. `tails` are the widths of the wider ones."""
    return {
        name: column.reshape((*shape, tails[name]) if name in tails else shape)
        for name, column in columns.items()
    }


def broadcast(**shapes: tuple[int, ...]) -> tuple[int, ...]:
    """The common shape of some named leading dimensions."""
    # NumPy takes longer to see this than a small query does.
    if len(different := {shape for shape in shapes.values() if shape}) <= 1:
        return different.pop() if different else ()
    try:
        return np.broadcast_shapes(*shapes.values())
    except ValueError:
        listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
        raise ValueError(f"the leading dimensions do not broadcast: {listed}") from None


def joined(dtype: DTypeLike = np.float32, /, **parts: Array) -> Array:
    """Arrays of the shape (..., k), broadcast and set side by side."""
    shape = broadcast(**{name: part.shape[:-1] for name, part in parts.items()})
    result = np.empty((*shape, sum(part.shape[-1] for part in parts.values())), dtype)
    start = 0
    for part in parts.values():
        with np.errstate(over="ignore"):
            result[..., start : start + part.shape[-1]] = part
        start += part.shape[-1]
    return result


def check_finite(name: str, array: Array) -> None:
    """Names the first bad row of a table."""
    if not np.isfinite(array).all():
        row = int(np.flatnonzero(~np.isfinite(array).all(axis=1))[0])
        raise ValueError(f"{name} {row}: it holds {array[row].tolist()}, which is not finite")


def threads(nthreads: int) -> int:
    """The number of threads. It is never 0, as rayon's global pool would not survive a fork."""
    count = one_integer("nthreads", nthreads)
    if not 0 <= count <= MAX_THREADS:
        raise ValueError(f"nthreads must be from 0 to {MAX_THREADS}, not {count}")
    if count := count or _native.threads_from_environment():
        return count
    affinity = getattr(os, "sched_getaffinity", None)
    return min(len(affinity(0)) if affinity else os.cpu_count() or 1, MAX_THREADS)
