"""A provider's jobs by their own time. Its log is in order of arrival, which an import makes meaningless."""

from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime
from typing import NamedTuple, Self

from pydantic import Field

from trackrecord.domain.fields import Model
from trackrecord.domain.reviews.evidence import Change
from trackrecord.domain.reviews.models import Transaction
from trackrecord.domain.times import EPOCH, TICK

# With the longest domains, so many entries' pointers and counts still fit in one item.
ENTRIES_PER_PART = 100


class ReviewPointer(NamedTuple):
    """Stored as an array, so the order is fixed. Times are Unix microseconds."""

    at: int
    received: int
    is_bad: bool
    domain: str

    @classmethod
    def of(cls, job: Transaction) -> "ReviewPointer":
        review = job.review
        assert review is not None
        at, received = ((it - EPOCH) // TICK for it in (review.timestamp, review.received_at))
        return cls(at, received, review.is_bad, job.domain)

    @property
    def position(self) -> str:
        return f"{self.timestamp:%Y-%m-%d}.{self.at:018}.{self.received:018}"

    @property
    def timestamp(self) -> datetime:
        return EPOCH + self.at * TICK

    @property
    def received_at(self) -> datetime:
        return EPOCH + self.received * TICK


class ReviewFilter(NamedTuple):
    since: datetime | None = None
    until: datetime | None = None
    domain: str | None = None
    bad_only: bool = False

    def keeps(self, it: ReviewPointer) -> bool:
        in_period = (self.since or EPOCH) <= it.timestamp and not (self.until and self.until <= it.timestamp)
        return in_period and self.domain in (None, it.domain) and (it.is_bad or not self.bad_only)


class TimelinePart(Model):
    """What a stretch of the log says about one day."""

    day: date
    reviews: tuple[ReviewPointer, ...] = ()
    jobs: dict[str, int] = Field(default_factory=dict)  # by domain; negative where one is taken back

    def plus(self, other: "TimelinePart") -> Self:
        jobs = Counter(self.jobs)
        jobs.update(other.jobs)
        return self.but(reviews=self.reviews + other.reviews, jobs={k: n for k, n in jobs.items() if n})


class TimelineMark(Model):
    """How much of a provider's log is in its timeline."""

    through: datetime = EPOCH
    entries: int = 0


def parts_of(change: Change) -> Iterator[TimelinePart]:
    """A pointer is never taken back. A review that a hub moves to another domain gets a second one."""
    places = [(job.completed_at.date(), job.domain, sign) for job, sign in change.sides()]
    if len({place[:2] for place in places}) == len(places):
        yield from (TimelinePart(day=day, jobs={domain: sign}) for day, domain, sign in places)
    if change.after and change.after.review:
        pointer = ReviewPointer.of(change.after)
        yield TimelinePart(day=pointer.timestamp.date(), reviews=(pointer,))
