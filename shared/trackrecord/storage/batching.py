"""Cutting work into pieces that fit a commit or a call."""

import time
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

from trackrecord.storage.port import MAX_COMMIT_ITEMS, Store

T = TypeVar("T")
R = TypeVar("R")

# SQLite has no queue of writers. One that waits looks every 25 ms at first, and must find the lock free.
TURN_SECONDS, PAUSE_SECONDS = 0.1, 0.025


def batches(things: Iterable[T], size: int = MAX_COMMIT_ITEMS) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


def in_turns(store: Store, action: Callable[[T], R], things: Iterable[T]) -> list[R]:
    """Act on each thing in bulk, and let a running server write in between."""
    remaining, results = iter(things), []
    while True:
        with store.bulk():
            ends = time.monotonic() + TURN_SECONDS
            for thing in remaining:
                results.append(action(thing))
                if time.monotonic() > ends:
                    break
            else:
                return results
        time.sleep(PAUSE_SECONDS)
