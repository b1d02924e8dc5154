"""Geometries and their placements, in the caller's f64 frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from . import _native
from ._arrays import ZERO, Array, contiguous, origin_for, planes_about, recentred, volume_corners

# The numbers in a row. Each whole three of them are a point, except in a plane.
WIDTHS = {
    "triangles": 3,
    "spheres": 4,
    "boxes": 6,
    "capsules": 7,
    "cylinders": 7,
    "hull": 3,
    "planes": 4,
}
NO_FACES = np.empty((0, 3), np.uint32)
# From here on, the steps of f32 are 1/128 or more.
FAR = 65536.0
# Faces are gone through in parts of this many, which bounds the memory and the wait for Ctrl-C.
FACES_AT_ONCE = 1 << 18


@dataclass(frozen=True, eq=False)
class LocalGeometry:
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
class Placed:
    """Some objects: geometries, each under a matrix in the caller's frame."""

    ids: Array
    geometries: Array
    matrices: Array
    # Those of the geometries.
    origins: Array

    def __getitem__(self, which: Array) -> Placed:
        return Placed(
            self.ids[which], self.geometries[which], self.matrices[which], self.origins[which]
        )

    def with_corners(self) -> Placed:
        """All but planes and empty geometries."""
        return self[np.array([len(g.corners) > 0 for g in self.geometries], bool)]

    def corners(self) -> Array:
        """The (n, 8, 3) corners of the geometries, where they now are. Each must have some."""
        own = np.array([g.corners for g in self.geometries]).reshape(-1, 8, 3)
        corners: Array = (
            own @ self.matrices[:, :3, :3].swapaxes(1, 2) + self.matrices[:, None, :3, 3]
        )
        return corners

    def offsets(self, origin: Array) -> Array:
        """Where the geometries' origins are, from a scene's."""
        shifts = 0.0 - origin
        if self.origins.any():
            shifts = (self.matrices[:, :3, :3] @ self.origins[:, :, None])[:, :, 0] - origin
        offsets: Array = self.matrices[:, :3, 3] + shifts
        return offsets

    def matrices_about(self, origin: Array) -> Array:
        """The maps from the geometries' own frames to a scene's."""
        if not origin.any() and not self.origins.any():
            return self.matrices
        matrices = self.matrices.copy()
        matrices[:, :3, 3] = self.offsets(origin)
        return matrices

    def blurred(self, origin: Array) -> Array:
        """The ids of those that are so small and so far from an origin that f32 blurs them."""
        distances = np.abs(self.matrices_about(origin)[:, :3, 3].T.copy())
        if distances.max(initial=0) < FAR:
            return self.ids[:0]
        far = self[distances.max(axis=0) >= FAR].with_corners()
        sizes = np.ptp(far.corners(), axis=1).max(axis=1)
        ids: Array = far.ids[np.abs(far.offsets(origin)).max(axis=1) > 1024 * sizes]
        return ids

    def without_models(self) -> Placed:
        """All but those that stand unmoved at zero while other instances of them are placed."""
        is_moved = self.offsets(ZERO).any(axis=1)
        placed = set(self.geometries[is_moved])
        return self[is_moved | np.array([g not in placed for g in self.geometries], bool)]

    def best_origin(self) -> Array:
        """The origin for a scene. f32 data that has not been moved is taken exactly as it is."""
        if not self.offsets(ZERO).any():
            return np.zeros(3)
        origin = origin_for(self.corners())
        return origin_for(self.without_models().corners()) if len(self.blurred(origin)) else origin


def local_point(matrix: Array, point: Array) -> Array:
    """A point of the caller's frame in that of a geometry as it was given."""
    return np.linalg.solve(matrix[:3, :3], point - matrix[:3, 3])


def about_own_origin(kind: str, numbers: Array, faces: Array) -> LocalGeometry:
    """From the caller's numbers, for no scene in particular. f32 is taken as it is."""
    if numbers.dtype == np.float32:
        return make_geometry(kind, contiguous(numbers), faces, ZERO)
    if kind == "planes":
        return make_planes(numbers.copy(), origin_of_feet(numbers))
    used = used_vertices(len(numbers), faces) if kind == "triangles" else None
    origin = origin_for(corners_of(kind, numbers, used))
    local = recentred(numbers, origin, WIDTHS[kind] // 3)
    return described(kind, _native.Geometry(kind, local, faces), local, used, origin)


def make_geometry(kind: str, numbers: Array, faces: Array, origin: Array) -> LocalGeometry:
    """From f32 numbers that are already about `origin`."""
    native = _native.Geometry(kind, numbers, faces)
    used = used_vertices(len(numbers), faces) if kind == "triangles" else None
    return described(kind, native, numbers, used, origin)


def described(
    kind: str, native: _native.Geometry, numbers: Array, used: Array | None, origin: Array
) -> LocalGeometry:
    """From a native geometry and the numbers that it was made of."""
    return LocalGeometry(kind, native, origin, corners_of(kind, numbers, used) + origin, used=used)


def used_vertices(count: int, faces: Array) -> Array | None:
    """A mask of the vertices that some face uses, or None if that is all of them."""
    used = np.zeros(count, bool)
    for start in range(0, len(faces) if count else 0, FACES_AT_ONCE):
        # An index out of range is refused later, by name.
        used.put(faces[start : start + FACES_AT_ONCE].astype(np.intp), True, mode="clip")
    return None if used.all() else used


def make_planes(terms: Array, origin: Array) -> LocalGeometry:
    """From f64 rows in the caller's frame."""
    numbers = contiguous(planes_about(terms, origin))
    return replace(make_geometry("planes", numbers, NO_FACES, origin), terms=terms)


def origin_of_feet(terms: Array) -> Array:
    normals = terms[:, :3]
    with np.errstate(all="ignore"):
        return origin_for(normals * (-terms[:, 3] / (normals**2).sum(axis=1))[:, None])


def points_of(kind: str, numbers: Array) -> Array:
    """Points that have the primitives' bounds, or for cylinders looser ones. Planes have none."""
    if kind in ("capsules", "cylinders"):
        return volume_corners(numbers[:, [0, 1, 2, 6, 3, 4, 5, 6]].reshape(-1, 4))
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
