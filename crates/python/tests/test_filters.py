"""Masks, groups, sides and the other options of queries."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import CUBE_FACES, CUBE_VERTICES, UP, cube

import lanecast
from lanecast import INVALID_ID

INF, NAN = np.inf, np.nan
ALONG = [0, 0, 0, 1, 0, 0]


def balls():
    """At x = 0, 4 and 8, with the masks 1, 2 and 0. The first is in group 7."""
    scene = lanecast.Scene()
    scene.add_instances(lanecast.Geometry.spheres([0, 0, 0, 1]), [[0, 0, 0], [4, 0, 0], [8, 0, 0]])
    for index, mask in enumerate([1, 2, 0]):
        scene.set_mask(index, mask)
    scene.set_groups(0, 7)
    return scene


def test_each_ray_ignores_its_own_group():
    scene, ignore = balls(), [7, 0, 1, INVALID_ID]
    assert scene.cast_rays(ALONG, ignore=ignore)["t_hit"].tolist() == [3, 1, 1, 1]
    assert scene.test_occlusions(ALONG, tfar=2, ignore=ignore).tolist() == [0, 1, 1, 1]
    assert scene.count_intersections(ALONG, ignore=ignore).tolist() == [2, 3, 1, 3]
    assert scene.list_intersections(ALONG, ignore=7)["t_hit"].tolist() == [3, 5]


def test_rays_hit_one_side():
    scene = cube()
    assert [scene.cast_rays(UP, faces=side)["t_hit"] for side in ["front", "back"]] == [2, 3]
    assert scene.list_intersections(UP, faces="back")["t_hit"].tolist() == [3]
    assert not scene.test_occlusions(UP, tnear=2.5, faces="front")
    assert scene.visibility([0.5] * 3, np.eye(3), faces="front") == 3
    assert scene.scan(lanecast.Lidar([0], 1), [-2, 0.5, 0.25], faces="back")["t_hit"] == 3


def test_a_leaving_ray_does_not_hit_where_it_starts():
    scene, ray = cube(), [0, 0.5, 0.25, 1, 0, 0]
    assert [scene.cast_rays(ray, leaving=on)["t_hit"] for on in [False, True]] == [0, 1]
    assert scene.count_intersections(ray, leaving=True) == 1
    assert scene.scan(lanecast.Lidar([0], 1), ray[:3], leaving=True)["t_hit"] == 1


def test_each_pose_of_a_scan_has_its_own_filter():
    scene, lidar, poses = balls(), lanecast.Lidar([0], 2), [[0, 0, 0], [4, 0, 0]]
    assert scene.scan(lidar, poses, ignore=[7, 1])["t_hit"].tolist() == [[[3, INF]], [[INF, 3]]]
    assert scene.scan(lidar, poses, mask=[1, 1])["t_hit"].tolist() == [[[1, 1]], [[INF, 3]]]


def test_points_and_sweeps_see_the_objects_that_rays_see():
    scene, point = balls(), [8, 0, 0]
    assert scene.compute_signed_distance(point) == 3
    assert scene.sweep_spheres([12, 0, 0], [-8, 0, 0], 1)["geometry_ids"] == 1
    scene.set_mask(2, 4)
    assert scene.compute_signed_distance(point) == -1
    assert scene.compute_signed_distance(point, mask=[3, 1, 0]).tolist() == [3, 7, INF]
    assert scene.compute_distance([8.5, 0, 0], ignore=[2, 1]).tolist() == [3.5, 0.5]
    assert scene.compute_closest_points(point, mask=1)["points"].tolist() == [1, 0, 0]
    assert scene.compute_occupancy(point, ignore=[2, 1]).tolist() == [0, 1]
    sweep = ([12, 0, 0], [-4, 0, 0], 1)
    assert scene.sweep_spheres(*sweep)["geometry_ids"] == 2
    assert scene.sweep_spheres(*sweep, mask=3, ignore=[1, 7])["t"].tolist() == [0.625, 0.375]


def test_filters_stay_with_their_inputs_across_calls():
    scene, which = balls(), np.random.default_rng(0).integers(2, size=150_000)
    ignore, zeros = 7 * which, np.zeros((len(which), 3))
    assert (scene.cast_rays(ALONG, ignore=ignore)["t_hit"] == 1 + 2 * which).all()
    assert (scene.compute_distance(zeros, ignore=ignore) == 1 + 2 * which).all()
    assert (scene.visibility(zeros, [0, 0, 1], ignore=ignore) == which).all()
    assert (
        scene.sweep_spheres([-4, 0, 0], [9, 0, 0], 1, ignore=ignore)["geometry_ids"] == which
    ).all()
    scans = scene.scan(lanecast.Lidar([0], 2), zeros, ignore=ignore, outputs="t_hit")
    assert (scans["t_hit"][:, 0, 0] == 1 + 2 * which).all()


def test_a_point_beyond_the_maximum_distance_misses():
    scene, points = balls(), [[0, 0, 3], [0, 0, 3.5]]
    assert scene.compute_distance(points, max_distance=2).tolist() == [2, INF]
    found = scene.compute_closest_points(points, max_distance=2)
    assert found["geometry_ids"].tolist() == [0, INVALID_ID]
    inner = [[0, 0, 0.75], [0, 0, 0]]
    assert scene.compute_signed_distance(inner, max_distance=0.5).tolist() == [-0.25, -INF]


def test_a_point_that_is_not_finite_can_be_skipped():
    scene, points = balls(), [[NAN, 0, 0], [0, 0, 0.5], [0, INF, 0]]
    assert scene.compute_signed_distance(points, invalid="skip").tolist() == [INF, -0.5, INF]
    assert scene.compute_occupancy(points, invalid="skip").tolist() == [0, 1, 0]
    found = scene.compute_closest_points(points, invalid="skip")
    assert found["primitive_ids"].tolist() == [INVALID_ID, 0, INVALID_ID]


def test_the_misses_of_a_scan_see_nothing_if_they_are_skipped():
    scene, views = balls(), [[0, 0, 1], [0, 1, 1], [0, 0, -1]]
    hits = scene.scan(lanecast.Camera.orthographic(3, 3, 1), [0, 0, 5])
    points, normals = hits["points"], hits["primitive_normals"]
    points[0, 2] = INF
    given = points.copy(), normals.copy()
    assert scene.visibility(points, views, normals=normals, invalid="skip").tolist() == [[0, 2, 0]]
    flags = scene.visibility(points, views, invalid="skip", reduce=False)
    assert flags.tolist() == [[[0, 0, 0], [1, 1, 0], [0, 0, 0]]]
    np.testing.assert_array_equal((points, normals), given)
    with pytest.raises(ValueError, match="point 0"):
        scene.visibility(points, views)


def test_parity_counts_each_closed_piece_by_itself():
    scene, points = lanecast.Scene(), [[0.2, 0.3, 0.25], [0.7, 0.8, 0.75]]
    scene.add_triangles(
        np.r_[CUBE_VERTICES, CUBE_VERTICES + 0.5], np.r_[CUBE_FACES, CUBE_FACES + 8]
    )
    assert scene.compute_occupancy(points).tolist() == [1, 1]
    assert scene.compute_occupancy(points, inside="parity").tolist() == [1, 1]
    assert_allclose(scene.compute_signed_distance(points, inside="parity"), [-0.2, -0.2], 1e-6)


def test_visibility_gives_a_flag_for_each_direction():
    scene, points, views = balls(), [[[2, 0, 0], [6, 0, 0]]], [[1, 0, 0], [-1, 0, 0], [0, 0, 1]]
    flags = scene.visibility(points, views, reduce=False)
    assert (flags.dtype, flags.tolist()) == (bool, [[[0, 0, 1], [1, 0, 1]]])
    assert not scene.visibility(points, views, normals=[-1, 0, -1], reduce=False).any()
    assert scene.visibility(points, [], reduce=False).shape == (1, 2, 0)


@pytest.mark.parametrize("offset", [np.zeros(3), np.array([5e5, 5e6, 0.125])])
def test_a_scene_culls_its_own_objects(offset):
    scene = balls()
    scene.set_mask(2, 4)
    scene.set_transforms([0, 1, 2], offset + [[0, 0, 0], [4, 0, 0], [8, 0, 0]])
    wide, narrow = (lanecast.Frustum.orthographic(offset + [6, 0, 9], w, 1, 0) for w in [20, 4])
    assert [ids.tolist() for ids in scene.cull([wide, narrow])] == [[0, 1, 2], [1, 2]]
    assert scene.cull(wide, mask=3, ignore=7).tolist() == [1]
    scene.remove(1)
    assert scene.cull(wide).tolist() == [0, 2]
    scene.set_mask(2, 0)
    assert scene.cull(wide).tolist() == [0]


@pytest.mark.parametrize(
    "query, message",
    [
        (lambda s: s.cast_rays(UP, faces="top"), "faces must be 'both' or 'front' or 'back'"),
        (lambda s: s.cast_rays(UP, ignore=-1), "ignore holds -1"),
        (lambda s: s.cast_rays([UP] * 2, ignore=[1] * 3), r"rays \(2,\), ignore \(3,\)"),
        (lambda s: s.compute_distance(UP[:3], max_distance=-1), "maximum distance is -1"),
        (lambda s: s.compute_distance(UP[:3], max_distance=[1, 2]), "one number"),
        (lambda s: s.compute_distance(UP[:3], invalid="drop"), "'raise' or 'skip'"),
        (lambda s: s.compute_occupancy(UP[:3], inside="odd"), "'winding' or 'parity'"),
        (lambda s: s.visibility(UP[:3], UP[3:], weights=[1], reduce=False), "no weights"),
        (lambda s: s.cull([], mask=[1, 2]), "one integer"),
    ],
)
def test_a_bad_option_is_refused(query, message):
    with pytest.raises(ValueError, match=message):
        query(cube())
