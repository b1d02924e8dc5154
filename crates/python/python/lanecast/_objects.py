"""Adding, changing and removing a scene's objects."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import (
    INVALID_ID,
    Array,
    bits,
    broadcast,
    element,
    origin_for,
    recentred,
    restored,
    spread,
    table,
    unsigned,
)
from ._building import Building
from ._geometry import Geometry
from ._keywords import either
from ._local_geometry import (
    NO_FACES,
    WIDTHS,
    LocalGeometry,
    described,
    make_geometry,
    make_planes,
    origin_of_feet,
    used_vertices,
)
from ._parts import UNNAMED, Parts, names_of
from ._poses import one_matrix, transform_matrices
from ._table import Table


class Objects(Building):
    """The part of `Scene` that adds and changes objects."""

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
        return int(self.add_instances(geometry_id, one_matrix(transform)))

    def add_instances(self, geometry: Geometry | int, transforms: ArrayLike) -> Array:
        """Places a `Geometry`, or that of the object with an id, once for each transform.

        A transform is an invertible 4×4 matrix, a position, or a position and then a quaternion
        x, y, z, w. It acts on the geometry as it was given, whatever that object's own. Returns the
        new objects' ids, with the transforms' leading dimensions.
        """
        matrices = transform_matrices("transforms", transforms)
        if isinstance(geometry, Geometry):
            local, parts = geometry._local, UNNAMED
        else:
            with self._lock:
                row, columns = self._table.row(geometry), self._table.columns
                local, parts = columns.geometries[row], columns.parts[row]
        flat = matrices.reshape(-1, 4, 4)
        ids = self._append([local], np.zeros(len(flat), np.intp), flat, parts)
        if len(flat) and len(local.corners):
            self._use_origin(local.origin)
        return ids.reshape(matrices.shape[:-2])

    def set_transform(self, geometry_id: int, transform: ArrayLike) -> None:
        """Replaces one object's transform. A matrix has the translation in its last column."""
        matrix = one_matrix(transform)
        with self._lock:
            self._move(np.array([self._table.row(geometry_id)]), matrix)

    def set_transforms(self, geometry_ids: ArrayLike, transforms: ArrayLike) -> None:
        """Replaces objects' transforms, which are as for `add_instances`: one, or one for each id.

        If an id or a transform is bad, nothing changes. The last of a repeated id counts.
        """
        matrices = transform_matrices("transforms", transforms)
        with self._lock:
            rows = self._table.rows(geometry_ids)
            self._move(rows.ravel(), spread("transforms", matrices, rows.shape, (4, 4)))

    def set_mask(self, geometry_id: int, mask: int) -> None:
        """Sets an object's 32 mask bits. A query's mask must share one of them to see it."""
        with self._lock:
            row, value, columns = self._table.row(geometry_id), bits(mask), self._table.columns
            self._built = None
            self._refiltered.add(columns.ids[[row]], self._table)
            columns.masks[row] = value

    def set_groups(self, geometry_ids: ArrayLike, groups: ArrayLike) -> None:
        """Puts objects in groups, which a query can `ignore`: one for all, or one for each id.

        An object's group is its own id until this is called.
        """
        values = unsigned("groups", groups)
        with self._lock:
            rows, columns = self._table.rows(geometry_ids), self._table.columns
            values, rows = spread("groups", values, rows.shape), rows.ravel()
            self._built = None
            self._refiltered.add(columns.ids[rows], self._table)
            columns.groups[rows] = values

    def set_vertices(self, geometry_id: int, vertices: ArrayLike) -> None:
        """Gives one object's mesh new positions.

        Its tree is refitted, not rebuilt, unless it has moved so far that it needs another origin.
        """
        with self._lock:
            row, numbers = self._table.row(geometry_id), table("vertices", vertices, 3)
            old: LocalGeometry = self._table.columns.geometries[row]
            origin, used, local = old.origin, old.used, recentred(numbers, old.origin)
            native = self._with_vertices(geometry_id, old, local)
            geometry = described("triangles", native, local, used, origin)
            if origin_for(geometry.corners - origin).any() or self._is_origin_given:
                better = self._origin_of("triangles", numbers, used)
                if not np.array_equal(better, origin):
                    self._start_again()
                    faces = native.arrays()[1].reshape(-1, 3)
                    geometry = make_geometry("triangles", recentred(numbers, better), faces, better)
                    self._use_origin(better)
                    self._origin = self._origin if self._is_origin_given else None
            self._built = None
            self._table.set_geometry(row, geometry)

    def remove(self, geometry_id: int) -> None:
        """Removes an object. Its id is never used again, and its instances stay."""
        with self._lock:
            row, self._built = self._table.row(geometry_id), None
            if geometry_id < self._handed_over:
                self._builder.remove(geometry_id)
            self._table.remove(row)

    def object_bounds(self, geometry_ids: ArrayLike) -> Array:
        """The (..., 2, 3) corners of a box around each object. It may be loose if that is turned.

        Planes and empty geometries have no bounds, and give NaN.
        """
        ids = unsigned("geometry_ids", geometry_ids)
        with self._lock:
            self._table.rows(ids)
        scene, origin = self._build()
        return restored(scene.object_bounds(ids.ravel()).reshape(*ids.shape, 2, 3), origin)

    def part_names(self, geometry_ids: ArrayLike, primitive_ids: ArrayLike | None = None) -> Any:
        """The loaded file's name for the part of each primitive: a `str`, or an array of them.

        The ids broadcast. With no `primitive_ids`, each object's first primitive stands for it.
        The name is "" for a miss, and for a part that has none.
        """
        ids = unsigned("geometry_ids", geometry_ids)
        primitives = unsigned("primitive_ids", 0 if primitive_ids is None else primitive_ids)
        shape = broadcast(geometry_ids=ids.shape, primitive_ids=primitives.shape)
        ids, primitives = spread("ids", ids, shape), spread("ids", primitives, shape)
        hits, names = np.flatnonzero(ids != INVALID_ID), np.full(len(ids), "", object)
        objects, which = np.unique(ids[hits], return_inverse=True)
        with self._lock:
            rows, columns = [self._table.row(i) for i in objects.tolist()], self._table.columns
            geometries, parts = columns.geometries[rows], columns.parts[rows]
        counts = np.array([len(geometry.native) for geometry in geometries], int)[which]
        if primitive_ids is not None and (is_bad := primitives[hits] >= counts).any():
            bad = int(hits[is_bad.argmax()])
            place = element("primitive_ids", bad, shape)
            raise ValueError(f"{place}: object {ids[bad]} has no primitive {primitives[bad]}")
        names[hits] = names_of(parts, which, primitives[hits])
        return names.reshape(shape)[()]

    @property
    def geometry_ids(self) -> list[int]:
        """The ids of the objects, in order."""
        return self._table.live_ids()

    @property
    def origin(self) -> Array:
        """What is taken from positions before they are rounded to f32.

        Unless it was given, it is zero for data near zero, and follows data that moves far away.
        """
        with self._lock:
            return self._settle_origin().copy()

    @property
    def bounds(self) -> Array | None:
        """The (2, 3) corners of a box around all objects but planes, or None."""
        scene, origin = self._build()
        bounds = scene.bounds()
        return None if bounds is None else restored(np.array(bounds, np.float32), origin)

    @property
    def backend(self) -> str:
        """The name of the back end that queries run on, such as "avx2". It is never "auto"."""
        return self._build()[0].backend()

    def build(self) -> None:
        """Builds the trees now. Otherwise the first query after a change does."""
        self._build()

    def _geometry(self, kind: str, numbers: Array, faces: Array) -> LocalGeometry:
        if kind == "planes" and (numbers.dtype != np.float32 or self._is_origin_given):
            return make_planes(numbers.astype(np.float64), origin_of_feet(numbers))
        used = used_vertices(len(numbers), faces) if kind == "triangles" else None
        origin = self._origin_of(kind, numbers, used)
        local = recentred(numbers, origin, WIDTHS[kind] // 3)
        geometry = described(kind, _native.Geometry(kind, local, faces), local, used, origin)
        self._use_origin(origin)
        return geometry

    def _add(self, kind: str, numbers: Array, faces: Array) -> int:
        geometry = self._geometry(kind, numbers, faces)
        return int(self._append([geometry], np.zeros(1, np.intp), np.eye(4)[None], UNNAMED)[0])

    def _append(
        self, geometries: list[LocalGeometry], which: Array, matrices: Array, parts: Parts | Array
    ) -> Array:
        with self._lock:
            self._built, first_row = None, self._table.length
            ids = self._table.append(geometries, which, matrices, parts)
            self._planes_about_given_origin(np.arange(first_row, self._table.length))
            return ids

    def _move(self, rows: Array, matrices: Array) -> None:
        # The change is noted first, so that Ctrl-C cannot leave it made but unnoticed.
        self._built = None
        self._moved.add(self._table.columns.ids[rows], self._table)
        self._table.columns.matrices[rows] = matrices
        self._planes_about_given_origin(rows)

    def _with_vertices(self, index: int, old: LocalGeometry, vertices: Array) -> _native.Geometry:
        if index < self._handed_over:
            return self._builder.set_vertices(index, vertices)
        if old.kind == "hull":
            raise ValueError(f"object {index} is a hull, not a mesh")
        if old.kind != "triangles":
            raise ValueError(f"object {index} is not a mesh")
        numbers, faces = old.native.arrays()
        if numbers.size != vertices.size:
            raise ValueError(
                f"object {index} has {numbers.size // 3} vertices, not {len(vertices)}"
            )
        return _native.Geometry("triangles", vertices, faces)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            state = _stored.SceneState(
                quality=self._quality,
                origin=self._origin,
                is_origin_given=self._is_origin_given,
                shared_origin=self._shared_origin,
                objects=self._table.columns.taken(self._table.live_rows()),
                next_id=self._table.next_id,
            )
        return _stored.save_scene(state)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The back end and threads are this machine's defaults."""
        stored = _stored.restore_scene(state)
        Building.__init__(self, quality=stored.quality, origin=stored.origin)
        self._is_origin_given, self._shared_origin = stored.is_origin_given, stored.shared_origin
        self._table = Table(stored.objects, stored.next_id)
