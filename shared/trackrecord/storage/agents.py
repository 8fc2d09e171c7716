"""Where agents, owners and keys live, and each key's count of writes."""

from trackrecord.domain.agents import Agent, Credential, KeyRing, Owner, RetiredAgents
from trackrecord.storage.layout import ItemKind, Range, Ref, key
from trackrecord.storage.port import Index, IndexKey, Key, Table

_AGENTS = ItemKind(
    Table.ACCESS,
    Agent,
    "agent",
    "profile",
    derived=False,
    listing=lambda agent: IndexKey("agents", key(agent.agent_id)),
    lookup=lambda agent: IndexKey("trusted", key(agent.agent_id)) if agent.trusted else None,
)
_KEY_RINGS = ItemKind(Table.ACCESS, KeyRing, "agent", "keys", derived=False)
_CREDENTIALS = ItemKind(Table.ACCESS, Credential, "key", derived=False)
_OWNERS = ItemKind(Table.ACCESS, Owner, "owner", "owner", derived=False)
_OWNED = ItemKind(Table.ACCESS, Agent, "owner", "agent", derived=False)
_RETIRED = ItemKind(Table.ACCESS, RetiredAgents, "retired", derived=False)


def agent(agent_id: str) -> Ref[Agent]:
    return _AGENTS.at(agent_id)


def all_agents(from_key: str = "") -> Range[Agent]:
    return _AGENTS.indexed(Index.LISTING, "agents", low=from_key)


def trusted_agents() -> Range[Agent]:
    return _AGENTS.indexed(Index.LOOKUP, "trusted")


def retired() -> Ref[RetiredAgents]:
    return _RETIRED.at()


def key_ring(agent_id: str) -> Ref[KeyRing]:
    return _KEY_RINGS.at(agent_id)


def credential(key_hash: str) -> Ref[Credential]:
    return _CREDENTIALS.at(key_hash)


def owner(name: str) -> Ref[Owner]:
    return _OWNERS.at(name)


def owned(owner_name: str, agent_id: str) -> Ref[Agent]:
    return _OWNED.at(owner_name, sort=(agent_id,))


def agents_of(owner_name: str) -> Range[Agent]:
    return _OWNED.under(owner_name)


def write_count(key_id: str, minute: int) -> Key:
    return Key(Table.USAGE, key("writes", key_id, str(minute)), "-")
