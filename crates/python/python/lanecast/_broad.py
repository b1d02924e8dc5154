"""Overlapping pairs and frustum culling.

Volumes are (n, 6) boxes, as the lowest corner and then the highest, or (n, 4) spheres, as the
centre and then the radius.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import EVERY_BIT, Array, bits, fixed, limit_of, native, table, threads, unsigned
from ._native import DEFAULT_PAIR_LIMIT
from ._poses import one_pose

OUTSIDE, INTERSECTING, INSIDE = 0, 1, 2


def _volumes(name: str, volumes: ArrayLike) -> Array:
    return native(table(name, volumes, 6, 4))


def overlapping_pairs(
    boxes: ArrayLike,
    other: ArrayLike | None = None,
    *,
    limit: int = DEFAULT_PAIR_LIMIT,
    nthreads: int = 0,
) -> Array:
    """The sorted (n, 2) indices of the volumes that overlap or touch.

    Volumes are (n, 6) boxes or (n, 4) spheres. With `other`, a pair is an index into each set.
    More than `limit` pairs raise `ValueError`.
    """
    first = _volumes("boxes", boxes)
    second = None if other is None else _volumes("other", other)
    pairs = _native.overlapping_pairs(first, second, limit_of(limit), threads(nthreads))
    return pairs.reshape(-1, 2)


class Frustum:
    """What a camera sees: the space in front of (6, 4) planes n·x + d = 0.

    A visible volume is never culled. With `exact`, those that pass every plane but lie beyond an
    edge or corner are culled too.
    """

    def __init__(self, planes: ArrayLike, *, exact: bool = False) -> None:
        self._start(_native.Frustum(fixed("planes", planes, 6, 4).tolist()), exact)

    @classmethod
    def perspective(
        cls,
        pose: ArrayLike,
        fov_degrees: float,
        aspect: float,
        near: float,
        far: float = math.inf,
        *,
        exact: bool = False,
    ) -> Frustum:
        """The view from a pose such as `look_at` gives, with a vertical field of view."""
        view = _native.Frustum.perspective(one_pose(pose), fov_degrees, aspect, near, far)
        return cls.__new__(cls)._start(view, exact)

    @classmethod
    def orthographic(
        cls,
        pose: ArrayLike,
        width: float,
        height: float,
        near: float,
        far: float = math.inf,
        *,
        exact: bool = False,
    ) -> Frustum:
        """The parallel view from a pose."""
        view = _native.Frustum.orthographic(one_pose(pose), (width, height), near, far)
        return cls.__new__(cls)._start(view, exact)

    @classmethod
    def from_matrix(cls, matrix: ArrayLike, depth: str, *, exact: bool = False) -> Frustum:
        """The view of a 4×4 view-projection matrix that acts on column vectors.

        `depth` is "minus_one_to_one" (OpenGL), "zero_to_one" (Direct3D, wgpu) or "one_to_zero".
        """
        view = _native.Frustum.from_matrix(fixed("matrix", matrix, 4, 4).T.tolist(), depth)
        return cls.__new__(cls)._start(view, exact)

    def cull(self, volumes: ArrayLike, *, nthreads: int = 0) -> Array:
        """The sorted indices of the visible (n, 6) boxes or (n, 4) spheres."""
        return cull([self], volumes, nthreads=nthreads)[0]

    def classify(self, volumes: ArrayLike, *, nthreads: int = 0) -> Array:
        """`OUTSIDE`, `INTERSECTING` or `INSIDE` for each volume."""
        return _cull([self], volumes, True, nthreads)[0]

    def _start(self, view: _native.Frustum, exact: bool) -> Frustum:
        self._view = view.exact() if exact else view
        return self


def native_frusta(frusta: Sequence[Frustum]) -> list[_native.Frustum]:
    if not all(isinstance(frustum, Frustum) for frustum in frusta):
        raise TypeError("each frustum must be a Frustum")
    return [frustum._view for frustum in frusta]


def _cull(
    frusta: Sequence[Frustum], volumes: ArrayLike, classify: bool, nthreads: int
) -> list[Array]:
    array = _volumes("volumes", volumes)
    return _native.cull(native_frusta(frusta), array, classify, threads(nthreads))


def cull(frusta: Sequence[Frustum], volumes: ArrayLike, *, nthreads: int = 0) -> list[Array]:
    """`Frustum.cull` for several frusta, such as shadow cascades, in one pass."""
    return _cull(frusta, volumes, False, nthreads)


class BroadPhase:
    """Boxes and spheres that stay from frame to frame, under the caller's u32 ids.

    Each method takes one id or many. A call that raises changes nothing. f64 volumes keep their
    precision, however far apart they are.
    """

    def __init__(self, *, limit: int = DEFAULT_PAIR_LIMIT, nthreads: int = 0) -> None:
        self._native = _native.BroadPhase(limit_of(limit), threads(nthreads))
        self._lock = threading.Lock()

    def __len__(self) -> int:
        with self._lock:
            return len(self._native)

    @property
    def ids(self) -> Array:
        """The ids in use."""
        with self._lock:
            return self._native.ids()

    def insert(self, ids: ArrayLike, volumes: ArrayLike) -> None:
        """Adds (n, 6) boxes or (n, 4) spheres under new ids."""
        array = _volumes("volumes", volumes)
        with self._lock:
            self._native.set(unsigned("ids", ids).ravel(), array, True)

    def update(self, ids: ArrayLike, volumes: ArrayLike) -> None:
        """Moves objects, by giving each a new volume."""
        array = _volumes("volumes", volumes)
        with self._lock:
            self._native.set(unsigned("ids", ids).ravel(), array, False)

    def remove(self, ids: ArrayLike) -> None:
        """Removes objects. Their pairs end at the next step."""
        # `np.unique` hashes, which takes many times as long, and Ctrl-C would wait for it.
        named = np.sort(unsigned("ids", ids), axis=None)
        is_first = np.ones(len(named), bool)
        is_first[1:] = named[1:] != named[:-1]
        with self._lock:
            self._native.remove(named[is_first])

    def set_filter(
        self, ids: ArrayLike, *, group: ArrayLike = EVERY_BIT, mask: ArrayLike = EVERY_BIT
    ) -> None:
        """Sets objects' bits. Two pair only if each one's group meets the other's mask."""
        named = unsigned("ids", ids).ravel()
        filters = np.empty((len(named), 2), np.uint32)
        filters[:, 0], filters[:, 1] = unsigned("group", group), unsigned("mask", mask)
        with self._lock:
            self._native.set_filters(named, filters)

    def step(self) -> dict[str, Array]:
        """The sorted (n, 2) ids of the `pairs` now, and of those that `began` and `ended`."""
        with self._lock:
            pairs, began, ended = (array.reshape(-1, 2) for array in self._native.step())
        return {"pairs": pairs, "began": began, "ended": ended}

    def query(self, volumes: ArrayLike, *, mask: int | None = None) -> Array:
        """Sorted (n, 2) rows of a volume's index and an id that it overlaps, in `mask`'s groups."""
        array, groups = _volumes("volumes", volumes), None if mask is None else bits(mask)
        with self._lock:
            return self._native.query(array, groups).reshape(-1, 2)

    def cull(self, frustum: Frustum) -> Array:
        """The visible ids, in the order of `ids`."""
        with self._lock:
            return self._native.cull(native_frusta([frustum]), False)[0]

    def classify(self, frustum: Frustum) -> Array:
        """`OUTSIDE`, `INTERSECTING` or `INSIDE` for each of `ids`."""
        with self._lock:
            return self._native.cull(native_frusta([frustum]), True)[0]
