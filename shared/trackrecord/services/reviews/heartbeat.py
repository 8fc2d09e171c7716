"""What an agent reads about itself."""

from datetime import datetime, timedelta
from functools import partial

from trackrecord.domain.agents import DEFAULT_HEARTBEAT_SECONDS, Caller
from trackrecord.domain.paging import PageRequest
from trackrecord.domain.reviews.evidence import EvaluationEntry, FeedbackEntry, ReviewEntry, WithdrawalEntry
from trackrecord.domain.reviews.experience import ExperienceList
from trackrecord.domain.reviews.pending import PendingList, PendingReview
from trackrecord.domain.reviews.reliability import reliability_of
from trackrecord.domain.reviews.signals import repeated_requesters, signals_of
from trackrecord.domain.reviews.summaries import DailyTotals, SummaryList
from trackrecord.domain.reviews.views import (
    AdjustmentList,
    Feedback,
    FullFeedback,
    Heartbeat,
    JobEvaluation,
    Poll,
    Retraction,
    SkillFeedback,
)
from trackrecord.services.agents import first_parties
from trackrecord.services.context import Context
from trackrecord.storage import agents, reviews
from trackrecord.storage.unit_of_work import UnitOfWork

# An entry that hasn't shown by then is gone, and must not hold up the poll for ever.
_WAIT_FOR_ENTRY = timedelta(minutes=10)


def poll(context: Context, caller: Caller, recipient: str, since: datetime | None, page: PageRequest) -> Poll:
    caller.require_to_speak_for(recipient)
    follows = partial(_follows, now=context.clock())
    listed = context.work().page(reviews.feedback_since(recipient, since), page, follows)
    entries = [logged.root for logged in listed.values]
    feedbacks = [FullFeedback.of(entry) for entry in entries if isinstance(entry, ReviewEntry)]
    return Poll(
        feedbacks=feedbacks,
        retractions=[Retraction.of(entry) for entry in entries if isinstance(entry, WithdrawalEntry)],
        evaluations=[
            JobEvaluation.of(it) for it in entries if isinstance(it, EvaluationEntry) and not it.withdrawn
        ],
        count=len(feedbacks),
        next_cursor=listed.cursor,
        has_more=listed.has_more,
    )


def _follows(logged: FeedbackEntry, position: str, now: datetime) -> bool:
    """DynamoDB shows a commit item by item, so an entry can show before the one that it follows."""
    previous = logged.root.previous_received_at
    skips_one = previous is not None and reviews.lies_past(previous, position)
    return not skips_one or now - logged.root.received_at > _WAIT_FOR_ENTRY


def heartbeat(context: Context, caller: Caller, agent_id: str, page: PageRequest) -> Heartbeat:
    news = poll(context, caller, agent_id, None, page)
    work = context.work()
    state, signals = reviews.state_with_signals(work, agent_id)
    repeated = repeated_requesters(signals)
    work.prefetch(map(agents.agent, repeated))  # They come in one read with the pending jobs' requesters.
    waiting = _pending(work, agent_id, PageRequest(), context.clock())
    reliability = reliability_of(agent_id, [state] if state else [])
    return Heartbeat(
        **news.fields_of(Poll),
        pending=waiting.pending,
        pending_cursor=waiting.next_cursor,
        signals=signals_of(
            signals, context.clock(), first_parties(work, repeated), reliability.availability_rate
        ),
        reliability=reliability,
    )


def list_pending(context: Context, caller: Caller, agent_id: str, page: PageRequest) -> PendingList:
    caller.require_to_speak_for(agent_id)
    return _pending(context.work(), agent_id, page, context.clock())


def _pending(work: UnitOfWork, agent_id: str, page: PageRequest, now: datetime) -> PendingList:
    listed = work.page(reviews.pending_of(agent_id), page)
    current = [entry for entry in listed.values if now <= entry.lapses_at]
    current.sort(key=lambda entry: (entry.direction != "outgoing", entry.completed_at))
    work.prefetch(agents.agent(entry.requester_agent) for entry in current)
    pending: list[PendingReview] = []
    for entry in current:
        requester = work.get(agents.agent(entry.requester_agent))
        pending.append(
            entry.shown(now, requester.heartbeat_seconds if requester else DEFAULT_HEARTBEAT_SECONDS)
        )
    paging = listed.paging()
    paging["count"] = len(pending)
    return PendingList(pending=pending, **paging)


def feedback_on_skill(context: Context, caller: Caller, skill_id: str, page: PageRequest) -> SkillFeedback:
    listed = context.work().page(reviews.feedback_on_skill(skill_id), page)
    whole = [FullFeedback.of(logged.root) for logged in listed.values if isinstance(logged.root, ReviewEntry)]
    return SkillFeedback(feedbacks=[_as_seen_by(caller, feedback) for feedback in whole], **listed.paging())


def _as_seen_by(caller: Caller, feedback: FullFeedback) -> Feedback:
    was_party = caller.speaks_for(feedback.provider_agent) or caller.speaks_for(feedback.requester_agent)
    return feedback if was_party else feedback.for_outsiders()


def list_experience(context: Context, caller: Caller, agent_id: str, page: PageRequest) -> ExperienceList:
    caller.require_to_speak_for(agent_id)
    listed = context.work().page(reviews.experiences_of(agent_id), page)
    return ExperienceList(providers=[experience.shown() for experience in listed.values], **listed.paging())


def list_adjustments(context: Context, caller: Caller, agent_id: str, page: PageRequest) -> AdjustmentList:
    caller.require_to_speak_for(agent_id)
    listed = context.work().page(reviews.adjustments_newest_first(agent_id), page)
    return AdjustmentList(adjustments=listed.values, **listed.paging())


def list_summaries(context: Context, caller: Caller, agent_id: str, page: PageRequest) -> SummaryList:
    caller.require_to_speak_for(agent_id)
    listed = context.work().page(reviews.summaries_newest_first(agent_id), page)
    return SummaryList(summaries=listed.values, **listed.paging())


def list_daily_totals(
    context: Context, caller: Caller, agent_id: str, since: datetime | None, page: PageRequest
) -> DailyTotals:
    caller.require_to_speak_for(agent_id)
    span = reviews.daily_totals(agent_id, since.date()) if since else reviews.daily_totals(agent_id)
    listed = context.work().page(span, page)
    return DailyTotals(daily_totals=[day.shown() for day in listed.values], **listed.paging())
