"""Plans a path for an arm round obstacles, and draws it.

    pip install trimesh pillow yourdfpy
    python plan_path.py [--urdf ROBOT.urdf] [--out path.png]

The planner is a probabilistic roadmap, which suits batches: one call tests all the samples, and one
more tests every step of every edge.
"""

import argparse
import heapq
import time
from pathlib import Path

import numpy as np
import trimesh
from arms import Arm, Array, read_arm, simple_arm
from PIL import Image

import lanecast

# The most that a joint moves between two tests, in radians or metres.
STEP = 0.03
# The gap that the arm keeps at each test, in metres. It leaves room for the motion in between.
MARGIN = 0.015
NEIGHBOURS = 10
# The hand goes from one side of the wall to the other.
TARGETS = np.array([[0.5, -0.32, 0.2], [0.5, 0.32, 0.2]])


def obstacles() -> list[trimesh.Trimesh]:
    """A table with a wall across it, a hoop above that, and a post on either side of the arm."""
    make = trimesh.creation
    hoop = make.torus(0.13, 0.025, 24, 8).apply_translation([0.6, 0, 0.8])
    posts = [
        make.cylinder(0.04, segment=[[0, y, 0], [0, y, 0.8]], sections=16) for y in (-0.5, 0.5)
    ]
    table = make.box(bounds=[[0.25, -0.55, -0.03], [0.85, 0.55, 0]])
    return [table, make.box(bounds=[[0.33, -0.02, 0], [0.85, 0.02, 0.5]]), hoop, *posts]


def geometry(mesh: trimesh.Trimesh) -> lanecast.Geometry:
    return lanecast.Geometry.triangles(mesh.vertices, mesh.faces)


class Checker:
    """Says which configurations, and which straight moves between them, are free."""

    def __init__(self, arm: Arm, meshes: list[trimesh.Trimesh]) -> None:
        self.arm, self.scene = arm, lanecast.Scene()
        for mesh in meshes:
            self.scene.add_triangles(mesh.vertices, mesh.faces)
        self.body = lanecast.Assembly(map(geometry, arm.meshes.values()), arm.pairs)
        self.count, self.seconds = 0, 0.0

    def are_free(self, configurations: Array) -> Array:
        poses, start = self.arm.poses(configurations), time.perf_counter()
        collides = self.scene.test_collisions(self.body, poses, margin=MARGIN)
        self.count += len(poses)
        self.seconds += time.perf_counter() - start
        return ~collides

    def moves_are_free(self, starts: Array, ends: Array) -> Array:
        configurations, moves = steps(starts, ends)
        # The poses of very many steps would fill the memory.
        blocks = np.array_split(configurations, len(configurations) // 50_000 + 1)
        is_free = np.concatenate([self.are_free(block) for block in blocks])
        return np.bincount(moves[~is_free], minlength=len(starts)) == 0


def steps(starts: Array, ends: Array) -> tuple[Array, Array]:
    """The configurations along some straight moves, with both ends, and the move of each."""
    counts = (abs(ends - starts).max(axis=1) / STEP).astype(int) + 2
    moves = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(moves)) - (counts.cumsum() - counts)[moves]) / (counts[moves] - 1)
    return starts[moves] + shares[:, None] * (ends - starts)[moves], moves


def hand(arm: Arm, configurations: Array) -> Array:
    """Where the middle of the last link is."""
    middle = [*list(arm.meshes.values())[-1].bounds.mean(axis=0), 1]
    return np.asarray(arm.poses(configurations)[..., -1, :3, :] @ middle)


def shortest_path(nodes: Array, edges: Array) -> Array | None:
    """From the first node to the second, by Dijkstra's method."""
    neighbours: list[list[int]] = [[] for _ in nodes]
    for a, b in edges.tolist():
        neighbours[a].append(b)
        neighbours[b].append(a)
    queue, seen = [(0.0, [0])], set()
    while queue:
        length, path = heapq.heappop(queue)
        if (last := path[-1]) == 1:
            return nodes[path]
        if last not in seen:
            seen.add(last)
            for other in neighbours[last]:
                more = float(np.linalg.norm(nodes[other] - nodes[last]))
                heapq.heappush(queue, (length + more, [*path, other]))
    return None


def search(checker: Checker, nodes: Array, neighbours: int) -> Array | None:
    """Joins each node to its nearest, and finds a way along the edges that are free."""
    nearest = [np.linalg.norm(nodes - node, axis=1).argsort()[1 : neighbours + 1] for node in nodes]
    edges = np.unique([sorted((a, b)) for a, own in enumerate(nearest) for b in own], axis=0)
    return shortest_path(nodes, edges[checker.moves_are_free(*nodes[edges.T])])


def plan(checker: Checker, samples: int, seed: int) -> Array:
    """The corners of a free path between the two targets."""
    low, high = checker.arm.limits
    drawn = np.random.default_rng(seed).uniform(low, high, (30 * samples, len(low)))
    free, path = drawn[checker.are_free(drawn)], None
    if len(free):
        # Of many samples, those nearest to the targets stand in for inverse kinematics.
        ends = np.linalg.norm(hand(checker.arm, free) - TARGETS[:, None], axis=-1).argmin(axis=1)
        path = search(checker, np.concatenate([free[ends], free[:samples]]), NEIGHBOURS)
    if path is None:
        raise SystemExit(
            "found no path; try more --samples, or an SRDF for links that always touch"
        )
    # A roadmap of points along the path, each joined to all the others, cuts its corners.
    along = steps(path[:-1], path[1:])[0]
    nodes = np.concatenate([path[[0, -1]], path[1:-1], along[:: len(along) // 40 + 1]])
    shorter = search(checker, nodes, len(nodes))
    return path if shorter is None else shorter


def draw(arm: Arm, meshes: list[trimesh.Trimesh], path: Array, out: Path) -> None:
    """Ray-casts the arm at five moments, from blue to orange, and the line of its hand."""
    scene, colours = lanecast.Scene(), [np.full(3, 0.85)] * len(meshes)
    for mesh in meshes:
        scene.add_triangles(mesh.vertices, mesh.faces)
    shares = np.linspace(0, 1, 5)
    poses = arm.poses(path[np.rint(shares * (len(path) - 1)).astype(int)])
    for index, link in enumerate(arm.meshes.values()):
        scene.add_instances(geometry(link), poses[:, index])
        colours.extend(np.outer(1 - shares, [0.2, 0.5, 1]) + np.outer(shares, [1, 0.6, 0.1]))
    line = hand(arm, path)
    scene.add_capsules(np.column_stack([line[:-1], line[1:], np.full(len(line) - 1, 0.005)]))
    colours.append(np.array([0.9, 0.1, 0.2]))

    eye = lanecast.look_at([2.9, -0.8, 1.6], [0.25, 0, 0.4], [0, 0, 1])
    rays = lanecast.Camera.pinhole(34, 1600, 1400).rays(eye)
    hits = scene.cast_rays(rays, outputs=["geometry_ids", "primitive_normals"])
    seen = hits["geometry_ids"] != lanecast.INVALID_ID
    light = 0.65 + 0.35 * hits["primitive_normals"][seen] @ [0.48, -0.36, 0.8]
    pixels = np.full((*seen.shape, 3), 255, np.uint8)
    pixels[seen] = 255 * np.array(colours)[hits["geometry_ids"][seen]] * light[:, None]
    Image.fromarray(pixels).reduce(2).save(out)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--urdf", type=Path, help="an arm about a metre long, with z up")
    parser.add_argument("--out", type=Path, default=Path("path.png"))
    parser.add_argument("--samples", type=int, default=1000, help="the size of the roadmap")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    arm, meshes = read_arm(options.urdf) if options.urdf else simple_arm(), obstacles()
    checker = Checker(arm, meshes)
    corners = plan(checker, options.samples, options.seed)
    path = steps(corners[:-1], corners[1:])[0]
    gap = checker.scene.compute_clearance(checker.body, arm.poses(path))["distances"].min()
    print(f"Tested {checker.count:,} configurations in {checker.seconds:.2f} s")
    print(f"The path has {len(corners)} waypoints, and clears the obstacles by {1000 * gap:.0f} mm")
    draw(arm, meshes, path, options.out)
    print(f"Drew it in {options.out}")


if __name__ == "__main__":
    main()
