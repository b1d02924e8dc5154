"""Times the clashes of a generated building beside IfcOpenShell's clash tree, on one thread.

Each bay has a slab, a column, a plain wall, a wall with an opening, a window in that, a beam, and
a pipe, which in one bay of ten passes through the beam. The whole is turned, so that no face is
along an axis. Both read their own file of the same meshes. The first search includes making the
trees, and the best of the later ones does not.
"""

import argparse
import itertools
import math
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import ifcopenshell
import ifcopenshell.api as api
import ifcopenshell.geom
import numpy as np
import trimesh
from numpy.typing import NDArray

import lanecast

Part = tuple[str, NDArray[Any], NDArray[Any]]

TOLERANCE = 0.002
BAY = np.array([5.0, 4.0, 3.0])


def box(*corners: float) -> trimesh.Trimesh:
    return trimesh.creation.box(bounds=np.reshape(corners, (2, 3)))


def bay(is_faulty: bool) -> dict[str, trimesh.Trimesh]:
    opening = 1.5, 0, 1, 3, 0.2, 2.2
    pipe = trimesh.creation.cylinder(
        0.06, segment=[[2, 0.2, 2.8 if is_faulty else 2.4], [2, 4, 2.8 if is_faulty else 2.4]]
    )
    return {
        "slab": box(0, 0, 0, 5, 4, 0.2),
        "column": box(0, 0, 0.2, 0.3, 0.3, 3),
        "wall": box(0, 0.3, 0.2, 0.2, 4, 3),
        "front": box(0.3, 0, 0.2, 5, 0.2, 3).difference(box(1.5, -1, 1, 3, 1, 2.2)),
        "window": box(*opening),
        "beam": box(0.2, 2, 2.6, 5, 2.25, 3),
        "pipe": pipe,
    }


def building(count: int) -> Iterator[Part]:
    bays, turn = [bay(False), bay(True)], trimesh.transformations.euler_matrix(0, 0, 0.4)
    side = math.ceil((count / len(bays[0])) ** (1 / 3))
    for index, cell in enumerate(itertools.product(range(side), repeat=3)):
        for name, mesh in bays[index % 10 == 0].items():
            vertices = trimesh.transform_points(mesh.vertices + BAY * cell, turn)
            yield f"{name} {index}", vertices, mesh.faces


def write_obj(parts: list[Part], path: Path) -> None:
    with path.open("w") as file:
        for name, vertices, faces in parts:
            file.write(f"o {name}\n")
            file.writelines("v {} {} {}\n".format(*vertex) for vertex in vertices.tolist())
            file.writelines("f {} {} {}\n".format(*f) for f in (faces - len(vertices)).tolist())


def to_ifc(parts: list[Part]) -> tuple[Any, list[Any]]:
    """A model in metres, and its elements."""
    model = ifcopenshell.file(schema="IFC4")
    api.run("root.create_entity", model, ifc_class="IfcProject")
    api.run("unit.assign_unit", model, length={"is_metric": True, "raw": "METERS"})
    context = api.run("context.add_context", model, context_type="Model")
    elements = []
    for name, vertices, faces in parts:
        points = model.createIfcCartesianPointList3D(vertices.tolist())
        mesh = model.createIfcTriangulatedFaceSet(points, None, True, (faces + 1).tolist())
        body = model.createIfcShapeRepresentation(context, "Body", "Tessellation", [mesh])
        shape = model.createIfcProductDefinitionShape(None, None, [body])
        element = model.createIfcBuildingElementProxy(ifcopenshell.guid.new(), Name=name)
        element.Representation = shape
        elements.append(element)
    return model, elements


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def clash_tree(model: Any) -> tuple[float, Any]:
    """With the time that it takes, less that of meshing the model."""
    tree, seconds = ifcopenshell.geom.tree(backend="opencascade.trianglebvh"), 0.0
    shapes = ifcopenshell.geom.iterator(ifcopenshell.geom.settings(), model, 1)
    has_more = shapes.initialize()
    while has_more:
        shape = shapes.get()
        seconds += timed(lambda shape=shape: tree.add_element(shape))[0]  # type: ignore[misc]
        has_more = shapes.next()
    return seconds, tree


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--parts", type=int, default=20_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="where to write the OBJ file")
    options = parser.parse_args()
    parts = list(itertools.islice(building(options.parts), options.parts))
    with tempfile.TemporaryDirectory() as folder:
        write_obj(parts, path := options.keep or Path(folder) / "building.obj")
        scene = lanecast.load(path, nthreads=1)
    model, elements = to_ifc(parts)
    building_time, tree = clash_tree(model)
    searches = {
        "lanecast": lambda: scene.list_clashes(tolerance=TOLERANCE, nthreads=1),
        "lanecast, pairs alone": lambda: scene.list_clashes(outputs="pairs", nthreads=1),
        "IfcOpenShell, intersection": lambda: tree.clash_intersection_many(
            elements, elements, TOLERANCE, False
        ),
        "IfcOpenShell, collision": lambda: tree.clash_collision_many(elements, elements, False),
    }
    rounds = [{name: timed(work) for name, work in searches.items()} for _ in range(options.rounds)]
    print(f"{len(parts):,} parts; IfcOpenShell {ifcopenshell.version}\n")
    print("| Search | First, s | Best, s | Rows |\n|---|---|---|---|")
    for name, (first, found) in rounds[0].items():
        is_ours = isinstance(found, dict)
        first += 0 if is_ours else building_time
        best = min(each[name][0] for each in rounds)
        print(
            f"| {name} | {first:.2f} | {best:.3f} | {len(found['pairs'] if is_ours else found):,} |"
        )
    print(f"\nlanecast's kinds: {dict(Counter(rounds[0]['lanecast'][1]['kinds'].tolist()))}")


if __name__ == "__main__":
    main()
