import numpy as np
import pytest

import lanecast
from lanecast import INSIDE, INTERSECTING, OUTSIDE, Frustum

# Behind a camera at zero, in its view, across its far plane at 10, and off to one side.
SPHERES = np.array([[0, 0, 5, 1], [0, 0, -5, 1], [0, 0, -10, 1], [50, 0, -5, 1]])
OPENGL = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, -11 / 9, -20 / 9], [0, 0, -1, 0]]
BOX = [[1, 0, 0, 4], [-1, 0, 0, 4], [0, 1, 0, 4], [0, -1, 0, 4], [0, 0, -1, -1], [0, 0, 1, 10]]


def test_pairs_equal_brute_force():
    low = np.random.default_rng(2).random((200, 3), np.float32)
    boxes = np.hstack([low, low + np.float32(0.1)])
    reaches = (boxes[:, None, :3] <= boxes[None, :, 3:]).all(axis=2)
    meets = reaches & reaches.T
    assert np.array_equal(lanecast.overlapping_pairs(boxes), np.argwhere(np.triu(meets, 1)))
    assert np.array_equal(lanecast.overlapping_pairs(boxes[:50], boxes), np.argwhere(meets[:50]))
    with pytest.raises(ValueError, match="more than 3"):
        lanecast.overlapping_pairs(boxes, limit=3)


def test_survey_spheres_a_millimetre_apart_do_not_pair():
    spheres = [[0, 5e6 + y, 0, 0.5] for y in (0, 1.001, 2)]
    assert lanecast.overlapping_pairs(spheres).tolist() == [[1, 2]]


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_a_box_that_is_not_finite_is_named(bad):
    with pytest.raises(ValueError, match="box 1: .* finite"):
        lanecast.overlapping_pairs([[0, 0, 0, 1, 1, 1], [bad, 0, 0, 1e7, 1, 1]])


def test_a_broad_phase_reports_the_pairs_that_begin_and_end():
    world = lanecast.BroadPhase()

    def step():
        return [pairs.tolist() for pairs in world.step().values()]

    world.insert([7, 8, 9], [[0, 0, 0, 1], [1, 0, 0, 1], [9, 0, 0, 1]])
    assert step() == [[[7, 8]], [[7, 8]], []]
    world.update(8, [8, 0, 0, 1])
    assert step() == [[[8, 9]], [[8, 9]], [[7, 8]]]
    world.set_filter(9, group=2, mask=0)
    assert step() == [[], [], [[8, 9]]]
    assert world.query([7, -1, -1, 9, 1, 1]).tolist() == [[0, 8], [0, 9]]
    with pytest.raises(ValueError, match="no object has the id 10"):
        world.remove([7, 10])
    world.remove(8)
    assert (len(world), sorted(world.ids)) == (2, [7, 9])


@pytest.mark.parametrize(
    "frustum",
    [
        Frustum.perspective(np.eye(4), 90, 1, 1, 10),
        Frustum.orthographic([0, 0, 0], 8, 8, 1, 10, exact=True),
        Frustum.from_matrix(OPENGL, "minus_one_to_one"),
        Frustum(BOX),
    ],
)
def test_a_frustum_keeps_what_it_sees(frustum):
    classes = [OUTSIDE, INSIDE, INTERSECTING, OUTSIDE]
    assert frustum.classify(SPHERES).tolist() == classes
    assert frustum.cull(SPHERES).tolist() == [1, 2]
    assert [seen.tolist() for seen in lanecast.cull([frustum] * 2, SPHERES)] == [[1, 2]] * 2
    world = lanecast.BroadPhase()
    world.insert([10, 11, 12, 13], SPHERES)
    assert world.cull(frustum).tolist() == [11, 12]
    assert world.classify(frustum).tolist() == classes


def test_a_frustum_far_from_zero_is_precise():
    frustum = Frustum.orthographic([0, 5e6 + 0.1, 0], 2, 2, 1, 10)
    assert frustum.cull([[0, 5e6 + y, -5, 0.01] for y in (1.1, 1.12)]).tolist() == [0]


def test_a_matrix_in_f64_keeps_its_far_plane():
    near, far = 0.02, 3e5
    matrix = np.array(OPENGL)
    matrix[2, 2:] = np.array([far + near, 2 * far * near]) / (near - far)
    spheres = [[0, 0, -far + step, 1] for step in (2, 0, -2)]
    classes = Frustum.from_matrix(matrix, "minus_one_to_one").classify(spheres)
    assert classes.tolist() == [INSIDE, INTERSECTING, OUTSIDE]
