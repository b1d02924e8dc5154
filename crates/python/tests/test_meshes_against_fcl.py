"""Meshes against meshes at random poses, beside FCL."""

import itertools

import numpy as np
import pytest
import trimesh
from shapes import unit

import lanecast

fcl = pytest.importorskip("fcl")

MESHES = [
    trimesh.creation.torus(0.6, 0.2, 14, 8),
    trimesh.creation.annulus(0.3, 0.5, 1.2, sections=12),
    trimesh.creation.box([1.6, 0.1, 0.7]),
]
OURS = [lanecast.Geometry.triangles(mesh.vertices, mesh.faces) for mesh in MESHES]
THEIRS = [trimesh.collision.mesh_to_BVH(mesh) for mesh in MESHES]


def random_poses(spread, *shape):
    rng = np.random.default_rng(5)
    return np.concatenate(
        [rng.normal(0, spread, (*shape, 3)), unit(rng.normal(size=(*shape, 4)))], -1
    )


def placed(kind, pose):
    quaternion = np.roll(pose[3:], 1) / np.linalg.norm(pose[3:])
    return fcl.CollisionObject(THEIRS[kind], fcl.Transform(quaternion, pose[:3]))


def distance(a, b):
    return 0 if fcl.collide(a, b) else fcl.distance(a, b)


def touching_faces(a, b):
    result = fcl.CollisionResult()
    fcl.collide(a, b, fcl.CollisionRequest(num_max_contacts=10_000), result)
    return {(contact.b1, contact.b2) for contact in result.contacts}


@pytest.mark.parametrize(("still", "body"), list(itertools.product(range(3), repeat=2)))
def test_collisions_clearances_and_contacts(still, body):
    scene, poses = lanecast.Scene(), random_poses(0.6, 101)
    scene.add_instance(OURS[still], poses[0])
    fixed, poses = placed(still, poses[0]), poses[1:]
    gaps = np.array([distance(fixed, placed(body, pose)) for pose in poses])
    assert 5 < (gaps == 0).sum() < 95
    for margin in [0, 0.2]:
        assert (scene.test_collisions(OURS[body], poses, margin) == (gaps <= margin)).all()
    found = scene.compute_clearance(OURS[body], poses)
    np.testing.assert_allclose(found["distances"], gaps, 0, 1e-5)
    contacts = scene.list_contacts(OURS[body], poses)
    faces = np.column_stack([contacts["primitive_ids"], contacts["body_primitive_ids"]])
    for pose, own in zip(poses, np.split(faces, contacts["pose_splits"][1:-1]), strict=True):
        assert set(map(tuple, own.tolist())) == touching_faces(fixed, placed(body, pose))


def test_an_assembly_against_itself_and_a_scene():
    pairs, poses = [[0, 1], [0, 2]], random_poses(1, 100, 3)
    arm, scene = lanecast.Assembly(OURS, pairs), lanecast.Scene()
    scene.add_instance(OURS[0], [0, 0, 0])
    fixed = fcl.CollisionObject(THEIRS[0])
    parts = [list(itertools.starmap(placed, enumerate(own))) for own in poses]
    within = np.array([min(distance(own[a], own[b]) for a, b in pairs) for own in parts])
    beside = np.array([min(distance(fixed, part) for part in own) for own in parts])
    np.testing.assert_allclose(arm.compute_clearance(poses)["distances"], within, 0, 1e-5)
    np.testing.assert_allclose(scene.compute_clearance(arm, poses)["distances"], beside, 0, 1e-5)
    assert (arm.test_collisions(poses) == (within == 0)).all()
    assert (scene.test_collisions(arm, poses) == (np.minimum(within, beside) == 0)).all()


@pytest.mark.parametrize("margin", [0, 0.3])
def test_clashes(margin):
    scene, parts = lanecast.Scene(), []
    for index, pose in enumerate(random_poses(1.5, 40)):
        scene.add_instance(OURS[index % 3], pose)
        parts.append(placed(index % 3, pose))
    gaps = {(a, b): distance(parts[a], parts[b]) for a, b in itertools.combinations(range(40), 2)}
    expected, found = (
        {k: gap for k, gap in gaps.items() if gap <= margin},
        scene.list_clashes(margin),
    )
    assert len(expected) > 10 and list(map(tuple, found["pairs"].tolist())) == list(expected)
    np.testing.assert_allclose(found["distances"], list(expected.values()), 0, 1e-5)


def test_self_intersections_of_two_meshes_in_one():
    pose = np.array([0.31, 0.17, 0.09, 0, 0, 0, 1])
    both = MESHES[0] + MESHES[1].copy().apply_translation(pose[:3])
    expected = touching_faces(fcl.CollisionObject(THEIRS[0]), placed(1, pose))
    found = lanecast.Geometry.triangles(both.vertices, both.faces).self_intersections()
    assert len(found) > 10
    assert found.tolist() == sorted([a, b + len(MESHES[0].faces)] for a, b in expected)
