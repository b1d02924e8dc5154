import pytest

import lanecast


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: lanecast.Scene(nthreads=1025), "from 0 to 1024"),
        (lambda: lanecast.Camera.pinhole(60, 2**20 + 1, 1), "limit of 1048576"),
        (lambda: lanecast.Camera.pinhole(60, 4, 0), "no pixels"),
        (lambda: lanecast.Camera.orthographic(1, -4, 4), "columns is -4, which is negative"),
        (lambda: lanecast.Lidar([], 8), "no pixels"),
        (lambda: lanecast.Lidar([0], 2**40), "too large"),
        (lambda: lanecast.planar.Perimeter.regular(2), "3 to 16777216 sides"),
        (lambda: lanecast.planar.Perimeter.regular(-3), "negative"),
    ],
)
def test_a_count_past_its_limit_is_a_value_error(make, message):
    with pytest.raises(ValueError, match=message):
        make()
