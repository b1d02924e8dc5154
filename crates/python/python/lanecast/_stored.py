"""The pickled form of a scene, a geometry, an assembly or a robot.

A pickle names the public class and holds only numbers, text and bytes, so it depends on no NumPy
version. A state is {"version", "world"}, where the second is a world's stored form. A geometry or
an assembly is a world with an object for each part, and an assembly adds its u32 "pairs" and their
CRC-32 "checksum". A robot has its own stored form as "robot", in place of "world". A change to a
released form raises VERSION.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _migration, _native
from ._arrays import Array, threads

VERSION = 3


def save(world: _native.World) -> dict[str, Any]:
    return {"version": VERSION, "world": world.to_bytes()}


def restore(noun: str, state: Any) -> _native.World:
    with _opened(noun, state) as current:
        return _world(current)


def save_geometry(geometry: _native.Geometry) -> dict[str, Any]:
    return _save_parts([geometry])


def restore_geometry(state: Any) -> _native.Geometry:
    with _opened("geometry", state) as current:
        (geometry,) = _parts(current)
        return geometry


def save_assembly(parts: list[_native.Geometry], pairs: Array) -> dict[str, Any]:
    stored = pairs.astype("<u4").tobytes()
    return {**_save_parts(parts), "pairs": stored, "checksum": zlib.crc32(stored)}


def restore_assembly(state: Any) -> tuple[list[_native.Geometry], Array]:
    with _opened("assembly", state) as current:
        if current["checksum"] != zlib.crc32(current["pairs"]):
            raise ValueError("its checksum does not match")
        return _parts(current), np.frombuffer(current["pairs"], "<u4").reshape(-1, 2)


def save_robot(robot: _native.Robot) -> dict[str, Any]:
    return {"version": VERSION, "robot": robot.to_bytes()}


def restore_robot(state: Any) -> _native.Robot:
    with _opened("robot", state) as current:
        return _native.Robot.from_bytes(current["robot"])


def _save_parts(parts: list[_native.Geometry]) -> dict[str, Any]:
    world = _native.World("balanced", "auto", 1, None)
    for part in parts:
        world.add_instances(part, np.zeros(3))
    return save(world)


def _world(state: dict[str, Any]) -> _native.World:
    return _native.World.from_bytes(state["world"], threads(0))


def _parts(state: dict[str, Any]) -> list[_native.Geometry]:
    world = _world(state)
    return [part for part in map(world.geometry, world.ids()) if part is not None]


@contextmanager
def _opened(noun: str, state: Any) -> Iterator[dict[str, Any]]:
    """A state in today's version. What goes wrong while it is read is reported as damage."""
    version = state.get("version") if isinstance(state, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise ValueError(
            f"the {noun} was stored in version {version} of the format, and this lanecast reads up "
            f"to {VERSION}; upgrade it"
        )
    try:
        if version not in (1, 2, 3):
            raise ValueError("it has no version")
        yield state if version == 3 else _migration.to_version_3(noun, state)
    except (ValueError, TypeError, LookupError, AttributeError, _migration.PackingError) as error:
        cause = str(error).removeprefix("the stored scene is damaged: ")
        raise ValueError(f"the stored {noun} is damaged: {cause}") from None
