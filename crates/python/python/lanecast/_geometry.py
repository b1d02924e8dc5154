"""Geometries and their placements, in the caller's f64 frame."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import EVERY_BIT, Array, contiguous, fixed, origin_for, planes_about, volume_corners

WIDTHS = {"triangles": 3, "spheres": 4, "boxes": 6, "planes": 4}
NO_FACES = np.empty((0, 3), np.uint32)
# From here on, the steps of f32 are 1/128 or more.
FAR = 65536.0
# Faces are gone through in parts of this many, which bounds the memory and the wait for Ctrl-C.
FACES_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class Geometry:
    """Primitives, in f32 about an origin of their own."""

    kind: str
    native: _native.Geometry
    origin: Array
    # The corners around its points in the caller's frame; none for planes.
    corners: Array
    # The rows of f64 planes, which have no place of their own and are recentred on the scene's.
    terms: Array | None = None
    # Which of a mesh's vertices its faces use, unless they use all.
    used: Array | None = None


@dataclass(frozen=True, eq=False)
class Object:
    """A geometry, placed in the caller's frame."""

    geometry: Geometry
    matrix: Array = field(default_factory=lambda: np.eye(4))
    mask: int = EVERY_BIT

    def corners(self) -> Array:
        """Those of its geometry, where they now are."""
        corners: Array = self.geometry.corners @ self.matrix[:3, :3].T + self.matrix[:3, 3]
        return corners

    def offset(self, origin: Array) -> Array:
        """Where its geometry's origin is, from a scene's."""
        offset: Array = self.matrix[:3, 3] + (self.matrix[:3, :3] @ self.geometry.origin - origin)
        return offset

    def is_blurred(self, origin: Array) -> bool:
        """Whether it is so small and so far from a scene's origin that f32 blurs its shape."""
        distance = np.abs(self.offset(origin)).max()
        if distance < FAR or not len(self.geometry.corners):
            return False
        return bool(distance > 1024 * np.ptp(self.corners(), axis=0).max())

    def local(self, point: Array) -> Array:
        """A point of the caller's frame in that of the geometry as it was given."""
        return np.linalg.solve(self.matrix[:3, :3], point - self.matrix[:3, 3])


def make_geometry(kind: str, numbers: Array, faces: Array, origin: Array) -> Geometry:
    """From f32 numbers that are already about `origin`."""
    native = _native.Geometry(kind, numbers, faces)
    used = used_vertices(len(numbers), faces) if kind == "triangles" else None
    return described(kind, native, numbers, used, origin)


def described(
    kind: str, native: _native.Geometry, numbers: Array, used: Array | None, origin: Array
) -> Geometry:
    """From a native geometry and the numbers that it was made of."""
    return Geometry(kind, native, origin, corners_of(kind, numbers, used) + origin, used=used)


def used_vertices(count: int, faces: Array) -> Array | None:
    """A mask of the vertices that some face uses, or None if that is all of them."""
    used = np.zeros(count, bool)
    for start in range(0, len(faces) if count else 0, FACES_AT_ONCE):
        # An index out of range is refused later, by name.
        used.put(faces[start : start + FACES_AT_ONCE].astype(np.intp), True, mode="clip")
    return None if used.all() else used


def make_planes(terms: Array, origin: Array) -> Geometry:
    """From f64 rows in the caller's frame."""
    numbers = contiguous(planes_about(terms, origin))
    return replace(make_geometry("planes", numbers, NO_FACES, origin), terms=terms)


def origin_of_feet(terms: Array) -> Array:
    normals = terms[:, :3]
    with np.errstate(all="ignore"):
        return origin_for(normals * (-terms[:, 3] / (normals**2).sum(axis=1))[:, None])


def points_of(kind: str, numbers: Array) -> Array:
    """Points that have the primitives' bounds. Planes have none."""
    if kind in ("spheres", "boxes"):
        return volume_corners(numbers)
    return numbers[: 0 if kind == "planes" else None, :3]


def corners_of(kind: str, numbers: Array, used: Array | None) -> Array:
    """The eight corners around the primitives, without the vertices that no face uses."""
    points = points_of(kind, numbers if used is None else numbers[used])
    if not len(points):
        return np.empty((0, 3))
    ends = [(points[:, i].min(), points[:, i].max()) for i in range(3)]
    return np.array(np.meshgrid(*ends), np.float64).reshape(3, -1).T


def checked_matrix(transform: ArrayLike) -> Array:
    """A copy of an invertible affine matrix."""
    # Adding zero turns -0.0 into 0.0, so that equal matrices give equal bits.
    matrix = fixed("transform", transform, 4, 4) + 0.0
    _native.check_transform(contiguous(matrix.T).tolist())
    matrix[3] = 0, 0, 0, 1
    return matrix


def origin_among(objects: list[Object]) -> Array:
    """The origin for a scene. f32 data that has not been moved is taken exactly as it is."""
    if not any(entry.offset(np.zeros(3)).any() for entry in objects):
        return np.zeros(3)
    origin = origin_for(np.concatenate([entry.corners() for entry in objects]))
    if any(entry.is_blurred(origin) for entry in objects):
        origin = origin_for(np.concatenate([e.corners() for e in without_models(objects)]))
    return origin


def without_models(objects: list[Object]) -> list[Object]:
    """All but those that stand unmoved at zero while other instances of them are placed."""
    placed = {entry.geometry for entry in objects if entry.offset(np.zeros(3)).any()}
    return [e for e in objects if e.geometry not in placed or e.offset(np.zeros(3)).any()]
