"""Times lanecast's Python calls against Open3D, trimesh with embreex, and the Rust call.

Exits with status 1 if a peer's answers differ from lanecast's on more than 0.2% of a row, other
than that of wall thickness.
"""

import argparse
import importlib
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import lanecast
from lanecast.trimesh import RayMeshIntersector

Array = NDArray[Any]
# One run of a contestant gives its seconds and its answer.
Run = Callable[[], tuple[float, Any]]

SIDE, TRIMESH_SIDE, POINTS = 1024, 256, 4096
FOV_DEGREES = 60.0
# Distances agree within this share of the scene's diagonal.
TOLERANCE = 1e-4
MOST_DIFFERENT = 0.002
# A peer's rays leave a surface by starting at this share of the scene's diagonal.
EPSILON = 3e-5
OCCLUSION_SIDE, OCCLUSION_SAMPLES = 256, 8


@dataclass
class Row:
    """One piece of work, for lanecast and a peer."""

    work: str
    peer: str
    count: int
    ours: Run
    theirs: Run
    agree: Callable[[Any, Any], Array]
    must_agree: bool = True
    """False where the peer's epsilon often skips the face that is the answer."""


@dataclass
class Result:
    """A row's median times on one scene, and the share of answers that differ."""

    scene: str
    label: tuple[str, str]
    count: int
    ours: float
    theirs: float
    different: float
    must_agree: bool


class Stage:
    """A mesh from MESH[@EX,EY,EZ:TX,TY,TZ], with its view and lanecast's scene."""

    def __init__(self, argument: str, threads: int) -> None:
        name, _, view = argument.rpartition("@") if "@" in argument else (argument, "", "")
        self.path, self.threads = Path(name), threads
        vertices: list[Array] = []
        faces = []
        for part in lanecast.read_meshes(self.path):
            faces.append(part["faces"] + sum(map(len, vertices)))
            matrix = part["transform"]
            vertices.append(part["vertices"] @ matrix[:3, :3].T + matrix[:3, 3])
        if not sum(map(len, faces)):
            raise ValueError(f"{name} has no triangles")
        self.vertices = np.concatenate(vertices).astype(np.float32)
        self.faces = np.concatenate(faces).astype(np.uint32)
        self.low, self.high = self.vertices.min(axis=0), self.vertices.max(axis=0)
        self.diagonal = float(np.linalg.norm(self.high - self.low))
        target = (self.low + self.high) / 2
        eye = target + self.diagonal * np.array([0.1, 0.25, 0.75])
        if view:
            ends = [end.split(",") for end in view.split(":")]
            if [len(end) for end in ends] != [3, 3]:
                raise ValueError(f"the view {view} is not EX,EY,EZ:TX,TY,TZ")
            eye, target = np.array(ends, float)
        self.pose = lanecast.look_at(eye, target, (0, 1, 0))
        self.scene = lanecast.Scene(threads)
        self.scene.add_triangles(self.vertices, self.faces)
        self.scene.build()

    def points(self, count: int) -> Array:
        """Random points within the bounds."""
        return np.random.default_rng(1).uniform(self.low, self.high, (count, 3)).astype(np.float32)

    def rays(self, side: int) -> dict[str, Array]:
        """A square camera's rays in row order, and as many random ones. Directions are unit."""
        camera = lanecast.Camera.pinhole(FOV_DEGREES, side, side).rays(self.pose)
        directions = np.random.default_rng(2).standard_normal((side * side, 3), np.float32)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        return {
            "camera": np.ascontiguousarray(camera.reshape(-1, 8)[:, :6]),
            "random": np.hstack([self.points(side * side), directions]),
        }

    def close(self, a: Array, b: Array) -> Array:
        """Where two arrays of distances agree. Two misses do."""
        return np.isclose(a, b, rtol=0, atol=TOLERANCE * self.diagonal)

    def is_closed(self) -> bool:
        """Whether each edge is run as often one way as the other."""
        starts, ends = self.faces.astype(np.uint64), np.roll(self.faces, 1, 1).astype(np.uint64)
        return np.array_equal(
            np.sort(starts << 32 | ends, None), np.sort(ends << 32 | starts, None)
        )


def timed(call: Callable[..., Any], *arguments: Any, **keywords: Any) -> Run:
    """A contestant that is one Python call."""

    def run() -> tuple[float, Any]:
        began = time.perf_counter()
        answer = call(*arguments, **keywords)
        return time.perf_counter() - began, answer

    return run


def open3d_rows(stage: Stage, open3d: Any) -> Iterator[Row]:
    """Rays and signed distance. Open3D's inputs are tensors already, and it builds untimed."""
    tensor, threads = open3d.core.Tensor.from_numpy, stage.threads
    peer = open3d.t.geometry.RaycastingScene(threads)
    peer.add_triangles(tensor(stage.vertices), tensor(stage.faces))
    points, is_closed = stage.points(POINTS), stage.is_closed()
    peer.compute_distance(tensor(points[:1]), threads)
    for kind, rays in stage.rays(SIDE).items():
        yield Row(
            f"`cast_rays`, {kind} rays",
            "Open3D",
            len(rays),
            timed(stage.scene.cast_rays, rays, threads),
            timed(peer.cast_rays, tensor(rays), threads),
            lambda a, b: stage.close(a["t_hit"], b["t_hit"].numpy()),
        )
    yield ambient_occlusion(stage, peer, tensor)
    yield wall_thickness(stage, peer, tensor)
    compared = np.asarray if is_closed else np.abs
    yield Row(
        "`compute_signed_distance`",
        "Open3D",
        len(points),
        timed(stage.scene.compute_signed_distance, points, threads),
        timed(peer.compute_signed_distance, tensor(points), threads),
        lambda a, b: stage.close(compared(a), compared(b.numpy())),
    )


def ambient_occlusion(stage: Stage, peer: Any, tensor: Any) -> Row:
    """A camera's hits, and then short rays from each into its half of space."""
    camera = lanecast.Camera.pinhole(FOV_DEGREES, OCCLUSION_SIDE, OCCLUSION_SIDE)
    pixels = np.ascontiguousarray(camera.rays(stage.pose)[..., :6], np.float32).reshape(-1, 6)
    reach, threads = 0.05 * stage.diagonal, stage.threads
    shape = (len(pixels), OCCLUSION_SAMPLES, 3)
    samples = np.random.default_rng(3).standard_normal(shape, np.float32)
    samples /= np.linalg.norm(samples, axis=-1, keepdims=True)

    def shares(t: Array, points: Array, normals: Array, test: Callable[[Array], Array]) -> Array:
        hit = np.isfinite(t)
        up = normals[hit] * -np.sign(np.einsum("ij,ij->i", normals[hit], pixels[hit, 3:]))[:, None]
        rays = np.empty((len(up), OCCLUSION_SAMPLES, 6), np.float32)
        rays[..., :3], rays[..., 3:] = points[hit, None], 1.25 * up[:, None] + samples[hit]
        occluded = np.zeros(len(t))
        occluded[hit] = test(rays).mean(axis=-1)
        return occluded

    def ours() -> Array:
        names = ["t_hit", "points", "primitive_normals"]
        scan = stage.scene.scan(camera, stage.pose, outputs=names, nthreads=threads)
        t, points, normals = (scan[name].reshape(len(pixels), -1) for name in names)
        test = partial(stage.scene.test_occlusions, tfar=reach, leaving=True, nthreads=threads)
        return shares(t[:, 0], points, normals, test)

    def theirs() -> Array:
        def test(rays: Array) -> Array:
            start = EPSILON * stage.diagonal
            flags: Array = peer.test_occlusions(tensor(rays), start, reach, threads).numpy()
            return flags

        hits = peer.cast_rays(tensor(pixels), threads)
        t = hits["t_hit"].numpy()
        with np.errstate(invalid="ignore"):
            points = pixels[:, :3] + t[:, None] * pixels[:, 3:]
        return shares(t, points, hits["primitive_normals"].numpy(), test)

    agree = partial(np.isclose, rtol=0, atol=1e-6)
    return Row("ambient occlusion", "Open3D", len(pixels), timed(ours), timed(theirs), agree)


def wall_thickness(stage: Stage, peer: Any, tensor: Any) -> Row:
    """A ray inwards from the middle of each face that has an area."""
    a, b, c = np.moveaxis(stage.vertices[stage.faces].astype(np.float64), 1, 0)
    normals = np.cross(c - a, b - a)
    lengths = np.linalg.norm(normals, axis=1)
    has_area = lengths > 0
    middles, normals = ((a + b + c) / 3)[has_area], normals[has_area] / lengths[has_area, None]
    rays = np.hstack([middles, normals]).astype(np.float32)
    start, threads = EPSILON * stage.diagonal, stage.threads
    moved = tensor(np.hstack([middles + start * normals, normals]).astype(np.float32))
    return Row(
        "wall thickness",
        "Open3D",
        len(rays),
        timed(stage.scene.cast_rays, rays, threads, leaving=True, outputs="t_hit"),
        timed(peer.cast_rays, moved, threads),
        lambda a, b: stage.close(a["t_hit"], b["t_hit"].numpy() + start),
        False,
    )


def trimesh_rows(stage: Stage, trimesh: Any) -> Iterator[Row]:
    """First hits on one thread, which is all that trimesh uses."""
    mesh = trimesh.Trimesh(stage.vertices, stage.faces, process=False)
    peer, adapter = (
        trimesh.ray.ray_pyembree.RayMeshIntersector(mesh),
        RayMeshIntersector(mesh, nthreads=1),
    )

    def distances(rays: Array, answer: tuple[Array, Array, Array]) -> Array:
        t, (locations, hit, _) = np.full(len(rays), np.inf), answer
        t[hit] = np.linalg.norm(locations - rays[hit, :3], axis=1)
        return t

    def same_face(rays: Array, ours: dict[str, Array], faces: Array) -> Array:
        # Faces that lie on one another are told apart by rounding alone, so compare distances.
        normals, corners = mesh.face_normals[faces], mesh.vertices[mesh.faces[faces, 0]]
        with np.errstate(all="ignore"):
            t = ((corners - rays[:, :3]) * normals).sum(1) / (rays[:, 3:] * normals).sum(1)
        is_same: Array = ours["primitive_ids"].view(np.int32) == faces
        return is_same | stage.close(ours["t_hit"], np.where(faces < 0, np.inf, t))

    def same_t(rays: Array, ours: Any, theirs: Any) -> Array:
        t = ours["t_hit"] if isinstance(ours, dict) else distances(rays, ours)
        return stage.close(t, distances(rays, theirs))

    for kind, rays in stage.rays(TRIMESH_SIDE).items():
        parts = rays[:, :3].astype(np.float64), rays[:, 3:].astype(np.float64)
        for intersector in (peer, adapter):
            intersector.intersects_location(parts[0][::64], parts[1][::64], multiple_hits=False)
        work, cast = f"`cast_rays`, {kind} rays", timed(stage.scene.cast_rays, rays, 1)
        located = timed(peer.intersects_location, *parts, multiple_hits=False)
        first = timed(peer.intersects_first, *parts)
        adapted = timed(adapter.intersects_location, *parts, multiple_hits=False)
        name, count, agree = "trimesh `intersects_location`", len(rays), partial(same_t, rays)
        yield Row(work, name, count, cast, located, agree)
        yield Row(work, "trimesh `intersects_first`", count, cast, first, partial(same_face, rays))
        yield Row(f"`lanecast.trimesh`, {kind} rays", name, count, adapted, located, agree)


def rust_rows(stage: Stage, program: Path) -> Iterator[Row]:
    """The same rays through `lanecast cast`, whose distances must have the same bits."""
    with tempfile.TemporaryDirectory() as folder:
        rays_file, hits_file = Path(folder, "rays.npy"), Path(folder, "hits.npy")
        files = [str(stage.path), "--rays", str(rays_file), "--out", str(hits_file)]
        command = [str(program), "cast", *files, "--threads", str(stage.threads), "--stats"]

        def run() -> tuple[float, Any]:
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode:
                raise ValueError(f"{program} failed: {done.stderr.strip()}")
            stats = json.loads(done.stderr.splitlines()[-1])
            return stats["query_seconds"], np.load(hits_file)["t"]

        for kind, rays in stage.rays(SIDE).items():
            np.save(rays_file, rays)
            ours = timed(stage.scene.cast_rays, rays, stage.threads)
            work = f"`cast_rays`, {kind} rays"
            yield Row(work, "the Rust call", len(rays), ours, run, lambda a, b: a["t_hit"] == b)


def measure(scene: str, row: Row, rounds: int) -> Result:
    """Runs the two contestants by turns, and compares their last answers."""
    our_times, their_times = [], []
    for _ in range(rounds):
        (our_time, ours), (their_time, theirs) = row.ours(), row.theirs()
        our_times.append(our_time)
        their_times.append(their_time)
    times = statistics.median(our_times), statistics.median(their_times)
    different = 1 - float(row.agree(ours, theirs).mean())
    return Result(scene, (row.work, row.peer), row.count, *times, different, row.must_agree)


def table(header: list[str], rows: list[list[str]]) -> str:
    """A Markdown table."""
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])


def report(results: list[Result], scenes: list[str], setting: str) -> str:
    """The whole page: the ratios, and then the rates behind them."""
    summary, details = [], []
    for label in dict.fromkeys(result.label for result in results):
        (work, peer), own = label, [r for r in results if r.label == label]
        ratios = [r.theirs / r.ours for r in own]
        mean = statistics.geometric_mean(ratios)
        lowest, where = min(zip(ratios, (r.scene for r in own), strict=True))
        worst = f"{lowest:.2f}× on {where}"
        summary.append([work, peer, *(f"{ratio:.2f}×" for ratio in [*ratios, mean]), worst])
        for r in own:
            rates = [f"{r.count / seconds / 1e6:.3f}" for seconds in (r.ours, r.theirs)]
            details.append([work, peer, r.scene, f"{r.count:,}", *rates, f"{r.different:.3%}"])
    sections = [
        "# Python comparison",
        setting,
        "## Ratios",
        "A ratio above 1× means that lanecast's Python call is faster. Means are geometric. "
        "trimesh runs on one thread, so lanecast does in its rows, and both "
        "find first hits only. `cast_rays` always computes all five outputs. The Rust call is "
        "`query_seconds` of `lanecast cast`, in a new process each time. No build is timed. "
        f"Ambient occlusion is a whole job, NumPy included: a {OCCLUSION_SIDE} × {OCCLUSION_SIDE} "
        f"camera, and {OCCLUSION_SAMPLES} short rays from each hit. Wall thickness is a ray "
        "inwards from each face. In both, lanecast has `leaving`, and Open3D an epsilon of "
        f"{EPSILON:g} of the diagonal, so their answers differ where faces lie closer than that.",
        table(["Work", "Against", *scenes, "Mean", "Worst"], summary),
        "## Rates",
        f"In millions a second. Answers differ if they are over {TOLERANCE:g} of the scene's "
        "diagonal apart, or for the Rust call at all. Signs are compared on closed meshes only, as "
        "Open3D counts crossings and lanecast takes the winding number.",
        table(["Work", "Against", "Scene", "Inputs", "lanecast", "Peer", "Differ"], details),
    ]
    return "\n\n".join(sections) + "\n"


def find_peers(program: Path | None) -> tuple[list[Callable[[Stage], Iterator[Row]]], list[str]]:
    """The rows of each peer that is here, and a sentence about each peer."""
    peers: list[Callable[[Stage], Iterator[Row]]] = []
    notes = []
    for rows, names in [(open3d_rows, ["open3d"]), (trimesh_rows, ["trimesh", "embreex"])]:
        try:
            modules = [importlib.import_module(name) for name in names]
        except (ImportError, OSError) as cause:
            notes.append(f"**Not measured: {' with '.join(names)}** ({cause}).")
            continue
        peers.append(partial(lambda rows, module, stage: rows(stage, module), rows, modules[0]))
        notes += [f"{m.__name__} {getattr(m, '__version__', '(no version)')}." for m in modules]
    if program is None:
        notes.append("**Not measured: the Rust call** (no `--program`).")
    else:
        peers.append(partial(rust_rows, program=program.resolve(strict=True)))
    return peers, notes


def processor() -> str:
    """The CPU's name."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return names[0] if names else platform.processor() or platform.machine()


def main() -> int:
    """Measures each mesh in turn, and writes the page."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="+", metavar="MESH[@EX,EY,EZ:TX,TY,TZ]")
    parser.add_argument("--out", type=Path, required=True, help="the Markdown file to write")
    parser.add_argument("--program", type=Path, help="a release build of the lanecast program")
    parser.add_argument("--threads", type=int, default=os.cpu_count() or 1)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    if min(options.threads, options.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")
    peers, notes = find_peers(options.program)
    print(*notes, file=sys.stderr)
    results, scenes, sizes = [], [], []
    for argument in options.meshes:
        stage = Stage(argument, options.threads)
        scenes.append(stage.path.stem)
        sizes.append(f"{stage.path.stem} ({len(stage.faces):,})")
        print(f"measuring {sizes[-1]}", file=sys.stderr)
        results += [
            measure(scenes[-1], row, options.rounds) for rows in peers for row in rows(stage)
        ]
    setting = (
        f"{processor()}, {options.threads} threads, back end {stage.scene.backend}. Medians of "
        f"{options.rounds} alternating runs, by `benches/python/compare.py`. {' '.join(notes)}\n\n"
        f"Scenes, with their numbers of triangles: {', '.join(sizes)}."
    )
    options.out.write_text(report(results, scenes, setting), encoding="utf-8")
    wrong = [r for r in results if r.must_agree and r.different > MOST_DIFFERENT]
    for r in wrong:
        print(
            f"{r.scene}, {r.label[0]}: {r.different:.2%} differ from {r.label[1]}", file=sys.stderr
        )
    return 1 if wrong else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")
