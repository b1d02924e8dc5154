"""Plans a path for an arm round obstacles, and draws it.

    pip install pillow
    python plan_path.py [--urdf ROBOT.urdf] [--srdf ROBOT.srdf] [--out path.png]

The planner is a probabilistic roadmap, which suits batches: one call tests all the samples, and one
more proves all the edges.
"""

import argparse
import heapq
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import lanecast

Array = NDArray[Any]

# The gap that the arm keeps from the obstacles, in metres.
MARGIN = 0.015
# The hand goes from one side of the wall to the other.
TARGETS = np.array([[0.5, -0.32, 0.2], [0.5, 0.32, 0.2]])


def obstacles() -> lanecast.Scene:
    """A table with a wall of 1 mm across it, and a post on either side of the arm."""
    scene = lanecast.Scene()
    scene.add_boxes([[0.25, -0.55, -0.03, 0.85, 0.55, 0], [0.33, 0, 0, 0.85, 0.001, 0.5]])
    scene.add_cylinders([[0, y, 0, 0, y, 0.8, 0.04] for y in (-0.5, 0.5)])
    return scene


def hand(robot: lanecast.Robot, q: Array) -> Array:
    """Where the last link that has a shape is."""
    return robot.link_poses(q)[..., robot.shapes[-1][0], :3, 3]


def search(scene: lanecast.Scene, robot: lanecast.Robot, nodes: Array, neighbours: int) -> Array:
    """Joins each node to its nearest, and finds a free way from the first to the second."""
    lengths = np.array([np.linalg.norm(nodes - node, axis=1) for node in nodes])
    nearest = lengths.argsort()[:, 1 : neighbours + 1]
    is_free = ~scene.test_motions(robot, nodes[:, None], nodes[nearest], MARGIN)
    edges = np.zeros(lengths.shape, bool)
    np.put_along_axis(edges, nearest, is_free, axis=1)
    queue, seen = [(0.0, [0])], set()
    while queue:
        length, path = heapq.heappop(queue)
        if (last := path[-1]) == 1:
            return nodes[path]
        if last not in seen:
            seen.add(last)
            for other in np.flatnonzero(edges[last] | edges[:, last]).tolist():
                heapq.heappush(queue, (length + lengths[last, other], [*path, other]))
    raise SystemExit("found no path; try more --samples")


def plan(scene: lanecast.Scene, robot: lanecast.Robot, samples: int, seed: int) -> Array:
    """The corners of a free path between the two targets."""
    low, high = robot.joint_limits.T
    drawn = np.random.default_rng(seed).uniform(low, high, (30 * samples, len(low)))
    free = drawn[~scene.test_collisions(robot, drawn, 2 * MARGIN)]
    if not len(free):
        raise SystemExit("every sample collides; the arm must stand clear of the table")
    # Of many samples, those nearest to the targets stand in for inverse kinematics.
    ends = np.linalg.norm(hand(robot, free) - TARGETS[:, None], axis=-1).argmin(axis=1)
    path = search(scene, robot, np.concatenate([free[ends], free[:samples]]), 10)
    # Its own corners, each joined to all the others, give any short cuts.
    return search(scene, robot, np.concatenate([path[[0, -1]], path[1:-1]]), len(path))


def draw(robot: lanecast.Robot, path: Array, out: Path) -> None:
    """Ray-casts the arm at five moments, from blue to orange, and the line of its hand."""
    scene, shares, line = obstacles(), np.linspace(0, 1, 5), hand(robot, path)
    colours = [np.full(3, 0.85)] * len(scene.geometry_ids)
    poses = robot.link_poses(path[np.rint(shares * (len(path) - 1)).astype(int)])
    for link, shape, offset in robot.shapes:
        scene.add_instances(shape, poses[:, link] @ offset)
        colours.extend(np.outer(1 - shares, [0.2, 0.5, 1]) + np.outer(shares, [1, 0.6, 0.1]))
    scene.add_capsules(np.column_stack([line[:-1], line[1:], np.full(len(line) - 1, 0.005)]))
    colours.append(np.array([0.9, 0.1, 0.2]))

    eye = lanecast.look_at([2.9, -0.8, 1.6], [0.25, 0, 0.4], [0, 0, 1])
    hits = scene.cast_rays(lanecast.Camera.pinhole(34, 1600, 1400).rays(eye))
    seen = hits["geometry_ids"] != lanecast.INVALID_ID
    light = 0.65 + 0.35 * hits["primitive_normals"][seen] @ [0.48, -0.36, 0.8]
    pixels = np.full((*seen.shape, 3), 255, np.uint8)
    pixels[seen] = 255 * np.array(colours)[hits["geometry_ids"][seen]] * light[:, None]
    Image.fromarray(pixels).reduce(2).save(out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    own_arm = Path(__file__).with_name("arm.urdf")
    parser.add_argument("--urdf", type=Path, default=own_arm, help="about a metre long, with z up")
    parser.add_argument("--srdf", type=Path, help="the pairs of its links that need no test")
    parser.add_argument("--out", type=Path, default=Path("path.png"))
    parser.add_argument("--samples", type=int, default=1000, help="the size of the roadmap")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    scene, robot = obstacles(), lanecast.Robot.from_urdf(options.urdf, options.srdf)
    corners = plan(scene, robot, options.samples, options.seed)
    path = np.concatenate(np.linspace(corners[:-1], corners[1:], 50, endpoint=False, axis=1))
    path = np.concatenate([path, corners[-1:]])
    gap = scene.compute_link_clearances(robot, path)["distances"].min()
    print(f"The path has {len(corners)} waypoints, and clears the obstacles by {1000 * gap:.0f} mm")
    draw(robot, path, options.out)
    print(f"Drew it in {options.out}")


if __name__ == "__main__":
    main()
