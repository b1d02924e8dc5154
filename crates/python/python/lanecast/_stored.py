"""The stored form of a scene, a geometry or an assembly: primitives and ids, but no trees.

A pickle names the public class and holds only numbers, text, bytes, lists and dicts, so it depends
on no NumPy version. A change to a released form raises VERSION.

A state is {"version", "checksum", "header", "arrays"}. The header is JSON text, the arrays are
little-endian bytes, and the checksum is the CRC-32 of the header and then each array. The arrays
begin with each geometry's f32 numbers and then its u32 faces. A hull's numbers are its corners,
and it has no faces.

In version 1, the header's "objects" has an entry for every id: null, or a geometry's index, a
matrix and a mask. In version 2 it has "next_id" instead, and two more arrays have a row for each
object that is left: its u32 id, geometry, mask, group and parts, and its f64 matrix. The parts are
an index into the header's "parts", each a list of runs of primitives: [name, first, end].

An assembly's last two arrays are u32: the index of each part's geometry, and the pairs.
"""

from __future__ import annotations

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._arrays import INVALID_ID, Array, contiguous, fixed, table, unsigned
from ._local_geometry import WIDTHS, LocalGeometry, make_geometry
from ._parts import UNNAMED, Parts
from ._poses import transform_matrices
from ._table import Columns

VERSION = 2


@dataclass(frozen=True)
class SceneState:
    """All of a scene that is stored."""

    quality: str
    origin: Array | None
    is_origin_given: bool
    shared_origin: Array
    objects: Columns
    next_id: int


def save_geometry(geometry: LocalGeometry) -> dict[str, Any]:
    return _sealed({}, [geometry], [])


def restore_geometry(state: Any) -> LocalGeometry:
    with _opened("geometry", state) as (_, geometries):
        (geometry,) = geometries
        return geometry


def save_assembly(parts: list[LocalGeometry], pairs: Array) -> dict[str, Any]:
    geometries, which = _numbered(parts)
    return _sealed({}, geometries, [array.astype("<u4").tobytes() for array in (which, pairs)])


def restore_assembly(state: Any) -> tuple[list[LocalGeometry], Array]:
    with _opened("assembly", state) as (_, geometries):
        which, pairs = (np.frombuffer(array, "<u4") for array in state["arrays"][-2:])
        return [geometries[i] for i in which], pairs.reshape(-1, 2)


def save_scene(scene: SceneState) -> dict[str, Any]:
    objects = scene.objects
    geometries, which = _numbered(objects.geometries)
    parts, which_parts = _numbered(objects.parts)
    integers = np.column_stack([objects.ids, which, objects.masks, objects.groups, which_parts])
    header = {
        "quality": scene.quality,
        "origin": None if scene.origin is None else scene.origin.tolist(),
        "is_origin_given": scene.is_origin_given,
        "shared_origin": scene.shared_origin.tolist(),
        "next_id": scene.next_id,
        "parts": [each.runs for each in parts],
    }
    arrays = [integers.astype("<u4").tobytes(), objects.matrices.astype("<f8").tobytes()]
    return _sealed(header, geometries, arrays)


def restore_scene(state: Any) -> SceneState:
    with _opened("scene", state) as (header, geometries):
        if state["version"] == 1:
            live = {i: entry for i, entry in enumerate(header["objects"]) if entry}
            integers = unsigned("objects", [[i, e[0], e[2], i, 0] for i, e in live.items()], 5)
            matrices = np.array([entry[1] for entry in live.values()], np.float64)
            next_id, parts = len(header["objects"]), [UNNAMED]
        else:
            integers = np.frombuffer(state["arrays"][-2], "<u4").reshape(-1, 5)
            matrices, next_id = np.frombuffer(state["arrays"][-1], "<f8"), header["next_id"]
            parts = [Parts([(n, a, b) for n, a, b in runs]) for runs in header["parts"]]
        ids, which, masks, groups, which_parts = (column.astype(np.uint32) for column in integers.T)
        if not (np.diff([-1, *ids.tolist(), next_id, INVALID_ID + 1]) > 0).all():
            raise ValueError("its ids are out of order")
        matrices = transform_matrices("matrices", matrices.reshape(len(ids), 4, 4))
        objects = Columns.of(ids, geometries, which, matrices, np.array(parts, object)[which_parts])
        return SceneState(
            quality=header["quality"],
            origin=None if header["origin"] is None else fixed("origin", header["origin"], 3),
            is_origin_given=bool(header["is_origin_given"]),
            shared_origin=fixed("shared_origin", header["shared_origin"], 3),
            objects=replace(objects, masks=masks, groups=groups),
            next_id=next_id,
        )


def _numbered(column: Iterable[Any]) -> tuple[list[Any], Array]:
    """The distinct entries of a column, and an index into them for each row."""
    numbers: dict[Any, int] = {}
    which = [numbers.setdefault(entry, len(numbers)) for entry in column]
    return list(numbers), np.array(which, int)


def _checksum(header: str, arrays: list[bytes]) -> int:
    checksum = zlib.crc32(header.encode())
    for array in arrays:
        checksum = zlib.crc32(array, checksum)
    return checksum


def _sealed(
    fields: dict[str, Any], geometries: Iterable[LocalGeometry], more: list[bytes]
) -> dict[str, Any]:
    arrays, described = [], []
    for geometry in geometries:
        numbers, faces = geometry.native.arrays()
        arrays += [numbers.astype("<f4").tobytes(), faces.astype("<u4").tobytes()]
        terms = None if geometry.terms is None else geometry.terms.tolist()
        described.append([geometry.kind, geometry.origin.tolist(), terms])
    header, arrays = json.dumps({**fields, "geometries": described}), arrays + more
    checksum = _checksum(header, arrays)
    return {"version": VERSION, "checksum": checksum, "header": header, "arrays": arrays}


@contextmanager
def _opened(noun: str, state: Any) -> Iterator[tuple[dict[str, Any], list[LocalGeometry]]]:
    """A state's header and geometries. What goes wrong while it is read is reported as damage."""
    version = state.get("version") if isinstance(state, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the {noun} was stored in version {version} of the format, and this lanecast reads up "
            f"to {VERSION}; upgrade it"
        )
    try:
        if version not in (1, 2):
            raise ValueError("it has no version")
        if state["checksum"] != _checksum(state["header"], state["arrays"]):
            raise ValueError("its checksum does not match")
        header = json.loads(state["header"])
        yield header, list(_geometries(header, state["arrays"]))
    except (ValueError, TypeError, LookupError, AttributeError) as cause:
        raise ValueError(f"the stored {noun} is damaged: {cause}") from None


def _geometries(header: dict[str, Any], arrays: list[bytes]) -> Iterator[LocalGeometry]:
    for i, (kind, origin, terms) in enumerate(header["geometries"]):
        numbers = contiguous(np.frombuffer(arrays[2 * i], "<f4").reshape(-1, WIDTHS[kind]))
        faces = contiguous(np.frombuffer(arrays[2 * i + 1], "<u4").reshape(-1, 3), np.uint32)
        geometry = make_geometry(kind, numbers, faces, fixed("origin", origin, 3))
        yield replace(geometry, terms=None if terms is None else table("planes", terms, 4))
