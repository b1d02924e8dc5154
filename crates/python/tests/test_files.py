import json
import os
import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import CUBE_QUADS, CUBE_VERTICES, UP

import lanecast


@pytest.mark.parametrize("y", [0, 5_000_000.456])
def test_an_obj_keeps_its_digits_and_face_numbers(tmp_path, y):
    lines = ["v {} {} {}".format(*vertex) for vertex in (CUBE_VERTICES + [0, y, 0]).tolist()]
    lines += ["f {} {} {} {}".format(*np.add(quad, 1)) for quad in CUBE_QUADS]
    path = tmp_path / "cube.obj"
    path.write_text("\n".join(lines))
    hit = lanecast.load(path).cast_rays([0.25, y - 0.3, 0.5, 0, 1, 0])
    assert_allclose(hit["t_hit"], 0.3, atol=1e-5)
    assert lanecast.read_meshes(str(path))[0]["polygon_ids"][hit["primitive_ids"]] == 2


def test_each_gltf_node_is_an_object_even_if_it_is_flattened(tmp_path):
    (tmp_path / "data.bin").write_bytes(np.array([0, 0, 0, 2, 0, 0, 0, 2, 0], "<f4").tobytes())
    nodes = [{}, {"translation": [0, 0, 3]}, {"translation": [0, 0, 5], "scale": [1, 1, 0]}]
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": 0, **node} for node in nodes],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "data.bin", "byteLength": 36}],
    }
    (tmp_path / "three.gltf").write_text(json.dumps(document))
    hits = lanecast.load(tmp_path / "three.gltf").list_intersections(UP)
    assert hits["t_hit"].tolist() == [2, 5, 7]
    assert hits["geometry_ids"].tolist() == [0, 1, 2]


def test_a_missing_or_broken_file_is_named(tmp_path):
    path = tmp_path / "part.obj"
    with pytest.raises(FileNotFoundError, match="part.obj"):
        lanecast.load(path)
    path.write_text("v 0 0 0\nf 1 2 3\n")
    with pytest.raises(ValueError, match="part.obj"):
        lanecast.load(path)


def load_nodes(folder, vertices, nodes):
    """Loads a glTF file whose nodes each place one list of triangles."""
    data = np.array(vertices, "<f4")
    (folder / "data.bin").write_bytes(data.tobytes())
    accessor = {"bufferView": 0, "componentType": 5126, "count": len(data), "type": "VEC3"}
    document = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0, **node} for node in nodes],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [accessor],
        "bufferViews": [{"buffer": 0, "byteLength": data.nbytes}],
        "buffers": [{"uri": "data.bin", "byteLength": data.nbytes}],
    }
    (folder / "nodes.gltf").write_text(json.dumps(document))
    return lanecast.load(folder / "nodes.gltf")


def test_a_mesh_shrunk_to_a_line_is_measured_but_never_hit(tmp_path):
    line = {"matrix": [0.1, 0.7, 0.3, 0, *[0] * 11, 1]}
    scene = load_nodes(tmp_path, [[1, 0, 0], [3, 1, 0], [10, 0, 1]], [line])
    corners = np.outer([1, 3, 10], [0.1, 0.7, 0.3])
    assert not scene.test_occlusions(origins=corners * [1, 1, 0], directions=[0, 0, 1]).any()
    assert_allclose(scene.compute_distance(corners), 0, atol=1e-6)


def test_a_matrix_that_only_rounding_makes_invertible_is_flattened(tmp_path):
    flat = {"matrix": [0.1, 0.2, 0.3, 0, 0.7, -0.3, 0.1, 0, 0.8, -0.1, 0.4, 0, 0, 0, 0, 1]}
    scene = load_nodes(tmp_path, np.eye(3), [flat])
    center = np.array([1.6, -0.2, 0.8]) / 3
    assert_allclose(scene.cast_rays([*(center + [0, 0, 1]), 0, 0, -1])["t_hit"], 1, atol=1e-6)


def test_a_distant_f32_mesh_that_is_moved_to_zero_keeps_the_detail_of_rays(tmp_path):
    vertices = [[0, 0, 5e6], [2, 0, 5e6], [0, 2, 5e6]]
    scene = load_nodes(tmp_path, vertices, [{"translation": [0, 0, -5e6]}])
    assert_allclose(scene.cast_rays([0.5, 0.5, 0.1, 0, 0, -1])["t_hit"], 0.1, atol=1e-6)


def test_an_unmoved_f32_mesh_is_taken_as_it_is(tmp_path):
    scene = load_nodes(tmp_path, [[0, 0, 5e6], [2, 0, 5e6], [0, 2, 5e6]], [{}])
    assert not scene.origin.any()


def test_flattened_copies_have_a_limit(tmp_path):
    with pytest.raises(ValueError, match="nodes.gltf: .* limit of 67108864"):
        load_nodes(tmp_path, np.zeros((3 << 15, 3)), [{"scale": [1, 1, 0]}] * 700)


def test_a_node_that_is_flattened_between_two_rotations_is_hit_from_every_side(tmp_path):
    outer = {"rotation": [0.6, 0, 0, 0.8], "scale": [1, 1, 0], "children": [1], "mesh": None}
    triangle = [[-9, -9, 1], [9, -9, 2], [0, 9, 3]]
    scene = load_nodes(tmp_path, triangle, [outer, {"rotation": [0.1, 0.2, 0.3, 0.9]}])
    starts = np.random.default_rng(0).normal(size=(200, 3))
    assert_allclose(scene.cast_rays(origins=starts, directions=-starts)["t_hit"], 1, atol=1e-3)


@pytest.fixture
def shelves(tmp_path):
    """Squares at the heights 0 to 4, of which the first has no name."""
    text = ""
    for z, statement in enumerate(["", "g Tür 1", "g b", "g Tür 1", "o lid"]):
        text += f"{statement}\r\nv 0 0 {z}\nv 1 0 {z}\nv 1 1 {z}\nv 0 1 {z}\nf -4 -3 -2 -1\n"
    (tmp_path / "shelves.obj").write_bytes(text.encode("latin-1"))
    return lanecast.load(tmp_path / "shelves.obj")


def test_hits_lead_to_the_names_of_their_parts(shelves):
    hits = shelves.cast_rays(UP, tnear=[[1.5, 2.5, 3.5], [4.5, 5.5, 6.5]])
    names = shelves.part_names(hits["geometry_ids"], hits["primitive_ids"])
    assert names.tolist() == [["", "Tür 1", "b"], ["Tür 1", "lid", ""]]
    assert shelves.geometry_ids == [0]
    assert type(shelves.part_names(0, 9)) is str
    assert shelves.part_names([], []).shape == (0,)


def test_names_last_through_edits_instances_and_pickles(shelves):
    ball, copy = shelves.add_spheres([0, 0, 9, 1]), shelves.add_instance(0, [5, 0, 0])
    shelves.set_vertices(copy, np.ones((20, 3)))
    for gone in [0, *shelves.add_instances(ball, np.zeros((200, 3)))]:
        shelves.remove(gone)
    for scene in shelves, pickle.loads(pickle.dumps(shelves)):
        assert scene.part_names([copy, ball, copy], [9, 0, 2]).tolist() == ["lid", "", "Tür 1"]


def test_gltf_objects_have_their_nodes_names(tmp_path):
    nodes = [{"name": "扉"}, {}, {"name": "flat", "scale": [1, 1, 0]}, {"name": "flat"}]
    scene = load_nodes(tmp_path, np.eye(3), nodes)
    for each in scene, pickle.loads(pickle.dumps(scene)):
        assert each.part_names(each.geometry_ids).tolist() == ["扉", "", "flat", "flat"]


def test_the_name_of_what_does_not_exist_is_refused(shelves):
    with pytest.raises(ValueError, match="no object has the id 1"):
        shelves.part_names([0, 1], 0)
    with pytest.raises(ValueError, match=r"primitive_ids\[2\]: object 0 has no primitive 10"):
        shelves.part_names([lanecast.INVALID_ID, 0, 0], [99, 9, 10])


def test_a_cloud_is_read_as_f64_points_and_not_as_a_scene(tmp_path):
    points = np.array([[500_000.001, 4_000_000.002, 3], [np.nan] * 3], "<f8")
    header = "ply\nformat binary_little_endian 1.0\nelement vertex 2\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz") + "end_header\n"
    path = tmp_path / "scan.ply"
    with pytest.raises(FileNotFoundError, match="scan.ply"):
        lanecast.read_points(path)
    path.write_bytes(header.encode() + points.tobytes())
    np.testing.assert_array_equal(lanecast.read_points(path), points, strict=True)
    with pytest.raises(ValueError, match="scan.ply: .* call read_points"):
        lanecast.load(path)


def in_child(script, path):
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, timeout=60)
    return done.stdout.decode().strip() or done.stderr.decode()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_file_that_outgrows_memory_raises(tmp_path):
    (tmp_path / "fans.obj").write_text("v 0 0 0\n" + f"f{' 1' * 1000}\n" * 15_000)
    script = """
import resource, sys, lanecast
limit = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + (200 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
try:
    lanecast.load(sys.argv[1])
except MemoryError as error:
    print(error)
"""
    assert re.search(r"fans.obj.*: out of memory$", in_child(script, tmp_path / "fans.obj"))


@pytest.mark.skipif(os.name != "posix", reason="it needs a named pipe")
def test_ctrl_c_stops_a_load_that_would_never_end(tmp_path):
    os.mkfifo(tmp_path / "pipe.obj")
    script = """
import os, signal, sys, threading, lanecast
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    lanecast.load(sys.argv[1])
except KeyboardInterrupt:
    print("stopped")
"""
    assert in_child(script, tmp_path / "pipe.obj") == "stopped"
