"""Convex shapes, and the separating axis test."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, contiguous, fixed, table, threads, unsigned
from ._poses import Poses, one_pose


@dataclass(frozen=True, eq=False)
class Separation:
    """The axis on which two shapes overlap least, or one that parts them."""

    depth: float
    """How far the second must move along the normal to only touch; negative if they are apart."""
    normal: Array
    """The unit axis, from the first shape towards the second."""


class Convex:
    """A convex polyhedron from (n, 3) vertices and faces, which are polygons wound either way.

    An open or non-convex one raises a `ValueError` that says where. Vertices are f32, and f64
    poses keep their precision far from zero.
    """

    _pose: Sequence[float] = (0, 0, 0, 0, 0, 0, 1)

    def __init__(self, vertices: ArrayLike, faces: Iterable[ArrayLike]) -> None:
        polygons = [unsigned("faces", face) for face in faces]
        if any(polygon.ndim != 1 for polygon in polygons):
            raise ValueError("faces must have the shape (m, k), or be lists of indices")
        corners = contiguous(table("vertices", vertices, 3))
        self._native = _native.Convex(corners, [polygon.tolist() for polygon in polygons])

    @classmethod
    def cuboid(cls, half_extents: ArrayLike) -> Convex:
        """A box about the origin."""
        shape = cls.__new__(cls)
        shape._native = _native.Convex.cuboid(fixed("half_extents", half_extents, 3).tolist())
        return shape

    @classmethod
    def triangle(cls, vertices: ArrayLike) -> Convex:
        """A triangle from its (3, 3) vertices."""
        return cls(fixed("vertices", vertices, 3, 3), [[0, 1, 2], [2, 1, 0]])

    def with_pose(self, pose: ArrayLike) -> Convex:
        """The same shape at a rigid 4×4 matrix, a position, or a position and a quaternion."""
        shape = copy.copy(self)
        shape._pose = one_pose(pose)
        return shape

    @property
    def bounds(self) -> Array:
        """The corners of its box, rounded outwards, as a (6,) row for `overlapping_pairs`."""
        return self._native.bounds(self._pose)

    def separation(self, other: Convex) -> Separation:
        """The least penetration, or with a negative depth, a separating axis."""
        _natives([other])
        depth, normal = self._native.separation(other._native, (self._pose, other._pose))
        return Separation(depth, np.array(normal, np.float32))

    def contact(self, other: Convex) -> Separation | None:
        """The depth and direction of least penetration, or None. Touching counts."""
        separation = self.separation(other)
        return separation if separation.depth >= 0 else None


def _natives(shapes: Sequence[Convex]) -> list[_native.Convex]:
    if not all(isinstance(shape, Convex) for shape in shapes):
        raise TypeError("each shape must be a Convex")
    return [shape._native for shape in shapes]


def _arguments(
    shapes: Sequence[Convex], pairs: ArrayLike, poses: ArrayLike | None, nthreads: int
) -> tuple[list[_native.Convex], Array, Array, int]:
    natives = _natives(shapes)
    if poses is None:
        rows = np.array([shape._pose for shape in shapes], np.float64).reshape(-1, 7)
    else:
        rows = Poses("poses", poses).with_quaternions()
    return natives, rows, unsigned("pairs", pairs, 2), threads(nthreads)


def convex_separations(
    shapes: Sequence[Convex], pairs: ArrayLike, *, poses: ArrayLike | None = None, nthreads: int = 0
) -> dict[str, Array]:
    """The `depth` and `normal` of `Convex.separation` for each of (n, 2) pairs of indices.

    `poses`, one for each shape, replace their own.
    """
    depth, normal = _native.convex_separations(*_arguments(shapes, pairs, poses, nthreads))
    return {"depth": depth, "normal": normal.reshape(-1, 3)}


def convex_overlaps(
    shapes: Sequence[Convex], pairs: ArrayLike, *, poses: ArrayLike | None = None, nthreads: int = 0
) -> Array:
    """Whether each pair touches. For boxes it is several times faster than `convex_separations`.

    `poses` are as there.
    """
    return _native.convex_overlaps(*_arguments(shapes, pairs, poses, nthreads))
