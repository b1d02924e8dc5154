"""Moving spheres."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import (
    ZERO,
    Array,
    calls,
    check_finite,
    concatenated,
    fixed,
    joined,
    origin_for,
    planes_about,
    real,
    recentred,
    restored,
    rows,
    threads,
)
from ._filters import Filters


def sweep(
    spheres: tuple[ArrayLike, ArrayLike, ArrayLike, ArrayLike],
    origin: Array,
    query: Callable[[Array, _native.Filters], dict[str, Array]],
    mask: ArrayLike | None = None,
    ignore: ArrayLike | None = None,
) -> dict[str, Array]:
    """Runs a native query on starts, ends, radii and restitutions."""
    starts, ends, radii, restitution = spheres
    array = joined(
        starts=recentred(rows("starts", starts, 3), origin),
        ends=recentred(rows("ends", ends, 3), origin),
        radii=real("radii", radii)[..., None],
        restitution=real("restitution", restitution)[..., None],
    )
    filters = Filters({"spheres": array.shape[:-1]}, mask, ignore)
    shape, flat = filters.shape, filters.flat("spheres", array)
    check_finite("sphere", flat)
    if (is_negative := (flat[:, 6:] < 0).any(axis=1)).any():
        raise ValueError(f"sphere {is_negative.argmax()}: its radius or restitution is negative")
    found = concatenated([query(flat[p], filters.native(p)) for p in calls(len(flat), 1 << 13)])
    numbers, ids = found["numbers"].reshape(*shape, 13), found["ids"].reshape(*shape, 2)
    return {
        "t": numbers[..., 0],
        "point": restored(numbers[..., 1:4], origin),
        "normal": numbers[..., 4:7],
        "end": restored(numbers[..., 7:10], origin),
        "velocity": numbers[..., 10:],
        "geometry_ids": ids[..., 0],
        "primitive_ids": ids[..., 1],
    }


def sweep_spheres_plane(
    starts: ArrayLike,
    ends: ArrayLike,
    radii: ArrayLike,
    plane: ArrayLike,
    *,
    restitution: ArrayLike = 1.0,
    nthreads: int = 0,
) -> dict[str, Array]:
    """Each moving sphere's contact with the plane n·x + d = 0, from either side.

    `starts` and `ends` are (..., 3), `plane` is (nx, ny, nz, d), and all but that broadcast.
    Returns the time `t` from 0 to 1, the contact's `point` and `normal`, and the `end` and
    `velocity` after the bounce. With no contact, `t` is inf, `point` is NaN and the sphere goes on.
    """
    terms, count = fixed("plane", plane, 4), threads(nthreads)
    centers = rows("starts", starts, 3), rows("ends", ends, 3)
    origin = ZERO if all(part.dtype == np.float32 for part in centers) else origin_for(*centers)
    terms = planes_about(terms, origin)
    spheres = (*centers, radii, restitution)
    result = sweep(
        spheres, origin, lambda part, _: _native.sweep_plane(part, terms.tolist(), count)
    )
    return {name: array for name, array in result.items() if not name.endswith("_ids")}
