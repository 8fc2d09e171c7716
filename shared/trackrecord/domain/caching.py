"""Sparing the projections from each working out the same thing about a job."""

import functools
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_KEPT = 512  # a full batch


def recent_results_kept(function: Callable[[T], R]) -> Callable[[T], R]:
    """For a pure function of a frozen model. `lru_cache` would hash it, which costs more."""
    kept: dict[int, tuple[T, R]] = {}  # Holding the model keeps its id from being used again.

    @functools.wraps(function)
    def cached(given: T) -> R:
        known = kept.get(id(given))
        if known is None:
            if len(kept) >= _KEPT:
                kept.clear()
            known = kept[id(given)] = given, function(given)
        return known[1]

    return cached
