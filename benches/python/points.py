"""Times queries at points beside Open3D and libigl, on one thread, and fails if a distance differs.

The grid spans a model's bounds and a tenth more. The scan lies on its surface with noise of 0.2% of
its size, in no order. The sparse points lie anywhere in its bounds. All get the points as an array.
A peer answers every `--stride`th slice of the grid, and that share of the scan.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import igl
import numpy as np
import open3d
import trimesh
from numpy.typing import NDArray

import lanecast

Array = NDArray[Any]


def per_point(call: Callable[[Array], Any], points: Array, rounds: int) -> tuple[float, Any]:
    """The least nanoseconds for each point, and the result."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = call(points)
        times.append(time.perf_counter() - start)
    return 1e9 * min(times) / (points.size // 3), result


def rows(path: Path, options: argparse.Namespace) -> dict[str, tuple[float, float]]:
    """For each kind of work, lanecast's time and the quicker peer's."""
    mesh, random = trimesh.load_mesh(path, process=False), np.random.default_rng(0)
    vertices, faces = np.array(mesh.vertices, np.float32), np.array(mesh.faces, np.uint32)
    ours, theirs, tree = lanecast.Scene(), open3d.t.geometry.RaycastingScene(1), igl.AABB()
    ours.add_triangles(vertices, faces)
    theirs.add_triangles(vertices, faces)
    wide = np.array(vertices, np.float64), np.array(faces, np.int64)
    tree.init(*wide)
    room = 0.05 * mesh.extents
    grid = np.asarray(
        lanecast.Grid(mesh.bounds[0] - room, mesh.bounds[1] + room, options.side), "f4"
    )
    scan = trimesh.sample.sample_surface(mesh, options.scan, seed=0)[0]
    scan = (scan + random.normal(0, 0.002 * mesh.scale, scan.shape)).astype("f4")
    sparse = random.uniform(*mesh.bounds, (50_000, 3)).astype("f4")
    works = {
        "Signed distance, grid": ("compute_signed_distance", grid, options.stride),
        "Occupancy, grid": ("compute_occupancy", grid, options.stride),
        "Distance, scan": ("compute_distance", scan, options.stride),
        "Distance, sparse": ("compute_distance", sparse, 1),
        "Occupancy, sparse": ("compute_occupancy", sparse, 1),
    }
    times = {}
    for name, (method, points, stride) in works.items():
        calls = [getattr(scene, method) for scene in (ours, theirs)]
        some = np.ascontiguousarray(points[stride // 2 :: stride])
        for call in calls:
            call(sparse[:1], 1)
        own, found = per_point(lambda p, call=calls[0]: call(p, 1), points, options.rounds)  # type: ignore[misc]
        other, expected = per_point(lambda p, call=calls[1]: call(p, 1), some, options.rounds)  # type: ignore[misc]
        error = abs(abs(found[stride // 2 :: stride]) - abs(expected.numpy()))
        # Open3D's f32 formula fails on a few slivers.
        if "distance" in method and np.quantile(error, 0.99) > 1e-4 * mesh.scale:
            raise SystemExit(f"{path.stem}, {name}: the distances differ")
        if points is scan:
            other = min(
                other, per_point(lambda p: tree.squared_distance(*wide, p), some.astype("f8"), 1)[0]
            )
        times[name] = own, other
    singles = scan[:2000, None].astype("f8")
    own = per_point(lambda ps: [ours.compute_closest_points(p) for p in ps], singles, 3)[0]
    other = per_point(lambda ps: [tree.squared_distance(*wide, p) for p in ps], singles, 3)[0]
    return times | {"One closest point a call, against libigl": (own, other)}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--side", type=int, default=256)
    parser.add_argument("--scan", type=int, default=5_000_000)
    parser.add_argument("--stride", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    print(f"Open3D {open3d.__version__}; nanoseconds a point. Set IGL_NUM_THREADS=1.\n")
    print("| Model | Work | lanecast | Peer | Ratio |\n" + "|---" * 5 + "|")
    ratios = dict[str, list[float]]()
    for path in options.models:
        for name, (own, other) in rows(path, options).items():
            print(
                f"| {path.stem} | {name} | {own:.1f} | {other:.0f} | {other / own:.1f}× |",
                flush=True,
            )
            ratios.setdefault(name, []).append(other / own)
    print("\n| Work | Geometric mean | Range |\n|---|---|---|")
    for name, each in ratios.items():
        mean = statistics.geometric_mean(each)
        print(f"| {name} | {mean:.1f}× | {min(each):.1f} to {max(each):.1f}× |")


if __name__ == "__main__":
    main()
