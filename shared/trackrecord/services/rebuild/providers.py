"""Comparing one provider's stored items with its replay, while the service may be changing both."""

import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from trackrecord.services.context import Context
from trackrecord.services.rebuild.coverage import coverage_of, is_one_providers, readable
from trackrecord.services.rebuild.drift import Drift, Finding, as_found, drift_of
from trackrecord.services.rebuild.replay import DamagedEvidence, LogReplay
from trackrecord.services.rebuild.scratch import KeySets
from trackrecord.storage import reviews
from trackrecord.storage.batching import batches
from trackrecord.storage.port import Check, Item, Key, Put, Table, WriteConflict

_SUSPECTS_AT_ONCE = 1000
_ATTEMPTS = 12
_REPAIRS_PER_COMMIT = 10  # of 400 KB at the very most, in a commit of 4 MB


class TooBusy(Exception):
    """The provider's items changed during every attempt to look at them."""


@dataclass(frozen=True)
class ProviderCheck:
    live: Context
    scratch: Context
    replay: LogReplay
    suspects: KeySets
    repair: bool
    report: Callable[[Finding], None]

    def run(self, scanned: Iterable[Key]) -> None:
        """A first look needs no quiet moment: only what differs is looked at again."""
        self.replay.catch_up()
        owner = self.replay.owner
        replayed = (item.key for item in self.scratch.store.scan(Table.EVIDENCE) if is_one_providers(item))
        for some in batches(chain(replayed, self._not_replayed(scanned))):
            for at, is_damage in self._suspicious(some, self.live.store.get_many(some)):
                self.suspects.add(f"{owner} {'damage' if is_damage else 'drift'}", at)
        # Signs of lost evidence first: they stop every repair.
        for group in ("damage", "drift"):
            for some in batches(self.suspects.keys(f"{owner} {group}"), _SUSPECTS_AT_ONCE):
                self._settle(some)

    def _not_replayed(self, keys: Iterable[Key]) -> Iterator[Key]:
        for some in batches(keys):
            replayed = self.scratch.store.get_many(some)
            yield from (at for at in some if at not in replayed)

    def _suspicious(self, keys: Sequence[Key], stored: Mapping[Key, Item]) -> Iterator[tuple[Key, bool]]:
        for at in keys:
            try:
                if self._drift(at, stored.get(at)):
                    yield at, False
            except DamagedEvidence:
                yield at, True

    def _drift(self, at: Key, stored: Item | None) -> Drift | None:
        coverage, replayed = coverage_of(at), self.scratch.store.get_many([at]).get(at)
        assert coverage is not None, f"a replay made {at}, which rebuild doesn't cover"
        if replayed and stored and replayed._replace(rev=stored.rev) == stored:
            return None
        if replayed is None and stored and coverage.owner_of(stored) != self.replay.owner:
            return None  # A hub has moved the transaction to another provider.
        if coverage.kind in reviews.LOGS and not (replayed and stored):
            raise DamagedEvidence(f"The entry {at.pk} {at.sk} is not where it belongs.")
        job = readable(reviews.TRANSACTIONS, stored) if coverage.kind is reviews.TRANSACTIONS else None
        if job and self.replay.has_lost_entry_of(job):
            raise DamagedEvidence(f"An entry about the transaction {job.transaction_id!r} is missing.")
        return drift_of(coverage, at, stored, self.replay.expected(coverage.kind, at, replayed, stored))

    def _settle(self, keys: list[Key]) -> None:
        store = self.live.store
        for attempt in range(_ATTEMPTS):
            findings: list[Finding] = []
            # SQLite holds still for this. On DynamoDB the items are read before and after instead.
            with store.bulk() if self.repair else store.snapshot():
                is_settled = self._look_again(keys, findings)
            for finding in findings:
                self.report(finding)
            if is_settled:
                return
            time.sleep(random.uniform(0, 0.05 * attempt))
        raise TooBusy

    def _look_again(self, keys: list[Key], findings: list[Finding]) -> bool:
        """False if the service got in the way. What was repaired before it did is in `findings` even so."""
        watched = [*self.replay.guard_keys, *keys]
        stored = self.live.store.get_many(watched)
        self.replay.catch_up()
        if self.live.store.get_many(watched) != stored:
            return False
        drifts = [drift for at in keys if (drift := self._drift(at, stored.get(at)))]
        if not self.repair:
            findings += [drift.finding for drift in drifts]
            return True
        for some in batches(drifts, _REPAIRS_PER_COMMIT):
            writes = [drift.write for drift in some]
            unwritten = set(self.replay.guard_keys) - {write.key for write in writes}
            try:
                self.live.store.commit([*writes, *(Check(at, as_found(stored.get(at))) for at in unwritten)])
            except WriteConflict:
                return False
            findings += [drift.finding._replace(repaired=True) for drift in some]
            for write in writes:
                stored.pop(write.key, None)
                if isinstance(write, Put):
                    stored[write.key] = write.item
        return True
