"""Memories and their history, and the requests that change them directly."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from trackrecord.domain.fields import AS_WHOLE_NUMBER, Choice, Fraction, Model, Request
from trackrecord.domain.ids import Id
from trackrecord.domain.paging import DEFAULT_LIMIT, MAX_LIMIT, Paged

MAX_CLAIM_LENGTH = 2000
MAX_SCOPE_LENGTH = 500
STARTING_CONFIDENCE = 0.5


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("can't be blank")
    return text.strip()


Claim = Annotated[str, Field(min_length=1, max_length=MAX_CLAIM_LENGTH), AfterValidator(_not_blank)]
Scope = Annotated[str, Field(max_length=MAX_SCOPE_LENGTH), AfterValidator(str.strip)]


class MemoryStatus(Choice):
    PRIVATE_HINT = "private_hint"
    LOCAL_HYPOTHESIS = "local_hypothesis"
    PROVISIONAL_CONSENSUS = "provisional_consensus"
    CANONICAL = "canonical"
    CONTESTED = "contested"


class DeletionReason(Choice):
    DISAGREEMENT = "user_disagreement"
    CHANGED_WORKFLOW = "user_changed_workflow"
    REQUESTED_REMOVAL = "user_requested_removal"


class MemoryOperation(Choice):
    INGEST = "ingest"
    PROMOTE = "promote"
    REVISE = "revise"
    CONTEST = "contest"
    DELETE = "delete"
    RESTORE = "restore"
    CLARIFY = "clarify"
    NONE = "none"


class Memory(Model):
    """Once erased, its claim is empty and its scope null."""

    memory_id: str
    agent_id: str
    object_id: str
    operational_claim: str
    scope: str | None = None
    confidence: float
    status: MemoryStatus
    version: int = 0
    created_at: datetime
    updated_at: datetime
    deletion_reason: DeletionReason | None = None
    restorable_until: datetime | None = None

    @property
    def is_deleted(self) -> bool:
        return self.deletion_reason is not None

    @property
    def is_erased(self) -> bool:
        return self.deletion_reason is DeletionReason.REQUESTED_REMOVAL


class MemoryChange(Model):
    """An operation, and the memory as it left it."""

    version: int
    operation: MemoryOperation
    actor: str
    at: datetime
    operational_claim: str
    scope: str | None = None
    confidence: float
    status: MemoryStatus
    reason: DeletionReason | None = None
    expires_at: datetime | None = None


class MemoryHistory(Paged):
    memory_id: str
    history: list[MemoryChange]


class MemoryList(Paged):
    memories: list[Memory]


class RecalledMemories(Model):
    memories: list[Memory]
    count: int
    has_more: bool


class MemoryIndex(Model):
    """The live memories of one agent about one object, oldest first. Unlike an index, it never lags."""

    memory_ids: tuple[str, ...] = ()


class NewMemory(Request):
    object_id: Id
    summary: Claim
    confidence: Fraction = STARTING_CONFIDENCE
    scope: Scope | None = None
    request_id: Id | None = None


class RecallRequest(Request):
    object_id: Id
    conversation_id: Id | None = None
    query: Annotated[str, Field(max_length=MAX_CLAIM_LENGTH)] | None = None
    limit: Annotated[int, Field(ge=1, le=MAX_LIMIT), AS_WHOLE_NUMBER] = DEFAULT_LIMIT


class MemoryPromotion(Request):
    """Without a `status`, one step up, as when a user agrees."""

    status: MemoryStatus | None = None
    confidence: Fraction | None = None
    request_id: Id | None = None


class MemoryRevision(Request):
    """Only the fields sent change. An empty `scope` clears it."""

    operational_claim: Claim | None = None
    scope: Scope | None = None
    confidence: Fraction | None = None
    request_id: Id | None = None

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.operational_claim is None and self.scope is None and self.confidence is None:
            raise ValueError("send at least one of operational_claim, scope and confidence")
        return self


class MemoryDeletion(Request):
    reason: DeletionReason | None = None
