"""Reading an agent's scores and versions."""

from typing import Any

from trackrecord.domain.reputation.versions import VersionList, versions_of
from trackrecord.domain.reputation.views import Reputation
from trackrecord.services.agents import retired_agents
from trackrecord.services.context import Context
from trackrecord.storage import agents, reputation
from trackrecord.storage.layout import Ref

_RATERS_READ = 100


def first_reads(_sent: object) -> list[Ref[Any]]:
    return [agents.retired()]


def read_reputation(context: Context, agent_id: str) -> Reputation:
    work = context.work()
    records = list(work.each(reputation.records_of(agent_id)))
    return Reputation.of(agent_id, records, context.clock()).but(retired=agent_id in retired_agents(work))


def read_versions(context: Context, agent_id: str, domain: str | None) -> VersionList:
    """Without a domain, the one with the most jobs."""
    work = context.work()
    records = (
        [work.get(reputation.record(agent_id, domain))]
        if domain
        else work.each(reputation.records_of(agent_id))
    )
    versions = []
    if record := max(filter(None, records), key=lambda it: it.counts.jobs, default=None):
        domain = record.domain
        versions = versions_of(
            record, work.first(reputation.raters_with_versions(agent_id, domain), _RATERS_READ)
        )
    return VersionList(
        agent_id=agent_id,
        domain=domain,
        versions=versions,
        count=len(versions),
        next_cursor=None,
        has_more=False,
    )
