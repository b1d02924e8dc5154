"""The half of `Scene` that casts rays."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import EVERY_BIT, Array, rows
from ._objects import Objects
from ._options import Options, wanted
from ._poses import Poses
from ._rays import Rays, ray_arguments
from ._sensors import Camera, Sensor

# Each column's type and the shape of one entry, in the order that the native half takes them.
COLUMNS: dict[str, tuple[type, tuple[int, ...]]] = {
    "t_hit": (np.float32, ()),
    "geometry_ids": (np.uint32, ()),
    "primitive_ids": (np.uint32, ()),
    "primitive_uvs": (np.float32, (2,)),
    "primitive_normals": (np.float32, (3,)),
}


def _closest(
    rays: dict[str, Any], shape: tuple[int, ...], names: Iterable[str]
) -> tuple[dict[str, Array], int]:
    needed = {"t_hit", *names}
    if needed & {"geometry_ids", "primitive_ids"}:
        needed |= {"geometry_ids", "primitive_ids"}
    columns: dict[str, Array] = {
        name: np.empty((math.prod(shape), *tail), dtype)
        for name, (dtype, tail) in COLUMNS.items()
        if name in needed
    }
    invalid, points = _native.cast_closest(rays, "points" in needed, *map(columns.get, COLUMNS))
    if "points" in needed:
        columns["points"] = points.reshape(-1, 3)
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
        given, options = (rays, origins, directions), (tnear, tfar, nthreads)
        filters = (mask, ignore, faces, leaving)
        few = _native.closest_of_few(self._world, given, options, filters)
        if few is not None:
            return few if outputs is None else {name: few[name] for name in names}
        batch = Rays(self._world, given, options, filters)
        columns, invalid = _closest(batch.native, batch.shape, names)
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
        given, options = (rays, origins, directions), (tnear, tfar, nthreads)
        filters = (mask, ignore, faces, leaving)
        few = _native.any_of_few(self._world, given, options, filters)
        if few is not None:
            return few
        batch = Rays(self._world, given, options, filters)
        invalid, flags = _native.cast_any(batch.native)
        batch.warn(invalid)
        return flags.reshape(batch.shape)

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
        filters = (mask, ignore, faces, leaving)
        batch = Rays(self._world, (rays, origins, directions), (tnear, tfar, nthreads), filters)
        invalid, counts = _native.count_hits(batch.native)
        batch.warn(invalid)
        return counts.view(np.int32).reshape(batch.shape)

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
        filters = (mask, ignore, faces, leaving)
        batch = Rays(self._world, (rays, origins, directions), (tnear, tfar, nthreads), filters)
        invalid, hits = _native.cast_all(batch.native)
        batch.warn(invalid)
        splits = hits.pop("ray_splits")
        hits["primitive_uvs"] = hits["primitive_uvs"].reshape(-1, 2)
        ray_ids = np.repeat(np.arange(batch.count), np.diff(splits))
        return {"ray_splits": splits, "ray_ids": ray_ids, **hits}

    def spawn_tnear(self, points: ArrayLike, directions: ArrayLike) -> Array:
        """The `tnear` at which each ray from a point on a surface has left that surface.

        It needs no epsilon, and works at any scale. The arguments broadcast.
        """
        given = (None, rows("points", points, 3), directions)
        batch = Rays(self._world, given, (None, None, 1), (EVERY_BIT, None, "both", False))
        return _native.spawn(batch.native).reshape(batch.shape)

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
        names = wanted(outputs, [*COLUMNS, *extras])
        with Poses("poses", poses) as given:
            options = Options({"poses": given.shape}, nthreads, mask, ignore, faces)
            rays = ray_arguments(self._world, given.spread(options.shape), options, leaving)
            rays["sensor"] = sensor._native
            columns, _ = _closest(rays, options.shape + sensor.shape, names)
        t = columns["t_hit"]
        if "z_depth" in names and (depths := sensor._native.z_depths(t)) is not None:
            columns["z_depth"] = depths.reshape(t.shape)
        return {name: columns[name] for name in names}
