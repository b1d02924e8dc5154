"""Terrain, stored scenes and occlusion culling."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import CUBE_FACES, CUBE_VERTICES, assert_same

import lanecast

FAR = np.array([500_000.125, 5_000_000.25, 0])
HEIGHTS = np.random.default_rng(1).random((21, 34), np.float32)


def terrain(heights=HEIGHTS, spacing=(0.5, 2), position=(0, 0, 0)):
    scene = lanecast.Scene()
    scene.add_instance(lanecast.Geometry.height_field(heights, spacing), position)
    return scene


def rays_over_terrain():
    rng = np.random.default_rng(2)
    rays = rng.uniform([0, 0, -1, -1, -1, -1], [16.5, 40, 2, 1, 1, 1], (2000, 6))
    rays[:1000, 3:5] = 0
    return rays.astype(np.float32)


def test_terrain_answers_as_its_mesh_in_any_layout():
    i, j = np.indices(HEIGHTS.shape)
    vertices = np.stack([0.5 * j, 2 * i, HEIGHTS], -1).reshape(-1, 3).astype(np.float32)
    first = (34 * i + j)[:-1, :-1].reshape(-1, 1)
    mesh = lanecast.Scene()
    mesh.add_triangles(vertices, (first + [0, 1, 35, 0, 35, 34]).reshape(-1, 3))
    rays = rays_over_terrain()
    expected = mesh.cast_rays(rays)
    assert np.isfinite(expected["t_hit"]).sum() > 500
    for heights in [HEIGHTS, np.asfortranarray(HEIGHTS), HEIGHTS.astype(">f8"), HEIGHTS.tolist()]:
        assert_same(terrain(heights).cast_rays(rays), expected)
    assert_same(pickle.loads(pickle.dumps(terrain())).cast_rays(rays), expected)


def test_nan_and_masked_samples_are_holes():
    heights = np.array([[1, 1, -9999], [1, 1, 1]], np.int16)
    down = [[0.5, 0.25, 5, 0, 0, -1], [1.75, 0.25, 5, 0, 0, -1], [1.25, 0.75, 5, 0, 0, -1]]
    for holed in [np.ma.masked_equal(heights, -9999), np.where(heights < 0, np.nan, heights)]:
        field = pickle.loads(pickle.dumps(lanecast.Geometry.height_field(holed, 1)))
        scene = lanecast.Scene()
        scene.add_instance(field, [0, 0, 0])
        hits = scene.cast_rays(down)
        assert_array_equal(hits["t_hit"], [4, np.inf, 4])
        assert_array_equal(hits["primitive_ids"][[0, 2]], [0, 3])


def test_terrain_keeps_its_precision_on_a_survey_site():
    scene = terrain([[8000.001, 8000.002], [8000.001, 8000.002]], 0.01, FAR)
    depth = scene.cast_rays([*FAR + [0.005, 0.005, 8001], 0, 0, -1])["t_hit"]
    assert_allclose(depth, 0.9985, atol=1.3e-4)


@pytest.mark.parametrize(
    ("heights", "spacing", "words"),
    [
        ([1, 2, 3, 4], 1, "rows, columns"),
        ([[1, 2, 3]], 1, "no cells"),
        (np.zeros((3, 0)), 1, "no cells"),
        ([[0, 0], [np.inf, 0]], 1, r"\[1, 0\]"),
        (HEIGHTS, (1, -1), "spacing"),
        (HEIGHTS, (1, 1, 1), "spacing"),
    ],
)
def test_a_bad_grid_is_refused(heights, spacing, words):
    with pytest.raises(ValueError, match=words):
        lanecast.Geometry.height_field(heights, spacing)


def test_a_saved_scene_opens_with_its_ids_and_can_change(tmp_path):
    scene, path = terrain(position=FAR), tmp_path / "site é.lanecast"
    scene.remove(scene.add_spheres([*FAR, 1]))
    cube = scene.add_triangles(CUBE_VERTICES * 3 + FAR, CUBE_FACES)
    scene.set_mask(scene.add_instance(cube, [5, 5, 0]), 2)
    scene.save(path)
    opened, rays = lanecast.load(path), rays_over_terrain() + [*FAR, 0, 0, 0]
    assert_array_equal(opened.geometry_ids, [0, 2, 3])
    for next_id in [4, 5]:
        assert_same(opened.cast_rays(rays, mask=1), scene.cast_rays(rays, mask=1))
        assert opened.add_spheres([*FAR + 5, 4]) == scene.add_spheres([*FAR + 5, 4]) == next_id
    assert [each.name for each in tmp_path.iterdir()] == [path.name]


def test_a_damaged_file_is_refused(tmp_path):
    path, rng = tmp_path / "site.lanecast", np.random.default_rng(3)
    scene = terrain()
    scene.add_triangles(CUBE_VERTICES, CUBE_FACES)
    scene.save(path)
    whole = path.read_bytes()
    for place in rng.integers(len(whole), size=50):
        flipped = whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :]
        for damaged in [whole[:place], flipped]:
            path.write_bytes(damaged)
            with pytest.raises(ValueError, match="site.lanecast"):
                lanecast.load(path)
    with pytest.raises(FileNotFoundError):
        scene.save(tmp_path / "missing" / "site.lanecast")


def street(offset):
    """A wall, a ball behind it and a ball beside it, and a camera's pose."""
    scene, camera = lanecast.Scene(), lanecast.Camera.pinhole(90, 640, 480)
    scene.set_mask(scene.add_boxes([*offset + [-4, -4, -6], *offset + [4, 4, -5]]), 2)
    scene.add_spheres([*offset + [0, 0, -20], 1])
    scene.add_spheres([*offset + [22, 0, -20], 1])
    return scene, camera, camera.look_at(offset, offset + [0, 0, -1])


@pytest.mark.parametrize("offset", [np.zeros(3), FAR])
def test_what_is_hidden_or_small_is_dropped(offset):
    scene, camera, pose = street(offset)

    def ids(**options):
        return scene.visible_objects(camera, pose, **options)["geometry_ids"].tolist()

    assert ids() == [0, 2]
    assert ids(occluders=1) == [0, 1, 2]
    assert ids(min_pixels=100) == [0]
    assert ids(mask=1) == ids(ignore=0) == [1, 2]
    assert_allclose(scene.visible_objects(camera, pose)["pixels"][0], 384, rtol=1e-5)
    centers = offset + [[0, 0, -9], [0, 0, -3], [0, 0, 9]]
    for volumes in [np.c_[centers, [1, 1, 1]], np.c_[centers - 1, centers + 1]]:
        assert scene.visible_volumes(camera, pose, volumes)["indices"].tolist() == [1]
    assert not scene.visible_volumes(camera, pose, np.empty((0, 6)))["indices"].size


def test_each_object_in_an_image_is_kept():
    rng, scene = np.random.default_rng(4), lanecast.Scene()
    cube = lanecast.Geometry.triangles(CUBE_VERTICES, CUBE_FACES)
    scene.add_instances(cube, rng.uniform(-12, 12, (5000, 3)))
    for camera in [
        lanecast.Camera.pinhole(70, 300, 200),
        lanecast.Camera.orthographic(20, 300, 200),
    ]:
        pose = camera.look_at([14, 3, 2], [0, 0, 0])
        image = scene.scan(camera, pose)["geometry_ids"]
        kept = scene.visible_objects(camera, pose)["geometry_ids"]
        assert np.isin(image[image < 5000], kept).all()
        assert len(kept) < 2500


def test_bad_arguments_of_culling_are_refused():
    scene, camera, pose = street(np.zeros(3))
    with pytest.raises(TypeError, match="Camera"):
        scene.visible_objects(lanecast.Lidar([0], 8), pose)
    for arguments in [([pose, pose],), (pose, None, -1), (pose, None, np.nan)]:
        with pytest.raises(ValueError):
            scene.visible_objects(camera, *arguments)
    with pytest.raises(ValueError, match="box 0"):
        scene.visible_volumes(camera, pose, [[1, 1, 1, 0, 0, 0]])


def test_saving_replaces_only_a_stored_scene(tmp_path):
    path, text = tmp_path / "part.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    path.write_text(text)
    scene = lanecast.load(path)
    with pytest.raises(ValueError, match="part.obj.*not a stored scene"):
        scene.save(path)
    assert path.read_text() == text
    for _ in range(2):
        scene.save(tmp_path / "part.bin")
    assert lanecast.load(tmp_path / "part.bin").geometry_ids == [0]
