"""Choosing, scores, rankings, reports and trust."""

from collections.abc import Iterable, Iterator, Mapping

from trackrecord.client.agents import AgentCalls
from trackrecord.client.connection import path
from trackrecord.domain.reputation.choice import Candidate, ProviderChoice
from trackrecord.domain.reputation.comparison import Comparison
from trackrecord.domain.reputation.report import ReputationReport
from trackrecord.domain.reputation.trust import Delegation, TrustAssignment, TrustList
from trackrecord.domain.reputation.versions import VersionFigures, VersionList
from trackrecord.domain.reputation.views import (
    DomainList,
    DomainSummary,
    RankedProvider,
    Rankings,
    Reputation,
    ScoreHistory,
    SeedList,
    by_evidence,
)

_REPORT = "/api/reputation/{}/report"
_TRUST = "/api/agents/{}/trust"


class ReputationCalls(AgentCalls):
    """An `agent_id` that may be left out defaults to the agent whose key this is."""

    def reputation(self, agent_id: str | None = None) -> Reputation:
        """With every domain, however many pages they take."""
        target = path("/api/reputation/{}", agent_id or self.agent_id)
        page = self.call(Reputation, "GET", target)
        domains = list(page.domains)
        while page.next_cursor:
            page = self.call(Reputation, "GET", target, query={"cursor": page.next_cursor})
            domains += page.domains
        return page.but(domains=by_evidence(domains))

    def choose(
        self,
        domain: str,
        candidates: Iterable[str | Mapping[str, object] | Candidate] | None = None,
        *,
        value_usd: float | None = None,
        risk: str | None = None,
        requester_agent: str | None = None,
    ) -> ProviderChoice:
        """Whom to give a job. A candidate is an id, or has `agent_id` and maybe `version` and `cost_usd`."""
        named = [candidates] if isinstance(candidates, str) else candidates
        body = {
            "domain": domain,
            "candidates": None if named is None else list(named),
            "value_usd": value_usd,
        }
        body |= {"risk": risk, "requester_agent": requester_agent}
        return self.call(ProviderChoice, "POST", "/api/choose", body)

    def versions(self, agent_id: str | None = None, domain: str | None = None) -> list[VersionFigures]:
        """Newest first."""
        target = path("/api/reputation/{}/versions", agent_id or self.agent_id)
        return self.call(VersionList, "GET", target, query={"domain": domain}).versions

    def score_history(self, agent_id: str | None = None, domain: str | None = None) -> ScoreHistory:
        target = path("/api/reputation/{}/history", agent_id or self.agent_id)
        return self.call(ScoreHistory, "GET", target, query={"domain": domain})

    def report(self, agent_id: str | None = None) -> ReputationReport:
        return self.call(ReputationReport, "GET", path(_REPORT, agent_id or self.agent_id))

    def report_markdown(self, agent_id: str | None = None) -> str:
        return self.request("GET", path(_REPORT, agent_id or self.agent_id), query={"format": "md"}).text

    def rankings(self, domain: str, *, include_expired: bool = False) -> Iterator[RankedProvider]:
        """Best first."""
        pages = self.pages(Rankings, "/api/rankings", {"domain": domain, "include_expired": include_expired})
        return (entry for page in pages for entry in page.rankings)

    def compare(self, domain: str, *, include_expired: bool = False) -> Comparison:
        query = {"domain": domain, "include_expired": include_expired}
        return self.call(Comparison, "GET", "/api/comparison", query=query)

    def domains(self) -> Iterator[DomainSummary]:
        return (summary for page in self.pages(DomainList, "/api/domains") for summary in page.domains)

    def seeds(self) -> SeedList:
        return self.call(SeedList, "GET", "/api/seeds")

    def set_trust(self, agent_id: str, domain: str, level: str) -> TrustAssignment:
        return self.call(TrustAssignment, "PUT", path(_TRUST, agent_id), {"domain": domain, "level": level})

    def check_trust(self, agent_id: str, domain: str, risk: str = "low") -> Delegation:
        return self.call(Delegation, "GET", path(_TRUST, agent_id), query={"domain": domain, "risk": risk})

    def assigned_trust(self, agent_id: str | None = None) -> Iterator[TrustAssignment]:
        pages = self.pages(TrustList, path(_TRUST, agent_id or self.agent_id))
        return (assignment for page in pages for assignment in page.assignments)

    def remove_trust(self, agent_id: str, domain: str) -> TrustAssignment:
        return self.call(TrustAssignment, "DELETE", path(_TRUST, agent_id), query={"domain": domain})
