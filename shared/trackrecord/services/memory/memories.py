"""Making, reading and directly changing memories."""

from collections.abc import Callable
from itertools import accumulate

from trackrecord.domain.agents import Caller
from trackrecord.domain.ids import digest
from trackrecord.domain.memory import lifecycle
from trackrecord.domain.memory.matching import ranked
from trackrecord.domain.memory.models import (
    DeletionReason,
    Memory,
    MemoryHistory,
    MemoryList,
    MemoryOperation,
    MemoryPromotion,
    MemoryRevision,
    NewMemory,
    RecalledMemories,
    RecallRequest,
)
from trackrecord.domain.memory.reactions import NOTES_LAST, MemoryReceipt
from trackrecord.domain.paging import PageRequest
from trackrecord.services.context import Context
from trackrecord.services.memory.repository import MemoryRepository, with_memories
from trackrecord.storage import memory as stored

# Lambda's reply holds 6 MB, and carries the body as a string, escaped once more.
_MAX_RECALL_BYTES = 2 * 1024 * 1024


def add_memory(context: Context, caller: Caller, new: NewMemory) -> Memory:
    def add(repo: MemoryRepository) -> Memory:
        return repo.add(new.object_id, new.summary, new.scope, new.confidence)

    return with_memories(context, caller, _once(new.request_id, MemoryOperation.INGEST, new.object_id, add))


def recall(context: Context, caller: Caller, request: RecallRequest) -> RecalledMemories:
    def surface(repo: MemoryRepository) -> RecalledMemories:
        live = [memory for memory in repo.find(repo.index(request.object_id)) if not memory.is_deleted]
        found = ranked(live, request.query)
        sizes = accumulate(len(it.model_dump_json().encode()) for it in found[: request.limit])
        shown = found[: sum(size <= _MAX_RECALL_BYTES for size in sizes)]
        if request.conversation_id:
            noted = repo.conversation(request.conversation_id).showing([it.memory_id for it in shown])
            repo.note(request.conversation_id, noted.but(object_id=request.object_id, question=None))
        return RecalledMemories(memories=shown, count=len(shown), has_more=len(found) > len(shown))

    return with_memories(context, caller, surface)


def get_memory(context: Context, caller: Caller, memory_id: str) -> Memory:
    return with_memories(context, caller, lambda repo: repo.live(memory_id))


def list_memories(
    context: Context, caller: Caller, agent_id: str, object_id: str | None, deleted: bool, page: PageRequest
) -> MemoryList:
    caller.require_to_speak_for(agent_id)
    now = context.clock()
    listed = context.work().page(stored.memories_of(agent_id, object_id, deleted), page)
    # The index lags, and expired items linger.
    found = [it for it in listed.values if it.is_deleted == deleted and not lifecycle.has_expired(it, now)]
    return MemoryList(memories=found, **listed.paging()).but(count=len(found))


def read_history(context: Context, caller: Caller, memory_id: str, page: PageRequest) -> MemoryHistory:
    def read(repo: MemoryRepository) -> MemoryHistory:
        repo.known(memory_id)
        listed = repo.work.page(stored.changes(memory_id), page)
        return MemoryHistory(memory_id=memory_id, history=listed.values, **listed.paging())

    return with_memories(context, caller, read)


def promote_memory(context: Context, caller: Caller, memory_id: str, promotion: MemoryPromotion) -> Memory:
    def promote(repo: MemoryRepository) -> Memory:
        memory = repo.live(memory_id)
        memory = memory.but(status=promotion.status) if promotion.status else lifecycle.agreed(memory)
        return repo.save(lifecycle.with_stated(memory, promotion.confidence), MemoryOperation.PROMOTE)

    return with_memories(
        context, caller, _once(promotion.request_id, MemoryOperation.PROMOTE, memory_id, promote)
    )


def revise_memory(context: Context, caller: Caller, memory_id: str, revision: MemoryRevision) -> Memory:
    def revise(repo: MemoryRepository) -> Memory:
        memory = lifecycle.revised(repo.live(memory_id), revision.operational_claim, revision.scope)
        return repo.save(lifecycle.with_stated(memory, revision.confidence), MemoryOperation.REVISE)

    return with_memories(
        context, caller, _once(revision.request_id, MemoryOperation.REVISE, memory_id, revise)
    )


def delete_memory(context: Context, caller: Caller, memory_id: str, reason: DeletionReason | None) -> Memory:
    def delete(repo: MemoryRepository) -> Memory:
        memory = repo.known(memory_id)
        after = lifecycle.deleted(memory, reason or DeletionReason.DISAGREEMENT, repo.now)
        if memory.is_erased or (memory.is_deleted and not after.is_erased):
            return memory
        return repo.save(after, MemoryOperation.DELETE)

    return with_memories(context, caller, delete)


def restore_memory(context: Context, caller: Caller, memory_id: str) -> Memory:
    def restore(repo: MemoryRepository) -> Memory:
        memory = repo.unerased(memory_id)
        if not memory.is_deleted:
            return memory
        return repo.save(lifecycle.restored(memory), MemoryOperation.RESTORE)

    return with_memories(context, caller, restore)


def _once(
    request_id: str | None,
    operation: MemoryOperation,
    subject: str,
    act: Callable[[MemoryRepository], Memory],
) -> Callable[[MemoryRepository], Memory]:
    fingerprint = digest(operation, subject)

    def act_once(repo: MemoryRepository) -> Memory:
        earlier = repo.receipt(request_id, fingerprint)
        if earlier and earlier.memory_id:
            return repo.known(earlier.memory_id)
        memory = act(repo)
        receipt = MemoryReceipt(
            fingerprint=fingerprint,
            operation=operation,
            memory_id=memory.memory_id,
            expires_at=repo.now + NOTES_LAST,
        )
        repo.keep_receipt(request_id, receipt)
        return memory

    return act_once
