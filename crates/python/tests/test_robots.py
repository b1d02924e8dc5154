"""Robots: their arguments and results, and their kinematics against another reader's."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import assert_same

import lanecast

ARM = Path(__file__).parents[1] / "examples/arm.urdf"
SEEDS = Path(__file__).parents[2] / "io/tests/seeds"
FAR = np.array([500_000.125, 5_000_000.25, 0])


def cell(offset=0):
    """A wall of 1 mm and a ball."""
    scene, offset = lanecast.Scene(), np.zeros(3) + offset
    scene.add_boxes([*offset + [0.375, 0, 0], *offset + [1, 1 / 1024, 1]])
    scene.set_mask(scene.add_spheres([*offset + [-0.5, 0, 0.5], 0.25]), 2)
    return scene


def configurations(robot, *shape):
    low, high = robot.joint_limits.T
    return np.random.default_rng(0).uniform(low, high, (*shape, len(low)))


def test_link_poses_are_those_of_yourdfpy(tmp_path):
    yourdfpy = pytest.importorskip("yourdfpy")
    path = tmp_path / "arm.urdf"
    path.write_text(
        (SEEDS / "urdf/arm.urdf")
        .read_text()
        .replace("capsule", "cylinder")
        .replace("0 0 2", "0 0 1")
    )
    robot, theirs = lanecast.Robot.from_urdf(path), yourdfpy.URDF.load(str(path))
    assert robot.joint_names == theirs.actuated_joint_names
    q = configurations(robot, 2, 3)
    for values, poses in zip(q[1], robot.link_poses(q)[1], strict=True):
        theirs.update_cfg(values)
        assert_allclose(
            poses, [theirs.get_transform(link) for link in robot.link_names], atol=1e-12
        )


def test_collisions_are_those_of_its_shapes_in_calls_of_any_size():
    robot, scene = lanecast.Robot.from_urdf(ARM), cell()
    q = configurations(robot, 40, 50)
    links, shapes, offsets = zip(*robot.shapes, strict=True)
    poses = robot.link_poses(q)[..., links, :, :] @ np.array(offsets)
    pairs = [[robot.link_names.index(name) for name in pair] for pair in robot.pairs]
    itself = lanecast.Assembly(shapes, pairs).test_collisions(poses, 0.01)
    outside = scene.test_collisions(lanecast.Assembly(shapes, []), poses, 0.05)
    assert 0.1 < (itself | outside).mean() < 0.9
    assert_array_equal(robot.test_collisions(q, 0.01), itself)
    assert_array_equal(scene.test_collisions(robot, q, 0.05, self_margin=0.01), itself | outside)
    assert_array_equal(scene.test_collisions(robot, q[0], 0.05, 0.01), (itself | outside)[0])
    wide = robot.test_collisions(q, 0.25)
    assert (wide != robot.test_collisions(q, 0, solid=True)).any()
    for gap in np.float32(0.25), np.float64(0.25), np.array(0.25):
        assert_array_equal(lanecast.Scene().test_collisions(robot, q, 0, gap), wide)
    with pytest.raises(TypeError, match="twice"):
        scene.test_collisions(robot, q, 0, 0.25, self_margin=0.5)
    each = [scene.test_collisions(robot, values.tolist()) for values in q[0]]
    assert_array_equal(each, scene.test_collisions(robot, q)[0])
    assert scene.test_collisions(robot, []).shape == (0,)
    both = scene.test_collisions(robot, q, mask=[[[0]], [[3]]])
    assert_array_equal(both, [robot.test_collisions(q), scene.test_collisions(robot, q)])


@pytest.mark.parametrize("offset", [np.zeros(3), FAR])
def test_a_motion_meets_a_thin_wall_that_its_ends_are_clear_of(offset):
    robot, scene = lanecast.Robot.from_urdf(ARM).at(offset), cell(offset)
    start, ends = [-0.5, 1.5, 0, 0, 0], [[0.5, 1.5, 0, 0, 0], [-1, 1.5, 0, 0, 0]]
    assert not scene.test_collisions(robot, [start, *ends]).any()
    assert scene.test_motions(robot, start, ends).tolist() == [True, False]
    assert not robot.test_motions(start, ends).any()
    found = scene.compute_link_clearances(robot, start, max_distance=0.25)
    assert found["gradients"].shape == (6, 5)
    assert found["distances"][0] == np.inf
    turned = scene.compute_link_clearances(robot, np.add(start, [1e-3, 0, 0, 0, 0]))
    assert_allclose(
        found["gradients"][3, 0], (turned["distances"] - found["distances"])[3] / 1e-3, atol=2e-3
    )
    assert_allclose(found["points"][3, 1], offset[1], atol=1e-6)


def test_held_objects_and_allowed_pairs_make_new_robots_that_pickle():
    robot, upright = lanecast.Robot.from_urdf(ARM), np.zeros(5)
    pole = lanecast.Geometry.capsules([[0, 0, 0, 0, 0, -0.3, 0.01]])
    holding = robot.attach(pole, "hand", touching="wrist")
    allowed = holding.allow("forearm", "hand").at(FAR)
    for each, collides in [(robot, False), (holding, True), (allowed, False)]:
        copy = pickle.loads(pickle.dumps(each))
        assert copy.test_collisions(upright) == each.test_collisions(upright) == collides
        assert copy.pairs == each.pairs
        assert_array_equal(copy.link_poses(upright), each.link_poses(upright))
    with pytest.raises(ValueError, match="the stored robot is damaged"):
        pickle.loads(pickle.dumps(robot).replace(b"forearm", b"forearn"))


def test_it_works_with_dask():
    da = pytest.importorskip("dask.array")
    pytest.importorskip("distributed")
    from lanecast.dask import DaskScene

    robot, scene = lanecast.Robot.from_urdf(ARM), cell()
    q = configurations(robot, 60)
    lazy, chunks = DaskScene(scene), da.from_array(q, (25, 2))
    assert_array_equal(lazy.test_collisions(robot, chunks), scene.test_collisions(robot, q))
    assert_array_equal(lazy.test_motions(robot, chunks, q[0]), scene.test_motions(robot, q, q[0]))
    found = da.compute(lazy.compute_link_clearances(robot, chunks))[0]
    assert_same(found, scene.compute_link_clearances(robot, q))


def test_packages_are_looked_for_in_the_ros_path(tmp_path, monkeypatch):
    (folder := tmp_path / "ws/src/repo/parts").mkdir(parents=True)
    (folder / "part.dae").write_bytes((SEEDS / "dae/nodes.dae").read_bytes())
    shape = (
        '<collision><geometry><mesh filename="package://parts/part.dae"/></geometry></collision>'
    )
    (path := tmp_path / "part.urdf").write_text(f'<robot><link name="only">{shape}</link></robot>')
    with pytest.raises(FileNotFoundError, match="package://parts/part.dae"):
        lanecast.Robot.from_urdf(path)
    given = lanecast.Robot.from_urdf(path, packages={"parts": folder})
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "ws/src"))
    for robot in [given, lanecast.Robot.from_urdf(path)]:
        assert cell().test_collisions(robot, np.empty((2, 0))).tolist() == [True, True]


def test_bad_arguments_are_named():
    robot, scene = lanecast.Robot.from_urdf(ARM), cell()
    for call, words in [
        (lambda: robot.test_collisions(np.zeros((5, 4))), r"\(\.\.\., 5\)"),
        (lambda: robot.link_poses([[0] * 5, [0, np.nan, 0, 0, 0]]), '1: the joint "upper_arm"'),
        (lambda: robot.allow("hand", "foot"), '"foot"'),
        (lambda: robot.at(2 * np.eye(4)), "rigid"),
        (lambda: scene.test_collisions(robot, np.zeros(5), self_margin=-1), "margin"),
        (lambda: scene.test_motions(robot, np.zeros((2, 5)), np.zeros((3, 5))), "broadcast"),
    ]:
        with pytest.raises(ValueError, match=words):
            call()


@pytest.mark.parametrize("height", [0.01, -0.01])
def test_a_base_on_or_in_the_floor_gives_a_batch_the_answers_of_single_calls(height):
    robot, scene = lanecast.Robot.from_urdf(ARM).at([0, 0, height]), lanecast.Scene()
    scene.add_boxes([-1, -1, -1, 1, 1, 0])
    q = configurations(robot, 200)
    flags = scene.test_collisions(robot, q)
    assert_array_equal(flags, [scene.test_collisions(robot, each) for each in q])
    assert flags.all() == (height < 0)
