"""The Python side of the `jobs` benchmark, which starts it with the folder of one stage.

It reads orders, one a line, and answers each with a number or `None`:

    enter LIBRARY JOB   prepares a job; None if the library does not offer it
    time LIBRARY CALLS  the seconds that so many calls take
    found LIBRARY 0     how many things the last call found
"""

import importlib
import importlib.util
import math
import sys
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanecast

Array = NDArray[Any]
# A call, and what counts the things in its result.
Entry = tuple[Callable[[], Any], Callable[[Any], Any]]

LIDAR_BEAMS = 32


def finite(key: str) -> Callable[[Any], int]:
    return lambda result: int(np.isfinite(np.asarray(result[key])).sum())


def lists(key: str) -> Callable[[Any], int]:
    return lambda result: np.count_nonzero(np.diff(np.asarray(result[key])))


def uncounted(_: Any) -> None:
    return None


class Stage:
    """The scene and the inputs that the benchmark wrote."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __getitem__(self, name: str) -> Array:
        array: Array = np.load(self.folder / f"{name}.npy")
        return array[:, 0] if array.shape[1] == 1 else array

    def shapes(self, name: str) -> Iterator[tuple[Array, Array, int]]:
        """Each shape's numbers, its faces, and how many instances it has."""
        numbers, faces = self[f"{name}_numbers"], self[f"{name}_faces"]
        first_number = first_face = 0
        for last_number, last_face, instances in self[f"{name}_ends"].tolist():
            yield numbers[first_number:last_number], faces[first_face:last_face], instances
            first_number, first_face = last_number, last_face

    @cached_property
    def models(self) -> list[tuple[Array, Array, int]]:
        return list(self.shapes("scene"))

    @cached_property
    def matrices(self) -> Array:
        return np.ascontiguousarray(self["matrices"].reshape(-1, 4, 4).transpose(0, 2, 1))

    def grid(self) -> lanecast.Grid:
        """Over the scene, with 16 points for each input."""
        assert self.scene.bounds is not None
        low, high = self.scene.bounds
        return lanecast.Grid(low, high, round((16 * len(self["poses"])) ** (1 / 3)))

    def build(self, *, with_masks: bool = False) -> lanecast.Scene:
        scene, first = lanecast.Scene(), 0
        for numbers, faces, instances in self.models:
            if instances:
                scene.add_instances(geometry(numbers, faces), self.matrices[first:][:instances])
                first += instances
            elif not len(faces):
                scene.add_instance(geometry(numbers, faces), [0, 0, 0])
            else:
                scene.add_triangles(numbers.reshape(-1, 3), faces)
        for index in scene.geometry_ids if with_masks else []:
            scene.set_mask(index, 1 << index % 3)
        scene.build()
        return scene

    @cached_property
    def scene(self) -> lanecast.Scene:
        return self.build(with_masks=True)

    def broad_phase(self) -> lanecast.BroadPhase:
        world, boxes = lanecast.BroadPhase(), self["boxes"]
        world.insert(np.arange(len(boxes)), boxes)
        world.step()
        return world

    @cached_property
    def open3d(self) -> Any:
        """Open3D's scene, if it is installed. It has no instances."""
        if (
            len(self.matrices)
            or not len(self.models[0][1])
            or not importlib.util.find_spec("open3d")
        ):
            return None
        open3d = importlib.import_module("open3d")
        scene, tensor = open3d.t.geometry.RaycastingScene(1), open3d.core.Tensor
        for numbers, faces, _ in self.models:
            scene.add_triangles(tensor(numbers.reshape(-1, 3)), tensor(faces))
        return scene, tensor


def geometry(numbers: Array, faces: Array) -> lanecast.Geometry:
    shapes = lanecast.Geometry
    if len(faces):
        return shapes.triangles(numbers.reshape(-1, 3), faces)
    if len(numbers) > 7:
        return shapes.height_field(numbers.reshape(math.isqrt(len(numbers)), -1), 1)
    return {4: shapes.spheres, 6: shapes.boxes, 7: shapes.capsules}[len(numbers)]([numbers])


def with_rays(stage: Stage, job: str) -> Entry | None:
    scene, rows, ignored = stage.scene, stage["rays"], stage["ignored"]
    rays, reach = np.ascontiguousarray(rows[:, :6]), float(rows[:, 7].max(initial=0))
    points, sky, (eye, target) = rays[:, :3].copy(), stage["sky"], stage["view"]
    mask, hits, flags = int(stage["settings"][2]), finite("t_hit"), np.count_nonzero
    match job:
        case "closest" | "grid" | "ground":
            return lambda: scene.cast_rays(rays), hits
        case "any":
            return lambda: scene.test_occlusions(rays, tfar=reach), flags
        case "closest-one":
            each = list(rays)
            return lambda: [scene.cast_rays(ray) for ray in each], uncounted
        case "any-one":
            each = list(rays)
            return lambda: [scene.test_occlusions(ray, tfar=reach) for ray in each], flags
        case "all-hits":
            return lambda: scene.list_intersections(rays, tfar=reach), lists("ray_splits")
        case "count-hits":
            return lambda: scene.count_intersections(rays, tfar=reach), flags
        case "leaving":
            return lambda: scene.test_occlusions(rays, tfar=reach, leaving=True), flags
        case "mask":
            return lambda: scene.cast_rays(rays, mask=mask), hits
        case "ignore":
            return lambda: scene.cast_rays(rays, ignore=ignored), hits
        case "camera" | "camera-points":
            side = math.isqrt(len(rays))
            camera = lanecast.Camera.pinhole(60, side, side)
            pose = camera.look_at(eye, target)
            outputs = "t_hit" if job == "camera" else None
            return lambda: scene.scan(camera, pose, outputs=outputs), hits
        case "lidar":
            lidar = lanecast.Lidar(np.linspace(-15, 15, LIDAR_BEAMS), len(rays) // LIDAR_BEAMS)
            upright = [*eye, -math.sqrt(0.5), 0, 0, math.sqrt(0.5)]
            return lambda: scene.scan(lidar, upright, outputs="t_hit"), hits
        case "scan" | "occlusion" | "occlusion-boxes":
            screen, boxes = lanecast.Camera.pinhole(60, *stage["screen"].tolist()), stage["boxes"]
            pose = screen.look_at(eye, target).astype(np.float32)
            if job == "scan":
                return lambda: scene.scan(screen, pose, outputs="t_hit"), hits
            if job == "occlusion":
                return lambda: scene.visible_objects(screen, pose), lambda seen: len(seen["pixels"])
            return lambda: scene.visible_volumes(screen, pose, boxes), lambda seen: len(
                seen["pixels"]
            )
        case "visibility":
            return lambda: scene.visibility(points, sky), np.sum
    return None


def with_points(stage: Stage, job: str) -> Entry | None:
    scene, points = stage.scene, stage["poses"][:, :3].copy()
    radius = float(stage["settings"][0])
    match job:
        case "closest-points":
            return lambda: scene.compute_closest_points(points), lambda near: len(near["points"])
        case "closest-point-one":
            each = list(points)
            return lambda: [scene.compute_closest_points(point) for point in each], len
        case "distances":
            return lambda: scene.compute_distance(points), len
        case "signed-distances":
            return lambda: scene.compute_signed_distance(points), lambda each: np.sum(each < 0)
        case "inside":
            return lambda: scene.compute_occupancy(points), np.count_nonzero
        case "field":
            grid = stage.grid()
            return lambda: scene.compute_signed_distance(grid), lambda each: np.sum(each < 0)
        case "sweeps":
            ends = points + stage["motions"]
            return lambda: scene.sweep_spheres(points, ends, radius), finite("t")
        case "sweeps-plane":
            ends, plane = points + stage["motions"], [0, 1, 0, -2]
            return lambda: lanecast.sweep_spheres_plane(points, ends, radius, plane), finite("t")
    return None


def with_bodies(stage: Stage, job: str) -> Entry | None:
    scene, poses, motions = stage.scene, stage["poses"], stage["motions"]
    body, flags = geometry(*next(stage.shapes("body"))[:2]), np.count_nonzero
    match job:
        case "collisions" | "collisions-mesh":
            return lambda: scene.test_collisions(body, poses), flags
        case "collisions-solid":
            return lambda: scene.test_collisions(body, poses, solid=True), flags
        case "collisions-assembly":
            arm = lanecast.Assembly([body] * 3, [[0, 2]])
            return lambda: scene.test_collisions(arm, poses.reshape(-1, 3, 7)), flags
        case "robot" | "robot-motions":
            robot = lanecast.Robot.from_urdf(stage.folder / "robot.urdf")
            starts, ends = (stage[name].astype(np.float64) for name in ("starts", "ends"))
            if job == "robot":
                return lambda: scene.test_collisions(robot, starts), flags
            return lambda: scene.test_motions(robot, starts, ends), flags
        case "overlaps" | "overlaps-ball" | "overlaps-box":
            return lambda: scene.list_overlaps(body, poses), lambda ids: len(ids["geometry_ids"])
        case "overlaps-one":
            each = list(poses)
            return lambda: [scene.list_overlaps(body, pose) for pose in each], uncounted
        case "clearances":
            return lambda: scene.compute_clearance(body, poses), finite("distances")
        case "contacts":
            return lambda: scene.list_contacts(body, poses), lists("pose_splits")
        case "casts":
            return lambda: scene.cast_body(body, poses, motions), finite("t")
        case "slides":
            margin = float(stage["settings"][1])
            return lambda: scene.slide_body(body, poses, motions, margin), uncounted
        case "clashes":
            return scene.list_clashes, lambda clashes: len(clashes["pairs"])
        case "self-intersections":
            return geometry(*stage.models[0][:2]).self_intersections, len
    return None


def with_scenes(stage: Stage, job: str) -> Entry | None:
    def playing(change: Callable[[lanecast.Scene, Array], None], frames: Array) -> Entry:
        scene = stage.build()

        def play() -> None:
            for frame in frames:
                change(scene, frame)
                scene.build()

        return play, uncounted

    match job:
        case "build":
            return stage.build, uncounted
        case "load" | "open":
            path = stage.folder / ("scene.ply" if job == "load" else "scene.lanecast")
            return lambda: lanecast.load(path).build(), uncounted
        case "move-few" | "move-all":
            ids = stage["movers"]
            frames = stage["frames"].reshape(-1, len(ids), 7)
            return playing(lambda scene, poses: scene.set_transforms(ids, poses), frames)
        case "refit":
            frames = stage["frames"].reshape(2, -1, 3)
            return playing(lambda scene, vertices: scene.set_vertices(0, vertices), frames)
    return None


def with_volumes(stage: Stage, job: str) -> Entry | None:
    boxes, queries = stage["boxes"], stage["query_boxes"]
    frustum = lanecast.Frustum(stage["frustum"])
    match job:
        case "pairs":
            return lambda: lanecast.overlapping_pairs(boxes), len
        case "pairs-between":
            return lambda: lanecast.overlapping_pairs(queries, boxes), len
        case "step":
            world, ids = stage.broad_phase(), stage["movers"]
            frames = stage["frames"].reshape(-1, len(ids), 6)

            def play() -> None:
                for frame in frames:
                    world.update(ids, frame)
                    world.step()

            return play, uncounted
        case "query":
            world = stage.broad_phase()
            return lambda: world.query(queries), len
        case "query-one":
            world, each = stage.broad_phase(), list(queries[:, None])
            return lambda: [world.query(one) for one in each], lambda pairs: sum(map(len, pairs))
        case "cull":
            return lambda: frustum.cull(boxes), len
        case "cull-broad-phase":
            world = stage.broad_phase()
            for _ in range(32):  # it is indexed once it has kept still for a few frames
                world.cull(frustum)
            return lambda: world.cull(frustum), len
        case "cull-scene":
            return lambda: stage.scene.cull(frustum), len
    return None


def with_shapes(stage: Stage, job: str) -> Entry | None:
    poses, rows = stage["poses"], stage["motions"]
    pairs = np.stack([np.arange(len(poses))[:-1], np.arange(len(poses))[1:]], axis=1)
    cubes = [lanecast.Convex.cuboid([1, 1, 1])] * len(poses)
    match job:
        case "convex-overlaps":
            return lambda: lanecast.convex_overlaps(cubes, pairs, poses=poses), np.count_nonzero
        case "convex-separations":
            return lambda: lanecast.convex_separations(cubes, pairs, poses=poses), uncounted
        case "rectangle":
            origins, directions = rows[:, :2].copy(), rows[:, [2, 0]].copy()
            square = [-1, -1, 1, 1]
            return lambda: lanecast.planar.ray_rectangle(origins, directions, square), uncounted
        case "perimeter":
            track, times = lanecast.planar.Perimeter.regular(100), rows[:, 0].astype(float)
            return lambda: track.at(times), uncounted
    return None


def with_lanecast(stage: Stage, job: str) -> Entry | None:
    families = with_rays, with_points, with_bodies, with_scenes, with_volumes, with_shapes
    return next(filter(None, (family(stage, job) for family in families)), None)


def with_open3d(stage: Stage, job: str) -> Entry | None:
    """The jobs on points. Its rays run on Embree, which takes part by itself."""
    methods = {
        "closest-points": "compute_closest_points",
        "distances": "compute_distance",
        "signed-distances": "compute_signed_distance",
        "inside": "compute_occupancy",
        "field": "compute_signed_distance",
    }
    if job not in methods or not stage.open3d:
        return None
    scene, tensor = stage.open3d
    points = tensor(
        np.asarray(stage.grid(), "f4") if job == "field" else stage["poses"][:, :3].copy()
    )
    # Its inside test counts crossings, and so differs under open ground.
    return lambda: getattr(scene, methods[job])(points, 1), uncounted


def main() -> None:
    stage = Stage(Path(sys.argv[1]))
    entries: dict[str, Entry] = {}
    results: dict[str, Any] = {}
    for line in sys.stdin:
        order, library, argument = line.split()
        answer: Any = None
        if order == "enter":
            entry = {"lanecast": with_lanecast, "open3d": with_open3d}[library](stage, argument)
            if entry:
                entries[library], answer = entry, 1
        elif order == "time":
            call, began = entries[library][0], time.perf_counter()
            for _ in range(int(argument)):
                results[library] = call()
            answer = time.perf_counter() - began
        else:
            answer = entries[library][1](results[library])
        print(answer, flush=True)


if __name__ == "__main__":
    main()
