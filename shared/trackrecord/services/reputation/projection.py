"""What a transaction or a review changes in its provider's reputation, in the same commit."""

from collections.abc import Iterator
from typing import Any

from trackrecord.domain.reputation.advice import Alarm
from trackrecord.domain.reputation.incidents import IncidentKind, IncidentLog, incidents_of
from trackrecord.domain.reputation.job_history import NO_JOBS, JobHistory
from trackrecord.domain.reputation.job_totals import Observation
from trackrecord.domain.reputation.outcomes import outcome_of
from trackrecord.domain.reputation.rater_totals import RaterTotals
from trackrecord.domain.reputation.record import DomainRecord
from trackrecord.domain.reviews.evidence import Change
from trackrecord.domain.reviews.models import Transaction
from trackrecord.domain.reviews.relationship import Relationship
from trackrecord.services.agents import first_parties
from trackrecord.services.reputation.rankings import join_rankings, ranking_reads
from trackrecord.services.reputation.weights import weight_reads, weights_of
from trackrecord.storage import agents, reputation, reviews
from trackrecord.storage.layout import Ref
from trackrecord.storage.unit_of_work import UnitOfWork


def reputation_reads(change: Change) -> list[Ref[Any]]:
    provider, rater = change.provider_agent, change.requester_agent
    refs: list[Ref[Any]] = [agents.agent(rater), *weight_reads([rater])]
    for job, _ in change.sides():
        domain = job.domain
        refs += [reputation.record(provider, domain), reputation.rater_totals(provider, domain, rater)]
        refs += [reputation.incidents(provider, *place) for place in incidents_of(job)]
        refs += ranking_reads(domain) if outcome_of(job) else []
    return refs


def score_reads(provider: str, domain: str, rater: str) -> list[Ref[Any]]:
    """What a review reads, incidents aside."""
    scores: list[Ref[Any]] = [
        reputation.record(provider, domain),
        reputation.rater_totals(provider, domain, rater),
    ]
    return [*scores, *weight_reads([rater]), *ranking_reads(domain)]


def update_reputation(work: UnitOfWork, change: Change, has_histories: bool) -> None:
    provider, rater = change.provider_agent, change.requester_agent
    # A history that lacks the earlier jobs would make a score of the later ones alone.
    first_party = has_histories and bool(first_parties(work, [rater]))
    weight = 1.0 if first_party else weights_of(work, [rater]).of(rater)
    before = {job.domain: _record(work, provider, job.domain) for job, _ in change.sides()}
    histories = {}
    for job, sign, seen in observations(change):
        record, ref = (
            _record(work, provider, job.domain),
            reputation.rater_totals(provider, job.domain, rater),
        )
        totals = work.get(ref) or RaterTotals(rater=rater, domain=job.domain, first_receipt=change.at)
        history = histories[job.domain] = totals.history.counting(seen, sign) if seen else totals.history
        record, news = (
            record.counting(job, sign),
            {"first_party": first_party, **with_history(provider, history)},
        )
        if outcome := outcome_of(job):
            record, totals = record.with_outcome(totals, outcome, sign, weight, change.at, **news)
        else:
            record, totals = record.with_weight(totals, weight, **news)
        work.put(reputation.record(provider, job.domain), record)
        if totals.is_empty and history == NO_JOBS:
            work.delete(ref)
        else:
            work.put(ref, totals)
    _update_incidents(work, change)
    _update_relationship(work, change, histories)
    for domain, earlier in before.items():
        record = _record(work, provider, domain)
        if record.is_listed and (
            not earlier.is_listed or record.is_current(change.at) > earlier.is_current(change.at)
        ):
            join_rankings(work, record, change.at, is_new=not earlier.is_listed)
        if first_party and _is_alarming(change, earlier, record):
            alarm = Alarm(provider=provider, domain=domain, at=change.at)
            work.overwrite(reputation.alarm(alarm), alarm)


def observations(change: Change) -> Iterator[tuple[Transaction, int, Observation | None]]:
    """None where a history has nothing to learn, as when a hub only attests a job."""
    sides = [(job, sign, Observation.of(job)) for job, sign in change.sides()]
    is_same = len(sides) > len({(job.domain, seen) for job, _, seen in sides})
    return ((job, sign, None if is_same else seen) for job, sign, seen in sides)


def with_history(provider: str, history: JobHistory) -> dict[str, object]:
    """The fields of a rater's totals that hold it."""
    return {"history": history, "provider": provider if history.versions else None}


def with_qualities(dealings: Relationship, change: Change, histories: dict[str, JobHistory]) -> Relationship:
    """A review that adds an incident is the dearest commit, so this copy then waits for the next job."""
    if incidents_of(change.before) != incidents_of(change.after) and change.before:
        return dealings
    for domain, history in histories.items():
        current = history.outcomes.current
        dealings = dealings.with_quality(domain, current.jobs, current.quality)
    return dealings


def _update_relationship(work: UnitOfWork, change: Change, histories: dict[str, JobHistory]) -> None:
    ref = reviews.relationship(change.provider_agent, change.requester_agent)
    before = work.get(ref) or Relationship()
    if (after := with_qualities(before, change, histories)) != before:
        work.put(ref, after)


def _record(work: UnitOfWork, provider: str, domain: str) -> DomainRecord:
    return work.get(reputation.record(provider, domain)) or DomainRecord(provider=provider, domain=domain)


def _is_alarming(change: Change, before: DomainRecord, after: DomainRecord) -> bool:
    new = incidents_of(change.after).keys() - incidents_of(change.before).keys()
    if any(domain == after.domain and kind is not IncidentKind.FAILURE for domain, kind in new):
        return True
    return _trouble(after, change) != _trouble(before, change) and after.is_in_trouble(change.at)


def _trouble(record: DomainRecord, change: Change) -> tuple[bool, int | None]:
    last = record.last_change(change.at)
    return record.is_in_trouble(change.at), last and last.changed_at


def _update_incidents(work: UnitOfWork, change: Change) -> None:
    before, after = incidents_of(change.before), incidents_of(change.after)
    for place in {**before, **after}:
        if before.get(place) == after.get(place):
            continue
        ref = reputation.incidents(change.provider_agent, *place)
        log = work.get(ref) or IncidentLog()
        if place in before:
            log = log.without(before[place])
        work.put(ref, log.adding(after[place], change.at) if place in after else log)
