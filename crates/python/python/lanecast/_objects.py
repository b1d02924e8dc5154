"""Adding, changing and removing a scene's objects."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import (
    INVALID_ID,
    NO_FACES,
    Array,
    bits,
    broadcast,
    contiguous,
    element,
    fixed,
    native,
    one_integer,
    spread,
    table,
    threads,
    unsigned,
)
from ._geometry import Geometry
from ._keywords import either
from ._poses import Poses


def _id(geometry_id: int) -> int:
    """One id that fits the native half."""
    index = one_integer("geometry_id", geometry_id)
    if not 0 <= index < INVALID_ID:
        raise ValueError(f"no object has the id {index}")
    return index


class Objects:
    """The part of `Scene` that adds and changes objects."""

    def __init__(
        self,
        nthreads: int = 0,
        *,
        quality: str = "balanced",
        backend: str = "auto",
        origin: ArrayLike | None = None,
    ) -> None:
        given = None if origin is None else fixed("origin", origin, 3).tolist()
        self._world = _native.World(quality, backend, threads(nthreads), given)

    def add_triangles(
        self,
        vertices: ArrayLike | None = None,
        faces: ArrayLike | None = None,
        *,
        vertex_positions: ArrayLike | None = None,
        triangle_indices: ArrayLike | None = None,
    ) -> int:
        """Adds a mesh of (n, 3) vertices and (m, 3) indices, and returns its id.

        `vertex_positions` and `triangle_indices` are Open3D's names for the two.
        """
        points = table("vertices", either(vertices=vertices, vertex_positions=vertex_positions), 3)
        indices = unsigned("faces", either(faces=faces, triangle_indices=triangle_indices), 3)
        return self._add("triangles", points, indices)

    def add_spheres(self, spheres: ArrayLike) -> int:
        """Adds (n, 4) rows of x, y, z and radius as one object, and returns its id."""
        return self._add("spheres", table("spheres", spheres, 4), NO_FACES)

    def add_boxes(self, boxes: ArrayLike) -> int:
        """Adds (n, 6) rows of a lowest and a highest corner as one object, and returns its id."""
        return self._add("boxes", table("boxes", boxes, 6), NO_FACES)

    def add_capsules(self, capsules: ArrayLike) -> int:
        """Adds (n, 7) rows of two ends and a radius as one object, and returns its id."""
        return self._add("capsules", table("capsules", capsules, 7), NO_FACES)

    def add_cylinders(self, cylinders: ArrayLike) -> int:
        """Adds (n, 7) rows of two caps' centres and a radius as one object, and returns its id."""
        return self._add("cylinders", table("cylinders", cylinders, 7), NO_FACES)

    def add_planes(self, planes: ArrayLike) -> int:
        """Adds (n, 4) rows of the terms of n·x + d = 0 as one object, and returns its id."""
        return self._add("planes", table("planes", planes, 4), NO_FACES)

    def add_instance(self, geometry_id: Geometry | int, transform: ArrayLike) -> int:
        """`add_instances` for one transform. It returns the new object's id."""
        return self._place_each(geometry_id, Poses.one("transform", transform, is_rigid=False))

    def add_instances(self, geometry: Geometry | int, transforms: ArrayLike) -> Array:
        """Places a `Geometry`, or that of the object with an id, once for each transform.

        A transform is an invertible 4×4 matrix, a position, or a position and then a quaternion
        x, y, z, w. It acts on the geometry as it was given, whatever that object's own. Returns the
        new objects' ids, with the transforms' leading dimensions.
        """
        given = Poses("transforms", transforms, are_rigid=False)
        first = self._place_each(geometry, given)
        return np.arange(first, first + math.prod(given.shape), dtype=np.uint32).reshape(
            given.shape
        )

    def set_transform(self, geometry_id: int, transform: ArrayLike) -> None:
        """Replaces one object's transform. A matrix has the translation in its last column."""
        with Poses.one("transform", transform, is_rigid=False) as given:
            self._world.set_transforms(np.array([_id(geometry_id)], np.uint32), given.rows)

    def set_transforms(self, geometry_ids: ArrayLike, transforms: ArrayLike) -> None:
        """Replaces objects' transforms, which are as for `add_instances`: one, or one for each id.

        If an id or a transform is bad, nothing changes. The last of a repeated id counts.
        """
        with Poses("transforms", transforms, are_rigid=False) as given:
            ids = unsigned("geometry_ids", geometry_ids)
            with self._naming(ids):
                self._world.set_transforms(ids, given.spread(ids.shape))

    def set_mask(self, geometry_id: int, mask: int) -> None:
        """Sets an object's 32 mask bits. A query's mask must share one of them to see it."""
        self._world.set_mask(_id(geometry_id), bits(mask))

    def set_groups(self, geometry_ids: ArrayLike, groups: ArrayLike) -> None:
        """Puts objects in groups, which a query can `ignore`: one for all, or one for each id.

        Where no object is in a group of that number, `ignore` takes it for an object's id.
        """
        ids = unsigned("geometry_ids", geometry_ids)
        with self._naming(ids):
            values = spread("groups", unsigned("groups", groups), ids.shape)
            self._world.set_groups(ids, contiguous(values, np.uint32))

    def set_vertices(self, geometry_id: int, vertices: ArrayLike) -> None:
        """Gives one object's mesh new positions. Its tree is refitted, not rebuilt."""
        self._world.set_vertices(_id(geometry_id), native(table("vertices", vertices, 3)))

    def remove(self, geometry_id: int) -> None:
        """Removes an object. Its id is never used again, and its instances stay."""
        self._world.remove(_id(geometry_id))

    def object_bounds(self, geometry_ids: ArrayLike) -> Array:
        """The (..., 2, 3) corners of a box around each object. It may be loose if that is turned.

        Planes and empty geometries have no bounds, and give NaN.
        """
        ids = unsigned("geometry_ids", geometry_ids)
        with self._naming(ids):
            return self._world.object_bounds(ids).reshape(*ids.shape, 2, 3)

    def part_names(self, geometry_ids: ArrayLike, primitive_ids: ArrayLike | None = None) -> Any:
        """The loaded file's name for the part of each primitive: a `str`, or an array of them.

        The ids broadcast. With no `primitive_ids`, each object's first primitive stands for it.
        The name is "" for a miss, and for a part that has none.
        """
        ids = unsigned("geometry_ids", geometry_ids)
        primitives = unsigned("primitive_ids", 0 if primitive_ids is None else primitive_ids)
        shape = broadcast(geometry_ids=ids.shape, primitive_ids=primitives.shape)
        ids, primitives = (
            contiguous(spread("ids", a, shape), np.uint32) for a in (ids, primitives)
        )
        counts = self._world.primitive_counts(ids)
        if (is_bad := (counts < 0) & (ids != INVALID_ID)).any():
            raise ValueError(f"no object has the id {ids[is_bad.argmax()]}")
        if primitive_ids is not None and (is_bad := (counts >= 0) & (primitives >= counts)).any():
            bad = int(is_bad.argmax())
            place = element("primitive_ids", bad, shape)
            raise ValueError(f"{place}: object {ids[bad]} has no primitive {primitives[bad]}")
        names, which = self._world.part_names(ids, primitives)
        return np.array(names, object)[which].reshape(shape)[()]

    @property
    def geometry_ids(self) -> list[int]:
        """The ids of the objects, in order."""
        return self._world.ids()

    @property
    def origin(self) -> Array:
        """What is taken from most positions before they are rounded to f32.

        Unless it was given, it is zero for data near zero, and follows data that moves far away.
        """
        return np.array(self._world.origin())

    @property
    def bounds(self) -> Array | None:
        """The (2, 3) corners of a box around all objects but planes, or None."""
        corners = self._world.bounds()
        return corners.reshape(2, 3) if len(corners) else None

    @property
    def backend(self) -> str:
        """The name of the back end that queries run on, such as "avx2". It is never "auto"."""
        return self._world.build()

    def build(self) -> None:
        """Builds the trees now. Otherwise the first query after a change does."""
        self._world.build()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes it and its trees to a `.lanecast` file, which `lanecast.load` opens at once.

        The file appears whole or not at all, and replaces no file of another kind. Every later
        release reads it.
        """
        self._world.save(os.fspath(path))

    def _add(self, kind: str, numbers: Array, faces: Array) -> int:
        return self._world.add(kind, native(numbers), faces)

    def _place_each(self, geometry: Geometry | int, transforms: Poses) -> int:
        """Returns the first new id."""
        with transforms:
            if isinstance(geometry, Geometry):
                return self._world.add_instances(geometry._native, transforms.rows)
            return self._world.add_instances_of(_id(geometry), transforms.rows)

    @contextmanager
    def _naming(self, ids: Array) -> Iterator[None]:
        """Gives the index of an id that no object has, in place of the native half's error."""
        try:
            yield
        except ValueError:
            if (is_bad := self._world.primitive_counts(ids) < 0).any():
                bad = int(is_bad.argmax())
                place = element("geometry_ids", bad, ids.shape)
                raise ValueError(f"{place}: no object has the id {ids.flat[bad]}") from None
            raise

    def __getstate__(self) -> dict[str, Any]:
        return _stored.save(self._world)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The back end and threads are this machine's defaults."""
        self._world = _stored.restore("scene", state)
