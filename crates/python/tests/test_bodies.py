"""Capsules, cylinders and hulls, and bodies placed against a scene, by closed forms."""

import pickle

import numpy as np
import pytest
from shapes import CUBE_FACES, CUBE_VERTICES, assert_same, cube, moved, random_rays, unit

import lanecast
from lanecast import INVALID_ID, Geometry

SURVEY = np.array([500_000.0, 4_000_000.0, 100.0])
HALF = np.sqrt(0.5)
# Each is about zero, and reaches 0.5 along x and y, and 1 along z.
UPRIGHT = {
    "capsule": Geometry.capsules([[0, 0, -0.5, 0, 0, 0.5, 0.5]]),
    "cylinder": Geometry.cylinders([[0, 0, -1, 0, 0, 1, 0.5]]),
    "box": Geometry.boxes([[-0.5, -0.5, -1, 0.5, 0.5, 1]]),
    "hull": Geometry.hull((CUBE_VERTICES - 0.5) * [1, 1, 2]),
}
WALKER = UPRIGHT["capsule"]
BALL = Geometry.spheres([[0, 0, 0, 0.5]])
# The queries that give any number of rows for each pose.
LISTS = ("contacts", "overlaps")
each_body = pytest.mark.parametrize("body", UPRIGHT.values(), ids=UPRIGHT)


def close(found, expected, tolerance=1e-5):
    np.testing.assert_allclose(found, np.broadcast_to(expected, found.shape), 0, tolerance)


def holding(geometry, pose=(0, 0, 0)):
    scene = lanecast.Scene()
    scene.add_instance(geometry, pose)
    return scene


def room(offset=(0.0, 0.0, 0.0), **options):
    """A floor of two triangles at z = 0, and a wall from x = 4 on."""
    scene = lanecast.Scene(**options)
    corners = np.add([[-9, -9, 0], [9, -9, 0], [9, 9, 0], [-9, 9, 0]], offset)
    scene.add_triangles(corners, [[0, 1, 2], [0, 2, 3]])
    scene.add_boxes([np.add([[4, -9, 0], [5, 9, 9]], offset).ravel()])
    return scene


def every_query(scene, body, poses, motions=(3, 1, -1), **options):
    results = {
        "test": {"flags": scene.test_collisions(body, poses, 0.25, **options)},
        "clearance": scene.compute_clearance(body, poses, **options),
        "contacts": scene.list_contacts(body, poses, 0.25, **options),
        "overlaps": scene.list_overlaps(body, poses, 0.25, **options),
        "cast": scene.cast_body(body, poses, motions, **options),
        "slide": scene.slide_body(body, poses, motions, 0.01, **options),
    }
    return {f"{query} {k}": v for query, found in results.items() for k, v in found.items()}


def random_poses(*shape):
    rng = np.random.default_rng(3)
    return np.concatenate([rng.uniform(0, 5, (*shape, 3)), unit(rng.normal(size=(*shape, 4)))], -1)


@pytest.mark.parametrize("offset", [np.zeros(3), SURVEY], ids=["near", "far"])
def test_capsules_and_cylinders_answer_rays_and_points(offset):
    scene = lanecast.Scene()
    rod = np.array([*(offset + [0.001, 0, 0]), *(offset + [0.001, 0, 2]), 0.5])
    assert (scene.add_capsules([rod]), scene.add_cylinders([rod])) == (0, 1)
    rays = {"origins": offset + [[0.001, 0, 5], [3, 0, 1]], "directions": [[0, 0, -1], [-1, 0, 0]]}
    close(scene.cast_rays(**rays, ignore=1)["t_hit"], [2.5, 2.499])
    close(scene.cast_rays(**rays, ignore=0)["t_hit"], [3, 2.499])
    points = offset + [[0.001, 0, 1.75], [3.501, 0, 6]]
    close(scene.compute_signed_distance(points, ignore=1), [-0.5, np.hypot(3.5, 4) - 0.5])
    close(scene.compute_signed_distance(points, ignore=0), [-0.25, 5])
    close(scene.object_bounds(0) - offset, [[-0.499, -0.5, -0.5], [0.501, 0.5, 2.5]], 1e-4)


def test_a_hull_drops_inner_and_repeated_points():
    inner = np.random.default_rng(0).random((20_000, 3))
    hull = Geometry.hull(np.concatenate([inner, CUBE_VERTICES, CUBE_VERTICES]))
    assert repr(hull) == "<lanecast.Geometry of a hull with 12 faces>"
    rays = random_rays(500)
    close(holding(hull).cast_rays(rays)["t_hit"], cube().cast_rays(rays)["t_hit"], 1e-4)


@pytest.mark.parametrize("count", [1, 2, 4], ids=["point", "segment", "square"])
def test_a_flat_hull_is_a_body_and_an_object(count):
    hull = pickle.loads(pickle.dumps(Geometry.hull(CUBE_VERTICES[:count])))
    close(room().compute_clearance(hull, [3, 0, 2])["distances"], 1)
    close(holding(hull).compute_clearance(BALL, [-2, 0, 0])["distances"], 1.5)


def test_a_bad_shape_is_refused_by_index_and_changes_nothing():
    scene, good = lanecast.Scene(), [0, 0, 0, 0, 0, 1, 1]
    for make, rows, cause in [
        (scene.add_capsules, [good, [0, 0, 0, 0, 0, 1, -1]], "capsule 1"),
        (scene.add_capsules, [good, [0, np.nan, 0, 0, 0, 1, 1]], "capsule 1"),
        (scene.add_cylinders, [good, [1, 2, 3, 1, 2, 3, 1]], "cylinder 1"),
        (scene.add_cylinders, [good[:6]], r"cylinders must have the shape \(n, 7\)"),
        (Geometry.hull, [[0, 0, 0], [0, np.inf, 0]], "(point|vertex) 1"),
    ]:
        with pytest.raises(ValueError, match=cause):
            make(rows)
    assert scene.add_capsules([good]) == 0


def test_a_hull_has_no_vertices_to_set():
    scene = holding(UPRIGHT["hull"])
    for _ in range(2):
        with pytest.raises(ValueError, match="hull"):
            scene.set_vertices(0, CUBE_VERTICES)
        scene.build()


@pytest.mark.parametrize("offset", [np.zeros(3), SURVEY], ids=["near", "far"])
def test_pickled_shapes_give_the_same_bits(offset):
    rng, scene = np.random.default_rng(4), lanecast.Scene()
    rods = np.c_[rng.uniform(0, 5, (6, 6)) + np.tile(offset, 2), rng.uniform(0.1, 0.3, 6)]
    scene.add_capsules(rods[:3])
    scene.add_cylinders(rods[3:])
    # On a lattice, many of the points lie in a face or an edge.
    hull = Geometry.hull(rng.integers(-3, 4, (60, 3)) / 4)
    poses = random_poses(100) + [*offset, 0, 0, 0, 0]
    scene.add_instances(hull, poses[-3:])
    copy, rays = pickle.loads(pickle.dumps(scene)), random_rays(2000) * 3 + [*offset, 0, 0, 0]
    assert_same(copy.cast_rays(rays), scene.cast_rays(rays))
    for body in [hull, *UPRIGHT.values()]:
        twin = pickle.loads(pickle.dumps(body))
        assert_same(every_query(copy, twin, poses), every_query(scene, body, poses))


@each_body
@pytest.mark.parametrize("other", UPRIGHT.values(), ids=UPRIGHT)
def test_parallel_axes_apart_touching_and_overlapping(body, other):
    scene, poses = holding(other), [[1.25, 0, 0.25], [1, 0, 0.25], [0.75, 0, 0.25], [0, 0, 2]]
    assert scene.test_collisions(body, poses).tolist() == [False, True, True, True]
    assert scene.test_collisions(body, poses[0], 0.25)
    assert not scene.test_collisions(body, poses[0], 0.2499)
    close(scene.compute_clearance(body, poses)["distances"], [0.25, 0, 0, 0])
    contacts = scene.list_contacts(body, poses, 0.5)
    close(contacts["depths"], [-0.25, 0, 0.25, 0])
    close(contacts["normals"], [[1, 0, 0]] * 3 + [[0, 0, 1]], 1e-3)
    close(scene.cast_body(body, [5, 0, 0.25], [-8, 0, 0])["t"], 0.5)


@each_body
@pytest.mark.parametrize("other", UPRIGHT.values(), ids=UPRIGHT)
@pytest.mark.parametrize("turn", [[0, 0, 0, 1], [0.5] * 4], ids=["parallel", "crossed"])
def test_the_queries_agree_on_what_touches_on_a_lattice(body, other, turn):
    scene, poses = holding(other), [[*np.divide(at, 4), *turn] for at in np.ndindex(7, 5, 10)]
    touches = (scene.compute_clearance(body, poses)["distances"] == 0).tolist()
    assert np.diff(scene.list_contacts(body, poses)["pose_splits"]).tolist() == touches
    assert scene.test_collisions(body, poses).tolist() == touches


@each_body
def test_a_body_deep_in_a_solid_leaves_by_the_nearest_face(body):
    scene = holding(Geometry.boxes([[-10, -20, -30, 10, 20, 30]]))
    contacts = scene.list_contacts(body, [[1, 0, 0], [0, -15, 0]])
    close(contacts["depths"], [9.5, 5.5])
    close(contacts["normals"], [[1, 0, 0], [0, -1, 0]])
    close(holding(body).list_contacts(body, [0, 0, 0])["depths"], [1], 1e-3)


@pytest.mark.parametrize("name", UPRIGHT)
def test_sizes_a_million_apart(name):
    speck, heights = Geometry.spheres([[0, 0, 0, 1e-6]]), np.array([3e-6, 0.5e-6])
    # The top of the large shape is at zero, where f32 can tell these heights apart.
    scene = holding(UPRIGHT[name], [0, 0, -1])
    close(
        scene.list_contacts(speck, np.outer(heights, [0, 0, 1]), 1)["depths"], 1e-6 - heights, 1e-9
    )
    scene = holding(Geometry.spheres([[0, 0, -1e6, 1e6]]))
    close(
        scene.list_contacts(UPRIGHT[name], [[0, 0, 1.5], [0, 0, 0.75]], 1)["depths"], [-0.5, 0.25]
    )
    close(scene.cast_body(UPRIGHT[name], [0, 0, 2], [0, 0, -4])["t"], 0.25)


def test_clearance_names_both_points_and_all_three_ids():
    pair = Geometry.spheres([[0, 0, 0, 0.5], [1, 0, 0, 0.25]])
    found = room().compute_clearance(pair, [[2, 1, 3], [-3, 1, 3]], max_distance=2)
    close(found["distances"], [0.75, np.inf])
    close(found["points"][0], [4, 1, 3])
    close(found["body_points"][0], [3.25, 1, 3])
    ids = [found[f"{name}_ids"].tolist() for name in ["geometry", "primitive", "body_primitive"]]
    assert ids == [[1, INVALID_ID], [0, INVALID_ID], [1, INVALID_ID]]


def test_a_mesh_is_a_surface_unless_it_is_asked_to_be_solid():
    speck, shell = Geometry.spheres([[0, 0, 0, 0.1]]), Geometry.triangles(CUBE_VERTICES, CUBE_FACES)
    for scene, body, pose in [(cube(), speck, [0.5] * 3), (holding(speck), shell, [-0.5] * 3)]:
        assert not scene.test_collisions(body, pose)
        assert scene.test_collisions(body, pose, solid=True)
        close(scene.compute_clearance(body, pose)["distances"], 0.4)


def test_contacts_are_split_by_pose_and_limited():
    scene, poses = room(), [[[0, 5, 3], [3.75, -5, 0.9]], [[0, 0, 0.75], [0, 5, 3]]]
    contacts = scene.list_contacts(WALKER, poses, limit=4)
    assert contacts["pose_splits"].tolist() == [0, 0, 2, 4, 4]
    assert contacts["geometry_ids"].tolist() == [0, 1, 0, 0]
    close(contacts["depths"], [0.1, 0.25, 0.25, 0.25])
    close(contacts["normals"], [[0, 0, 1], [-1, 0, 0], [0, 0, 1], [0, 0, 1]])
    for many, limit in [(poses, 3), (np.tile([0, 5, 0.5], (20_000, 1)), 19_999)]:
        with pytest.raises(ValueError, match=f"more than {limit} contacts"):
            scene.list_contacts(WALKER, many, limit=limit)


@each_body
def test_a_cast_stops_at_its_margin_at_any_speed(body):
    hits = room().cast_body(body, [0, 5, 2], [[6.5, 0, 0], [0, 0, -3e6], [0, 1, 1]], 0.25)
    np.testing.assert_allclose(hits["t"], [0.5, 0.25e-6, np.inf], 1e-5)
    close(hits["normals"], [[-1, 0, 0], [0, 0, 1], [0, 0, 0]])
    assert hits["geometry_ids"].tolist() == [1, 0, INVALID_ID]


@each_body
def test_a_slide_crosses_the_floors_seam_and_follows_the_wall(body):
    slid = room().slide_body(body, [[-3, 0, 1.5], [-3, 0, 0.9]], [[9, 2, -2], [0, 0, 0]], 0.01)
    close(slid["positions"], [[3.49, 2, 1.01], [-3, 0, 1.01]], 1e-3)
    close(slid["normals"][0], [[0, 0, 1], [-1, 0, 0], [0, 0, 0], [0, 0, 0]])


@each_body
def test_a_distant_scene_keeps_its_millimetres(body):
    poses = random_poses(50)
    near = every_query(room(), body, poses)
    far = every_query(room(SURVEY), body, poses + [*SURVEY, 0, 0, 0, 0])
    for name in ["clearance distances", "contacts depths", "cast t"]:
        close(far[name], near[name], 1e-4)
    close(far["slide positions"] - SURVEY, near["slide positions"], 1e-3)
    apart = near["clearance distances"] > 0
    for name in ["clearance points", "clearance body_points"]:
        close(far[name][apart] - SURVEY, near[name][apart], 1e-3)


def test_a_body_given_far_from_zero_turns_about_zero():
    scene, centre = room(SURVEY), SURVEY + [0.001, 5, 2]
    body = Geometry.spheres([[centre[1], -centre[0], centre[2], 0.5]])
    quarter_turn = [0, 0, 0, 0, 0, HALF, HALF]
    close(scene.compute_clearance(body, quarter_turn)["body_points"], SURVEY + [0.001, 5, 1.5])
    slid = scene.slide_body(body, quarter_turn, [9, 1, 0], 0.25)
    close(slid["positions"], [3.249, 1, 0], 1e-4)


def test_a_matrix_and_a_quaternion_are_the_same_pose():
    poses = random_poses(200)
    axes, w = np.split(poses[:, 3:], [3], 1)
    matrices = np.array([moved(*position) for position in poses[:, :3]])
    for i, axis in enumerate(np.eye(3)):
        matrices[:, :3, i] = axis + 2 * np.cross(axes, np.cross(axes, axis) + w * axis)
    scene, body = room(), Geometry.hull(CUBE_VERTICES[[0, 1, 2, 4]] * [1, 2, 3])
    expected = scene.compute_clearance(body, poses)["distances"]
    for same in [
        matrices,
        np.float32(matrices),
        matrices.round(5),
        poses * ([1] * 3 + [1.009] * 4),
    ]:
        close(scene.compute_clearance(body, same)["distances"], expected, 1e-4)
    close(scene.compute_clearance(WALKER, [0, 0, 2, HALF, 0, 0, HALF])["distances"], 1.5)


@pytest.mark.parametrize(
    "bad, cause",
    [
        (moved(0, np.nan, 0), "must be finite"),
        (moved(1e39, 0, 0), "too large"),
        (np.diag([1, 1.01, 1, 1]), "not rigid: it scales"),
        (np.diag([1, -1, 1, 1]), "not rigid: it mirrors"),
        (moved(1, 2, 3).T, "is it transposed"),
        ([0, 0, 0, 0, 0, 0, 0], "quaternion"),
        ([0, 0, np.inf, 0, 0, 0, 1], "must be finite"),
    ],
)
def test_a_bad_pose_is_refused_with_its_index(bad, cause):
    poses = np.array([[np.eye(4) if np.ndim(bad) == 2 else np.eye(7)[6]] * 3] * 2)
    poses[1, 2] = bad
    with pytest.raises(ValueError, match=rf"poses\[1, 2\]: .*{cause}"):
        room().test_collisions(WALKER, poses)


def test_other_bad_arguments_are_refused():
    scene, at = room(), [0, 0, 2]
    mesh, plane = Geometry.triangles(CUBE_VERTICES, CUBE_FACES), Geometry.planes([[0, 0, 1, 0]])
    for call, cause in [
        (lambda: scene.test_collisions(WALKER, [0, 0]), "poses must have the shape"),
        (lambda: scene.test_collisions(WALKER, at, -1), "margin"),
        (lambda: scene.list_contacts(WALKER, at, [0, 1]), "margin must be one number"),
        (lambda: scene.compute_clearance(WALKER, at, max_distance=np.nan), "distance"),
        (lambda: scene.cast_body(WALKER, at, [at, [0, np.nan, 0]]), r"motions\[1\]"),
        (lambda: scene.cast_body(WALKER, [at] * 3, [at] * 2), "broadcast"),
        (lambda: scene.slide_body(mesh, at, at, 0.1), "a mesh cannot"),
        (lambda: scene.test_collisions(plane, at), "planes cannot"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()
    with pytest.raises(TypeError, match="body must be a lanecast.Geometry"):
        scene.test_collisions(0, at)


@pytest.mark.parametrize("shape", [(), (0,), (4, 5), (2, 0, 3)])
def test_leading_dimensions_are_kept(shape):
    poses = random_poses(*shape)
    flat = every_query(room(), WALKER, poses.reshape(-1, 7))
    for name, array in every_query(room(), WALKER, poses).items():
        is_list = name.startswith(LISTS)
        kept = flat[name].shape if is_list else shape + flat[name].shape[1:]
        assert (array.shape, array.tobytes()) == (kept, flat[name].tobytes()), name


def test_each_pose_can_have_its_own_filter():
    scene, at = room(), [3, 0, 1.25]
    scene.set_mask(0, 4)
    scene.set_mask(1, 2)
    scene.set_groups(1, 7)
    close(scene.compute_clearance(WALKER, at)["distances"], 0.25)
    close(scene.compute_clearance(WALKER, at, mask=[1, 2])["distances"], [np.inf, 0.5])
    close(scene.compute_clearance(WALKER, at, ignore=[0, 7])["distances"], [0.5, 0.25])
    poses = random_poses(30)
    floor_only = room()
    floor_only.remove(1)
    assert_same(every_query(scene, WALKER, poses, ignore=7), every_query(floor_only, WALKER, poses))


def test_a_long_batch_keeps_its_motions_and_filters_in_step():
    poses, motions = random_poses(20_000), random_rays(20_000)[:, 3:] * 9
    scene, ignore = room(), np.arange(20_000) % 3
    whole = every_query(scene, BALL, poses, motions, ignore=ignore)
    end = every_query(scene, BALL, poses[-50:], motions[-50:], ignore=ignore[-50:])
    for query in LISTS:
        counts = [np.diff(found.pop(f"{query} pose_splits"))[-50:] for found in (whole, end)]
        assert counts[0].tolist() == counts[1].tolist()
    assert_same({name: array[-len(end[name]) :] for name, array in whole.items()}, end)


@each_body
def test_every_back_end_and_thread_count_gives_the_same_bits(body):
    poses = random_poses(300)
    expected = every_query(room(backend="scalar"), body, poses, nthreads=1)
    for backend in ["portable", "auto"]:
        assert_same(every_query(room(backend=backend), body, poses, nthreads=3), expected)


@pytest.mark.parametrize("offset", [np.zeros(3), SURVEY])
def test_overlaps_name_each_object_once(offset):
    scene = room(offset)
    poses = np.add([[0, 0, 5], [0, 0, 0.25], [3.75, 0, 0.25], [3.25, 0, 5]], offset)
    found = scene.list_overlaps(BALL, poses)
    assert found["pose_splits"].tolist() == [0, 0, 1, 3, 3]
    assert found["geometry_ids"].tolist() == [0, 0, 1]
    assert scene.list_overlaps(BALL, poses, 0.3, ignore=0)["geometry_ids"].tolist() == [1, 1]
    with pytest.raises(ValueError, match="more than 2 overlaps"):
        scene.list_overlaps(BALL, poses, limit=2)
