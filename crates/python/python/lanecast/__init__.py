"""Ray casting and collision queries on NumPy arrays, with one exact answer on every CPU.

Start with `Scene`, or `load` a mesh file. Names and conventions follow Open3D's
`RaycastingScene`: a miss is `inf` and `INVALID_ID`, signed distance is negative inside,
`nthreads=0` means all cores, and leading dimensions are kept.
"""

from . import planar
from ._arrays import INVALID_ID
from ._assembly import Assembly
from ._broad import INSIDE, INTERSECTING, OUTSIDE, BroadPhase, Frustum, cull, overlapping_pairs
from ._convex import Convex, Separation, convex_overlaps, convex_separations
from ._files import load, read_meshes, read_points
from ._geometry import Geometry
from ._grid import Grid
from ._native import VERSION as __version__
from ._poses import look_at
from ._robot import Robot
from ._scene import Scene
from ._sensors import Camera, Lidar
from ._sweeps import sweep_spheres_plane

__all__ = [
    "INSIDE",
    "INTERSECTING",
    "INVALID_ID",
    "OUTSIDE",
    "Assembly",
    "BroadPhase",
    "Camera",
    "Convex",
    "Frustum",
    "Geometry",
    "Grid",
    "Lidar",
    "Robot",
    "Scene",
    "Separation",
    "__version__",
    "convex_overlaps",
    "convex_separations",
    "cull",
    "load",
    "look_at",
    "overlapping_pairs",
    "planar",
    "read_meshes",
    "read_points",
    "sweep_spheres_plane",
]

# Pickles name these classes, so the private modules stay free to change.
Scene.__module__ = Geometry.__module__ = Assembly.__module__ = __name__
Camera.__module__ = Lidar.__module__ = __name__
