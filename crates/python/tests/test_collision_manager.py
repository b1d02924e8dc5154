"""lanecast.trimesh.CollisionManager beside trimesh's, on the same calls."""

import inspect
import itertools
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh
from shapes import moved

from lanecast.trimesh import CollisionManager

pytest.importorskip("fcl")

Theirs = trimesh.collision.CollisionManager
BOX, BALL = trimesh.creation.box(), trimesh.creation.icosphere(1, 0.5)
RING = trimesh.creation.torus(0.6, 0.2, 12, 6)
TUBE = trimesh.creation.annulus(0.3, 0.5, 1, sections=10)
CONVEX, CONCAVE = [BOX, BALL], [RING, TUBE]
FLAGS = list(itertools.product([False, True], repeat=2))
# FCL's searches on convex shapes stop this short.
TOLERANCE = 1e-4
each_mix = pytest.mark.parametrize(
    "meshes", [CONVEX, CONCAVE, CONVEX + CONCAVE], ids=["convex", "concave", "mixed"]
)


def random_transform(rng, spread):
    matrix = trimesh.transformations.random_rotation_matrix(rng.random(3))
    matrix[:3, 3] = rng.uniform(-spread, spread, 3)
    return matrix


def both(objects):
    managers = CollisionManager(), Theirs()
    for manager, arguments in itertools.product(managers, objects):
        manager.add_object(*arguments)
    return managers


def scattered(meshes, rng, count, prefix="part"):
    # Names sort in another order than the one they are added in.
    names = [f"{prefix} {count - i}" for i in range(count)]
    return both(
        [(name, meshes[rng.integers(len(meshes))], random_transform(rng, 2)) for name in names]
    )


def listed(result):
    return list(result) if isinstance(result, tuple) else [result]


def assert_same_collisions(ours, theirs):
    def faces(contacts):
        return {frozenset((name, c.index(name)) for name in c.names) for c in contacts}

    for own, other in zip(listed(ours), listed(theirs), strict=True):
        assert type(own) is type(other)
        assert faces(own) == faces(other) if isinstance(own, list) else own == other


def assert_same_distances(ours, theirs):
    ours, theirs = listed(ours), listed(theirs)
    assert len(ours) == len(theirs) and isinstance(ours[0], float)
    if theirs[0] <= 0:
        # FCL stops at the first contact that it comes to.
        assert ours[0] <= theirs[0] + TOLERANCE
        return
    assert ours[0] == pytest.approx(theirs[0], abs=TOLERANCE)
    for own, other in zip(ours[1:], theirs[1:], strict=True):
        if not hasattr(other, "distance"):
            assert own == other
            continue
        assert (own.names, own.distance) == (other.names, ours[0])
        points = [[data.point(name) for name in own.names] for data in (own, other)]
        assert np.linalg.norm(np.subtract(*points[0])) == pytest.approx(own.distance, abs=1e-5)
        np.testing.assert_allclose(*points, 0, 0.02)


def test_it_has_every_method_with_the_same_arguments():
    def arguments(method):
        return [(p.name, p.default, p.kind) for p in inspect.signature(method).parameters.values()]

    for name, method in vars(Theirs).items():
        if not name.startswith("_"):
            assert arguments(getattr(CollisionManager, name)) == arguments(method), name


@each_mix
def test_single(meshes):
    rng = np.random.default_rng(0)
    ours, theirs = scattered(meshes, rng, 6)
    hits = 0
    for mesh, flags in itertools.product(meshes * (12 // len(meshes)), FLAGS):
        call = (mesh, random_transform(rng, 2), *flags)
        assert_same_collisions(ours.in_collision_single(*call), theirs.in_collision_single(*call))
        assert_same_distances(ours.min_distance_single(*call), theirs.min_distance_single(*call))
        hits += ours.in_collision_single(*call[:2])
    assert 5 < hits < 43


@each_mix
def test_internal_as_objects_move(meshes):
    rng = np.random.default_rng(1)
    managers, hits = scattered(meshes, rng, 5), 0
    for step, flags in enumerate(FLAGS * 10):
        name, transform = f"part {step % 5 + 1}", random_transform(rng, 2)
        for manager in managers:
            manager.set_transform(name, transform)
        assert_same_collisions(*(m.in_collision_internal(*flags) for m in managers))
        for chosen in [None, name]:
            assert_same_distances(*(m.min_distance_internal(chosen, *flags) for m in managers))
        hits += managers[0].in_collision_internal()
    assert 3 < hits < 37


@each_mix
@pytest.mark.parametrize("counts", [(2, 4), (4, 2)])
def test_other(meshes, counts):
    rng = np.random.default_rng(2)
    for flags in FLAGS * 5:
        first, second = scattered(meshes, rng, counts[0], "z"), scattered(meshes, rng, counts[1])
        pairs = list(zip(first, second, strict=True))
        assert_same_collisions(*(a.in_collision_other(b, *flags) for a, b in pairs))
        assert_same_distances(*(a.min_distance_other(b, *flags) for a, b in pairs))


def test_convex_meshes_are_solid_and_others_are_surfaces():
    speck = BOX.copy().apply_scale(0.05)
    for outer, expected in [(BOX, True), (RING, False)]:
        place = moved(0.3 if expected else 0.6, 0, 0)
        for manager in both([("outer", outer)]):
            assert manager.in_collision_single(speck, place) is expected
            manager.add_object("speck", speck, place)
            assert manager.in_collision_internal() is expected


def test_convex_meshes_have_a_depth_and_a_normal():
    place = moved(0.9, 0.03, 0.05)
    others = both([("b", BOX, place), ("far", BOX, moved(9, 0, 0))])
    for manager, other in zip(both([("a", BOX)]), others, strict=True):
        assert manager.min_distance_single(BOX, place) == pytest.approx(-0.1, abs=1e-6)
        for (_, (contact,)), sign in [
            (manager.in_collision_single(BOX, place, return_data=True), 1),
            (manager.in_collision_other(other, return_data=True), 1),
            (other.in_collision_other(manager, return_data=True), -1),
        ]:
            assert contact.depth == pytest.approx(0.1, abs=1e-6)
            np.testing.assert_allclose(contact.normal, [sign, 0, 0], 0, 1e-6)
            assert 0.399 < contact.point[0] < 0.501


def test_two_concave_meshes_have_a_point_a_depth_and_a_normal():
    manager, place = both([("ring", RING)])[0], moved(0.9, 0.03, 0.05)
    contact = manager.in_collision_single(RING, place, return_data=True)[1][0]
    face = RING.triangles[[contact.index("ring")]]
    nearest = trimesh.triangles.closest_point(face, [contact.point])[0]
    np.testing.assert_allclose(nearest, contact.point, 0, 1e-5)
    manager, sunk = both([("tube", TUBE)])[0], moved(0.1, 0, 0.95)
    assert manager.min_distance_single(TUBE, sunk) == pytest.approx(-0.05, abs=1e-6)
    for contact in manager.in_collision_single(TUBE, sunk, return_data=True)[1]:
        assert contact.depth == pytest.approx(0.05, abs=1e-6)
        np.testing.assert_allclose(contact.normal, [0, 0, 1], 0, 1e-6)


def test_empty_managers_and_unknown_names():
    for manager in both([("gone", BOX)]):
        manager.remove_object("gone")
        nothing = sys.float_info.max
        assert manager.in_collision_single(BOX, None, True, True) == (False, set(), [])
        assert manager.in_collision_internal(True, True) == (False, set(), [])
        assert manager.min_distance_single(BOX, return_name=True) == (nothing, None)
        assert manager.min_distance_internal() == nothing
        assert manager.min_distance_other(type(manager)(), True) == (nothing, (None, None))
        for call in [
            lambda m: m.remove_object("gone"),
            lambda m: m.set_transform("gone", np.eye(4)),
            lambda m: m.min_distance_internal("gone"),
        ]:
            with pytest.raises(ValueError, match="gone not in collision manager"):
                call(manager)
        with pytest.raises(ValueError, match="transform"):
            manager.add_object("flat", BOX, np.eye(3))


def test_a_mesh_is_copied_when_it_is_added_and_a_name_is_replaced():
    manager, ring = CollisionManager(), RING.copy()
    manager.add_object(("any", "name"), ring)
    ring.apply_translation([0, 0, 3])
    assert manager.min_distance_single(ring) == pytest.approx(3 - RING.extents[2])
    manager.add_object(("any", "name"), BOX, moved(0, 0, 9))
    assert manager.min_distance_single(BOX, None, True) == (8, ("any", "name"))


@pytest.mark.parametrize("mesh", [BOX, TUBE], ids=["convex", "concave"])
def test_a_transform_may_scale_and_mirror(mesh):
    manager, stretch = CollisionManager(), np.diag([1, 1, -4, 1])
    manager.add_object("tall", mesh, stretch)
    assert manager.min_distance_single(mesh, moved(0, 0, 5) @ stretch) == pytest.approx(1)
    manager.set_transform("tall", np.eye(4))
    assert manager.min_distance_single(mesh, moved(0, 0, 5)) == pytest.approx(4)


def test_bad_arguments_change_nothing():
    manager = CollisionManager(limit=3)
    manager.add_object("ring", RING)
    with pytest.raises(ValueError, match="must be finite"):
        manager.add_object("ring", BOX, moved(np.nan, 0, 0))
    with pytest.raises(TypeError, match="lanecast's"):
        manager.in_collision_other(Theirs())
    with pytest.raises(ValueError, match="limit"):
        manager.in_collision_single(RING, return_data=True)
    assert manager.in_collision_single(RING)
    # Names need no contacts, so the limit does not stop them.
    assert manager.in_collision_single(RING, return_names=True) == (True, {"ring"})


def test_it_needs_no_fcl():
    code = """
import sys; sys.modules["fcl"] = None
import trimesh, lanecast.trimesh
manager = lanecast.trimesh.CollisionManager()
manager.add_object("box", trimesh.primitives.Box())
assert manager.in_collision_single(trimesh.primitives.Sphere())
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_write_that_trimeshs_hash_misses_is_seen():
    ball, manager = trimesh.creation.icosphere(1), CollisionManager()
    manager.add_object("speck", trimesh.creation.box([0.1] * 3))
    vertices = np.array(ball.vertices) + [3, 0, 0]
    mesh = trimesh.Trimesh(vertices, ball.faces, process=False)
    assert not manager.in_collision_single(mesh)
    vertices[:, 0] -= 3
    assert manager.in_collision_single(mesh)
    # With a dent it is no longer convex, and so is only a surface.
    vertices[0] *= 0.7
    assert not manager.in_collision_single(mesh)


def test_a_transform_may_lack_its_last_row():
    manager, cube = CollisionManager(), trimesh.creation.box()
    manager.add_object("cube", cube, moved(-1, 0, 0)[:3])
    assert manager.min_distance_single(cube, moved(2, 0, 0)[:3]) == pytest.approx(2)


@pytest.mark.parametrize("spread", [4, 60])
def test_many_objects_agree_as_they_move_come_and_go(spread):
    rng = np.random.default_rng(3)
    meshes = [RING, BOX]
    managers, others = (
        both([(f"{side} {i}", meshes[i % 2], random_transform(rng, spread)) for i in range(150)])
        for side in "ab"
    )
    for step in range(6):
        assert_same_collisions(*(m.in_collision_internal(step % 2 == 1) for m in managers))
        for i in rng.permutation(150)[: [1, 3, 140][step % 3]]:
            transform = random_transform(rng, spread)
            for manager in managers:
                if i % 3 == 0:
                    manager.remove_object(f"a {i}")
                    manager.add_object(f"a {i}", meshes[step % 2], transform)
                manager.set_transform(f"a {i}", transform)
    pairs = list(zip(managers, others, strict=True))
    assert_same_distances(*(m.min_distance_internal(return_names=True) for m in managers))
    assert_same_collisions(*(a.in_collision_other(b, True) for a, b in pairs))
    assert_same_distances(*(a.min_distance_other(b, True) for a, b in pairs))


@pytest.mark.parametrize("meshes", [CONVEX, CONCAVE], ids=["convex", "concave"])
def test_the_distance_in_a_collision_is_the_deepest_contact(meshes):
    rng = np.random.default_rng(4)
    manager = scattered(meshes, rng, 30)[0]
    for mesh in meshes * 6:
        transform = random_transform(rng, 1)
        contacts = manager.in_collision_single(mesh, transform, return_data=True)[1]
        depth = max(contact.depth for contact in contacts)
        assert manager.min_distance_single(mesh, transform) == pytest.approx(-depth, abs=1e-6)


def test_a_convex_mesh_sinks_as_far_as_into_its_deepest_face():
    rng, ring = np.random.default_rng(5), both([("ring", RING)])[0]
    faces = CollisionManager()
    for index in range(len(RING.faces)):
        faces.add_object(index, RING.submesh([[index]])[0])
    for _ in range(10):
        call = BALL, random_transform(rng, 0.4)
        depth = max(contact.depth for contact in faces.in_collision_single(*call, False, True)[1])
        assert ring.min_distance_single(*call) == pytest.approx(-depth, abs=1e-6)


def test_objects_far_from_zero_and_from_each_other_stay_sharp():
    manager = CollisionManager()
    for name, x in enumerate([0, 4e6, 4e6 + 1.001]):
        manager.add_object(name, BOX, moved(x, 0, 0))
    assert manager.min_distance_internal(None, True) == (pytest.approx(0.001, abs=1e-6), (1, 2))


def test_it_pickles_with_its_meshes_as_they_were_added():
    manager = CollisionManager(limit=5)
    manager.add_object("gone", BOX)
    manager.add_object("tall", TUBE, np.diag([1, 1, 4, 1]))
    manager.remove_object("gone")
    copy = pickle.loads(pickle.dumps(manager))
    assert copy.min_distance_single(TUBE, moved(0, 0, 5), True) == (2.5, "tall")
    copy.set_transform("tall", np.eye(4))
    assert copy.min_distance_single(TUBE, moved(0, 0, 5)) == 4


def test_a_pickle_of_release_0_1_1_opens():
    manager = pickle.loads(Path(__file__).with_name("manager_v2.pickle").read_bytes())
    # It has a unit cube that is stretched four times in z, and another at x = 3.
    for copy in [manager, pickle.loads(pickle.dumps(manager))]:
        assert copy.min_distance_internal(None, True) == (2, ("beside", "tall"))
        assert copy.min_distance_single(BOX, moved(0, 0, 5), True) == (2.5, "tall")
        copy.set_transform("tall", np.eye(4))
        assert copy.min_distance_single(BOX, moved(0, 0, 5)) == 4
