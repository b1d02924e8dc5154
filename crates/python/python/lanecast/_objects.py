"""A scene's objects: adding and changing them, and building when a query comes."""

from __future__ import annotations

import operator
import os
import threading
import warnings
import weakref
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    ZERO,
    Array,
    bits,
    fixed,
    origin_for,
    recentred,
    restored,
    table,
    threads,
    unsigned,
)
from ._geometry import (
    NO_FACES,
    WIDTHS,
    Geometry,
    Object,
    checked_matrix,
    corners_of,
    described,
    make_geometry,
    make_planes,
    origin_among,
    origin_of_feet,
    used_vertices,
    without_models,
)
from ._keywords import either

# Far geometry this close to an origin that is in use shares it, and so shares one tree.
NEARBY = 4096.0

_every_scene: weakref.WeakSet[Objects] = weakref.WeakSet()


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
        self._is_origin_given = origin is not None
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

    def add_triangles(
        self,
        vertices: ArrayLike | None = None,
        faces: ArrayLike | None = None,
        *,
        vertex_positions: ArrayLike | None = None,
        triangle_indices: ArrayLike | None = None,
    ) -> int:
        """Adds a mesh of (n, 3) vertices and (m, 3) indices, and returns its id.

        `vertex_positions` and `triangle_indices` are Open3D's names for the two.
        """
        points = table("vertices", either(vertices=vertices, vertex_positions=vertex_positions), 3)
        indices = unsigned("faces", either(faces=faces, triangle_indices=triangle_indices), 3)
        return self._add("triangles", points, indices)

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
        """Gives one object's mesh new positions.

        Its tree is refitted, not rebuilt, unless it has moved so far that it needs another origin.
        """
        with self._lock:
            old, numbers = self._get(geometry_id), table("vertices", vertices, 3)
            origin, used = old.geometry.origin, old.geometry.used
            self._hand_over()
            local = recentred(numbers, origin)
            native = self._builder.set_vertices(geometry_id, local)
            geometry = described("triangles", native, local, used, origin)
            if origin_for(geometry.corners - origin).any() or self._is_origin_given:
                better = self._origin_of("triangles", numbers, used)
                if not np.array_equal(better, origin):
                    self._start_again()
                    faces = native.arrays()[1].reshape(-1, 3)
                    geometry = make_geometry("triangles", recentred(numbers, better), faces, better)
                    self._use_origin(better)
                    self._origin = self._origin if self._is_origin_given else None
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

        Unless it was given, it is zero for data near zero, and follows data that moves far away.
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
        """The name of the back end that queries run on, such as "avx2". It is never "auto"."""
        return self._build()[0].backend()

    def build(self) -> None:
        """Builds the trees now. Otherwise the first query after a change does."""
        self._build()

    def _geometry(self, kind: str, numbers: Array, faces: Array) -> Geometry:
        if kind == "planes" and (numbers.dtype != np.float32 or self._is_origin_given):
            return make_planes(numbers.astype(np.float64), origin_of_feet(numbers))
        used = used_vertices(len(numbers), faces) if kind == "triangles" else None
        origin = self._origin_of(kind, numbers, used)
        local = recentred(numbers, origin, WIDTHS[kind] // 3)
        geometry = described(kind, _native.Geometry(kind, local, faces), local, used, origin)
        self._use_origin(origin)
        return geometry

    def _origin_of(self, kind: str, numbers: Array, used: Array | None) -> Array:
        """The origin for a geometry. f32 is taken as it is, unless the scene was given one."""
        if numbers.dtype == np.float32 and not self._is_origin_given:
            return ZERO
        corners = corners_of(kind, numbers, used)
        own = ZERO if numbers.dtype == np.float32 else origin_for(corners)
        return self._origin_in_place_of(own, corners)

    def _origin_in_place_of(self, own: Array, corners: Array) -> Array:
        """The origin for a geometry that has these corners, and would by itself pick `own`.

        A given origin is used unless it would cost precision, as for a model that is made at zero.
        """
        if self._is_origin_given and self._origin is not None and len(corners):
            if np.abs(corners - self._origin).max() <= 2 * np.abs(corners - own).max():
                return self._origin
        return self._nearby_or(own)

    def _nearby_or(self, origin: Array) -> Array:
        """The shared origin, if it is close enough to stand in for this one."""
        shared = self._shared_origin
        is_nearby = origin.any() and shared.any() and np.abs(origin - shared).max() <= NEARBY
        return shared if is_nearby else origin

    def _use_origin(self, origin: Array) -> None:
        """The first origin that is not zero becomes the shared one."""
        if not self._shared_origin.any():
            self._shared_origin = origin

    def _add(self, kind: str, numbers: Array, faces: Array) -> int:
        return self._append(Object(self._geometry(kind, numbers, faces)))

    def _append(self, entry: Object) -> int:
        with self._lock:
            self._objects.append(self._about_given_origin(entry))
            self._built = None
            return len(self._objects) - 1

    def _about_given_origin(self, entry: Object) -> Object:
        """Planes have no place of their own, so they take that of a given origin."""
        terms = entry.geometry.terms
        if terms is None or not self._is_origin_given or self._origin is None:
            return entry
        return replace(entry, geometry=make_planes(terms, entry.local(self._origin)))

    def _get(self, geometry_id: int) -> Object:
        index = operator.index(geometry_id)
        entry = self._objects[index] if 0 <= index < len(self._objects) else None
        if entry is None:
            raise ValueError(f"no object has the id {index}")
        return entry

    def _change(self, geometry_id: int, **changes: Any) -> None:
        with self._lock:
            entry = replace(self._get(geometry_id), **changes)
            is_new = geometry_id >= self._handed_over
            self._objects[geometry_id] = self._about_given_origin(entry) if is_new else entry
            self._moved.add(int(geometry_id))
            self._built = None

    def _settle_origin(self) -> Array:
        """The origin stays from one build to the next, unless a change would be blurred by it."""
        old = self._origin
        if old is not None and (self._is_origin_given or not self._blurred(old)):
            return old
        placed = [e for e in self._objects if e is not None and len(e.geometry.corners)]
        if not placed:
            # Planes alone settle nothing, as they do not say where the rest will be.
            return next((e.geometry.origin for e in self._objects if e is not None), ZERO)
        self._origin = self._nearby_or(origin_among(placed))
        if old is not None and not np.array_equal(old, self._origin):
            self._start_again()
        return self._origin

    def _blurred(self, origin: Array) -> list[int]:
        """The ids of the new and changed objects that are too far from an origin."""
        changed = [*self._moved, *range(self._handed_over, len(self._objects))]
        ids = [i for i in changed if (e := self._objects[i]) is not None and e.is_blurred(origin)]
        if ids:
            kept = set(without_models([e for e in self._objects if e is not None]))
            ids = [i for i in ids if self._objects[i] in kept]
        return ids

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
                local = entry.local(origin)
                if np.abs(local - entry.geometry.origin).max() > NEARBY:
                    planes = make_planes(entry.geometry.terms, local)
                    self._start_again()
                    self._objects[index] = replace(entry, geometry=planes)
        self._hand_over()

    def _build(self) -> tuple[_native.Scene, Array]:
        """The current native scene, which never changes, and its origin."""
        with self._lock:
            if self._built is None:
                origin = self._settle_origin()
                if blurred := self._blurred(origin):
                    warnings.warn(
                        f"object {min(blurred)} is so far from the scene's origin "
                        f"{origin.tolist()} that f32 blurs it; give distant parts their own scenes",
                        RuntimeWarning,
                        stacklevel=3,
                    )
                self._hand_over()
                self._recentre_planes(origin)
                for index in self._moved:
                    if (entry := self._objects[index]) is not None:
                        matrix = entry.matrix.copy()
                        matrix[:3, 3] = entry.offset(origin)
                        self._builder.place(index, matrix.T.tolist(), entry.mask)
                if self._origin is not None:
                    self._moved.clear()
                self._built = self._builder.build(threads(self._nthreads)), origin
            return self._built


_NOTHING = _native.Geometry("planes", np.empty((0, 4), np.float32), NO_FACES)
