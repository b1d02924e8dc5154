"""A scene's queries on a body that is placed against it."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import DEFAULT_LIST_LIMIT, Array, limit_of, one_number
from ._assembly import Assembly, body_of
from ._bodies import Bodies, motion_rows
from ._geometry import Geometry
from ._objects import Objects
from ._robot import Configurations, Robot


class BodyQueries(Objects):
    """The part of `Scene` that places a body."""

    def test_collisions(
        self,
        body: Geometry | Assembly | Robot,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        self_margin: float | None = None,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> Array:
        """Whether the body, at each pose, touches anything or is within `margin` of it.

        A pose is a rigid 4×4 matrix, a position, or a position and then a quaternion x, y, z, w.
        Spheres, boxes, capsules, cylinders and hulls are solid, and meshes and planes are surfaces.
        With `solid`, a part that lies wholly inside a closed mesh collides too. `mask` and `ignore`
        are one value, or one for each pose.

        An `Assembly` takes a pose for each part, and also collides if one of its own pairs does.
        So does a `Robot`, which takes (..., joints) values in place of poses. Its pairs have
        `self_margin`, which is 0 by default.
        """
        if isinstance(body, Robot):
            if not isinstance(solid, bool) and np.asarray(solid).dtype.kind == "f":
                # A float after `margin` can only mean the other margin.
                if self_margin is not None:
                    raise TypeError("self_margin was given twice, by position and by name")
                solid, self_margin = False, solid
            gap = 0 if self_margin is None else self_margin
            return body._collisions(self._world, poses, margin, gap, solid, nthreads, mask, ignore)
        if self_margin is not None:
            raise TypeError("self_margin is for a Robot; an Assembly's pairs have `margin`")
        bodies = self._place(body, poses, None, mask, ignore, nthreads)
        return bodies.collisions(margin, solid)

    def test_motions(
        self,
        robot: Robot,
        q_from: ArrayLike,
        q_to: ArrayLike,
        margin: float = 0,
        self_margin: float = 0,
        tolerance: float = 1e-3,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> Array:
        """Whether a robot collides on each straight line in joint space. The two ends broadcast.

        False is proved for the whole line, however thin an obstacle is. True means that some
        configuration on it comes within the margin and `tolerance`, of the scene or of itself.
        """
        ends = {"q_from": q_from, "q_to": q_to}
        placed = Configurations(self._world, robot, ends, nthreads, mask, ignore)
        return placed.motions(margin, self_margin, tolerance)

    def compute_link_clearances(
        self,
        robot: Robot,
        q: ArrayLike,
        max_distance: float | None = None,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """Each link's distance from the scene in each configuration, negative in a collision.

        Returns (..., links) `distances` and `geometry_ids`, the nearest or deepest `points` of the
        scene and `body_points` of the link, and the (..., links, joints) `gradients` of the
        distances. A link that has no shape, or nothing within `max_distance`, gets inf,
        `INVALID_ID` and a gradient of zero.
        """
        placed = Configurations(self._world, robot, {"q": q}, nthreads, mask, ignore)
        return placed.link_clearances(max_distance)

    def compute_clearance(
        self,
        body: Geometry | Assembly,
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

        An `Assembly` adds `body_part_ids`. Its own pairs are not measured here.
        """
        bodies = self._place(body, poses, None, mask, ignore, nthreads)
        return bodies.clearances(max_distance)

    def list_contacts(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        limit: int = DEFAULT_LIST_LIMIT,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """One contact for each pair of primitives that touch or are within `margin`.

        Returns flat `points` on the scene, `normals` that move the body out, `depths` (negative for
        a gap), `geometry_ids`, `primitive_ids` and `body_primitive_ids`. Pose i, counted in C
        order, has the rows from `pose_splits[i]` up to `pose_splits[i + 1]`. More than `limit`
        contacts raise `ValueError`. The other arguments are as for `test_collisions`.

        With `solid`, a closed mesh has an inside, and two pieces that overlap have one contact that
        frees them whole. Otherwise the faces of two meshes have the depth of their pieces.
        An `Assembly` adds `body_part_ids`, and lists only its contacts with the scene.
        """
        bodies = self._place(body, poses, None, mask, ignore, nthreads)
        gap, most = one_number("margin", margin), limit_of(limit)
        with bodies.poses:
            splits, found = _native.body_contacts(bodies.native, gap, bool(solid), most)
        return {"pose_splits": splits, **bodies.shaped(found, found["depths"].shape)}

    def list_overlaps(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        limit: int = DEFAULT_LIST_LIMIT,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """The objects that the body touches or is within `margin` of, each once.

        Returns flat `geometry_ids`. Pose i, counted in C order, has those from `pose_splits[i]` up
        to `pose_splits[i + 1]`, sorted. More than `limit` in all raise `ValueError`. The other
        arguments are as for `test_collisions`.
        """
        bodies = self._place(body, poses, None, mask, ignore, nthreads)
        gap, most = one_number("margin", margin), limit_of(limit)
        with bodies.poses:
            splits, objects = _native.body_overlaps(bodies.native, gap, bool(solid), most)
        return {"pose_splits": splits, "geometry_ids": objects}

    def cast_body(
        self,
        body: Geometry | Assembly,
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
        and the normal is zero. An `Assembly` moves as one, and adds `body_part_ids`. The rest is
        as for `test_collisions`.
        """
        steps, gap = motion_rows(motions), one_number("margin", margin)
        bodies = self._place(body, poses, steps, mask, ignore, nthreads)
        with bodies.poses:
            found = _native.body_casts(bodies.native, bodies.motions, gap)
        return bodies.shaped(found, bodies.shape)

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
        slid on, in order and padded with zeros. `stuck` is true for a pose that starts in something
        and has no free way out; it stays where it is. The body must not be a mesh. The other
        arguments are as for `cast_body`.
        """
        steps, gap = motion_rows(motions), one_number("margin", margin)
        bodies = self._place(body, poses, steps, mask, ignore, nthreads)
        with bodies.poses:
            found = _native.body_slides(bodies.native, bodies.motions, gap)
        return {
            "positions": found["positions"].reshape(*bodies.shape, 3),
            "normals": found["normals"].reshape(*bodies.shape, 4, 3),
            "stuck": found["stuck"].reshape(bodies.shape),
        }

    def _place(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        motions: Array | None,
        mask: ArrayLike | None,
        ignore: ArrayLike | None,
        nthreads: int,
    ) -> Bodies:
        return Bodies(
            self._world, body_of(body), poses, motions, mask=mask, ignore=ignore, nthreads=nthreads
        )
