"""What happened on one skill, counted: over a day, a week, or one requester's whole experience."""

from typing import Self

from trackrecord.domain.fields import Model
from trackrecord.domain.reviews.models import FailureReason, Review, Transaction
from trackrecord.domain.reviews.reliability import ratio


class SkillFigures(Model):
    skill_id: str
    transactions: int
    hires: int
    bad_executions: int
    infrastructure_failures: int
    total_reviews: int
    avg_rating: float | None
    would_reuse_rate: float | None


class Counts(Model):
    hires: int = 0
    bad_executions: int = 0
    infrastructure_failures: int = 0
    reviews: int = 0
    rating_sum: int = 0
    reuse_sum: float = 0  # whole and half numbers, which add exactly

    @classmethod
    def of_outcome(cls, job: Transaction) -> Self:
        return cls(
            hires=job.is_hire,
            bad_executions=job.failure_reason is FailureReason.BAD_EXECUTION,
            infrastructure_failures=job.infrastructure_failed,
        )

    @classmethod
    def of_review(cls, review: Review) -> Self:
        return cls(reviews=1, rating_sum=review.rating, reuse_sum=review.reuse)

    def plus(self, other: "Counts", sign: int = 1) -> Self:
        mine = vars(self)
        return self.but(**{name: mine[name] + sign * value for name, value in vars(other).items() if value})

    def figures(self, skill_id: str) -> SkillFigures:
        return SkillFigures(
            skill_id=skill_id,
            transactions=self.hires + self.bad_executions + self.infrastructure_failures,
            hires=self.hires,
            bad_executions=self.bad_executions,
            infrastructure_failures=self.infrastructure_failures,
            total_reviews=self.reviews,
            avg_rating=ratio(self.rating_sum, self.reviews),
            would_reuse_rate=ratio(self.reuse_sum, self.reviews),
        )


NOTHING = Counts.model_construct()
