"""What a transaction or a review changes in its provider's reputation, in the same commit."""

from typing import Any

from trackrecord.domain.reputation.incidents import IncidentLog, incidents_of
from trackrecord.domain.reputation.outcomes import outcome_of
from trackrecord.domain.reputation.rater_totals import RaterTotals
from trackrecord.domain.reputation.record import DomainRecord
from trackrecord.domain.reviews.evidence import Change
from trackrecord.services.reputation.weights import weight_reads, weights_of
from trackrecord.storage import reputation
from trackrecord.storage.layout import Ref
from trackrecord.storage.unit_of_work import UnitOfWork


def reputation_reads(change: Change) -> list[Ref[Any]]:
    provider, rater = change.provider_agent, change.requester_agent
    refs: list[Ref[Any]] = []
    for job, _ in change.sides():
        domain = job.domain
        refs.append(reputation.record(provider, domain))
        refs += [reputation.incidents(provider, *place) for place in incidents_of(job)]
        if outcome_of(job):
            refs += [reputation.rater_totals(provider, domain, rater), *weight_reads([rater])]
    return refs


def update_reputation(work: UnitOfWork, change: Change) -> None:
    provider, rater = change.provider_agent, change.requester_agent
    for job, sign in change.sides():
        domain = job.domain
        record_ref = reputation.record(provider, domain)
        record = (work.get(record_ref) or DomainRecord(provider=provider, domain=domain)).counting(job, sign)
        if outcome := outcome_of(job):
            totals_ref = reputation.rater_totals(provider, domain, rater)
            totals = work.get(totals_ref) or RaterTotals(rater=rater, domain=domain, first_receipt=change.at)
            record, totals = record.with_outcome(
                totals, outcome, sign, weights_of(work, [rater]).of(rater), change.at
            )
            if totals.is_empty:
                work.delete(totals_ref)
            else:
                work.put(totals_ref, totals)
        work.put(record_ref, record)
    _update_incidents(work, change)


def _update_incidents(work: UnitOfWork, change: Change) -> None:
    before, after = incidents_of(change.before), incidents_of(change.after)
    for place in before | after:
        if before.get(place) == after.get(place):
            continue
        ref = reputation.incidents(change.provider_agent, *place)
        log = work.get(ref) or IncidentLog()
        if place in before:
            log = log.without(before[place])
        work.put(ref, log.adding(after[place], change.at) if place in after else log)
