"""Turning pickles of versions 1 and 2 into version 3.

Their state is {"version", "checksum", "header", "arrays"}. The header is JSON text, the arrays are
little-endian bytes, and the checksum is the CRC-32 of the header and then each array. The arrays
begin with each geometry's f32 numbers and then its u32 faces. The header has each geometry's kind
and origin, and the f64 terms of planes that had them.

In version 1, the header's "objects" has an entry for every id: null, or a geometry's index, a
matrix and a mask. In version 2 it has "next_id" instead, and two more arrays have a row for each
object that is left: its u32 id, geometry, mask, group and parts, and its f64 matrix. The parts are
an index into the header's "parts", each a list of runs of primitives: [name, first, end].

An assembly's last two arrays are u32: the index of each part's geometry, and the pairs.

Version 3 is described in `lanecast/src/world/stored.rs`.
"""

from __future__ import annotations

import json
import zlib
from struct import error as PackingError
from struct import pack
from typing import Any

import numpy as np

from ._arrays import EVERY_BIT, Array, unsigned

__all__ = ["PackingError", "to_version_3"]

KINDS = ["triangles", "spheres", "boxes", "capsules", "cylinders", "hull", "planes"]
QUALITIES = ["fast", "balanced", "best"]
IS_INSTANCE = 1
HAS_GROUP = 2


def to_version_3(noun: str, state: dict[str, Any]) -> dict[str, Any]:
    """The state of a "scene", a "geometry" or an "assembly"."""
    arrays = state["arrays"]
    checksum = zlib.crc32(state["header"].encode())
    for array in arrays:
        checksum = zlib.crc32(array, checksum)
    if state["checksum"] != checksum:
        raise ValueError("its checksum does not match")

    header = json.loads(state["header"])
    if noun != "scene":
        which = np.frombuffer(arrays[-2], "<u4").tolist() if noun == "assembly" else [0]
        rows = unsigned("parts", [[i, j, EVERY_BIT, i, 0] for i, j in enumerate(which)], 5)
        matrices = np.tile(np.eye(4), (len(rows), 1, 1))
        header |= {"quality": "balanced", "is_origin_given": False, "next_id": len(rows)}
    elif state["version"] == 1:
        live = {i: entry for i, entry in enumerate(header["objects"]) if entry}
        rows = unsigned("objects", [[i, e[0], e[2], i, 0] for i, e in live.items()], 5)
        matrices = np.array([entry[1] for entry in live.values()], np.float64)
        header["next_id"] = len(header["objects"])
    else:
        rows = np.frombuffer(arrays[-2], "<u4").reshape(-1, 5)
        matrices = np.frombuffer(arrays[-1], "<f8")

    pieces = [_settings(header), _geometries(header["geometries"], arrays)]
    pieces += [_parts(header.get("parts", [[]])), _objects(rows, matrices.reshape(len(rows), 4, 4))]
    body = b"".join(pieces)
    migrated = {"version": 3, "world": body + pack("<I", zlib.crc32(body))}
    if noun == "assembly":
        migrated |= {"pairs": arrays[-1], "checksum": zlib.crc32(arrays[-1])}
    return migrated


def _list(data: bytes, size: int) -> bytes:
    return pack("<Q", len(data) // size) + data


def _settings(header: dict[str, Any]) -> bytes:
    """An origin that was not given is chosen again."""
    is_given = bool(header["is_origin_given"])
    origin = header["origin"] if is_given else [0, 0, 0]
    quality = QUALITIES.index(header["quality"].lower())
    return b"LANECAST" + pack("<4I4d", 3, quality, header["next_id"], is_given, *origin, 0)


def _geometries(described: list[Any], arrays: list[bytes]) -> bytes:
    pieces = [pack("<Q", len(described))]
    for index, (kind, origin, terms) in enumerate(described):
        numbers, faces = arrays[2 * index], arrays[2 * index + 1]
        precise = np.array(terms or [], "<f8").tobytes()
        if precise:
            numbers, origin = b"", [0, 0, 0]
        pieces += [pack("<I3d", KINDS.index(kind), *origin)]
        pieces += [_list(numbers, 4), _list(faces, 4), _list(precise, 8)]
    return b"".join(pieces)


def _parts(lists: list[Any]) -> bytes:
    pieces = [pack("<Q", len(lists))]
    for runs in lists:
        pieces.append(pack("<Q", len(runs)))
        pieces += [_list(name.encode(), 1) + pack("<2I", first, end) for name, first, end in runs]
    return b"".join(pieces)


def _objects(rows: Array, matrices: Array) -> bytes:
    ids, geometries, masks, groups, parts = rows.T
    # An object's group was its id unless it was set, so it keeps that group if any other is in it.
    has_group = np.isin(groups, groups[groups != ids])
    is_instance = (matrices != np.eye(4)).any(axis=(1, 2))
    flags = IS_INSTANCE * is_instance + HAS_GROUP * has_group
    table = np.column_stack([ids, geometries, parts, masks, groups, flags]).astype("<u4")
    return _list(table.tobytes(), 4) + _list(matrices.swapaxes(1, 2).astype("<f8").tobytes(), 8)
