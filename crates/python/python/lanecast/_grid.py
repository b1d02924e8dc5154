"""`Grid`: a lattice of points that is never stored."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _native
from ._arrays import Array, real, unsigned


def lattice(*axes: Array) -> Array:
    """Each combination of the coordinates, in a last axis."""
    return np.stack(np.meshgrid(*axes, indexing="ij", copy=False), -1)


@dataclass(frozen=True, init=False)
class Grid:
    """Points from `low` to `high`, both included, for any query on points. Results have its shape.

    `shape` is the number of points along x, y and z, or one number for all. Point `[i, j, k]` is at
    the coordinates that `np.linspace` gives. `np.asarray(grid)` makes them all, as (*shape, 3).

    >>> Grid([0, 0, 0], [1, 1, 2], (2, 2, 3)).axes[2].tolist()
    [0.0, 1.0, 2.0]
    """

    low: tuple[float, ...]
    high: tuple[float, ...]
    shape: tuple[int, ...]

    def __init__(self, low: ArrayLike, high: ArrayLike, shape: ArrayLike) -> None:
        given = {
            "low": real("low", low),
            "high": real("high", high),
            "shape": unsigned("shape", shape),
        }
        for name, array in given.items():
            if array.shape not in ((), (3,)):
                raise ValueError(
                    f"{name} must be one number or three, not of the shape {array.shape}"
                )
            object.__setattr__(self, name, tuple(np.broadcast_to(array, 3).tolist()))
        self._native()

    @property
    def axes(self) -> tuple[Array, ...]:
        """The x, y and z coordinates of its points."""
        return tuple(map(self._native().axis, range(3)))

    def __array__(self, dtype: DTypeLike | None = None, copy: Any = None) -> Array:
        return np.asarray(lattice(*self.axes), dtype)

    def _native(self) -> _native.Grid:
        return _native.Grid(self.low, self.high, self.shape)
