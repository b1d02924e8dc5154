"""Telling whether a trimesh mesh has changed. Its hash misses writes through a shared array."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._arrays import Array


class MeshCopy:
    """The vertices and faces that a mesh had."""

    def __init__(self, mesh: Any) -> None:
        self._bytes = [array.tobytes() for array in _arrays(mesh)]

    def matches(self, mesh: Any) -> bool:
        """Whether a mesh has just these."""
        # Unlike `==`, `startswith` compares with a buffer in place.
        return all(
            len(kept) == array.nbytes and kept.startswith(array.data)
            for kept, array in zip(self._bytes, _arrays(mesh), strict=True)
        )


def is_convex(mesh: Any) -> bool:
    """trimesh's verdict on the mesh as it is now. An empty write makes it drop what it cached."""
    for array in mesh.vertices, mesh.faces:
        if isinstance(array, np.ndarray) and array.flags.writeable:
            array[:0] = 0
    return bool(mesh.is_convex)


def _arrays(mesh: Any) -> tuple[Array, Array]:
    return np.ascontiguousarray(mesh.vertices), np.ascontiguousarray(mesh.faces)
