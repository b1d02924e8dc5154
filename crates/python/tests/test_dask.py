"""lanecast.dask, on the threaded scheduler and on a cluster of two worker processes."""

import pickle
import subprocess
import sys
import time
from collections import Counter

import numpy as np
import pytest
from shapes import unit

import lanecast

distributed = pytest.importorskip("distributed")

import dask  # noqa: E402
import dask.array as da  # noqa: E402

from lanecast.dask import DaskScene, _Snapshot  # noqa: E402

TIMEOUT = 25
SURVEY = np.array([500_000.0, 4_000_000.0, 100.0])


def make_scene(offset=SURVEY):
    rng = np.random.default_rng(1)
    corners = rng.uniform(-4, 4, (2000, 1, 3)) + rng.normal(0, 0.2, (2000, 3, 3))
    scene = lanecast.Scene()
    scene.add_triangles(corners.reshape(-1, 3) + offset, np.arange(6000).reshape(-1, 3))
    scene.set_mask(scene.add_spheres([[*offset, 2.0]]), 2)
    return scene


def make_rays(*shape, offset=SURVEY):
    rng = np.random.default_rng(2)
    return np.concatenate(
        [rng.uniform(-5, 5, (*shape, 3)) + offset, rng.normal(size=(*shape, 3))], -1
    )


def every_query(scene, rays):
    points, directions = rays[..., :3], rays[..., 3:]
    sky = make_rays(8)[:, 3:]
    far, masks = abs(rays[..., 3]) * 4, 1 + (rays[..., 4] > 0).astype(int)
    fan = scene.cast_rays(origins=SURVEY, directions=directions, tfar=far, outputs="t_hit")
    return {
        **scene.cast_rays(rays),
        **{f"closest {k}": v for k, v in scene.compute_closest_points(points).items()},
        "fan": fan["t_hit"],
        "occluded": scene.test_occlusions(rays, 0.5, far),
        "count": scene.count_intersections(rays, mask=masks),
        "visible": scene.visibility(points, sky),
        "lit": scene.visibility(points, sky, normals=directions, weights=range(8), by_cosine=True),
        "distance": scene.compute_distance(points),
        "signed": scene.compute_signed_distance(points),
        "occupancy": scene.compute_occupancy(points),
        "back": scene.cast_rays(rays, ignore=masks, faces="back", leaving=True)["t_hit"],
        "blocked": scene.test_occlusions(rays, ignore=0, faces="front"),
        "exits": scene.count_intersections(rays, ignore=masks, faces="back"),
        "flags": scene.visibility(points, sky, mask=masks, ignore=0, faces="back", reduce=False),
        "gaps": scene.visibility(np.where(points > 0.9, np.nan, points), sky, invalid="skip"),
        "near": scene.compute_closest_points(points, ignore=masks, max_distance=0.4)["points"],
        "masked": scene.compute_distance(points, mask=masks, max_distance=0.4, invalid="skip"),
        "odd": scene.compute_signed_distance(points, ignore=masks, inside="parity"),
        "held": scene.compute_occupancy(points, mask=masks, inside="parity"),
    }


def assert_same_bits(found, expected):
    assert found.keys() == expected.keys()
    for name, array in expected.items():
        assert (found[name].dtype, found[name].shape) == (array.dtype, array.shape), name
        assert found[name].tobytes() == array.tobytes(), name


def gather(client, lazy):
    return {
        name: f.result(TIMEOUT)
        for name, f in zip(lazy, client.compute([*lazy.values()]), strict=True)
    }


@pytest.mark.parametrize(
    "shape, chunks", [((300,), 128), ((9, 20), (4, 15, 2)), ((0,), -1), ((), -1)]
)
def test_threaded_results_have_the_local_bits(shape, chunks):
    scene, rays = make_scene(), make_rays(*shape)
    lazy = every_query(DaskScene(scene), da.from_array(rays, chunks))
    expected = every_query(scene, rays)
    assert_same_bits(dask.compute(lazy, scheduler="threads")[0], expected)
    for name, array in expected.items():
        assert (lazy[name].dtype, lazy[name].shape) == (array.dtype, array.shape), name


def test_origins_and_directions_broadcast_across_chunks():
    scene, origins, directions = make_scene(), make_rays(7, 1)[..., :3], make_rays(30)[:, 3:]
    lazy = DaskScene(scene).cast_rays(
        origins=da.from_array(origins, 3), directions=da.from_array(directions, 8)
    )
    expected = scene.cast_rays(origins=origins, directions=directions)
    assert_same_bits(dask.compute(lazy, scheduler="threads")[0], expected)


def every_body_query(scene, poses, motions, masks):
    body = lanecast.Geometry.capsules([[0, 0, 0, 0, 0.5, 0, 0.1], [0, 0, 0, 0.5, 0, 0, 0.05]])
    results = {
        "test": {"flags": scene.test_collisions(body, poses, 0.1, mask=masks)},
        "clearance": scene.compute_clearance(body, poses, max_distance=0.3, ignore=masks),
        "contacts": scene.list_contacts(body, poses, 0.1, mask=masks),
        "overlaps": scene.list_overlaps(body, poses, 0.1, mask=masks),
        "cast": scene.cast_body(body, poses, motions, ignore=1),
        "slide": scene.slide_body(body, poses, motions, 0.01, mask=masks),
    }
    return {f"{query} {k}": v for query, found in results.items() for k, v in found.items()}


@pytest.mark.parametrize("form", ["positions", "quaternions", "matrices"])
@pytest.mark.parametrize("shape, chunks", [((60,), 25), ((5, 8), 3), ((0,), -1), ((), -1)])
def test_placed_bodies_have_the_local_bits(shape, chunks, form):
    scene, rays = make_scene(), make_rays(*shape)
    turned = np.concatenate([rays[..., :3], unit(rays[..., [3, 4, 5, 3]])], -1)
    poses = rays[..., :3] if form == "positions" else turned
    if form == "matrices":
        poses = np.broadcast_to(np.eye(4)[[1, 2, 0, 3]], (*shape, 4, 4)).copy()
        poses[..., :3, 3] = rays[..., :3]
    inputs = poses, rays[..., 3:], np.asarray(1 + (rays[..., 4] > 0))
    lazy = every_body_query(DaskScene(scene), *(da.from_array(a, chunks) for a in inputs))
    assert_same_bits(dask.compute(lazy, scheduler="threads")[0], every_body_query(scene, *inputs))


def test_later_changes_do_not_reach_the_snapshot():
    scene, rays = make_scene(), make_rays(100)
    lazy = DaskScene(scene).cast_rays(rays)
    scene.remove(0)
    assert_same_bits(dask.compute(lazy, scheduler="threads")[0], make_scene().cast_rays(rays))


def test_bad_arguments_are_refused_before_computing():
    with DaskScene(make_scene()) as shared:
        with pytest.raises(ValueError, match=r"rays must have the shape \(\.\.\., 6\)"):
            shared.cast_rays(da.zeros((10, 5)))
        with pytest.raises(ValueError, match="no output is named"):
            shared.cast_rays(da.zeros((10, 6)), outputs="depth")
    with pytest.raises(ValueError, match="closed"):
        shared.compute_distance(da.zeros((10, 3)))


def test_missing_dask_is_named():
    code = "import sys; sys.modules['dask'] = None; import lanecast.dask"
    run = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=TIMEOUT
    )
    assert "lanecast.dask needs Dask" in run.stderr.splitlines()[-1]


class Tally(distributed.WorkerPlugin):
    """Counts the scenes that reach a worker's process, and those that it builds."""

    def setup(self, worker):
        counts = worker.tally = Counter()

        def count(owner, method, label):
            original = getattr(owner, method)

            def counted(*arguments):
                counts[label] += 1
                return original(*arguments)

            setattr(owner, method, counted)

        count(_Snapshot, "__init__", "received")
        count(lanecast.Scene, "__setstate__", "built")


def take_tallies(client):
    def take(dask_worker):
        counts = dict(dask_worker.tally)
        dask_worker.tally.clear()
        return counts

    return list(client.run(take).values())


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "the cluster made no progress"
        time.sleep(0.02)


def query_on_each_worker(client, shared, scene):
    rays = make_rays(200)
    for worker in client.nthreads():
        lazy = shared.cast_rays(da.from_array(rays, 50))["t_hit"]
        found = client.compute(lazy, workers=[worker]).result(TIMEOUT)
        assert found.tobytes() == scene.cast_rays(rays)["t_hit"].tobytes()


@pytest.fixture(scope="class")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    # The scheduler serves HTTP even with no dashboard, by default on a fixed port of every address.
    http = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=2, processes=True, scheduler_kwargs=http, **local
        ) as cluster,
        distributed.Client(cluster, timeout=TIMEOUT) as client,
    ):
        client.wait_for_workers(2, timeout=TIMEOUT)
        client.register_plugin(Tally())
        yield client


class TestCluster:
    def test_each_worker_receives_and_builds_once_for_all_queries(self, client):
        scene, rays = make_scene(), make_rays(600)
        take_tallies(client)
        with DaskScene(scene) as shared:
            lazy = every_query(shared, da.from_array(rays, 200))
            assert_same_bits(gather(client, lazy), every_query(scene, rays))
            query_on_each_worker(client, shared, scene)
            assert len(pickle.dumps(shared._source)) < len(pickle.dumps(scene)) / 20
        assert take_tallies(client) == [{"received": 1, "built": 1}] * 2

    def test_threaded_scheduler_works_beside_a_client(self, client):
        scene, rays = make_scene(), make_rays(100)
        with DaskScene(scene, client) as shared:
            found = dask.compute(shared.cast_rays(rays), scheduler="threads")[0]
        assert_same_bits(found, scene.cast_rays(rays))

    def test_closing_frees_the_workers_copies(self, client):
        with DaskScene(make_scene()) as shared:
            lazy = shared.compute_distance(make_rays(10)[:, :3])
        with pytest.raises(ValueError, match="closed"):
            client.compute(lazy).result(TIMEOUT)

    def test_worker_stopped_midway_changes_no_bit_and_its_successor_builds_once(
        self, client, tmp_path
    ):
        scene, rays, gate = make_scene(), make_rays(1600), tmp_path / "gate"

        def hold(block):
            wait_until(gate.exists)
            return block

        with DaskScene(scene) as shared:
            victim = next(iter(client.nthreads()))
            early = da.from_array(rays[:800], 100)
            late = da.from_array(rays[800:], 400).map_blocks(hold, meta=rays[:0])
            lazy = shared.cast_rays(da.concatenate([early, late]))
            # The first half's results are on the victim alone, and the second half cannot finish.
            first = client.persist(
                [a[:800] for a in lazy.values()], workers=[victim], allow_other_workers=True
            )
            distributed.wait(first, TIMEOUT)
            rest = [da.concatenate([a, b[800:]]) for a, b in zip(first, lazy.values(), strict=True)]
            futures = client.compute(rest)
            wait_until(lambda: any(client.processing().values()))
            assert client.has_what()[victim] and not any(future.done() for future in futures)

            take_tallies(client)
            client.restart_workers([victim], timeout=TIMEOUT)
            gate.touch()
            found = {name: f.result(TIMEOUT) for name, f in zip(lazy, futures, strict=True)}
            assert_same_bits(found, scene.cast_rays(rays))

            client.wait_for_workers(2, timeout=TIMEOUT)
            assert victim not in client.nthreads()
            query_on_each_worker(client, shared, scene)
            assert [t for t in take_tallies(client) if "received" in t] == [
                {"received": 1, "built": 1}
            ]
