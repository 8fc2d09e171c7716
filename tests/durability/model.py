"""The feedback loop's rules in the simplest form: keep every job, and count afresh for each question."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from statistics import mean

INFRASTRUCTURE = ("overload", "timeout", "auth_error", "not_found")
UNREACHABLE = ("overload", "timeout", "not_found")
REUSE = {5: 1, 4: 1, 3: 0.5, 2: 0, 1: 0}
# Kind: the ratings that show it, how many are needed, and within how many days.
REVIEW_SIGNALS = {
    "failure_pattern": ((1, 2), 3, 30),
    "lower_price": ((1, 2), 3, 7),
    "high_performer": ((5,), 5, 90),
}


@dataclass
class Review:
    feedback_id: str
    rating: int
    timestamp: datetime
    arrival: int


@dataclass
class Job:
    requester: str
    transaction_id: str
    provider: str
    skill: str
    completed_at: datetime
    failure: str | None
    attested: bool
    arrival: int
    is_implied: bool = False  # by a review
    review: Review | None = None
    retracted: str | None = None


@dataclass
class Streak:
    """What arrived stays arrived: a later withdrawal rewrites nothing."""

    current: int = 0
    longest: int = 0
    heard: set = field(default_factory=set)

    def hear(self, job):
        name = (job.requester, job.transaction_id)
        faults = {(name, "bad_execution")} if job.failure == "bad_execution" else set()
        if job.review and job.review.rating <= 2:
            faults.add(job.review.feedback_id)
        hire = {name} if job.failure is None else set()
        if faults - self.heard:
            self.current = 0
        elif hire - self.heard and not faults:
            self.current += 1
        self.longest = max(self.longest, self.current)
        self.heard |= faults | hire


class Model:
    def __init__(self):
        self.jobs = {}
        self.probes = defaultdict(list)
        self.news = defaultdict(list)  # what each provider's polls must say, in order
        self.adjustments = defaultdict(list)
        self._streaks = defaultdict(Streak)
        self._quieted = defaultdict(int)
        self._arrivals = count(1)

    def record(self, hub, requester, transaction_id, provider, skill, completed_at, failure, now):
        """Returns the statuses that may answer it."""
        if not hub and now - completed_at > timedelta(days=30):
            return {400}
        job = Job(
            requester, transaction_id, provider, skill, completed_at, failure, hub, next(self._arrivals)
        )
        old = self.jobs.get((requester, transaction_id))
        if old and not (hub and (old.is_implied or not old.attested)):
            same = (old.provider, old.skill, old.failure) == (provider, skill, failure)
            return {409} if not same else {201} if old.completed_at == completed_at else {201, 409}
        if old:
            job.review, job.retracted = old.review, old.retracted
            job.arrival = old.arrival if old.provider == provider else job.arrival
            if old.review and ((old.provider, old.skill) != (provider, skill) or failure in INFRASTRUCTURE):
                self.news[old.provider].append(("voided", old.review.feedback_id))
                job.review = None
        self._keep(job)
        return {201}

    def review(
        self, hub, requester, transaction_id, provider, skill, timestamp, failure, now, rating, new_id
    ):
        """Returns the status. `new_id` is the id that the service gave, if it gave one."""
        job = self.jobs.get((requester, transaction_id))
        if job and (job.provider, job.skill) != (provider, skill):
            return 400
        if job and (job.review or job.retracted):
            return 409
        if not hub and now - timestamp > timedelta(days=30):
            return 400
        outcome = failure
        if job and (job.attested or job.failure in INFRASTRUCTURE or failure is None):
            outcome = job.failure
        skipped = outcome in INFRASTRUCTURE
        if not skipped and rating > 3 and "bad_execution" in (outcome, failure):
            return 400
        arrival = next(self._arrivals)
        job = job or Job(requester, transaction_id, provider, skill, timestamp, failure, hub, arrival, True)
        job.failure = outcome
        if not skipped:
            job.review = Review(new_id, rating, timestamp, arrival)
            self.news[provider].append(("review", new_id))
        self._keep(job)
        return 200 if skipped else 201

    def retract(self, requester, transaction_id):
        job = self.jobs.get((requester, transaction_id))
        if job is None or job.review is None:
            return 409 if job and job.retracted else 404
        job.retracted, job.review = job.review.feedback_id, None
        self.news[job.provider].append(("retracted", job.retracted))
        return 200

    def adjust(self, provider, skill, signal, description, now):
        self.adjustments[provider].append((now, skill, description))
        self._quieted[provider, skill, signal] = next(self._arrivals)

    def _keep(self, job):
        self.jobs[job.requester, job.transaction_id] = job
        for attested_only in {False, job.attested}:
            self._streaks[job.provider, attested_only].hear(job)

    def _of(self, provider):
        return [job for job in self.jobs.values() if job.provider == provider]

    def figures(self, provider, attested_only):
        jobs = [job for job in self._of(provider) if job.attested or not attested_only]
        hirers = [job.requester for job in jobs if job.failure is None]
        ratings = [job.review.rating for job in jobs if job.review]
        checks = [job.failure not in UNREACHABLE for job in jobs if job.failure != "auth_error"]
        checks += self.probes[provider]
        repeats, streak = len(hirers) - len(set(hirers)), self._streaks[provider, attested_only]
        return {
            "total_hires": len(hirers),
            "repeat_hires": repeats,
            "repeat_hire_rate": repeats / len(hirers) if hirers else 0,
            "current_streak": streak.current,
            "longest_streak": streak.longest,
            "avg_feedback_score": mean(ratings) if ratings else None,
            "feedback_count": len(ratings),
            "availability_rate": mean(checks) if checks else None,
        }

    def pending(self, agent, now):
        waiting = [
            job
            for job in self.jobs.values()
            if not (job.review or job.retracted or job.failure in INFRASTRUCTURE)
            and now - job.completed_at <= timedelta(days=30)
        ]
        outgoing = [("outgoing", it.provider, it.transaction_id) for it in waiting if it.requester == agent]
        incoming = [("incoming", it.requester, it.transaction_id) for it in waiting if it.provider == agent]
        return sorted(outgoing + incoming)

    def signals(self, provider, now):
        """Those that must show, and those that may: the timeout share can count repeats or leave them out."""
        must, may = set(), set()
        for skill in {job.skill for job in self._of(provider)}:
            jobs = [job for job in self._of(provider) if job.skill == skill]
            for kind, (ratings, minimum, days) in REVIEW_SIGNALS.items():
                shown = [
                    job
                    for job in jobs
                    if job.review
                    and job.review.rating in ratings
                    and now - job.review.timestamp <= timedelta(days=days)
                    and job.review.arrival > self._quieted[provider, skill, kind]
                ]
                if _data_points(shown) >= minimum:
                    must.add((kind, skill))
            kind = "chronic_timeout"
            fresh = [job for job in jobs if job.arrival > self._quieted[provider, skill, kind]]
            recent = [job for job in fresh if now - job.completed_at <= timedelta(days=7)]
            timeouts = [job for job in recent if job.failure == "timeout"]
            if _data_points(timeouts) >= 3 and len(timeouts) > len(recent) / 4:
                (must if _data_points(timeouts) > len(recent) / 4 else may).add((kind, skill))
        return must, must | may

    def experience(self, requester):
        jobs = [job for job in self.jobs.values() if job.requester == requester]
        used = Counter((job.provider, job.skill) for job in jobs)
        reviewed = Counter((job.provider, job.skill) for job in jobs if job.review)
        return {place: (used[place], reviewed[place]) for place in used}

    def daily_totals(self, provider):
        jobs = self._of(provider)
        done = Counter((str(job.completed_at.date()), job.skill) for job in jobs)
        reviewed = Counter((str(job.review.timestamp.date()), job.skill) for job in jobs if job.review)
        return {place: (done[place], reviewed[place]) for place in done | reviewed}

    def summaries(self, provider, now):
        ratings, made = defaultdict(list), defaultdict(list)
        for job in self._of(provider):
            if job.review:
                ratings[_monday(job.review.timestamp), job.skill].append(job.review.rating)
        for at, skill, description in self.adjustments[provider]:
            made[_monday(at), skill].append(description)
        return {
            place: {
                "skill_id": place[1],
                "avg_rating": mean(ratings[place]) if ratings[place] else None,
                "total_reviews": len(ratings[place]),
                "would_reuse_rate": mean(map(REUSE.get, ratings[place])) if ratings[place] else None,
                "adjustments_made": made[place],
            }
            for place in ratings | made
            if place[0] < _monday(now)
        }


def expected_outcome(verdicts, review, failure):
    """Whether an evaluated job is good, or None if its failure leaves it no outcome by verdict."""
    people = [score for source, score in verdicts if source == "human"]
    scores = people or ([review] if review is not None else [score for _, score in verdicts])
    if failure in INFRASTRUCTURE or (failure and not people):
        return None
    return mean(scores) >= 0.5


def _data_points(jobs):
    return sum(job.attested for job in jobs) + len({job.requester for job in jobs if not job.attested})


def _monday(moment):
    return str(moment.date() - timedelta(days=moment.weekday()))
