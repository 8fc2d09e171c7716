"""Writing and reading the audit trail."""

from datetime import datetime

from pydantic_core import to_jsonable_python

from trackrecord.domain.audit import AuditEvent, AuditTrail
from trackrecord.domain.paging import PageRequest
from trackrecord.services.context import Context
from trackrecord.storage import audit
from trackrecord.storage.unit_of_work import UnitOfWork


def log_event(work: UnitOfWork, event_type: str, actor: str, at: datetime, /, **details: object) -> None:
    """The entry commits with the change that it describes."""
    event = AuditEvent(event_type=event_type, actor=actor, at=at, details=to_jsonable_python(details))
    work.overwrite(audit.place_of(event), event)


def read_trail(context: Context, event_type: str | None, page: PageRequest) -> AuditTrail:
    listed = context.work().page(audit.newest_first(event_type), page)
    return AuditTrail(events=listed.values, **listed.paging())
