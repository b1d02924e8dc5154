"""A scene's queries on a body that is placed against it."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, concatenated, limit_of, one_number, restored
from ._bodies import Bodies, motion_rows
from ._geometry import Geometry
from ._objects import Objects

DEFAULT_CONTACT_LIMIT = _native.DEFAULT_PAIR_LIMIT // 4


class BodyQueries(Objects):
    """The part of `Scene` that places a body."""

    def test_collisions(
        self,
        body: Geometry,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> Array:
        """Whether the body, at each pose, touches anything or is within `margin` of it.

        A pose is a rigid 4×4 matrix, a position, or a position and then a quaternion x, y, z, w.
        Spheres, boxes, capsules, cylinders and hulls are solid, and meshes and planes are surfaces.
        With `solid`, a part that lies wholly inside a closed mesh collides too. `mask` and `ignore`
        are one value, or one for each pose; with no mask every object is seen.
        """
        bodies = Bodies(self._build(), body, poses, mask=mask, ignore=ignore, nthreads=nthreads)
        gap = one_number("margin", margin)
        parts = [_native.body_collisions(part, gap, bool(solid)) for _, part in bodies.calls()]
        return np.concatenate(parts).reshape(bodies.shape)

    def compute_clearance(
        self,
        body: Geometry,
        poses: ArrayLike,
        *,
        max_distance: float | None = None,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """The least distance from the body, at each pose, to the scene. It is 0 in a collision.

        Returns `distances`, the nearest `points` of the scene and `body_points` of the placed body,
        `geometry_ids`, `primitive_ids` and `body_primitive_ids`. A pose with nothing within
        `max_distance` gets inf and `INVALID_ID`. The other arguments are as for `test_collisions`.
        """
        bodies = Bodies(self._build(), body, poses, mask=mask, ignore=ignore, nthreads=nthreads)
        within = math.inf if max_distance is None else one_number("max_distance", max_distance)
        parts = [_native.body_clearances(part, within) for _, part in bodies.calls()]
        found = _named(parts, bodies.shape, bodies.origin, "distances", "body_points")
        return {**found, "body_points": restored(found["body_points"], bodies.origin)}

    def list_contacts(
        self,
        body: Geometry,
        poses: ArrayLike,
        margin: float = 0,
        *,
        limit: int = DEFAULT_CONTACT_LIMIT,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """One contact for each pair of primitives that touch or are within `margin`.

        Returns flat `points` on the scene, `normals` that move the body out, `depths` (negative for
        a gap), `geometry_ids`, `primitive_ids` and `body_primitive_ids`. Pose i, counted in C
        order, has the rows from `pose_splits[i]` up to `pose_splits[i + 1]`. More than `limit`
        contacts raise `ValueError`. The other arguments are as for `test_collisions`.
        """
        bodies = Bodies(self._build(), body, poses, mask=mask, ignore=ignore, nthreads=nthreads)
        gap, most = one_number("margin", margin), limit_of(limit)
        counts, parts, total = [np.zeros(1, np.int64)], [], 0
        for _, part in bodies.calls():
            count, columns = _native.body_contacts(part, gap, most)
            counts.append(count)
            parts.append(columns)
            if (total := total + len(columns["values"])) > most:
                raise ValueError(
                    f"there are more than {most} contacts; raise the limit to keep them all"
                )
        found = _named(parts, (total,), bodies.origin, "depths", "normals")
        return {"pose_splits": np.concatenate(counts).cumsum(), **found}

    def cast_body(
        self,
        body: Geometry,
        poses: ArrayLike,
        motions: ArrayLike,
        margin: float = 0,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """Where the body first comes within `margin` of the scene, as each pose moves in a line.

        `motions` are (..., 3) in the scene's axes, and broadcast with the poses. Returns the share
        `t` of the motion, `points` on the scene, `normals` towards the body, `geometry_ids`,
        `primitive_ids` and `body_primitive_ids`. If the way is free, `t` is inf, the point is NaN
        and the normal is zero. The body must not be a mesh. The rest is as for `test_collisions`.
        """
        steps, gap = motion_rows(motions), one_number("margin", margin)
        bodies = Bodies(
            self._build(), body, poses, steps, mask=mask, ignore=ignore, nthreads=nthreads
        )
        parts = [_native.body_casts(part, bodies.motions[p], gap) for p, part in bodies.calls()]
        return _named(parts, bodies.shape, bodies.origin, "t", "normals")

    def slide_body(
        self,
        body: Geometry,
        poses: ArrayLike,
        motions: ArrayLike,
        margin: float,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """Where each pose ends up if it tries to move, and glides along what the body meets.

        The body keeps `margin` from the scene, and is first pushed out if it starts closer. Returns
        the poses' new `positions`, and the (..., 4, 3) `normals` of the last four surfaces that it
        slid on, in order and padded with zeros. The arguments are as for `cast_body`.
        """
        steps, gap = motion_rows(motions), one_number("margin", margin)
        bodies = Bodies(
            self._build(), body, poses, steps, mask=mask, ignore=ignore, nthreads=nthreads
        )
        parts = [_native.body_slides(part, bodies.motions[p], gap) for p, part in bodies.calls()]
        found = concatenated(parts)
        return {
            "positions": bodies.positions(found["positions"]),
            "normals": found["normals"].reshape(*bodies.shape, 4, 3),
        }


def _named(
    parts: list[dict[str, Array]], shape: tuple[int, ...], origin: Array, values: str, vectors: str
) -> dict[str, Array]:
    """The columns of some native calls, with a query's own names for the two that differ."""
    found = concatenated(parts)
    return {
        values: found.pop("values").reshape(shape),
        "points": restored(found.pop("points").reshape(*shape, 3), origin),
        vectors: found.pop("vectors").reshape(*shape, 3),
        **{name: ids.reshape(shape) for name, ids in found.items()},
    }
