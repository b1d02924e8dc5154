"""FCL and coal behind one interface, for `meshes.py`."""

from collections.abc import Callable
from typing import Any, Protocol

import coal
import fcl
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

Array = NDArray[Any]
Loop = Callable[[], list[float]]
# Two of a peer's objects.
Pair = tuple[Any, Any]


class Peer(Protocol):
    name: str
    queries: tuple[str, ...]

    def mesh(self, vertices: Array, faces: Array) -> Any: ...

    def sphere(self) -> Any:
        """One of radius 1, on which a query costs next to nothing."""

    def place(self, shape: Any, matrix: Array) -> Any: ...

    def loop(self, query: str, pairs: list[Pair]) -> Loop:
        """A call for each pair, which gives a count of contacts or a distance."""

    def broad_phase(self, objects: list[Any]) -> tuple[list[Pair], Callable[[], object]]:
        """The pairs that its manager offers, and as much of that search as runs without Python."""


class Fcl:
    name = "FCL"
    queries: tuple[str, ...] = ("collide", "clearance")

    def mesh(self, vertices: Array, faces: Array) -> Any:
        model = fcl.BVHModel()
        model.beginModel(len(faces), len(vertices))
        model.addSubModel(vertices.astype(np.float64), faces.astype(np.int64))
        model.endModel()
        return model

    def sphere(self) -> Any:
        return fcl.Sphere(1)

    def place(self, shape: Any, matrix: Array) -> Any:
        return fcl.CollisionObject(shape, fcl.Transform(matrix[:3, :3], matrix[:3, 3]))

    def loop(self, query: str, pairs: list[Pair]) -> Loop:
        if query == "collide":
            call, request, result = fcl.collide, fcl.CollisionRequest(), fcl.CollisionResult
        else:
            call, request, result = fcl.distance, fcl.DistanceRequest(), fcl.DistanceResult
        return lambda: [call(a, b, request, result()) for a, b in pairs]

    def broad_phase(self, objects: list[Any]) -> tuple[list[Pair], Callable[[], object]]:
        manager, pairs = fcl.DynamicAABBTreeCollisionManager(), list[Pair]()
        manager.registerObjects(objects)
        manager.setup()
        own = _by_position(objects)
        manager.collide(None, lambda a, b, _: pairs.append((own(a), own(b))))
        # Every pair goes through Python, so FCL has its search for nothing.
        return pairs, lambda: None


class Coal:
    def __init__(self, tree: str, variant: Any) -> None:
        self.name, self._model = f"coal, {tree}, {variant}", getattr(coal, f"BVHModel{tree}")
        self._variant = variant
        self.queries = ("collide",) if tree == "OBB" else ("collide", "clearance")

    def mesh(self, vertices: Array, faces: Array) -> Any:
        model = self._model()
        model.beginModel(len(faces), len(vertices))
        model.addVertices(vertices.astype(np.float64))
        model.addTriangles(faces.astype(np.int64))
        model.endModel()
        model.computeLocalAABB()
        return model

    def sphere(self) -> Any:
        return coal.Sphere(1)

    def place(self, shape: Any, matrix: Array) -> Any:
        return coal.CollisionObject(shape, coal.Transform3s(matrix[:3, :3], matrix[:3, 3]), False)

    def loop(self, query: str, pairs: list[Pair]) -> Loop:
        if query == "collide":
            call, request, result = coal.collide, coal.CollisionRequest(), coal.CollisionResult()
            # These let it stop as soon as it knows the answer.
            request.enable_contact = False
            request.distance_upper_bound = request.break_distance = 0
        else:
            call, request, result = coal.distance, coal.DistanceRequest(), coal.DistanceResult()
            request.enable_signed_distance = False
        request.gjk_variant, clear = self._variant, result.clear
        return lambda: [clear() or call(a, b, request, result) for a, b in pairs]

    def broad_phase(self, objects: list[Any]) -> tuple[list[Pair], Callable[[], object]]:
        manager = coal.DynamicAABBTreeCollisionManager()
        for each in objects:
            manager.registerObject(each)
        manager.setup()
        # Python cannot read the pairs that it collects, so they are found again from its boxes.
        low, high = np.stack([[each.getAABB().min_, each.getAABB().max_] for each in objects], 1)
        near = KDTree((low + high) / 2).query_pairs((high - low).max(), np.inf, 0, "ndarray")
        a, b = near.T
        pairs = near[((low[a] <= high[b]) & (low[b] <= high[a])).all(axis=1)]
        collect = coal.CollisionCallBackCollect(len(pairs))
        manager.collide(collect)
        assert collect.numCollisionPairs() == len(pairs)
        return [(objects[i], objects[j]) for i, j in pairs], lambda: manager.collide(collect)


def _by_position(objects: list[Any]) -> Callable[[Any], Any]:
    """Finds the object that a manager's callback was given a copy of."""
    known = {each.getTranslation().tobytes(): each for each in objects}
    return lambda copy: known[copy.getTranslation().tobytes()]


PEERS: list[Peer] = [
    Fcl(),
    *(Coal(tree, each) for tree in ("OBBRSS", "OBB") for each in coal.GJKVariant.values.values()),
]
