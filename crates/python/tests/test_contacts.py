import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import CUBE_QUADS, CUBE_VERTICES, cube, moved

import lanecast
from lanecast import Convex


def test_convex_shapes_report_their_least_penetration():
    shape = Convex(CUBE_VERTICES, CUBE_QUADS)
    contact = shape.contact(shape.with_pose(moved(0.75, 0, 0)))
    assert (contact.depth, contact.normal.tolist()) == (0.25, [1, 0, 0])
    far = shape.with_pose([0, 3, 0])
    assert shape.contact(far) is None
    assert shape.separation(far).depth == -2
    margins = (far.bounds - [0, 3, 0, 1, 4, 1]) * [-1, -1, -1, 1, 1, 1]
    assert 0 <= margins.min() <= margins.max() < 1e-6
    assert shape.contact(Convex.triangle(np.eye(3) * 0.5)).depth > 0


def test_many_pairs_are_tested_in_their_poses():
    shapes, pairs = [Convex.cuboid([1, 1, 1])] * 3, [[0, 1], [0, 2]]
    poses = [[0, 0, 0], [0, 1.5, 0], [0, 0, 5]]
    assert lanecast.convex_separations(shapes, pairs, poses=poses)["depth"].tolist() == [0.5, -3]
    assert lanecast.convex_overlaps(shapes, pairs, poses=poses).tolist() == [True, False]
    with pytest.raises(ValueError, match="3"):
        lanecast.convex_overlaps(shapes, [[0, 3]])


def test_an_open_shape_or_a_scaled_pose_is_refused():
    with pytest.raises(ValueError, match="edge"):
        Convex(CUBE_VERTICES, CUBE_QUADS[1:])
    with pytest.raises(ValueError, match="is not rigid"):
        Convex.cuboid([1, 1, 1]).with_pose(np.diag([2, 2, 2, 1]))


@pytest.mark.parametrize("y", [0, 5_000_000.1])
def test_a_sphere_bounces_off_a_plane_or_goes_on(y):
    ends = [[0, y - 1, 0], [0, y + 2, 0]]
    result = lanecast.sweep_spheres_plane([0, y + 3, 0], ends, 1, [0, 1, 0, -y])
    assert_allclose(result["t"], [0.5, np.inf], 1e-5)
    assert_allclose(result["point"] - [0, y, 0], [[0] * 3, [np.nan] * 3], atol=1e-5)
    assert_allclose(result["end"][:, 1] - y, [3, 2], 1e-5)
    assert result["normal"][0].tolist() == [0, 1, 0]


def test_a_sphere_cast_stops_at_a_scene():
    result = cube().sweep_spheres([[0.25, 0.5, -3], [9, 9, 9]], [[0.25, 0.5, 1], [8, 8, 8]], 1)
    assert_allclose(result["t"], [0.5, np.inf], 1e-5)
    assert result["primitive_ids"].tolist() == [8, lanecast.INVALID_ID]
    with pytest.raises(ValueError, match="sphere 1: .* negative"):
        cube().sweep_spheres([0, 0, 0], [1, 1, 1], [1, -1])
