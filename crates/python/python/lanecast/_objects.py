"""A scene's objects: adding and changing them, and building when a query comes."""

import operator
import os
import threading
import weakref
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    EVERY_BIT,
    ZERO,
    Array,
    bits,
    contiguous,
    fixed,
    origin_for,
    planes_about,
    recentred,
    restored,
    table,
    threads,
    unsigned,
)

WIDTHS = {"triangles": 3, "spheres": 4, "boxes": 6, "planes": 4}
NO_FACES = np.empty((0, 3), np.uint32)
# Far geometry this close to an origin that is in use shares it, and so shares one tree.
NEARBY = 4096.0


@dataclass(frozen=True, eq=False)
class Geometry:
    """Primitives, in f32 about an origin of their own."""

    kind: str
    native: _native.Geometry
    origin: Array
    # The corners around its points in the caller's frame; none for planes.
    corners: Array
    # The rows of f64 planes, which have no place of their own and are recentred on the scene's.
    terms: Array | None = None


@dataclass(frozen=True, eq=False)
class Object:
    """A geometry, placed in the caller's frame."""

    geometry: Geometry
    matrix: Array = field(default_factory=lambda: np.eye(4))
    mask: int = EVERY_BIT


def make_geometry(kind: str, numbers: Array, faces: Array, origin: Array) -> Geometry:
    """From f32 numbers that are already about `origin`."""
    native = _native.Geometry(kind, numbers, faces)
    return Geometry(kind, native, origin, _corners(kind, numbers) + origin)


def make_planes(terms: Array, origin: Array) -> Geometry:
    """From f64 rows in the caller's frame."""
    numbers = contiguous(planes_about(terms, origin))
    return replace(make_geometry("planes", numbers, NO_FACES, origin), terms=terms)


def _origin_of_feet(terms: Array) -> Array:
    normals = terms[:, :3]
    with np.errstate(all="ignore"):
        return origin_for(normals * (-terms[:, 3] / (normals**2).sum(axis=1))[:, None])


def _points(kind: str, numbers: Array) -> Array:
    return (
        numbers.reshape(-1, 3)
        if kind == "boxes"
        else numbers[: 0 if kind == "planes" else None, :3]
    )


def _corners(kind: str, numbers: Array) -> Array:
    points = _points(kind, numbers)
    if not len(points):
        return np.empty((0, 3))
    ends = [(points[:, i].min(), points[:, i].max()) for i in range(3)]
    return np.array(np.meshgrid(*ends), np.float64).reshape(3, -1).T


def checked_matrix(transform: ArrayLike) -> Array:
    """A copy of an invertible affine matrix."""
    # Adding zero turns -0.0 into 0.0, so that equal matrices give equal bits.
    matrix = fixed("transform", transform, 4, 4) + 0.0
    _native.check_transform(contiguous(matrix.T).tolist())
    return matrix


_every_scene: "weakref.WeakSet[Objects]" = weakref.WeakSet()


def _unlock_after_fork() -> None:
    for scene in _every_scene:
        if not scene._lock.acquire(blocking=False):
            # The thread that was changing or building it is not in this process.
            scene._start_again()
        scene._lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


class Objects:
    """The half of `Scene` that holds its objects."""

    def __init__(
        self,
        nthreads: int = 0,
        *,
        quality: str = "balanced",
        backend: str = "auto",
        origin: ArrayLike | None = None,
    ) -> None:
        threads(nthreads)
        self._nthreads, self._quality, self._backend = nthreads, quality, backend
        self._origin = None if origin is None else fixed("origin", origin, 3)
        if self._origin is not None and not np.isfinite(self._origin).all():
            raise ValueError(f"the origin {self._origin.tolist()} is not finite")
        self._shared_origin = ZERO if self._origin is None else self._origin
        self._objects: list[Object | None] = []
        self._lock = threading.Lock()
        self._start_again()
        _every_scene.add(self)

    def _start_again(self) -> None:
        self._builder = _native.Builder(self._quality, self._backend)
        self._built: tuple[_native.Scene, Array] | None = None
        # The builder has had this many objects, and has yet to hear where these are.
        self._handed_over = 0
        self._moved: set[int] = set()

    def add_triangles(self, vertices: ArrayLike, faces: ArrayLike) -> int:
        """Adds a mesh of (n, 3) vertices and (m, 3) indices, and returns its id."""
        return self._add("triangles", table("vertices", vertices, 3), unsigned("faces", faces, 3))

    def add_spheres(self, spheres: ArrayLike) -> int:
        """Adds (n, 4) rows of x, y, z and radius as one object, and returns its id."""
        return self._add("spheres", table("spheres", spheres, 4), NO_FACES)

    def add_boxes(self, boxes: ArrayLike) -> int:
        """Adds (n, 6) rows of a lowest and a highest corner as one object, and returns its id."""
        return self._add("boxes", table("boxes", boxes, 6), NO_FACES)

    def add_planes(self, planes: ArrayLike) -> int:
        """Adds (n, 4) rows of the terms of n·x + d = 0 as one object, and returns its id."""
        return self._add("planes", table("planes", planes, 4), NO_FACES)

    def add_instance(self, geometry_id: int, transform: ArrayLike) -> int:
        """Places an object's geometry once more, and returns the new object's id.

        The 4×4 `transform` acts on the geometry as it was given, whatever that object's own.
        """
        return self._append(Object(self._get(geometry_id).geometry, checked_matrix(transform)))

    def set_transform(self, geometry_id: int, transform: ArrayLike) -> None:
        """Replaces an object's invertible 4×4 matrix, whose last column is the translation."""
        self._change(geometry_id, matrix=checked_matrix(transform))

    def set_mask(self, geometry_id: int, mask: int) -> None:
        """Sets an object's 32 mask bits. A ray sees it only if their masks share a bit."""
        self._change(geometry_id, mask=bits(mask))

    def set_vertices(self, geometry_id: int, vertices: ArrayLike) -> None:
        """Gives one object's mesh new positions. Its tree is refitted, not rebuilt."""
        with self._lock:
            old = self._get(geometry_id)
            origin = old.geometry.origin
            numbers = recentred(table("vertices", vertices, 3), origin)
            self._hand_over()
            native = self._builder.set_vertices(geometry_id, numbers)
            geometry = Geometry(
                "triangles", native, origin, _corners("triangles", numbers) + origin
            )
            self._objects[geometry_id], self._built = replace(old, geometry=geometry), None

    def remove(self, geometry_id: int) -> None:
        """Removes an object. Its id is never used again, and its instances stay."""
        with self._lock:
            self._get(geometry_id)
            if geometry_id < self._handed_over:
                self._builder.remove(geometry_id)
            self._objects[geometry_id], self._built = None, None

    @property
    def geometry_ids(self) -> list[int]:
        """The ids of the objects, in order."""
        return [i for i, entry in enumerate(self._objects) if entry is not None]

    @property
    def origin(self) -> Array:
        """What is taken from positions before they are rounded to f32.

        Unless it was given, it is chosen at the first query, and is zero for data near zero.
        """
        with self._lock:
            return self._settle_origin().copy()

    @property
    def bounds(self) -> Array | None:
        """The (2, 3) corners of a box around all objects but planes, or None."""
        scene, origin = self._build()
        bounds = scene.bounds()
        return None if bounds is None else restored(np.array(bounds, np.float32), origin)

    @property
    def backend(self) -> str:
        """The instructions that queries run on: "avx2", "portable" or "scalar"."""
        return self._build()[0].backend()

    def build(self) -> None:
        """Builds the trees now. Otherwise the first query after a change does."""
        self._build()

    def _geometry(self, kind: str, numbers: Array, faces: Array) -> Geometry:
        if kind == "planes" and numbers.dtype != np.float32:
            return make_planes(numbers.copy(), _origin_of_feet(numbers))
        origin = ZERO
        if numbers.dtype != np.float32:
            origin = origin_for(_points(kind, numbers))
        if origin.any() and self._shared_origin.any() and self._is_nearby(origin):
            origin = self._shared_origin
        geometry = make_geometry(kind, recentred(numbers, origin, WIDTHS[kind] // 3), faces, origin)
        if not self._shared_origin.any():
            self._shared_origin = origin
        return geometry

    def _is_nearby(self, origin: Array) -> bool:
        return bool(np.abs(origin - self._shared_origin).max() <= NEARBY)

    def _add(self, kind: str, numbers: Array, faces: Array) -> int:
        return self._append(Object(self._geometry(kind, numbers, faces)))

    def _append(self, entry: Object) -> int:
        with self._lock:
            self._objects.append(entry)
            self._built = None
            return len(self._objects) - 1

    def _get(self, geometry_id: int) -> Object:
        index = operator.index(geometry_id)
        entry = self._objects[index] if 0 <= index < len(self._objects) else None
        if entry is None:
            raise ValueError(f"no object has the id {index}")
        return entry

    def _change(self, geometry_id: int, **changes: Any) -> None:
        with self._lock:
            self._objects[geometry_id] = replace(self._get(geometry_id), **changes)
            self._moved.add(int(geometry_id))
            self._built = None

    def _settle_origin(self) -> Array:
        """f32 data that has not been moved is taken exactly as it is, however far it lies."""
        if self._origin is None:
            placed = [e for e in self._objects if e is not None and len(e.geometry.corners)]
            if not placed:
                # Planes alone settle nothing, as they do not say where the rest will be.
                return next((e.geometry.origin for e in self._objects if e is not None), ZERO)
            self._origin = ZERO
            if any(e.geometry.origin.any() or e.matrix[:3, 3].any() for e in placed):
                corners = [
                    e.geometry.corners @ e.matrix[:3, :3].T + e.matrix[:3, 3] for e in placed
                ]
                origin = origin_for(np.concatenate(corners))
                is_shared = origin.any() and self._shared_origin.any() and self._is_nearby(origin)
                self._origin = self._shared_origin if is_shared else origin
        return self._origin

    def _hand_over(self) -> None:
        try:
            for entry in self._objects[self._handed_over :]:
                if entry is None:
                    # The id of an object that is gone stays used.
                    self._builder.remove(self._builder.add(_NOTHING))
                else:
                    self._moved.add(self._builder.add(entry.geometry.native))
                self._handed_over += 1
        except BaseException:
            # Ctrl-C between adding and counting would shift every later id.
            self._start_again()
            raise

    def _recentre_planes(self, origin: Array) -> None:
        """A normal that is rounded to f32 keeps its plane in place only near the plane's origin."""
        for index in list(self._moved):
            entry = self._objects[index]
            if entry is not None and entry.geometry.terms is not None:
                local = np.linalg.solve(entry.matrix[:3, :3], origin - entry.matrix[:3, 3])
                if np.abs(local - entry.geometry.origin).max() > NEARBY:
                    planes = make_planes(entry.geometry.terms, local)
                    self._start_again()
                    self._objects[index] = replace(entry, geometry=planes)
        self._hand_over()

    def _build(self) -> tuple[_native.Scene, Array]:
        """The current native scene, which never changes, and its origin."""
        with self._lock:
            if self._built is None:
                self._hand_over()
                origin = self._settle_origin()
                self._recentre_planes(origin)
                for index in self._moved:
                    if (entry := self._objects[index]) is not None:
                        matrix = entry.matrix.copy()
                        matrix[:3, 3] += matrix[:3, :3] @ entry.geometry.origin - origin
                        self._builder.place(index, matrix.T.tolist(), entry.mask)
                if self._origin is not None:
                    self._moved.clear()
                self._built = self._builder.build(threads(self._nthreads)), origin
            return self._built


_NOTHING = _native.Geometry("planes", np.empty((0, 4), np.float32), NO_FACES)
