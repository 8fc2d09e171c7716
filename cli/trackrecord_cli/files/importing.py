"""Checking a history against the rules and the store, then recording it."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic

from trackrecord.domain.errors import Refusal, Unavailable
from trackrecord.services.context import Context
from trackrecord.services.progress import Tracker, untracked
from trackrecord.storage.batching import batches
from trackrecord_cli.files.history import History
from trackrecord_cli.files.schema import Schema, Submission
from trackrecord_cli.files.spool import Entry

ROWS_PER_STEP = 200
# SQLite has no queue of writers: one that waits only polls, and needs a gap in which to find the lock free.
PAUSE_FOR_OTHER_WRITERS = 0.025


class RowResult(Enum):
    NEW = auto()
    NOT_RATED = auto()
    ALREADY_THERE = auto()


Action = Callable[[Context, Entry[Submission]], RowResult]


@dataclass(frozen=True)
class ImportKind(Generic[Submission]):
    noun: str
    schema: Schema[Submission]
    check: Action[Submission]
    """Raises what `record` would raise, and writes nothing."""
    record: Action[Submission]


def check_history(
    context: Context, kind: ImportKind[Submission], history: History[Submission], track: Tracker = untracked
) -> Counter[RowResult]:
    """What recording would do. Rows that a rule refuses join the history's problems."""
    return _apply(context, kind.check, history, track(history.entries(), "Checking", history.entry_count()))


def record_history(
    context: Context, kind: ImportKind[Submission], history: History[Submission], track: Tracker = untracked
) -> Counter[RowResult]:
    outcomes = Counter[RowResult]()
    for step in batches(track(history.entries(), "Importing", history.entry_count()), ROWS_PER_STEP):
        with context.store.bulk():
            outcomes += _apply(context, kind.record, history, step)
        time.sleep(PAUSE_FOR_OTHER_WRITERS)
    return outcomes


def _apply(
    context: Context,
    action: Action[Submission],
    history: History[Submission],
    entries: Iterable[Entry[Submission]],
) -> Counter[RowResult]:
    outcomes = Counter[RowResult]()
    for entry in entries:
        try:
            outcomes[action(context, entry)] += 1
        except Unavailable:
            raise  # The store's trouble, not the row's.
        except Refusal as refusal:
            field, message = refusal.issues[0] if refusal.issues else (None, refusal.message)
            history.reject(entry, f"{message.rstrip('.')}.", field)
    return outcomes
