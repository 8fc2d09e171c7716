"""The audit trail: who did what, and when."""

from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic import Field, JsonValue

from trackrecord.domain.fields import Model
from trackrecord.domain.paging import Paged

SCHEDULER = "scheduler"
DAILY_RUN = "feedback_aggregator_run"
DAILY_RUN_HOUR = 18  # UTC, as template.yaml schedules it


class AuditEvent(Model):
    event_type: str
    actor: str
    at: datetime
    details: dict[str, JsonValue]

    def is_about(self, agent_id: str) -> bool:
        names = ["agent_id", "requester_agent", "provider_agent"]
        names += ["subject"] if self.details.get("kind") == "trust_change" else []
        return agent_id in map(self.details.get, names)


class AuditFilter(NamedTuple):
    event_type: str | None = None
    agent: str | None = None
    actor: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def keeps(self, event: AuditEvent) -> bool:
        """The type and the times are a key range."""
        return self.actor in (None, event.actor) and (self.agent is None or event.is_about(self.agent))


class AuditTrail(Paged):
    events: list[AuditEvent]


class DailyJob(Model):
    last_run_at: datetime | None = Field(description="Null if it has never run.")
    next_run_at: datetime


def next_daily_run(now: datetime) -> datetime:
    today = now.replace(hour=DAILY_RUN_HOUR, minute=0, second=0, microsecond=0)
    return today if now < today else today + timedelta(days=1)
