"""Times robots against themselves beside pinocchio, on one thread, and fails if an answer differs.

It takes every URDF file under some folders, such as that of `example-robot-data`. Each is first
checked: link poses must agree, and so must collisions unless a pair is within 0.1 mm of touching.
pinocchio tests the pairs that lanecast does, and stops at the first that collides. For many
configurations it has its own batch call, on one thread. It is timed with whichever variant of GJK
is fastest on the robot.
"""

import argparse
import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import coal
import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

import lanecast

Array = NDArray[Any]
DOUBT = 1e-4


class Peer:
    """pinocchio's form of a robot."""

    def __init__(self, urdf: Path, robot: lanecast.Robot) -> None:
        self.model, self.robot = pin.buildModelFromUrdf(str(urdf)), robot
        folders = [str(folder) for folder in urdf.resolve().parents]
        self.shapes = pin.buildGeomFromUrdf(
            self.model, str(urdf), pin.COLLISION, package_dirs=folders
        )
        links = [self.model.frames[shape.parentFrame].name for shape in self.shapes.geometryObjects]
        pairs = set(map(frozenset, robot.pairs))
        for b, second in enumerate(links):
            for a, first in enumerate(links[:b]):
                if frozenset([first, second]) in pairs:
                    self.shapes.addCollisionPair(pin.CollisionPair(a, b))
        self.data, self.placed = self.model.createData(), pin.GeometryData(self.shapes)
        for request in self.placed.collisionRequests:
            request.enable_contact = False
            request.distance_upper_bound = request.break_distance = 0
        joints = ElementTree.parse(urdf).findall("joint[mimic]")
        self.mimics = {joint.attrib["name"]: joint.findall("mimic")[0].attrib for joint in joints}

    def position(self, name: str, q: Array) -> Array:
        if name not in self.mimics:
            return q[:, self.robot.joint_names.index(name)]
        mimic = self.mimics[name]
        scale, offset = float(mimic.get("multiplier", 1)), float(mimic.get("offset", 0))
        return self.position(mimic["joint"], q) * scale + offset

    def values(self, q: Array) -> Array:
        """Its own, in which a continuous joint has a cosine and a sine."""
        columns = [np.empty((len(q), 0))]
        for name, joint in list(zip(self.model.names, self.model.joints, strict=True))[1:]:
            position = self.position(name, q)
            columns += [position] if joint.nq == 1 else [np.cos(position), np.sin(position)]
        return np.column_stack(columns)

    def link_poses(self, values: Array) -> Array:
        pin.framesForwardKinematics(self.model, self.data, values)
        frames = [self.model.getFrameId(name, pin.BODY) for name in self.robot.link_names]
        return np.array([self.data.oMf[frame].homogeneous for frame in frames])

    def collides(self, values: Array) -> bool:
        return bool(
            pin.computeCollisions(self.model, self.data, self.shapes, self.placed, values, True)
        )

    def choose_gjk_variant(self, values: Array) -> None:
        def time_with(variant: Any) -> float:
            for request in self.placed.collisionRequests:
                request.gjk_variant = variant
            batch = self.batch_call()
            return min(timeit.repeat(lambda: batch(values), number=1, repeat=3))

        time_with(min(coal.GJKVariant.values.values(), key=time_with))

    def batch_call(self) -> Callable[[Array], object]:
        pool = pin.GeometryPool(self.model, self.shapes, 1)
        pool.update(self.placed)
        return lambda values: pin.computeCollisionsInParallel(1, pool, values.T, True)


def ratio(ours: Callable[[], object], theirs: Callable[[], object], rounds: int) -> float:
    best = [np.inf, np.inf]
    for _ in range(rounds):
        for side, call in enumerate([ours, theirs]):
            start = time.perf_counter()
            call()
            best[side] = min(best[side], time.perf_counter() - start)
    return best[1] / best[0]


def report(urdf: Path, robot: lanecast.Robot, count: int, rounds: int) -> bool:
    """Prints a row, and says whether all agreed."""
    peer, (low, high) = Peer(urdf, robot), robot.joint_limits.clip(-10, 10).T
    many = np.random.default_rng(0).uniform(low, high, (100 * count, len(low)))
    q, values = many[:count], peer.values(many[:count])
    error = abs(robot.link_poses(q[0]) - peer.link_poses(values[0])).max()
    found = robot.test_collisions(many)[:count]
    is_different = found != [peer.collides(each) for each in values]
    differing = (is_different & (found == robot.test_collisions(q, DOUBT))).sum()
    row = f"| {urdf.stem} | {len(robot.shapes)} | {found.mean():.0%} | {error:.0e} | {differing} |"
    if rounds and len(low):
        peer.choose_gjk_variant(values)
        batch, starts = peer.batch_call(), range(0, count - 63, 64)
        ratios = [
            ratio(
                lambda: [robot.test_collisions(each) for each in q],
                lambda: [peer.collides(each) for each in values],
                rounds,
            ),
            ratio(
                lambda: [robot.test_collisions(q[i : i + 64]) for i in starts],
                lambda: [batch(values[i : i + 64]) for i in starts],
                rounds,
            ),
            100
            * ratio(lambda: robot.test_collisions(many, nthreads=1), lambda: batch(values), rounds),
        ]
        row += "".join(f" {each:.1f}× |" for each in ratios)
    print(row, flush=True)
    return bool(error < 1e-9 and not differing)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("paths", type=Path, nargs="+", help="URDF files, or folders of them")
    parser.add_argument(
        "--configurations", type=int, default=512, help="for pinocchio; at least 64"
    )
    parser.add_argument(
        "--rounds", type=int, default=3, help="with 0, the answers are only checked"
    )
    options, agree = parser.parse_args(), True
    print("| Robot | Shapes | Colliding | Pose error | Differing | Calls of 1 | Of 64 | A batch |")
    print("|---" * 8 + "|")
    for path in options.paths:
        for urdf in sorted(path.rglob("*.urdf")) if path.is_dir() else [path]:
            try:
                robot = lanecast.Robot.from_urdf(urdf)
            except (ValueError, OSError) as error:
                print(f"refused: {error}", file=sys.stderr)
                continue
            agree &= report(urdf, robot, options.configurations, options.rounds)
    sys.exit(not agree)


if __name__ == "__main__":
    main()
