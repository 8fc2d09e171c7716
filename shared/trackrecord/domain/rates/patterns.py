"""A template or an item whose overrides are being watched, and what to propose about it."""

from typing import NamedTuple, Self

from pydantic import Field

from trackrecord.domain.fields import Model
from trackrecord.domain.paging import Paged
from trackrecord.domain.proposals.exact import ExactModel
from trackrecord.domain.proposals.models import ProposalKind
from trackrecord.domain.rates.criteria import KindCriteria, ProposalCriteria, UnmetCriterion
from trackrecord.domain.rates.models import RateOverride, RateTemplate
from trackrecord.domain.rates.money import written
from trackrecord.domain.rates.tally import OverrideMeasures, OverrideTally

UNASSESSED = 0


class OverridePattern(Model):
    """It holds the evidence since the last decision, and is removed by the next."""

    kind: ProposalKind
    name: str  # the template's id, or the item without case and spacing
    subject: str
    tally: OverrideTally = Field(default_factory=OverrideTally)
    unmet: int = 0
    is_proposed: bool = False
    assessed_under: int = UNASSESSED  # the revision of the criteria
    sole_reporter: str | None = None  # its proposal counts against that agent's cap

    def plus(self, override: RateOverride, criteria: ProposalCriteria) -> Self:
        tally = self.tally.plus(override)
        unmet = len(criteria.unmet_by(tally.measures()))
        sole = self.sole_reporter if self.sole_reporter == override.reported_by else None
        return self.but(tally=tally, unmet=unmet, assessed_under=UNASSESSED, sole_reporter=sole)


class ProposalCandidate(ExactModel):
    kind: ProposalKind
    subject: str
    evidence: OverrideMeasures
    lacks: list[UnmetCriterion] = Field(description="Empty if the next daily run will propose it.")

    @classmethod
    def of(cls, pattern: OverridePattern, criteria: ProposalCriteria) -> Self:
        measures = pattern.tally.measures()
        lacks = criteria.unmet_by(measures)
        return cls(kind=pattern.kind, subject=pattern.subject, evidence=measures, lacks=lacks)


class CandidateList(Paged, ExactModel):
    candidates: list[ProposalCandidate]
    criteria: list[KindCriteria]


class Suggestion(NamedTuple):
    summary: str
    proposed: object
    evidence: dict[str, object]


def suggest_rate(pattern: OverridePattern, template: RateTemplate | None) -> Suggestion:
    tally = pattern.tally
    rate, currency = tally.median_rate(), (template.currency if template else None) or tally.currency
    if template:
        change = f"Change {pattern.subject} from {written(template.base_rate, None)} to"
    else:
        change = f"Create the template {pattern.subject} at"
    return Suggestion(
        f"{change} {written(rate, currency)}: {_grounds(tally)}.",
        rate,
        {
            "base_rate": template.base_rate if template else None,
            "unit": template.unit if template else None,
            "currency": currency,
            **tally.evidence(),
        },
    )


def suggest_miss(pattern: OverridePattern) -> Suggestion:
    tally = pattern.tally
    rate = tally.median_rate() if len(tally.currencies) <= 1 else None
    return Suggestion(
        f"Add {pattern.subject} to the common misses: {_grounds(tally)}.",
        {"item": pattern.subject, "typical_rate": rate, "currency": tally.currency},
        tally.evidence(),
    )


def _grounds(tally: OverrideTally) -> str:
    it = tally.measures()
    overrides, jobs, days = (
        f"{count} {noun}{'' if count == 1 else 's'}"
        for count, noun in ((it.overrides, "override"), (it.jobs, "job"), (it.days, "day"))
    )
    return f"{overrides} in {jobs} over {days}"
