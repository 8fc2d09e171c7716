"""Verifications, projects' policies and rules, and agents' bindings."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict, Unpack

from trackrecord.client.agents import AgentCalls
from trackrecord.client.connection import path
from trackrecord.domain.verification.models import VerificationAttempt, VerificationAttemptList
from trackrecord.domain.verification.policy import AgentBinding, ProjectPolicy
from trackrecord.domain.verification.prevention import PreventionRule, PreventionRuleList
from trackrecord.domain.verification.reports import CorrectionReport, LayerResult
from trackrecord.domain.verification.views import StartedVerification, VerificationState


class StakeFields(TypedDict, total=False):
    risk: str | None
    irreversible: bool | None
    ambiguous: bool | None
    domain: str | None


class PolicyFields(TypedDict, total=False):
    quality_threshold: float | None
    required_layers: Sequence[str] | None
    weights: Mapping[str, float] | None
    floors: Mapping[str, str] | None
    require_test_changes: bool | None


class VerificationCalls(AgentCalls):
    def start_verification(
        self, project: str, intent: str, artifact_type: str, **fields: Unpack[StakeFields]
    ) -> str:
        """Returns the verification's id."""
        body = {"project": project, "intent": intent, "artifact_type": artifact_type, **fields}
        return self.call(StartedVerification, "POST", "/api/verifications", body).verification_id

    def record_attempt(
        self,
        verification_id: str,
        content_hash: str,
        layers: Sequence[LayerResult | Mapping[str, object]],
        *,
        corrections: Sequence[CorrectionReport | Mapping[str, object]] = (),
        diff: str | None = None,
        flags: Sequence[str] = (),
        attempt_id: str | None = None,
    ) -> VerificationState:
        """Every attempt gets an id, so a request that is sent again uses no cycle."""
        body = {
            "attempt_id": attempt_id or str(uuid.uuid4()),
            "content_hash": content_hash,
            "layers": layers,
            "corrections": corrections,
            "diff": diff,
            "flags": flags,
        }
        target = path("/api/verifications/{}/attempts", verification_id)
        return self.call(VerificationState, "POST", target, body)

    def verification(self, verification_id: str) -> VerificationState:
        return self.call(VerificationState, "GET", path("/api/verifications/{}", verification_id))

    def verification_attempts(self, verification_id: str) -> Iterator[VerificationAttempt]:
        """Oldest first."""
        pages = self.pages(VerificationAttemptList, path("/api/verifications/{}/attempts", verification_id))
        return (attempt for page in pages for attempt in page.attempts)

    def policy(self, project: str) -> ProjectPolicy:
        return self.call(ProjectPolicy, "GET", path("/api/projects/{}/policy", project))

    def set_policy(self, project: str, **fields: Unpack[PolicyFields]) -> ProjectPolicy:
        """Replaces the whole policy: a field that is left out goes back to its default."""
        return self.call(ProjectPolicy, "PUT", path("/api/projects/{}/policy", project), fields)

    def remove_prevention_rule(self, project: str, layer: str, code: str) -> PreventionRule:
        return self.call(PreventionRule, "DELETE", path("/api/projects/{}/rules/{}/{}", project, layer, code))

    def prevention_rules(self, project: str) -> Iterator[PreventionRule]:
        pages = self.pages(PreventionRuleList, path("/api/projects/{}/rules", project))
        return (rule for page in pages for rule in page.rules)

    def binding(self, agent_id: str | None = None) -> AgentBinding:
        return self.call(AgentBinding, "GET", path("/api/agents/{}/binding", agent_id or self.agent_id))

    def set_binding(
        self, agent_id: str, projects: Sequence[str] | None = None, min_risk: str | None = None
    ) -> AgentBinding:
        """Replaces the whole binding. Without `projects`, any project is allowed."""
        body = {"projects": projects, "min_risk": min_risk}
        return self.call(AgentBinding, "PUT", path("/api/agents/{}/binding", agent_id), body)
