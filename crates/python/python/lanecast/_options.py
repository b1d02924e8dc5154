"""The options that every query of a scene takes."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import Array, broadcast, contiguous, native, spread, threads, unsigned


def choice(name: str, value: str, *offered: str) -> str:
    """An argument that must be one of a few words."""
    if not isinstance(value, str) or value not in offered:
        raise ValueError(f"{name} must be {' or '.join(map(repr, offered))}, not {value!r}")
    return value


def wanted(outputs: str | Iterable[str] | None, offered: Iterable[str]) -> list[str]:
    """The names of the outputs that a caller asked for."""
    offered = list(offered)
    names = offered if outputs is None else [outputs] if isinstance(outputs, str) else [*outputs]
    for name in names:
        if name not in offered:
            raise ValueError(f"no output is named {name!r}; choose from {', '.join(offered)}")
    return names


class Options:
    """A query's filters and threads. `mask` and `ignore` broadcast with its other inputs."""

    def __init__(
        self,
        shapes: dict[str, tuple[int, ...]],
        nthreads: int,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        faces: str = "both",
    ) -> None:
        side = choice("faces", faces, "both", "front", "back")
        if mask is None and ignore is None:
            self.shape = broadcast(**shapes)
            self.native = _native.Options(None, None, side, threads(nthreads))
            return
        given = {"mask": mask, "ignore": ignore}
        arrays = {name: unsigned(name, value) for name, value in given.items() if value is not None}
        self.shape = broadcast(**shapes, **{name: array.shape for name, array in arrays.items()})
        flat = {
            name: contiguous(a.ravel() if a.size == 1 else spread(name, a, self.shape), np.uint32)
            for name, a in arrays.items()
        }
        self.native = _native.Options(flat.get("mask"), flat.get("ignore"), side, threads(nthreads))

    def flat(self, name: str, rows: Array) -> Array:
        """Another input of the shape (..., k), with a contiguous row for each query."""
        return native(spread(name, rows, self.shape, rows.shape[-1:]))
