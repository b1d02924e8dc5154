import pickle
import tracemalloc
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shapes import CUBE_FACES, CUBE_VERTICES, MISS, UP, assert_same, cube, moved, random_rays

import lanecast

SURVEY = np.array([500_000.123, 5_000_000.456, 100.789])


def read_only(array):
    return np.frombuffer(array.tobytes(), array.dtype).reshape(array.shape)


def unaligned(array):
    return np.frombuffer(b"-" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


def swapped(array):
    return array.astype(array.dtype.newbyteorder())


def strided(array):
    return np.repeat(array, 2, axis=0)[::2]


@pytest.mark.parametrize(
    "form", [np.ndarray.tolist, np.asfortranarray, read_only, unaligned, swapped, strided]
)
def test_any_layout_gives_the_same_bits(form):
    scene, rays = lanecast.Scene(), random_rays(50)
    scene.add_triangles(form(CUBE_VERTICES), form(CUBE_FACES.astype(np.uint32)))
    expected = cube().cast_rays(rays)
    assert_same(scene.cast_rays(form(rays)), expected)
    assert_same(scene.cast_rays(origins=form(rays[:, :3]), directions=form(rays[:, 3:])), expected)
    points = rays[:, :3]
    assert_same(scene.compute_closest_points(form(points)), cube().compute_closest_points(points))


@pytest.mark.parametrize("real", [np.float16, np.float64, np.longdouble, np.int8, np.int64])
@pytest.mark.parametrize("index", [np.int8, np.uint16, np.int32, np.uint64])
def test_any_number_type_is_taken(real, index):
    scene = lanecast.Scene()
    scene.add_triangles((CUBE_VERTICES * 4).astype(real), CUBE_FACES.astype(index))
    assert scene.cast_rays(np.array([1, 2, -2, 0, 0, 1], real), tnear=real(3))["t_hit"] == 6


@pytest.mark.parametrize("shape", [(), (0,), (2, 0), (2, 3)])
def test_leading_dimensions_are_kept(shape):
    scene, rays = cube(), np.broadcast_to(UP, (*shape, 6))
    points = rays[..., :3]
    assert scene.cast_rays(rays)["primitive_uvs"].shape == (*shape, 2)
    assert scene.compute_closest_points(points)["points"].shape == (*shape, 3)
    assert len(scene.list_intersections(rays)["t_hit"]) == rays.size // 3
    for result in [
        scene.test_occlusions(rays),
        scene.count_intersections(origins=points, directions=UP[3:]),
        scene.compute_signed_distance(points),
        scene.compute_occupancy(points),
        scene.visibility(points, [UP[3:]]),
        scene.spawn_tnear(points, UP[3:]),
        scene.sweep_spheres(points, [0, 0, 0], 1)["t"],
    ]:
        assert result.shape == shape


def test_empty_lists_are_valid():
    scene = lanecast.Scene()
    assert scene.add_triangles([], []) == 0
    assert scene.cast_rays([])["t_hit"].shape == (0,)
    assert scene.cast_rays(UP)["t_hit"] == np.inf
    assert scene.compute_distance([0, 0, 0]) == np.inf
    assert lanecast.overlapping_pairs([]).shape == (0, 2)


def test_one_origin_serves_many_directions():
    hits = cube().cast_rays(origins=[0.25, 0.5, 0.5], directions=[[1, 0, 0], [-1, 0, 0]])
    assert hits["t_hit"].tolist() == [0.75, 0.25]


def test_contiguous_f32_is_not_copied():
    scene, rays = cube(), random_rays(100_000)
    origins, directions = rays[:, :3].copy(), rays[:, 3:].copy()

    def peak(**given):
        tracemalloc.start()
        try:
            scene.cast_rays(**given, tfar=9, outputs="t_hit")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(rays=rays) < directions.nbytes
    assert peak(origins=origins, directions=directions) < directions.nbytes
    assert peak(origins=origins[0], directions=directions) < directions.nbytes
    assert peak(rays=rays[::-1]) > rays.nbytes


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda s: s.cast_rays(np.zeros((2, 5))), ValueError, "(..., 6) or (..., 8), not (2, 5)"),
        (lambda s: s.cast_rays(1.0), ValueError, "not ()"),
        (lambda s: s.cast_rays([UP, [1]]), ValueError, "rays has rows of different lengths"),
        (lambda s: s.cast_rays(np.zeros(6, complex)), TypeError, "real numbers, not complex128"),
        (lambda s: s.cast_rays(origins=[0, 0, 0]), TypeError, "both origins and directions"),
        (lambda s: s.cast_rays([UP] * 2, tfar=[1] * 3), ValueError, "rays (2,), tfar (3,)"),
        (lambda s: s.cast_rays(UP, outputs="t"), ValueError, "choose from t_hit"),
        (lambda s: s.cast_rays(UP, nthreads=-1), ValueError, "nthreads must be from 0"),
        (lambda s: s.add_triangles(np.eye(3), [[0, 1]]), ValueError, "(n, 3), not (1, 2)"),
        (lambda s: s.add_triangles(np.eye(3), [[0, 1, 7]]), ValueError, "7"),
        (lambda s: s.add_triangles(np.eye(3), [[0, 1, -1]]), ValueError, "faces holds -1"),
        (lambda s: s.add_triangles(np.eye(3), np.eye(3)), TypeError, "integers, not float64"),
        (lambda s: s.add_spheres([0, 0, np.nan, 1]), ValueError, "sphere 0"),
        (lambda s: s.add_planes([np.inf, 0, 0, 1]), ValueError, "plane 0"),
        (lambda s: s.add_instance(0, np.eye(3)), ValueError, "(4, 4), not (3, 3)"),
        (lambda s: s.set_transform(0, np.diag([1, 0, 1, 1])), ValueError, "singular"),
        (lambda s: s.set_vertices(0, np.eye(3)), ValueError, "3"),
        (lambda s: s.set_mask(0, [1, 2]), ValueError, "one integer"),
        (lambda s: s.remove(-1), ValueError, "no object has the id -1"),
        (lambda s: s.compute_distance([[0] * 3, [np.nan] * 3]), ValueError, "point 1"),
        (lambda s: lanecast.Scene(quality="fine"), ValueError, "balanced"),
    ],
)
def test_bad_input_is_named_in_one_line_and_changes_nothing(call, kind, words):
    scene = cube()
    with pytest.raises(kind) as caught:
        call(scene)
    assert words in str(caught.value)
    assert "\n" not in str(caught.value)
    assert (scene.geometry_ids, scene.cast_rays(UP)["t_hit"]) == ([0], 2)


@pytest.mark.parametrize(
    "query", ["cast_rays", "test_occlusions", "count_intersections", "list_intersections"]
)
def test_invalid_rays_warn_once_with_their_count(query):
    with pytest.warns(RuntimeWarning, match="2 of 4 rays are invalid") as caught:
        getattr(cube(), query)([UP, [0] * 6, MISS, [np.nan] * 6])
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(("action", "shown"), [("default", [1]), ("always", [1, 2, 3])])
def test_a_loop_warns_of_invalid_rays_once_whatever_their_count(action, shown):
    scene = cube()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter(action)
        for count in (1, 2, 3):
            scene.cast_rays([[0] * 6] * count)
    assert [int(str(warning.message).split()[0]) for warning in caught] == shown


@pytest.mark.parametrize("placed", [False, True])
def test_survey_data_keeps_its_fractions_of_a_millimetre(placed):
    scene = lanecast.Scene()
    if placed:
        scene.set_transform(scene.add_triangles(CUBE_VERTICES, CUBE_FACES), moved(*SURVEY))
    else:
        scene.add_triangles(CUBE_VERTICES + SURVEY, CUBE_FACES)
    scene.add_planes([0, 1, 0, -SURVEY[1] - 3.21])
    start = SURVEY + [0.5, -0.3, 0.25]
    hits = scene.list_intersections(origins=start, directions=[0, 1, 0])
    assert_allclose(hits["t_hit"], [0.3, 1.3, 3.51], atol=1e-4)
    closest = scene.compute_closest_points(start)["points"]
    assert_allclose(closest - SURVEY, [0.5, 0, 0.25], atol=1e-4)
    assert_allclose(scene.bounds - SURVEY, [[0] * 3, [1] * 3], atol=1e-4)


def test_a_far_plane_alone_is_recentred():
    scene = lanecast.Scene()
    scene.add_planes([0, 1, 0, -SURVEY[1]])
    assert_allclose(scene.compute_distance(SURVEY + [0, 0.01, 0]), 0.01, atol=1e-5)


@pytest.mark.parametrize("placed", [False, True])
@pytest.mark.parametrize("plane_first", [False, True])
def test_a_tilted_plane_is_precise_at_the_survey_site(placed, plane_first):
    scene, normal = lanecast.Scene(), np.array([0.1, 0.2, 0.7])
    if not plane_first:
        scene.add_spheres([*SURVEY + 9, 1])
    plane = scene.add_planes([*normal, 0 if placed else -normal @ SURVEY])
    if placed:
        scene.set_transform(plane, moved(*SURVEY))
    if plane_first:
        scene.build()
        scene.add_spheres([*SURVEY + 9, 1])
    for twin in [pickle.loads(pickle.dumps(scene)), scene]:
        hit = twin.cast_rays(origins=SURVEY + [0, 0, 2], directions=[0, 0, -1])
        assert_allclose(hit["t_hit"], 2, atol=1e-4)


def test_f32_data_is_taken_as_it_is():
    scene = lanecast.Scene()
    scene.add_triangles(CUBE_VERTICES + np.float32(1e6), CUBE_FACES)
    assert scene.origin.tolist() == [0, 0, 0]


FLOOR = np.array([[-9.0, 0, -9], [9, 0, -9], [0, 0, 9]])


def height_above(scene, point):
    return scene.cast_rays(origins=point + [0, 0.1, 0], directions=[0, -1, 0])["t_hit"]


def test_a_model_left_at_zero_does_not_blur_its_distant_instances():
    scene = lanecast.Scene()
    scene.add_triangles(FLOOR + SURVEY, [[0, 1, 2]])
    scene.add_instance(scene.add_triangles(FLOOR, [[0, 1, 2]]), moved(*SURVEY + [50, 0, 0]))
    assert_allclose(height_above(scene, SURVEY + [[0, 0, 0], [50, 0, 0]]), 0.1, atol=1e-5)


def test_the_origin_follows_a_scene_that_moves_far_away():
    scene = lanecast.Scene()
    scene.add_triangles(FLOOR, [[0, 1, 2]])
    scene.build()
    for twin in [pickle.loads(pickle.dumps(scene)), scene]:
        twin.set_transform(0, moved(*SURVEY))
        assert_allclose(height_above(twin, SURVEY), 0.1, atol=1e-5)


def test_parts_too_far_apart_for_one_origin_keep_their_precision():
    scene = lanecast.Scene()
    scene.add_triangles(FLOOR, [[0, 1, 2]])
    scene.add_triangles(FLOOR + SURVEY, [[0, 1, 2]])
    places = np.array([SURVEY, [0, 0, 0], SURVEY + [1, 0, 1]])
    assert_allclose(height_above(scene, places), 0.1, atol=1e-5)
    closest = scene.compute_closest_points(places + [0, 0.1, 0])["points"]
    assert_allclose(closest, places, rtol=0, atol=1e-5)


def test_f64_points_are_precise_against_a_far_f32_mesh():
    scene, corner = lanecast.Scene(), SURVEY.round()
    scene.add_triangles(np.float32(FLOOR + corner), [[0, 1, 2]])
    assert_allclose(scene.compute_distance(corner + [0, 0.1, 0]), 0.1, atol=1e-6)


def test_a_marker_at_zero_makes_no_false_pair():
    spheres = [[0, 0, 0, 0.1]] + [[*SURVEY + [0, y, 0], 0.1] for y in (0, 0.23, -0.19)]
    world = lanecast.BroadPhase()
    world.insert(0, spheres[0])
    world.insert([1, 2, 3], spheres[1:])
    assert (
        world.step()["pairs"].tolist() == lanecast.overlapping_pairs(spheres).tolist() == [[1, 3]]
    )


def test_distant_poses_keep_their_precision():
    scene, lidar, place = lanecast.Scene(), lanecast.Lidar([0], 4), SURVEY + [0, 0.1, 0]
    scene.add_triangles(FLOOR + SURVEY, [[0, 1, 2]])
    assert_allclose(scene.cast_rays(lidar.rays(place))["t_hit"][0, 3], 0.1, atol=1e-5)
    box = lanecast.Convex.cuboid([0.5] * 3)
    boxes = [box.with_pose(SURVEY), box.with_pose(SURVEY + [0, 1.3, 0])]
    assert_allclose(boxes[0].separation(boxes[1]).depth, -0.3, atol=1e-5)
    assert_allclose(lanecast.convex_separations(boxes, [[0, 1]])["depth"], -0.3, atol=1e-5)
    assert_allclose(boxes[0].bounds - np.tile(SURVEY, 2), [-0.5] * 3 + [0.5] * 3, atol=1e-5)


def test_an_inverted_matrix_is_taken_as_affine():
    scene, matrix = cube(), moved(0, 0, 1)
    matrix[3] = [1e-9, 0, -1e-9, 1 - 1e-7]
    scene.set_transform(0, matrix)
    assert scene.cast_rays(UP)["t_hit"] == 3


def test_open3ds_keywords_are_taken():
    scene, points = lanecast.Scene(), [[0.5, 0.5, 0.25], [0.5, 0.5, 3]]
    scene.add_triangles(vertex_positions=CUBE_VERTICES, triangle_indices=CUBE_FACES)
    assert scene.compute_signed_distance(points, 0, 3).tolist() == [-0.25, 2]
    assert scene.compute_occupancy(query_points=points, nthreads=1, nsamples=5).tolist() == [1, 0]
    with pytest.raises(ValueError, match="nsamples must be at least 1"):
        scene.compute_occupancy(points, nsamples=0)
    with pytest.raises(TypeError, match="exactly one of faces and triangle_indices"):
        scene.add_triangles(CUBE_VERTICES)


def test_an_argument_that_is_not_one_integer_is_named():
    scene = lanecast.Scene()
    for name, call in [
        ("geometry_id", lambda: scene.remove([1, 2])),
        ("limit", lambda: scene.list_clashes(limit=None)),
        ("nthreads", lambda: scene.list_clashes(nthreads=1.5)),
    ]:
        with pytest.raises(TypeError, match=f"{name} must be one integer"):
            call()


def test_masked_values_are_not_data():
    scene = lanecast.Scene()
    scene.add_spheres([0, 0, 0, 1])
    points = np.ma.masked_equal([[3.0, 0, 0], [-9999, -9999, -9999]], -9999)
    for given in [points, list(points)]:
        with pytest.raises(ValueError, match="masked"):
            scene.compute_distance(given)
    with pytest.raises(ValueError, match="faces has masked"):
        scene.add_triangles(np.eye(3), np.ma.masked_equal([[0, 1, 2]], 2))
    assert scene.compute_distance(points[:1]).tolist() == [2]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_vertex_that_no_face_uses_may_be_missing(dtype):
    vertices = np.array([[np.nan] * 3, [-1, -1, 5], [1, -1, 5], [0, 1, 5]], dtype)
    scene = lanecast.Scene()
    scene.add_triangles(vertices, [[1, 2, 3]])
    assert scene.cast_rays([0, 0, 0, 0, 0, 1])["t_hit"] == 5
    assert np.isfinite(scene.bounds).all()
    with pytest.raises(ValueError, match="vertex 0"):
        scene.add_triangles(vertices, [[0, 2, 3]])
