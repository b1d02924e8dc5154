"""A scene's objects as columns, so that a change to many takes a few NumPy operations."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import EVERY_BIT, INVALID_ID, Array, element, one_integer, unsigned
from ._local_geometry import LocalGeometry, Placed
from ._parts import UNNAMED, Parts


@dataclass(frozen=True)
class Columns:
    """A row for each object, in the order of their ids."""

    ids: Array
    geometries: Array
    # In the caller's f64 frame.
    matrices: Array
    masks: Array
    groups: Array
    parts: Array
    # These two repeat what the geometries say, which would take a Python loop to ask.
    origins: Array
    are_f64_planes: Array
    is_live: Array

    @classmethod
    def of(
        cls,
        ids: Array,
        geometries: list[LocalGeometry],
        which: Array,
        matrices: Array,
        parts: Parts | Array,
    ) -> Columns:
        """New objects. `which` has an index into the geometries for each.

        `parts` is one for all, or one for each.
        """
        return cls(
            ids=ids,
            geometries=np.array(geometries, object)[which],
            matrices=matrices,
            masks=np.full(len(ids), EVERY_BIT, np.uint32),
            groups=ids.copy(),
            parts=np.full(len(ids), parts, object),
            origins=np.array([g.origin for g in geometries]).reshape(-1, 3)[which],
            are_f64_planes=np.array([g.terms is not None for g in geometries], bool)[which],
            is_live=np.ones(len(ids), bool),
        )

    @cached_property
    def each(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def taken(self, rows: Array) -> Columns:
        """A copy of some rows."""
        return Columns(*(column.take(rows, axis=0) for column in self.each))


class Table:
    """The objects of a scene. A removed one keeps its row until most rows are like it."""

    def __init__(self, columns: Columns | None = None, next_id: int = 0) -> None:
        if columns is None:
            ids = np.empty(0, np.uint32)
            columns = Columns.of(ids, [], ids, np.empty((0, 4, 4)), UNNAMED)
        # Past `length`, the columns have room to grow.
        self.columns, self.length = columns, len(columns.ids)
        self.next_id = next_id
        self._removed = 0

    def append(
        self, geometries: list[LocalGeometry], which: Array, matrices: Array, parts: Parts | Array
    ) -> Array:
        """Adds objects, and returns their ids."""
        count, start = len(matrices), self.length
        if self.next_id + count > INVALID_ID:
            raise ValueError(f"a scene has {INVALID_ID} ids to give, and they have run out")
        ids = np.arange(self.next_id, self.next_id + count, dtype=np.uint32)
        if start + count > len(self.columns.ids):
            room = max(start + count, 2 * start)
            grown = Columns(*(np.empty((room, *c.shape[1:]), c.dtype) for c in self.columns.each))
            for column, old in zip(grown.each, self.columns.each, strict=True):
                column[:start] = old[:start]
            self.columns = grown
        added = Columns.of(ids, geometries, which, matrices, parts)
        for column, values in zip(self.columns.each, added.each, strict=True):
            column[start : start + count] = values
        self.length, self.next_id = start + count, self.next_id + count
        return ids

    def remove(self, row: int) -> None:
        """Removes an object. Other rows may then be renumbered."""
        self.columns.is_live[row], self.columns.geometries[row] = False, None
        self.columns.parts[row] = UNNAMED
        self._removed += 1
        if 2 * self._removed > self.length + 64:
            live = self.live_rows()
            self.columns, self.length, self._removed = self.columns.taken(live), len(live), 0

    def set_geometry(self, row: int, geometry: LocalGeometry) -> None:
        self.columns.geometries[row], self.columns.origins[row] = geometry, geometry.origin

    def row(self, geometry_id: int) -> int:
        """The row of one object."""
        index, ids = one_integer("geometry_id", geometry_id), self.columns.ids[: self.length]
        # A key of another type would make NumPy convert every id.
        row = int(ids.searchsorted(np.uint32(index))) if 0 <= index < self.next_id else len(ids)
        if row == len(ids) or ids[row] != index or not self.columns.is_live[row]:
            raise ValueError(f"no object has the id {index}")
        return row

    def rows(self, geometry_ids: ArrayLike) -> Array:
        """The rows of objects, in the shape of their ids."""
        ids = unsigned("geometry_ids", geometry_ids)
        rows, is_known = self._find(ids.ravel())
        if not is_known.all():
            bad = int(is_known.argmin())
            place = element("geometry_ids", bad, ids.shape)
            raise ValueError(f"{place}: no object has the id {ids.flat[bad]}")
        return rows.reshape(ids.shape)

    def surviving_rows(self, ids: Array) -> Array:
        """The rows of those of the objects that have not been removed."""
        rows, is_known = self._find(ids)
        survivors: Array = rows[is_known]
        return survivors

    def live_rows(self, first_id: int = 0) -> Array:
        """The rows of all objects from an id on."""
        start = self.columns.ids[: self.length].searchsorted(np.uint32(first_id))
        rows: Array = self.columns.is_live[start : self.length].nonzero()[0] + start
        return rows

    def live_ids(self) -> list[int]:
        """All ids. It needs no lock, so that a scene can be shown while it is being built."""
        length, columns = self.length, self.columns
        ids: list[int] = columns.ids[:length][columns.is_live[:length]].tolist()
        return ids

    def placed(self, rows: Array) -> Placed:
        """Where some objects are."""
        columns = self.columns
        matrices, origins = columns.matrices.take(rows, axis=0), columns.origins.take(rows, axis=0)
        return Placed(columns.ids[rows], columns.geometries[rows], matrices, origins)

    def _find(self, ids: Array) -> tuple[Array, Array]:
        if not self.length:
            return np.zeros(len(ids), np.intp), np.zeros(len(ids), bool)
        known = self.columns.ids[: self.length]
        if known[-1] == self.length - 1:
            rows = np.minimum(ids, self.length - 1, dtype=np.intp)
        else:
            rows = known[:-1].searchsorted(ids)
        return rows, (known[rows] == ids) & self.columns.is_live[rows]


class ChangedIds:
    """Ids that the native builder has yet to hear about. Some may be listed twice."""

    def __init__(self) -> None:
        self._parts: list[Array] = []
        self._count = 0

    def __bool__(self) -> bool:
        return self._count > 0

    def add(self, ids: Array, table: Table) -> None:
        self._parts.append(ids)
        self._count += len(ids) + 1
        # Changes with no query between them must not pile up.
        if self._count > 4 * table.length + 64:
            self._parts = [table.columns.ids[np.unique(self.rows(table))]]
            self._count = len(self._parts[0])

    def rows(self, table: Table) -> Array:
        if not self._parts:
            return np.empty(0, np.intp)
        return table.surviving_rows(np.concatenate(self._parts))
