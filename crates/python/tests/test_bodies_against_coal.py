"""Every pair of convex shapes at random poses, against coal and against their support functions."""

import itertools

import numpy as np
import pytest

import lanecast
from lanecast import Geometry

coal = pytest.importorskip("coal")

KINDS = ["sphere", "box", "capsule", "cylinder", "hull"]
POSES = 150
# Coal's search for a depth stops this short of the answer on curved shapes.
COAL_TOLERANCE = 2e-4


def make(kind, rng):
    """A shape for each library, and how far it reaches along each of some unit directions."""
    r, h, d = sizes = np.float32(rng.uniform(0.2, 1, 3)).tolist()
    rod = [[0, 0, -h, 0, 0, h, r]]
    if kind == "sphere":
        return Geometry.spheres([[0, 0, 0, r]]), coal.Sphere(r), lambda n: r
    if kind == "box":
        box = Geometry.boxes([[-r, -h, -d, r, h, d]])
        return box, coal.Box(2 * r, 2 * h, 2 * d), lambda n: abs(n) @ sizes
    if kind == "capsule":
        return Geometry.capsules(rod), coal.Capsule(r, 2 * h), lambda n: r + h * abs(n[:, 2])
    if kind == "cylinder":
        return (
            Geometry.cylinders(rod),
            coal.Cylinder(r, 2 * h),
            lambda n: r * np.hypot(n[:, 0], n[:, 1]) + h * abs(n[:, 2]),
        )
    points = rng.normal(size=(100, 3))
    points = np.float32(points / np.linalg.norm(points, axis=1, keepdims=True) * sizes)
    listed = coal.StdVec_Vec3s()
    listed.extend(np.float64(points))
    hull = coal.Convex.convexHull(listed, True, "Qt")
    return Geometry.hull(points), hull, lambda n: (n @ points.T).max(axis=1)


class Pair:
    """One shape in a scene at `offset`, and another as a body: deep in it, near it and apart."""

    def __init__(self, kinds, offset):
        rng = np.random.default_rng([KINDS.index(kind) for kind in kinds])
        (fixed, self.fixed, self.fixed_reach) = make(kinds[0], rng)
        (self.body, self.moving, self.body_reach) = make(kinds[1], rng)
        self.offset, self.scene = offset, lanecast.Scene()
        self.scene.add_instance(fixed, offset)
        self.positions = rng.normal(size=(POSES, 3)) * rng.choice([0.05, 0.7, 1.5], (POSES, 1))
        turns = np.linalg.qr(rng.normal(size=(POSES, 3, 3)))[0]
        self.turns = turns * np.linalg.det(turns)[:, None, None]
        self.poses = np.tile(np.eye(4), (POSES, 1, 1))
        self.poses[:, :3, :3], self.poses[:, :3, 3] = self.turns, self.positions + offset
        self.motions = rng.normal(0, 0.7, (POSES, 3)) - 1.5 * self.positions

    def coal_gaps(self, shifts=0):
        """Distances, or minus the depths."""
        request, still = coal.DistanceRequest(), coal.Transform3s()
        request.gjk_tolerance, request.epa_max_iterations = 1e-9, 1000
        measure, placed = coal.ComputeDistance(self.fixed, self.moving), self.positions + shifts
        poses = itertools.starmap(coal.Transform3s, zip(self.turns, placed, strict=True))
        return np.array([measure(still, pose, request, coal.DistanceResult()) for pose in poses])

    def sphere_and_cylinder_gaps(self):
        sphere, cylinder, centres = self.moving, self.fixed, self.positions
        if isinstance(cylinder, coal.Sphere):
            sphere, cylinder = cylinder, sphere
            centres = np.einsum("nij,ni->nj", self.turns, -centres)
        side = np.hypot(centres[:, 0], centres[:, 1]) - cylinder.radius
        cap = abs(centres[:, 2]) - cylinder.halfLength
        inside = np.maximum(side, cap).clip(max=0)
        return np.hypot(side.clip(0), cap.clip(0)) + inside - sphere.radius

    def gaps_along(self, normals):
        backwards = -np.einsum("nij,ni->nj", self.turns, normals)
        reach = self.fixed_reach(normals) + self.body_reach(backwards)
        return (self.positions * normals).sum(axis=1) - reach


@pytest.fixture(params=itertools.product(KINDS, KINDS), ids="-".join)
def kinds(request):
    return request.param


@pytest.fixture(params=[(0.0, 0.0, 0.0), (500_000.1, 4_000_000.2, 0.0)], ids=["near", "far"])
def pair(kinds, request):
    return Pair(kinds, request.param)


def test_collisions_and_clearances(pair):
    gaps = pair.coal_gaps()
    assert 10 < (gaps > 0).sum() < POSES - 10
    for margin in [0, 0.3]:
        wrong = pair.scene.test_collisions(pair.body, pair.poses, margin) != (gaps <= margin)
        assert (abs(gaps[wrong] - margin) < 1e-5).all()
    found = pair.scene.compute_clearance(pair.body, pair.poses)
    np.testing.assert_allclose(found["distances"], gaps.clip(0), 0, 1e-5)
    lengths = np.linalg.norm(found["points"] - found["body_points"], axis=1)
    np.testing.assert_allclose(lengths, found["distances"], 0, 1e-5)
    assert (pair.scene.compute_signed_distance(found["points"]) < 1e-5).all()


def test_depths_and_normals(pair, kinds):
    contacts = pair.scene.list_contacts(pair.body, pair.poses, 100)
    assert contacts["pose_splits"].tolist() == list(range(POSES + 1))
    gaps = pair.coal_gaps()
    if set(kinds) == {"sphere", "cylinder"}:
        # Coal 3.0 overstates some depths of a centre that is inside the cylinder.
        gaps = pair.sphere_and_cylinder_gaps()
    np.testing.assert_allclose(-contacts["depths"], gaps, 0, COAL_TOLERANCE)
    np.testing.assert_allclose(-contacts["depths"], pair.gaps_along(contacts["normals"]), 0, 1e-5)


def test_casts_stop_at_the_margin_and_no_later(pair):
    margin, start = 0.05, pair.coal_gaps()
    t = pair.scene.cast_body(pair.body, pair.poses, pair.motions, margin)["t"]
    clear, travelled = start > margin, pair.motions * t.clip(0, 1)[:, None]
    hit = clear & np.isfinite(t)
    assert hit.sum() > 5
    np.testing.assert_allclose(pair.coal_gaps(travelled)[hit], margin, 0, 1e-5)
    for share in [0.3, 0.6, 0.9, 1]:
        assert (pair.coal_gaps(travelled * share)[clear] > margin - 1e-5).all()


def test_slides_end_outside(pair):
    ends = pair.scene.slide_body(pair.body, pair.poses, pair.motions, 0.05)["positions"]
    gaps = pair.coal_gaps(ends - pair.offset - pair.positions)
    assert (gaps[pair.coal_gaps() > -0.05] > 0.049).all()
