"""Reading a provider's or an owner's reliability."""

from typing import Any

from trackrecord.domain.errors import NotFound
from trackrecord.domain.reviews.reliability import Reliability, reliability_of
from trackrecord.services.context import Context
from trackrecord.storage import agents, reviews
from trackrecord.storage.layout import Ref


def first_reads(name: str) -> list[Ref[Any]]:
    return [agents.agent(name), agents.owner(name), reviews.provider_state(name)]


def read_reliability(context: Context, name: str) -> Reliability:
    """The name is a registered agent's, else an owner's, else an unregistered provider's."""
    work = context.work()
    work.prefetch(first_reads(name))
    is_owner = work.get(agents.agent(name)) is None and work.get(agents.owner(name)) is not None
    providers = [agent.agent_id for agent in work.each(agents.agents_of(name))] if is_owner else [name]
    refs = [reviews.provider_state(provider) for provider in providers]
    work.prefetch(refs)
    states = [state for ref in refs if (state := work.get(ref)) and state.has_data]
    if not states:
        raise NotFound("provider_not_found", f"No transaction, review or probe is recorded for {name!r}.")
    return reliability_of(name, states, "owner" if is_owner else "agent")
