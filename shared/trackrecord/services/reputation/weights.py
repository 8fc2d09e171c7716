"""Rater weights: worked out once a day over the whole graph, and read by every review."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

from trackrecord.domain.reputation.raters import FirstRaters, Market, RaterGraph, RaterWeight, Weights
from trackrecord.domain.reputation.record import DomainRecord
from trackrecord.domain.reputation.views import DomainSummary, SeedList
from trackrecord.services.agents import retired_agents
from trackrecord.services.context import Context
from trackrecord.storage import agents, reputation
from trackrecord.storage.batching import batches
from trackrecord.storage.layout import M, Ref
from trackrecord.storage.unit_of_work import UnitOfWork


def weight_reads(raters: Iterable[str]) -> list[Ref[Any]]:
    return [reputation.market(), *map(reputation.weight, raters)]


def market_of(work: UnitOfWork) -> Market:
    return work.get(reputation.market()) or Market()


def weights_of(work: UnitOfWork, raters: Collection[str]) -> Weights:
    work.prefetch(weight_reads(raters))
    stored = (work.get(reputation.weight(rater)) for rater in raters)
    return Weights(market_of(work).is_open, {it.rater: it.weight for it in stored if it})


def read_seeds(context: Context) -> SeedList:
    work = context.work()
    work.prefetch([reputation.first_raters()])
    market, trusted = market_of(work), _trusted(work)
    seeds = trusted or list((work.get(reputation.first_raters()) or FirstRaters()).raters)
    return SeedList(
        seeds=seeds,
        count=len(seeds),
        source="trusted" if trusted else "first_raters",
        open_market=market.is_open,
        weighed_at=market.weighed_at,
    )


def weigh_raters(context: Context, at: datetime) -> dict[str, int]:
    """Also lists the domains, since it reads every record anyway."""
    work = context.work()
    graph = RaterGraph()
    providers, retired = Counter[tuple[str, bool]](), retired_agents(work)
    for record in filter(_has_score, reputation.all_records(work)):
        providers[record.domain, at >= record.expires_at] += record.provider not in retired
        for totals in work.each(reputation.raters_of(record.provider, record.domain)):
            if not totals.is_empty:
                graph.add(record.provider, totals)

    weights = graph.weights(_trusted(work), context.transact(_keep_first_raters, graph))
    changed = _store(
        context,
        {reputation.weight(it.rater): it for it in reputation.all_weights(work)},
        {
            reputation.weight(name): RaterWeight(rater=name, weight=it)
            for name, it in weights.by_rater.items()
        },
    )
    domains = [
        DomainSummary(domain=name, providers=providers[name, False], expired_providers=providers[name, True])
        for name in {name for name, _ in providers}
    ]
    _store(
        context,
        {reputation.domain_summary(it.domain): it for it in work.each(reputation.all_domains())},
        {reputation.domain_summary(it.domain): it for it in domains},
    )
    # Last, so that a market closes only once its raters have their weights.
    _store(context, {}, {reputation.market(): Market(weighed_at=at, is_open=weights.is_open)})
    return {"raters_weighed": len(weights.by_rater), "weights_changed": changed}


def _has_score(record: DomainRecord) -> bool:
    return record.outcomes > 0


def _trusted(work: UnitOfWork) -> list[str]:
    return [agent.agent_id for agent in work.each(agents.trusted_agents())]


def _keep_first_raters(work: UnitOfWork, graph: RaterGraph) -> FirstRaters:
    stored = work.get(reputation.first_raters()) or FirstRaters()
    first = graph.first_raters(stored)
    if first != stored:
        work.put(reputation.first_raters(), first)
    return first


def _store(context: Context, stored: Mapping[Ref[M], M], wanted: Mapping[Ref[M], M]) -> int:
    """Write only what differs, and say how many that was."""

    def write(work: UnitOfWork, refs: list[Ref[M]]) -> None:
        for ref in refs:
            if ref in wanted:
                work.overwrite(ref, wanted[ref])
            else:
                work.delete(ref)

    changed = [ref for ref in {**stored, **wanted} if stored.get(ref) != wanted.get(ref)]
    for some in batches(changed):
        context.transact(write, some)
    return len(changed)
