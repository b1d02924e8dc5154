"""The stored form of a scene: its geometry, placements and ids, but not its trees.

A pickle names `lanecast.Scene` and holds only numbers, text, bytes, lists and dicts, so it depends
on no NumPy version. A change to the form raises VERSION and adds a step to `restore`.

Version 1 is {"version", "checksum", "header", "arrays"}. The header is JSON text, the arrays are
little-endian bytes (each geometry's f32 numbers, then its u32 faces), and the checksum is the
CRC-32 of the header and then each array.
"""

import json
import zlib
from dataclasses import replace
from typing import Any

import numpy as np

from ._arrays import bits, contiguous, fixed, table
from ._geometry import WIDTHS, Geometry, Object, checked_matrix, make_geometry
from ._objects import Objects

VERSION = 1


def _checksum(header: str, arrays: list[bytes]) -> int:
    checksum = zlib.crc32(header.encode())
    for array in arrays:
        checksum = zlib.crc32(array, checksum)
    return checksum


def save(scene: Objects) -> dict[str, Any]:
    """A scene's state."""
    with scene._lock:
        objects, origin = list(scene._objects), scene._origin
    numbered: dict[Geometry, int] = {}
    placements = [
        entry
        and [numbered.setdefault(entry.geometry, len(numbered)), entry.matrix.tolist(), entry.mask]
        for entry in objects
    ]
    arrays = []
    for geometry in numbered:
        numbers, faces = geometry.native.arrays()
        arrays += [numbers.astype("<f4").tobytes(), faces.astype("<u4").tobytes()]
    header = json.dumps(
        {
            "quality": scene._quality,
            "origin": None if origin is None else origin.tolist(),
            "is_origin_given": scene._is_origin_given,
            "shared_origin": scene._shared_origin.tolist(),
            "geometries": [
                [g.kind, g.origin.tolist(), None if g.terms is None else g.terms.tolist()]
                for g in numbered
            ],
            "objects": placements,
        }
    )
    checksum = _checksum(header, arrays)
    return {"version": VERSION, "checksum": checksum, "header": header, "arrays": arrays}


def restore(scene: Objects, state: Any) -> None:
    """Fills a new scene from a state. The back end and threads are this machine's defaults."""
    version = state.get("version") if isinstance(state, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the scene was stored in version {version} of the format, and this lanecast reads up "
            f"to {VERSION}; upgrade it"
        )
    try:
        if version != 1:
            raise ValueError("it has no version")
        if state["checksum"] != _checksum(state["header"], state["arrays"]):
            raise ValueError("its checksum does not match")
        _restore_1(scene, json.loads(state["header"]), state["arrays"])
    except (ValueError, TypeError, LookupError, AttributeError) as cause:
        raise ValueError(f"the stored scene is damaged: {cause}") from None


def _restore_1(scene: Objects, header: dict[str, Any], arrays: list[bytes]) -> None:
    Objects.__init__(scene, quality=header["quality"], origin=header["origin"])
    scene._is_origin_given = bool(header["is_origin_given"])
    scene._shared_origin = fixed("shared_origin", header["shared_origin"], 3)
    geometries = []
    for i, (kind, origin, terms) in enumerate(header["geometries"]):
        numbers = contiguous(np.frombuffer(arrays[2 * i], "<f4").reshape(-1, WIDTHS[kind]))
        faces = contiguous(np.frombuffer(arrays[2 * i + 1], "<u4").reshape(-1, 3), np.uint32)
        geometry = make_geometry(kind, numbers, faces, fixed("origin", origin, 3))
        precise = None if terms is None else table("planes", terms, 4)
        geometries.append(replace(geometry, terms=precise))
    scene._objects = [
        entry and Object(geometries[entry[0]], checked_matrix(entry[1]), bits(entry[2]))
        for entry in header["objects"]
    ]
