"""Where scores, rater weights, rankings and assigned trust live."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta

from trackrecord.domain.reputation.advice import Alarm, DecidedEvidence
from trackrecord.domain.reputation.incidents import IncidentKind, IncidentLog
from trackrecord.domain.reputation.rater_totals import RaterTotals
from trackrecord.domain.reputation.raters import FirstRaters, Market, RaterWeight
from trackrecord.domain.reputation.record import DomainRecord
from trackrecord.domain.reputation.trust import TrustAssignment
from trackrecord.domain.reputation.views import DomainSummary, Newcomers, RankedProvider, ScorePoint
from trackrecord.domain.reviews.evidence import EvaluationEntry, ReviewEntry
from trackrecord.domain.reviews.models import Transaction
from trackrecord.domain.times import EPOCH, start_of
from trackrecord.storage.layout import ItemKind, Range, Ref, due, key
from trackrecord.storage.port import HIGHEST, Index, IndexKey, Table
from trackrecord.storage.reviews import FEEDBACK, feedback_since
from trackrecord.storage.unit_of_work import UnitOfWork

POINTS_KEPT = timedelta(days=400)

_ALL_RECORDS = "scores"
_ALARMS_DUE = "alarms"
_ALL_WEIGHTS = "weights"


def rank_of(entry: RankedProvider) -> IndexKey:
    position = key(str(int(entry.expired)), f"{1 - entry.interval[0]:.6f}", entry.agent_id)
    return IndexKey(key("rankings", entry.domain), position)


def _with_versions(it: RaterTotals) -> IndexKey | None:
    """The most credible raters come first."""
    if not (it.history.versions and it.provider):
        return None
    credibility = "0" if it.first_party else "1" if it.weight else "2"
    return IndexKey(key("versions", it.provider, it.domain), key(credibility, it.rater))


# Written with the evidence. The lookup entry never changes, so it costs a write only once.
RECORDS = ItemKind(
    Table.EVIDENCE,
    DomainRecord,
    "provider",
    "domain",
    derived=True,
    lookup=lambda it: due(_ALL_RECORDS, EPOCH, it.provider, it.domain),
)
RATER_TOTALS = ItemKind(Table.EVIDENCE, RaterTotals, "voices", derived=True, lookup=_with_versions)
INCIDENTS = ItemKind(Table.EVIDENCE, IncidentLog, "incidents", derived=True)
_NEWCOMERS = ItemKind(Table.EVIDENCE, Newcomers, "newcomers", derived=False)
_ALARMS = ItemKind(
    Table.EVIDENCE,
    Alarm,
    "alarm",
    derived=False,
    lookup=lambda it: due(_ALARMS_DUE, EPOCH, it.provider, it.domain),
)
# Written by the daily job. A provider's first review also adds its ranking, and counts it in its domain.
FIRST_RATERS = ItemKind(Table.EVIDENCE, FirstRaters, "first-raters", derived=False)
MARKET = ItemKind(Table.EVIDENCE, Market, "market", derived=True)
WEIGHTS = ItemKind(
    Table.EVIDENCE, RaterWeight, "weight", derived=True, lookup=lambda it: due(_ALL_WEIGHTS, EPOCH, it.rater)
)
RANKINGS = ItemKind(Table.EVIDENCE, RankedProvider, "ranked", derived=True, listing=rank_of)
DOMAINS = ItemKind(Table.EVIDENCE, DomainSummary, "domains", derived=True)
POINTS = ItemKind(
    Table.EVIDENCE, ScorePoint, "points", derived=False, expires=lambda it: start_of(it.day) + POINTS_KEPT
)
# Written by operators.
_ASSIGNMENTS = ItemKind(
    Table.GOVERNANCE,
    TrustAssignment,
    "trust",
    derived=False,
    lookup=lambda it: IndexKey("assigned-trust", key(it.agent_id, it.domain)),
)
_DECIDED = ItemKind(Table.GOVERNANCE, DecidedEvidence, "trust-settled", derived=False)


def record(provider: str, domain: str) -> Ref[DomainRecord]:
    return RECORDS.at(provider, sort=(domain,))


def records_of(provider: str) -> Range[DomainRecord]:
    return RECORDS.under(provider)


def all_records(work: UnitOfWork) -> Iterator[DomainRecord]:
    return work.due(RECORDS, _ALL_RECORDS)


def provider_ids(work: UnitOfWork) -> set[str]:
    """From the index's keys. Only where a key holds a hash is one of the provider's records read."""
    by_part = {at.pk.partition("#")[2]: at for at in work.due_keys(RECORDS, _ALL_RECORDS)}
    hashed = [Ref(RECORDS, at) for part, at in by_part.items() if key(part) != part]
    work.prefetch(hashed)
    readable = {part for part in by_part if key(part) == part}
    return readable | {found.provider for found in map(work.get, hashed) if found}


def rater_totals(provider: str, domain: str, rater: str) -> Ref[RaterTotals]:
    return RATER_TOTALS.at(provider, sort=(domain, rater))


def raters_of(provider: str, domain: str) -> Range[RaterTotals]:
    return RATER_TOTALS.under(provider, sort=(domain,))


def raters_with_versions(provider: str, domain: str) -> Range[RaterTotals]:
    return RATER_TOTALS.indexed(Index.LOOKUP, key("versions", provider, domain))


def alarm(it: Alarm) -> Ref[Alarm]:
    return _ALARMS.at(it.provider, it.domain)


def alarms(work: UnitOfWork) -> Iterator[Alarm]:
    return work.due(_ALARMS, _ALARMS_DUE)


def newcomers(domain: str) -> Ref[Newcomers]:
    return _NEWCOMERS.at(domain)


def incidents(provider: str, domain: str, kind: IncidentKind) -> Ref[IncidentLog]:
    return INCIDENTS.at(provider, sort=(domain, kind))


def reviewed_jobs(
    work: UnitOfWork, provider: str, entries: int, *, newest: bool = False
) -> list[Transaction]:
    """The jobs whose review or evaluations stand, among the first or last entries of a feedback log."""
    log = Range(FEEDBACK, replace(feedback_since(provider, None).query, descending=newest))
    jobs: dict[tuple[str, str], Transaction] = {}
    for it in sorted((found.root for found in work.first(log, entries)), key=lambda it: it.received_at):
        job = it.transaction
        place = job.requester_agent, job.transaction_id
        if isinstance(it, ReviewEntry) and not it.withdrawn:
            jobs[place] = it.attested_as or job
        elif isinstance(it, EvaluationEntry) and not it.withdrawn:
            jobs[place] = (jobs.get(place) or job.but(review=None)).but(evaluations=job.evaluations)
    return list(jobs.values())


def first_raters() -> Ref[FirstRaters]:
    return FIRST_RATERS.at()


def market() -> Ref[Market]:
    return MARKET.at()


def weight(rater: str) -> Ref[RaterWeight]:
    return WEIGHTS.at(rater)


def all_weights(work: UnitOfWork) -> Iterator[RaterWeight]:
    return work.due(WEIGHTS, _ALL_WEIGHTS)


def ranking(provider: str, domain: str) -> Ref[RankedProvider]:
    return RANKINGS.at(provider, sort=(domain,))


def best_first(domain: str, include_expired: bool) -> Range[RankedProvider]:
    high = HIGHEST if include_expired else f"0#{HIGHEST}"
    return RANKINGS.indexed(Index.LISTING, key("rankings", domain), high=high)


def domain_summary(domain: str) -> Ref[DomainSummary]:
    return DOMAINS.at(sort=(domain,))


def all_domains() -> Range[DomainSummary]:
    return DOMAINS.under()


def point(provider: str, domain: str, day: date) -> Ref[ScorePoint]:
    return POINTS.at(provider, domain, sort=(str(day),))


def points_newest_first(provider: str, domain: str) -> Range[ScorePoint]:
    return POINTS.under(provider, domain, descending=True)


def assignment(agent_id: str, domain: str) -> Ref[TrustAssignment]:
    return _ASSIGNMENTS.at(agent_id, sort=(domain,))


def assignments_of(agent_id: str) -> Range[TrustAssignment]:
    return _ASSIGNMENTS.under(agent_id)


def all_assignments() -> Range[TrustAssignment]:
    return _ASSIGNMENTS.indexed(Index.LOOKUP, "assigned-trust")


def decided_evidence(agent_id: str, domain: str) -> Ref[DecidedEvidence]:
    return _DECIDED.at(agent_id, sort=(domain,))
