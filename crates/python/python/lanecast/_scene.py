"""`Scene`, and its queries at points."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import (
    EVERY_BIT,
    Array,
    bits,
    broadcast,
    calls,
    check_finite,
    concatenated,
    contiguous,
    real,
    recentred,
    restored,
    rows,
    table,
    threads,
)
from ._keywords import check_samples
from ._ray_queries import RayQueries
from ._sweeps import sweep

FIRST_CALL = 1 << 13


class Scene(RayQueries):
    """Meshes, spheres, boxes and planes to query. It can be changed, pickled and shared by threads.

    `nthreads` is for building. `quality` is "fast", "balanced" or "best", and `backend` is "auto"
    or a name such as "scalar", "portable", "avx2" or "avx512"; neither changes a result. f64 data
    far from zero is recentred on an `origin`, which is chosen for you unless it is given.

    >>> scene = Scene()
    >>> ball = scene.add_spheres([[0, 0, 5, 1]])
    >>> scene.cast_rays([[0, 0, 0, 0, 0, 1]])["t_hit"].tolist()
    [4.0]
    """

    def __getstate__(self) -> dict[str, Any]:
        return _stored.save(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        _stored.restore(self, state)

    def __repr__(self) -> str:
        return f"<lanecast.Scene with {len(self.geometry_ids)} objects>"

    def _points(self, points: ArrayLike) -> tuple[_native.Scene, Array, Array, tuple[int, ...]]:
        scene, origin = self._build()
        array = recentred(rows("points", points, 3), origin)
        check_finite("point", array.reshape(-1, 3))
        return scene, origin, array.reshape(-1, 3), array.shape[:-1]

    def _distances(self, points: ArrayLike, signed: bool, nthreads: int) -> Array:
        scene, _, flat, shape = self._points(points)
        count = threads(nthreads)
        parts = [
            _native.distances(scene, flat[p], signed, count) for p in calls(len(flat), FIRST_CALL)
        ]
        return np.concatenate(parts).reshape(shape)

    def compute_closest_points(
        self, query_points: ArrayLike, nthreads: int = 0
    ) -> dict[str, Array]:
        """The nearest surface point to each of (..., 3) points.

        Returns `points`, `geometry_ids`, `primitive_ids`, `primitive_uvs` and `primitive_normals`.
        """
        scene, origin, flat, shape = self._points(query_points)
        count = threads(nthreads)
        parts = [
            _native.closest_points(scene, flat[p], count) for p in calls(len(flat), FIRST_CALL)
        ]
        found = concatenated(parts)
        return {
            "points": restored(found["points"].reshape(*shape, 3), origin),
            "geometry_ids": found["geometry_ids"].reshape(shape),
            "primitive_ids": found["primitive_ids"].reshape(shape),
            "primitive_uvs": found["primitive_uvs"].reshape(*shape, 2),
            "primitive_normals": found["primitive_normals"].reshape(*shape, 3),
        }

    def compute_distance(self, query_points: ArrayLike, nthreads: int = 0) -> Array:
        """The distance from each of (..., 3) points to the nearest surface."""
        return self._distances(query_points, False, nthreads)

    def compute_signed_distance(
        self, query_points: ArrayLike, nthreads: int = 0, nsamples: int = 1
    ) -> Array:
        """`compute_distance`, negative where `compute_occupancy` is 1."""
        check_samples(nsamples)
        return self._distances(query_points, True, nthreads)

    def compute_occupancy(
        self, query_points: ArrayLike, nthreads: int = 0, nsamples: int = 1
    ) -> Array:
        """1.0 for each of (..., 3) points that is inside, and otherwise 0.0.

        Inside is by winding number, so meshes may overlap or have holes. Open3D's `nsamples` is
        accepted, and has no effect.
        """
        check_samples(nsamples)
        scene, _, flat, shape = self._points(query_points)
        count = threads(nthreads)
        parts = [_native.inside(scene, flat[p], count) for p in calls(len(flat), FIRST_CALL)]
        return np.concatenate(parts).astype(np.float32).reshape(shape)

    def visibility(
        self,
        points: ArrayLike,
        directions: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        by_cosine: bool = False,
        tfar: float | None = None,
        mask: int = EVERY_BIT,
        nthreads: int = 0,
    ) -> Array:
        """For each of (..., 3) points, how many of the (m, 3) directions are unblocked.

        Points may lie on surfaces. With `normals`, only the directions on their side count. With
        (m,) `weights`, those are summed; `by_cosine` multiplies each by its cosine to the normal.
        """
        scene, _, flat, shape = self._points(points)
        views = contiguous(table("directions", directions, 3))
        shares = None if weights is None else contiguous(real("weights", weights))
        if shares is not None and shares.shape != (len(views),):
            raise ValueError(f"weights must have the shape ({len(views)},), not {shares.shape}")
        sides = None if normals is None else rows("normals", normals, 3)
        if sides is not None:
            if broadcast(points=shape, normals=sides.shape[:-1]) != shape:
                raise ValueError(f"normals must have the shape {(*shape, 3)}, not {sides.shape}")
            sides = contiguous(np.broadcast_to(sides, (*shape, 3))).reshape(-1, 3)
            check_finite("normal", sides)
            if not (has_length := sides.any(axis=1)).all():
                raise ValueError(f"normal {has_length.argmin()}: it is zero")
        options = {
            "directions": views,
            "weights": shares,
            "by_cosine": by_cosine,
            "t_max": math.inf if tfar is None else tfar,
            "mask": bits(mask),
            "threads": threads(nthreads),
        }
        parts = [
            _native.visibility(scene, flat[p], None if sides is None else sides[p], options)
            for p in calls(len(flat), 16 * FIRST_CALL // max(len(views), 1))
        ]
        return np.concatenate(parts).reshape(shape)

    def sweep_spheres(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radii: ArrayLike,
        *,
        restitution: ArrayLike = 1.0,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """Each moving sphere's first contact with the scene: a sphere cast.

        The results are those of `sweep_spheres_plane`, with `geometry_ids` and `primitive_ids`.
        """
        (scene, origin), count = self._build(), threads(nthreads)
        spheres = (starts, ends, radii, restitution)
        return sweep(spheres, origin, lambda part: _native.sweep_scene(part, scene, count))
