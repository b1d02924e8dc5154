"""A query's inputs as Dask arrays, whose chunks hold whole rays, points or poses."""

from __future__ import annotations

import math
from typing import Any

import dask.array as da
from numpy.typing import ArrayLike

from ._arrays import broadcast, unmasked
from ._assembly import Assembly
from ._grid import Grid, lattice
from ._robot import Robot

# The inputs whose last axis holds one ray, point or pose. The others have one number for each.
_VECTORS = {
    "rays",
    "origins",
    "directions",
    "points",
    "query_points",
    "normals",
    "poses",
    "motions",
    "q",
    "q_from",
    "q_to",
}
POSITIONS = {"rays", "origins", "starts", "ends", "points", "query_points", "poses"}
_SHAPES = {"rays": "(..., 6) or (..., 8)", "poses": "(..., 4, 4), (..., 7) or (..., 3)"}


def _grid_points(grid: Grid) -> Any:
    """Each task makes its own. Rows along z stay whole, as they share their inside tests."""
    lazy: Any = da
    chunks = lazy.empty((*grid.shape, 3), chunks=("auto", "auto", -1, -1)).chunks
    x, y, z = (lazy.from_array(axis, (own,)) for axis, own in zip(grid.axes, chunks, strict=False))
    axes = x, "x", y, "y", z, "z"
    return lazy.blockwise(
        lattice, "xyzp", *axes, new_axes={"p": 3}, dtype=float, align_arrays=False
    )


def as_lazy(name: str, value: ArrayLike, body: object) -> Any:
    if isinstance(value, Grid):
        value = _grid_points(value)
    from_array: Any = da.from_array
    array: Any = value if isinstance(value, da.Array) else from_array(unmasked(name, value))
    if name not in _VECTORS:
        return array
    if array.ndim == 0:
        raise ValueError(f"{name} must have the shape {_SHAPES.get(name, '(..., 3)')}, not ()")
    depth = array.ndim - len(tail_of(name, array, body))
    return array.rechunk(dict.fromkeys(range(depth, array.ndim), -1))


def tail_of(name: str, array: Any, body: object) -> tuple[int, ...]:
    """The shape of what an input has for one ray, point, pose or configuration."""
    if name == "poses" and not isinstance(body, Robot):
        axes = (2 if array.shape[-2:] == (4, 4) else 1) + isinstance(body, Assembly)
        return tuple(array.shape[-axes:])
    return tuple(array.shape[-1:]) if name in _VECTORS else ()


def flattened(inputs: dict[str, ArrayLike | None], body: object) -> dict[str, ArrayLike | None]:
    """Inputs with one leading dimension, so that their chunks follow each other in C order."""
    arrays = {name: as_lazy(name, each, body) for name, each in inputs.items() if each is not None}
    tails = {name: tail_of(name, a, body) for name, a in arrays.items()}
    shapes = {name: a.shape[: a.ndim - len(tails[name])] for name, a in arrays.items()}
    if max(map(len, shapes.values())) == 1:
        return arrays
    shape = broadcast(**shapes)
    broadcast_to: Any = da.broadcast_to
    return {
        name: broadcast_to(a, shape + tails[name]).reshape(math.prod(shape), *tails[name])
        for name, a in arrays.items()
    }
