"""A robot arm's meshes and poses for the peers, read and worked out without lanecast."""

import itertools
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import trimesh
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass
class Joint:
    """Holds a child link to its parent. One with no limits is fixed."""

    parent: str
    child: str
    origin: Array
    axis: Array
    limits: tuple[float, float] | None
    slides: bool = False

    def motions(self, values: Array) -> Array:
        """A 4×4 matrix for each angle or distance."""
        axis, values = self.axis / np.linalg.norm(self.axis), values[..., None, None]
        step = np.zeros((4, 4))
        if self.slides:
            step[:3, 3] = axis
            return np.asarray(np.eye(4) + values * step)
        step[:3, :3] = np.cross(np.eye(3), axis)
        return np.asarray(np.eye(4) + np.sin(values) * step + (1 - np.cos(values)) * (step @ step))


@dataclass
class Arm:
    """A mesh for each link that has a shape, and the joints, with parents before children."""

    meshes: dict[str, trimesh.Trimesh]
    joints: list[Joint]
    # The pairs of links that need no check.
    allowed: set[frozenset[str]]

    @property
    def limits(self) -> Array:
        """The least and the greatest value of each joint that moves, as two rows."""
        return np.array([joint.limits for joint in self.joints if joint.limits]).T

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The indices of the meshes to check against each other."""
        every = itertools.combinations(enumerate(self.meshes), 2)
        return [(i, j) for (i, a), (j, b) in every if {a, b} not in self.allowed]

    def poses(self, configurations: Array) -> Array:
        """Forward kinematics: from (..., joints) values to (..., meshes, 4, 4) matrices."""
        values = iter(np.moveaxis(configurations, -1, 0))
        base = np.broadcast_to(np.eye(4), (*configurations.shape[:-1], 4, 4))
        links = {self.joints[0].parent: base}
        for joint in self.joints:
            still = links[joint.parent] @ joint.origin
            links[joint.child] = still @ joint.motions(next(values)) if joint.limits else still
        return np.stack([links[name] for name in self.meshes], axis=-3)


def read_arm(path: Path) -> Arm:
    """From a URDF's collision shapes. An SRDF of the same name says which pairs need no check.

    A joint that mimics another stays at zero.
    """
    import yourdfpy

    logging.getLogger("yourdfpy").setLevel(logging.ERROR)
    urdf = yourdfpy.URDF.load(str(path), load_meshes=False)
    joints, links = [], [urdf.base_link]
    for link in links:
        for joint in (joint for joint in urdf.robot.joints if joint.parent == link):
            limits = None
            if joint in urdf.actuated_joints and joint.type in ("revolute", "prismatic"):
                limits = (joint.limit.lower or 0.0, joint.limit.upper or 0.0)
            elif joint in urdf.actuated_joints and joint.type == "continuous":
                limits = (-np.pi, np.pi)
            origin, slides = _matrix(joint.origin), joint.type == "prismatic"
            joints.append(Joint(link, joint.child, origin, joint.axis, limits, slides))
            links.append(joint.child)
    meshes = {
        link: trimesh.util.concatenate(
            [_mesh(own.geometry, path).apply_transform(_matrix(own.origin)) for own in shapes]
        )
        for link in links
        if (shapes := urdf.link_map[link].collisions)
    }
    allowed = _neighbours(meshes, joints)
    if (srdf := path.with_suffix(".srdf")).exists():
        for pair in ElementTree.parse(srdf).iter("disable_collisions"):
            allowed.add(frozenset([pair.attrib["link1"], pair.attrib["link2"]]))
    return Arm(meshes, joints, allowed)


def _neighbours(meshes: dict[str, trimesh.Trimesh], joints: list[Joint]) -> set[frozenset[str]]:
    """Each link with the nearest one before it that has a shape, as the two touch at the joint."""
    before: dict[str, str] = {}
    for joint in joints:
        has_shape = joint.parent in meshes
        before[joint.child] = joint.parent if has_shape else before.get(joint.parent, "")
    return {frozenset(pair) for pair in before.items()}


def _matrix(origin: Array | None) -> Array:
    return np.eye(4) if origin is None else origin


def _mesh(shape: Any, urdf: Path) -> Any:
    if shape.box:
        return trimesh.creation.box(shape.box.size)
    if shape.cylinder:
        return trimesh.creation.cylinder(shape.cylinder.radius, shape.cylinder.length)
    if shape.sphere:
        return trimesh.creation.icosphere(2, shape.sphere.radius)
    # A package's files are looked for in the URDF's folder and in those above it.
    name = shape.mesh.filename.split("://")[-1]
    for folder in urdf.resolve().parents:
        if (folder / name).exists():
            scale = 1 if shape.mesh.scale is None else shape.mesh.scale
            return trimesh.load_mesh(folder / name).apply_scale(scale)
    raise FileNotFoundError(f"{urdf}: cannot find {shape.mesh.filename}")
