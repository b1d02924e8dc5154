"""Geometries, and changes to many objects at once."""

import pickle
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE_FACES, CUBE_VERTICES, UP, assert_same, cube, moved, random_rays

import lanecast
from lanecast import Geometry

SURVEY = np.array([500_000.123, 5_000_000.456, 100.789])
BALL = Geometry.spheres([0, 0, 0, 1])
NAN = np.nan


def heights(scene, xs):
    """The top of what stands at each x."""
    starts = [[x, 0, 100] for x in xs]
    return (100 - scene.cast_rays(origins=starts, directions=[0, 0, -1])["t_hit"]).tolist()


def row_of_balls(count):
    scene = lanecast.Scene()
    scene.add_instances(BALL, [[4 * i, 0, 0] for i in range(count)])
    return scene


@pytest.mark.parametrize("offset", [np.zeros(3), SURVEY])
@pytest.mark.parametrize("kind", ["triangles", "spheres", "boxes", "planes"])
def test_a_geometry_is_hit_as_the_same_numbers_are_when_added(kind, offset):
    numbers = {
        "triangles": (CUBE_VERTICES + offset, CUBE_FACES),
        "spheres": ([*offset, 1],),
        "boxes": ([*offset, *offset + 1],),
        "planes": ([0, 0, 1, -offset[2]],),
    }[kind]
    direct, rays = lanecast.Scene(), random_rays(100) + [*offset, 0, 0, 0]
    getattr(direct, f"add_{kind}")(*numbers)
    assert np.isfinite(direct.cast_rays(rays)["t_hit"]).any()
    geometry = getattr(Geometry, kind)(*numbers)
    geometry.build_tree("best", nthreads=2)
    for each in [geometry, pickle.loads(pickle.dumps(geometry))]:
        scene = lanecast.Scene()
        assert scene.add_instance(each, np.eye(4)) == 0
        assert_same(scene.cast_rays(rays), direct.cast_rays(rays))


def test_a_geometry_does_not_follow_its_array():
    terms = np.array([0.0, 0, 1, -2])
    plane, scene = Geometry.planes(terms), lanecast.Scene(origin=[0, 0, 0])
    terms[3] = -7
    scene.add_instances(plane, [0, 0, 1])
    assert heights(scene, [0]) == [3]


def test_instances_keep_the_leading_dimensions():
    scene = cube()
    ids = scene.add_instances(0, np.arange(18).reshape(2, 3, 3) * 2)
    assert (ids.tolist(), ids.dtype) == ([[1, 2, 3], [4, 5, 6]], np.uint32)
    assert scene.object_bounds(ids).shape == (2, 3, 2, 3)
    assert_allclose(scene.object_bounds(6), [[30, 32, 34], [31, 33, 35]], 1e-5)
    assert scene.add_instances(BALL, []).shape == (0,)
    scene.set_transforms([], [])
    scene.set_transforms(ids, [[[5, 0, 0]], [[9, 0, 0]]])
    assert_allclose(scene.object_bounds(ids)[..., 0, 0], [[5] * 3, [9] * 3], 1e-5)


def test_a_pose_is_a_position_and_then_x_y_z_w():
    scene = lanecast.Scene()
    bar = scene.add_boxes([0, 0, 0, 3, 2, 1])
    # A third of a turn about the diagonal takes x to y, y to z and z to x.
    scene.set_transform(bar, [10, 20, 30, 0.5, 0.5, 0.5, 0.5])
    assert_allclose(scene.object_bounds(bar), [[10, 20, 30], [11, 23, 32]], 1e-5)


def test_planes_have_no_bounds():
    scene = lanecast.Scene()
    assert np.isnan(scene.object_bounds(scene.add_planes([0, 0, 1, 0]))).all()


def test_the_origin_follows_many_instances_far_away():
    scene = row_of_balls(3)
    scene.build()
    places = SURVEY + [[0, 0, 0], [4, 0, 0], [8, 0, 0]]
    scene.set_transforms([0, 1, 2], places)
    assert_allclose(scene.compute_distance(places + [0, 0, 1.3]), 0.3, atol=1e-5)
    assert_allclose(scene.object_bounds([0, 1, 2]).mean(axis=1), places, 0, 1e-4)


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda s: s.set_transforms([0, 9], [0, 0, 5]), r"geometry_ids\[1\]: no object .* id 9"),
        (lambda s: s.set_transforms([0, 2], [0, 0, 5]), r"geometry_ids\[1\]: no object .* id 2"),
        (lambda s: s.set_transforms([0, -1], [0, 0, 5]), r"holds -1.*geometry_ids\[1\]"),
        (lambda s: s.set_transforms([0, 1], [[0, 0, 5], [0, NAN, 0]]), r"transforms\[1\].*NaN"),
        (lambda s: s.set_transforms([0, 1], np.ones((3, 3))), r"each of \(2,\), not \(3,\)"),
        (lambda s: s.add_instances(0, [[[0.5] * 7, [0] * 7]]), r"transforms\[0, 1\].*quaternion"),
        (lambda s: s.add_instances(0, [np.eye(4), np.diag([1, 0, 1, 1])]), r"\[1\].*singular"),
        (lambda s: s.add_instances(0, [moved(1, 2, 3).T]), r"transforms\[0\].*transposed"),
        (lambda s: s.add_instances(2, [0, 0, 0]), "no object has the id 2"),
        (lambda s: s.set_groups([[0, 7]], 1), r"geometry_ids\[0, 1\]"),
        (lambda s: s.set_groups([0, 1], [1, 2, 3]), "groups must be one, or one for each"),
        (lambda s: s.object_bounds([2]), "no object has the id 2"),
        (lambda s: s.set_transforms([0, 1], [[0, 0, 0], [0, 1e39, 0]]), r"transforms\[1\]: .* inf"),
        (lambda s: BALL.build_tree("good"), "good"),
    ],
)
def test_a_bad_element_is_named_and_changes_nothing(change, message):
    scene = row_of_balls(3)
    scene.remove(2)
    before = scene.__getstate__()
    with pytest.raises(ValueError, match=message):
        change(scene)
    assert scene.__getstate__() == before


def test_random_edits_give_what_a_model_of_them_does():
    rng, scene, tops, groups = np.random.default_rng(3), lanecast.Scene(), {}, {}
    count = 0
    for frame in range(300):
        for _ in range(rng.integers(4)):
            assert scene.add_instance(BALL, [4 * count, 0, 0]) == count
            tops[count], count = 1, count + 1
        for gone in rng.permutation([*tops])[: rng.integers(4)].tolist():
            scene.remove(gone)
            del tops[gone]
            groups.pop(gone, None)
        ids = rng.choice([*tops], 9 if tops else 0).astype(int)
        lifts = rng.integers(50, size=len(ids))
        scene.set_transforms(ids, np.c_[4 * ids, 0 * ids, lifts])
        scene.set_groups(ids[:2], lifts[:2])
        tops.update(zip(ids.tolist(), (lifts + 1).tolist(), strict=True))
        groups.update(zip(ids[:2].tolist(), lifts[:2].tolist(), strict=True))
        if frame % 50 == 49:
            scene = pickle.loads(pickle.dumps(scene))
        if frame % 40 < 25:
            assert scene.geometry_ids == [*tops]
            assert heights(scene, range(0, 4 * count, 4)) == [
                tops.get(i, -np.inf) for i in range(count)
            ]
            rays = [[4 * i, 0, 99, 0, 0, -1] for i in tops]
            # An id stands for its object only where no group has that number.
            is_hit = scene.test_occlusions(rays, ignore=[groups.get(i, i) for i in tops])
            assert is_hit.tolist() == [i not in groups and i in groups.values() for i in tops]


def test_a_frame_allocates_nothing_that_grows_with_the_scene():
    scene = lanecast.Scene()
    scene.add_instances(BALL, np.random.default_rng(0).random((100_000, 3)) * 1000)
    scene.remove(scene.add_instance(BALL, [0, 0, 0]))
    scene.build()
    tracemalloc.start()
    scene.set_transforms([7, 90_000], [1, 2, 3])
    scene.set_groups([7, 8], 3)
    scene.set_mask(9, 1)
    scene.remove(10)
    scene.add_instance(BALL, [0, 0, 0])
    scene.cast_rays(UP)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50_000


def test_removed_ids_take_no_room_in_a_pickle():
    scene = row_of_balls(2000)
    for gone in range(1, 1999):
        scene.remove(gone)
    stored = pickle.dumps(scene)
    assert len(stored) < len(pickle.dumps(row_of_balls(2))) + 20
    twin = pickle.loads(stored)
    assert twin.cast_rays([4 * 1999, 0, 9, 0, 0, -1])["geometry_ids"] == 1999
    assert twin.add_instance(0, [0, 0, 0]) == 2000


def test_an_id_holds_after_a_long_run_of_unused_ones():
    scene = row_of_balls(1)
    state = scene.__getstate__()
    # The next id is the third number of the stored form.
    body = state["world"][:16] + struct.pack("<I", 600_000) + state["world"][20:-4]
    scene.__setstate__({**state, "world": body + struct.pack("<I", zlib.crc32(body))})
    assert scene.add_instance(0, [4, 0, 0]) == 600_000
    hits = scene.cast_rays([[0, 0, 9, 0, 0, -1], [4, 0, 9, 0, 0, -1]])
    assert_array_equal(hits["geometry_ids"], [0, 600_000])
