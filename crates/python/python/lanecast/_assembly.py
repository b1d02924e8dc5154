"""`Assembly`: a robot's parts, and the pairs of them to check."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Set
from typing import Any

from numpy.typing import ArrayLike

from . import _native, _stored
from ._arrays import Array, unsigned
from ._bodies import Bodies, Body
from ._geometry import Geometry


class Assembly:
    """Geometries that move apart from each other, such as a robot's links. It never changes.

    `pairs` are (n, 2) indices of the parts to check against each other. A configuration is a pose
    for each part, so poses are (..., parts, 7), (..., parts, 4, 4) or (..., parts, 3), and there is
    a result for each of the leading dimensions.

    Its own queries are of those pairs. It is also a `body` for a `Scene`'s. It pickles.
    """

    def __init__(
        self, geometries: Iterable[Geometry], pairs: ArrayLike | Iterable[tuple[int, int]]
    ) -> None:
        if not isinstance(geometries, Iterable):
            raise TypeError(f"geometries must be a list, not a {type(geometries).__name__}")
        self._parts = list(geometries)
        for index, part in enumerate(self._parts):
            if not isinstance(part, Geometry):
                kind = type(part).__name__
                raise TypeError(f"geometries[{index}] must be a lanecast.Geometry, not {kind}")
        natives = [part._native for part in self._parts]
        listed: Any = list(pairs) if isinstance(pairs, Iterator | Set) else pairs
        self._native = _native.Assembly(natives, unsigned("pairs", listed, 2))

    def test_collisions(
        self, poses: ArrayLike, margin: float = 0, solid: bool = False, *, nthreads: int = 0
    ) -> Array:
        """Whether, in each configuration, one of its pairs touches or is within `margin`.

        With `solid`, a part that lies wholly inside a closed mesh collides with it too.
        """
        return Bodies(None, body_of(self), poses, nthreads=nthreads).collisions(margin, solid)

    def compute_clearance(
        self, poses: ArrayLike, *, max_distance: float | None = None, nthreads: int = 0
    ) -> dict[str, Array]:
        """The least distance within one of its pairs, in each configuration. It is 0 if they touch.

        The keys are those of `Scene.compute_clearance`. The lower part of the nearest pair stands
        for the scene, so `geometry_ids` has its index, and `body_part_ids` has the higher.
        """
        return Bodies(None, body_of(self), poses, nthreads=nthreads).clearances(max_distance)

    def __repr__(self) -> str:
        pairs = len(self._native.pairs()) // 2
        return f"<lanecast.Assembly of {len(self._parts)} parts, with {pairs} pairs>"

    def __getstate__(self) -> dict[str, Any]:
        return _stored.save_assembly([part._native for part in self._parts], self._native.pairs())

    def __setstate__(self, state: dict[str, Any]) -> None:
        parts, pairs = _stored.restore_assembly(state)
        Assembly.__init__(self, map(Geometry._around, parts), pairs)


def body_of(body: Geometry | Assembly) -> Body:
    """A query's `body`, checked."""
    if isinstance(body, Geometry):
        return Body(body._native)
    if not isinstance(body, Assembly):
        raise TypeError(f"body must be a lanecast.Geometry or Assembly, not {type(body).__name__}")
    return Body(body._native, len(body._parts))
