"""Lidars on many moving bodies follow a MuJoCo simulation, and none sees its own body.

Every scan is checked against `mj_multiRay` and timed beside it, each on one thread. The exit status
is 1 if they disagree. It needs `pip install mujoco`.
"""

import argparse
import statistics
import sys
import time
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

import lanecast

Array = NDArray[Any]

RANGE = 20.0
STEPS_PER_FRAME = 25
# MuJoCo works in f64 and lanecast in f32, so a ray that grazes an edge may pass on either side.
TOLERANCE = 1e-3
MOST_DIFFERENT = 1e-4


def make_world(robots: int, random: np.random.Generator) -> mujoco.MjModel:
    """A walled yard with a grid of robots, and a rock or a crate beside each."""
    side, shape = int(np.ceil(np.sqrt(robots))), mujoco.mjtGeom
    spec = mujoco.MjSpec()
    spec.default.geom.friction[0] = 0.05
    ball = random.normal(size=(200, 3))
    ball /= np.linalg.norm(ball, axis=1, keepdims=True)
    # Given no faces, MuJoCo takes the convex hull.
    spec.add_mesh(name="rock", uservert=(ball * [0.5, 0.4, 0.7]).ravel())
    spec.add_mesh(name="cover", uservert=(ball * [0.25, 0.18, 0.12]).ravel())

    world, half = spec.worldbody, 1.5 * side + 1.5
    world.add_geom(type=shape.mjGEOM_PLANE, size=[0, 0, 1])
    for x, y in [(half, 0), (-half, 0), (0, half), (0, -half)]:
        world.add_geom(type=shape.mjGEOM_BOX, pos=[x, y, 1], size=[abs(y) + 0.1, abs(x) + 0.1, 1])
    for i in range(robots):
        x, y = 3 * (np.array(divmod(i, side)) - (side - 1) / 2)
        beside = [x + 1.5, y + 1.5, 0.4]
        if i % 2:
            world.add_geom(type=shape.mjGEOM_MESH, meshname="rock", pos=beside)
        else:
            world.add_geom(type=shape.mjGEOM_BOX, size=[0.4, 0.3, 0.4], pos=beside)
        # The lidar is at the body's origin, inside its dome.
        body = world.add_body(pos=[x, y, 0.4])
        body.add_freejoint()
        body.add_geom(type=shape.mjGEOM_SPHERE, size=[0.08, 0, 0])
        body.add_geom(type=shape.mjGEOM_MESH, meshname="cover", pos=[0, 0, -0.15])
        body.add_geom(type=shape.mjGEOM_BOX, size=[0.3, 0.2, 0.08], pos=[0, 0, -0.28])
    return spec.compile()


def geometry_of(model: mujoco.MjModel, geom: int) -> lanecast.Geometry:
    """A geom's shape, in its own frame."""
    size = model.geom_size[geom]
    match kind := mujoco.mjtGeom(model.geom_type[geom]):
        case mujoco.mjtGeom.mjGEOM_PLANE:
            return lanecast.Geometry.planes([0, 0, 1, 0])
        case mujoco.mjtGeom.mjGEOM_SPHERE:
            return lanecast.Geometry.spheres([0, 0, 0, size[0]])
        case mujoco.mjtGeom.mjGEOM_BOX:
            return lanecast.Geometry.boxes([*-size, *size])
        case mujoco.mjtGeom.mjGEOM_MESH:
            mesh = model.geom_dataid[geom]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
            return lanecast.Geometry.triangles(vertices, faces)
    raise ValueError(f"geom {geom} is a {kind.name}, which this example does not convert")


def geom_transforms(data: mujoco.MjData, geoms: Array) -> Array:
    matrices = np.tile(np.eye(4), (len(geoms), 1, 1))
    matrices[:, :3, :3] = data.geom_xmat[geoms].reshape(-1, 3, 3)
    matrices[:, :3, 3] = data.geom_xpos[geoms]
    return matrices


def body_poses(data: mujoco.MjData, bodies: Array) -> Array:
    """MuJoCo's quaternions have w first, and lanecast's have it last."""
    return np.hstack([data.xpos[bodies], np.roll(data.xquat[bodies], -1, axis=1)])


def make_scene(model: mujoco.MjModel, data: mujoco.MjData) -> lanecast.Scene:
    """An object for each geom, with the geom's id, in the group of its body."""
    scene, geoms = lanecast.Scene(nthreads=1), np.arange(model.ngeom)
    shared: dict[tuple[float, ...], lanecast.Geometry] = {}
    for geom, transform in enumerate(geom_transforms(data, geoms)):
        key = (model.geom_type[geom], model.geom_dataid[geom], *model.geom_size[geom])
        if key not in shared:
            shared[key] = geometry_of(model, geom)
        scene.add_instance(shared[key], transform)
    scene.set_groups(geoms, model.geom_bodyid)
    scene.build()
    return scene


def scan_with_mujoco(
    model: mujoco.MjModel, data: mujoco.MjData, lidar: lanecast.Lidar, bodies: Array
) -> tuple[Array, float]:
    """The ranges, and the seconds that `mj_multiRay` took. Making its rays is not counted."""
    directions = lidar.rays(body_poses(data, bodies))[..., 3:6].astype(np.float64)
    count = directions[0].size // 3
    ranges, geoms = np.empty((len(bodies), count)), np.empty(count, np.int32)
    start = time.perf_counter()
    for body, rays, out in zip(bodies, directions, ranges, strict=True):
        origin = data.xpos[body]
        mujoco.mj_multiRay(
            model, data, origin, rays.ravel(), None, True, body, geoms, out, None, count, RANGE
        )
    seconds = time.perf_counter() - start
    ranges[(ranges < 0) | (ranges > RANGE)] = np.inf
    return ranges.reshape(directions.shape[:-1]), seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, default=64)
    parser.add_argument("--frames", type=int, default=20)
    parser.add_argument("--beams", type=int, default=16)
    parser.add_argument("--columns", type=int, default=1024)
    options = parser.parse_args()
    if min(vars(options).values()) < 1:
        parser.error("every count must be at least 1")

    lidar = lanecast.Lidar(np.linspace(-15, 15, options.beams), options.columns, max_range=RANGE)
    random = np.random.default_rng(0)
    model = make_world(options.robots, random)
    data = mujoco.MjData(model)
    data.qvel[:] = (random.normal(size=(options.robots, 6)) * [2, 2, 0, 0.5, 0.5, 3]).ravel()
    mujoco.mj_forward(model, data)
    scene = make_scene(model, data)
    robots, moving = np.arange(1, model.nbody), np.flatnonzero(model.geom_bodyid)

    ours, theirs, rays, hits, different = [], [], 0, 0, 0
    for _ in range(options.frames):
        mujoco.mj_step(model, data, STEPS_PER_FRAME)
        # A step leaves the geoms where they were before it.
        mujoco.mj_forward(model, data)

        start = time.perf_counter()
        scene.set_transforms(moving, geom_transforms(data, moving))
        poses = body_poses(data, robots)
        ranges = scene.scan(lidar, poses, ignore=robots, outputs="t_hit", nthreads=1)["t_hit"]
        ours.append(time.perf_counter() - start)

        expected, seconds = scan_with_mujoco(model, data, lidar, robots)
        theirs.append(seconds)
        rays, hits = rays + ranges.size, hits + np.isfinite(ranges).sum()
        different += (~np.isclose(ranges, expected, rtol=0, atol=TOLERANCE)).sum()

    our_ms, their_ms = 1e3 * statistics.median(ours), 1e3 * statistics.median(theirs)
    print(f"{len(robots)} lidars, {model.ngeom} geoms, {rays // options.frames:,} rays a frame")
    print(f"{hits / rays:.0%} of rays hit; {different} of {rays:,} differ by over {TOLERANCE} m")
    print(f"mj_multiRay {their_ms:8.2f} ms in the median frame")
    print(f"lanecast    {our_ms:8.2f} ms with its update, {their_ms / our_ms:.1f} times as fast")
    return int(different > MOST_DIFFERENT * rays)


if __name__ == "__main__":
    sys.exit(main())
