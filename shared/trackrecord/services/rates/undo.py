"""Taking back a rate, a common miss or tighter criteria."""

from datetime import datetime
from itertools import count
from typing import Any

from trackrecord.domain.agents import Caller
from trackrecord.domain.errors import NotFound
from trackrecord.domain.proposals.exact import plain
from trackrecord.domain.proposals.models import AppliedChange, Proposal, ProposalKind, proposal_id_of
from trackrecord.domain.rates.criteria import CriteriaUpdate, ProposalCriteria
from trackrecord.domain.rates.models import CommonMiss, bare
from trackrecord.services.audit import log_event, logged_change
from trackrecord.services.context import Context
from trackrecord.services.proposals.inbox import proposal_of
from trackrecord.services.rates.criteria import change_criteria, criteria_state_of
from trackrecord.services.rates.overrides import reconsider_evidence, set_terms
from trackrecord.storage import rates
from trackrecord.storage.unit_of_work import UnitOfWork

_TERMS = ("base_rate", "currency", "unit")


def read_rate(work: UnitOfWork, proposal: Proposal) -> object:
    template = work.get(rates.template(proposal.subject))
    return template and template.pick(*_TERMS)


def restore_rate(work: UnitOfWork, proposal: Proposal, terms: Any, by: str, now: datetime) -> None:
    name = proposal.subject
    before = work.get(rates.template(name))
    after = terms and set_terms(work, name, terms, by, now)
    if after is None:
        work.delete(rates.template(name))
        log_event(work, "rate_template_removed", by, now, template_id=name)
    else:
        work.put(rates.template(name), after.noting(proposal))
    reconsider_evidence(work, name, before, after, by, now)


def recall_rate(work: UnitOfWork, proposal: Proposal) -> AppliedChange | None:
    template = work.get(rates.template(proposal.subject))
    history = template.history if template else []
    for change, earlier in zip(history, [*history[1:], None], strict=False):
        if change.proposal_id == proposal.proposal_id and (earlier or change.previous_rate is None):
            return AppliedChange(before=earlier and earlier.pick(*_TERMS), after=change.pick(*_TERMS))
    return None


def read_miss(work: UnitOfWork, proposal: Proposal) -> CommonMiss | None:
    return work.get(rates.common_miss(proposal.topic[0]))


def restore_miss(work: UnitOfWork, proposal: Proposal, miss: Any, _by: str, _now: datetime) -> None:
    if miss is None:
        work.delete(rates.common_miss(proposal.topic[0]))
    else:
        work.put(rates.common_miss(proposal.topic[0]), CommonMiss.model_validate(miss))


def recall_miss(work: UnitOfWork, proposal: Proposal) -> AppliedChange | None:
    """Known only if no earlier proposal had put the item on the list."""
    miss = read_miss(work, proposal)
    for number in count(1):
        earlier = proposal_of(work, proposal_id_of(proposal.kind, proposal.topic, number))
        if earlier.proposal_id == proposal.proposal_id or earlier.was_applied:
            break
    if miss and miss.proposal_id == earlier.proposal_id == proposal.proposal_id:
        return AppliedChange(before=None, after=miss)
    return None


def remove_miss(context: Context, caller: Caller, item: str) -> CommonMiss:
    def remove(work: UnitOfWork) -> CommonMiss:
        # It is stored under the name that it was proposed with, which a decision may have reworded.
        listed = (it for it in work.each(rates.checklist()) if bare(it.item) == bare(item))
        ref = rates.common_miss(
            next((proposal_of(work, it.proposal_id).topic[0] for it in listed), bare(item))
        )
        miss = work.get(ref)
        if miss is None:
            raise NotFound("common_miss_not_found", f"{item!r} is not among the common misses.")
        work.delete(ref)
        log_event(work, "common_miss_removed", caller.agent_id, context.clock(), **plain(miss))
        return miss

    return context.transact(remove)


def read_criteria(work: UnitOfWork, proposal: Proposal) -> ProposalCriteria:
    return criteria_state_of(work, ProposalKind(proposal.subject)).criteria


def restore_criteria(work: UnitOfWork, proposal: Proposal, criteria: Any, by: str, now: datetime) -> None:
    change_criteria(work, ProposalKind(proposal.subject), CriteriaUpdate.model_validate(criteria), by, now)


def recall_criteria(work: UnitOfWork, proposal: Proposal) -> AppliedChange | None:
    return logged_change(work, "criteria_changed", proposal.updated_at, kind=proposal.subject)
