"""A requester's own experience of one provider's skill."""

from collections.abc import Sequence
from datetime import datetime
from typing import Self

from trackrecord.domain.fields import Model
from trackrecord.domain.paging import Paged
from trackrecord.domain.reviews.counts import NOTHING, Counts, SkillFigures
from trackrecord.domain.reviews.models import Transaction


class ProviderExperience(SkillFigures):
    provider_agent: str
    last_used_at: datetime


class ExperienceList(Paged):
    providers: list[ProviderExperience]


class Experience(Model):
    provider_agent: str
    skill_id: str
    last_used_at: datetime
    counts: Counts = NOTHING

    @classmethod
    def starting_with(cls, job: Transaction) -> Self:
        return cls(provider_agent=job.provider_agent, skill_id=job.skill_id, last_used_at=job.completed_at)

    def counting(self, jobs: Sequence[Transaction], sign: int) -> Self:
        counts = self.counts.plus(Counts.of_outcomes(jobs), sign).plus(Counts.of_reviews(jobs), sign)
        return self.but(counts=counts, last_used_at=max(self.last_used_at, *(it.completed_at for it in jobs)))

    def shown(self) -> ProviderExperience:
        figures = self.counts.figures(self.skill_id).fields_of(SkillFigures)
        return ProviderExperience(
            **figures, provider_agent=self.provider_agent, last_used_at=self.last_used_at
        )
