"""The names that a file gives to an object's parts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ._arrays import Array


@dataclass(frozen=True, eq=False)
class Parts:
    """Runs of primitives, in order, as (name, first, end). Those in no run have no name."""

    runs: list[tuple[str, int, int]]

    def names(self, primitives: Array) -> Array:
        """The name of each primitive, or ""."""
        names, edges = self._steps
        found: Array = names[edges.searchsorted(primitives, "right")]
        return found

    @cached_property
    def _steps(self) -> tuple[Array, Array]:
        """Each run's two edges, and the names before, between and after them."""
        names = np.full(2 * len(self.runs) + 1, "", object)
        names[1::2] = [name for name, _, _ in self.runs]
        return names, np.array([run[1:] for run in self.runs], np.uint32).ravel()


UNNAMED = Parts([])


def names_of(parts: Array, which: Array, primitives: Array) -> Array:
    """The name of each primitive. `which` has an index into the parts for each."""
    names, order = np.empty(len(which), object), which.argsort()
    splits = which[order].searchsorted(np.arange(len(parts) + 1))
    for each, start, end in zip(parts, splits[:-1], splits[1:], strict=True):
        names[order[start:end]] = each.names(primitives[order[start:end]])
    return names
