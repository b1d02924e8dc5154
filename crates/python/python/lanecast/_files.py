"""Mesh files."""

import os
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, origin_for
from ._geometry import Geometry, Object, checked_matrix
from ._scene import Scene


def read_meshes(path: str | os.PathLike[str]) -> list[dict[str, Array]]:
    """Reads an OBJ, PLY, STL, OFF, glTF or GLB file, with an entry for each placed mesh.

    Each has `vertices`, `faces`, `polygon_ids` (for each triangle, the file's polygon) and its 4×4
    `transform`. Placements of one mesh share their arrays. Vertices are f32, unless they lie far
    from zero and the file holds more digits. A broken file raises `ValueError`.
    """
    arrays, placements = _native.load(os.fspath(path))
    meshes = []
    for rounded, precise, faces, polygon_ids in arrays:
        is_far = origin_for(precise.reshape(-1, 3)).any() and not np.array_equal(rounded, precise)
        vertices = (precise if is_far else rounded).reshape(-1, 3)
        meshes.append(
            {"vertices": vertices, "faces": faces.reshape(-1, 3), "polygon_ids": polygon_ids}
        )
    return [{**meshes[mesh], "transform": np.array(columns).T} for mesh, columns in placements]


def load(path: str | os.PathLike[str], **options: Any) -> Scene:
    """A scene with an object for each entry of `read_meshes`. `options` are those of `Scene`."""
    scene = Scene(**options)
    known: dict[int, Geometry] = {}
    for mesh in read_meshes(path):
        vertices, faces, matrix = mesh["vertices"], mesh["faces"], mesh["transform"]
        try:
            checked_matrix(matrix)
        except ValueError:
            # A scale of zero cannot place an instance, but can flatten a copy.
            scene.add_triangles(vertices @ matrix[:3, :3].T + matrix[:3, 3], faces)
            continue
        if id(vertices) not in known:
            known[id(vertices)] = scene._geometry("triangles", vertices, faces)
        scene._append(Object(known[id(vertices)], matrix))
    return scene
