"""Cameras and lidars, which make their own rays."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, count_of, fixed, real
from ._poses import Poses


class Sensor:
    """What `Scene.scan` takes."""

    shape: tuple[int, int]
    """The rows and columns of one frame."""

    def _start(self, model: str, shape: tuple[int, int], *arguments: Any) -> None:
        count_of("the number of rows", shape[0])
        count_of("the number of columns", shape[1])
        self.shape = shape
        self._model, self._arguments = model, arguments
        self._native: _native.Sensor = getattr(_native.Sensor, model)(*arguments)

    def __getstate__(self) -> tuple[Any, ...]:
        return (self._model, self.shape, *self._arguments)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._start(*state)

    def rays(self, poses: ArrayLike) -> Array:
        """The rays from each pose, of the shape (..., rows, columns, 8): f32, or if far away, f64.

        A pose is a 4×4 matrix, a position, or a position and then a quaternion x, y, z, w.
        """
        array = Poses("poses", poses).with_quaternions()
        return self._native.rays(array).reshape(*array.shape[:-1], *self.shape, 8)


class Camera(Sensor):
    """A camera, with row 0 on top.

    It looks along its own -z, with +y up, unless it is made by `from_intrinsics`. It sees from
    `min_range` to `max_range` along each ray, and what is nearer blocks nothing.
    """

    def __init__(self, *arguments: object) -> None:
        raise TypeError("make a Camera with Camera.pinhole, orthographic or from_intrinsics")

    @classmethod
    def pinhole(
        cls,
        fov_degrees: float,
        width: int,
        height: int,
        min_range: float = 0.0,
        max_range: float = math.inf,
    ) -> Camera:
        """A perspective camera with a vertical field of view."""
        camera = cls.__new__(cls)
        camera._start(
            "pinhole", (height, width), fov_degrees, (width, height), (min_range, max_range)
        )
        return camera

    @classmethod
    def orthographic(
        cls,
        view_height: float,
        width: int,
        height: int,
        min_range: float = 0.0,
        max_range: float = math.inf,
    ) -> Camera:
        """A camera with parallel rays, whose view is `view_height` tall in the scene."""
        camera = cls.__new__(cls)
        camera._start(
            "orthographic", (height, width), view_height, (width, height), (min_range, max_range)
        )
        return camera

    @classmethod
    def from_intrinsics(
        cls,
        K: ArrayLike,
        width: int,
        height: int,
        min_range: float = 0.0,
        max_range: float = math.inf,
    ) -> Camera:
        """A perspective camera from OpenCV's matrix [[fx, skew, cx], [0, fy, cy], [0, 0, 1]].

        As in OpenCV, pixel centres are at whole numbers, and it looks along its own +z, with +y
        down. Its pose takes those axes to the scene's, so it is the inverse of the extrinsics.
        """
        camera = cls.__new__(cls)
        camera._start(
            "intrinsics",
            (height, width),
            fixed("K", K, 3, 3).tolist(),
            (width, height),
            (min_range, max_range),
        )
        return camera

    def look_at(self, eye: ArrayLike, target: ArrayLike, up: ArrayLike | None = None) -> Array:
        """The 4×4 pose that aims this camera from `eye` at `target`, whatever its own axes.

        The top of the image is towards `up`: by default +y, or -z for a view straight up or down.
        """
        position, aim = fixed("eye", eye, 3).tolist(), fixed("target", target, 3).tolist()
        given = None if up is None else fixed("up", up, 3).tolist()
        return np.array(self._native.look_at(position, aim, given)).T.copy()


class Lidar(Sensor):
    """A lidar that spins about its own +z, from +x towards +y, with a row for each elevation."""

    def __init__(
        self,
        elevations_degrees: ArrayLike,
        columns: int,
        min_range: float = 0.0,
        max_range: float = math.inf,
    ) -> None:
        beams = np.ravel(real("elevations_degrees", elevations_degrees)).tolist()
        self._start("lidar", (len(beams), columns), beams, columns, min_range, max_range)

    @classmethod
    def from_directions(
        cls, directions: ArrayLike, min_range: float = 0.0, max_range: float = math.inf
    ) -> Lidar:
        """A lidar of any pattern, from its directions in its own frame: (rows, columns, 3).

        They are scaled to length 1. A list of the shape (columns, 3) is one row.
        """
        array = real("directions", directions)
        if array.ndim not in (2, 3) or array.shape[-1] != 3:
            raise ValueError(
                f"directions must have the shape (rows, columns, 3), not {array.shape}"
            )
        rows, columns = (1, *array.shape)[-3:-1]
        numbers = np.array(array, np.float32, order="C").ravel()
        lidar = cls.__new__(cls)
        lidar._start("directions", (rows, columns), numbers, columns, min_range, max_range)
        return lidar
