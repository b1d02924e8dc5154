"""Moving spheres."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, fixed, joined, real, rows, shaped
from ._options import Options


def sweep_rows(starts: ArrayLike, ends: ArrayLike, radii: ArrayLike, bounce: ArrayLike) -> Array:
    """Rows of a start, an end, a radius and a restitution."""
    centers = {"starts": rows("starts", starts, 3), "ends": rows("ends", ends, 3)}
    return joined(
        np.result_type(*centers.values()),
        **centers,
        radii=real("radii", radii)[..., None],
        restitution=real("restitution", bounce)[..., None],
    )


def impacts(columns: dict[str, Array], shape: tuple[int, ...]) -> dict[str, Array]:
    """The native half's results, with the spheres' leading dimensions."""
    return shaped(columns, shape, point=3, normal=3, end=3, velocity=3)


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
    terms = fixed("plane", plane, 4).tolist()
    spheres = sweep_rows(starts, ends, radii, restitution)
    options = Options({"spheres": spheres.shape[:-1]}, nthreads)
    found = _native.sweep_plane(terms, options.flat("spheres", spheres), options.native)
    result = impacts(found, options.shape)
    return {name: array for name, array in result.items() if not name.endswith("_ids")}
