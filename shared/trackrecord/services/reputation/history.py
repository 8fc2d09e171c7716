"""A score over time: the daily job's points, and before those, what the reviews imply."""

from datetime import date
from itertools import groupby

from trackrecord.domain.reputation.record import DomainRecord, InMemoryRecord
from trackrecord.domain.reputation.views import DomainScore, ScoreHistory, ScorePoint
from trackrecord.domain.reviews.models import Transaction
from trackrecord.services.agents import first_parties
from trackrecord.services.context import Context
from trackrecord.services.reputation.scores import records_in
from trackrecord.services.reputation.weights import weights_of
from trackrecord.storage import reputation
from trackrecord.storage.unit_of_work import UnitOfWork

REVIEWS_REPLAYED = 500


def read_history(context: Context, agent_id: str, domain: str | None) -> ScoreHistory:
    """Without a domain, the one with the most evidence."""
    work, now = context.work(), context.clock()
    records = [record for record in records_in(work, agent_id, domain) if record.outcomes]
    if not records:
        return ScoreHistory(agent_id=agent_id, domain=domain, points=[])
    record = max(records, key=lambda it: DomainScore.of(it, now).evidence)
    points = work.first(reputation.points_newest_first(agent_id, record.domain), reputation.POINTS_KEPT.days)
    if now < record.expires_at:
        points.append(ScorePoint.of(DomainScore.of(record, now), now))
    by_day = {point.day: point for point in points}
    first_day = min(by_day, default=date.max)
    logged = reputation.reviewed_jobs(work, agent_id, REVIEWS_REPLAYED)
    kept = [job for job in logged if job.domain == record.domain]
    earlier = _reconstructed(work, record, [job for job in kept if job.outcome_at.date() < first_day])
    if by_day and earlier and len(kept) < record.counts.reviews and kept[-1].outcome_at.date() < first_day:
        by_day[first_day] = by_day[first_day].but(after_gap=True)
    return ScoreHistory(
        agent_id=agent_id, domain=record.domain, points=[*earlier, *(by_day[day] for day in sorted(by_day))]
    )


def _reconstructed(work: UnitOfWork, record: DomainRecord, jobs: list[Transaction]) -> list[ScorePoint]:
    """No daily job saw an imported history happen, so the provider's first reviews are replayed."""
    raters = {job.requester_agent for job in jobs}
    weights, own = weights_of(work, raters), first_parties(work, raters) if record.first_party.jobs else set()
    replay = InMemoryRecord(record.provider, record.domain)
    points = []
    for _, same_day in groupby(
        sorted(jobs, key=lambda job: job.outcome_at), key=lambda job: job.outcome_at.date()
    ):
        for job in same_day:
            replay.add(job, weights.of(job.requester_agent), first_party=job.requester_agent in own)
        if replay.record.outcomes:
            at = replay.record.last_evidence
            points.append(ScorePoint.of(DomainScore.of(replay.record, at), at, reconstructed=True))
    return points
