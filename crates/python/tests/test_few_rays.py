"""A few rays take a short cut, which must not show."""

import numpy as np
import pytest
from shapes import CUBE_FACES, CUBE_VERTICES, UP, assert_same, cube, random_rays

import lanecast

RAYS = random_rays(24).astype(np.float64)
RAYS[0] = UP


@pytest.mark.parametrize("offset", [[0, 0, 0], [500_000.123, 5_000_000.456, 7]])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"tnear": 2.5},
        {"tfar": 2},
        {"mask": 0},
        {"ignore": 0},
        {"faces": "back"},
        {"leaving": True},
    ],
)
def test_plain_arguments_give_the_bits_of_any_others(offset, options):
    scene, rays = lanecast.Scene(), RAYS + [*offset, 0, 0, 0]
    scene.add_triangles(CUBE_VERTICES + np.array(offset, float), CUBE_FACES)
    rays[1] = np.add([0.5, 0.25, 0, 0, 0, 1], [*offset, 0, 0, 0])
    for given in [
        {"rays": rays[0]},
        {"rays": rays[0].tolist()},
        {"rays": rays[:1].tolist()},
        {"rays": np.float32(rays).reshape(2, 12, 6)},
        {"rays": np.c_[rays, np.full(24, 0.5), np.full(24, 3)]},
        {"rays": np.asfortranarray(rays)},
        {"origins": tuple(rays[0, :3]), "directions": [0, 0, 1]},
        {"origins": rays[0, :3], "directions": rays[:, 3:].copy()},
        {"origins": rays[:, :3].copy(), "directions": rays[:, 3:].copy()},
        {"origins": rays[:, :3].copy(), "directions": [0, 0, 1]},
    ]:
        # A NumPy integer is not plain.
        plain, other = {**given, **options}, {**given, **options, "nthreads": np.int64(1)}
        assert_same(scene.cast_rays(**plain), scene.cast_rays(**other))
        assert_same({"": scene.test_occlusions(**plain)}, {"": scene.test_occlusions(**other)})


def test_one_invalid_ray_still_warns():
    for query in [cube().cast_rays, cube().test_occlusions]:
        with pytest.warns(RuntimeWarning, match="1 of 1 rays are invalid"):
            query([0, 0, 0, 0, 0, 0])


def test_only_the_outputs_that_are_named_come_back():
    assert cube().cast_rays(UP, outputs="t_hit") == {"t_hit": 2}
