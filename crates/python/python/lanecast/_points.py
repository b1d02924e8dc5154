"""The arguments of a query at points."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, one_number, rows
from ._grid import Grid
from ._options import Options, choice


def point_arguments(
    world: _native.World,
    points: ArrayLike,
    nthreads: int,
    *,
    mask: ArrayLike | None,
    ignore: ArrayLike | None,
    faces: str = "both",
    max_distance: float | None = None,
    invalid: str = "raise",
    inside: str = "winding",
) -> tuple[dict[str, Any], tuple[int, ...]]:
    """What the native half takes, and the leading dimensions of its results."""
    source: Array | _native.Grid
    if isinstance(points, Grid):
        options = Options({"points": points.shape}, nthreads, mask, ignore, faces)
        if options.shape != points.shape:
            raise ValueError(f"mask and ignore must broadcast to the grid's shape, {points.shape}")
        source = points._native()
    else:
        array = rows("points", points, 3)
        options = Options({"points": array.shape[:-1]}, nthreads, mask, ignore, faces)
        source = options.flat("points", array)
    arguments = {
        "world": world,
        "points": source,
        "options": options.native,
        "within": None if max_distance is None else one_number("max_distance", max_distance),
        "skips_invalid": choice("invalid", invalid, "raise", "skip") == "skip",
        "by_parity": choice("inside", inside, "winding", "parity") == "parity",
    }
    return arguments, options.shape
