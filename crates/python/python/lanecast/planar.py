"""Queries in two dimensions, with x to the right and y up. Coordinates are f32."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, contiguous, count_of, fixed, joined, real, rows, table, threads
from ._native import EmptyRectangleError, StartsOutsideError, ZeroDirectionError

__all__ = [
    "EmptyRectangleError",
    "Perimeter",
    "StartsOutsideError",
    "ZeroDirectionError",
    "perimeter_points",
    "ray_rectangle",
]

_EDGES = ["left", "right", "bottom", "top"]
_SIDES = np.array(["", *_EDGES, "bottom_left", "bottom_right", "top_left", "top_right"])


def ray_rectangle(
    origins: ArrayLike,
    directions: ArrayLike | None,
    rectangle: ArrayLike,
    *,
    angles: ArrayLike | None = None,
    strict: bool = False,
    nthreads: int = 0,
) -> dict[str, Array]:
    """Where each ray first meets the border of (x_min, y_min, x_max, y_max).

    `origins` and `directions` are (..., 2) and broadcast. With `directions=None`, give `angles` in
    radians from +x. With `strict`, each ray must start inside, and its exit is returned.

    Returns `t`, `point`, `side` ("left", "top_right" and so on) and `inside`, which says that the
    ray came from there. A miss has inf, NaN, "" and False.
    """
    starts = rows("origins", origins, 2)
    if directions is not None and angles is None:
        rays = joined(origins=starts, directions=rows("directions", directions, 2))
    elif angles is not None and directions is None:
        rays = joined(origins=starts, angles=real("angles", angles)[..., None], spare=np.zeros(1))
    else:
        raise TypeError("give either directions or angles")
    corners, shape = fixed("rectangle", rectangle, 4).reshape(2, 2).tolist(), rays.shape[:-1]
    hits = _native.ray_rectangle(rays, angles is not None, corners, strict, threads(nthreads))
    return {
        "t": hits["t"].reshape(shape),
        "point": hits["point"].reshape(*shape, 2),
        "side": _SIDES[hits["side"]].reshape(shape),
        "inside": hits["inside"].reshape(shape),
    }


class Perimeter:
    """The closed path through (n, 2) vertices, which a point goes round once in each `period`.

    It moves at constant speed, or with `equal_time` for each edge. Times wrap both ways.
    """

    def __init__(
        self, polygon: ArrayLike, *, equal_time: bool = False, period: float = 1.0
    ) -> None:
        path = _native.Perimeter(contiguous(table("polygon", polygon, 2)))
        self._native = path.timed(equal_time, period)

    @classmethod
    def rectangle(
        cls,
        x: float,
        y: float,
        width: float,
        height: float,
        *,
        equal_time: bool = False,
        period: float = 1.0,
    ) -> Perimeter:
        """A rectangle, counter-clockwise from (x, y)."""
        return cls._of(_native.Perimeter.rectangle(x, y, width, height).timed(equal_time, period))

    @classmethod
    def regular(
        cls, sides: int, center: ArrayLike = (0, 0), radius: float = 1.0, *, period: float = 1.0
    ) -> Perimeter:
        """A regular polygon, counter-clockwise from the vertex along +x from its centre."""
        count, middle = count_of("sides", sides), fixed("center", center, 2).tolist()
        path = _native.Perimeter.regular(count, middle, radius)
        return cls._of(path.timed(False, period))

    @property
    def length(self) -> float:
        """The length of the path."""
        return self._native.length()

    def at(self, t: ArrayLike, *, nthreads: int = 0) -> dict[str, Array]:
        """The `point`, `edge` index and unit `direction` at each time."""
        times = contiguous(real("t", t), np.float64)
        found = self._native.positions(times.ravel(), threads(nthreads))
        return {
            "point": found["point"].reshape(*times.shape, 2),
            "edge": found["edge"].reshape(times.shape),
            "direction": found["direction"].reshape(*times.shape, 2),
        }

    def time_of(self, points: ArrayLike, *, nthreads: int = 0) -> Array:
        """The first time at which the path is at, or nearest to, each of (..., 2) points."""
        array = contiguous(rows("points", points, 2))
        return self._native.times_of(array, threads(nthreads)).reshape(array.shape[:-1])

    @classmethod
    def _of(cls, native: _native.Perimeter) -> Perimeter:
        perimeter = cls.__new__(cls)
        perimeter._native = native
        return perimeter


def perimeter_points(
    polygon: ArrayLike, t: ArrayLike, *, equal_time: bool = False, period: float = 1.0
) -> Array:
    """The (..., 2) points of a `Perimeter` at each time."""
    return Perimeter(polygon, equal_time=equal_time, period=period).at(t)["point"]
