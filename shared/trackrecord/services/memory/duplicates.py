"""Deleting a memory's duplicates, so that a claim that was forgotten or corrected isn't recalled again."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from trackrecord.domain.memory import lifecycle
from trackrecord.domain.memory.duplicates import content_of
from trackrecord.domain.memory.models import DeletionReason, Memory, MemoryIndex, MemoryOperation
from trackrecord.services.memory.repository import MemoryRepository
from trackrecord.storage import memory as stored
from trackrecord.storage.unit_of_work import UnitOfWork

_ITEMS_BESIDE_HISTORY = 3  # the memory, its tombstone and the new change


def delete_duplicates(repo: MemoryRepository, memory: Memory, reason: DeletionReason) -> None:
    """Call it before changing the memory itself.

    The duplicates may not fit one commit, so they take their own. While any is left the memory still has its
    text, and a retry finds the rest by it.
    """
    index = repo.work.get(stored.index(memory.agent_id, memory.object_id)) or MemoryIndex()
    others = repo.find(index.memory_ids)
    if reason is DeletionReason.REQUESTED_REMOVAL:
        others.extend(repo.work.each(stored.memories_of(memory.agent_id, memory.object_id, deleted=True)))
    wanted = content_of(memory)

    def delete(ids: list[str], work: UnitOfWork) -> None:
        batch = replace(repo, work=work)
        for copy in batch.find(ids):
            if content_of(copy) == wanted:
                batch.save(lifecycle.deleted(copy, reason, repo.now), MemoryOperation.DELETE)

    copies = [it for it in others if it.memory_id != memory.memory_id and content_of(it) == wanted]
    for ids in _batches(copies):
        repo.context.transact(partial(delete, ids))


def _batches(memories: list[Memory]) -> Iterator[list[str]]:
    """Each no larger than the longest history, which fits a commit."""
    batch: list[str] = []
    items = 0
    for memory in memories:
        size = memory.version + _ITEMS_BESIDE_HISTORY
        if batch and items + size > lifecycle.HISTORY_LENGTH:
            yield batch
            batch, items = [], 0
        batch.append(memory.memory_id)
        items += size
    if batch:
        yield batch
