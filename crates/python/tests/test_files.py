import json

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
