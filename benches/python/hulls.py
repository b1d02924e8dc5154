"""Times the convex hulls of mesh files against each other, beside coal, on one thread.

Each file meets the next at random poses, about half of which overlap. Shapes, poses, requests and
results are made ahead of time. lanecast takes all the poses in one call, less the time of a call
with none; converting the poses and making the result arrays stay in its time. coal takes a call
for each pose, less the time of the same loop on two spheres, with the faster of its plain and
accelerated GJK. The two take turns, and the best round of each counts. Distance is timed on the
poses that are apart, and depth on those that overlap. It fails if the answers differ.
"""

import argparse
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import coal
import numpy as np
from numpy.typing import NDArray
from timing import best_times

import lanecast

Array = NDArray[Any]
QUERIES = ["collide", "distance", "depth"]
# As a share of the two hulls' sizes.
TOLERANCE = 1e-4


@dataclass
class Hull:
    """One file's hull for each library, about the middle of its bounds."""

    name: str
    ours: lanecast.Geometry
    theirs: Any
    radius: float


def read_hull(path: Path) -> Hull:
    meshes = lanecast.read_meshes(path)
    points = np.vstack(
        [m["vertices"] @ m["transform"][:3, :3].T + m["transform"][:3, 3] for m in meshes]
    )
    points = np.unique((points - (points.min(0) + points.max(0)) / 2).astype(np.float32), axis=0)
    listed = coal.StdVec_Vec3s()
    listed.extend(points.astype(np.float64))
    theirs = coal.Convex.convexHull(listed, True, "Qt")
    radius = float(np.linalg.norm(points, axis=1).max())
    return Hull(path.stem, lanecast.Geometry.hull(points), theirs, radius)


def random_poses(count: int, reach: float) -> Array:
    random = np.random.default_rng(0)
    directions, turns = random.normal(size=(count, 3)), random.normal(size=(count, 4))
    lengths = random.uniform(0.2, 1.1, count) * reach / np.linalg.norm(directions, axis=1)
    turns /= np.linalg.norm(turns, axis=1, keepdims=True)
    return np.hstack([directions * lengths[:, None], turns])


def ask_lanecast(query: str, scene: lanecast.Scene, body: lanecast.Geometry, poses: Array) -> Array:
    if query == "collide":
        return scene.test_collisions(body, poses, nthreads=1)
    if query == "distance":
        return scene.compute_clearance(body, poses, nthreads=1)["distances"]
    return scene.list_contacts(body, poses, nthreads=1)["depths"]


def coal_loop(
    query: str, first: Any, second: Any, poses: list[Any], variant: Any
) -> Callable[[], list[float]]:
    """A loop that gives a count of contacts, or a signed distance, for each pose."""
    if query == "collide":
        call = coal.ComputeCollision(first, second)
        request, result = coal.CollisionRequest(), coal.CollisionResult()
        # These let it stop as soon as it knows the answer.
        request.enable_contact, request.distance_upper_bound = False, 0
    else:
        call = coal.ComputeDistance(first, second)
        request, result = coal.DistanceRequest(), coal.DistanceResult()
    request.gjk_variant = variant
    still, clear = coal.Transform3s(), result.clear
    return lambda: [clear() or call(still, pose, request, result) for pose in poses]


def compare(query: str, first: Hull, second: Hull, count: int, rounds: int) -> tuple[float, int]:
    """Prints a row, and returns coal's time over lanecast's and how many answers differ."""
    scene, reach = lanecast.Scene(nthreads=1), first.radius + second.radius
    scene.add_instance(first.ours, [0, 0, 0])
    poses = random_poses(count, reach)
    if query != "collide":
        poses = poses[scene.test_collisions(second.ours, poses) == (query == "depth")]
    placed = [coal.Transform3s(coal.Quaternion(p[6], *p[3:6]), p[:3]) for p in poses]
    variants = [coal.GJKVariant.DefaultGJK, coal.GJKVariant.NesterovAcceleration]
    loops = [coal_loop(query, first.theirs, second.theirs, placed, each) for each in variants]
    calls: list[Callable[[], object]] = [
        lambda: ask_lanecast(query, scene, second.ours, poses),
        lambda: ask_lanecast(query, scene, second.ours, poses[:0]),
        coal_loop(query, coal.Sphere(0), coal.Sphere(0), placed, variants[0]),
        *loops,
    ]
    whole, empty, overhead, *times = (1e6 * t / len(poses) for t in best_times(calls, rounds))
    ours, theirs = whole - empty, min(times) - overhead
    # coal's early exit misses an overlap now and then, so its distance judges collisions too.
    gaps = np.array(coal_loop("distance", first.theirs, second.theirs, placed, variants[0])())
    found = ask_lanecast(query, scene, second.ours, poses)
    errors = gaps[found != (gaps <= 0)] if query == "collide" else found - abs(gaps)
    differing = int((abs(errors) > TOLERANCE * reach).sum())
    print(
        f"| {first.name}, {second.name} | {query} | {len(poses)} | {ours:.2f} | {theirs:.2f} "
        f"| {overhead:.2f} | {theirs / ours:.2f}× | {differing} |"
    )
    return theirs / ours, differing


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="+", type=Path)
    parser.add_argument("--poses", type=int, default=4000, help="for each pair")
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    hulls = [read_hull(path) for path in options.meshes]
    pairs = list(zip(hulls, hulls[1:] or hulls, strict=False))
    print(f"lanecast {lanecast.__version__}, coal {coal.__version__}; microseconds a pose\n")
    print("| Hulls | Query | Poses | lanecast | coal | Taken out of coal's | Ratio | Differing |")
    print("|---" * 8 + "|")
    rows = {q: [compare(q, *p, options.poses, options.rounds) for p in pairs] for q in QUERIES}
    print("\n| Query | Geometric mean | Worst |\n|---|---|---|")
    for query, row in rows.items():
        ratios = [ratio for ratio, _ in row]
        mean = statistics.geometric_mean(ratios) if min(ratios) > 0 else math.nan
        print(f"| {query} | {mean:.2f}× | {min(ratios):.2f}× |")
    if differing := sum(count for row in rows.values() for _, count in row):
        raise SystemExit(f"{differing} answers differ from coal's")


if __name__ == "__main__":
    main()
