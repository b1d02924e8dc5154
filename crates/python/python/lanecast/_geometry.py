"""`Geometry`: primitives that any number of objects and scenes can share."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import (
    DEFAULT_LIST_LIMIT,
    NO_FACES,
    Array,
    limit_of,
    native,
    real,
    table,
    threads,
    unsigned,
)
from ._native import Geometry as NativeGeometry


class Geometry:
    """Primitives of one kind, a convex hull or a height field. It never changes.

    `Scene.add_instances` places it, and it is the body of `Scene.test_collisions` and the like.

    It keeps its tree for as long as it is held, so placing it again costs little. It pickles.
    """

    _native: NativeGeometry

    def __init__(self, *arguments: object) -> None:
        raise TypeError(
            "make a Geometry with Geometry.triangles, spheres, boxes, capsules, cylinders, hull, "
            "planes or height_field"
        )

    @classmethod
    def triangles(cls, vertices: ArrayLike, faces: ArrayLike) -> Geometry:
        """A mesh of (n, 3) vertices and (m, 3) indices."""
        return cls._of("triangles", table("vertices", vertices, 3), unsigned("faces", faces, 3))

    @classmethod
    def spheres(cls, spheres: ArrayLike) -> Geometry:
        """From (n, 4) rows of x, y, z and radius."""
        return cls._of("spheres", table("spheres", spheres, 4), NO_FACES)

    @classmethod
    def boxes(cls, boxes: ArrayLike) -> Geometry:
        """From (n, 6) rows of a lowest and a highest corner."""
        return cls._of("boxes", table("boxes", boxes, 6), NO_FACES)

    @classmethod
    def capsules(cls, capsules: ArrayLike) -> Geometry:
        """From (n, 7) rows of the two ends of a segment, and then the radius around it."""
        return cls._of("capsules", table("capsules", capsules, 7), NO_FACES)

    @classmethod
    def cylinders(cls, cylinders: ArrayLike) -> Geometry:
        """From (n, 7) rows of the centres of the two caps, which must differ, and the radius."""
        return cls._of("cylinders", table("cylinders", cylinders, 7), NO_FACES)

    @classmethod
    def hull(cls, points: ArrayLike) -> Geometry:
        """The convex hull of any (n, 3) points. It may be flat, a segment or a point.

        To a placed body it is one solid, whose primitive id is 0. Every other query sees the
        triangles of its surface.
        """
        return cls._of("hull", table("points", points, 3), NO_FACES)

    @classmethod
    def planes(cls, planes: ArrayLike) -> Geometry:
        """From (n, 4) rows of the terms of n·x + d = 0."""
        return cls._of("planes", table("planes", planes, 4), NO_FACES)

    @classmethod
    def height_field(cls, heights: ArrayLike, spacing: ArrayLike) -> Geometry:
        """Terrain, from (rows, columns) heights, and one spacing or (dx, dy).

        Sample [i, j] is at x = j·dx, y = i·dy, with z up. Each cell is two triangles, split from
        [i, j] to [i + 1, j + 1], and every query answers as for that mesh. Their primitive ids are
        2·(i·(columns - 1) + j) and the next. One with a NaN or masked corner is a hole.
        """
        if isinstance(heights, np.ma.MaskedArray):
            heights = np.where(np.ma.getmaskarray(heights), np.nan, real("heights", heights.data))
        grid, steps = real("heights", heights), real("spacing", spacing)
        if grid.ndim != 2:
            raise ValueError(f"heights must have the shape (rows, columns), not {grid.shape}")
        if steps.shape not in ((), (2,)):
            raise ValueError(
                f"spacing must be one number or (dx, dy), not of the shape {steps.shape}"
            )
        both = np.broadcast_to(steps, 2).tolist()
        return cls._around(NativeGeometry.height_field(native(grid), both))

    def build_tree(self, quality: str = "balanced", *, nthreads: int = 0) -> None:
        """Builds its tree now, so that the first scene to place it need not.

        The tree serves scenes of up to this `quality`: "fast", "balanced" or "best".
        """
        self._native.build_tree(quality, threads(nthreads))

    def self_intersections(self, *, limit: int = DEFAULT_LIST_LIMIT, nthreads: int = 0) -> Array:
        """The sorted (n, 2) pairs of a mesh's faces that pass through or lie on each other.

        Two faces may share a vertex or an edge. Vertices at one position are one, so the mesh need
        not be welded. More than `limit` pairs raise `ValueError`.
        """
        pairs = _native.self_intersections(self._native, limit_of(limit), threads(nthreads))
        return pairs.reshape(-1, 2)

    def __repr__(self) -> str:
        count, kind = len(self._native), self._native.kind()
        is_surface = kind in ("hull", "height_field")
        content = (
            f"a {kind.replace('_', ' ')} with {count} faces" if is_surface else f"{count} {kind}"
        )
        return f"<lanecast.Geometry of {content}>"

    def __getstate__(self) -> dict[str, Any]:
        return _stored.save_geometry(self._native)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._native = _stored.restore_geometry(state)

    @classmethod
    def _of(cls, kind: str, numbers: Array, faces: Array) -> Geometry:
        return cls._around(NativeGeometry(kind, native(numbers), faces))

    @classmethod
    def _around(cls, wrapped: NativeGeometry) -> Geometry:
        geometry = cls.__new__(cls)
        geometry._native = wrapped
        return geometry
