"""The kinds and depths of clashes, against known values and against manifold3d's intersections."""

import itertools

import numpy as np
import pytest
import trimesh
from shapes import moved

import lanecast

manifold3d = pytest.importorskip("manifold3d")
Solid = manifold3d.Manifold

UNIT = [0, 0, 0, 1, 1, 1]
TURN = trimesh.transformations.euler_matrix(0.3, 0.7, 1.1)
FAR = moved(500_000.3, 4_000_000.7, 20) @ TURN


def box(corners):
    return Solid.cube(np.subtract(corners[3:], corners[:3])).translate(corners[:3])


def rod(radius, height, sides=32):
    return Solid.cylinder(height, radius, radius, sides, True)


def tube(inner, outer, height, sides=32):
    return rod(outer, height, sides) - rod(inner, 2 * height, sides)


def torus():
    return Solid.revolve(manifold3d.CrossSection.circle(0.2, 12).translate([0.6, 0]), 24)


ELL = box([0, 0, 0, 2, 2, 1]) - box([0.25, 0.25, -1, 3, 3, 2])
WALL = box([-2, 0, 0, 2, 0.25, 3]) - box([0, -1, 1, 1, 1, 2])


def arrays(solid, splits=0):
    mesh = solid.to_mesh64()
    vertices, faces = np.array(mesh.vert_properties), np.array(mesh.tri_verts, np.int64)
    for _ in range(splits):
        vertices, faces = trimesh.remesh.subdivide(vertices, faces)
    return vertices, faces


def scene_of(solids, place=None, splits=0, are_instances=False):
    scene, place = lanecast.Scene(), np.eye(4) if place is None else place
    for solid in solids:
        vertices, faces = arrays(solid, splits)
        if are_instances:
            scene.add_instance(lanecast.Geometry.triangles(vertices, faces), place)
        else:
            scene.add_triangles(trimesh.transform_points(vertices, place), faces)
    return scene


def one_clash(scene, **options):
    found = scene.list_clashes(**options)
    assert found["pairs"].tolist() == [[0, 1]]
    assert scene.list_clashes(outputs="pairs", **options)["pairs"].tolist() == [[0, 1]]
    return found["kinds"][0], found["depths"][0]


# The two parts, the kind, and the depth if it is known.
CASES = {
    "face to face": (box(UNIT), box([1, 0, 0, 2, 1, 1]), "touch", 0),
    "edge to edge": (box(UNIT), box([1, 1, 0, 2, 2, 1]), "touch", 0),
    "flush, by a millimetre": (box(UNIT), box([0.999, 0, 0, 2, 1, 1]), "overlap", 0.001),
    "copies": (box(UNIT), box(UNIT), "duplicate", 1),
    "concave copies": (ELL, ELL, "duplicate", None),
    "round copies": (torus(), torus(), "duplicate", None),
    "a box in a box": (box(UNIT), box([0.25, 0.25, 0.25, 0.5, 0.5, 0.5]), "inside", 0.5),
    "in it, and flush": (box(UNIT), box([0, 0, 0, 0.25, 0.5, 1]), "inside", 0.25),
    "in a concave part": (ELL, box([1, 0.1, 0.4, 1.1, 0.15, 0.5]), "inside", None),
    "in it, and as thick": (ELL, box([1, 0, 0, 1.5, 0.25, 1]), "inside", 0.25),
    "in a corner": (ELL, box([0.25, 0.25, 0, 1, 1, 1]), "touch", 0),
    "pressed into a corner": (ELL, box([0.25, 0.249, 0, 1, 1, 1]), "overlap", 0.001),
    "two ells, end to end": (ELL, ELL.translate([2, 0, 0]), "touch", 0),
    "two ells, flush": (ELL, ELL.translate([1.998, 0, 0]), "overlap", 0.002),
    "two ells, stacked": (ELL, ELL.translate([0, 0, 0.95]), "overlap", 0.05),
    "two ells, one in the other's corner": (ELL, ELL.translate([0.24, 0.25, 0]), "overlap", 0.01),
    "a window in its opening": (WALL, box([0, 0, 1, 1, 0.25, 2]), "touch", 0),
    "a window too large": (WALL, box([-0.002, 0, 1, 1.002, 0.25, 2]), "overlap", 0.002),
    "a bar across an opening": (WALL, box([-1, 0, 1.25, 1.5, 0.25, 1.5]), "overlap", None),
    "a shaft in its bearing": (tube(0.5, 1, 1), rod(0.5, 3), "touch", 0),
    "a shaft as long as it": (tube(0.5, 1, 1), rod(0.5, 1), "touch", 0),
    "a shaft too thick": (tube(0.5, 1, 1), rod(0.503, 3), "overlap", 0.003),
    "a bolt in a thin washer": (tube(0.1, 1, 0.002), rod(0.1, 1), "touch", 0),
    "rings": (tube(0.5, 1, 1), tube(0.5, 1, 1).translate([0.1, 0, 0.95]), "overlap", 0.05),
    "a plate in a shallow recess": (
        box([0, 0, 0, 4, 4, 1]) - box([1, 1, 0.998, 3, 3, 2]),
        box([1.5, 1.5, 0.998, 2, 2, 2]),
        "touch",
        0,
    ),
    "filling a cavity": (box([-1, -1, -1, 2, 2, 2]) - box(UNIT), box(UNIT), "touch", 0),
    "too large for a cavity": (
        box([-1, -1, -1, 2, 2, 2]) - box(UNIT),
        box([0, 0, 0, 1, 1, 1.01]),
        "overlap",
        0.01,
    ),
    "around a cavity": (
        box([-1, -1, -1, 2, 2, 2]) - box(UNIT),
        box([-0.5, -0.5, -0.5, 1.5, 1.5, 1.5]),
        "overlap",
        None,
    ),
}
PLACES = {
    "plain": {},
    "turned": {"place": TURN},
    "far": {"place": FAR},
    "mirrored instances": {"place": FAR @ np.diag([1, -1, 1, 1]), "are_instances": True},
    "subdivided": {"splits": 2},
    "subdivided and turned": {"splits": 1, "place": moved(30, 20, 0) @ TURN},
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("case", CASES)
def test_known_pairs(case, place):
    first, second, kind, depth = CASES[case]
    for solids in [(first, second), (second, first)]:
        scene = scene_of(solids, **PLACES[place])
        found = one_clash(scene)
        assert found[0] == kind
        assert found[1] > 0 if depth is None else found[1] == pytest.approx(depth, rel=0.02)
        if kind == "overlap" and depth:
            assert one_clash(scene, tolerance=1.5 * depth)[0] == "touch"
            assert one_clash(scene, tolerance=0.9 * depth)[0] == "overlap"


def test_parts_on_a_lattice_overlap_just_where_their_intersection_has_a_volume():
    rng, kinds = np.random.default_rng(0), set()

    def blocks():
        corners = rng.integers(0, 3, (3, 3)) + rng.integers(0, 4, 3)
        each = [box([*low, *low + rng.integers(1, 4, 3)]) for low in corners]
        return Solid.batch_boolean(each[: rng.integers(1, 4)], manifold3d.OpType.Add)

    solids = [blocks() for _ in range(40)]
    for options in PLACES.values():
        found = scene_of(solids, **options).list_clashes()
        listed = dict(zip(map(tuple, found["pairs"].tolist()), found["kinds"], strict=True))
        for pair in itertools.combinations(range(len(solids)), 2):
            a, b = (solids[i] for i in pair)
            common, volumes = round((a ^ b).volume()), [round(a.volume()), round(b.volume())]
            expected = ["overlap", "inside", "duplicate"][volumes.count(common)]
            if common == 0:
                expected = "touch" if a.min_gap(b, 0.5) < 1e-9 else None
            assert listed.get(pair) == expected, (pair, options)
            kinds.add(expected)
    assert kinds >= {"overlap", "inside", "touch", None}


def heap(count):
    rng = np.random.default_rng(1)
    shapes = [torus(), ELL.scale([0.5] * 3), tube(0.3, 0.5, 0.6), Solid.sphere(0.3, 16)]
    each = (shapes[i % 4].rotate(rng.uniform(0, 360, 3)) for i in range(count))
    return [solid.translate(rng.uniform(0, 3, 3)) for solid in each]


def test_parts_in_a_heap_overlap_where_their_intersection_has_a_volume():
    solids = heap(40)
    found = scene_of(solids).list_clashes()
    pairs = itertools.combinations(range(len(solids)), 2)
    expected = [[a, b] for a, b in pairs if (solids[a] ^ solids[b]).volume() > 0]
    assert found["pairs"].tolist() == expected and len(expected) > 50
    assert set(found["kinds"]) == {"overlap"}
    for (a, b), depth in zip(expected, found["depths"], strict=True):
        # The volume over the area is at most the radius of the largest ball, in each piece.
        common = solids[a] ^ solids[b]
        assert depth >= 2 * common.volume() / common.surface_area()


def test_depths_do_not_change_when_the_meshes_are_subdivided():
    plain, fine = (scene_of(heap(40), splits=splits).list_clashes() for splits in (0, 2))
    np.testing.assert_allclose(fine["depths"], plain["depths"], rtol=0.05)


def test_ducts_with_walls_thinner_than_the_tolerance_still_overlap():
    duct = tube(0.199, 0.2, 2)
    crossed = scene_of([duct, duct.rotate([90, 0, 0]).translate([0.1, 0, 0])])
    assert one_clash(crossed, tolerance=0.01)[0] == "overlap"
    beside = scene_of([duct, duct.translate([0.397, 0, 0])])
    assert one_clash(beside, tolerance=0.01)[0] == "touch"


@pytest.mark.parametrize("splits", [0, 2])
@pytest.mark.parametrize("low, kind", [(0, "touch"), (-0.01, "overlap"), (-0.5, "overlap")])
def test_open_sheets_overlap_by_how_far_one_passes_through(low, kind, splits):
    scene = lanecast.Scene()
    floor = [[-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]]
    for quad in floor, [[0, -1, low], [0, 1, low], [0, 1, low + 2], [0, -1, low + 2]]:
        mesh = np.array(quad, float), np.array([[0, 1, 2], [0, 2, 3]])
        for _ in range(splits):
            mesh = trimesh.remesh.subdivide(*mesh)
        scene.add_triangles(*mesh)
    assert one_clash(scene) == (kind, pytest.approx(-low, abs=1e-6))


@pytest.mark.parametrize(
    "add, row, kind, depth",
    [
        ("boxes", [0.25, 0.25, 0, 1, 1, 1], "touch", 0),
        ("boxes", [0.25, 0.24, 0, 1, 1, 1], "overlap", 0.01),
        ("spheres", [1, 0.7, 0.5, 0.5], "overlap", 0.05),
        ("spheres", [1, 0.125, 0.5, 0.125], "inside", 0.25),
        ("cylinders", [1, 0.2, 0.5, 1, 1, 0.5, 0.2], "overlap", 0.05),
        ("planes", [0, 0, 1, -0.1], "overlap", 0.1),
        ("planes", [0, 0, 1, 0], "touch", 0),
    ],
)
def test_solids_and_planes_against_a_concave_mesh(add, row, kind, depth):
    scene = scene_of([ELL])
    getattr(scene, f"add_{add}")([row])
    assert one_clash(scene) == (kind, pytest.approx(depth, rel=0.02))


def test_solids_against_solids_and_meshes():
    def kind(first, second, **options):
        scene = lanecast.Scene()
        for row in first, second:
            (scene.add_boxes if len(row) == 6 else scene.add_spheres)([row])
        return one_clash(scene, **options)[0]

    assert kind(UNIT, [0.5, 0.5, 0.5, 0.5]) == "inside"
    assert kind(UNIT, [0.5, 0.5, 0.5, 0.51]) == "overlap"
    assert kind([0, 0, 0, 2], [0.31, 0.53, 0.79, 1.001]) == "overlap"
    assert kind([0, 0, 0, 1], [0, 0, 0.001, 1], tolerance=0.002) == "duplicate"
    assert kind(UNIT, [1.02, 0, 0, 2, 1, 1], margin=0.05) == "near"
    scene = scene_of([box(UNIT)])
    scene.add_boxes([UNIT])
    assert one_clash(scene)[0] == "duplicate"


def test_a_vast_floor_does_not_blur_what_stands_on_it():
    floor = box([-1e4, -1e4, -1, 1e4, 1e4, 0])
    assert not len(scene_of([floor, box(UNIT).translate([0, 0, 1e-4])]).list_clashes()["pairs"])
    sunk = scene_of([floor, box(UNIT).translate([0, 0, -1e-4])])
    assert one_clash(sunk) == ("overlap", pytest.approx(1e-4, rel=0.01))


def test_the_contacts_of_two_concave_meshes_have_a_depth_and_a_normal():
    ring = lanecast.Geometry.triangles(*arrays(tube(0.5, 1, 1)))
    found = scene_of([tube(0.5, 1, 1)]).list_contacts(ring, [[0.1, 0, 0.95], [0.1, 0, -0.9]])
    for depth, up, start, end in zip(
        [0.05, 0.1], [1, -1], found["pose_splits"], found["pose_splits"][1:], strict=False
    ):
        np.testing.assert_allclose(found["depths"][start:end], depth, 1e-4)
        np.testing.assert_allclose(
            found["normals"][start:end], [[0, 0, up]] * (end - start), 0, 1e-6
        )


def obj(heading, solid):
    vertices, faces = arrays(solid)
    lines = [heading, *("v {} {} {}".format(*vertex) for vertex in vertices)]
    return "\n".join(lines + ["f {} {} {}".format(*face) for face in faces - len(vertices)]) + "\n"


@pytest.fixture
def plant(tmp_path):
    """Object 0 has two bolts that are copies, a pump and a valve. Object 1 meets the valve."""
    parts = [("bolt", 10), ("bolt", 10), ("pump", 0), ("valve", 0.5)]
    path = tmp_path / "plant.obj"
    path.write_text("".join(obj(f"o {n}", box(UNIT).translate([x, 0, 0])) for n, x in parts))
    scene = lanecast.load(path)
    scene.add_boxes([1.5, 0, 0, 2, 1, 1])
    return scene


def names(scene, **options):
    found = scene.list_clashes(**options)
    assert (scene.list_clashes(outputs="pairs", **options)["pairs"] == found["pairs"]).all()
    return [" ".join(row) for row in scene.part_names(found["pairs"], found["primitive_ids"])]


def test_the_named_parts_of_a_file_clash_and_follow_their_object(plant, tmp_path):
    assert names(plant) == ["bolt bolt", "pump valve", "valve "]
    assert plant.list_clashes()["kinds"].tolist() == ["duplicate", "overlap", "touch"]
    assert names(plant, ignore=1) == ["bolt bolt", "pump valve"]
    assert names(plant, ignore=0) == []
    plant.set_transform(0, moved(2, 0, 0))
    plant.save(tmp_path / "plant.lanecast")
    for scene in plant, lanecast.load(tmp_path / "plant.lanecast"):
        assert names(scene) == ["bolt bolt", "pump valve", "pump "]
    plant.add_spheres([4e6, 0, 0, 1])
    assert names(plant, between=([0], [1, 2])) == ["pump "]


def test_between_takes_two_lists_of_objects(plant):
    assert names(plant, between=([1], [0])) == names(plant, between=(0, {1})) == ["valve "]
    assert names(plant, between=([0, 1], [0, 0])) == names(plant)
    assert names(plant, between=([], [0])) == []


@pytest.mark.parametrize(
    "options, message",
    [
        ({"between": ([0], [7])}, "no object has the id 7"),
        ({"between": [[0]]}, "two lists"),
        ({"tolerance": -1}, "tolerance"),
        ({"outputs": "pair"}, "no output"),
        ({"limit": 2}, "more than 2 clashes"),
    ],
)
def test_bad_options_are_named(plant, options, message):
    with pytest.raises(ValueError, match=message):
        plant.list_clashes(**options)
