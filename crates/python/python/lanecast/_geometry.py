"""`Geometry`: primitives that any number of objects and scenes can share."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import DEFAULT_LIST_LIMIT, NO_FACES, Array, limit_of, native, table, threads, unsigned
from ._native import Geometry as NativeGeometry


class Geometry:
    """Primitives of one kind, or a convex hull. It never changes.

    `Scene.add_instances` places it, and it is the body of `Scene.test_collisions` and the like.

    It keeps its tree for as long as it is held, so placing it again costs little. It pickles.
    """

    _native: NativeGeometry

    def __init__(self, *arguments: object) -> None:
        raise TypeError(
            "make a Geometry with Geometry.triangles, spheres, boxes, capsules, cylinders, hull "
            "or planes"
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
        content = f"a hull with {count} faces" if kind == "hull" else f"{count} {kind}"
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
