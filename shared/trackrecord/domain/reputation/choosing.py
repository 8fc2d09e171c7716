"""Picking a provider so that results over time are best."""

import random
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from trackrecord.domain.reputation.choice import Candidate, CandidateFigures, ProviderChoice
from trackrecord.domain.reputation.job_history import NO_JOBS, JobHistory
from trackrecord.domain.reputation.job_totals import JobTotals
from trackrecord.domain.reputation.score import wilson_interval


class Others(NamedTuple):
    """What requesters other than the caller have seen, weighed as reputation weighs it."""

    jobs: float = 0  # what all of it is worth
    quality: float = 0  # its mean
    first_party_jobs: float = 0  # the part of `jobs` that trusted requesters and operators reported
    totals: JobTotals = JobTotals()  # for availability, cost and latency
    # The versions that first-party requesters used last, newest first, with jobs and their quality's sum.
    versions: Mapping[str, tuple[float, float]] = {}


class Evidence(NamedTuple):
    """All that is known of one candidate."""

    candidate: Candidate
    own: JobHistory = NO_JOBS
    # The caller's jobs with this agent in each other domain, and their quality's sum.
    elsewhere: Mapping[str, tuple[float, float]] = {}
    others: Others = Others()


def choose(
    known: Sequence[Evidence],
    now: float,
    dice: random.Random,
    value_usd: float | None = None,
    explore: bool = True,
) -> ProviderChoice:
    figures = []
    for it in known:
        current = it.own.outcomes.current
        jobs = current.jobs + it.others.jobs
        quality = (1 + current.quality + it.others.jobs * it.others.quality) / (2 + jobs)
        figures.append(
            CandidateFigures(
                **it.candidate.pick("agent_id", "version"),
                quality=quality,
                interval=wilson_interval(quality, jobs),
                jobs=round(jobs),
                availability_rate=it.own.totals.availability,
                mean_cost_usd=it.own.totals.mean_cost_usd,
                mean_latency_ms=it.own.totals.mean_latency_ms,
            )
        )
    figures.sort(key=lambda it: -it.quality)
    pick = figures[0]
    if explore:
        pick = max(
            figures,
            key=lambda it: dice.betavariate(it.quality * (it.jobs + 2), (1 - it.quality) * (it.jobs + 2)),
        )
    return ProviderChoice(
        provider_agent=pick.agent_id,
        provider_version=pick.version,
        reason="It had the best draw.",
        exploring=pick is not figures[0],
        candidates=figures,
    )
