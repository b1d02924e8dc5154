"""Mesh files and point clouds."""

import os
from typing import Any

from . import _native
from ._arrays import Array
from ._scene import Scene


def read_meshes(path: str | os.PathLike[str]) -> list[dict[str, Array]]:
    """Reads an OBJ, PLY, STL, OFF, glTF, GLB, DAE or 3MF file, with an entry for each placement.

    Each has `vertices`, `faces`, `polygon_ids` (for each triangle, the file's polygon) and its 4×4
    `transform`. Placements of one mesh share their arrays. Vertices are f32, unless they lie far
    from zero and the file holds more digits. A broken file raises `ValueError`.
    """
    flat, indices, columns = _native.read_meshes(os.fspath(path))
    meshes = [
        {**mesh, "vertices": mesh["vertices"].reshape(-1, 3), "faces": mesh["faces"].reshape(-1, 3)}
        for mesh in flat
    ]
    each = zip(indices, columns.reshape(-1, 4, 4).transpose(0, 2, 1), strict=True)
    return [{**meshes[i], "transform": matrix} for i, matrix in each]


def read_points(path: str | os.PathLike[str]) -> Array:
    """Reads a PLY, XYZ, PTS, PCD, OFF, LAS, LAZ, CSV or NPY cloud, as (n, 3) f64 in its order.

    Points that are not finite stay; queries pass over them with `invalid="skip"`. A broken file
    raises `ValueError`.
    """
    return _native.read_points(os.fspath(path)).reshape(-1, 3)


def load(path: str | os.PathLike[str], **options: Any) -> Scene:
    """A scene with an object for each entry of `read_meshes`. `options` are those of `Scene`.

    A singular transform flattens its mesh. Rays hit one in a plane, but not a line or a point.
    `Scene.part_names` has the names of the file's parts. A `.lanecast` file gives the scene that
    `Scene.save` wrote, with its ids and its trees. A damaged one raises `ValueError`.
    """
    scene = Scene(**options)
    scene._world = scene._world.with_file(os.fspath(path))
    return scene
