"""Aiming a camera, its range, and lidars of any pattern."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lanecast

K = [[9, 0, 1], [0, 9, 1], [0, 0, 1]]
CAMERAS = [
    (lanecast.Camera.pinhole, 20),
    (lanecast.Camera.orthographic, 1),
    (lanecast.Camera.from_intrinsics, K),
]


def shells():
    scene = lanecast.Scene()
    scene.add_spheres([[0, 0, 0, 2], [0, 0, 0, 5]])
    return scene


@pytest.mark.parametrize(("make", "first"), CAMERAS)
def test_any_camera_is_aimed_upright(make, first):
    camera = make(first, 3, 3)
    points = shells().scan(camera, camera.look_at([0, 0, 0], [0, 7, 0], [0, 0, 1]))["points"]
    assert_allclose(points[1, 1], [0, 2, 0], atol=1e-6)
    assert points[0, 1, 2] > 0
    assert points[1, 2, 0] > 0
    assert_allclose(camera.rays(camera.look_at([0, 9, 0], [0, 0, 0]))[1, 1, 3:6], [0, -1, 0])


@pytest.mark.parametrize(("make", "first"), CAMERAS)
def test_a_camera_keeps_its_range_through_a_pickle(make, first):
    for ends, expected in [({}, 2), ({"min_range": 3}, 5), ({"max_range": 1.5}, np.inf)]:
        camera = pickle.loads(pickle.dumps(make(first, 3, 3, **ends)))
        assert shells().scan(camera, [0, 0, 0])["t_hit"][1, 1] == expected
    with pytest.raises(ValueError, match="must rise"):
        make(first, 3, 3, min_range=2, max_range=1)


def test_a_lidar_takes_any_pattern():
    directions = np.random.default_rng(1).normal(size=(5, 19, 3))
    lidar = lanecast.Lidar.from_directions(directions, min_range=3)
    unit = directions / np.linalg.norm(directions, axis=-1, keepdims=True)
    directions[:] = 1
    scan = shells().scan(pickle.loads(pickle.dumps(lidar)), [0, 0, 0])
    assert_allclose(scan["t_hit"], np.full((5, 19), 5), 1e-6)
    assert_allclose(scan["points"], 5 * unit, atol=1e-5)
    assert_array_equal(lanecast.Lidar.from_directions(unit[0]).shape, (1, 19))


@pytest.mark.parametrize(
    ("directions", "message"),
    [([[[1, 0, 0]], [[0, 0, 0]]], "row 1, column 0"), ([1, 0, 0], "shape"), ([[1, 0]], "shape")],
)
def test_bad_directions_are_refused(directions, message):
    with pytest.raises(ValueError, match=message):
        lanecast.Lidar.from_directions(directions)
