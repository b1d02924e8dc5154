"""A scene's queries over Dask arrays. It needs the extra `lanecast[dask]`."""

from __future__ import annotations

import itertools
import math
import pickle
import threading
import uuid
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import DEFAULT_LIST_LIMIT, EVERY_BIT, Array, real
from ._assembly import Assembly
from ._geometry import Geometry
from ._keywords import check_samples
from ._robot import Robot
from ._scene import Scene

try:
    import dask.array as da
    from dask.delayed import delayed
    from distributed import Client, WorkerPlugin, get_client, get_worker
except ImportError as cause:
    raise ImportError(
        "lanecast.dask needs Dask; run: pip install 'dask[array,distributed]'"
    ) from cause

from ._dask_inputs import POSITIONS, as_lazy, flattened, tail_of

__all__ = ["DaskScene"]


class _Snapshot(WorkerPlugin):
    """A stored scene, built at first use. The scheduler gives a plugin to each new worker too."""

    def __init__(self, stored: bytes) -> None:
        self._stored = stored
        self._scene: Scene | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return _Snapshot, (self._stored,)

    def scene(self) -> Scene:
        with self._lock:
            if self._scene is None:
                self._scene = pickle.loads(self._stored)
            return self._scene


class _Reference:
    """Stands for a snapshot that the workers have. Only its name leaves this process."""

    def __init__(self, name: str, local: _Snapshot | None = None) -> None:
        self._name, self._local = name, local

    def __reduce__(self) -> tuple[Any, ...]:
        return _Reference, (self._name,)

    def scene(self) -> Scene:
        if self._local is not None:
            return self._local.scene()
        try:
            snapshot: Any = get_worker().plugins[self._name]
        except (KeyError, ValueError):
            raise ValueError("the DaskScene is closed, or was made for another cluster") from None
        return _Snapshot.scene(snapshot)


def _query_block(
    method: str,
    names: list[str],
    options: dict[str, Any],
    source: _Snapshot | _Reference,
    *blocks: Any,
) -> Any:
    return getattr(source.scene(), method)(**dict(zip(names, blocks, strict=True)), **options)


def _list_lengths(lists: dict[str, Array]) -> Array:
    return np.diff(lists["pose_splits"])


def _column(name: str, dtype: np.dtype[Any], block: dict[str, Array]) -> Array:
    return block[name].astype(dtype, copy=False)


def _picked(blocks: da.Array, samples: dict[str, Array], **options: Any) -> dict[str, da.Array]:
    """An array for each key, from one whose blocks are dicts."""
    blockwise: Any = da.blockwise
    axes, columns = tuple(range(blocks.ndim)), {}
    for name, sample in samples.items():
        tail = dict(enumerate(sample.shape[1:], blocks.ndim))
        meta = np.empty((0,) * (blocks.ndim + len(tail)), sample.dtype)
        pick = partial(_column, name, sample.dtype)
        columns[name] = blockwise(
            pick, (*axes, *tail), blocks, axes, new_axes=tail, token=name, meta=meta, **options
        )
    return columns


def _current_client() -> Client | None:
    try:
        return get_client()
    except ValueError:
        return None


class DaskScene:
    """A snapshot of a `Scene`, whose queries take and return lazy Dask arrays.

    Later changes to `scene` do not reach it. With a `client`, by default the current one, it is
    sent to each worker once and built there once, and stays until `close`. With none it travels in
    the task graph, which suits the threaded scheduler. `nthreads` is for each task.

    Arguments and results are those of `Scene`, bit for bit. Any argument that has a value for each
    ray, point or pose can be a Dask array, and results keep the chunks of the leading dimensions.
    """

    def __init__(self, scene: Scene, client: Client | None = None, *, nthreads: int = 1) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"scene must be a lanecast.Scene, not {type(scene).__name__}")
        # Whether results have f32 positions, for f64 and for f32 input. All chunks need one type.
        self._is_f32 = [scene._world.has_f32_results(is_f32) for is_f32 in (False, True)]
        snapshot = _Snapshot(pickle.dumps(scene))
        self._name, self._nthreads = f"lanecast-scene-{uuid.uuid4().hex}", nthreads
        self._client: Any = _current_client() if client is None else client
        source: _Snapshot | _Reference = snapshot
        if self._client is not None:
            self._client.register_plugin(snapshot, name=self._name)
            source = _Reference(self._name, snapshot)
        self._source: Any = delayed(source, name=self._name, traverse=False)

    def close(self) -> None:
        """Frees the workers' copies. Compute the results first."""
        client, self._client, self._source = self._client, None, None
        if client is not None and client.status == "running":
            client.unregister_worker_plugin(self._name)

    def __enter__(self) -> DaskScene:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def cast_rays(
        self,
        rays: ArrayLike | None = None,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
        outputs: str | Iterable[str] | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.cast_rays`. Give the results to one `dask.compute`, to cast each ray once."""
        names = outputs if outputs is None or isinstance(outputs, str) else [*outputs]
        inputs = _ray_inputs(rays, origins, directions, tnear, tfar, mask, ignore)
        return self._columns("cast_rays", inputs, faces=faces, leaving=leaving, outputs=names)

    def test_occlusions(
        self,
        rays: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
    ) -> da.Array:
        """`Scene.test_occlusions`: whether each ray hits anything."""
        inputs = _ray_inputs(rays, origins, directions, tnear, tfar, mask, ignore)
        return self._blocks("test_occlusions", inputs, faces=faces, leaving=leaving)[0]

    def count_intersections(
        self,
        rays: ArrayLike | None = None,
        *,
        origins: ArrayLike | None = None,
        directions: ArrayLike | None = None,
        tnear: ArrayLike | None = None,
        tfar: ArrayLike | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        leaving: bool = False,
    ) -> da.Array:
        """`Scene.count_intersections`: how many hits each ray has."""
        inputs = _ray_inputs(rays, origins, directions, tnear, tfar, mask, ignore)
        return self._blocks("count_intersections", inputs, faces=faces, leaving=leaving)[0]

    def visibility(
        self,
        points: ArrayLike,
        directions: ArrayLike,
        *,
        normals: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        by_cosine: bool = False,
        tfar: float | None = None,
        mask: ArrayLike = EVERY_BIT,
        ignore: ArrayLike | None = None,
        faces: str = "both",
        invalid: str = "raise",
        reduce: bool = True,
    ) -> da.Array:
        """`Scene.visibility`. Every task gets all the `directions` and `weights`."""
        return self._blocks(
            "visibility",
            {"points": points, "normals": normals, "mask": mask, "ignore": ignore},
            directions=real("directions", directions).copy(),
            weights=None if weights is None else real("weights", weights).copy(),
            by_cosine=by_cosine,
            tfar=tfar,
            faces=faces,
            invalid=invalid,
            reduce=reduce,
        )[0]

    def compute_closest_points(
        self,
        query_points: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        max_distance: float | None = None,
        invalid: str = "raise",
    ) -> dict[str, da.Array]:
        """`Scene.compute_closest_points`: the nearest surface point to each point."""
        inputs = {"query_points": query_points, "mask": mask, "ignore": ignore}
        return self._columns(
            "compute_closest_points", inputs, max_distance=max_distance, invalid=invalid
        )

    def compute_distance(
        self,
        query_points: ArrayLike,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        max_distance: float | None = None,
        invalid: str = "raise",
    ) -> da.Array:
        """`Scene.compute_distance`: the distance from each point to the nearest surface."""
        inputs = {"query_points": query_points, "mask": mask, "ignore": ignore}
        return self._blocks("compute_distance", inputs, max_distance=max_distance, invalid=invalid)[
            0
        ]

    def compute_signed_distance(
        self,
        query_points: ArrayLike,
        *,
        nsamples: int = 1,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        max_distance: float | None = None,
        invalid: str = "raise",
        inside: str = "winding",
    ) -> da.Array:
        """`Scene.compute_signed_distance`: the distance, negative inside."""
        check_samples(nsamples)
        inputs = {"query_points": query_points, "mask": mask, "ignore": ignore}
        options = {"max_distance": max_distance, "invalid": invalid, "inside": inside}
        return self._blocks("compute_signed_distance", inputs, **options)[0]

    def compute_occupancy(
        self,
        query_points: ArrayLike,
        *,
        nsamples: int = 1,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
        invalid: str = "raise",
        inside: str = "winding",
    ) -> da.Array:
        """`Scene.compute_occupancy`: 1.0 inside, and otherwise 0.0."""
        check_samples(nsamples)
        inputs = {"query_points": query_points, "mask": mask, "ignore": ignore}
        return self._blocks("compute_occupancy", inputs, invalid=invalid, inside=inside)[0]

    def test_collisions(
        self,
        body: Geometry | Assembly | Robot,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        self_margin: float | None = None,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> da.Array:
        """`Scene.test_collisions`: whether the body touches anything at each pose."""
        inputs = {"poses": poses, "mask": mask, "ignore": ignore}
        options = {"margin": margin, "solid": solid, "self_margin": self_margin}
        return self._blocks("test_collisions", inputs, body=body, **options)[0]

    def test_motions(
        self,
        robot: Robot,
        q_from: ArrayLike,
        q_to: ArrayLike,
        margin: float = 0,
        self_margin: float = 0,
        tolerance: float = 1e-3,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> da.Array:
        """`Scene.test_motions`: whether a robot collides on each straight line in joint space."""
        inputs = {"q_from": q_from, "q_to": q_to, "mask": mask, "ignore": ignore}
        options = {"margin": margin, "self_margin": self_margin, "tolerance": tolerance}
        return self._blocks("test_motions", inputs, robot=robot, **options)[0]

    def compute_link_clearances(
        self,
        robot: Robot,
        q: ArrayLike,
        max_distance: float | None = None,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.compute_link_clearances`: each link's signed distance, and its gradient."""
        inputs = {"q": q, "mask": mask, "ignore": ignore}
        return self._columns(
            "compute_link_clearances", inputs, robot=robot, max_distance=max_distance
        )

    def compute_clearance(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        *,
        max_distance: float | None = None,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.compute_clearance`: the least distance from the body at each pose."""
        inputs = {"poses": poses, "mask": mask, "ignore": ignore}
        return self._columns("compute_clearance", inputs, body=body, max_distance=max_distance)

    def list_contacts(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        limit: int = DEFAULT_LIST_LIMIT,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.list_contacts`, with a `limit` for each chunk.

        Only `pose_splits` has a length that is known before it is computed.
        """
        inputs = {"poses": poses, "mask": mask, "ignore": ignore}
        return self._lists("list_contacts", body, inputs, margin=margin, solid=solid, limit=limit)

    def list_overlaps(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        margin: float = 0,
        solid: bool = False,
        *,
        limit: int = DEFAULT_LIST_LIMIT,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.list_overlaps`, with lengths and a `limit` as for `list_contacts`."""
        inputs = {"poses": poses, "mask": mask, "ignore": ignore}
        return self._lists("list_overlaps", body, inputs, margin=margin, solid=solid, limit=limit)

    def _lists(
        self, query: str, body: Geometry | Assembly, inputs: dict[str, Any], **options: Any
    ) -> dict[str, da.Array]:
        blocks, samples = self._blocks(query, flattened(inputs, body), body=body, **options)
        lazy: Any = da
        start = samples.pop("pose_splits")
        counts = lazy.map_blocks(_list_lengths, blocks, meta=start[:0])
        columns = _picked(blocks, samples, adjust_chunks={0: lambda _: math.nan})
        return {"pose_splits": lazy.concatenate([start, counts.cumsum(axis=0)]), **columns}

    def cast_body(
        self,
        body: Geometry | Assembly,
        poses: ArrayLike,
        motions: ArrayLike,
        margin: float = 0,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.cast_body`: what the body meets first as each pose moves."""
        inputs = {"poses": poses, "motions": motions, "mask": mask, "ignore": ignore}
        return self._columns("cast_body", inputs, body=body, margin=margin)

    def slide_body(
        self,
        body: Geometry,
        poses: ArrayLike,
        motions: ArrayLike,
        margin: float,
        *,
        mask: ArrayLike | None = None,
        ignore: ArrayLike | None = None,
    ) -> dict[str, da.Array]:
        """`Scene.slide_body`: where each pose ends up after gliding along what it meets."""
        inputs = {"poses": poses, "motions": motions, "mask": mask, "ignore": ignore}
        return self._columns("slide_body", inputs, body=body, margin=margin)

    def _blocks(
        self, method: str, inputs: dict[str, ArrayLike | None], **options: Any
    ) -> tuple[da.Array, Any]:
        """An array whose blocks are a method's results, and its result for no input."""
        if self._source is None:
            raise ValueError("the DaskScene is closed")
        options["nthreads"], body = self._nthreads, options.get("body")
        arrays = {name: as_lazy(name, a, body) for name, a in inputs.items() if a is not None}
        tails = {name: tail_of(name, a, body) for name, a in arrays.items()}
        # An empty query refuses bad arguments now, and gives the types of the results.
        nothing = {name: np.empty((0, *tails[name]), a.dtype) for name, a in arrays.items()}
        are_f32 = all(np.can_cast(a.dtype, np.float32) for n, a in arrays.items() if n in POSITIONS)
        empty = Scene() if self._is_f32[are_f32] else Scene(origin=[1, 0, 0])
        sample = getattr(empty, method)(**nothing, **options)

        # Axes are numbered from the last leading one, which is how they broadcast.
        depths = {name: a.ndim - len(tails[name]) for name, a in arrays.items()}
        axes = tuple(range(-max(depths.values()), 0))
        is_dict = isinstance(sample, dict)
        tail = {} if is_dict else dict(enumerate(sample.shape[1:]))
        # The axes within each input are its own, so they get numbers that no other has.
        unused = itertools.count(len(tail))
        arguments: list[Any] = [self._source, None]
        for name, array in arrays.items():
            arguments += [array, (*range(-depths[name], 0), *(next(unused) for _ in tails[name]))]
        blockwise: Any = da.blockwise
        blocks = blockwise(
            partial(_query_block, method, [*arrays], options),
            (*axes, *tail),
            *arguments,
            new_axes=tail,
            name=f"{method}-{uuid.uuid4().hex}",
            concatenate=True,
            meta=np.empty((0,) * (len(axes) + len(tail)), object if is_dict else sample.dtype),
        )
        return blocks, sample

    def _columns(
        self, method: str, inputs: dict[str, ArrayLike | None], **options: Any
    ) -> dict[str, da.Array]:
        return _picked(*self._blocks(method, inputs, **options))


def _ray_inputs(*values: ArrayLike | None) -> dict[str, ArrayLike | None]:
    names = ["rays", "origins", "directions", "tnear", "tfar", "mask", "ignore"]
    return dict(zip(names, values, strict=True))
