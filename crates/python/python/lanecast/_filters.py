"""Which objects and faces a query sees."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, broadcast, contiguous, spread, unsigned


def choice(name: str, value: str, *offered: str) -> str:
    """An argument that must be one of a few words."""
    if not isinstance(value, str) or value not in offered:
        raise ValueError(f"{name} must be {' or '.join(map(repr, offered))}, not {value!r}")
    return value


class Filters:
    """A query's `mask`, `ignore` and `faces`. The first two broadcast with its other inputs."""

    def __init__(
        self,
        shapes: dict[str, tuple[int, ...]],
        mask: ArrayLike | None,
        ignore: ArrayLike | None,
        faces: str = "both",
    ) -> None:
        self._faces = choice("faces", faces, "both", "front", "back")
        given = {"mask": mask, "ignore": ignore}
        arrays = {name: unsigned(name, value) for name, value in given.items() if value is not None}
        self.shape = broadcast(**shapes, **{name: array.shape for name, array in arrays.items()})
        self._flat = {
            name: contiguous(a.ravel() if a.size == 1 else spread(name, a, self.shape), np.uint32)
            for name, a in arrays.items()
        }

    def flat(self, name: str, rows: Array) -> Array:
        """Another input of the shape (..., k), with a contiguous f32 row for each query."""
        return contiguous(spread(name, rows, self.shape, rows.shape[-1:]))

    def native(self, part: slice, repeats: int = 1) -> _native.Filters:
        """Those of some inputs, each of which stands for `repeats` rays."""

        def values(name: str) -> Array | None:
            array = self._flat.get(name)
            if array is None or len(array) == 1:
                return array
            return array[part] if repeats == 1 else array[part].repeat(repeats)

        return _native.Filters(values("mask"), values("ignore"), self._faces)
