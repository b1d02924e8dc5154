import numpy as np
import pytest
from numpy.testing import assert_allclose

from lanecast import planar

RECTANGLE = (0, 0, 4, 2)


def test_rays_meet_sides_and_corners():
    origins, directions = [[1, 1], [3, 1], [-2, 1], [9, 9]], [[1, 0], [1, 1], [1, 0], [1, 0]]
    hits = planar.ray_rectangle(origins, directions, RECTANGLE)
    assert hits["t"].tolist() == [3, 1, 2, np.inf]
    assert hits["point"][:3].tolist() == [[4, 1], [4, 2], [0, 1]]
    assert hits["side"].tolist() == ["right", "top_right", "left", ""]
    assert hits["inside"].tolist() == [True, True, False, False]


def test_angles_count_from_x_towards_y():
    hits = planar.ray_rectangle([1, 1], None, RECTANGLE, angles=[np.pi / 2, -np.pi / 2])
    assert hits["side"].tolist() == ["top", "bottom"]


def test_each_fault_has_its_own_error():
    with pytest.raises(planar.EmptyRectangleError):
        planar.ray_rectangle([1, 1], [1, 0], (4, 0, 0, 2))
    with pytest.raises(planar.ZeroDirectionError):
        planar.ray_rectangle([1, 1], [0, 0], RECTANGLE)
    with pytest.raises(planar.StartsOutsideError):
        planar.ray_rectangle([9, 9], [1, 0], RECTANGLE, strict=True)


def test_perimeter_times_wrap_both_ways():
    polygon = [[0, 0], [3, 0], [3, 1], [0, 1]]
    assert planar.perimeter_points(polygon, [0.25, 1.5, -0.25]).tolist() == [[2, 0], [3, 1], [1, 1]]
    assert planar.perimeter_points(polygon, 0.25, equal_time=True).tolist() == [3, 0]


def test_a_perimeter_maps_points_back_to_times():
    path = planar.Perimeter.rectangle(0, 0, 3, 1, period=8)
    assert (path.length, path.time_of([5, 0.5]), path.at(3.5)["edge"]) == (8, 3.5, 1)
    assert_allclose(planar.Perimeter.regular(6).length, 6, 1e-6)
