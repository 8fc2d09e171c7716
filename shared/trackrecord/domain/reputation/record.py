"""A provider's record in one domain: one small item, however long the history."""

from datetime import UTC, datetime, timedelta
from typing import Self

from pydantic import ConfigDict, Field

from trackrecord.domain.fields import Model
from trackrecord.domain.reputation.decay import added, decayed
from trackrecord.domain.reputation.hub_formula import HubSums
from trackrecord.domain.reputation.job_counts import JobCounts
from trackrecord.domain.reputation.outcomes import JobOutcome, JobRef, newest, outcome_of, unretracted
from trackrecord.domain.reputation.rater_totals import RaterTotals
from trackrecord.domain.reputation.raters import Weights
from trackrecord.domain.reputation.sums import HALF_LIVES, ScoreSums
from trackrecord.domain.reputation.trend import Trend, trend_of
from trackrecord.domain.reviews.models import Transaction

EXPIRY = timedelta(days=180)
_LATEST_KEPT = 3


class DomainRecord(Model):
    """`sums` is the total of its raters' contributions, so change their totals only through this class."""

    # The aliases are the stored names.
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    provider: str
    domain: str
    outcomes: int = 0
    attested: int = 0
    raters: int = Field(default=0, alias="voices")
    last_received: float = Field(default=0, alias="heard_at")  # when the last outcome arrived
    at: float = 0  # the time that `sums` stand at; both are Unix seconds
    sums: ScoreSums = ScoreSums()
    latest: tuple[JobRef, ...] = ()
    hub: HubSums = HubSums()
    counts: JobCounts = Field(default=JobCounts(), alias="conduct")

    @property
    def last_evidence(self) -> datetime:
        return datetime.fromtimestamp(self.latest[0].at, UTC)

    @property
    def expires_at(self) -> datetime:
        return self.last_evidence + EXPIRY

    def sums_at(self, now: datetime) -> ScoreSums:
        return ScoreSums(*decayed(self.sums, HALF_LIVES, now.timestamp() - self.at))

    def is_degrading(self, now: datetime) -> bool:
        is_current = self.outcomes > 0 and now < self.expires_at
        return is_current and trend_of(self.sums_at(now), self.counts.failures) is Trend.DEGRADING

    def counting(self, job: Transaction, sign: int) -> Self:
        """The counts that need no rater's weight."""
        hub = self.hub.plus(HubSums.of(job.review), sign) if job.review else self.hub
        return self.but(counts=self.counts.plus(JobCounts.of(unretracted(job)), sign), hub=hub)

    def with_outcome(
        self, totals: RaterTotals, outcome: JobOutcome, sign: int, weight: float, received_at: datetime
    ) -> tuple[Self, RaterTotals]:
        """Add one of a rater's outcomes, or take it out."""
        after = totals.counting(outcome, sign).but(weight=weight)
        record = self._replacing(totals, after)
        outcomes = self.outcomes + sign
        record = record.but(
            outcomes=outcomes,
            attested=self.attested + sign * outcome.attested,
            raters=self.raters + totals.is_empty - after.is_empty,
            last_received=received_at.timestamp() if sign > 0 else self.last_received,
            latest=newest(self.latest, outcome.ref, sign, _LATEST_KEPT),
        )
        return record if outcomes else record.but(sums=ScoreSums(), at=0, latest=()), after

    def with_weight(self, totals: RaterTotals, weight: float) -> tuple[Self, RaterTotals]:
        after = totals.but(weight=weight)
        return self._replacing(totals, after), after

    def _replacing(self, before: RaterTotals, after: RaterTotals) -> Self:
        at = max(self.at, after.at)
        change = decayed(after.contribution(), HALF_LIVES, at - after.at)
        if not before.is_empty:
            gone = decayed(before.contribution(), HALF_LIVES, at - before.at)
            change = [new - old for new, old in zip(change, gone, strict=True)]
        return self.but(
            at=at, sums=ScoreSums(*added(decayed(self.sums, HALF_LIVES, at - self.at), change, 1))
        )


class InMemoryRecord:
    """One record with its raters' totals in memory, for a backtest or a chart."""

    def __init__(self, provider: str, domain: str) -> None:
        self.record = DomainRecord(provider=provider, domain=domain)
        self.totals: dict[str, RaterTotals] = {}

    def copy(self) -> "InMemoryRecord":
        twin = InMemoryRecord(self.record.provider, self.record.domain)
        twin.record, twin.totals = self.record, dict(self.totals)
        return twin

    def add(self, job: Transaction, weight: float) -> None:
        if outcome := outcome_of(job):
            self.record = self.record.but(counts=self.record.counts.plus(JobCounts.of(unretracted(job)), 1))
            rater, received_at = job.requester_agent, job.received_at
            totals = self.totals.get(rater) or RaterTotals(
                rater=rater, domain=job.domain, first_receipt=received_at
            )
            self.record, self.totals[rater] = self.record.with_outcome(
                totals, outcome, 1, weight, received_at
            )

    def reweigh(self, weights: Weights) -> None:
        for rater, totals in self.totals.items():
            if totals.weight != weights.of(rater):
                self.record, self.totals[rater] = self.record.with_weight(totals, weights.of(rater))
