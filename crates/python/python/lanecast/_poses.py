"""Rigid poses, and the transforms that place objects."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, element, fixed, native, real, spread

_DEFAULT_UP = (0, 1, 0)


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = _DEFAULT_UP) -> Array:
    """The 4×4 pose of a camera at `eye`. It looks along its own -z, with +y up.

    If `up` is not given and the view is straight up or down, (0, 0, -1) is used.
    """
    position, aim = fixed("eye", eye, 3).tolist(), fixed("target", target, 3).tolist()
    given = None if up is _DEFAULT_UP else fixed("up", up, 3).tolist()
    return np.array(_native.look_at(position, aim, given)).T.copy()


class Poses:
    """Poses or transforms, as `rows` of 3, 7 or 16 numbers with the leading dimensions `shape`.

    The native half checks them as it uses them. Within `with`, its error names a bad one's index.
    """

    def __init__(self, name: str, poses: ArrayLike, *, are_rigid: bool = True) -> None:
        array = real(name, poses)
        self.shape, width = _layout(name, array)
        self.rows = native(array).reshape(*self.shape, width)
        self._name = name
        self._are_rigid = are_rigid

    @classmethod
    def one(cls, name: str, pose: ArrayLike, *, is_rigid: bool = True) -> Poses:
        """Just one."""
        array = real(name, pose)
        if array.shape not in ((3,), (7,), (4, 4)):
            raise ValueError(f"{name} must have the shape (3,), (7,) or (4, 4), not {array.shape}")
        return cls(name, array, are_rigid=is_rigid)

    def spread(self, shape: tuple[int, ...]) -> Array:
        """A row for each element of a shape."""
        return native(spread(self._name, self.rows, shape, self.rows.shape[-1:]))

    def with_quaternions(self) -> Array:
        """Checked f64 rows of a position and a quaternion."""
        with self:
            return _native.pose_rows(self.rows).reshape(*self.shape, 7)

    def __enter__(self) -> Poses:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, ValueError):
            if flaw := _native.pose_flaw(self.rows, self._are_rigid):
                index, cause = flaw
                place = element(self._name, index, self.shape)
                raise ValueError(f"{place}: {cause}" if self.shape else cause) from None


def one_pose(pose: ArrayLike) -> list[float]:
    """A single checked pose, as a position and a quaternion."""
    row: list[float] = Poses.one("pose", pose).with_quaternions().tolist()
    return row


def _layout(name: str, array: Array) -> tuple[tuple[int, ...], int]:
    """The leading dimensions of poses or transforms, and how many numbers each has."""
    _refuse_rotations(name, array)
    if array.shape[-2:] == (4, 4):
        return array.shape[:-2], 16
    if array.shape[-1:] in ((7,), (3,)):
        return array.shape[:-1], array.shape[-1]
    if array.shape == (0,):
        return (0,), 7
    expected = "(..., 4, 4), (..., 7) or (..., 3)"
    raise ValueError(f"{name} must have the shape {expected}, not {array.shape}")


def _refuse_rotations(name: str, array: Array) -> None:
    """Three positions and a rotation matrix have one shape."""
    if array.shape[-2:] == (3, 3) and array.size and abs(array).max() < 1.02:
        if abs(array @ np.swapaxes(array, -1, -2) - np.eye(3)).max() < 0.02:
            raise ValueError(
                f"{name} could be a 3×3 rotation or three positions; "
                "give 4×4 matrices, or rows of a position and a quaternion"
            )
