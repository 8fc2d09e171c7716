"""Agents, keys and the audit trail."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from typing import TypedDict, Unpack

from trackrecord.client.connection import Connection, path
from trackrecord.domain.agents import (
    Agent,
    AgentList,
    AgentMatch,
    AgentMatches,
    Caller,
    IssuedKey,
    KeyInfo,
    KeyList,
)
from trackrecord.domain.audit import AuditEvent, AuditTrail, DailyJob


class AgentFields(TypedDict, total=False):
    role: str | None
    owner: str | None
    trusted: bool | None
    may_quote: bool | None
    heartbeat_seconds: int | None


class AgentCalls(Connection):
    def health(self) -> bool:
        return bool(self.request("GET", "/health").json()["status"] == "ok")

    def me(self) -> Caller:
        return self.call(Caller, "GET", "/api/me")

    @cached_property
    def agent_id(self) -> str:
        """The agent whose key this is."""
        return self.me().agent_id

    def add_agent(self, agent_id: str, **fields: Unpack[AgentFields]) -> IssuedKey:
        return self.call(IssuedKey, "POST", "/api/agents", {"agent_id": agent_id, **fields})

    def agent(self, agent_id: str) -> Agent:
        return self.call(Agent, "GET", path("/api/agents/{}", agent_id))

    def agents(self) -> Iterator[Agent]:
        return (agent for page in self.pages(AgentList, "/api/agents") for agent in page.agents)

    def update_agent(self, agent_id: str, **fields: Unpack[AgentFields]) -> Agent:
        """`owner=None` clears the owner."""
        return self.parse(Agent, self.request("PATCH", path("/api/agents/{}", agent_id), fields))

    def retire(self, agent_id: str, retired: bool = True) -> Agent:
        """Also for a provider that isn't registered. `retired=False` brings it back."""
        return self.call(Agent, "PATCH", path("/api/agents/{}", agent_id), {"retired": retired})

    def search(self, text: str) -> Iterator[AgentMatch]:
        """Agents and providers whose id holds the text."""
        return (it for page in self.pages(AgentMatches, "/api/search", {"q": text}) for it in page.matches)

    def daily_job(self) -> DailyJob:
        return self.call(DailyJob, "GET", "/api/daily-job")

    def issue_key(self, agent_id: str, scope: str = "full") -> IssuedKey:
        return self.call(IssuedKey, "POST", path("/api/agents/{}/keys", agent_id), {"scope": scope})

    def keys(self, agent_id: str) -> list[KeyInfo]:
        return self.call(KeyList, "GET", path("/api/agents/{}/keys", agent_id)).keys

    def revoke_key(self, agent_id: str, key_id: str) -> KeyInfo:
        return self.call(KeyInfo, "DELETE", path("/api/agents/{}/keys/{}", agent_id, key_id))

    def audit(
        self,
        event_type: str | None = None,
        *,
        agent: str | None = None,
        actor: str | None = None,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
    ) -> Iterator[AuditEvent]:
        """Newest first. `agent` keeps the entries about an agent, and `actor` those by it."""
        query = {"event_type": event_type, "agent": agent, "actor": actor, "since": since, "until": until}
        pages = self.pages(AuditTrail, "/api/audit", query)
        return (event for page in pages for event in page.events)
