"""Rust, Python, C and the program give the same bits for the same files and queries.

It runs what `cargo test --workspace` built.
"""

import ctypes
import json
import subprocess
from pathlib import Path

import numpy as np
import pytest
import trimesh

import lanecast

BUILT = Path(__file__).parents[2] / "target/debug"
SURVEY = np.array([500_000.123, 4_000_000.456, 100.789])
ZERO = np.zeros(3)


def write_obj(path, centers):
    ball, text = trimesh.creation.icosphere(2), ""
    for index, center in enumerate(centers):
        text += f"o ball {index}\n"
        text += "".join("v {!r} {!r} {!r}\n".format(*v) for v in (ball.vertices + center).tolist())
        faces = ball.faces + 1 + index * len(ball.vertices)
        text += "".join("f {} {} {}\n".format(*face) for face in faces)
    path.write_text(text)
    return path


def write_glb(path, centers):
    scene, box = trimesh.Scene(), trimesh.creation.box()
    for index, center in enumerate(centers):
        pose = trimesh.transformations.euler_matrix(index, 0.3, 0.7)
        pose[:3, 3] = center
        scene.add_geometry(box, node_name=f"box {index}", geom_name="box", transform=pose)
    scene.export(path)
    return path


def write_stl(path, centers):
    balls = [trimesh.creation.icosphere(1, 2).apply_translation(center) for center in centers]
    trimesh.util.concatenate(balls).export(path)
    return path


def bits(numbers):
    return np.asarray(numbers, np.float64).ravel().view(np.uint64).tolist()


def answers(t, ids, uv, normal, signed, nearest_object, nearest_point):
    return {
        "t": bits(t),
        "object": ids[0].tolist(),
        "primitive": ids[1].tolist(),
        "uv": bits(uv),
        "normal": bits(normal),
        "signed": bits(signed),
        "nearest_object": nearest_object.tolist(),
        "nearest_point": bits(nearest_point),
    }


def from_rust(mesh, rays, points):
    command = [BUILT / "examples/answers", rays, points, mesh]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def from_python(mesh, rays, points):
    scene, points = lanecast.load(mesh), np.load(points)
    hits, near = scene.cast_rays(np.load(rays)), scene.compute_closest_points(points)
    ids = hits["geometry_ids"], hits["primitive_ids"]
    of_rays = hits["t_hit"], ids, hits["primitive_uvs"], hits["primitive_normals"]
    of_points = scene.compute_signed_distance(points), near["geometry_ids"], near["points"]
    return {**answers(*of_rays, *of_points), "names": scene.part_names(*ids).tolist()}


def from_program(mesh, rays, points):
    def run(command, *arguments):
        out = mesh.with_name(f"{command}.npy")
        subprocess.run([BUILT / "lanecast", command, mesh, *arguments, "--out", out], check=True)
        return np.load(out)

    def columns(table, *names):
        return np.column_stack([table[name] for name in names])

    hits, near = run("cast", "--rays", rays), run("distance", "--points", points, "--signed")
    ids = hits["object"], hits["primitive"]
    of_rays = hits["t"], ids, columns(hits, "u", "v"), columns(hits, "nx", "ny", "nz")
    return answers(*of_rays, near["distance"], near["object"], columns(near, *"xyz"))


def from_c(mesh, rays, points):
    library, world = ctypes.CDLL(BUILT / "deps/liblanecast_c.so"), ctypes.c_void_p()
    rays, points = np.load(rays), np.load(points)

    def call(name, *arguments):
        arguments = [a.ctypes if isinstance(a, np.ndarray) else a for a in arguments]
        assert getattr(library, f"lanecast_world_{name}")(*arguments) == 0

    def struct(*columns):
        addresses = [0 if column is None else column.ctypes.data for column in columns]
        return np.array([8 + 8 * len(columns), *addresses], np.uintp)

    def name_of(*ids):
        text, length = ctypes.c_void_p(), ctypes.c_size_t()
        call("part_name", world, *map(ctypes.c_uint32, ids), *map(ctypes.byref, (text, length)))
        return ctypes.string_at(text, length.value).decode()

    call("new", None, ctypes.byref(world))
    call("load", world, bytes(mesh), None, None)
    n, count = len(rays), ctypes.c_size_t(len(rays))
    t, uv, normal, signed = (np.empty(width * n, np.float32) for width in (1, 2, 3, 1))
    *ids, nearest_object = np.empty((3, n), np.uint32)
    nearest_point = np.empty(3 * n)
    call("closest", world, rays, count, None, struct(t, *ids, uv, normal), None)
    call("signed_distances", world, points, count, None, signed)
    nearest = struct(None, nearest_object, None, nearest_point, None, None)
    call("closest_points", world, points, count, None, nearest)
    names = [name_of(*each) for each in np.transpose(ids).tolist()]
    library.lanecast_world_free(world)
    return {**answers(t, ids, uv, normal, signed, nearest_object, nearest_point), "names": names}


@pytest.mark.parametrize("write", [write_obj, write_glb, write_stl])
@pytest.mark.parametrize(
    "centers",
    [[ZERO, ZERO + 1], [SURVEY, SURVEY + 1], [ZERO, SURVEY, SURVEY + 1]],
    ids=["near", "far", "both"],
)
def test_all_four_interfaces_give_the_same_bits(tmp_path, write, centers):
    mesh = write(tmp_path / f"model.{write.__name__[-3:]}", centers)
    rng = np.random.default_rng(0)
    aims = rng.choice(centers, 600) + rng.normal(size=(600, 3)) / 2
    starts = aims + rng.normal(size=(600, 3)) * 3
    files = mesh, tmp_path / "rays.npy", tmp_path / "points.npy"
    np.save(files[1], np.c_[starts, aims - starts, np.zeros(600), np.full(600, np.inf)])
    np.save(files[2], aims)

    expected = from_rust(*files)
    assert 100 < sum(id != lanecast.INVALID_ID for id in expected["object"])
    assert from_python(*files) == expected
    assert from_c(*files) == expected
    del expected["names"]
    assert from_program(*files) == expected
