"""Choosing a provider. It writes nothing, and takes three round trips at most."""

import random
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from trackrecord.domain.agents import Caller
from trackrecord.domain.errors import Conflict, Forbidden, Invalid, NotFound
from trackrecord.domain.reputation.choice import Candidate, ChoiceRequest, ProviderChoice
from trackrecord.domain.reputation.choosing import Evidence, choose
from trackrecord.domain.reputation.others import others_of, own_history
from trackrecord.domain.reputation.views import NEWCOMERS, Newcomers
from trackrecord.domain.reviews.models import Risk
from trackrecord.domain.reviews.relationship import Relationship
from trackrecord.services.context import Context
from trackrecord.services.reputation.rankings import LIVE_ORDER_UP_TO
from trackrecord.storage import reputation, reviews
from trackrecord.storage.layout import Ref
from trackrecord.storage.unit_of_work import UnitOfWork

# Their items fit in one read.
DEFAULT_CANDIDATES = 20
DICE = random.Random()


def first_reads(sent: Mapping[str, Any]) -> list[Ref[Any]]:
    """What doesn't depend on who is asking, from a request that may not be valid."""
    with suppress(ValueError):
        request = ChoiceRequest.model_validate(sent)
        records = [reputation.record(it.agent_id, request.domain) for it in request.candidates or ()]
        return list(dict.fromkeys(records)) or [reputation.newcomers(request.domain)]
    return []


def choose_provider(context: Context, caller: Caller, request: ChoiceRequest) -> ProviderChoice:
    requester, domain, risk = request.requester_agent or caller.agent_id, request.domain, request.risk
    if requester != caller.agent_id and not caller.attests:
        raise Forbidden("not_the_requester", "Only a hub or an operator may choose for another requester.")
    work, now = context.work(), context.clock()
    candidates = request.candidates or _default_candidates(work, domain, requester)
    # Nobody can report a job with itself, so the requester would look untried for ever.
    candidates = list(
        {(it.agent_id, it.version): it for it in candidates if it.agent_id != requester}.values()
    )
    if not candidates:
        raise Invalid.field("candidates", "name at least one agent other than the requester")
    for agent_id in (it.agent_id for it in candidates):
        work.prefetch(_reads(agent_id, domain, requester))
        work.prefetch([reputation.assignment(agent_id, domain)] if risk else [])
    if risk:
        candidates = _trusted_at(work, candidates, domain, risk)
    known = [_evidence(work, it, domain, requester, now) for it in candidates]
    explore = risk not in (Risk.HIGH, Risk.CRITICAL)
    return choose(known, now.timestamp(), DICE, request.value_usd, explore)


def _default_candidates(work: UnitOfWork, domain: str, requester: str) -> list[Candidate]:
    ranked = work.first(reputation.best_first(domain, include_expired=False), LIVE_ORDER_UP_TO)
    best = [it.agent_id for it in ranked]
    newcomers = (work.get(reputation.newcomers(domain)) or Newcomers()).providers
    names = dict.fromkeys([*best[: DEFAULT_CANDIDATES - NEWCOMERS], *newcomers, *best])
    names.pop(requester, None)
    if not names:
        raise NotFound("no_candidates", f"No provider has a current score in {domain!r}. Send candidates.")
    return [Candidate(agent_id=name) for name in list(names)[:DEFAULT_CANDIDATES]]


def _trusted_at(work: UnitOfWork, candidates: list[Candidate], domain: str, risk: Risk) -> list[Candidate]:
    assigned = ((it, work.get(reputation.assignment(it.agent_id, domain))) for it in candidates)
    if eligible := [it for it, trust in assigned if trust and trust.level.covers(risk)]:
        return eligible
    raise Conflict(
        "no_eligible_provider",
        f"No candidate is trusted with {risk} risk in {domain!r}. An operator assigns that with "
        "`trackrecord trust set`.",
    )


def _reads(agent_id: str, domain: str, requester: str) -> tuple[Ref[Any], ...]:
    return (
        reputation.record(agent_id, domain),
        reputation.rater_totals(agent_id, domain, requester),
        reviews.relationship(agent_id, requester),
    )


def _evidence(work: UnitOfWork, candidate: Candidate, domain: str, requester: str, now: datetime) -> Evidence:
    record, totals, dealings = map(work.get, _reads(candidate.agent_id, domain, requester))
    elsewhere = (dealings or Relationship()).elsewhere(domain)
    return Evidence(candidate, own_history(totals), elsewhere, others_of(record, totals, now))
