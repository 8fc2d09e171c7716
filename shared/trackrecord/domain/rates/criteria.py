"""When overrides are a signal, and when the criteria themselves let through too much noise."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Annotated, Self

from pydantic import Field, model_validator

from trackrecord.domain.fields import AS_NUMBER, AS_WHOLE_NUMBER, Model, Request
from trackrecord.domain.paging import Paged
from trackrecord.domain.proposals.exact import ExactModel
from trackrecord.domain.proposals.models import ProposalKind, ProposalVerdict
from trackrecord.domain.rates.money import Amount, Figure
from trackrecord.domain.rates.tally import MAX_DOMAINS, MAX_JOBS, OverrideMeasures

DECISIONS_WATCHED = 10
MIN_DECISIONS = 4

_TIGHTER_STEPS = [
    {"min_jobs": n, "min_days": 30 * (n - 1), "min_reason_domains": n} for n in range(3, MAX_DOMAINS + 1)
]


class UnmetCriterion(ExactModel):
    criterion: str
    needs: Figure
    has: Figure


class ProposalCriteria(ExactModel):
    """Each is the least that the measure of the same name must reach."""

    min_overrides: int
    min_jobs: int
    min_days: int
    min_reason_domains: int
    min_total_impact: Figure
    min_median_delta: float

    def unmet_by(self, measures: OverrideMeasures) -> list[UnmetCriterion]:
        return [
            UnmetCriterion(criterion=name, needs=needs, has=has)
            for name, has in measures
            if has < (needs := getattr(self, f"min_{name}"))
        ]

    def at_least(self, floor: Mapping[str, int]) -> dict[str, int]:
        return {name: max(least, getattr(self, name)) for name, least in floor.items()}

    def tighter(self) -> dict[str, int] | None:
        """The first step that asks for more. No step loosens a criterion."""
        steps = (self.at_least(step) for step in _TIGHTER_STEPS)
        return next((step for step in steps if self.but(**step) != self), None)


_DIVERSITY = {"min_jobs": 2, "min_days": 30, "min_reason_domains": 2}
DEFAULT_CRITERIA = {
    ProposalKind.RATE_TEMPLATE: ProposalCriteria(
        min_overrides=3, min_total_impact=Decimal(0), min_median_delta=0, **_DIVERSITY
    ),
    ProposalKind.COMMON_MISS: ProposalCriteria(
        min_overrides=2, min_total_impact=Decimal(5000), min_median_delta=0.1, **_DIVERSITY
    ),
}


class CriteriaUpdate(Request):
    """Only the criteria sent change."""

    min_overrides: Annotated[int, Field(ge=1, le=100_000), AS_WHOLE_NUMBER] | None = None
    min_jobs: Annotated[int, Field(ge=1, le=MAX_JOBS), AS_WHOLE_NUMBER] | None = None
    min_days: Annotated[int, Field(ge=0, le=3650), AS_WHOLE_NUMBER] | None = None
    min_reason_domains: Annotated[int, Field(ge=1, le=MAX_DOMAINS), AS_WHOLE_NUMBER] | None = None
    min_total_impact: Amount | None = None
    min_median_delta: Annotated[float, Field(ge=0, le=100), AS_NUMBER] | None = None

    @model_validator(mode="after")
    def _names_a_criterion(self) -> Self:
        if not self.changes():
            raise ValueError(f"send at least one of {', '.join(type(self).model_fields)}")
        return self

    def changes(self) -> dict[str, object]:
        return {name: value for name, value in self if value is not None}


class KindCriteria(ExactModel):
    kind: ProposalKind
    criteria: ProposalCriteria
    decisions: int = Field(description=f"How many decisions the rate is over: the last {DECISIONS_WATCHED}.")
    accept_rate: float | None = Field(description="The share accepted or modified. Null before any.")


class CriteriaList(Paged, ExactModel):
    criteria: list[KindCriteria]


class CriteriaState(Model):
    """A kind's criteria, and what people made of the proposals that passed them."""

    kind: ProposalKind
    criteria: ProposalCriteria
    revision: int = 1
    verdicts: tuple[ProposalVerdict, ...] = ()  # newest first
    unanswered: int = 0  # how many of them came after the last decision on the criteria

    def after(self, verdict: ProposalVerdict) -> Self:
        verdicts = (verdict, *self.verdicts)[:DECISIONS_WATCHED]
        return self.but(verdicts=verdicts, unanswered=min(self.unanswered + 1, len(verdicts)))

    def with_criteria(self, criteria: ProposalCriteria) -> Self:
        return self.but(criteria=criteria, revision=self.revision + 1, unanswered=0)

    @property
    def rejections(self) -> int:
        return self.verdicts[: self.unanswered].count(ProposalVerdict.REJECT)

    @property
    def is_noisy(self) -> bool:
        return self.unanswered >= MIN_DECISIONS and 2 * self.rejections > self.unanswered

    def view(self) -> KindCriteria:
        decisions = len(self.verdicts)
        accepted = decisions - self.verdicts.count(ProposalVerdict.REJECT)
        rate = accepted / decisions if decisions else None
        return KindCriteria(kind=self.kind, criteria=self.criteria, decisions=decisions, accept_rate=rate)
