"""`Grid`, and calls of a few points, against the same points in an array."""

import pickle

import numpy as np
import pytest

import lanecast

SURVEY = np.array([500_000.0, 4_000_000.0, 100.0])


def make_scene(offset=0):
    scene = lanecast.Scene()
    corners = np.array([[0, 0, 0], [2, 0, 0], [0, 2, 0], [0, 0, 2]]) + offset
    scene.add_triangles(corners, [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    scene.set_mask(scene.add_spheres([[*corners[1], 0.5]]), 2)
    return scene


def assert_same(found, expected):
    if isinstance(expected, dict):
        assert [*found] == [*expected]
        for name in expected:
            assert_same(found[name], expected[name])
    else:
        np.testing.assert_array_equal(found, expected, strict=True)


def test_a_grid_has_the_points_of_linspace():
    grid = lanecast.Grid([0.1, -3, 7], [0.7, 5, 9], (7, 13, 1))
    axes = np.linspace(0.1, 0.7, 7), np.linspace(-3, 5, 13), [7.0]
    assert_same(np.asarray(grid), np.stack(np.meshgrid(*axes, indexing="ij"), -1))
    assert pickle.loads(pickle.dumps(grid)) == grid


@pytest.mark.parametrize("offset", [np.zeros(3), SURVEY])
@pytest.mark.parametrize("query", ["closest_points", "distance", "signed_distance", "occupancy"])
def test_a_grid_gives_what_its_points_do(query, offset):
    call = getattr(make_scene(offset), f"compute_{query}")
    grid = lanecast.Grid(offset - 0.3, offset + 2.4, (9, 14, 23))
    for options in {}, {"mask": 1}, {"mask": 1 + np.arange(23) % 2}:
        assert_same(call(grid, **options), call(np.asarray(grid), **options))


def test_dask_makes_a_grid_in_chunks():
    dask = pytest.importorskip("dask")
    from lanecast.dask import DaskScene

    scene, grid = make_scene(SURVEY), lanecast.Grid(SURVEY - 0.3, SURVEY + 2.4, (9, 14, 23))
    with dask.config.set({"array.chunk-size": "16KiB"}):
        field = DaskScene(scene).compute_signed_distance(grid)
    assert field.numblocks[0] > 1
    assert_same(field.compute(), scene.compute_signed_distance(grid))
    assert DaskScene(scene).compute_occupancy(lanecast.Grid(0, 1, 1600)).shape == (1600,) * 3


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([0, 0], 1, 4), "one number or three"),
        ((0, np.nan, 4), "finite"),
        ((1, 0, 4), "above"),
        ((0, 1, 0), "from 1 to"),
        ((0, 1, 2000), "from 1 to"),
        ((0, 1, 2.5), "shape"),
    ],
)
def test_a_bad_grid_is_refused(arguments, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        lanecast.Grid(*arguments)


@pytest.mark.parametrize("offset", [np.zeros(3), SURVEY])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(3,), (1, 3), (5, 3), (2, 2, 3), (0, 3)])
def test_a_few_points_get_the_answers_of_the_general_call(shape, dtype, offset):
    points = (np.random.default_rng(0).uniform(-1, 3, shape) + offset).astype(dtype)
    for scene in make_scene(offset), lanecast.Scene():
        scene.build()
        expected = scene.compute_closest_points(points, invalid="skip")
        assert_same(scene.compute_closest_points(points), expected)


def test_one_point_that_is_not_finite_is_refused():
    with pytest.raises(ValueError, match="finite"):
        make_scene().compute_closest_points(np.array([[0, np.nan, 0]]))
