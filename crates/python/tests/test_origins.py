"""The precision that a caller gave is kept."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import CUBE_FACES, CUBE_VERTICES, moved

import lanecast

SURVEY = np.array([500_000.123, 5_000_000.456, 100.789])
CUBE = CUBE_VERTICES.astype(np.float64)


def gap_above(scene, corner, size=1.0):
    """From 0.3 of a cube's size above it, in those sizes. Its lowest corner is given."""
    start = corner + np.array([0.25, 1.3, 0.5]) * size
    return scene.cast_rays(origins=start, directions=[0, -1, 0])["t_hit"] / size


def write_obj(path, vertices):
    lines = ["v {} {} {}".format(*vertex) for vertex in vertices.tolist()]
    path.write_text("\n".join(lines + ["f {} {} {}".format(*face) for face in CUBE_FACES + 1]))
    return path


@pytest.mark.parametrize("is_built", [False, True])
def test_the_origin_follows_vertices_far_away_and_back(is_built):
    scene = lanecast.Scene()
    scene.add_triangles(np.r_[CUBE, [[0, 0, 0]]], CUBE_FACES)
    for corner in [SURVEY, SURVEY + 5, SURVEY / 200, -SURVEY, np.zeros(3)]:
        if is_built:
            scene.build()
        scene.set_vertices(0, np.r_[CUBE + corner, [[0, 0, 0]]])
        for twin in [pickle.loads(pickle.dumps(scene))] + [scene] * is_built:
            assert_allclose(gap_above(twin, corner), 0.3, atol=1e-5)
    assert not scene.origin.any()


def test_vertices_that_move_to_a_given_origin_use_it():
    scene = lanecast.Scene(origin=SURVEY)
    scene.add_triangles(CUBE, CUBE_FACES)
    scene.set_vertices(0, CUBE + SURVEY)
    assert_allclose(gap_above(scene, SURVEY), 0.3, atol=1e-6)
    assert scene.origin.tolist() == SURVEY.tolist()


@pytest.mark.parametrize("kind", ["mesh", "file", "box", "sphere", "plane", "model", "moved plane"])
def test_a_given_origin_is_used_however_near_it_is(tmp_path, kind):
    corner, size = np.full(3, 1000.00002), 2e-5
    scene = lanecast.Scene(origin=corner)
    if kind == "mesh":
        scene.add_triangles(CUBE * size + corner, CUBE_FACES)
    elif kind == "file":
        scene = lanecast.load(write_obj(tmp_path / "a.obj", CUBE * size + corner), origin=corner)
    elif kind == "box":
        scene.add_boxes([*corner, *corner + size])
    elif kind == "sphere":
        scene.add_spheres([*corner + np.array([0.25, 0, 0.5]) * size, size])
    elif kind == "plane":
        scene.add_planes([0, 1, 0, -corner[1] - size])
    elif kind == "model":
        scene.set_transform(scene.add_triangles(CUBE * size, CUBE_FACES), moved(*corner))
    else:
        scene.set_transform(scene.add_planes([0, 1, 0, -size]), moved(*corner))
    assert_allclose(gap_above(scene, corner, size), 0.3, atol=1e-5)


def test_f32_data_uses_a_given_origin_that_f32_cannot_hold():
    scene, corner = lanecast.Scene(origin=SURVEY), SURVEY.round()
    scene.add_triangles(np.float32(CUBE + corner), CUBE_FACES)
    assert_allclose(gap_above(scene, corner), 0.3, atol=1e-6)


def test_an_unused_vertex_has_no_say_in_the_origin(tmp_path):
    vertices = np.r_[CUBE + SURVEY, [[0, 0, 0]]]
    path = write_obj(tmp_path / "a.obj", vertices)
    added, placed = lanecast.Scene(), lanecast.Scene()
    added.add_triangles(vertices, CUBE_FACES)
    placed.set_transform(placed.add_triangles(vertices - SURVEY, CUBE_FACES), moved(*SURVEY))
    for scene in [added, placed, lanecast.load(path)]:
        for twin in [pickle.loads(pickle.dumps(scene)), scene]:
            assert_allclose(gap_above(twin, SURVEY), 0.3, atol=1e-5)
    np.testing.assert_array_equal(lanecast.read_meshes(path)[0]["vertices"], vertices)
