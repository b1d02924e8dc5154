"""The half of `Scene` that casts rays."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    EVERY_BIT,
    Array,
    calls,
    concatenated,
    joined,
    recentred,
    restored,
    rows,
    threads,
)
from ._filters import Filters
from ._objects import Objects
from ._poses import pose_rows
from ._rays import FIRST_CALL, Rays
from ._sensors import Camera, Sensor

# Each column's type and the shape of one entry, in the order that the native half takes them.
COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    "t_hit": (np.float32, ()),
    "geometry_ids": (np.uint32, ()),
    "primitive_ids": (np.uint32, ()),
    "primitive_uvs": (np.float32, (2,)),
    "primitive_normals": (np.float32, (3,)),
}
SCAN_COLUMNS = {**COLUMNS, "points": (np.float32, (3,))}


def wanted(outputs: str | Iterable[str] | None, offered: Iterable[str]) -> list[str]:
    """The names of the outputs that a caller asked for."""
    offered = list(offered)
    names = offered if outputs is None else [outputs] if isinstance(outputs, str) else [*outputs]
    for name in names:
        if name not in offered:
            raise ValueError(f"no output is named {name!r}; choose from {', '.join(offered)}")
    return names


def _closest(
    scene: _native.Scene,
    parts: Iterable[tuple[slice, _native.Rays]],
    shape: tuple[int, ...],
    names: Iterable[str],
) -> tuple[dict[str, Array], int]:
    needed = {"t_hit", *names}
    if needed & {"geometry_ids", "primitive_ids"}:
        needed |= {"geometry_ids", "primitive_ids"}
    columns: dict[str, Array] = {
        name: np.empty((math.prod(shape), *tail), dtype)
        for name, (dtype, tail) in SCAN_COLUMNS.items()
        if name in needed
    }
    invalid = 0
    for part, rays in parts:
        targets = tuple(columns[name][part] if name in columns else None for name in SCAN_COLUMNS)
        invalid += _native.cast_closest(scene, rays, *targets)
    return {name: a.reshape(shape + a.shape[1:]) for name, a in columns.items()}, invalid


class RayQueries(Objects):
    """The ray queries of `Scene`."""

    def cast_rays(
        self,
        rays: ArrayLike | None = None,
        nthreads: int = 0,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
        outputs: str | Iterable[str] | None = None,
    ) -> dict[str, Array]:
        """Finds each ray's closest hit.

        Give `rays` of the shape (..., 6), or (..., 8) with their ranges; or `origins` and
        `directions` of the shape (..., 3), which broadcast. `tnear` (0), `tfar` (inf), `mask` and
        `ignore` are one value, or one for each ray. Invalid rays miss, with a `RuntimeWarning`.

        A ray sees the objects whose masks share a bit with `mask`, but not the group `ignore`.
        `faces` is "both", "front" or "back". With `leaving`, a ray does not hit the surface that
        it starts on.

        Returns `t_hit`, in units of each direction, `geometry_ids`, `primitive_ids`,
        `primitive_uvs` and `primitive_normals`; or only those named in `outputs`, which is faster.
        """
        names = COLUMNS if outputs is None else wanted(outputs, COLUMNS)
        scene, origin = self._build()
        given, options = (rays, origins, directions), (tnear, tfar, nthreads)
        filters = (mask, ignore, faces, leaving)
        few = _native.closest_of_few(scene, given, options, filters)
        if few is not None:
            return few if outputs is None else {name: few[name] for name in names}
        batch = Rays(origin, given, options, filters)
        columns, invalid = _closest(scene, batch.calls(), batch.shape, names)
        batch.warn(invalid)
        return {name: columns[name] for name in names}

    def test_occlusions(
        self,
        rays: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        nthreads: int = 0,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
    ) -> Array:
        """Whether each ray hits anything. The arguments are those of `cast_rays`."""
        scene, origin = self._build()
        given, options = (rays, origins, directions), (tnear, tfar, nthreads)
        filters = (mask, ignore, faces, leaving)
        few = _native.any_of_few(scene, given, options, filters)
        if few is not None:
            return few
        batch = Rays(origin, given, options, filters)
        parts = [_native.cast_any(scene, part) for _, part in batch.calls()]
        batch.warn(sum(invalid for invalid, _ in parts))
        return np.concatenate([hits for _, hits in parts]).reshape(batch.shape)

    def count_intersections(
        self,
        rays: ArrayLike | None = None,
        nthreads: int = 0,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
    ) -> Array:
        """How many hits `list_intersections` would give each ray, as i32."""
        scene, origin = self._build()
        filters = (mask, ignore, faces, leaving)
        batch = Rays(origin, (rays, origins, directions), (tnear, tfar, nthreads), filters)
        parts = [_native.count_hits(scene, part) for _, part in batch.calls(FIRST_CALL // 8)]
        batch.warn(sum(invalid for invalid, _ in parts))
        return np.concatenate([counts for _, counts in parts]).view(np.int32).reshape(batch.shape)

    def list_intersections(
        self,
        rays: ArrayLike | None = None,
        nthreads: int = 0,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
    ) -> dict[str, Array]:
        """Finds every hit along each ray. The arguments are those of `cast_rays`.

        Returns flat `ray_ids`, `t_hit`, `geometry_ids`, `primitive_ids` and `primitive_uvs`, by
        ray and then by t. Ray i has the rows from `ray_splits[i]` up to `ray_splits[i + 1]`.
        A crossing through a shared edge or vertex is listed once.
        """
        scene, origin = self._build()
        filters = (mask, ignore, faces, leaving)
        batch = Rays(origin, (rays, origins, directions), (tnear, tfar, nthreads), filters)
        parts = [_native.cast_all(scene, part) for _, part in batch.calls(FIRST_CALL // 8)]
        batch.warn(sum(invalid for invalid, _ in parts))
        hits = concatenated([columns for _, columns in parts])
        return {
            "ray_splits": np.concatenate([[0], np.cumsum(hits["counts"])]),
            "ray_ids": np.repeat(np.arange(batch.count), hits["counts"]),
            "t_hit": hits["t"],
            "geometry_ids": hits["objects"],
            "primitive_ids": hits["primitives"],
            "primitive_uvs": hits["uvs"].reshape(-1, 2),
        }

    def spawn_tnear(self, points: ArrayLike, directions: ArrayLike) -> Array:
        """The `tnear` at which each ray from a point on a surface has left that surface.

        It needs no epsilon, and works at any scale. The arguments broadcast.
        """
        scene, origin = self._build()
        starts = recentred(rows("points", points, 3), origin)
        rays = joined(points=starts, directions=rows("directions", directions, 3))
        flat = rays.reshape(-1, 6)
        parts = [_native.spawn(scene, flat[part]) for part in calls(len(flat), FIRST_CALL // 8)]
        return np.concatenate(parts).reshape(rays.shape[:-1])

    def scan(
        self,
        sensor: Sensor,
        poses: ArrayLike,
        *,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
        outputs: str | Iterable[str] | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """Casts the rays of a `Camera` or `Lidar` from each pose, without storing them.

        A pose is a 4×4 matrix, a position, or a position and then a quaternion x, y, z, w. Results
        have the shape (..., rows, columns). They are those of `cast_rays`, where `t_hit` is the
        range, with `points` (NaN for a miss) and, for a camera, `z_depth`. The points are fit to
        start rays from, and take longer than the cast does: leave them out of `outputs` if unused.
        `mask` and `ignore` are one value, or one for each pose.
        """
        if not isinstance(sensor, Sensor):
            raise TypeError(f"sensor must be a Camera or a Lidar, not {type(sensor).__name__}")
        extras = ["points", "z_depth"] if isinstance(sensor, Camera) else ["points"]
        names, (scene, origin) = wanted(outputs, [*COLUMNS, *extras]), self._build()
        given = recentred(pose_rows("poses", poses), origin)
        filters = Filters({"poses": given.shape[:-1]}, mask, ignore, faces)
        flat, size = filters.flat("poses", given), math.prod(sensor.shape)
        options = (bool(leaving), threads(nthreads))
        parts = (
            (
                slice(p.start * size, p.stop * size),
                _native.Rays(
                    flat[p], None, sensor._native, None, filters.native(p, size), *options
                ),
            )
            for p in calls(len(flat), FIRST_CALL // size)
            if len(flat)
        )
        columns, _ = _closest(scene, parts, filters.shape + sensor.shape, names)
        t = columns["t_hit"]
        if "z_depth" in names and (depths := sensor._native.z_depths(t)) is not None:
            columns["z_depth"] = depths.reshape(t.shape)
        if "points" in names:
            columns["points"] = restored(columns["points"], origin)
        return {name: columns[name] for name in names}
