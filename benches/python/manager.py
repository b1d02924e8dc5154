"""Times each method of `CollisionManager` beside trimesh's, and fails if their flags differ.

A manager holds balls and rings, turned at random, and a second holds a tenth as many rings. In the
crowded scene many touch, and in the sparse one none does. One object moves before each call that
is within a manager or between the two, and the time of that move is taken off. The two take turns,
and the best round of each counts.
"""

import argparse
import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray

import lanecast.trimesh

Array = NDArray[Any]
Call = Callable[[Array], object]

RING, BALL = trimesh.creation.torus(0.5, 0.15), trimesh.creation.icosphere(2, 0.5)
KINDS = [lanecast.trimesh.CollisionManager, trimesh.collision.CollisionManager]
MOVES = 20


def placements(count: int, is_crowded: bool) -> list[Array]:
    """In a sparse scene, each has a cell of a lattice to itself."""
    random, side = np.random.default_rng(0), math.ceil(count ** (1 / 3))
    cells = np.transpose(np.unravel_index(random.permutation(side**3)[:count], (side,) * 3))
    places = random.uniform(0, 1.3 * side, (count, 3)) if is_crowded else 1.5 * cells
    matrices = [trimesh.transformations.random_rotation_matrix(random.random(3)) for _ in places]
    for matrix, place in zip(matrices, places, strict=True):
        matrix[:3, 3] = place
    return matrices


def methods(kind: type, poses: list[Array], count: int) -> dict[str, Call]:
    many, few = kind(), kind()
    for name, pose in enumerate(poses):
        (many if name < count else few).add_object(
            name, BALL if name % 2 and name < count else RING, pose
        )

    def replace(pose: Array) -> None:
        many.remove_object(0)
        many.add_object(0, RING, pose)

    def after_move(call: Callable[[], object]) -> Call:
        return lambda pose: many.set_transform(0, pose) or call()

    return {
        "set_transform": lambda pose: many.set_transform(0, pose),
        "remove_object, add_object": replace,
        "in_collision_single": lambda pose: few.in_collision_single(RING, pose),
        "in_collision_single, names": lambda pose: many.in_collision_single(BALL, pose, True),
        "in_collision_internal": after_move(many.in_collision_internal),
        "in_collision_internal, names": after_move(lambda: many.in_collision_internal(True)),
        "in_collision_internal, data": after_move(
            lambda: many.in_collision_internal(False, True)[0]
        ),
        "in_collision_other": after_move(lambda: many.in_collision_other(few)),
        "in_collision_other, names": after_move(lambda: many.in_collision_other(few, True)),
        "min_distance_single": lambda pose: few.min_distance_single(RING, pose) > 0,
        "min_distance_internal": after_move(lambda: many.min_distance_internal() > 0),
        "min_distance_other": after_move(lambda: many.min_distance_other(few) > 0),
    }


def times(count: int, is_crowded: bool, rounds: int) -> dict[str, Array]:
    """Microseconds a call, for lanecast and for trimesh."""
    poses = placements(count + count // 10 + MOVES, is_crowded)
    both = [methods(kind, poses[:-MOVES], count) for kind in KINDS]
    best = {name: np.full(2, math.inf) for name in both[0]}
    for name in list(best) * rounds:
        answers = []
        for side, calls in enumerate(both):
            start = time.perf_counter()
            answers.append([calls[name](pose) for pose in poses[-MOVES:]])
            best[name][side] = min(best[name][side], 1e6 * (time.perf_counter() - start) / MOVES)
        if answers[0] != answers[1]:
            raise SystemExit(f"{name} differs from trimesh's")
    move = best["set_transform"]
    return {name: t - move * ("internal" in name or "other" in name) for name, t in best.items()}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--objects", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    scenes = [times(options.objects, is_crowded, options.rounds) for is_crowded in (True, False)]
    print(f"lanecast {lanecast.__version__}, trimesh {trimesh.__version__}; microseconds a call\n")
    print("| Method | Crowded | trimesh | Ratio | Sparse | trimesh | Ratio |\n" + "|---" * 7 + "|")
    for name in scenes[0]:
        cells = [f"{a:.1f} | {b:.1f} | {b / a:.1f}×" for a, b in (scene[name] for scene in scenes)]
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
