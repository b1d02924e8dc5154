"""Rigid poses, and the transforms that place objects."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import ZERO, Array, contiguous, element, fixed, real, recentred

_DEFAULT_UP = (0, 1, 0)


def look_at(eye: ArrayLike, target: ArrayLike, up: ArrayLike = _DEFAULT_UP) -> Array:
    """The 4×4 pose of a camera at `eye`. It looks along its own -z, with +y up.

    If `up` is not given and the view is straight up or down, (0, 0, -1) is used.
    """
    position, aim = fixed("eye", eye, 3).tolist(), fixed("target", target, 3).tolist()
    given = None if up is _DEFAULT_UP else fixed("up", up, 3).tolist()
    return np.array(_native.look_at(position, aim, given)).T.copy()


def pose_rows(name: str, poses: ArrayLike) -> Array:
    """Poses as f64 rows of x, y, z, qx, qy, qz, qw, from those, positions or 4×4 matrices."""
    array = real(name, poses).astype(np.float64)
    rows = _as_rows(name, array)
    _require(name, np.isfinite(rows).all(axis=-1), "finite")
    if array.shape[-1] == 7:
        _refuse(name, array.shape[:-1], _native.quaternion_flaw(contiguous(array, np.float64)))
    return rows


def _refuse_rotations(name: str, array: Array) -> None:
    """Three positions and a rotation matrix have one shape."""
    if array.shape[-2:] == (3, 3) and array.size and abs(array).max() < 1.02:
        if abs(array @ np.swapaxes(array, -1, -2) - np.eye(3)).max() < 0.02:
            raise ValueError(
                f"{name} could be a 3×3 rotation or three positions; "
                "give 4×4 matrices, or rows of a position and a quaternion"
            )


def _require(name: str, is_good: ArrayLike, quality: str) -> None:
    """Names the first bad pose, by its index if there are many."""
    if not np.all(is_good):
        place = element(name, int(np.argmin(is_good)), np.shape(is_good))
        raise ValueError(f"{place} must be {quality}")


def _as_rows(name: str, array: Array) -> Array:
    _refuse_rotations(name, array)
    if array.shape[-2:] == (4, 4):
        return np.concatenate([array[..., :3, 3], _quaternions(name, array)], axis=-1)
    if array.shape[-1:] == (3,):
        unturned = np.broadcast_to([0.0, 0.0, 0.0, 1.0], (*array.shape[:-1], 4))
        return np.concatenate([array, unturned], axis=-1)
    if array.shape[-1:] != (7,):
        expected = "(..., 4, 4), (..., 7) or (..., 3)"
        raise ValueError(f"{name} must have the shape {expected}, not {array.shape}")
    return array


def one_pose(pose: ArrayLike) -> Array:
    """A single pose as a row."""
    row = pose_rows("pose", pose)
    if row.ndim != 1:
        raise ValueError(f"pose must have the shape (4, 4), (7,) or (3,), not {np.shape(pose)}")
    return row


def transform_matrices(name: str, transforms: ArrayLike) -> Array:
    """New (..., 4, 4) invertible affine f64 matrices, from those, poses or positions."""
    array = real(name, transforms)
    shape, width = _layout(name, array)
    matrices, flaw = _native.checked_matrices(contiguous(array, np.float64), width)
    _refuse(name, shape, flaw)
    return matrices.reshape(*shape, 4, 4)


def body_poses(poses: ArrayLike, own: Array, origin: Array) -> tuple[Array, Array | None]:
    """The (..., 7) f32 poses that take a body from its `own` origin to a scene's.

    An assembly has (parts, 3) origins, and the scene's may then be one for each configuration.
    Unless its own are zero, the second result is those origins as each pose turns them.
    """
    array = real("poses", poses)
    shape, width = _layout("poses", array)
    if own.ndim == 2 and array.shape == (0,):
        shape = (0, len(own))
    elif own.ndim == 2 and shape[-1:] != (len(own),):
        expected = f"(..., {len(own)}, 4, 4), (..., {len(own)}, 7) or (..., {len(own)}, 3)"
        raise ValueError(
            f"poses must have the shape {expected}, with one for each part, not {array.shape}"
        )
    rows, turned, flaw = _native.body_poses(contiguous(array, np.float64), width, own, origin)
    _refuse("poses", shape, flaw)
    return rows.reshape(*shape, 7), turned.reshape(*shape, 3) if own.any() else None


def poses_about_own_origins(poses: ArrayLike, own: Array) -> tuple[Array, Array]:
    """`body_poses` for an assembly with no scene, and the origin of each configuration."""
    rows = body_poses(poses, own, ZERO)[0]
    origins = _native.pick_origins(rows, len(own)).reshape(*rows.shape[:-2], 3)
    return body_poses(poses, own, origins)[0] if origins.any() else rows, origins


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


def _refuse(name: str, shape: tuple[int, ...], flaw: tuple[int, str] | None) -> None:
    """Raises what the native half found wrong, if anything, with the index if there are many."""
    if flaw is not None:
        raise ValueError(f"{element(name, flaw[0], shape)}: {flaw[1]}" if shape else flaw[1])


def one_matrix(transform: ArrayLike) -> Array:
    """A single transform as a checked matrix."""
    array = real("transform", transform)
    if array.shape not in ((3,), (7,), (4, 4)):
        raise ValueError(f"transform must have the shape (3,), (7,) or (4, 4), not {array.shape}")
    return transform_matrices("transform", array)


def native_pose(row: Array, origin: Array = ZERO) -> list[float]:
    """A row as the native half takes it."""
    return [float(x) for x in recentred(row, origin)]


def _quaternions(name: str, matrices: Array) -> Array:
    r = matrices[..., :3, :3]
    _require(name, np.isfinite(matrices).all(axis=(-2, -1)), "finite")
    with np.errstate(all="ignore"):
        is_rigid = (
            np.isclose(r @ np.swapaxes(r, -1, -2), np.eye(3), atol=1e-3).all(axis=(-2, -1))
            & (np.linalg.det(r) > 0)
            & np.isclose(matrices[..., 3, :], [0, 0, 0, 1]).all(axis=-1)
        )
    _require(name, is_rigid, "rigid: a rotation, with the position in the last column")
    # Each row of this matrix is the quaternion times one of its components; the largest is exact.
    trace = np.trace(r, axis1=-2, axis2=-1)
    k = np.empty_like(matrices)
    k[..., :3, :3] = r + np.swapaxes(r, -1, -2) + (1 - trace)[..., None, None] * np.eye(3)
    k[..., 3, :3] = k[..., :3, 3] = r[..., [2, 0, 1], [1, 2, 0]] - r[..., [1, 2, 0], [2, 0, 1]]
    k[..., 3, 3] = 1 + trace
    largest = np.diagonal(k, axis1=-2, axis2=-1).argmax(axis=-1)
    return np.take_along_axis(k, largest[..., None, None], axis=-2)[..., 0, :]
