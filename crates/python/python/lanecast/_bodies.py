"""The arguments of a query on a placed body."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, calls, contiguous, element, restored, rows, spread, threads
from ._filters import Filters
from ._geometry import Geometry
from ._poses import body_poses

FIRST_CALL = 1 << 13


class Bodies:
    """A body at checked, flat poses in a scene's frame, with their motions and filters."""

    def __init__(
        self,
        built: tuple[_native.Scene, Array],
        body: Geometry,
        poses: ArrayLike,
        motions: Array | None = None,
        *,
        mask: ArrayLike | None,
        ignore: ArrayLike | None,
        nthreads: int,
    ) -> None:
        if not isinstance(body, Geometry):
            raise TypeError(f"body must be a lanecast.Geometry, not {type(body).__name__}")
        scene, self.origin = built
        array, self._turned_origins = body_poses(poses, body._local.origin, self.origin)
        shapes = {"poses": array.shape[:-1]}
        if motions is not None:
            shapes["motions"] = motions.shape[:-1]
        self._filters = Filters(shapes, mask, ignore)
        self.shape, self._poses = self._filters.shape, self._filters.flat("poses", array)
        self.motions = np.empty(0) if motions is None else self._filters.flat("motions", motions)
        self._shared = {"scene": scene, "body": body._local.native, "threads": threads(nthreads)}

    def calls(self) -> Iterator[tuple[slice, dict[str, Any]]]:
        """The poses and what goes with them, in slices that each take a short time."""
        for part in calls(len(self._poses), FIRST_CALL):
            filters = self._filters.native(part)
            yield part, {"poses": self._poses[part], "filters": filters, **self._shared}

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
