"""Mesh files."""

import os
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, origin_for
from ._geometry import Geometry, Object, corners_of
from ._scene import Scene


def read_meshes(path: str | os.PathLike[str]) -> list[dict[str, Array]]:
    """Reads an OBJ, PLY, STL, OFF, glTF or GLB file, with an entry for each placed mesh.

    Each has `vertices`, `faces`, `polygon_ids` (for each triangle, the file's polygon) and its 4×4
    `transform`. Placements of one mesh share their arrays. Vertices are f32, unless they lie far
    from zero and the file holds more digits. A broken file raises `ValueError`.
    """
    model = _native.Model(os.fspath(path))
    meshes = _meshes(model)
    return [
        {**meshes[p["index"]], "transform": np.array(p["columns"]).T} for p in model.placements()
    ]


def load(path: str | os.PathLike[str], **options: Any) -> Scene:
    """A scene with an object for each entry of `read_meshes`. `options` are those of `Scene`.

    A singular transform flattens its mesh. Rays hit one in a plane, but not a line or a point.
    """
    scene = Scene(**options)
    model = _native.Model(os.fspath(path))
    try:
        placed = model.place(scene._nearby_or(_origin_of_unmoved(model)).tolist())
    except ValueError as cause:
        raise ValueError(f"{os.fspath(path)}: {cause}") from None
    geometries = []
    for native, position in zip(placed["geometries"], placed["origins"], strict=True):
        origin = np.array(position)
        corners = corners_of("triangles", native.arrays()[0].reshape(-1, 3)) + origin
        scene._use_origin(origin)
        geometries.append(Geometry("triangles", native, origin, corners))
    for placement in placed["placements"]:
        scene._append(Object(geometries[placement["index"]], np.array(placement["columns"]).T))
    return scene


def _meshes(model: _native.Model) -> list[dict[str, Array]]:
    meshes = []
    for mesh in model.meshes():
        rounded, precise = mesh["rounded"].reshape(-1, 3), mesh["precise"].reshape(-1, 3)
        is_far = origin_for(precise).any() and not np.array_equal(rounded, precise)
        meshes.append(
            {
                "vertices": precise if is_far else rounded,
                "faces": mesh["faces"].reshape(-1, 3),
                "polygon_ids": mesh["polygon_ids"],
            }
        )
    return meshes


def _origin_of_unmoved(model: _native.Model) -> Array:
    """The origin for meshes that have no transform. As in `add_triangles`, f32 has no say."""
    identity, meshes = np.eye(4).tolist(), _meshes(model)
    unmoved = {p["index"] for p in model.placements() if p["columns"] == identity}
    vertices = [meshes[index]["vertices"] for index in unmoved]
    return origin_for(*(array for array in vertices if array.dtype != np.float32))
