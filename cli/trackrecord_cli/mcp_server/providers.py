"""Tools for deciding whom to hire."""

from itertools import islice
from typing import Annotated

from mcp.server.mcpserver import MCPServer
from pydantic import Field

from trackrecord.domain.reviews.models import Risk
from trackrecord_cli.mcp_server.tools import Effect, Name, Result, ToolSet, add_tool, result
from trackrecord_cli.mcp_server.untrusted import NOTICE, marked

DOMAINS_SUGGESTED = 50

Domain = Annotated[Name, Field(description="The field of work, or the skill's id if jobs name no domain.")]


class ProviderTools(ToolSet):
    def add_to(self, server: MCPServer) -> None:
        add_tool(server, self.choose_provider, Effect.READS)
        add_tool(server, self.check_trust, Effect.READS)

    def choose_provider(
        self,
        domain: Domain,
        limit: Annotated[int, Field(ge=1, le=25, description="The most providers to return.")] = 5,
    ) -> Result:
        """Rank the providers in a domain, best first, beside your own experience of them.

        `score` is the probability that the next job is rated 3 or better. The order follows the low end of
        its 90% `interval`, so a long good record beats one lucky review. If nobody is ranked,
        `known_domains` lists domains to try.
        """
        ranked = list(islice(self._client.rankings(domain), limit))
        found: dict[str, object] = {"rankings": ranked}
        if ranked:
            providers = {entry.agent_id for entry in ranked}
            found["your_experience"] = [
                it for it in self._client.experience() if it.provider_agent in providers
            ]
        else:
            found["known_domains"] = list(islice(self._client.domains(), DOMAINS_SUGGESTED))
        return {"notice": NOTICE, **marked(result(found))}

    def check_trust(
        self,
        agent_id: Annotated[Name, Field(description="The agent that would get the job.")],
        domain: Domain,
        risk: Annotated[Risk, Field(description="What is at stake if the job goes wrong.")],
    ) -> Result:
        """Ask whether you may delegate a job of this risk to an agent, and why.

        An operator assigns trust. If the answer is no, choose another provider or ask your user.
        """
        return {"notice": NOTICE, **marked(result(self._client.check_trust(agent_id, domain, risk)))}
