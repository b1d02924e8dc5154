"""Mesh files and point clouds."""

import os
from typing import Any

import numpy as np

from . import _native
from ._arrays import Array, origin_for
from ._local_geometry import LocalGeometry, corners_of
from ._parts import Parts
from ._scene import Scene


def read_meshes(path: str | os.PathLike[str]) -> list[dict[str, Array]]:
    """Reads an OBJ, PLY, STL, OFF, glTF or GLB file, with an entry for each placed mesh.

    Each has `vertices`, `faces`, `polygon_ids` (for each triangle, the file's polygon) and its 4×4
    `transform`. Placements of one mesh share their arrays. Vertices are f32, unless they lie far
    from zero and the file holds more digits. A broken file raises `ValueError`.
    """
    model = _native.Model(os.fspath(path))
    meshes = [
        {**mesh, "vertices": mesh["vertices"].reshape(-1, 3), "faces": mesh["faces"].reshape(-1, 3)}
        for mesh in model.meshes()
    ]
    placements = model.placements()
    each = zip(placements["indices"], _matrices(placements), strict=True)
    return [{**meshes[i], "transform": matrix} for i, matrix in each]


def read_points(path: str | os.PathLike[str]) -> Array:
    """Reads the vertices of a PLY file, such as a point cloud, as (n, 3) f64 in the file's order.

    Points that are not finite stay; queries pass over them with `invalid="skip"`. A broken file
    raises `ValueError`.
    """
    return _native.read_points(os.fspath(path)).reshape(-1, 3)


def load(path: str | os.PathLike[str], **options: Any) -> Scene:
    """A scene with an object for each entry of `read_meshes`. `options` are those of `Scene`.

    A singular transform flattens its mesh. Rays hit one in a plane, but not a line or a point.
    `Scene.part_names` has the names of the file's parts.
    """
    scene = Scene(**options)
    model = _native.Model(os.fspath(path))
    unmoved = model.unmoved()
    # As in `add_triangles`, f32 has no say.
    own = origin_for(np.array([mesh["bounds"] for mesh in unmoved if mesh["needs_f64"]]))
    corners = np.reshape([mesh["bounds"] for mesh in unmoved], (-1, 3))
    try:
        placed = model.place(scene._origin_in_place_of(own, corners).tolist())
    except ValueError as cause:
        raise ValueError(f"{os.fspath(path)}: {cause}") from None
    geometries = []
    for each in placed["geometries"]:
        origin, bounds = np.array(each["origin"]), np.reshape(each["bounds"], (-1, 3))
        used = None if each["used"] is None else np.frombuffer(each["used"], bool)
        corners = corners_of("triangles", bounds, None) + origin
        geometries.append(LocalGeometry("triangles", each["native"], origin, corners, used=used))
        scene._use_origin(origin)
    (runs, which), placements = model.parts(), placed["placements"]
    parts = np.array([Parts(each) for each in runs], object)[which]
    scene._append(geometries, placements["indices"], _matrices(placements), parts)
    return scene


def _matrices(placements: dict[str, Array]) -> Array:
    return placements["columns"].reshape(-1, 4, 4).transpose(0, 2, 1)
