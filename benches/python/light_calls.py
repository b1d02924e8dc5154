"""Times the calls that a simulator makes at every step, each on one thread.

Each figure is the best of many repeats, and then their median, in microseconds.
"""

import itertools
import statistics
import timeit
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import lanecast

POSES, REPEATS = 1000, 300
CORNERS = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
FACES = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]


def report(name: str, call: Callable[[], object], number: int) -> None:
    times = [1e6 * t / number for t in timeit.repeat(call, number=number, repeat=REPEATS)]
    print(f"{name:52} {min(times):8.2f} {statistics.median(times):8.2f}")


def with_unit_quaternions(poses: NDArray[np.float64]) -> NDArray[np.float64]:
    poses[..., 3:] /= np.linalg.norm(poses[..., 3:], axis=-1, keepdims=True)
    return poses


def time_moves(count: int) -> lanecast.Scene:
    """Moves some of `count` instances, each a little further along a random walk every frame."""
    random, scene = np.random.default_rng(0), lanecast.Scene(nthreads=1)
    positions = random.uniform(-3, 3, (count, 3)) * count ** (1 / 3)
    poses = with_unit_quaternions(np.hstack([positions, random.normal(size=(count, 4))]))
    ids = scene.add_instances(lanecast.Geometry.triangles(CORNERS, FACES), poses)
    scene.build()
    moving = np.sort(random.choice(ids, POSES, replace=False))
    path = poses[moving] + random.normal(0, 0.1, (REPEATS, POSES, 7)).cumsum(axis=0)
    frames = itertools.cycle(with_unit_quaternions(path))

    def frame() -> None:
        scene.set_transforms(moving, next(frames))
        scene.build()

    report(f"set_transforms and build, {POSES:,} of {count:,} objects", frame, 1)
    return scene


def time_one_ray(scene: lanecast.Scene) -> None:
    target = scene.object_bounds(0).mean(axis=0)
    ray = np.array([[*(target - [3, 4, 5]), 3, 4, 5]], np.float32)
    numbers = ray[0].tolist()
    if not scene.test_occlusions(ray).all():
        raise SystemExit("the ray should hit")
    report("cast_rays, one ray in an array", lambda: scene.cast_rays(ray), 200)
    report("cast_rays, one ray in a list", lambda: scene.cast_rays(numbers), 200)
    report("cast_rays, one ray that ignores a group", lambda: scene.cast_rays(ray, ignore=1), 200)
    report("test_occlusions, one ray", lambda: scene.test_occlusions(ray), 200)


if __name__ == "__main__":
    small = time_moves(POSES)
    time_moves(50 * POSES)
    time_one_ray(small)
