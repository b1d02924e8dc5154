import numpy as np
import pytest
from numpy.testing import assert_allclose

import lanecast


def test_look_at_is_f64():
    eye = [5e6 + 0.1, 0.2, 0.3]
    pose = lanecast.look_at(eye, [5e6, 0, 0])
    assert pose[:, 3].tolist() == [*eye, 1]
    assert_allclose(pose[:3, 2], np.array([1, 2, 3]) / 14**0.5, atol=1e-8)
    assert_allclose(pose[:3, :3].T @ pose[:3, :3], np.eye(3), atol=1e-15)


def test_a_vertical_view_has_minus_z_up_unless_up_is_given():
    assert lanecast.look_at([0, 9, 0], [0, 0, 0])[:3, 1].tolist() == [0, 0, -1]
    with pytest.raises(ValueError, match="line of sight"):
        lanecast.look_at([0, 9, 0], [0, 0, 0], (0, 1, 0))


def test_a_large_sphere_does_not_draw_the_origin_to_its_centre():
    ground = [[0, -6e6, 0, 6e6]]
    scene = lanecast.Scene()
    scene.add_spheres(ground)
    assert not scene.origin.any()
    assert_allclose(scene.cast_rays([0, 0.1, 0, 0, -1, 0])["t_hit"], 0.1, atol=1e-6)

    world = lanecast.BroadPhase()
    world.insert([7], ground)
    assert world.query([[0, 0.2, 0, 0.1], [0, 0.05, 0, 0.1]]).tolist() == [[1, 7]]


@pytest.mark.parametrize(
    ("good", "bad", "words"),
    [
        (np.eye(4), np.diag([2, 2, 2, 1]), "is not rigid"),
        (np.eye(4), np.full((4, 4), np.inf), "must be finite"),
        ([0, 0, 0], [0, np.nan, 0], "must be finite"),
        ([0, 0, 0, 0, 0, 0, 1], [0] * 7, "must be within 1% of 1"),
    ],
)
def test_a_bad_pose_among_many_is_named_by_its_index(good, bad, words):
    lidar = lanecast.Lidar([0], 4)
    with pytest.raises(ValueError, match=rf"poses\[2\].* {words}"):
        lanecast.Scene().scan(lidar, [good, good, bad, bad])
    with pytest.raises(ValueError, match=rf"poses\[1, 0\].* {words}"):
        lidar.rays([[good], [bad]])


BALL = lanecast.Geometry.spheres([0, 1, 0, 0.1])
POSE_TAKERS = [
    lanecast.Lidar([0], 4).rays,
    lambda poses: lanecast.Scene().scan(lanecast.Lidar([0], 4), poses),
    lambda poses: lanecast.Scene().test_collisions(BALL, poses),
    lambda poses: lanecast.Scene().add_instances(BALL, poses),
]


@pytest.mark.parametrize("take", POSE_TAKERS)
def test_a_3x3_array_is_three_positions_unless_it_is_a_rotation(take):
    turn = [[0.71, -0.71, 0], [0.71, 0.71, 0], [0, 0, 1]]
    for rotations in [turn, np.eye(3), [turn, turn]]:
        with pytest.raises(ValueError, match="rotation"):
            take(rotations)
    take(2 * np.eye(3))
    take(np.zeros((3, 3)))


@pytest.mark.parametrize("take", POSE_TAKERS)
def test_a_quaternion_has_unit_length(take):
    for angles_and_gripper in [[3.14, 0, 1.57, 1], [0.1, 0.2, 0.3, 0], [0, 0, 0, 1.02]]:
        with pytest.raises(ValueError, match="quaternion"):
            take([[0.4, 0, 0.3, *angles_and_gripper]])
    take([[0.4, 0, 0.3, 0, 0, 0.71, 0.71]])
