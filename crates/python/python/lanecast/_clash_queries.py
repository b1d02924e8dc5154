"""A scene's parts against each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arrays import DEFAULT_LIST_LIMIT, Array, contiguous, limit_of, one_number, unsigned
from ._objects import Objects
from ._options import Options, wanted

KINDS = np.array(_native.clash_kinds())
# The shape of each output's rows.
OUTPUTS = {
    "pairs": (2,),
    "kinds": (),
    "depths": (),
    "distances": (),
    "points": (2, 3),
    "primitive_ids": (2,),
    "nested": (),
}


class ClashQueries(Objects):
    """The part of `Scene` that lists clashes."""

    def list_clashes(
        self,
        margin: float = 0,
        tolerance: float = 0,
        between: Sequence[ArrayLike] | None = None,
        outputs: str | Iterable[str] | None = None,
        *,
        limit: int = DEFAULT_LIST_LIMIT,
        mask: int | None = None,
        ignore: int | None = None,
        nthreads: int = 0,
    ) -> dict[str, Array]:
        """The pairs of parts that touch, are within `margin`, or are nested.

        A part is an object, or a named part of a loaded file. `pairs` has the sorted (n, 2) ids of
        their objects, and `primitive_ids` a primitive of each, which `part_names` takes.

        `kinds` has the first that applies of "duplicate", "inside", "overlap", "touch" and "near".
        An overlap of up to `tolerance` is a touch. `depths` has how far one reaches into the other,
        or minus their `distances`. `points` has the (n, 2, 3) points of each that are nearest to
        the other. `nested` says that a piece of one is inside the other, which it does not touch.

        `between` is two lists of ids, and each pair then has an object of each. `outputs` names the
        results that are wanted, and "pairs" alone is several times as quick. More than `limit`
        clashes raise `ValueError`. `mask` and `ignore` are one value each, and choose the objects.
        """
        options = Options({}, nthreads, mask, ignore)
        if options.shape:
            raise ValueError("mask and ignore must each be one integer")
        names = wanted(outputs, OUTPUTS)
        gaps = one_number("margin", margin), one_number("tolerance", tolerance)
        sets = None if between is None else _two_sets(between)
        found = _native.clashes(
            self._world, options.native, gaps, sets, limit_of(limit), names == ["pairs"]
        )
        found["kinds"] = KINDS[found["kinds"]]
        return {name: found[name].reshape(-1, *OUTPUTS[name]) for name in names}


def _two_sets(between: Sequence[ArrayLike]) -> list[Array]:
    if not isinstance(between, Iterable) or len(sets := list(between)) != 2:
        raise ValueError("between must be two lists of ids")
    listed = (list(ids) if isinstance(ids, set | frozenset) else ids for ids in sets)
    return [contiguous(unsigned("between", ids).ravel(), np.uint32) for ids in listed]
