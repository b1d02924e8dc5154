"""For code that uses trimesh: a ray back end and a `CollisionManager`. It imports no trimesh.

`mesh.ray = RayMeshIntersector(mesh)` sets the back end.
"""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, broadcast, table, threads, unsigned
from ._collision_manager import CollisionManager
from ._keywords import check_ray_keywords, either
from ._mesh_copy import MeshCopy
from ._repeats import Repeats, find_repeats
from ._scene import Scene

__all__ = ["CollisionManager", "RayMeshIntersector"]

CollisionManager.__module__ = __name__

# Lines for counting crossings, chosen to run along no likely edge or face.
_FIRST_LINE, _SECOND_LINE = np.array([[0.4371, 0.6203, 0.6513], [-0.7129, 0.2347, 0.6608]])
# The f32 hit stands if f64 would move it by more than its face and this share of t: it grazes.
_LARGEST_CORRECTION = 1e-3


def _rays(ray_origins: ArrayLike, ray_directions: ArrayLike) -> tuple[Array, Array]:
    origins = table("ray_origins", ray_origins, 3)
    directions = table("ray_directions", ray_directions, 3)
    shape = (*broadcast(ray_origins=origins.shape[:1], ray_directions=directions.shape[:1]), 3)
    return np.broadcast_to(origins, shape), np.broadcast_to(directions, shape)


class _Scenes:
    """The scenes for one state of a mesh. Repeated faces are looked for only if they matter."""

    def __init__(self, mesh: Any, nthreads: int) -> None:
        self._mesh, self._nthreads = mesh, nthreads
        self.whole = self._of(mesh.faces)

    @cached_property
    def _repeats(self) -> Repeats:
        return find_repeats(self._mesh.vertices, unsigned("faces", self._mesh.faces, 3))

    @cached_property
    def distinct(self) -> tuple[Scene, Array]:
        """A scene with no repeated faces, and the mesh's index of each face in it."""
        later = self._repeats.later
        scene = self._of(self._mesh.faces[~later]) if later.any() else self.whole
        return scene, np.flatnonzero(~later)

    @cached_property
    def for_parity(self) -> Scene:
        """The same, but a wall between two bodies keeps both of its sides."""
        later, walls = self._repeats.later, self._repeats.walls
        return self._of(self._mesh.faces[~later | walls]) if walls.any() else self.distinct[0]

    def _of(self, faces: ArrayLike) -> Scene:
        scene = Scene(self._nthreads)
        scene.add_triangles(self._mesh.vertices, faces)
        return scene


class RayMeshIntersector:
    """Ray queries on a `trimesh.Trimesh`, which follow changes to its vertices and faces.

    Rays are (n, 3) origins and directions, and one of either can serve all. It takes the keywords
    of both of trimesh's back ends: the mesh is `geometry` or `mesh`, `scale_to_box` has no effect
    since no scale is special, and a query passes over the keywords of trimesh's other queries.
    """

    def __init__(
        self,
        geometry: Any = None,
        scale_to_box: bool = True,
        *,
        mesh: Any = None,
        nthreads: int = 0,
    ) -> None:
        threads(nthreads)
        self.mesh = either(geometry=geometry, mesh=mesh)
        self._nthreads = nthreads
        self._cached: tuple[MeshCopy, _Scenes] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_cached": None}

    def intersects_location(
        self,
        ray_origins: ArrayLike,
        ray_directions: ArrayLike,
        multiple_hits: bool = True,
        *,
        max_hits: int | None = None,
        **kwargs: Any,
    ) -> tuple[Array, Array, Array]:
        """The hits' (m, 3) f64 locations, ray indices and face indices, as in `intersects_id`."""
        check_ray_keywords(kwargs)
        faces, rays, locations = self.intersects_id(
            ray_origins, ray_directions, multiple_hits, max_hits, return_locations=True
        )
        return locations, rays, faces

    def intersects_id(
        self,
        ray_origins: ArrayLike,
        ray_directions: ArrayLike,
        multiple_hits: bool = True,
        max_hits: int | None = None,
        return_locations: bool = False,
        **kwargs: Any,
    ) -> tuple[Array, ...]:
        """The hits' face indices, ray indices and, with `return_locations`, locations.

        They are sorted by ray and then by distance. Each ray gives all its hits, its nearest
        `max_hits`, or without `multiple_hits` its first. A shared edge is crossed once, and so is a
        repeated face.
        """
        check_ray_keywords(kwargs)
        origins, directions = _rays(ray_origins, ray_directions)
        given: dict[str, Any] = {"origins": origins, "directions": directions}
        if multiple_hits:
            scene, indices = self._scenes().distinct
            hits = scene.list_intersections(nthreads=self._nthreads, **given)
            rays = hits["ray_ids"]
            ranks = np.arange(len(rays)) - hits["ray_splits"][rays]
            kept = np.arange(len(rays)) if max_hits is None else np.flatnonzero(ranks < max_hits)
            faces, rays = indices[hits["primitive_ids"][kept]], rays[kept]
        else:
            outputs = ["t_hit", "primitive_ids"]
            hits = self._scenes().whole.cast_rays(nthreads=self._nthreads, outputs=outputs, **given)
            rays = kept = np.flatnonzero(np.isfinite(hits["t_hit"]))
            faces = hits["primitive_ids"][kept]
        faces, rays = faces.astype(np.int64), rays.astype(np.int64)
        if not return_locations:
            return faces, rays
        t = hits["t_hit"][kept]
        return faces, rays, self._locations(origins[rays], directions[rays], faces, t)

    def intersects_first(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, **kwargs: Any
    ) -> Array:
        """The index of the first face that each ray hits, or -1."""
        check_ray_keywords(kwargs)
        origins, directions = _rays(ray_origins, ray_directions)
        hits = self._scenes().whole.cast_rays(
            origins=origins, directions=directions, outputs="primitive_ids", nthreads=self._nthreads
        )
        # INVALID_ID has the bits of -1.
        return hits["primitive_ids"].view(np.int32).astype(np.int64)

    def intersects_any(
        self, ray_origins: ArrayLike, ray_directions: ArrayLike, **kwargs: Any
    ) -> Array:
        """Whether each ray hits the mesh."""
        check_ray_keywords(kwargs)
        origins, directions = _rays(ray_origins, ray_directions)
        return self._scenes().whole.test_occlusions(
            origins=origins, directions=directions, nthreads=self._nthreads
        )

    def contains_points(self, points: ArrayLike) -> Array:
        """Whether each of (n, 3) points is inside, which is undefined on the surface.

        As in trimesh, this goes by the parity of crossings, so the faces' winding does not matter.
        """
        array = table("points", points, 3)
        inside, is_unsure = self._parity(array, _FIRST_LINE)
        inside[is_unsure] = self._parity(array[is_unsure], _SECOND_LINE)[0]
        return inside

    def _parity(self, points: Array, line: Array) -> tuple[Array, Array]:
        """Which points are inside both ways along a line, and where a hole leaves it open."""
        counts = self._scenes().for_parity.count_intersections(
            origins=points, directions=np.array([[line], [-line]]), nthreads=self._nthreads
        )
        ahead, behind = counts % 2 == 1
        return ahead & behind, (ahead != behind) & counts.all(axis=0)

    def _scenes(self) -> _Scenes:
        cached = self._cached
        if cached is None or not cached[0].matches(self.mesh):
            cached = self._cached = MeshCopy(self.mesh), _Scenes(self.mesh, self._nthreads)
        return cached[1]

    def _locations(self, origins: Array, directions: Array, faces: Array, t: Array) -> Array:
        """Meets each face's plane again in f64, as trimesh's callers expect that precision."""
        vertices = np.asarray(self.mesh.vertices, np.float64)
        a, b, c = vertices.take(np.asarray(self.mesh.faces).take(faces, axis=0).T, axis=0)
        normals = np.cross(b - a, c - a)
        with np.errstate(all="ignore"):
            height = np.einsum("ij,ij->i", a - origins, normals)
            precise = height / np.einsum("ij,ij->i", directions, normals)
            size = np.abs(b - a).sum(axis=1) / np.abs(directions).sum(axis=1)
            is_near = np.abs(precise - t) <= size + _LARGEST_CORRECTION * t
        locations: Array = origins + np.where(is_near, precise, t)[:, None] * directions
        return locations
