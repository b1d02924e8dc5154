"""`Scene`, and its queries at points."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import EVERY_BIT, Array, broadcast, contiguous, real, rows, shaped, table
from ._body_queries import BodyQueries
from ._clash_queries import ClashQueries
from ._culling import Culling
from ._keywords import check_samples
from ._options import Options
from ._points import point_arguments
from ._ray_queries import RayQueries
from ._sweeps import impacts, sweep_rows


class Scene(RayQueries, BodyQueries, ClashQueries, Culling):
    """Meshes, solid shapes and planes to query. It can be changed, pickled and shared by threads.

    `nthreads` is for building. `quality` is "fast", "balanced" or "best", and `backend` is "auto"
    or a name such as "scalar", "portable", "avx2" or "avx512"; neither changes a result. f64 data
    keeps its precision far from zero. The main `origin` is chosen for you unless it is given.

    >>> scene = Scene()
    >>> ball = scene.add_spheres([[0, 0, 5, 1]])
    >>> scene.cast_rays([[0, 0, 0, 0, 0, 1]])["t_hit"].tolist()
    [4.0]
    """

    def __repr__(self) -> str:
        return f"<lanecast.Scene with {len(self.geometry_ids)} objects>"

    def compute_closest_points(
        self,
        query_points: ArrayLike,
        nthreads: int = 0,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        max_distance: float | None = None,
        invalid: str = "raise",
    ) -> dict[str, Array]:
        """The nearest surface point to each of (..., 3) points, or of a `Grid`.

        Returns `points`, `geometry_ids`, `primitive_ids`, `primitive_uvs` and `primitive_normals`.
        `mask` and `ignore` are as for `cast_rays`. A point with nothing within `max_distance` gets
        a miss: inf and `INVALID_ID`. So does one that is not finite if `invalid` is "skip";
        otherwise that raises `ValueError`.
        """
        is_plain = mask is None and ignore is None and max_distance is None and invalid == "raise"
        if is_plain and (few := _native.closest_to_few(self._world, query_points, nthreads)):
            return few
        points, shape = point_arguments(
            self._world,
            query_points,
            nthreads,
            mask=mask,
            ignore=ignore,
            max_distance=max_distance,
            invalid=invalid,
        )
        found = _native.closest_points(points)
        return shaped(found, shape, points=3, primitive_uvs=2, primitive_normals=3)

    def compute_distance(
        self,
        query_points: ArrayLike,
        nthreads: int = 0,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        max_distance: float | None = None,
        invalid: str = "raise",
    ) -> Array:
        """The distance from each of (..., 3) points to its `compute_closest_points`."""
        points, shape = point_arguments(
            self._world,
            query_points,
            nthreads,
            mask=mask,
            ignore=ignore,
            max_distance=max_distance,
            invalid=invalid,
        )
        return _native.distances(points, False).reshape(shape)

    def compute_signed_distance(
        self,
        query_points: ArrayLike,
        nthreads: int = 0,
        nsamples: int = 1,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        max_distance: float | None = None,
        invalid: str = "raise",
        inside: str = "winding",
    ) -> Array:
        """`compute_distance`, negative where `compute_occupancy` is 1."""
        check_samples(nsamples)
        points, shape = point_arguments(
            self._world,
            query_points,
            nthreads,
            mask=mask,
            ignore=ignore,
            max_distance=max_distance,
            invalid=invalid,
            inside=inside,
        )
        return _native.distances(points, True).reshape(shape)

    def compute_occupancy(
        self,
        query_points: ArrayLike,
        nthreads: int = 0,
        nsamples: int = 1,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        invalid: str = "raise",
        inside: str = "winding",
    ) -> Array:
        """1.0 for each of (..., 3) points that is inside, and otherwise 0.0.

        Meshes may overlap, have holes or be inside out, and a point under terrain is inside. With
        `inside="parity"`, open meshes decide by an odd number of crossings. The other options are
        those of `compute_closest_points`. Open3D's `nsamples` is accepted, and has no effect.
        """
        check_samples(nsamples)
        points, shape = point_arguments(
            self._world,
            query_points,
            nthreads,
            mask=mask,
            ignore=ignore,
            invalid=invalid,
            inside=inside,
        )
        return _native.occupancy(points).reshape(shape)

    def visibility(
        self,
        points: ArrayLike,
        directions: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        by_cosine: bool = False,
        tfar: float | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        invalid: str = "raise",
        reduce: bool = True,
        nthreads: int = 0,
    ) -> Array:
        """For each of (..., 3) points, how many of the (m, 3) directions are unblocked.

        Points may lie on surfaces. With `normals`, only the directions on their side count. With
        (m,) `weights`, those are summed; `by_cosine` multiplies each by its cosine to the normal.
        With `reduce=False` the result is (..., m) flags in place of their sum. The filters are
        those of `cast_rays`, with one value, or one for each point. If `invalid` is "skip", a point
        that is not finite, such as a miss of `scan`, sees nothing, whatever its normal.
        """
        if not reduce and (weights is not None or by_cosine):
            raise ValueError("reduce=False gives flags, which take no weights or by_cosine")
        starts, shape = point_arguments(
            self._world,
            rows("points", points, 3),
            nthreads,
            mask=mask,
            ignore=ignore,
            faces=faces,
            invalid=invalid,
        )
        views = contiguous(table("directions", directions, 3))
        shares = None if weights is None else contiguous(real("weights", weights))
        if shares is not None and shares.shape != (len(views),):
            raise ValueError(f"weights must have the shape ({len(views)},), not {shares.shape}")
        sides = None if normals is None else rows("normals", normals, 3)
        if sides is not None:
            if broadcast(points=shape, normals=sides.shape[:-1]) != shape:
                raise ValueError(f"normals must have the shape {(*shape, 3)}, not {sides.shape}")
            sides = contiguous(np.broadcast_to(sides, (*shape, 3))).reshape(-1, 3)
        options = {
            "directions": views,
            "normals": sides,
            "weights": shares,
            "by_cosine": bool(by_cosine),
            "t_max": math.inf if tfar is None else tfar,
            "reduce": bool(reduce),
        }
        return _native.visibility(starts, options).reshape(
            shape if reduce else (*shape, len(views))
        )

    def sweep_spheres(
        self,
        starts: ArrayLike,
        ends: ArrayLike,
        radii: ArrayLike,
        *,
        restitution: ArrayLike = 1.0,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """Each moving sphere's first contact with the scene: a sphere cast.

        The results are those of `sweep_spheres_plane`, with `geometry_ids` and `primitive_ids`.
        `mask` and `ignore` are as for `compute_closest_points`.
        """
        spheres = sweep_rows(starts, ends, radii, restitution)
        options = Options({"spheres": spheres.shape[:-1]}, nthreads, mask, ignore)
        found = _native.sweep_scene(self._world, options.flat("spheres", spheres), options.native)
        return impacts(found, options.shape)
