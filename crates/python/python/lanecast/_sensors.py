"""Cameras and lidars, which make their own rays."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, contiguous, real
from ._poses import pose_rows


class Sensor:
    """What `Scene.scan` takes."""

    shape: tuple[int, int]
    """The rows and columns of one frame."""

    def __init__(self, model: str, shape: tuple[int, int], *arguments: Any) -> None:
        if not all(0 < operator.index(side) <= 1 << 20 for side in shape):
            raise ValueError(f"a sensor has 1 to {1 << 20} rows and columns, not {shape}")
        self.shape = shape
        self._model, self._arguments = model, arguments
        self._native: _native.Sensor = getattr(_native.Sensor, model)(*arguments)

    def __getstate__(self) -> tuple[Any, ...]:
        return (self._model, self.shape, *self._arguments)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        Sensor.__init__(self, *state)

    def rays(self, poses: ArrayLike) -> Array:
        """The f32 rays from each pose, of the shape (..., rows, columns, 8).

        A pose is a 4×4 matrix, a position, or a position and then a quaternion x, y, z, w.
        """
        array = pose_rows("poses", poses)
        return self._native.rays(contiguous(array)).reshape(*array.shape[:-1], *self.shape, 8)


class Camera(Sensor):
    """A camera with square pixels. It looks along its own -z, with +y up and row 0 on top."""

    @classmethod
    def pinhole(cls, fov_degrees: float, width: int, height: int) -> "Camera":
        """A perspective camera with a vertical field of view."""
        return cls("pinhole", (height, width), fov_degrees, (width, height))

    @classmethod
    def orthographic(cls, view_height: float, width: int, height: int) -> "Camera":
        """A camera with parallel rays, whose view is `view_height` tall in the scene."""
        return cls("orthographic", (height, width), view_height, (width, height))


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
        super().__init__("lidar", (len(beams), columns), beams, columns, min_range, max_range)
