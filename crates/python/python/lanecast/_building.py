"""What a scene holds, the choice of its origin, and building it when a query comes."""

from __future__ import annotations

import os
import threading
import warnings
import weakref

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import ZERO, Array, fixed, origin_for, threads
from ._local_geometry import Placed, corners_of, local_point, make_planes
from ._table import ChangedIds, Table

# Far geometry this close to an origin that is in use shares it, and so shares one tree.
NEARBY = 4096.0

_every_scene: weakref.WeakSet[Building] = weakref.WeakSet()


def _unlock_after_fork() -> None:
    for scene in _every_scene:
        if not scene._lock.acquire(blocking=False):
            # The thread that was changing or building it is not in this process.
            scene._start_again()
        scene._lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unlock_after_fork)


class Building:
    """The part of `Scene` that keeps the native scene in step with a table of objects."""

    def __init__(
        self,
        nthreads: int = 0,
        *,
        quality: str = "balanced",
        backend: str = "auto",
        origin: ArrayLike | None = None,
    ) -> None:
        threads(nthreads)
        self._nthreads, self._quality, self._backend = nthreads, quality, backend
        self._origin = None if origin is None else fixed("origin", origin, 3)
        if self._origin is not None and not np.isfinite(self._origin).all():
            raise ValueError(f"the origin {self._origin.tolist()} is not finite")
        self._is_origin_given = origin is not None
        self._shared_origin = ZERO if self._origin is None else self._origin
        self._table = Table()
        self._lock = threading.Lock()
        self._start_again()
        _every_scene.add(self)

    def _start_again(self) -> None:
        self._builder = _native.Builder(self._quality, self._backend)
        self._built: tuple[_native.Scene, Array] | None = None
        # The builder has had the objects below this id, but not these changes to them.
        self._handed_over = 0
        self._moved, self._refiltered = ChangedIds(), ChangedIds()

    def _origin_of(self, kind: str, numbers: Array, used: Array | None) -> Array:
        """The origin for a geometry. f32 is taken as it is, unless the scene was given one."""
        if numbers.dtype == np.float32 and not self._is_origin_given:
            return ZERO
        corners = corners_of(kind, numbers, used)
        own = ZERO if numbers.dtype == np.float32 else origin_for(corners)
        return self._origin_in_place_of(own, corners)

    def _origin_in_place_of(self, own: Array, corners: Array) -> Array:
        """The origin for a geometry that has these corners, and would by itself pick `own`.

        A given origin is used unless it would cost precision, as for a model that is made at zero.
        """
        if self._is_origin_given and self._origin is not None and len(corners):
            if np.abs(corners - self._origin).max() <= 2 * np.abs(corners - own).max():
                return self._origin
        return self._nearby_or(own)

    def _nearby_or(self, origin: Array) -> Array:
        """The shared origin, if it is close enough to stand in for this one."""
        shared = self._shared_origin
        is_nearby = origin.any() and shared.any() and np.abs(origin - shared).max() <= NEARBY
        return shared if is_nearby else origin

    def _use_origin(self, origin: Array) -> None:
        """The first origin that is not zero becomes the shared one."""
        if not self._shared_origin.any():
            self._shared_origin = origin

    def _planes_about_given_origin(self, rows: Array) -> None:
        """Planes have no place of their own, so new ones take that of a given origin."""
        if self._is_origin_given and self._origin is not None:
            columns = self._table.columns
            for row in rows[
                columns.are_f64_planes[rows] & (columns.ids[rows] >= self._handed_over)
            ]:
                local = local_point(columns.matrices[row], self._origin)
                self._table.set_geometry(row, make_planes(columns.geometries[row].terms, local))

    def _changed_rows(self) -> Array:
        """Those of the moved objects, and then those of the new ones."""
        moved, new = self._moved.rows(self._table), self._new_rows()
        if not len(new):
            return moved
        return np.concatenate([moved[self._table.columns.ids[moved] < self._handed_over], new])

    def _new_rows(self) -> Array:
        if self._handed_over == self._table.next_id:
            return np.empty(0, np.intp)
        return self._table.live_rows(self._handed_over)

    def _all(self) -> Placed:
        return self._table.placed(self._table.live_rows())

    def _blurred(self, changed: Placed, origin: Array) -> Array:
        """The ids of the changed objects that are too far from an origin."""
        ids = changed.blurred(origin)
        return np.intersect1d(ids, self._all().without_models().ids) if len(ids) else ids

    def _settle_origin(self) -> Array:
        """The origin stays from one build to the next, unless a change would be blurred by it."""
        old = self._origin
        if old is not None and self._is_origin_given:
            return old
        if old is not None and not len(
            self._blurred(self._table.placed(self._changed_rows()), old)
        ):
            return old
        everything = self._all()
        placed = everything.with_corners()
        if not len(placed.ids):
            # Planes alone settle nothing, as they do not say where the rest will be.
            return everything.origins[0] if len(everything.ids) else ZERO
        origin = self._nearby_or(placed.best_origin())
        if old is None or not np.array_equal(old, origin):
            self._start_again()
        self._origin = origin
        return origin

    def _recentre_planes(self, rows: Array, origin: Array) -> bool:
        """A normal that is rounded to f32 keeps its plane in place only near the plane's origin."""
        columns, is_changed = self._table.columns, False
        for row in rows[columns.are_f64_planes[rows]]:
            local = local_point(columns.matrices[row], origin)
            if np.abs(local - columns.origins[row]).max() > NEARBY:
                self._start_again()
                self._table.set_geometry(row, make_planes(columns.geometries[row].terms, local))
                is_changed = True
        return is_changed

    def _hand_over(self, changed: Placed, origin: Array, nthreads: int) -> None:
        """Tells the builder of every change. The new objects come last in `changed`."""
        ids, matrices, new = changed.ids, changed.matrices_about(origin), self._new_rows()
        moved = len(ids) - len(new)
        self._builder.set_transforms(ids[:moved], matrices[:moved])
        if len(new):
            natives = [geometry.native for geometry in changed.geometries[moved:]]
            try:
                self._builder.add(ids[moved:], natives, matrices[moved:], nthreads)
                self._refiltered.add(ids[moved:], self._table)
                self._handed_over = self._table.next_id
            except BaseException:
                # Ctrl-C between adding and counting would shift every later id.
                self._start_again()
                raise
        if self._refiltered:
            rows, columns = self._refiltered.rows(self._table), self._table.columns
            self._builder.set_filters(columns.ids[rows], columns.masks[rows], columns.groups[rows])
        self._moved, self._refiltered = ChangedIds(), ChangedIds()

    def _build(self) -> tuple[_native.Scene, Array]:
        """The current native scene, which never changes, and its origin."""
        if built := self._built:
            return built
        with self._lock:
            if self._built is None:
                rows, origin = self._changed_rows(), self._origin
                changed = self._table.placed(rows)
                if origin is None or len(changed.blurred(origin)):
                    if origin is None:
                        # The last build may have had another.
                        self._start_again()
                    origin, rows = self._settle_origin(), self._changed_rows()
                    changed = self._table.placed(rows)
                    if len(blurred := self._blurred(changed, origin)):
                        warnings.warn(
                            f"object {blurred.min()} is so far from the scene's origin "
                            f"{origin.tolist()} that f32 blurs it; "
                            "give distant parts their own scenes",
                            RuntimeWarning,
                            stacklevel=3,
                        )
                if self._recentre_planes(rows, origin):
                    changed = self._all()
                nthreads = threads(self._nthreads)
                self._hand_over(changed, origin, nthreads)
                self._built = self._builder.build(origin.tolist(), nthreads), origin
            return self._built
