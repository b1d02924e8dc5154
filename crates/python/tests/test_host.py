"""The process survives Ctrl-C and a lack of memory, and so does what the call was working on."""

import contextlib
import os
import signal
import sys

import numpy as np
import pytest
from shapes import UP, cube
from test_threads import run

import lanecast

UNIT_BOX = np.float32([0, 0, 0, 1, 1, 1])
BALL = lanecast.Geometry.spheres([[0, 0, 0, 0.5]])


def copies(row, count):
    return np.tile(np.float32(row), (count, 1))


@contextlib.contextmanager
def interrupted_within_a_native_call():
    """Expects a call that is still at one instruction when a third signal is handled.

    Python runs a handler once after a call that ignores signals, however many came meanwhile.
    """
    places = []

    def handle(number, frame):
        places.append((frame.f_code, frame.f_lasti))
        if places[-3:] == [places[-1]] * 3:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.05, 0.05)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


def pile(**options):
    """Every query on it tests each of many spheres, as they all tie."""
    scene = lanecast.Scene(**options)
    scene.add_spheres(copies([0.25, 0.5, 1, 1], 100_000))
    scene.build()
    return scene


def scattered(count):
    """Rays at the pile that make no packets."""
    origins = np.random.default_rng(0).normal(size=(count, 3)) * 9
    return np.c_[origins, [0.25, 0.5, 1] - origins]


SLOW_QUERIES = {
    "packets": lambda scene, n: scene.cast_rays(copies(UP, 100_000), n),
    "loose rays": lambda scene, n: scene.cast_rays(scattered(100_000), n),
    "irregular rays": lambda scene, n: scene.cast_rays(scattered(100_000), n, tnear=-1),
    "counts": lambda scene, n: scene.count_intersections(copies(UP, 10_000), n),
    "distances": lambda scene, n: scene.compute_distance(copies(UP[:3], 100_000), n),
    "sweeps": lambda scene, n: scene.sweep_spheres(copies(UP[:3], 100_000), 3 * [1], 1, nthreads=n),
    "bodies": lambda scene, n: scene.compute_clearance(BALL, copies(UP[:3], 10_000), nthreads=n),
}

needs_timers = pytest.mark.skipif(os.name != "posix", reason="needs setitimer")


@needs_timers
@pytest.mark.parametrize("nthreads", [1, 2])
@pytest.mark.parametrize("name", SLOW_QUERIES)
def test_ctrl_c_stops_a_slow_query(name, nthreads):
    scene = pile()
    with interrupted_within_a_native_call():
        SLOW_QUERIES[name](scene, nthreads)
    assert scene.cast_rays(copies(UP, 20))["t_hit"].tolist() == [2] * 20


@needs_timers
@pytest.mark.parametrize("kind", ["scalar", "instance", "planes"])
def test_ctrl_c_stops_rays_on_every_path(kind):
    scene = pile(backend="scalar" if kind == "scalar" else "auto")
    if kind == "instance":
        scene.set_mask(0, 1)
    elif kind == "planes":
        scene.remove(0)
        scene.add_planes(copies([0, 0, 1, 0], 100_000))
    with interrupted_within_a_native_call():
        scene.cast_rays(scattered(100_000))
    assert scene.cast_rays(UP)["t_hit"] == 2


@needs_timers
def test_ctrl_c_stops_a_build():
    # Long triangles, which the best quality cuts up again and again.
    vertices = np.random.default_rng(0).random((3_000_000, 3), np.float32) + 5
    scene = cube(quality="best", nthreads=1)
    large = scene.add_triangles(vertices, np.arange(len(vertices)).reshape(-1, 3))
    with interrupted_within_a_native_call():
        scene.build()
    scene.remove(large)
    assert scene.cast_rays(UP)["t_hit"] == 2


@needs_timers
@pytest.mark.parametrize("nthreads", [1, 2])
def test_ctrl_c_stops_a_search_for_pairs(nthreads):
    # Their boxes overlap, but they do not.
    first, second = copies([0, 0, 0, 1], 100_000), copies([1.5, 1.5, 1.5, 1], 100_000)
    with interrupted_within_a_native_call():
        lanecast.overlapping_pairs(first, second, nthreads=nthreads)
    assert lanecast.overlapping_pairs(first[:2]).tolist() == [[0, 1]]


@needs_timers
def test_ctrl_c_stops_culling():
    frustum = lanecast.Frustum.perspective(np.eye(4), 90, 1, 1, 10, exact=True)
    past_a_corner = copies([10.8, 10.8, -10.8, 1], 500_000)
    with interrupted_within_a_native_call():
        lanecast.cull([frustum] * 500, past_a_corner)
    assert frustum.cull([past_a_corner[0], [0, 0, -5, 1]]).tolist() == [1]


@needs_timers
def test_a_step_that_ctrl_c_stopped_does_not_count():
    world, others = lanecast.BroadPhase(), np.arange(10, 100_000)
    world.insert([0, 1], copies(UNIT_BOX, 2))
    world.step()
    world.insert(2, UNIT_BOX)
    world.insert(others, copies(UNIT_BOX, len(others)))
    world.set_filter(others, group=0)
    with interrupted_within_a_native_call():
        world.step()
    with interrupted_within_a_native_call():
        world.query(copies(UNIT_BOX, 100_000), mask=0)
    world.remove(others)
    assert world.step()["began"].tolist() == [[0, 2], [1, 2]]


def is_busy(world):
    try:
        world._native.ids()
    except RuntimeError:
        return True
    return False


@needs_timers
def test_the_changes_of_a_step_that_raised_as_it_ended_are_not_lost():
    def stop_in_step(number, frame):
        # Once the native call has returned, it is too late.
        if is_busy(world):
            stops.append(number)
            raise KeyboardInterrupt

    rng, world, ids = np.random.default_rng(0), lanecast.BroadPhase(), np.arange(20_000)
    spheres = np.c_[rng.random((len(ids), 3)) * 40, np.full(len(ids), 0.5)]
    world.insert(ids, spheres)
    known, stops, previous = set(), [], signal.signal(signal.SIGALRM, stop_in_step)
    try:
        for frame in range(12):
            spheres[:, :3] += rng.normal(size=(len(ids), 3)) / 9
            world.update(ids, spheres)
            # The step is too short for a poll, so the signal is handled once it is made.
            signal.setitimer(signal.ITIMER_REAL, 0.0001 if frame % 3 < 2 else 0, 0.0001)
            with contextlib.suppress(KeyboardInterrupt):
                step = {name: set(map(tuple, a.tolist())) for name, a in world.step().items()}
                assert step["began"] == step["pairs"] - known
                assert step["ended"] == known - step["pairs"]
                known = step["pairs"]
            signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    assert known and stops


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
@pytest.mark.parametrize(
    "call",
    [
        "lanecast.overlapping_pairs(boxes, nthreads=1)",
        "world.step()",
        "lanecast.cull([view] * 9000, boxes, nthreads=1)",
        "scene.list_intersections(np.tile(UP, (9000, 1)), 1)",
        "lanecast.Lidar([0] * 5000, 5000).rays(np.eye(4))",
        "scene.add_triangles(CUBE_VERTICES, faces)",
        "large.build()",
    ],
)
def test_running_out_of_memory_raises_and_leaves_the_scene_usable(call):
    script = f"""
import resource
from shapes import *
boxes, faces = np.tile(np.float32([0, 0, 0, 1, 1, 1]), (15_000, 1)), np.zeros((2 << 23, 3), "u4")
scene, large, world = cube(nthreads=1), cube(nthreads=1), lanecast.BroadPhase(nthreads=1)
scene.add_boxes(boxes)
scene.build()
large.add_triangles(CUBE_VERTICES, faces[: 1 << 23])
world.insert(np.arange(len(boxes)), boxes)
view = lanecast.Frustum.orthographic([0, 0, 5], 9, 9, 1)
with open("/proc/self/statm") as sizes:
    limit = int(sizes.read().split()[0]) * resource.getpagesize() + (100 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    {call}
except MemoryError:
    print(scene.cast_rays(UP, 1)["t_hit"])
"""
    assert run(script) == "2.0"
