"""Cameras with OpenCV's conventions."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import lanecast

K = np.array([[52.5, 1.5, 17.25], [0, 48, 20.5], [0, 0, 1]])


def test_scanned_points_project_to_their_pixels():
    scene = lanecast.Scene()
    scene.add_spheres([0, 0, 0, 9])
    pose = lanecast.look_at([1, 2, 3], [0, 1, -1]) @ np.diag([1, -1, -1, 1])
    camera = pickle.loads(pickle.dumps(lanecast.Camera.from_intrinsics(K, 40, 30)))
    scan = scene.scan(camera, pose)
    projected = (scan["points"] - pose[:3, 3]) @ pose[:3, :3] @ K.T
    pixels = np.stack(np.meshgrid(range(40), range(30)), axis=-1)
    assert_allclose(projected[..., :2] / projected[..., 2:], pixels, atol=1e-4)
    assert_allclose(scan["z_depth"], projected[..., 2], 1e-5)
    assert (scan["z_depth"] > 0).all()


def test_a_transposed_matrix_is_refused():
    with pytest.raises(ValueError, match="transposed"):
        lanecast.Camera.from_intrinsics(K.T, 40, 30)
