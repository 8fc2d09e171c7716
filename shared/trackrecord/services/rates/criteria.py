"""The criteria that overrides must meet, and the subjects that nearly meet them."""

from datetime import datetime

from trackrecord.domain.agents import Caller
from trackrecord.domain.errors import Invalid
from trackrecord.domain.paging import PageRequest
from trackrecord.domain.proposals.exact import plain
from trackrecord.domain.proposals.models import ProposalKind
from trackrecord.domain.rates.criteria import (
    DEFAULT_CRITERIA,
    CriteriaList,
    CriteriaState,
    CriteriaUpdate,
    KindCriteria,
)
from trackrecord.domain.rates.patterns import CandidateList, ProposalCandidate
from trackrecord.services.audit import log_event
from trackrecord.services.context import Context
from trackrecord.storage import rates
from trackrecord.storage.unit_of_work import UnitOfWork


def criteria_state_of(work: UnitOfWork, kind: ProposalKind) -> CriteriaState:
    work.prefetch(map(rates.criteria_state, DEFAULT_CRITERIA))
    return work.get(rates.criteria_state(kind)) or CriteriaState(kind=kind, criteria=DEFAULT_CRITERIA[kind])


def list_criteria(context: Context) -> CriteriaList:
    views = _views(context.work())
    return CriteriaList(criteria=views, count=len(views), next_cursor=None, has_more=False)


def set_criteria(context: Context, caller: Caller, kind_name: str, update: CriteriaUpdate) -> KindCriteria:
    kind = _kind_with_criteria(kind_name)
    return context.transact(
        lambda work: change_criteria(work, kind, update, caller.agent_id, context.clock()).view()
    )


def change_criteria(
    work: UnitOfWork, kind: ProposalKind, update: CriteriaUpdate, by: str, now: datetime
) -> CriteriaState:
    state = criteria_state_of(work, kind)
    before, after = state.criteria, state.criteria.but(**update.changes())
    if after != before:
        state = state.with_criteria(after)
        work.put(rates.criteria_state(kind), state)
        log_event(work, "criteria_changed", by, now, kind=kind, before=plain(before), after=plain(after))
    return state


def list_candidates(context: Context, kind_name: str | None, page: PageRequest) -> CandidateList:
    work = context.work()
    listed = work.page(rates.candidates(_kind_with_criteria(kind_name) if kind_name else None), page)
    candidates = [ProposalCandidate.of(it, criteria_state_of(work, it.kind).criteria) for it in listed.values]
    return CandidateList(candidates=candidates, criteria=_views(work), **listed.paging())


def _views(work: UnitOfWork) -> list[KindCriteria]:
    return [criteria_state_of(work, kind).view() for kind in DEFAULT_CRITERIA]


def _kind_with_criteria(name: str) -> ProposalKind:
    if name.casefold() not in DEFAULT_CRITERIA:
        raise Invalid.field("kind", f"must be {' or '.join(DEFAULT_CRITERIA)}")
    return ProposalKind(name)
