"""Where the audit trail lives."""

from datetime import datetime

from trackrecord.domain.audit import AuditEvent
from trackrecord.domain.ids import digest
from trackrecord.storage.layout import ItemKind, Range, Ref, key, stamp
from trackrecord.storage.port import HIGHEST, Index, IndexKey, Table


def _position(event: AuditEvent) -> tuple[str, str]:
    return stamp(event.at), digest(event.model_dump_json(), length=12)


_EVENTS = ItemKind(
    Table.GOVERNANCE,
    AuditEvent,
    "audit",
    derived=False,
    listing=lambda event: IndexKey(key("audit", event.event_type), key(*_position(event))),
)


def place_of(event: AuditEvent) -> Ref[AuditEvent]:
    return _EVENTS.at(sort=_position(event))


def newest_first(
    event_type: str | None, since: datetime | None = None, until: datetime | None = None
) -> Range[AuditEvent]:
    """From `since` on, and before `until`."""
    low, high = stamp(since) if since else "", stamp(until) if until else HIGHEST
    if event_type is None:
        return _EVENTS.under(low=low, high=high, descending=True)
    return _EVENTS.indexed(Index.LISTING, key("audit", event_type), low=low, high=high, descending=True)
