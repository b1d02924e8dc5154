"""The arguments and results of a query on a placed body."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    Array,
    calls,
    concatenated,
    contiguous,
    element,
    one_number,
    restored,
    rows,
    spread,
    threads,
)
from ._filters import Filters
from ._poses import body_poses, poses_about_own_origins

FIRST_CALL = 1 << 13


class LocalBody(NamedTuple):
    """A geometry and its origin, or an assembly and the (parts, 3) origins of its parts."""

    native: _native.Geometry | _native.Assembly
    origin: Array


class Bodies:
    """A body at checked, flat poses in a scene's frame, with their motions and filters.

    An assembly against itself has no scene, and an origin for each configuration.
    """

    def __init__(
        self,
        built: tuple[_native.Scene, Array] | None,
        body: LocalBody,
        poses: ArrayLike,
        motions: Array | None = None,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int,
    ) -> None:
        if built is None:
            scene, self._turned_origins = None, None
            array, self.origin = poses_about_own_origins(poses, body.origin)
        else:
            scene, self.origin = built
            array, self._turned_origins = body_poses(poses, body.origin, self.origin)
        self._is_assembly = isinstance(body.native, _native.Assembly)
        if self._is_assembly:
            array = array.reshape(*array.shape[:-2], 7 * array.shape[-2])
        shapes = {"poses": array.shape[:-1]}
        if motions is not None:
            shapes["motions"] = motions.shape[:-1]
        self._filters = Filters(shapes, mask, ignore)
        self.shape, self._poses = self._filters.shape, self._filters.flat("poses", array)
        self.motions = np.empty(0) if motions is None else self._filters.flat("motions", motions)
        self._shared = {"scene": scene, "body": body.native, "threads": threads(nthreads)}

    def calls(self) -> Iterator[tuple[slice, dict[str, Any]]]:
        """The poses and what goes with them, in slices that each take a short time."""
        for part in calls(len(self._poses), FIRST_CALL):
            filters = self._filters.native(part)
            yield part, {"poses": self._poses[part], "filters": filters, **self._shared}

    def collisions(self, margin: float, solid: bool) -> Array:
        gap = one_number("margin", margin)
        parts = [_native.body_collisions(part, gap, bool(solid)) for _, part in self.calls()]
        return np.concatenate(parts).reshape(self.shape)

    def clearances(self, max_distance: float | None) -> dict[str, Array]:
        within = math.inf if max_distance is None else one_number("max_distance", max_distance)
        parts = [_native.body_clearances(part, within) for _, part in self.calls()]
        found = self.named(parts, self.shape, "distances", "body_points")
        return {**found, "body_points": restored(found["body_points"], self.origin)}

    def named(
        self, parts: list[dict[str, Array]], shape: tuple[int, ...], values: str, vectors: str
    ) -> dict[str, Array]:
        """The columns of some native calls, with a query's own names for the two that differ."""
        found = concatenated(parts)
        if not self._is_assembly:
            del found["body_part_ids"]
        return {
            values: found.pop("values").reshape(shape),
            "points": restored(found.pop("points").reshape(*shape, 3), self.origin),
            vectors: found.pop("vectors").reshape(*shape, 3),
            **{name: ids.reshape(shape) for name, ids in found.items()},
        }

    def positions(self, found: Array) -> Array:
        """The positions of poses in the caller's frame, from flat ones in the scene's."""
        positions = restored(found.reshape(-1, 3), self.origin)
        if self._turned_origins is not None:
            positions = positions - spread("poses", self._turned_origins, self.shape, (3,))
        return positions.reshape(*self.shape, 3)


def motion_rows(motions: ArrayLike) -> Array:
    """Finite f32 vectors of the shape (..., 3)."""
    given = rows("motions", motions, 3)
    array = contiguous(given)
    if not np.isfinite(array).all():
        bad = int(np.isfinite(array).all(axis=-1).argmin())
        place, row = element("motions", bad, array.shape[:-1]), given.reshape(-1, 3)[bad].tolist()
        raise ValueError(f"{place}: the motion is {row}; every number must be finite in f32")
    return array
