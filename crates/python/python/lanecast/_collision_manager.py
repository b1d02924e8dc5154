"""trimesh's `CollisionManager`: names and trimesh's meshes, around the native one."""

from __future__ import annotations

import sys
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import DEFAULT_LIST_LIMIT, Array, limit_of, real, threads
from ._geometry import Geometry
from ._mesh_copy import MeshCopy, is_convex

Names = tuple[Any, Any]
# What the objects are tested against: a placed mesh, another manager, one of them, or each other.
Against = tuple[_native.Geometry, Array] | _native.Manager | int | None

# What trimesh calls the mesh of a `_single` query.
EXTERNAL = ["__external"]
# FCL's distance to nothing.
NO_DISTANCE = sys.float_info.max
IDENTITY = np.eye(4)
# The trees of this many meshes are kept, for callers that pass the same ones again and again.
REMEMBERED_MESHES = 64


class _Witness:
    """A row of the native results: a point of each object, a normal and a distance."""

    def __init__(self, names: Names, faces: tuple[int, int], rows: Array, row: int) -> None:
        self._names, self._faces, self._rows, self._row = names, faces, rows, row

    @property
    def names(self) -> set[Any]:
        """The names of the two objects."""
        return set(self._names)

    def index(self, name: Hashable) -> int:
        """The face of an object, or -1 if that is convex."""
        return self._faces[self._side(name)]

    def _side(self, name: Hashable) -> int:
        return {self._names[0]: 0, self._names[1]: 1}[name]


class ContactData(_Witness):
    """Where two objects touch."""

    @property
    def point(self) -> Array:
        """A point of the contact."""
        # That on a mesh is in the face that `index` names.
        start = 3 if self._faces[0] < 0 <= self._faces[1] else 0
        return self._rows[self._row, start : start + 3]

    @property
    def normal(self) -> Array:
        """The way to move the second object, to free it."""
        return self._rows[self._row, 6:9]

    @property
    def depth(self) -> float:
        """How far to move it."""
        return 0.0 - float(self._rows[self._row, 9])


class DistanceData(_Witness):
    """Where two objects are nearest."""

    @property
    def distance(self) -> float:
        """The distance between them."""
        return float(self._rows[self._row, 9])

    def point(self, name: Hashable) -> Array:
        """The point of an object that is nearest to the other."""
        start = 3 * self._side(name)
        return self._rows[self._row, start : start + 3]


@dataclass(frozen=True)
class Object:
    """An object as it is pickled: `geometry` under `pose`. A new transform acts on `unscaled`."""

    unscaled: Geometry
    geometry: Geometry
    pose: Array


class CollisionManager:
    """Named meshes to test for collisions, in place of `trimesh.collision.CollisionManager`.

    As there, a convex mesh is solid and any other is a surface. A transform may scale or mirror.
    A query that needs more than `limit` contacts raises `ValueError`. Queries run on the caller's
    thread, and `nthreads` build each new mesh's tree.
    """

    def __init__(self, *, limit: int = DEFAULT_LIST_LIMIT, nthreads: int = 0) -> None:
        threads(nthreads)
        self._limit, self._nthreads = limit_of(limit), nthreads
        self._native = _native.Manager()
        self._objects: dict[Any, tuple[int, Geometry]] = {}
        # By id. Those of removed objects are used again.
        self._names: list[Any] = []
        self._free: list[int] = []
        self._remembered: dict[tuple[type, int], tuple[MeshCopy, Geometry]] = {}

    def __getstate__(self) -> dict[str, Any]:
        objects = {}
        for name, (index, unscaled) in self._objects.items():
            placed, columns = self._native.get(index, unscaled._native)
            geometry = unscaled if placed is None else Geometry._around(placed)
            objects[name] = Object(unscaled, geometry, np.array(columns).T)
        return {"_by_name": objects, "_limit": self._limit, "_nthreads": self._nthreads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        CollisionManager.__init__(self, limit=state["_limit"], nthreads=state["_nthreads"])
        for index, (name, stored) in enumerate(state["_by_name"].items()):
            self._native.set(index, stored.geometry._native, stored.pose)
            self._names.append(name)
            self._objects[name] = index, stored.unscaled

    def add_object(self, name: Hashable, mesh: Any, transform: ArrayLike | None = None) -> None:
        """Adds a copy of a mesh under a 4×4 transform, in place of any object of that name."""
        geometry, is_new = self._geometry(mesh), name not in self._objects
        unused = self._free[-1] if self._free else len(self._names)
        index = unused if is_new else self._objects[name][0]
        self._native.set(index, geometry._native, _matrix(transform))
        if is_new:
            del self._free[-1:]
        self._names[index : index + 1] = [name]
        self._objects[name] = index, geometry

    def remove_object(self, name: Hashable) -> None:
        """Removes an object."""
        index, _ = self._object(name)
        self._native.remove(index)
        self._free.append(index)
        del self._objects[name]

    def set_transform(self, name: Hashable, transform: ArrayLike) -> None:
        """Replaces an object's 4×4 transform."""
        index, geometry = self._object(name)
        self._native.set(index, geometry._native, _matrix(transform))

    def in_collision_single(
        self,
        mesh: Any,
        transform: ArrayLike | None = None,
        return_names: bool = False,
        return_data: bool = False,
    ) -> Any:
        """Whether a mesh touches any object; if asked, also their names and the contacts."""
        against = self._geometry(mesh)._native, _matrix(transform)
        if not return_names and not return_data:
            return self._native.collides(against)
        pairs, contacts = self._collisions(against, EXTERNAL, return_data)
        names = {name for name, _ in pairs}
        return _asked(bool(pairs), (return_names, names), (return_data, contacts))

    def in_collision_internal(self, return_names: bool = False, return_data: bool = False) -> Any:
        """Whether two objects touch; if asked, also the sorted pairs of names and the contacts."""
        if not return_names and not return_data:
            return self._native.collides(None)
        pairs, contacts = self._collisions(None, self._names, return_data)
        names = {(b, a) if b < a else (a, b) for a, b in pairs} if return_names else None
        return _asked(bool(pairs), (return_names, names), (return_data, contacts))

    def in_collision_other(
        self, other_manager: CollisionManager, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """Whether an object touches one of another manager; if asked, also names and contacts.

        The names are pairs, with this manager's first.
        """
        other = _checked(other_manager)
        if not return_names and not return_data:
            return self._native.collides(other._native)
        pairs, contacts = self._collisions(other._native, other._names, return_data)
        return _asked(bool(pairs), (return_names, set(pairs)), (return_data, contacts))

    def min_distance_single(
        self,
        mesh: Any,
        transform: ArrayLike | None = None,
        return_name: bool = False,
        return_data: bool = False,
    ) -> Any:
        """The least distance from a mesh to an object; if asked, also its name and the data."""
        against = self._geometry(mesh)._native, _matrix(transform)
        distance, names, data = self._least(against, EXTERNAL)
        return _asked(distance, (return_name, names[0]), (return_data, data))

    def min_distance_internal(
        self, name: Hashable | None = None, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """The least distance between two objects; if asked, also their sorted names and the data.

        With a `name`, that object is one of the two.
        """
        against = None if name is None else self._object(name)[0]
        distance, names, data = self._least(against, self._names)
        ordered = tuple(sorted(names)) if return_names and data else names
        return _asked(distance, (return_names, ordered), (return_data, data))

    def min_distance_other(
        self, other_manager: CollisionManager, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """The least distance to an object of another manager; if asked, also names and the data.

        This manager's name is first.
        """
        other = _checked(other_manager)
        distance, names, data = self._least(other._native, other._names)
        return _asked(distance, (return_names, names), (return_data, data))

    def _object(self, name: Hashable) -> tuple[int, Geometry]:
        if name not in self._objects:
            raise ValueError(f"{name} not in collision manager!")
        return self._objects[name]

    def _geometry(self, mesh: Any) -> Geometry:
        key = type(mesh), hash(mesh)
        copy, geometry = self._remembered.pop(key, (None, None))
        if copy is None or geometry is None or not copy.matches(mesh):
            copy = MeshCopy(mesh)
            if is_convex(mesh):
                geometry = Geometry.hull(np.asarray(mesh.vertices)[np.unique(mesh.faces)])
            else:
                geometry = Geometry.triangles(mesh.vertices, mesh.faces)
                geometry.build_tree(nthreads=self._nthreads)
        self._remembered[key] = copy, geometry
        if len(self._remembered) > REMEMBERED_MESHES:
            del self._remembered[next(iter(self._remembered))]
        return geometry

    def _collisions(
        self, against: Against, others: list[Any], wants_contacts: bool
    ) -> tuple[list[Names], list[ContactData]]:
        """The names of the pairs that touch, some more than once, and any contacts."""
        names = self._names
        if not wants_contacts:
            return [(names[a], others[b]) for a, b in self._native.pairs(against)], []
        ids, numbers = self._native.contacts(against, self._limit)
        rows = numbers.reshape(-1, 10)
        contacts = [
            ContactData((names[a], others[b]), (first, second), rows, row)
            for row, (a, b, first, second) in enumerate(ids)
        ]
        return [contact._names for contact in contacts], contacts

    def _least(
        self, against: Against, others: list[Any]
    ) -> tuple[float, Names, DistanceData | None]:
        ids, numbers = self._native.nearest(against)
        if not ids:
            return NO_DISTANCE, (None, None), None
        a, b, first, second = ids[0]
        data = DistanceData((self._names[a], others[b]), (first, second), numbers[None], 0)
        return data.distance, data._names, data


def _matrix(transform: ArrayLike | None) -> Array:
    if transform is None:
        return IDENTITY
    if type(transform) is np.ndarray and transform.dtype is IDENTITY.dtype:
        matrix = transform
    else:
        matrix = real("transform", transform).astype(np.float64)
    if matrix.shape not in ((4, 4), (3, 4)):
        raise ValueError(f"transform must have the shape (4, 4) or (3, 4), not {matrix.shape}")
    return matrix


def _checked(other: CollisionManager) -> CollisionManager:
    if not isinstance(other, CollisionManager):
        kind = f"{type(other).__module__}.{type(other).__name__}"
        raise TypeError(f"other_manager must be lanecast's CollisionManager, not {kind}")
    return other


def _asked(answer: Any, *extras: tuple[bool, Any]) -> Any:
    """An answer alone, or in a tuple with the extras that were asked for."""
    wanted = [value for is_wanted, value in extras if is_wanted]
    return (answer, *wanted) if wanted else answer
