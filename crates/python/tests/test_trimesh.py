"""lanecast.trimesh, against trimesh's own intersectors."""

import copy
import inspect
import pickle
import subprocess
import sys

import numpy as np
import pytest

from lanecast.trimesh import RayMeshIntersector

trimesh = pytest.importorskip("trimesh")

UP = [[0.1, 0.2, -5]], [[0, 0, 1]]


def ours(mesh):
    mesh.ray = RayMeshIntersector(mesh)
    return mesh


def make_rays():
    rng = np.random.default_rng(3)
    origins = rng.uniform(-2, 2, (200, 3))
    return origins, (rng.uniform(-1, 1, (200, 3)) - origins) * rng.uniform(0.1, 10, (200, 1))


def in_order(locations, rays, faces):
    order = np.lexsort((faces, rays))
    return locations[order], rays[order], faces[order]


@pytest.fixture
def ring():
    return ours(trimesh.creation.torus(1.0, 0.4, major_sections=16, minor_sections=8))


@pytest.fixture(params=[("ray_triangle", "rtree"), ("ray_pyembree", "embreex")], ids=lambda p: p[0])
def peer(request):
    module, needed = request.param
    pytest.importorskip(needed)
    return getattr(trimesh.ray, module).RayMeshIntersector


@pytest.mark.parametrize("multiple_hits", [True, False])
def test_locations_and_ids_equal_trimeshs(ring, peer, multiple_hits):
    rays = make_rays()
    found = in_order(*ring.ray.intersects_location(*rays, multiple_hits=multiple_hits))
    expected = in_order(*peer(ring).intersects_location(*rays, multiple_hits=multiple_hits))
    assert len(expected[0]) > 50
    for a, b in zip(found, expected, strict=True):
        assert a.dtype == b.dtype
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-10)
    pairs = [
        sorted(zip(*ray.intersects_id(*rays, multiple_hits=multiple_hits), strict=True))
        for ray in (ring.ray, peer(ring))
    ]
    assert pairs[0] == pairs[1]


def test_first_and_any_equal_trimeshs(ring, peer):
    rays = make_rays()
    first = ring.ray.intersects_first(*rays)
    assert first.min() == -1 < first.max()
    np.testing.assert_array_equal(first, peer(ring).intersects_first(*rays))
    np.testing.assert_array_equal(ring.ray.intersects_any(*rays), peer(ring).intersects_any(*rays))


def test_contains_goes_by_parity_as_in_trimesh(peer):
    shells = [trimesh.creation.icosphere(1, radius) for radius in (1.0, 2.0)]
    mesh, points = ours(trimesh.util.concatenate(shells)), make_rays()[0]
    inside = mesh.contains([[0, 0, 0], [1.5, 0, 0], [3, 0, 0]])
    assert inside.tolist() == [False, True, False]
    np.testing.assert_array_equal(mesh.contains(points), peer(mesh).contains_points(points))


def test_survey_coordinates_keep_their_digits(ring):
    (origins, directions), offset = make_rays(), np.array([5e5, 4e6, 100])
    near = ring.ray.intersects_location(origins, directions)
    ring.apply_translation(offset)
    far = ring.ray.intersects_location(origins + offset, directions)
    np.testing.assert_array_equal(far[2], near[2])
    np.testing.assert_allclose(far[0] - offset, near[0], rtol=0, atol=1e-6)


def test_queries_follow_changes_to_the_mesh():
    box = ours(trimesh.creation.box())

    def heights():
        return box.ray.intersects_location(*UP)[0][:, 2].tolist()

    assert heights() == [-0.5, 0.5]
    box.apply_scale(2)
    assert heights() == [-1, 1]
    box.vertices[:, 2] += 1
    assert heights() == [0, 2]
    box.update_faces(box.face_normals[:, 2] > 0)
    assert heights() == [2]


def test_max_hits_keeps_each_rays_nearest(ring):
    origins, directions = [[-3, 0.01, 0.02], [3, 0.01, 0.02]], [[1, 0, 0], [-1, 0, 0]]
    faces, _ = ring.ray.intersects_id(origins, directions)
    kept, rays = ring.ray.intersects_id(origins, directions, max_hits=3)
    assert rays.tolist() == [0, 0, 0, 1, 1, 1]
    assert kept.tolist() == faces.reshape(2, 4)[:, :3].ravel().tolist()


def test_no_hits_give_empty_arrays(ring):
    nothing = np.empty((0, 3))
    for mesh, rays in [(ring, UP), (ring, (nothing, nothing)), (ours(trimesh.Trimesh()), UP)]:
        assert [a.shape for a in mesh.ray.intersects_location(*rays)] == [(0, 3), (0,), (0,)]
    assert ring.contains(nothing).shape == (0,)


def test_wrong_shapes_are_named(ring):
    with pytest.raises(ValueError, match=r"ray_origins must have the shape \(n, 3\)"):
        ring.ray.intersects_any(np.ones((4, 2)), np.ones((4, 3)))
    with pytest.raises(ValueError, match="do not broadcast"):
        ring.ray.intersects_any(np.ones((4, 3)), np.ones((5, 3)))


def test_copies_and_pickles_give_the_same_faces(ring):
    expected = ring.ray.intersects_first(*make_rays())
    for ray in (pickle.loads(pickle.dumps(ring)).ray, copy.deepcopy(ring.ray)):
        np.testing.assert_array_equal(ray.intersects_first(*make_rays()), expected)


def test_import_needs_no_trimesh():
    code = "import sys; sys.modules['trimesh'] = None; import lanecast.trimesh"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 2, 0], [2, 1, 0]])
@pytest.mark.parametrize("welded", [True, False])
def test_a_repeated_face_is_crossed_once(order, welded):
    box = trimesh.creation.box()
    faces = np.stack([box.faces, box.faces[:, order] + (0 if welded else 8)], 1).reshape(-1, 3)
    mesh = ours(trimesh.Trimesh(np.tile(box.vertices, (2, 1)), faces, process=False))
    once = ours(box).ray.intersects_id(*UP)[0]
    assert mesh.ray.intersects_id(*UP)[0].tolist() == (2 * once).tolist()
    assert mesh.ray.intersects_first(UP[0], [[0, 0, 1], [0, 0, -1]]).tolist() == [2 * once[0], -1]
    assert mesh.contains([[0.1, 0.2, 0], [0.1, 0.2, 0.6]]).tolist() == [True, False]


def test_bodies_that_share_a_wall_both_have_an_inside():
    box = trimesh.creation.box()
    mirrored = box.vertices * [1, 1, -1] + [0, 0, 1]
    faces = np.r_[box.faces, box.faces[:, ::-1] + 8]
    mesh = ours(trimesh.Trimesh(np.r_[box.vertices, mirrored], faces, process=False))
    assert mesh.ray.intersects_location(*UP)[0][:, 2].tolist() == [-0.5, 0.5, 1.5]
    assert mesh.contains([[0, 0, 0.4], [0, 0, 0.6], [0, 0, 2]]).tolist() == [True, True, False]


def test_every_keyword_of_trimeshs_back_ends_is_taken(ring, peer):
    names = ["__init__", "contains_points", *(n for n in dir(peer) if n.startswith("intersects_"))]
    for name in names:
        theirs = set(inspect.signature(getattr(peer, name)).parameters) - {"args"}
        assert theirs <= set(inspect.signature(getattr(RayMeshIntersector, name)).parameters)
    first = RayMeshIntersector(mesh=ring).intersects_first(*make_rays(), max_hits=5)
    np.testing.assert_array_equal(first, ring.ray.intersects_first(*make_rays()))


def test_a_write_that_trimeshs_hash_misses_is_seen():
    box = trimesh.creation.box()
    vertices = np.array(box.vertices)
    mesh = ours(trimesh.Trimesh(vertices, box.faces, process=False))
    assert mesh.ray.intersects_any(*UP).all()
    vertices[:, 0] += 3
    assert not mesh.ray.intersects_any(*UP).any()


@pytest.mark.parametrize("query", ["location", "id", "first", "any"])
def test_a_misspelt_keyword_is_named(ring, query):
    with pytest.raises(TypeError, match="'multiple_hit'"):
        getattr(ring.ray, f"intersects_{query}")(*UP, multiple_hit=False)
