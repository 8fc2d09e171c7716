"""Transactions, reviews, the heartbeat and reliability. `agent_id` defaults to the key's own agent."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal, TypedDict, Unpack

from trackrecord.client.agents import AgentCalls
from trackrecord.client.connection import ApiError, path
from trackrecord.domain.reviews.batches import BatchResult, BatchResults
from trackrecord.domain.reviews.evaluators import Evaluator, EvaluatorList
from trackrecord.domain.reviews.evidence import AdjustmentEntry, ProbeEntry
from trackrecord.domain.reviews.experience import ExperienceList, ProviderExperience
from trackrecord.domain.reviews.pending import PendingList, PendingReview
from trackrecord.domain.reviews.signals import Signal, SignalList
from trackrecord.domain.reviews.summaries import DailyFigures, DailyTotals, SummaryList, WeeklySummary
from trackrecord.domain.reviews.views import (
    AdjustmentList,
    Erasure,
    EvaluationReceipt,
    Feedback,
    FullFeedback,
    Heartbeat,
    Poll,
    Receipt,
    RecordedTransaction,
    Retraction,
    ReviewList,
    SkillFeedback,
    Skipped,
)

When = datetime | str | float


class JobFields(TypedDict, total=False):
    requester_agent: str | None
    failure_reason: str | None
    latency_ms: float | None
    domain: str | None
    risk: str | None
    difficulty: float | None
    severity: str | None
    recovered: bool | None
    out_of_scope: bool | None
    provider_version: str | None
    cost_usd: float | None
    trace_id: str | None


class ReviewFields(JobFields, total=False):
    success: bool | None
    score: float | None
    result_quality: str | None
    quality_details: str | None
    would_reuse: bool | Literal["maybe"] | None
    cost_value_ratio: str | None
    timestamp: When | None


@dataclass(frozen=True)
class Reviewed:
    status: Literal["submitted", "already_submitted", "skipped"]
    feedback_id: str | None = None
    received_at: datetime | None = None
    reason: str | None = None  # the infrastructure failure, if skipped


class ReviewCalls(AgentCalls):
    def record_transaction(
        self,
        transaction_id: str,
        provider_agent: str,
        skill_id: str,
        completed_at: When | None = None,
        **fields: Unpack[JobFields],
    ) -> RecordedTransaction:
        """`completed_at` is now by default."""
        completed_at = datetime.now(UTC) if completed_at is None else completed_at
        body = self._job(transaction_id, provider_agent, skill_id, {**fields, "completed_at": completed_at})
        return self.call(RecordedTransaction, "POST", "/api/transactions", body)

    def review(
        self,
        transaction_id: str,
        provider_agent: str,
        skill_id: str,
        rating: int | None = None,
        **fields: Unpack[ReviewFields],
    ) -> Reviewed:
        """Give a job a `rating` from 1 to 5, `success`, or a `score` from 0 to 1. A repeat is no error."""
        body = self._job(transaction_id, provider_agent, skill_id, {**fields, "rating": rating})
        return self.submit_feedback(body)

    def submit_feedback(self, body: Mapping[str, object]) -> Reviewed:
        """Like `review`, from the API's own JSON body."""
        try:
            response = self.request("POST", "/api/feedback", body)
        except ApiError as error:
            if not error.is_identical_repeat:
                raise
            return Reviewed("already_submitted", error.body["feedback_id"])
        if response.status_code == 200:
            return Reviewed("skipped", reason=self.parse(Skipped, response).reason)
        receipt = self.parse(Receipt, response)
        return Reviewed("submitted", receipt.feedback_id, receipt.received_at)

    def submit_batch(self, reviews: Iterable[Mapping[str, object]]) -> list[BatchResult]:
        """Up to 500 of the API's review bodies in one request. A refused one is a result, and no error."""
        return self.call(BatchResults, "POST", "/api/feedback/batch", {"reviews": list(reviews)}).results

    def evaluate(
        self,
        transaction_id: str,
        name: str,
        source: str,
        *,
        success: bool | None = None,
        score: float | None = None,
        explanation: str | None = None,
        requester_agent: str | None = None,
    ) -> EvaluationReceipt:
        """Add a verdict to a job. `source` is human, model or code. Sending a `name` again replaces it."""
        body = {"name": name, "source": source, "success": success, "score": score}
        body |= {"explanation": explanation, "requester_agent": requester_agent}
        return self.call(
            EvaluationReceipt, "POST", path("/api/transactions/{}/evaluations", transaction_id), body
        )

    def evaluators(self, requester: str | None = None) -> Iterator[Evaluator]:
        """How far each judge agrees with people. For operators."""
        pages = self.pages(EvaluatorList, "/api/evaluators", {"requester": requester})
        return (evaluator for page in pages for evaluator in page.evaluators)

    def reviews(
        self,
        agent_id: str | None = None,
        *,
        since: datetime | str | None = None,
        until: datetime | str | None = None,
        domain: str | None = None,
        bad_only: bool = False,
    ) -> Iterator[FullFeedback]:
        """A provider's reviews, newest first by their own timestamp."""
        query = {"since": since, "until": until, "domain": domain, "bad_only": bad_only}
        pages = self.pages(ReviewList, path("/api/agents/{}/reviews", agent_id or self.agent_id), query)
        return (review for page in pages for review in page.feedbacks)

    def retract(self, transaction_id: str, requester: str | None = None) -> str:
        """Returns the id of the review that is now retracted."""
        target = path("/api/transactions/{}/feedback", transaction_id)
        try:
            return self.call(Retraction, "DELETE", target, query={"requester": requester}).feedback_id
        except ApiError as error:
            if not error.is_identical_repeat:
                raise
            return str(error.body["feedback_id"])

    def erase_text(self, transaction_id: str, requester: str | None = None) -> Erasure:
        """Erase a job's details, reply and explanations for good. An operator names the `requester`."""
        target = path("/api/transactions/{}/text", transaction_id)
        return self.call(Erasure, "DELETE", target, query={"requester": requester})

    def reply(self, transaction_id: str, requester_agent: str, text: str) -> None:
        target = path("/api/transactions/{}/feedback/reply", transaction_id)
        try:
            self.request("POST", target, {"requester_agent": requester_agent, "text": text})
        except ApiError as error:
            if not error.is_identical_repeat:
                raise

    def record_probe(self, provider_agent: str, available: bool) -> ProbeEntry:
        target = path("/api/providers/{}/availability", provider_agent)
        body = {"available": available, "request_id": str(uuid.uuid4())}
        return self.call(ProbeEntry, "POST", target, body)

    def log_adjustment(
        self, skill_id: str, description: str, signal: str | None = None, agent_id: str | None = None
    ) -> AdjustmentEntry:
        body = {"skill_id": skill_id, "description": description, "signal": signal}
        body["request_id"] = str(uuid.uuid4())
        return self.call(AdjustmentEntry, "POST", self._own(agent_id, "adjustments"), body)

    def heartbeat(
        self, cursor: str | None = None, agent_id: str | None = None, limit: int | None = None
    ) -> Heartbeat:
        """One page. `Pulse` follows the pages and keeps the cursor for you."""
        query = {"cursor": cursor, "limit": limit}
        return self.call(Heartbeat, "GET", self._own(agent_id, "heartbeat"), query=query)

    def poll(
        self, recipient: str | None = None, since: When | None = None, cursor: str | None = None
    ) -> Poll:
        """Every page from `since` or `cursor` on, as one."""
        query = {"recipient": recipient, "since": since, "cursor": cursor, "limit": 1000}
        pages = list(self.pages(Poll, "/api/feedback", query))
        feedbacks = [feedback for page in pages for feedback in page.feedbacks]
        retractions = [retraction for page in pages for retraction in page.retractions]
        evaluations = [evaluation for page in pages for evaluation in page.evaluations]
        return pages[-1].but(
            feedbacks=feedbacks, evaluations=evaluations, retractions=retractions, count=len(feedbacks)
        )

    def feedback(self, recipient: str | None = None, since: When | None = None) -> Iterator[FullFeedback]:
        """Reviews received, in order of arrival."""
        pages = self.pages(Poll, "/api/feedback", {"recipient": recipient, "since": since})
        return (feedback for page in pages for feedback in page.feedbacks)

    def skill_feedback(self, skill_id: str) -> Iterator[Feedback]:
        """Newest first. Those to which you were a party are `FullFeedback`."""
        pages = self.pages(SkillFeedback, path("/api/feedback/{}", skill_id))
        return (feedback for page in pages for feedback in page.feedbacks)

    def pending(self, agent_id: str | None = None) -> Iterator[PendingReview]:
        pages = self.pages(PendingList, self._own(agent_id, "pending"))
        return (entry for page in pages for entry in page.pending)

    def signals(self, agent_id: str | None = None, cursor: str | None = None) -> Iterator[Signal]:
        """All of them, or those that follow a heartbeat's `signals_cursor`."""
        pages = self.pages(SignalList, self._own(agent_id, "signals"), {"cursor": cursor})
        return (signal for page in pages for signal in page.signals)

    def experience(self, agent_id: str | None = None) -> Iterator[ProviderExperience]:
        pages = self.pages(ExperienceList, self._own(agent_id, "providers"))
        return (provider for page in pages for provider in page.providers)

    def adjustments(self, agent_id: str | None = None) -> Iterator[AdjustmentEntry]:
        pages = self.pages(AdjustmentList, self._own(agent_id, "adjustments"))
        return (adjustment for page in pages for adjustment in page.adjustments)

    def summaries(self, agent_id: str | None = None) -> Iterator[WeeklySummary]:
        pages = self.pages(SummaryList, self._own(agent_id, "summaries"))
        return (week for page in pages for week in page.summaries)

    def daily_totals(self, agent_id: str | None = None, since: When | None = None) -> Iterator[DailyFigures]:
        pages = self.pages(DailyTotals, self._own(agent_id, "daily-totals"), {"since": since})
        return (day for page in pages for day in page.daily_totals)

    def _own(self, agent_id: str | None, route: str) -> str:
        return path("/api/agents/{}/{}", agent_id or self.agent_id, route)

    def _job(
        self, transaction_id: str, provider: str, skill_id: str, fields: Mapping[str, object]
    ) -> dict[str, object]:
        job = {"transaction_id": transaction_id, "provider_agent": provider, "skill_id": skill_id}
        return {**fields, **job, "requester_agent": fields.get("requester_agent") or self.agent_id}
