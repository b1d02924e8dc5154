import contextlib
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from shapes import CUBE_FACES, CUBE_VERTICES, UP, assert_same, cube, moved, random_rays

import lanecast

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def run(script):
    """The output of a script in a process of its own. The limit only ends a hang."""
    command, folder = [sys.executable, "-c", script], Path(__file__).parent
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def test_threads_share_one_scene_from_its_first_query():
    scene, rays = cube(), random_rays(20_000)
    with ThreadPoolExecutor(4) as pool:
        for hits in pool.map(lambda n: scene.cast_rays(rays, nthreads=n % 3), range(8)):
            assert_same(hits, cube().cast_rays(rays, nthreads=1))


def test_a_query_sees_a_scene_before_or_after_a_change():
    scene, rays = cube(), np.tile(np.float32(UP), (2000, 1))

    def work(i):
        scene.set_transform(0, moved(0, 0, i % 2))
        return set(scene.cast_rays(rays)["t_hit"].tolist())

    with ThreadPoolExecutor(4) as pool:
        assert all(seen in ({2}, {3}) for seen in pool.map(work, range(40)))


def test_other_threads_run_during_a_native_call():
    scene, rays = cube(), random_rays(100_000)
    stop, calls, seen = threading.Event(), [None], set()

    def watch():
        while not stop.wait(0.0001):
            seen.add(calls[-1])

    def note(frame, event, function):
        calls.append(function.__name__ if event == "c_call" else None)

    # With switching off, the watcher runs only where the GIL is given up.
    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(1000)
    watcher.start()
    sys.setprofile(note)
    try:
        for _ in range(200):
            if "cast_closest" not in seen:
                scene.cast_rays(rays, nthreads=1)
    finally:
        sys.setprofile(None)
        stop.set()
        watcher.join()
        sys.setswitchinterval(interval)
    assert "cast_closest" in seen


@pytest.mark.skipif(sys.platform != "linux", reason="lists threads through /proc")
@pytest.mark.parametrize(("setting", "nthreads", "expected"), [(1, 0, 0), (5, 0, 5), (5, 3, 3)])
def test_rayon_num_threads_sets_the_default(setting, nthreads, expected):
    script = f"""
import os
os.environ["RAYON_NUM_THREADS"] = "{setting}"
from shapes import *
scene = cube(nthreads=1)
scene.build()
before = len(os.listdir("/proc/self/task"))
scene.cast_rays(random_rays(100_000), {nthreads})
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert run(script) == str(expected)


@pytest.mark.parametrize("setting", ["", "0", "-2", "many"])
def test_rayon_num_threads_is_ignored_unless_it_is_a_count(monkeypatch, setting):
    monkeypatch.setenv("RAYON_NUM_THREADS", setting)
    assert cube().cast_rays(UP)["t_hit"] == 2


def while_changing(array, bad, call):
    """What some calls return, while another thread keeps spoiling an array's last number."""
    stop, good, results = threading.Event(), array[-1, -1], []

    def change():
        while not stop.is_set():
            array[-1, -1] = bad
            stop.wait(0.0002)
            array[-1, -1] = good
            stop.wait(0.0002)

    changer = threading.Thread(target=change)
    changer.start()
    try:
        while len(results) < 20:
            with contextlib.suppress(ValueError):
                results.append(call())
    finally:
        stop.set()
        changer.join()
    return results


def test_faces_that_another_thread_changes_are_checked_as_they_were_copied():
    faces = np.tile(np.uint32(CUBE_FACES), (10_000, 1))

    def add():
        scene = lanecast.Scene(quality="fast")
        scene.add_triangles(CUBE_VERTICES, faces)
        return scene.bounds.tolist()

    assert while_changing(faces, 1 << 30, add) == [[[0, 0, 0], [1, 1, 1]]] * 20


def test_volumes_that_another_thread_changes_are_checked_as_they_were_copied():
    low = np.arange(50_000, dtype=np.float32)[:, None].repeat(3, 1)
    boxes = np.hstack([low, low + 0.5])

    def insert():
        world = lanecast.BroadPhase()
        world.insert(np.arange(len(boxes)), boxes)
        return world.query(np.r_[low[-1], low[-1]]).tolist()

    assert while_changing(boxes, np.nan, insert) == [[[0, 49_999]]] * 20


@posix_only
def test_ctrl_c_stops_a_long_call_and_leaves_the_scene_usable():
    script = """
import os, signal, threading
from shapes import *
signal.signal(signal.SIGINT, signal.default_int_handler)
scene, rays = cube(), random_rays(500_000)
points, directions = rays[:, :3].copy(), rays[:, 3:].copy()
try:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    # A quarter of a trillion rays: the process ends only if the call gives way.
    scene.visibility(points, directions)
except KeyboardInterrupt:
    print(scene.cast_rays(UP)["t_hit"])
"""
    assert run(script) == "2.0"


@posix_only
def test_a_forked_child_works_after_its_parent_used_threads():
    script = """
import os, signal
from shapes import *
rays = random_rays(60_000)
def work():
    scene = lanecast.Scene(nthreads=2)
    vertices = rays[:, :3].repeat(3, 0)[:60_000] + rays[:, 3:] / 50
    scene.add_triangles(vertices, np.arange(60_000).reshape(-1, 3))
    scene.build()
    scene.set_vertices(0, vertices * 2)
    return {
        **scene.cast_rays(rays, nthreads=2),
        "signed": scene.compute_signed_distance(rays[:500, :3]),
        "pairs": lanecast.overlapping_pairs(rays[:, :4] ** 2 * [1, 1, 1, 0.01]),
    }
expected, shared = work(), cube()
hits = shared.cast_rays(rays)
if os.fork() == 0:
    signal.alarm(100)
    assert_same(work(), expected)
    assert_same(shared.cast_rays(rays), hits)
    os._exit(0)
print(os.wait()[1])
"""
    assert run(script) == "0"
