import pickle
import pickletools
import zlib
from pathlib import Path

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from shapes import CUBE_FACES, CUBE_VERTICES, UP, assert_same, moved, random_rays

import lanecast
from lanecast.trimesh import CollisionManager

FAR = np.array([500_000.125, 5_000_000.25, 0])
# `sample()` as version 1 stored it. It is never made again: later releases must read it.
VERSION_1 = Path(__file__).with_name("scene_v1.pickle")
# Likewise `sensors()` in version 1, and `newer_samples()` in version 2.
SENSORS_1 = Path(__file__).with_name("sensors_v1.pickle")
VERSION_2 = Path(__file__).with_name("samples_v2.pickle")
# In version 3: `newer_samples()`, `newest_samples()`, and the first of the former as a file.
VERSION_3 = Path(__file__).with_name("samples_v3.pickle")
NEWEST_3 = Path(__file__).with_name("newest_v3.pickle")
FILE_3 = Path(__file__).with_name("scene_v3.lanecast")


def sample():
    scene = lanecast.Scene()
    scene.add_triangles(CUBE_VERTICES + FAR, CUBE_FACES)
    scene.remove(scene.add_spheres([*FAR, 1]))
    scene.set_mask(scene.add_instance(0, moved(0, 0, 2)), 0b10)
    scene.add_spheres([*FAR + [0.25, 0.5, 6], 1])
    scene.add_boxes([*FAR + [0, 0, 8], *FAR + [1, 1, 9]])
    scene.add_planes([0, 0, 1, -12])
    return scene


def sensors():
    return [
        lanecast.Camera.pinhole(60, 4, 3),
        lanecast.Camera.orthographic(2, 5, 2),
        lanecast.Lidar([-3, 5], 8),
    ]


def newer_samples(folder):
    corners = "".join(f"v {x} {y} {z}\n" for x, y, z in FAR + [[0, 0, 0], [9, 0, 0], [0, 9, 0]])
    (folder / "floor.obj").write_text(f"{corners}g Fußboden\nf 1 2 3\n", "utf-8")
    scene, hull = lanecast.load(folder / "floor.obj"), lanecast.Geometry.hull(CUBE_VERTICES)
    scene.remove(scene.add_spheres([*FAR, 1]))
    scene.set_groups(scene.add_instances(hull, FAR + [[0, 0, 2], [0, 0, 4]]), 77)
    scene.set_mask(scene.add_capsules([*FAR + [0.25, 0.5, 7], *FAR + [0.25, 0.5, 8], 1]), 0b10)
    scene.add_cylinders([*FAR + [0, 0, 10], *FAR + [0, 0, 11], 1])
    link = lanecast.Geometry.capsules([0, 0, 0, 1, 0, 0, 0.125])
    camera = lanecast.Camera.from_intrinsics([[2, 0, 1], [0, 4, 1], [0, 0, 1]], 4, 3)
    return scene, hull, lanecast.Assembly([link, hull, link], [[0, 2]]), camera


def newest_samples():
    land = lanecast.Scene()
    hill = lanecast.Geometry.height_field([[0, 1, 2], [0, 1, np.nan]], spacing=10)
    land.add_instance(hill, FAR)
    robot = lanecast.Robot.from_urdf(Path(__file__).parents[1] / "examples/arm.urdf")
    robot = robot.attach(lanecast.Geometry.spheres([0, 0, 0, 0.5]), robot.link_names[0])
    camera = lanecast.Camera.pinhole(60, 4, 3, min_range=1, max_range=9)
    lidar = lanecast.Lidar.from_directions([[[1, 0, 0], [0, 0, 1]]], max_range=5)
    manager = CollisionManager()
    manager.add_object("tall", trimesh.creation.box(), np.diag([1, 1, 4, 1]))
    manager.add_object("beside", trimesh.creation.box(), moved(3, 0, 0))
    return land, robot.at([0, 0, 2]), camera, lidar, manager


def restore(state):
    scene = lanecast.Scene.__new__(lanecast.Scene)
    scene.__setstate__(state)
    return scene


def first_state(path):
    """That of the first object in a pickle, as it is stored."""
    states = []

    class Recorder:
        def __setstate__(self, state):
            states.append(state)

    class Reader(pickle.Unpickler):
        def find_class(self, module, name):
            return Recorder

    with path.open("rb") as file:
        Reader(file).load()
    return states[0]


@pytest.mark.parametrize("built", [False, True])
def test_a_restored_scene_gives_the_same_bits(built):
    scene, rays = sample(), random_rays(500) + [*FAR, 0, 0, 0]
    if built:
        scene.build()
        scene.set_vertices(0, CUBE_VERTICES * 1.5 + FAR)
    twin = pickle.loads(pickle.dumps(scene))
    assert_same(twin.list_intersections(rays), scene.list_intersections(rays))


def test_version_1_is_still_read():
    scene, ray = pickle.loads(VERSION_1.read_bytes()), np.add(UP, [*FAR, 0, 0, 0])
    assert scene.geometry_ids == [0, 2, 3, 4, 5]
    hits = scene.cast_rays(ray, tnear=[0, 3.5, 3.5, 9.5, 12], mask=[2, 2, 1, 1, 1])
    assert hits["geometry_ids"].tolist() == [0, 2, 3, 4, 5]
    assert_allclose(hits["t_hit"], [2, 4, 7, 10, 14], 1e-6)
    assert scene.cast_rays(ray, ignore=0)["geometry_ids"] == 2
    assert scene.part_names(scene.geometry_ids).tolist() == [""] * 5
    assert scene.add_spheres([0, 0, 0, 1]) == 6


def test_the_sensors_of_version_1_are_still_read():
    for stored, new in zip(pickle.loads(SENSORS_1.read_bytes()), sensors(), strict=True):
        assert type(stored) is type(new)
        assert np.array_equal(stored.rays([1, 2, 3]), new.rays([1, 2, 3]))


@pytest.mark.parametrize("is_stored", [True, False])
def test_what_version_3_added_is_still_read(is_stored):
    stored = NEWEST_3.read_bytes() if is_stored else pickle.dumps(newest_samples())
    land, robot, camera, lidar, manager = pickle.loads(stored)
    hits = land.cast_rays(origins=FAR + [[5, 5, 9], [15, 5, 9]], directions=[0, 0, -1])
    assert hits["t_hit"].tolist() == [8.5, np.inf]
    scene = lanecast.Scene()
    scene.add_planes([0, 0, 1, 0])
    assert len(robot.joint_names) == 5
    assert scene.compute_link_clearances(robot, np.zeros(5))["distances"][0] == 1.5
    assert camera.rays([0, 0, 0])[2, 3, 6:].tolist() == [1, 9]
    assert lidar.rays([0, 0, 0])[0, 1, 3:].tolist() == [0, 0, 1, 0, 5]
    assert manager.min_distance_internal(None, True) == (2, ("beside", "tall"))


@pytest.mark.parametrize("path", [VERSION_2, VERSION_3, FILE_3, None])
def test_versions_2_and_3_are_still_read(path, tmp_path):
    is_pickle = path in (VERSION_2, VERSION_3)
    stored = path.read_bytes() if is_pickle else pickle.dumps(newer_samples(tmp_path))
    (scene, hull, arm, camera), ray = pickle.loads(stored), np.add(UP, [*FAR, 0, 0, 0])
    if path == FILE_3:
        scene = lanecast.load(path)
    hits = scene.list_intersections(ray)
    assert hits["geometry_ids"].tolist() == [0, 2, 2, 3, 3, 4, 4, 5, 5]
    assert_allclose(hits["t_hit"], [2, 4, 5, 6, 7, 8, 11, 12, 13], 1e-6)
    assert scene.cast_rays(ray, tnear=3, ignore=77, mask=1)["geometry_ids"] == 5
    assert scene.part_names(scene.geometry_ids).tolist() == ["Fußboden", "", "", "", ""]
    assert scene.compute_clearance(hull, FAR + [0, 0, 0.25])["distances"] == 0.25
    assert arm.compute_clearance([[0, 0, 0], [1, 0, 0], [2, 0, 0]])["distances"] == 0.75
    assert_allclose(camera.rays([0, 0, 0])[1, 3, 3:6], [0.5**0.5, 0, 0.5**0.5], atol=1e-6)
    assert scene.add_spheres([*FAR, 1]) == 6


@pytest.mark.parametrize(
    "thing",
    [
        sample(),
        lanecast.Geometry.planes([0, 0, 1, 2]),
        lanecast.Camera.pinhole(60, 4, 3),
        lanecast.Lidar([0, 5], 8),
    ],
)
def test_a_pickle_names_only_the_public_class(thing):
    steps = pickletools.genops(pickle.dumps(thing, 3))
    names = [argument for code, argument, _ in steps if code.name == "GLOBAL"]
    assert names == [f"lanecast {type(thing).__name__}"]


@pytest.mark.parametrize("sensor", [lanecast.Camera.orthographic(2, 4, 3), lanecast.Lidar([5], 8)])
def test_a_restored_sensor_makes_the_same_rays(sensor):
    assert np.array_equal(
        pickle.loads(pickle.dumps(sensor)).rays([1, 2, 3]), sensor.rays([1, 2, 3])
    )


def test_a_newer_version_asks_for_an_upgrade():
    with pytest.raises(ValueError, match="version 4 .* upgrade"):
        restore({**sample().__getstate__(), "version": 4})


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: [],
        lambda state: {"version": 1},
        lambda state: {**state, "version": None},
        lambda state: {**state, "header": state["header"].replace("balanced", "best")},
        lambda state: {**state, "arrays": state["arrays"][1:]},
        lambda state: {
            **state,
            "arrays": [*state["arrays"][:-1], state["arrays"][-1] + b"@"],
        },
        lambda state: {**state, "arrays": [array[::-1] for array in state["arrays"]]},
    ],
)
@pytest.mark.parametrize("path", [VERSION_1, VERSION_2])
def test_a_damaged_scene_of_an_earlier_version_is_refused(damage, path):
    state = damage(first_state(path))
    with pytest.raises(ValueError, match="the stored scene is damaged"):
        restore(state)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-9], lambda data: data[::-1], lambda data: data.replace(b"@", b"A"), str],
)
def test_a_damaged_scene_is_refused(damage):
    state = sample().__getstate__()
    with pytest.raises(ValueError, match="the stored scene is damaged"):
        restore({**state, "world": damage(state["world"])})


def test_an_earlier_object_stays_in_the_group_that_has_its_id():
    state = first_state(VERSION_2)
    rows = np.frombuffer(state["arrays"][-2], "<u4").reshape(-1, 5).copy()
    rows[1, 3] = 0
    state["arrays"][-2] = rows.tobytes()
    state["checksum"] = zlib.crc32(b"".join([state["header"].encode(), *state["arrays"]]))
    assert restore(state).cast_rays(np.add(UP, [*FAR, 0, 0, 0]), ignore=0)["geometry_ids"] == 3
