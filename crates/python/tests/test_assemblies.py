"""Assemblies, clashes and self-intersections, by closed forms."""

import itertools
import pickle

import numpy as np
import pytest
from shapes import CUBE_FACES, CUBE_VERTICES, assert_same, cube, moved, unit

import lanecast
from lanecast import INVALID_ID, Assembly, Geometry

SURVEY = np.array([500_000.0, 4_000_000.0, 100.0])
CUBE = Geometry.triangles(CUBE_VERTICES, CUBE_FACES)
SMALL = Geometry.triangles(CUBE_VERTICES / 4, CUBE_FACES)
# Neighbours may touch, so only the ends are checked.
CHAIN = Assembly([CUBE, CUBE, CUBE], [[2, 0]])
near_and_far = pytest.mark.parametrize("offset", [np.zeros(3), SURVEY], ids=["near", "far"])


def close(found, expected):
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), 0, 1e-5)


def along_x(*xs):
    return np.multiply.outer(np.array(xs, float), [1, 0, 0])


def random_configurations(*shape):
    rng = np.random.default_rng(4)
    return np.concatenate(
        [rng.uniform(-3, 3, (*shape, 3, 3)), unit(rng.normal(size=(*shape, 3, 4)))], -1
    )


def every_query(scene, arm, poses, **options):
    results = {
        "test": {"flags": scene.test_collisions(arm, poses, 0.25, **options)},
        "clearance": scene.compute_clearance(arm, poses, **options),
        "contacts": scene.list_contacts(arm, poses, 0.25, **options),
    }
    return {f"{query} {k}": v for query, found in results.items() for k, v in found.items()}


def test_pairs_may_be_a_set_or_an_iterator():
    poses = [along_x(0, 0.5, 9), along_x(0, 4, 9)]
    for pairs in [{(0, 1), (1, 2)}, itertools.combinations(range(3), 2)]:
        assert Assembly([CUBE] * 3, pairs).test_collisions(poses).tolist() == [True, False]


@near_and_far
def test_only_the_listed_pairs_are_checked(offset):
    poses = offset + [along_x(0, 0.5, 1.001), along_x(0, 9, 1), along_x(0, 0, 3)]
    assert CHAIN.test_collisions(poses).tolist() == [False, True, False]
    assert CHAIN.test_collisions(poses, margin=0.01).tolist() == [True, True, False]
    found = CHAIN.compute_clearance(poses, max_distance=1)
    close(found["distances"], [0.001, 0, np.inf])
    close(found["points"][:2, 0] - offset[0], 1)
    close(found["body_points"][:2, 0] - offset[0], [1.001, 1])
    assert found["geometry_ids"].tolist() == [0, 0, INVALID_ID]
    assert found["body_part_ids"].tolist() == [2, 2, INVALID_ID]


def test_a_far_configuration_does_not_blur_a_near_one():
    near = along_x(0, 0, 1.001)
    close(CHAIN.compute_clearance([near, near + SURVEY])["distances"], 0.001)


def test_parts_may_be_modelled_far_from_zero():
    arm = Assembly([Geometry.triangles(CUBE_VERTICES + SURVEY, CUBE_FACES), CUBE], [[0, 1]])
    close(arm.compute_clearance([[0, 0, 0], SURVEY + [1.001, 0, 0]])["distances"], 0.001)
    close(cube().compute_clearance(arm, [[1.002, 0, 0] - SURVEY, [5, 0, 0]])["distances"], 0.002)


def test_solid_finds_a_part_inside_another():
    arm, poses = Assembly([CUBE, SMALL], [[0, 1]]), [[0, 0, 0], [0.25, 0.25, 0.25]]
    assert not arm.test_collisions(poses)
    assert arm.test_collisions(poses, solid=True)


@near_and_far
def test_in_a_scene_it_collides_with_that_or_with_itself(offset):
    scene = lanecast.Scene()
    scene.add_instance(CUBE, offset)
    poses = offset + [along_x(3, 2, 5), along_x(3, 1, 5), along_x(3, 2, 4)]
    assert scene.test_collisions(CHAIN, poses).tolist() == [False, True, True]
    assert scene.test_collisions(CHAIN, poses, ignore=[1, 0, 0]).tolist() == [False, False, True]
    found = scene.compute_clearance(CHAIN, poses)
    close(found["distances"], [1, 0, 1])
    assert found["body_part_ids"].tolist() == [1, 1, 1]
    contacts = scene.list_contacts(CHAIN, poses)
    assert (np.diff(contacts["pose_splits"]) > 0).tolist() == [False, True, False]
    assert set(contacts["body_part_ids"].tolist()) == {1}
    assert "body_part_ids" not in scene.compute_clearance(CUBE, poses)


def test_leading_dimensions_are_kept_for_each_form_of_pose():
    arm, positions = Assembly([CUBE] * 4, [[0, 3]]), along_x(0, 1, 2, 3)
    rows = np.hstack([positions, [[0, 0, 0, 1]] * 4])
    for one in [positions, rows, np.array([moved(*p) for p in positions])]:
        for shape in [(), (0,), (4,), (4, 4)]:
            found = arm.compute_clearance(np.broadcast_to(one, shape + one.shape))
            assert (found["distances"].shape, found["points"].shape) == (shape, (*shape, 3))
            close(found["distances"], 2)
    assert arm.test_collisions([]).shape == cube().test_collisions(arm, []).shape == (0,)


def test_copies_threads_and_back_ends_give_the_same_bits():
    parts = [CUBE, Geometry.hull(CUBE_VERTICES), Geometry.capsules([[0, 0, 0, 1, 0, 0, 0.2]])]
    arm, poses = Assembly(parts, [[0, 1], [1, 2]]), random_configurations(300)
    copy, expected = pickle.loads(pickle.dumps(arm)), every_query(cube(), arm, poses, nthreads=1)
    assert repr(copy) == "<lanecast.Assembly of 3 parts, with 2 pairs>"
    assert_same(copy.compute_clearance(poses, nthreads=3), arm.compute_clearance(poses, nthreads=1))
    for backend in ["scalar", "portable", "auto"]:
        assert_same(every_query(cube(backend=backend), copy, poses, nthreads=3), expected)


def test_a_pickle_holds_a_shared_part_once_and_notices_damage():
    stored = pickle.dumps(CHAIN)
    assert stored.count(CUBE_VERTICES.tobytes()) == 1 and b"lanecast._" not in stored
    with pytest.raises(ValueError, match="stored assembly is damaged"):
        pickle.loads(stored.replace(CUBE_VERTICES.tobytes(), (2 * CUBE_VERTICES).tobytes()))


@pytest.mark.parametrize("as_matrices", [False, True])
def test_dask_gives_the_same_bits(as_matrices):
    dask, da = pytest.importorskip("dask"), pytest.importorskip("dask.array")
    from lanecast.dask import DaskScene

    poses, masks = random_configurations(4, 10), np.arange(10) % 3
    if as_matrices:
        poses = np.apply_along_axis(lambda row: moved(*row[:3]), -1, poses)
    lazy = every_query(DaskScene(cube()), CHAIN, da.from_array(poses, 2), mask=masks)
    assert_same(dask.compute(lazy)[0], every_query(cube(), CHAIN, poses, mask=masks))
    with pytest.raises(ValueError, match="one for each part"):
        DaskScene(cube()).test_collisions(CHAIN, poses[:, :, :2])


def test_bad_parts_and_pairs_are_refused():
    for parts, pairs, kind, cause in [
        ([], [], ValueError, "at least one part"),
        (CUBE, [], TypeError, "must be a list"),
        ([CUBE, CUBE_VERTICES], [], TypeError, r"geometries\[1\]"),
        ([CUBE, Geometry.planes([[0, 0, 1, 0]])], [], ValueError, "part 1"),
        ([CUBE, CUBE], [[0, 1], [0, 2]], ValueError, "pair 1"),
        ([CUBE, CUBE], [[1, 1]], ValueError, "twice"),
        ([CUBE, CUBE], [[0, -1]], ValueError, "pairs holds -1"),
    ]:
        with pytest.raises(kind, match=cause):
            Assembly(parts, pairs)


def test_bad_poses_are_refused_by_index():
    stretched, endless = np.tile(np.eye(4), (5, 3, 1, 1)), np.zeros((5, 3, 3))
    stretched[4, 1, 0, 0], endless[2, 0, 1] = 2, np.inf
    for poses, cause in [
        (stretched, r"poses\[4, 1\].*not rigid"),
        (endless, r"poses\[2, 0\].*finite"),
        (endless[:, :2], "one for each part"),
        (np.eye(4), "one for each part"),
    ]:
        with pytest.raises(ValueError, match=cause):
            CHAIN.test_collisions(poses)
        with pytest.raises(ValueError, match=cause):
            cube().compute_clearance(CHAIN, poses)
    with pytest.raises(ValueError, match="assembly cannot be slid"):
        cube().slide_body(CHAIN, np.zeros((3, 3)), [1, 0, 0], 0)


def test_an_assembly_is_cast_as_one():
    ball = lanecast.Geometry.spheres([[0, 0, 0, 1]])
    pair, poses = lanecast.Assembly([ball, ball], []), [[0.5, 0.5, 9], [0.5, 0.5, 6]]
    hits = cube().cast_body(pair, poses, [[0, 0, -8], [0, 0, 8]])
    assert hits["t"].tolist() == [0.5, np.inf]
    assert hits["body_part_ids"].tolist() == [1, lanecast.INVALID_ID]


@near_and_far
def test_clashes_touch_are_close_or_are_nested(offset):
    scene = lanecast.Scene()
    scene.add_instances(CUBE, offset + along_x(0, 1, 2.25, 9))
    scene.add_instance(SMALL, offset + [9.25, 0.25, 0.25])
    assert scene.list_clashes()["pairs"].tolist() == [[0, 1], [3, 4]]
    found = scene.list_clashes(margin=0.25)
    assert found["pairs"].tolist() == [[0, 1], [1, 2], [3, 4]]
    assert found["distances"].tolist() == [0, 0.25, 0]
    assert found["nested"].tolist() == [False, False, True]
    close(found["points"][:2, :, 0] - offset[0], [[1, 1], [2, 2.25]])
    assert scene.list_clashes(0.25, ignore=1)["pairs"].tolist() == [[3, 4]]
    scene.set_mask(2, 2)
    scene.remove(0)
    assert scene.list_clashes(0.25)["pairs"].tolist() == [[1, 2], [3, 4]]
    assert scene.list_clashes(0.25, mask=1)["pairs"].tolist() == [[3, 4]]
    scene.set_mask(2, 0)
    assert scene.list_clashes(0.25)["pairs"].tolist() == [[3, 4]]


def test_clashes_keep_their_shapes_when_there_are_none():
    shapes = {name: column.shape for name, column in lanecast.Scene().list_clashes().items()}
    assert shapes == {
        "pairs": (0, 2),
        "distances": (0,),
        "points": (0, 2, 3),
        "nested": (0,),
        "kinds": (0,),
        "depths": (0,),
        "primitive_ids": (0, 2),
    }


def test_clashes_have_a_limit_and_check_their_options():
    scene = lanecast.Scene()
    scene.add_instances(CUBE, np.zeros((5, 3)))
    assert len(scene.list_clashes(limit=10)["pairs"]) == 10
    for options, cause in [
        ({"limit": 9}, "limit"),
        ({"margin": -1}, "margin"),
        ({"margin": np.nan}, "margin"),
        ({"mask": [1, 2]}, "one integer"),
    ]:
        with pytest.raises(ValueError, match=cause):
            scene.list_clashes(**options)


def test_self_intersections_of_an_unwelded_mesh():
    def soup(corners):
        return Geometry.triangles(corners, np.arange(len(corners)).reshape(-1, 3))

    corners = CUBE_VERTICES[CUBE_FACES.ravel()]
    assert soup(corners).self_intersections().shape == (0, 2)
    # A needle goes in at x = 0 and out at x = 1.
    pierced = soup(np.vstack([corners, [[-1, 0.2, 0.8], [2, 0.2, 0.8], [2, 0.21, 0.8]]]))
    assert pierced.self_intersections(limit=2).tolist() == [[0, 12], [3, 12]]
    with pytest.raises(ValueError, match="limit"):
        pierced.self_intersections(limit=1)
    with pytest.raises(ValueError, match="only a mesh"):
        Geometry.spheres([[0, 0, 0, 1]]).self_intersections()
