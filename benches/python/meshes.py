"""Times meshes against meshes beside FCL and coal, on one thread, and fails if the answers differ.

Trees, objects and requests are made ahead of time. lanecast takes all the poses in one call;
converting them and making the result arrays stay in its time. A peer takes a call for each pair of
objects, less the time of the same loop on spheres that give the same answers. coal runs with each
of its two trees and each variant of GJK. All take turns, the best round of each counts, and the
ratio is to the fastest.

Poses are turned at random. In a room they lie anywhere in its bounds; otherwise the two centres
are 0.2 to 0.9 of the sum of the radii apart. Clearance is timed on the poses that are free.

For the arm, lanecast starts from the angles. A peer is given its kinematics and its broad phase for
nothing: it tests only the pairs whose boxes overlap, up to the first that collides. For clashes it
tests the pairs that its manager offers.
"""

import argparse
import math
import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import coal
import fcl
import numpy as np
import trimesh
from arms import Arm, read_arm
from mesh_peers import PEERS, Array, Loop, Pair, Peer
from scipy.spatial.transform import Rotation
from timing import best_times

import lanecast

# As a share of the body's radius.
TOLERANCE = 1e-4
FAMILIES = ["collide", "clearance", "arm", "clashes"]


@dataclass(eq=False)
class Mesh:
    vertices: Array
    faces: Array

    @classmethod
    def of(cls, mesh: trimesh.Trimesh) -> "Mesh":
        return cls(np.array(mesh.vertices, np.float32), np.array(mesh.faces))

    @classmethod
    def read(cls, path: Path) -> "Mesh":
        (mesh,) = lanecast.read_meshes(path)
        return cls(mesh["vertices"].astype(np.float32), mesh["faces"])

    @cached_property
    def ours(self) -> lanecast.Geometry:
        geometry = lanecast.Geometry.triangles(self.vertices, self.faces)
        geometry.build_tree()
        return geometry

    @cached_property
    def bounds(self) -> Array:
        return np.array([self.vertices.min(0), self.vertices.max(0)], np.float64)

    @cached_property
    def radius(self) -> float:
        return float(np.linalg.norm(self.vertices - self.bounds.mean(0), axis=1).max())

    def centred(self) -> "Mesh":
        return Mesh((self.vertices - self.bounds.mean(0)).astype(np.float32), self.faces)

    def placed_bounds(self, matrices: Array) -> Array:
        """The (2, ..., 3) corners of the box around its own box, under each matrix."""
        turns = matrices[..., :3, :3]
        centres = turns @ self.bounds.mean(0) + matrices[..., :3, 3]
        reach = abs(turns) @ np.ptp(self.bounds, axis=0) / 2
        return np.array([centres - reach, centres + reach])


@cache
def shape(peer: Peer, mesh: Mesh) -> Any:
    return peer.mesh(mesh.vertices, mesh.faces)


@dataclass
class Work:
    """A peer's side of a row: its loop, the same loop on spheres, and its broad phase."""

    loop: Loop
    idle: Loop
    broad_phase: Callable[[], object]
    answers: Array


@dataclass
class Row:
    name: str
    family: str
    ours: Callable[[], object]
    theirs: dict[str, Work]
    count: int
    # How many of those the peers are timed on.
    sample: int
    colliding: float
    differing: int


def work_of(
    peer: Peer, query: str, pairs: list[Pair], broad_phase: Callable[[], object] = lambda: None
) -> Work:
    loop = peer.loop(query, pairs)
    answers = np.array(loop())
    still, near, far = (peer.place(peer.sphere(), moved([x, 0, 0])) for x in (0, 1, 3))
    spheres = [(still, near if query == "collide" and hit else far) for hit in answers]
    return Work(loop, peer.loop(query, spheres), broad_phase, answers)


def moved(position: list[float]) -> Array:
    return np.asarray(trimesh.transformations.translation_matrix(position))


def turned_at_random(positions: Array, random: np.random.Generator) -> Array:
    matrices = np.tile(np.eye(4), (len(positions), 1, 1))
    matrices[:, :3, :3] = Rotation.from_quat(random.normal(size=(len(positions), 4))).as_matrix()
    matrices[:, :3, 3] = positions.astype(np.float32)
    return matrices


def pose_rows(matrices: Array) -> Array:
    """A position and a quaternion for each, made ahead of time like a peer's objects."""
    quaternions = Rotation.from_matrix(matrices[..., :3, :3].reshape(-1, 3, 3)).as_quat()
    return np.concatenate([matrices[..., :3, 3], quaternions.reshape(*matrices.shape[:-2], 4)], -1)


def scene_of(objects: list[tuple[Mesh, Array]]) -> lanecast.Scene:
    scene = lanecast.Scene()
    for mesh, matrix in objects:
        scene.add_instance(mesh.ours, matrix)
    scene.build()
    return scene


def random_poses(still: Mesh, body: Mesh, is_room: bool, count: int) -> Array:
    random = np.random.default_rng(0)
    if is_room:
        return turned_at_random(random.uniform(*still.bounds, (count, 3)), random)
    directions = random.normal(size=(count, 3))
    lengths = random.uniform(0.2, 0.9, count) * (still.radius + body.radius)
    return turned_at_random(
        directions * (lengths / np.linalg.norm(directions, axis=1))[:, None], random
    )


def pair_row(name: str, query: str, still: Mesh, body: Mesh, poses: Array) -> Row:
    scene = scene_of([(still, np.eye(4))])
    if query == "clearance":
        poses = poses[~scene.test_collisions(body.ours, poses)]
    given = pose_rows(poses)

    def ours() -> Array:
        if query == "collide":
            return scene.test_collisions(body.ours, given, nthreads=1)
        return scene.compute_clearance(body.ours, given, nthreads=1)["distances"]

    theirs = {}
    for peer in (peer for peer in PEERS if query in peer.queries):
        fixed, moving = peer.place(shape(peer, still), np.eye(4)), shape(peer, body)
        theirs[peer.name] = work_of(peer, query, [(fixed, peer.place(moving, m)) for m in poses])
    found = ours()
    errors = np.array([abs(work.answers - found) for work in theirs.values()])
    differing = int((errors > TOLERANCE * body.radius).any(axis=0).sum())
    colliding = found.mean() if query == "collide" else 0
    return Row(name, query, ours, theirs, len(poses), len(poses), colliding, differing)


def cluttered_shelf() -> list[tuple[Mesh, Array]]:
    """Four boards, two sides and a back, with 36 cans, balls and cartons, in an arm's reach."""
    random, make = np.random.default_rng(0), trimesh.creation
    heights = [0.05, 0.35, 0.65, 0.95]
    boards = [[[0.45, -0.6, z - 0.02], [0.85, 0.6, z]] for z in heights]
    boards += [[[0.45, y, 0], [0.85, y + 0.02, 1.25]] for y in (-0.62, 0.6)]
    boards += [[[0.85, -0.62, 0], [0.87, 0.62, 1.25]]]
    objects = [(Mesh.of(make.box(bounds=board)), np.eye(4)) for board in boards]
    kinds = [make.cylinder(0.035, 0.16), make.icosphere(3, 0.05), make.box([0.06, 0.09, 0.2])]
    goods = [Mesh.of(kind) for kind in kinds]
    for z in heights:
        for y in np.linspace(-0.52, 0.52, 9):
            mesh = goods[random.integers(len(goods))]
            objects.append((mesh, moved([random.uniform(0.5, 0.78), y, z - mesh.bounds[0, 2]])))
    return objects


def arm_row(urdf: Path, arm: Arm, count: int, sample: int) -> Row:
    links, shelf = [Mesh.of(mesh) for mesh in arm.meshes.values()], cluttered_shelf()
    scene, body = scene_of(shelf), lanecast.Robot.from_urdf(urdf, urdf.with_suffix(".srdf"))
    low, high = arm.limits
    given = np.random.default_rng(0).uniform(low, high, (count, len(low)))
    poses = arm.poses(given)
    found, sample = scene.test_collisions(body, given), min(sample, count)

    # The shelf's objects are numbered after the links.
    meshes = links + [mesh for mesh, _ in shelf]
    fixed = np.broadcast_to([matrix for _, matrix in shelf], (sample, len(shelf), 4, 4))
    matrices = np.concatenate([poses[:sample], fixed], axis=1)
    with_shelf = [(j, i) for i in range(len(links)) for j in range(len(links), len(meshes))]
    a, b = np.array(with_shelf + arm.pairs).T
    low, high = np.stack([mesh.placed_bounds(matrices[:, i]) for i, mesh in enumerate(meshes)], 2)
    rows, near = ((low[:, a] <= high[:, b]) & (low[:, b] <= high[:, a])).all(axis=-1).nonzero()
    theirs, is_different = {}, np.zeros(sample, bool)
    for peer in PEERS:

        @cache
        def placed(row: int, index: int, peer: Peer = peer) -> Any:
            return peer.place(shape(peer, meshes[index]), matrices[row, index])

        pairs, collides = [], np.zeros(sample, bool)
        for row, i, j in zip(rows, a[near], b[near], strict=True):
            if not collides[row]:
                pairs.append((placed(0 if i >= len(links) else row, i), placed(row, j)))
                collides[row] = peer.loop("collide", pairs[-1:])()[0]
        theirs[peer.name] = work_of(peer, "collide", pairs)
        is_different |= collides != found[:sample]

    def ours() -> Array:
        return scene.test_collisions(body, given, nthreads=1)

    name = "The arm against itself and a shelf"
    return Row(name, "arm", ours, theirs, count, sample, found.mean(), int(is_different.sum()))


def clash_row(kinds: list[Mesh], count: int, outputs: str | None) -> Row:
    """The parts fill a cube so densely that most clash with another."""
    random = np.random.default_rng(0)
    side = 2 * np.mean([mesh.radius for mesh in kinds]) * count ** (1 / 3)
    matrices = turned_at_random(random.uniform(-side / 2, side / 2, (count, 3)), random)
    parts = [(kinds[i % len(kinds)], matrix) for i, matrix in enumerate(matrices)]
    scene = scene_of(parts)
    found = scene.list_clashes()
    # Neither peer finds a part that is inside another.
    touching = set(map(frozenset, found["pairs"][~found["nested"]].tolist()))
    theirs, different = {}, set()
    for peer in PEERS:
        objects = [peer.place(shape(peer, mesh), matrix) for mesh, matrix in parts]
        pairs, broad_phase = peer.broad_phase(objects)
        work = theirs[peer.name] = work_of(peer, "collide", pairs, broad_phase)
        index = {id(each): i for i, each in enumerate(objects)}
        hits = (pairs[i] for i in work.answers.nonzero()[0])
        different |= touching ^ {frozenset([index[id(a)], index[id(b)]]) for a, b in hits}

    def ours() -> object:
        return scene.list_clashes(outputs=outputs, nthreads=1)

    name, share = f"{len(found['pairs']):,} clashes", len(np.unique(found["pairs"])) / count
    family = "clash pairs" if outputs else "clash depths"
    return Row(f"{name} among links", family, ours, theirs, count, count, share, len(different))


def report(row: Row, rounds: int) -> float:
    """Prints a row, and returns the fastest peer's time over lanecast's."""
    calls = [c for work in row.theirs.values() for c in (work.loop, work.idle, work.broad_phase)]
    first, *rest = 1e6 * np.array(best_times([row.ours, *calls], rounds))
    loops, idle, broad_phases = np.reshape(rest, (-1, 3)).T / row.sample
    ours, times = first / row.count, dict(zip(row.theirs, loops - idle + broad_phases, strict=True))
    theirs = [min(t for name, t in times.items() if name.startswith(n)) for n in ("FCL", "coal")]
    print(
        f"| {row.name} | {row.family} | {row.count:,} | {row.colliding:.0%} | {ours:.2f} "
        f"| {theirs[0]:.2f} | {theirs[1]:.2f} | {min(theirs) / ours:.1f}× | {row.differing} |",
        flush=True,
    )
    return float(min(theirs) / ours)


def rows(options: argparse.Namespace) -> Iterator[Row]:
    arm = read_arm(options.urdf)
    links = [Mesh.of(mesh).centred() for mesh in arm.meshes.values()]
    first, second = links[len(links) // 3], links[len(links) // 2]
    scan = Mesh.read(options.scan).centred()
    pairs = [
        ("Two links", first, second, False),
        (f"A link in {options.room.stem}", Mesh.read(options.room), second, True),
        (f"{options.scan.stem} in {options.hall.stem}", Mesh.read(options.hall), scan, True),
        (f"{options.scan.stem} against itself", scan, scan, False),
    ]
    for query, count in [("collide", options.poses), ("clearance", options.poses // 4)]:
        for name, still, body, is_room in pairs if query in options.only else []:
            yield pair_row(name, query, still, body, random_poses(still, body, is_room, count))
    if "arm" in options.only:
        yield arm_row(options.urdf, arm, options.configurations, options.poses)
    if "clashes" in options.only:
        yield from (clash_row(links, options.parts, outputs) for outputs in ("pairs", None))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("urdf", type=Path, help="an arm, in metres with z up")
    parser.add_argument("room", type=Path, help="a mesh to put one of its links in")
    parser.add_argument("scan", type=Path, help="a dense mesh")
    parser.add_argument("hall", type=Path, help="a mesh to put the scan in")
    parser.add_argument("--only", nargs="+", choices=FAMILIES, default=FAMILIES)
    parser.add_argument("--poses", type=int, default=4000, help="clearance draws a quarter")
    parser.add_argument("--configurations", type=int, default=100_000, help="peers take --poses")
    parser.add_argument("--parts", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    versions = f"lanecast {lanecast.__version__}, python-fcl {fcl.__version__}"
    print(f"{versions}, coal {coal.__version__}; microseconds a pose, configuration or part\n")
    print("| Work | Query | Count | Colliding | lanecast | FCL | coal | Ratio | Differing |")
    print("|---" * 9 + "|")
    ratios, differing = dict[str, list[float]](), 0
    for row in rows(options):
        ratios.setdefault(row.family, []).append(report(row, options.rounds))
        differing += row.differing
    print("\n| Query | Geometric mean | Worst |\n|---|---|---|")
    for family, own in ratios.items():
        mean = statistics.geometric_mean(own) if min(own) > 0 else math.nan
        print(f"| {family} | {mean:.1f}× | {min(own):.1f}× |")
    if differing:
        raise SystemExit(f"{differing} answers differ from a peer's")


if __name__ == "__main__":
    main()
