import doctest

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from shapes import CUBE_FACES, CUBE_VERTICES, MISS, UP, assert_same, cube, moved, random_rays

import lanecast
from lanecast import INVALID_ID

INF = np.inf


def test_the_docstring_example_runs():
    text, names = lanecast.Scene.__doc__, {"Scene": lanecast.Scene}
    example = doctest.DocTestParser().get_doctest(text, names, "Scene", None, 0)
    assert tuple(doctest.DocTestRunner().run(example)) == (0, 3)


def test_closest_hits_follow_open3d_conventions():
    hits = cube().cast_rays([UP, MISS])
    assert hits["t_hit"].tolist() == [2, INF]
    assert hits["geometry_ids"].tolist() == [0, INVALID_ID]
    assert hits["primitive_ids"].tolist() == [8, INVALID_ID]
    assert hits["primitive_normals"][0].tolist() == [0, 0, -1]
    (u, v), corners = hits["primitive_uvs"][0], CUBE_VERTICES[CUBE_FACES[8]]
    assert_allclose([1 - u - v, u, v] @ corners, [0.25, 0.5, 0])


@pytest.mark.parametrize("name", ["t_hit", "primitive_ids", "primitive_uvs", "primitive_normals"])
def test_one_output_equals_its_column_of_all(name):
    scene, rays = cube(), random_rays(100)
    assert_same(scene.cast_rays(rays, outputs=name), {name: scene.cast_rays(rays)[name]})


def test_hits_are_tested_counted_and_listed():
    scene, rays = cube(), [UP, MISS, [0.5, 0.5, 0.5, 0, 0, 2]]
    assert scene.test_occlusions(rays).tolist() == [True, False, True]
    assert scene.count_intersections(rays).tolist() == [2, 0, 1]
    listed = scene.list_intersections(rays)
    assert listed["ray_splits"].tolist() == [0, 2, 2, 3]
    assert listed["ray_ids"].tolist() == [0, 0, 2]
    assert listed["t_hit"].tolist() == [2, 3, 0.25]


def test_ranges_and_masks_are_shared_or_per_ray():
    scene = cube()
    scene.set_mask(0, 0b10)

    def t(rays, **options):
        return scene.cast_rays(rays, **options)["t_hit"].tolist()

    assert t([UP, UP], tnear=2.5) == [3, 3]
    assert t([UP, UP], tnear=[0, 2.5], tfar=[1, 9]) == [INF, 3]
    assert t([[*UP, 0, 1], [*UP, 2.5, 9]]) == [INF, 3]
    assert t([[*UP, 0, 1], [*UP, 2.5, 9]], tfar=9) == [2, 3]
    assert t([UP, UP], mask=1) == [INF, INF]
    assert t(UP, mask=[1, 2]) == [INF, 2]


def test_a_batch_cut_into_calls_equals_its_pieces():
    scene, rays = cube(), random_rays(140_000)
    masks = np.arange(len(rays)) % 3
    whole = scene.cast_rays(origins=rays[:, :3], directions=rays[:, 3:], mask=masks)
    tail = scene.cast_rays(rays[-999:], mask=masks[-999:])
    assert_same({name: array[-999:] for name, array in whole.items()}, tail)
    counts = np.diff(scene.list_intersections(rays, mask=masks)["ray_splits"])
    assert np.array_equal(counts > 0, np.isfinite(whole["t_hit"]))


def test_every_kind_of_primitive_is_hit():
    scene = lanecast.Scene()
    scene.add_planes([0, 0, 1, -9])
    scene.add_boxes([[0, 0, 4, 1, 1, 5]])
    scene.add_spheres([[0.25, 0.5, 1, 1]])
    for geometry_id, t in [(2, 2), (1, 6), (0, 11)]:
        hit = scene.cast_rays(UP)
        assert (hit["geometry_ids"], hit["t_hit"]) == (geometry_id, t)
        scene.remove(geometry_id)
    assert scene.cast_rays(UP)["t_hit"] == INF
    assert scene.bounds is None


def test_each_change_is_seen_by_the_next_query():
    scene = cube()
    twin = scene.add_instance(0, moved(0, 0, 4))
    assert scene.list_intersections(UP)["t_hit"].tolist() == [2, 3, 6, 7]
    scene.set_transform(twin, moved(0, 0, 8))
    scene.set_vertices(0, CUBE_VERTICES * 2)
    assert scene.list_intersections(UP)["t_hit"].tolist() == [2, 4, 10, 11]
    scene.remove(0)
    assert scene.bounds.tolist() == [[0, 0, 8], [1, 1, 9]]
    assert scene.add_spheres([0, 0, 0, 1]) == 2
    assert scene.geometry_ids == [1, 2]


def test_back_ends_qualities_and_signed_zeros_change_no_bit():
    rays, other = random_rays(500), cube(backend="scalar", quality="fast")
    other.set_transform(0, np.where(np.eye(4), 1.0, -0.0))
    assert other.backend == "scalar"
    assert_same(other.cast_rays(rays), cube().cast_rays(rays))


def test_distances_are_negative_inside():
    scene, points = cube(), [[0.5, 0.5, 0.25], [0.25, 0.5, 3]]
    assert scene.compute_distance(points).tolist() == [0.25, 2]
    assert scene.compute_signed_distance(points).tolist() == [-0.25, 2]
    assert scene.compute_occupancy(points).tolist() == [1, 0]
    closest = scene.compute_closest_points(points)
    assert closest["points"].tolist() == [[0.5, 0.5, 0], [0.25, 0.5, 1]]
    assert closest["primitive_normals"].tolist() == [[0, 0, -1], [0, 0, 1]]


def test_visibility_sums_the_unblocked_directions():
    scene, top, views = cube(), [0.25, 0.5, 1], [[0, 0, 1], [0, 0, -1], [0.6, 0, 0.8]]
    assert scene.visibility([top, [0.5] * 3, [9] * 3], views).tolist() == [2, 0, 3]
    assert scene.visibility(top, views, weights=[1, 2, 4]) == 5
    assert scene.visibility([9] * 3, views, normals=[0, 0, -1]) == 1
    assert_allclose(scene.visibility(top, views, normals=[0, 0, 1], by_cosine=True), 1.8, 1e-6)


def test_a_spawned_ray_leaves_its_surface():
    scene, ray = cube(), [0.25, 0.5, 0, 0, 0, 1]
    assert scene.cast_rays(ray, tnear=scene.spawn_tnear(ray[:3], ray[3:]))["t_hit"] == 1


def test_a_camera_sees_a_facing_wall_at_one_depth():
    scene, camera = cube(), lanecast.Camera.pinhole(10, 4, 3)
    poses = [lanecast.look_at(eye, [0.5] * 3) for eye in ([0.5, 0.5, 3], [-3, 0.5, 0.5])]
    frames = scene.scan(camera, poses)
    assert_allclose(frames["z_depth"], [np.full((3, 4), 2), np.full((3, 4), 3)], 1e-5)
    assert_allclose(frames["points"][0, ..., 2], 1, 1e-5)
    assert np.array_equal(frames["t_hit"], scene.cast_rays(camera.rays(poses))["t_hit"])
    assert scene.scan(camera, np.empty((0, 7)))["points"].shape == (0, 3, 4, 3)


def test_a_lidar_turns_from_x_towards_y_within_its_range():
    frame = cube().scan(lanecast.Lidar([0], 4, max_range=0.8), [0.25, 0.125, 0.5])
    assert_allclose(frame["t_hit"], [[0.75, INF, 0.25, 0.125]], 1e-6)
    assert np.isnan(frame["points"][0, 1]).all()


@pytest.mark.parametrize("distance", [10, 1000])
def test_scanned_points_are_not_in_their_own_shadow(distance):
    ball, sun = trimesh.creation.icosphere(2), np.array([[-0.4, 0.1, 1]])
    scene = lanecast.Scene()
    scene.add_triangles(ball.vertices, ball.faces)
    camera = lanecast.Camera.pinhole(120 / distance, 48, 48)
    hits = scene.scan(camera, lanecast.look_at([0, 0, distance], [0, 0, 0]))
    lit = hits["primitive_normals"] @ sun[0] > 0.01
    assert lit.sum() > 1000 and scene.visibility(hits["points"][lit], sun).all()
    assert (np.isnan(hits["points"]).all(axis=-1) == np.isinf(hits["t_hit"])).all()


def test_no_bounce_from_a_scanned_point_gets_out_of_a_far_room():
    room, rng = trimesh.creation.box([4, 3, 5]), np.random.default_rng(0)
    room.apply_transform(trimesh.transformations.euler_matrix(0.3, 0.2, 0.1))
    scene, far = lanecast.Scene(), np.float32([4000, 100, -3000])
    scene.add_triangles(np.float32(room.vertices + far), room.faces)
    hits = scene.scan(lanecast.Camera.pinhole(150, 400, 400), far)
    ways = np.float32(rng.normal(size=(400, 400, 3)))
    ways *= -np.sign((ways * hits["primitive_normals"]).sum(axis=-1, keepdims=True))
    starts = scene.spawn_tnear(hits["points"], ways)
    assert scene.test_occlusions(origins=hits["points"], directions=ways, tnear=starts).all()
