"""The arguments of a ray query."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _native
from ._arrays import Array, contiguous, joined, real, recentred, rows
from ._filters import Filters

FIRST_CALL = 1 << 17


class _InvalidRays(str):
    """The text of a warning. `warnings` shows a text once for each line of the caller, so these
    all count as one text, whatever numbers they hold."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _InvalidRays) or super().__eq__(other)

    def __hash__(self) -> int:
        return hash(_InvalidRays)


class Rays:
    """Checked, flat rays in a scene's frame. Contiguous f32 input is borrowed, not copied."""

    shape: tuple[int, ...]

    def __init__(
        self,
        origin: Array,
        given: tuple[ArrayLike | None, ArrayLike | None, ArrayLike | None],
        options: tuple[ArrayLike | None, ArrayLike | None, int],
        filters: tuple[ArrayLike, ArrayLike | None, str, bool],
    ) -> None:
        (rays, origins, directions), (tnear, tfar, nthreads) = given, options
        mask, ignore, faces, leaving = filters
        if (rays is None) == (origins is None) or (origins is None) != (directions is None):
            raise TypeError("give either rays, or both origins and directions")
        if np.ndim(nthreads):
            raise TypeError("give two arrays by name, as origins=... and directions=...")
        self._threads = _arrays.threads(nthreads)
        parts: dict[str, Array] = {}
        if rays is not None:
            parts["rays"] = recentred(rows("rays", rays, 6, 8), origin)
        elif origins is not None and directions is not None:
            parts["origins"] = recentred(rows("origins", origins, 3), origin)
            parts["directions"] = rows("directions", directions, 3)

        near, far = np.asarray(0.0), np.asarray(math.inf)
        has_own_range = "rays" in parts and parts["rays"].shape[-1] == 8
        if has_own_range:
            near, far = parts["rays"][..., 6], parts["rays"][..., 7]
        near = near if tnear is None else real("tnear", tnear)
        far = far if tfar is None else real("tfar", tfar)
        shapes = {name: part.shape[:-1] for name, part in parts.items()}
        shapes |= {"tnear": near.shape, "tfar": far.shape}
        self._filters, self._leaving = Filters(shapes, mask, ignore, faces), bool(leaving)
        self.shape = self._filters.shape
        self.count = math.prod(self.shape)

        self._range: tuple[float, float] | None = None
        if near.size == 1 and far.size == 1:
            self._range = (near.item(), far.item())
        elif not has_own_range or tnear is not None or tfar is not None:
            bare = {name: part[..., :6] for name, part in parts.items()}
            parts = {"rays": joined(**bare, tnear=near[..., None], tfar=far[..., None])}

        self._rows = contiguous(self._flat(parts["rays" if "rays" in parts else "directions"]))
        self._origins = parts.get("origins")
        if self._origins is not None:
            is_shared = self._origins.size == 3
            self._origins = self._origins.reshape(1, 3) if is_shared else self._flat(self._origins)

    def _flat(self, part: Array) -> Array:
        whole = np.broadcast_to(part, (*self.shape, part.shape[-1]))
        return np.ascontiguousarray(whole.reshape(-1, part.shape[-1]))

    def calls(self, first: int = FIRST_CALL) -> Iterator[tuple[slice, _native.Rays]]:
        """The rays, in slices that each take a short time."""
        for part in _arrays.calls(self.count, first):
            origins, filters = self._origins, self._filters.native(part)
            origins = origins if origins is None or len(origins) == 1 else origins[part]
            options = (self._range, filters, self._leaving, self._threads)
            yield part, _native.Rays(self._rows[part], origins, None, *options)

    def warn(self, invalid: int) -> None:
        """Tells the caller of a query how many of its rays were invalid."""
        if invalid:
            causes = "a NaN, an infinite origin or direction, or a zero direction"
            message = f"{invalid} of {self.count} rays are invalid and miss ({causes})"
            warnings.warn(_InvalidRays(message), RuntimeWarning, stacklevel=3)
