"""One provider's part of the daily job: today's weights for its raters, and its place in rankings."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from trackrecord.domain.reputation.raters import Weights
from trackrecord.domain.reputation.record import DomainRecord
from trackrecord.domain.reputation.views import RankedProvider, ScorePoint
from trackrecord.services.agents import first_parties
from trackrecord.services.context import Context
from trackrecord.services.reputation.upgrade import add_histories
from trackrecord.services.reputation.weights import market_of, weights_of
from trackrecord.storage import agents, reputation
from trackrecord.storage.batching import batches
from trackrecord.storage.unit_of_work import UnitOfWork

# A commit holds 100 items. A smaller one is less likely to meet a review, and so to be retried.
_RATERS_PER_COMMIT = 50


def scored_providers(context: Context, _at: datetime) -> Iterator[str]:
    return (record.provider for record in reputation.all_records(context.work()))


def run_time(work: UnitOfWork, at: datetime) -> datetime:
    """The time of the run that started last, so that a late message can't bring back an older state."""
    return market_of(work).weighed_at or at


def rescore(context: Context, provider: str, at: datetime, weights: Weights | None = None) -> None:
    """`weights` saves reading them, for a caller that rescores everyone."""
    has_evidence = add_histories(context, provider)
    for record in context.work().each(reputation.records_of(provider)):
        raters = context.work().each(reputation.raters_of(provider, record.domain))
        for some in batches(raters, _RATERS_PER_COMMIT):
            work, names = context.work(), [it.rater for it in some]
            work.prefetch(map(agents.agent, names))
            known = weights or weights_of(work, names)
            # A rebuild's scratch copy has no agents, and keeps the marks that it was given.
            own = first_parties(work, names) if has_evidence else {it.rater for it in some if it.first_party}
            today = {name: (1.0, True) if name in own else (known.of(name), False) for name in names}
            if stale := {
                it.rater: today[it.rater] for it in some if (it.weight, it.first_party) != today[it.rater]
            }:
                context.transact(_reweigh, record, stale)
        context.transact(_rank, record, at)


def _reweigh(work: UnitOfWork, listed: DomainRecord, raters: Mapping[str, tuple[float, bool]]) -> None:
    """Raters' totals and their sums move together, so a worker may die or run twice at any point."""
    record_ref = reputation.record(listed.provider, listed.domain)
    refs = [reputation.rater_totals(listed.provider, listed.domain, rater) for rater in raters]
    work.prefetch([record_ref, *refs])
    record = work.get(record_ref) or listed
    for ref in refs:
        if totals := work.get(ref):
            weight, first_party = raters[totals.rater]
            record, totals = record.with_weight(totals, weight, first_party=first_party)
            work.put(ref, totals)
    work.put(record_ref, record)


def _rank(work: UnitOfWork, listed: DomainRecord, at: datetime) -> None:
    place = (listed.provider, listed.domain)
    ref = reputation.ranking(*place)
    work.prefetch([ref, reputation.market()])
    record, at = work.get(reputation.record(*place)) or listed, run_time(work, at)
    entry = RankedProvider.at(record, at) if record.is_listed else None
    if entry == work.get(ref):
        return
    if entry is None:
        work.delete(ref)
        return
    work.put(ref, entry)
    # A run for a past date sees evidence from after it, which that day's point must not show.
    if not entry.expired and record.last_evidence.date() <= at.date():
        work.overwrite(reputation.point(*place, at.date()), ScorePoint.of(entry, at))
