"""Keywords that are accepted so that code written for Open3D or trimesh runs as it is."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeVar

from ._arrays import one_integer

T = TypeVar("T")


def either(**spellings: T | None) -> T:
    """The value of a required argument that has two names."""
    given = [value for value in spellings.values() if value is not None]
    if len(given) != 1:
        raise TypeError(f"give exactly one of {' and '.join(spellings)}")
    return given[0]


def check_samples(nsamples: int) -> None:
    """Open3D votes among this many rays. A winding number needs no vote, so it has no effect."""
    if one_integer("nsamples", nsamples) < 1:
        raise ValueError(f"nsamples must be at least 1, not {nsamples}")


def check_ray_keywords(given: Iterable[str]) -> None:
    """trimesh hands one set of keywords to all its ray queries. Any other is a mistake."""
    known = ("multiple_hits", "max_hits", "return_locations", "triangles_normal", "tree")
    for name in given:
        if name not in known:
            raise TypeError(f"unexpected keyword {name!r}; trimesh has {', '.join(known)}")
