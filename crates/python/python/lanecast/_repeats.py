"""Faces that a mesh holds more than once. Vertices are the same if their positions are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ._arrays import Array

# Any large odd numbers would do.
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


@dataclass(frozen=True)
class Repeats:
    """Masks of faces."""

    # Those that have the corners of an earlier face, in any order.
    later: Array
    # Those among them that are the other side of a wall between two bodies that touch.
    walls: Array


def find_repeats(vertices: Array, faces: Array) -> Repeats:
    """Finds the repeated faces of a valid mesh."""
    later, walls = np.zeros(len(faces), bool), np.zeros(len(faces), bool)
    # Adding zero turns -0.0 into 0.0.
    positions = np.asarray(vertices, np.float64).reshape(-1, 3) + 0.0
    suspects = _suspects(positions, faces)
    if len(suspects):
        used = np.zeros(len(positions), bool)
        used[faces[suspects]] = True
        welded = np.zeros(len(positions), np.int64)
        welded[used] = _first_equal(positions[used])
        corners = welded[faces[suspects]]
        is_later = ~_is_first(np.sort(corners, axis=1))
        turns = corners.argmin(axis=1)[:, None] + np.arange(3)
        is_back = is_later & _is_first(np.take_along_axis(corners, turns % 3, axis=1))
        later[suspects] = is_later
        # Backs that are closed by themselves belong to a two-sided export, and are no walls.
        walls[suspects] = is_back & (not _is_closed(corners[is_back]))
    return Repeats(later, walls)


def _suspects(positions: Array, faces: Array) -> Array:
    """The faces that share a hash of their corners. Comparing all exactly would take far longer."""
    hashes = np.zeros(len(positions), np.uint64)
    for axis, multiplier in zip(positions.T, _MULTIPLIERS, strict=True):
        hashes ^= axis.view(np.uint64)
        hashes = (hashes ^ hashes >> np.uint64(32)) * multiplier
        hashes ^= hashes >> np.uint64(29)
    sums = hashes[faces[:, 0]] + hashes[faces[:, 1]] + hashes[faces[:, 2]]
    order = np.argsort(sums)
    same = np.flatnonzero(np.diff(sums[order]) == 0)
    is_suspect = np.zeros(len(faces), bool)
    is_suspect[order[same]] = is_suspect[order[same + 1]] = True
    return np.flatnonzero(is_suspect)


def _first_equal(rows: Array) -> Array:
    """For each row, the index of the first that equals it. `np.unique` is many times slower."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    starts = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    first = np.empty_like(order)
    first[order] = order[starts][np.cumsum(starts) - 1]
    return first


def _is_first(rows: Array) -> Array:
    is_first: Array = _first_equal(rows) == np.arange(len(rows))
    return is_first


def _is_closed(faces: Array) -> bool:
    """Whether each edge belongs to an even number of the faces."""
    starts, ends = faces.ravel(), faces[:, [1, 2, 0]].ravel()
    edges = np.sort(np.minimum(starts, ends) << 32 | np.maximum(starts, ends))
    return np.array_equal(edges[::2], edges[1::2])
