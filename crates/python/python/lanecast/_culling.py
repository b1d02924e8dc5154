"""What cameras see of a scene."""

from __future__ import annotations

from collections.abc import Sequence
from typing import overload

from numpy.typing import ArrayLike

from . import _native
from ._arrays import EVERY_BIT, Array, bits, native, table
from ._broad import Frustum, native_frusta
from ._objects import Objects
from ._options import Options
from ._poses import Poses
from ._sensors import Camera


def _one_filter(nthreads: int, mask: int | None, ignore: int | None) -> _native.Options:
    options = Options({}, nthreads, mask, ignore)
    if options.shape:
        raise ValueError("mask and ignore must each be one integer, for all the frusta")
    return options.native


class Culling(Objects):
    """The part of `Scene` that culls."""

    @overload
    def cull(
        self,
        frusta: Frustum,
        /,
        *,
        mask: int | None = None,
        ignore: int | None = None,
        nthreads: int = 0,
    ) -> Array: ...

    @overload
    def cull(
        self,
        frusta: Sequence[Frustum],
        /,
        *,
        mask: int | None = None,
        ignore: int | None = None,
        nthreads: int = 0,
    ) -> list[Array]: ...

    def cull(
        self,
        frusta: Frustum | Sequence[Frustum],
        /,
        *,
        mask: int | None = None,
        ignore: int | None = None,
        nthreads: int = 0,
    ) -> Array | list[Array]:
        """The sorted ids of the objects whose bounds a `Frustum` sees, or a list for several.

        Planes are always visible. `mask` and `ignore` are one value each.
        """
        options = _one_filter(nthreads, mask, ignore)
        each = native_frusta([frusta] if isinstance(frusta, Frustum) else frusta)
        visible = _native.cull_scene(self._world, each, options)
        return visible[0] if isinstance(frusta, Frustum) else visible

    def visible_objects(
        self,
        camera: Camera,
        pose: ArrayLike,
        occluders: int | None = None,
        min_pixels: float = 0,
        *,
        mask: int | None = None,
        ignore: int | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """The objects that a `Camera` may see from one pose. Each that owns a pixel is kept.

        Returns the sorted `geometry_ids`, and in `pixels` the longer side of each one's box on the
        screen, to choose a level of detail by. Those under `min_pixels` are left out. An object
        hides others if its mask shares a bit with `occluders`; by default all do. An object that
        `mask` or `ignore` leaves out is not listed, and hides nothing.
        """
        options = _one_filter(nthreads, mask, ignore)
        ids, pixels = self._visible(camera, pose, None, occluders, min_pixels, options)
        return {"geometry_ids": ids, "pixels": pixels}

    def visible_volumes(
        self,
        camera: Camera,
        pose: ArrayLike,
        volumes: ArrayLike,
        occluders: int | None = None,
        min_pixels: float = 0,
        *,
        mask: int | None = None,
        ignore: int | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """`visible_objects` for (n, 6) boxes or (n, 4) spheres, which the scene's objects hide.

        Returns their sorted `indices`, and `pixels`.
        """
        options = _one_filter(nthreads, mask, ignore)
        rows = native(table("volumes", volumes, 6, 4))
        indices, pixels = self._visible(camera, pose, rows, occluders, min_pixels, options)
        return {"indices": indices, "pixels": pixels}

    def _visible(
        self,
        camera: Camera,
        pose: ArrayLike,
        volumes: Array | None,
        occluders: int | None,
        min_pixels: float,
        options: _native.Options,
    ) -> tuple[Array, Array]:
        if not isinstance(camera, Camera):
            raise TypeError(f"camera must be a Camera, not {type(camera).__name__}")
        hiding = EVERY_BIT if occluders is None else bits(occluders, "occluders")
        with Poses.one("pose", pose) as given:
            view = (camera._native, given.rows)
            return _native.visible_objects(self._world, view, volumes, hiding, min_pixels, options)
