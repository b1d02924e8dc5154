"""The arguments of a query at points."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, calls, check_finite, one_number, recentred, rows, threads
from ._filters import Filters, choice

FIRST_CALL = 1 << 13


class Points:
    """Checked, flat points in a scene's frame, with their options."""

    def __init__(
        self,
        origin: Array,
        points: ArrayLike,
        nthreads: int,
        *,
        mask: ArrayLike | None,
        ignore: ArrayLike | None,
        faces: str = "both",
        max_distance: float | None = None,
        invalid: str = "raise",
        inside: str = "winding",
    ) -> None:
        array = recentred(rows("points", points, 3), origin)
        skips_invalid = choice("invalid", invalid, "raise", "skip") == "skip"
        if not skips_invalid:
            check_finite("point", array.reshape(-1, 3))
        self._filters = Filters({"points": array.shape[:-1]}, mask, ignore, faces)
        self.shape, self._rows = self._filters.shape, self._filters.flat("points", array)
        self._options: dict[str, Any] = {
            "within": None if max_distance is None else one_number("max_distance", max_distance),
            "skips_invalid": skips_invalid,
            "by_parity": choice("inside", inside, "winding", "parity") == "parity",
            "threads": threads(nthreads),
        }

    def fill_gaps(self) -> Array:
        """Moves the skipped points to zero, for a query that refuses them. Returns their rows."""
        if not self._options["skips_invalid"]:
            return np.empty(0, np.intp)
        is_finite = np.isfinite(self._rows).all(axis=1, keepdims=True)
        self._rows = np.where(is_finite, self._rows, np.float32(0))
        return np.flatnonzero(~is_finite)

    def calls(self, first: int = FIRST_CALL) -> Iterator[tuple[slice, dict[str, Any]]]:
        """The points and their options, in slices that each take a short time."""
        for part in calls(len(self._rows), first):
            filters = self._filters.native(part)
            yield part, {"points": self._rows[part], "filters": filters, **self._options}

    def joined(self, parts: list[Array]) -> Array:
        """The results of the calls, with the points' leading dimensions."""
        return np.concatenate(parts).reshape(self.shape)
