"""Small scenes whose answers are known."""

import numpy as np

import lanecast

CUBE_VERTICES = np.array([[x, y, z] for x in (0, 1) for y in (0, 1) for z in (0, 1)], np.float32)
CUBE_QUADS = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
CUBE_FACES = np.array([t for a, b, c, d in CUBE_QUADS for t in ([a, b, c], [a, c, d])])
# It meets the unit cube at t = 2 and 3.
UP = [0.25, 0.5, -2, 0, 0, 1]
MISS = [5, 5, -2, 0, 0, 1]


def cube(**options):
    scene = lanecast.Scene(**options)
    scene.add_triangles(CUBE_VERTICES, CUBE_FACES)
    return scene


def moved(x, y, z):
    matrix = np.eye(4)
    matrix[:3, 3] = x, y, z
    return matrix


def random_rays(count):
    rays = np.random.default_rng(1).random((count, 6), np.float32)
    rays[:, :3] = rays[:, :3] * 3 - 1
    rays[:, 3:] -= 0.5
    return rays


def assert_same(first, second):
    """Two results hold the same bits."""
    assert first.keys() == second.keys()
    for name, array in first.items():
        assert (array.dtype, array.shape) == (second[name].dtype, second[name].shape), name
        assert array.tobytes() == second[name].tobytes(), name


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
