"""Sparing the projections of one entry from each working out the same thing."""

import functools
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


def last_result_kept(function: Callable[[T], R]) -> Callable[[T], R]:
    """For a pure function of a frozen model. `lru_cache` would hash it, which costs more."""
    last: tuple[T, R] | None = None

    @functools.wraps(function)
    def cached(given: T) -> R:
        nonlocal last
        known = last  # Another thread may replace it.
        if known is None or known[0] is not given:
            known = last = given, function(given)
        return known[1]

    return cached
