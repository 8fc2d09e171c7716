"""Where rate templates, overrides, their patterns, the criteria and the checklist live."""

from trackrecord.domain.proposals.models import ProposalKind
from trackrecord.domain.rates.criteria import CriteriaState
from trackrecord.domain.rates.models import CommonMiss, OverrideRecord, RateTemplate
from trackrecord.domain.rates.patterns import OverridePattern
from trackrecord.storage.layout import ItemKind, Range, Ref, key
from trackrecord.storage.port import Index, IndexKey, Table


def _revision(number: int) -> str:
    return f"{number:010}"


def _as_candidate(it: OverridePattern) -> IndexKey | None:
    return None if it.is_proposed else IndexKey("candidates", key(it.kind, str(it.unmet), it.name))


_TEMPLATES = ItemKind(Table.GOVERNANCE, RateTemplate, "rate-templates", derived=False)
_OVERRIDES = ItemKind(Table.GOVERNANCE, OverrideRecord, "override", derived=False)
# Not derived: a pattern starts again at each decision, which the overrides don't record.
_PATTERNS = ItemKind(
    Table.GOVERNANCE,
    OverridePattern,
    "pattern",
    derived=False,
    listing=_as_candidate,
    lookup=lambda it: IndexKey(key("patterns", it.kind), key(_revision(it.assessed_under), it.name)),
)
_CRITERIA_STATES = ItemKind(Table.GOVERNANCE, CriteriaState, "criteria", derived=False)
_MISSES = ItemKind(Table.GOVERNANCE, CommonMiss, "common-misses", derived=False)


def template(template_id: str) -> Ref[RateTemplate]:
    return _TEMPLATES.at(sort=(template_id,))


def all_templates() -> Range[RateTemplate]:
    return _TEMPLATES.under()


def override(reporter: str, override_id: str) -> Ref[OverrideRecord]:
    return _OVERRIDES.at(reporter, override_id)


def pattern(kind: ProposalKind, name: str) -> Ref[OverridePattern]:
    return _PATTERNS.at(kind, name)


def awaiting_assessment(under: CriteriaState) -> Range[OverridePattern]:
    """Those with new evidence, and those last judged by older criteria."""
    return _PATTERNS.indexed(Index.LOOKUP, key("patterns", under.kind), high=_revision(under.revision))


def candidates(kind: ProposalKind | None) -> Range[OverridePattern]:
    """By kind, those that lack the least first."""
    return _PATTERNS.indexed(Index.LISTING, "candidates", start=kind or "")


def criteria_state(kind: ProposalKind) -> Ref[CriteriaState]:
    return _CRITERIA_STATES.at(kind)


def common_miss(name: str) -> Ref[CommonMiss]:
    return _MISSES.at(sort=(name,))


def checklist() -> Range[CommonMiss]:
    return _MISSES.under()
