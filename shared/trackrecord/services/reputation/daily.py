"""Reputation's part of the daily job."""

from datetime import datetime

from trackrecord.domain.reputation.raters import Weights
from trackrecord.services.context import Context
from trackrecord.services.reputation.rescoring import rescore, run_time, scored_providers
from trackrecord.services.reputation.trust import agents_with_trust, review_trust
from trackrecord.services.reputation.upgrade import add_overview
from trackrecord.services.reputation.weights import market_of, weigh_raters
from trackrecord.storage import reputation
from trackrecord.storage.batching import batches

_PROVIDERS_PER_BULK = 200


def agents_to_assess(context: Context, at: datetime) -> list[str]:
    return [*scored_providers(context, at), *agents_with_trust(context, at)]


def assess_agent(context: Context, agent_id: str, at: datetime) -> None:
    """One message for both, since trust is judged by the new scores."""
    rescore(context, agent_id, at)
    add_overview(context, agent_id)
    review_trust(context, agent_id, run_time(context.work(), at))


def refresh_scores(context: Context, at: datetime | None = None) -> None:
    """Weights, scores and rankings as a daily run leaves them, without its queue or its proposals."""
    at = at or context.clock()
    weigh_raters(context, at)
    work = context.work()
    weights = Weights(market_of(work).is_open, {it.rater: it.weight for it in reputation.all_weights(work)})
    for some in batches(dict.fromkeys(scored_providers(context, at)), _PROVIDERS_PER_BULK):
        with context.store.bulk():
            for provider in some:
                rescore(context, provider, at, weights)
