"""One requester's jobs with one provider in one domain, each counted in full."""

from typing import NamedTuple, Self

from trackrecord.domain.fields import Model
from trackrecord.domain.reputation.changes import Bucket, Outcomes
from trackrecord.domain.reputation.job_totals import JobTotals, Observation

MAX_VERSIONS = 12
# Outages come and go, so a choice goes by about this many of the latest jobs.
UPTIME_JOBS = 20


class Version(NamedTuple):
    """Stored as an array, so the order of the fields is part of the data format."""

    name: str
    first_at: float  # both are Unix seconds
    last_at: float
    totals: JobTotals = JobTotals()


class JobHistory(Model):
    totals: JobTotals = JobTotals()
    outcomes: Outcomes = Outcomes.model_construct()
    uptime: tuple[float, float] = (0, 0)  # recent jobs that ran, and that didn't, exponentially weighted
    versions: tuple[Version, ...] = ()  # the one used last comes first
    last_at: int = 0  # the latest job, in Unix seconds

    def counting(self, job: Observation, sign: int = 1) -> Self:
        """Add a job, or take it out."""
        totals = self.totals.plus(job.totals, sign)
        if not any(totals):
            return type(self)()
        outcomes = self.outcomes
        if job.totals.jobs:
            one = Bucket(int(job.at), 1, int(job.totals.good), round(job.totals.quality, 4))
            outcomes = outcomes.adding(one) if sign > 0 else outcomes.without(one)
        return self.but(
            totals=totals,
            outcomes=outcomes,
            uptime=self._uptime_after(job.totals, sign),
            versions=self._versions_after(job, sign),
            last_at=max(self.last_at, int(job.at)),
        )

    def version(self, name: str | None) -> Version | None:
        return next((it for it in self.versions if it.name == name), None)

    def _uptime_after(self, job: JobTotals, sign: int) -> tuple[float, float]:
        """Taking the latest job out undoes adding it, as when a review follows its transaction."""
        (up, down), kept = self.uptime, 1 - 1 / UPTIME_JOBS
        if not (job.up or job.down):
            return self.uptime
        if sign > 0:
            return round(up * kept + job.up, 3), round(down * kept + job.down, 3)
        return round(max(0, up - job.up) / kept, 3), round(max(0, down - job.down) / kept, 3)

    def _versions_after(self, job: Observation, sign: int) -> tuple[Version, ...]:
        if job.version is None:
            return self.versions
        known = self.version(job.version) or Version(job.version, job.at, job.at)
        others = [it for it in self.versions if it is not known]
        totals = known.totals.plus(job.totals, sign)
        if not any(totals):
            return tuple(others)
        known = Version(job.version, min(known.first_at, job.at), max(known.last_at, job.at), totals)
        return tuple(sorted([known, *others], key=lambda it: -it.last_at)[:MAX_VERSIONS])


NO_JOBS = JobHistory.model_construct()
