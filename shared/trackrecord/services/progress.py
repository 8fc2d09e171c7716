"""How long work reports its progress to whoever started it."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Step = TypeVar("Step")


class Tracker(Protocol):
    def __call__(self, steps: Iterable[Step], label: str, total: int | None) -> Iterable[Step]: ...


def untracked(steps: Iterable[Step], label: str, total: int | None) -> Iterable[Step]:
    return steps
