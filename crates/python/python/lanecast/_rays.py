"""The arguments of a ray query."""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, joined, real, rows
from ._options import Options


class _InvalidRays(str):
    """The text of a warning. `warnings` shows a text once for each line of the caller, so these
    all count as one text, whatever numbers they hold."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _InvalidRays) or super().__eq__(other)

    def __hash__(self) -> int:
        return hash(_InvalidRays)


def ray_arguments(
    world: _native.World, rows: Array, options: Options, leaving: bool
) -> dict[str, Any]:
    """What the native half takes for whole rays."""
    return {
        "world": world,
        "rows": rows,
        "origins": None,
        "sensor": None,
        "range": None,
        "options": options.native,
        "is_leaving": bool(leaving),
    }


class Rays:
    """Flat rays and their options, as `native` arguments. Contiguous input is not copied."""

    shape: tuple[int, ...]

    def __init__(
        self,
        world: _native.World,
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
        parts: dict[str, Array] = {}
        if rays is not None:
            parts["rays"] = rows("rays", rays, 6, 8)
        elif origins is not None and directions is not None:
            parts["origins"] = rows("origins", origins, 3)
            parts["directions"] = rows("directions", directions, 3)

        near, far = np.asarray(0.0), np.asarray(math.inf)
        has_own_range = "rays" in parts and parts["rays"].shape[-1] == 8
        if has_own_range:
            near, far = parts["rays"][..., 6], parts["rays"][..., 7]
        near = near if tnear is None else real("tnear", tnear)
        far = far if tfar is None else real("tfar", tfar)
        shapes = {name: part.shape[:-1] for name, part in parts.items()}
        shapes |= {"tnear": near.shape, "tfar": far.shape}
        common = Options(shapes, nthreads, mask, ignore, faces)
        self.shape = common.shape
        self.count = math.prod(self.shape)

        shared_range = None
        if near.size == 1 and far.size == 1:
            shared_range = (near.item(), far.item())
        elif not has_own_range or tnear is not None or tfar is not None:
            bare = {name: part[..., :6] for name, part in parts.items()}
            dtype = parts["rays" if "rays" in parts else "origins"].dtype
            parts = {"rays": joined(dtype, **bare, tnear=near[..., None], tfar=far[..., None])}

        starts = parts.get("origins")
        if starts is not None:
            starts = (
                starts.reshape(1, 3).copy() if starts.size == 3 else common.flat("origins", starts)
            )
        name = "rays" if "rays" in parts else "directions"
        self.native = ray_arguments(world, common.flat(name, parts[name]), common, leaving)
        self.native.update(origins=starts, range=shared_range)

    def warn(self, invalid: int) -> None:
        """Tells the caller of a query how many of its rays were invalid."""
        if invalid:
            causes = "a NaN, an infinite origin or direction, or a zero direction"
            message = f"{invalid} of {self.count} rays are invalid and miss ({causes})"
            warnings.warn(_InvalidRays(message), RuntimeWarning, stacklevel=3)
