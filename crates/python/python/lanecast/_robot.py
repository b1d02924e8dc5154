"""`Robot`: links and joints from a URDF file, and the queries that take joint values."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import Array, contiguous, one_number, real, spread
from ._geometry import Geometry
from ._native import Robot as NativeRobot
from ._native import World
from ._options import Options
from ._poses import Poses

Path = str | os.PathLike[str]

# So few configurations are never shared among threads.
_FEW = 128
_ONE_THREAD = _native.Options(None, None, "both", 1)


class Robot:
    """A tree of links and joints, with the pairs of links to test. It never changes, and pickles.

    A configuration `q` has a value for each of `joint_names`, so many have the shape
    (..., joints), and there is a result for each of the leading dimensions.

    Its own queries are of its pairs. A `Scene` takes it in `test_collisions`, `test_motions` and
    `compute_link_clearances`.
    """

    _native: NativeRobot
    _joints: int

    def __init__(self, *arguments: object) -> None:
        raise TypeError("make a Robot with Robot.from_urdf")

    @classmethod
    def from_urdf(
        cls, path: Path, srdf: Path | None = None, packages: Mapping[str, Path] | None = None
    ) -> Robot:
        """Reads a URDF file, and the meshes of its collision shapes.

        `packages` gives the folder that `package://name` stands for. Any other package is looked
        for in `ROS_PACKAGE_PATH`, and then around the file. `srdf` says which links are tested
        against each other. Without one, neighbours and links that always touch are left out.
        """
        if not isinstance(packages, Mapping | None):
            raise TypeError(
                f"packages must map names to folders, not be a {type(packages).__name__}"
            )
        folders = [(name, os.fspath(folder)) for name, folder in (packages or {}).items()]
        rules = None if srdf is None else os.fspath(srdf)
        return cls._around(NativeRobot(os.fspath(path), rules, folders))

    @property
    def joint_names(self) -> list[str]:
        """The joints that move and mimic no other, in the file's order."""
        return self._native.joint_names()

    @property
    def joint_limits(self) -> Array:
        """(joints, 2) least and greatest values. A continuous joint has ±π. None is enforced."""
        return self._native.joint_limits().reshape(-1, 2)

    @property
    def link_names(self) -> list[str]:
        """All its links, in the file's order."""
        return self._native.link_names()

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The links that are tested against each other."""
        names = self.link_names
        return [(names[a], names[b]) for a, b in self._native.pairs()]

    @property
    def shapes(self) -> list[tuple[int, Geometry, Array]]:
        """Each shape or held object: its link's index, its geometry, and its 4×4 pose there."""
        each = self._native.shapes()
        return [(link, Geometry._around(shape), np.array(pose).T) for link, shape, pose in each]

    def link_poses(self, q: ArrayLike) -> Array:
        """The (..., links, 4, 4) matrix of each link."""
        values = self._values("q", q)
        poses = self._native.link_poses(contiguous(values, np.float64))
        links = len(self.link_names)
        return self._each(poses, values.shape[:-1], (links, 4, 4))

    def at(self, base_pose: ArrayLike) -> Robot:
        """This robot, with its root link at a pose."""
        with Poses.one("base_pose", base_pose) as given:
            return self._around(self._native.at(given.rows))

    def attach(
        self,
        geometry: Geometry,
        link: str,
        pose: ArrayLike | None = None,
        touching: str | Iterable[str] = (),
    ) -> Robot:
        """This robot, holding an object at a pose in a link's frame.

        The object counts as a shape of that link. It is tested against all the links that move
        apart from it, but those that it is `touching`, such as the fingers.
        """
        if not isinstance(geometry, Geometry):
            raise TypeError(f"geometry must be a lanecast.Geometry, not {type(geometry).__name__}")
        names = [touching] if isinstance(touching, str) else list(touching)
        with Poses.one("pose", np.zeros(3) if pose is None else pose) as given:
            return self._around(self._native.attach(geometry._native, link, given.rows, names))

    def allow(self, a: str, b: str) -> Robot:
        """This robot, with two links and what they hold no longer tested against each other."""
        return self._around(self._native.allow(a, b))

    def test_collisions(
        self, q: ArrayLike, margin: float = 0, solid: bool = False, *, nthreads: int = 0
    ) -> Array:
        """Whether, in each configuration, one of its pairs touches or is within `margin`."""
        return self._collisions(None, q, 0, margin, solid, nthreads)

    def test_motions(
        self,
        q_from: ArrayLike,
        q_to: ArrayLike,
        margin: float = 0,
        tolerance: float = 1e-3,
        *,
        nthreads: int = 0,
    ) -> Array:
        """`Scene.test_motions`, for its own pairs alone."""
        ends = Configurations(None, self, {"q_from": q_from, "q_to": q_to}, nthreads)
        return ends.motions(0, margin, tolerance)

    def __repr__(self) -> str:
        return f"<lanecast.Robot of {len(self.link_names)} links and {self._joints} joints>"

    def __getstate__(self) -> dict[str, Any]:
        return _stored.save_robot(self._native)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(self._around(_stored.restore_robot(state))))

    @classmethod
    def _around(cls, native: NativeRobot) -> Robot:
        robot = cls.__new__(cls)
        robot._native, robot._joints = native, len(native.joint_names())
        return robot

    def _collisions(
        self,
        world: World | None,
        q: ArrayLike,
        margin: float,
        self_margin: float,
        solid: bool,
        nthreads: int,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> Array:
        gaps = one_number("margin", margin), one_number("self_margin", self_margin)
        values = self._values("q", q)
        is_plain = mask is None and ignore is None and type(nthreads) is int and 0 <= nthreads <= 1
        # A planner makes many small calls, and the general path would take most of their time.
        if is_plain and 0 < values.size <= _FEW * self._joints:
            placing = world, contiguous(values, np.float64), _ONE_THREAD
            return self._native.collisions(placing, *gaps, bool(solid)).reshape(values.shape[:-1])
        placed = Configurations(world, self, {"q": values}, nthreads, mask, ignore)
        return self._each(self._native.collisions(placed.native, *gaps, bool(solid)), placed.shape)

    def _values(self, name: str, q: ArrayLike) -> Array:
        values = real(name, q)
        if values.shape == (0,) and self._joints:
            return values.reshape(0, self._joints)
        if values.shape[-1:] != (self._joints,):
            raise ValueError(
                f"{name} must have the shape (..., {self._joints}), with a value for each of "
                f"joint_names, not {values.shape}"
            )
        return values

    def _each(self, column: Array, shape: tuple[int, ...], tail: tuple[int, ...] = ()) -> Array:
        """A result with its dimensions. A robot with no joints has one for all configurations."""
        if self._joints:
            return column.reshape(shape + tail)
        return np.broadcast_to(column.reshape(tail), shape + tail).copy()


class Configurations:
    """A robot's joint values, by their arguments' names, with a world unless it is alone."""

    def __init__(
        self,
        world: World | None,
        robot: Robot,
        given: dict[str, ArrayLike],
        nthreads: int,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> None:
        if not isinstance(robot, Robot):
            raise TypeError(f"robot must be a lanecast.Robot, not {type(robot).__name__}")
        arrays = {name: robot._values(name, q) for name, q in given.items()}
        options = Options(
            {name: q.shape[:-1] for name, q in arrays.items()}, nthreads, mask, ignore
        )
        self._robot, self.shape = robot, options.shape
        self._values = [
            contiguous(spread(name, q, self.shape, q.shape[-1:]) if q.size else q, np.float64)
            for name, q in arrays.items()
        ]
        self.native = world, self._values[0], options.native

    def motions(self, margin: float, self_margin: float, tolerance: float) -> Array:
        flags = self._robot._native.motions(
            self.native,
            self._values[1],
            one_number("margin", margin),
            one_number("self_margin", self_margin),
            one_number("tolerance", tolerance),
        )
        return self._robot._each(flags, self.shape)

    def link_clearances(self, max_distance: float | None) -> dict[str, Array]:
        robot, links = self._robot, len(self._robot.link_names)
        within = math.inf if max_distance is None else one_number("max_distance", max_distance)
        columns = robot._native.link_clearances(self.native, within)
        tails = {"points": (3,), "body_points": (3,), "gradients": (robot._joints,)}
        return {
            name: robot._each(column, self.shape, (links, *tails.get(name, ())))
            for name, column in columns.items()
        }
