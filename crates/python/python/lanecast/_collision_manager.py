"""trimesh's `CollisionManager`, on a `Scene`."""

from __future__ import annotations

import math
import sys
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import (
    DEFAULT_LIST_LIMIT,
    INVALID_ID,
    Array,
    check_finite,
    limit_of,
    real,
)
from ._geometry import Geometry
from ._mesh_copy import MeshCopy, is_convex
from ._scene import Scene

Names = tuple[Any, Any]

# What trimesh calls the mesh of a `_single` query.
EXTERNAL = "__external"
# FCL's distance to nothing, and its face index for a convex mesh.
NO_DISTANCE, NO_FACE = sys.float_info.max, -1
# The masks of the two kinds of object.
HULL, SURFACE = 1, 2
# A rotation in f32 is this close to rigid, with room to spare.
ROUNDING = 1e-5
# The trees of this many meshes are kept, for callers that pass the same ones again and again.
REMEMBERED_MESHES = 64


class ContactData:
    """Where two objects touch. `names` is the set of their names."""

    def __init__(
        self, names: Names, faces: tuple[int, int], point: Array, normal: Array, depth: float
    ) -> None:
        self.names = set(names)
        self._faces = dict(zip(names, faces, strict=True))
        self._point, self._normal, self._depth = point, normal, depth
        self._has_depth = NO_FACE in faces

    @property
    def point(self) -> Array:
        """A point of the contact."""
        return self._point

    @property
    def normal(self) -> Array:
        """The way to move the second object, to free it. One of the two must be convex."""
        self._require_depth("normal")
        return self._normal

    @property
    def depth(self) -> float:
        """How far to move it. One of the two must be convex."""
        self._require_depth("depth")
        return self._depth

    def index(self, name: Hashable) -> int:
        """The face of an object that touches, or -1 if that is convex."""
        return self._faces[name]

    def _require_depth(self, what: str) -> None:
        if not self._has_depth:
            raise NotImplementedError(
                f"lanecast gives no {what} for a contact of two meshes that are not convex; "
                "use its point and faces, or the convex hull of one mesh"
            )


class DistanceData:
    """Where two objects are nearest. `names` is the set of their names."""

    def __init__(
        self, names: Names, faces: tuple[int, int], points: tuple[Array, Array], distance: float
    ) -> None:
        self.names = set(names)
        self._order = names
        self._faces = dict(zip(names, faces, strict=True))
        self._points = dict(zip(names, points, strict=True))
        self._distance = distance

    @property
    def distance(self) -> float:
        """The distance between them."""
        return self._distance

    def index(self, name: Hashable) -> int:
        """The nearest face of an object, or -1 if that is convex."""
        return self._faces[name]

    def point(self, name: Hashable) -> Array:
        """The point of an object that is nearest to the other."""
        return self._points[name]


@dataclass(frozen=True)
class Object:
    """A mesh, and the rigid pose of a geometry that is that mesh with any scale applied."""

    name: Any
    unscaled: Geometry
    geometry: Geometry
    pose: Array
    # In its manager's scene.
    id: int = INVALID_ID

    @classmethod
    def placed(cls, name: Any, unscaled: Geometry, transform: ArrayLike | None) -> Object:
        pose = np.eye(4)
        if transform is None:
            return cls(name, unscaled, unscaled, pose)
        matrix = real("transform", transform).astype(np.float64)
        if matrix.shape not in ((4, 4), (3, 4)):
            raise ValueError(f"transform must have the shape (4, 4) or (3, 4), not {matrix.shape}")
        check_finite("transform row", matrix)
        linear, pose[:3, 3] = matrix[:3, :3], matrix[:3, 3]
        if abs(linear @ linear.T - pose[:3, :3]).max() <= ROUNDING and np.linalg.det(linear) > 0:
            pose[:3, :3] = linear
            return cls(name, unscaled, unscaled, pose)
        numbers, faces = unscaled._native.arrays()
        vertices = numbers.reshape(-1, 3) @ linear.T
        scaled = Geometry._of(unscaled._native.kind(), vertices, faces.reshape(-1, 3))
        return cls(name, unscaled, scaled, pose)

    @property
    def is_convex(self) -> bool:
        return self.geometry._native.kind() == "hull"

    def face(self, primitive: int) -> int:
        return NO_FACE if self.is_convex else int(primitive)


class Probe(NamedTuple):
    """An object against those of a manager."""

    manager: CollisionManager
    body: Object
    # The body is one of the manager's own, and does not see itself.
    is_own: bool = False
    # The caller lists the body before what it meets.
    is_first: bool = False

    def ask(self, query: str, **options: Any) -> Any:
        scene, body = self.manager._scene, self.body
        ignore = body.id if self.is_own else None
        return getattr(scene, query)(body.geometry, body.pose, ignore=ignore, nthreads=1, **options)

    def list_contacts(self, mask: int | None = None) -> dict[str, Array]:
        found: dict[str, Array] = self.ask("list_contacts", mask=mask, limit=self.manager._limit)
        return found

    def ordered(self, met: Any, own: Any) -> tuple[Any, Any]:
        return (own, met) if self.is_first else (met, own)

    def names(self, met: int) -> Names:
        return self.ordered(self.manager._by_id[met].name, self.body.name)

    def names_and_faces(self, found: dict[str, Array], row: Any) -> tuple[Names, tuple[int, int]]:
        met = self.manager._by_id[int(found["geometry_ids"][row])]
        faces = (
            met.face(found["primitive_ids"][row]),
            self.body.face(found["body_primitive_ids"][row]),
        )
        return self.names(met.id), self.ordered(*faces)

    def contacts(self, found: dict[str, Array]) -> Iterator[ContactData]:
        points, depths = found["points"].astype(np.float64), found["depths"].tolist()
        normals = found["normals"].astype(np.float64) * (-1 if self.is_first else 1)
        for row, met in enumerate(found["geometry_ids"].tolist()):
            # Two of a manager's own objects each meet the other.
            if not self.is_own or met < self.body.id:
                pair = self.names_and_faces(found, row)
                yield ContactData(*pair, points[row], normals[row], depths[row])

    def nearest(self, within: float) -> DistanceData | None:
        found = self.ask("compute_clearance", max_distance=within)
        distance, points, row = (
            float(found["distances"]),
            (found["points"], found["body_points"]),
            (),
        )
        if distance == math.inf:
            return None
        if distance == 0 and (deepest := self._deepest()):
            return deepest
        pair = self.names_and_faces(found, row)
        return DistanceData(*pair, self.ordered(*np.array(points, np.float64)), distance)

    def _deepest(self) -> DistanceData | None:
        """Its deepest contact that has a convex side, at a negative distance."""
        found = self.list_contacts(None if self.body.is_convex else HULL)
        if not (found["depths"] > 0).any():
            return None
        row = found["depths"].argmax()
        point, depth = found["points"][row].astype(np.float64), float(found["depths"][row])
        points = self.ordered(point, point - depth * found["normals"][row])
        return DistanceData(*self.names_and_faces(found, row), points, -depth)


class CollisionManager:
    """Named meshes to test for collisions, in place of `trimesh.collision.CollisionManager`.

    As there, a convex mesh is solid and any other is a surface. A contact has a depth and a normal,
    and a collision a negative distance, only if one of the two meshes is convex. A transform may
    scale or mirror. A query that needs more than `limit` contacts raises `ValueError`.
    """

    def __init__(self, *, limit: int = DEFAULT_LIST_LIMIT, nthreads: int = 0) -> None:
        self._scene, self._limit, self._nthreads = Scene(nthreads), limit_of(limit), nthreads
        self._by_name: dict[Any, Object] = {}
        self._by_id: dict[int, Object] = {}
        self._remembered: dict[tuple[type, int], tuple[MeshCopy, Geometry]] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_remembered": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _remembered={})

    def add_object(self, name: Hashable, mesh: Any, transform: ArrayLike | None = None) -> None:
        """Adds a copy of a mesh under a 4×4 transform, in place of any object of that name."""
        self._store(Object.placed(name, self._geometry(mesh), transform))

    def remove_object(self, name: Hashable) -> None:
        """Removes an object."""
        old = self._object(name)
        self._scene.remove(old.id)
        del self._by_name[name], self._by_id[old.id]

    def set_transform(self, name: Hashable, transform: ArrayLike) -> None:
        """Replaces an object's 4×4 transform."""
        old = self._object(name)
        self._store(Object.placed(name, old.unscaled, transform))

    def in_collision_single(
        self,
        mesh: Any,
        transform: ArrayLike | None = None,
        return_names: bool = False,
        return_data: bool = False,
    ) -> Any:
        """Whether a mesh touches any object; if asked, also their names and the contacts."""
        probes = [self._single(mesh, transform)]
        collides, pairs, contacts = _collisions(probes, return_names, return_data)
        names = {name for name, _ in pairs}
        return _asked(collides, (return_names, names), (return_data, contacts))

    def in_collision_internal(self, return_names: bool = False, return_data: bool = False) -> Any:
        """Whether two objects touch; if asked, also the sorted pairs of names and the contacts."""
        clashes = self._scene.list_clashes(limit=self._limit, nthreads=self._nthreads)
        # A mesh that is not convex is a surface, so what lies inside it does not collide.
        pairs = clashes["pairs"][~clashes["nested"]]
        named = ([self._by_id[i].name for i in pair] for pair in pairs.tolist())
        names = {tuple(sorted(pair)) for pair in named} if return_names else None
        bodies = np.unique(pairs[:, 1]).tolist() if return_data else []
        probes = (Probe(self, self._by_id[i], is_own=True) for i in bodies)
        contacts = _collisions(probes, False, True)[2]
        return _asked(len(pairs) > 0, (return_names, names), (return_data, contacts))

    def in_collision_other(
        self, other_manager: CollisionManager, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """Whether an object touches one of another manager; if asked, also names and contacts.

        The names are pairs, with this manager's first.
        """
        probes = self._against(other_manager)
        collides, names, contacts = _collisions(probes, return_names, return_data)
        return _asked(collides, (return_names, names), (return_data, contacts))

    def min_distance_single(
        self,
        mesh: Any,
        transform: ArrayLike | None = None,
        return_name: bool = False,
        return_data: bool = False,
    ) -> Any:
        """The least distance from a mesh to an object; if asked, also its name and the data."""
        distance, names, data = _least([self._single(mesh, transform)])
        return _asked(distance, (return_name, names[0]), (return_data, data))

    def min_distance_internal(
        self, name: Hashable | None = None, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """The least distance between two objects; if asked, also their sorted names and the data.

        With a `name`, that object is one of the two.
        """
        bodies = self._by_name.values() if name is None else [self._object(name)]
        distance, names, data = _least(Probe(self, body, is_own=True) for body in bodies)
        ordered = tuple(sorted(names)) if return_names and data else names
        return _asked(distance, (return_names, ordered), (return_data, data))

    def min_distance_other(
        self, other_manager: CollisionManager, return_names: bool = False, return_data: bool = False
    ) -> Any:
        """The least distance to an object of another manager; if asked, also names and the data.

        This manager's name is first.
        """
        distance, names, data = _least(self._against(other_manager))
        return _asked(distance, (return_names, names), (return_data, data))

    def _object(self, name: Hashable) -> Object:
        if name not in self._by_name:
            raise ValueError(f"{name} not in collision manager!")
        return self._by_name[name]

    def _store(self, new: Object) -> None:
        old = self._by_name.get(new.name)
        if old is not None and old.geometry is new.geometry:
            self._scene.set_transform(index := old.id, new.pose)
        else:
            index = self._scene.add_instance(new.geometry, new.pose)
            self._scene.set_mask(index, HULL if new.is_convex else SURFACE)
            if old is not None:
                self.remove_object(old.name)
        self._by_name[new.name] = self._by_id[index] = replace(new, id=index)

    def _geometry(self, mesh: Any) -> Geometry:
        key = type(mesh), hash(mesh)
        copy, geometry = self._remembered.pop(key, (None, None))
        if copy is None or geometry is None or not copy.matches(mesh):
            copy = MeshCopy(mesh)
            if is_convex(mesh):
                geometry = Geometry.hull(np.asarray(mesh.vertices)[np.unique(mesh.faces)])
            else:
                geometry = Geometry.triangles(mesh.vertices, mesh.faces)
        self._remembered[key] = copy, geometry
        if len(self._remembered) > REMEMBERED_MESHES:
            del self._remembered[next(iter(self._remembered))]
        return geometry

    def _single(self, mesh: Any, transform: ArrayLike | None) -> Probe:
        return Probe(self, Object.placed(EXTERNAL, self._geometry(mesh), transform))

    def _against(self, other: CollisionManager) -> list[Probe]:
        """Each object of the smaller manager, against the larger."""
        if not isinstance(other, CollisionManager):
            kind = f"{type(other).__module__}.{type(other).__name__}"
            raise TypeError(f"other_manager must be lanecast's CollisionManager, not {kind}")
        if len(self._by_name) < len(other._by_name):
            return [Probe(other, body, is_first=True) for body in self._by_name.values()]
        return [Probe(self, body) for body in other._by_name.values()]


def _collisions(
    probes: Iterable[Probe], wants_names: bool, wants_contacts: bool
) -> tuple[bool, set[Names], list[ContactData]]:
    """Whether any collides and, as far as they are wanted, the pairs of names and the contacts."""
    names, contacts = set[Names](), list[ContactData]()
    if not wants_names and not wants_contacts:
        return any(probe.ask("test_collisions") for probe in probes), names, contacts
    for probe in probes:
        found = probe.list_contacts() if wants_contacts else probe.ask("list_overlaps")
        names.update(map(probe.names, set(found["geometry_ids"].tolist())))
        contacts.extend(probe.contacts(found) if wants_contacts else [])
    return bool(names), names, contacts


def _least(probes: Iterable[Probe]) -> tuple[float, Names, DistanceData | None]:
    best = None
    for probe in probes:
        found = probe.nearest(math.inf if best is None else max(best.distance, 0))
        if found is not None and (best is None or found.distance < best.distance):
            best = found
    return (NO_DISTANCE, (None, None), None) if best is None else (best.distance, best._order, best)


def _asked(answer: Any, *extras: tuple[bool, Any]) -> Any:
    """An answer alone, or in a tuple with the extras that were asked for."""
    wanted = [value for is_wanted, value in extras if is_wanted]
    return (answer, *wanted) if wanted else answer
