"""The arguments and results of a query on a placed body."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, contiguous, element, one_number, rows, shaped
from ._options import Options
from ._poses import Poses


class Body(NamedTuple):
    """A geometry, or an assembly and the number of its parts."""

    native: _native.Geometry | _native.Assembly
    parts: int | None = None


class Bodies:
    """A body at flat poses, with their motions and options. An assembly by itself has no world.

    Use its `native` arguments within `with self.poses`.
    """

    def __init__(
        self,
        world: _native.World | None,
        body: Body,
        poses: ArrayLike,
        motions: Array | None = None,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int,
    ) -> None:
        self.poses = Poses("poses", poses)
        self._is_assembly = body.parts is not None
        leading = (
            self.poses.shape if body.parts is None else _configurations(self.poses, body.parts)
        )
        shapes = {"poses": leading}
        if motions is not None:
            shapes["motions"] = motions.shape[:-1]
        options = Options(shapes, nthreads, mask, ignore)
        self.shape = options.shape
        self.motions = np.empty(0) if motions is None else options.flat("motions", motions)
        flat = self.poses.spread(self.shape if body.parts is None else (*self.shape, body.parts))
        self.native = {
            "world": world,
            "body": body.native,
            "poses": flat,
            "options": options.native,
        }

    def collisions(self, margin: float, solid: bool) -> Array:
        with self.poses:
            flags = _native.body_collisions(self.native, one_number("margin", margin), bool(solid))
        return flags.reshape(self.shape)

    def clearances(self, max_distance: float | None) -> dict[str, Array]:
        within = math.inf if max_distance is None else one_number("max_distance", max_distance)
        with self.poses:
            return self.shaped(_native.body_clearances(self.native, within), self.shape)

    def shaped(self, columns: dict[str, Array], shape: tuple[int, ...]) -> dict[str, Array]:
        """The native half's results, with their leading dimensions."""
        if not self._is_assembly:
            columns.pop("body_part_ids", None)
        return shaped(columns, shape, points=3, body_points=3, normals=3)


def _configurations(poses: Poses, parts: int) -> tuple[int, ...]:
    """The leading dimensions, before that of an assembly's parts."""
    if poses.shape == (0,):
        poses.shape = (0, parts)
        poses.rows = poses.rows.reshape(0, parts, 7)
    if poses.shape[-1:] != (parts,):
        expected = f"(..., {parts}, 4, 4), (..., {parts}, 7) or (..., {parts}, 3)"
        given = (*poses.shape, 4, 4) if poses.rows.shape[-1] == 16 else poses.rows.shape
        raise ValueError(
            f"poses must have the shape {expected}, with one for each part, not {given}"
        )
    return poses.shape[:-1]


def motion_rows(motions: ArrayLike) -> Array:
    """Finite f32 vectors of the shape (..., 3)."""
    given = rows("motions", motions, 3)
    array = contiguous(given)
    if not np.isfinite(array).all():
        bad = int(np.isfinite(array).all(axis=-1).argmin())
        place, row = element("motions", bad, array.shape[:-1]), given.reshape(-1, 3)[bad].tolist()
        raise ValueError(f"{place}: the motion is {row}; every number must be finite in f32")
    return array
