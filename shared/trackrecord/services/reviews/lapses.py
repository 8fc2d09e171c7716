"""Removing pending entries that nobody reviewed in time."""

from collections.abc import Iterator
from datetime import datetime

from trackrecord.domain.reviews.pending import LAPSE_AFTER, Pending
from trackrecord.services.context import Context
from trackrecord.storage import reviews
from trackrecord.storage.layout import Range
from trackrecord.storage.unit_of_work import UnitOfWork

_LAPSES_PER_COMMIT = 40


def providers_with_lapses(context: Context, at: datetime) -> Iterator[str]:
    return (entry.provider_agent for entry in reviews.lapsed(context.work(), at))


def lapse_pending(context: Context, provider: str, at: datetime) -> None:
    def lapse_some(work: UnitOfWork, span: Range[Pending]) -> list[Pending]:
        lapsed = work.first(span, _LAPSES_PER_COMMIT)
        for entry in lapsed:
            for side in entry.both_directions():
                work.delete(reviews.pending(side))
        return lapsed

    for span in reviews.incoming_completed_before(provider, at - LAPSE_AFTER):
        while context.transact(lapse_some, span):
            pass
