"""Where memories live. Only a memory's own partition holds its text: no key, index or note does."""

from trackrecord.domain.ids import digest
from trackrecord.domain.memory.lifecycle import expiry_of
from trackrecord.domain.memory.models import Memory, MemoryChange, MemoryIndex
from trackrecord.domain.memory.reactions import Conversation, MemoryReceipt
from trackrecord.storage.layout import ItemKind, Range, Ref, key, stamp
from trackrecord.storage.port import Index, IndexKey, Table


def _list_of(agent_id: str, deleted: bool) -> str:
    return key("memories", agent_id, "deleted" if deleted else "live")


def _entry(it: Memory) -> IndexKey:
    position = key(digest(it.object_id), stamp(it.created_at), it.memory_id)
    return IndexKey(_list_of(it.agent_id, it.is_deleted), position)


# The lookup index holds keys alone; the listing index would keep a second copy of the text.
_MEMORIES = ItemKind(
    Table.MEMORIES, Memory, "memory", "current", derived=False, lookup=_entry, expires=expiry_of
)
_TOMBSTONES = ItemKind(Table.MEMORIES, Memory, "memory", "erased", derived=False, expires=expiry_of)
_CHANGES = ItemKind(
    Table.MEMORIES, MemoryChange, "memory", "change", derived=False, expires=lambda it: it.expires_at
)
_INDEXES = ItemKind(Table.MEMORIES, MemoryIndex, "shelf", derived=False)
_CONVERSATIONS = ItemKind(
    Table.MEMORIES, Conversation, "conversation", derived=False, expires=lambda it: it.expires_at
)
_RECEIPTS = ItemKind(
    Table.MEMORIES, MemoryReceipt, "request", derived=False, expires=lambda it: it.expires_at
)


def memory(memory_id: str) -> Ref[Memory]:
    return _MEMORIES.at(memory_id)


def tombstone(memory_id: str) -> Ref[Memory]:
    """An item of its own, so that erasing deletes one: that is what makes SQLite empty its log."""
    return _TOMBSTONES.at(memory_id)


def change(memory_id: str, version: int) -> Ref[MemoryChange]:
    return _CHANGES.at(memory_id, sort=(f"{version:012}",))


def changes(memory_id: str) -> Range[MemoryChange]:
    return _CHANGES.under(memory_id)


def memories_of(agent_id: str, object_id: str | None, deleted: bool) -> Range[Memory]:
    start = "" if object_id is None else digest(object_id)
    return _MEMORIES.indexed(Index.LOOKUP, _list_of(agent_id, deleted), start=start)


def index(agent_id: str, object_id: str) -> Ref[MemoryIndex]:
    return _INDEXES.at(agent_id, digest(object_id))


def conversation(agent_id: str, conversation_id: str) -> Ref[Conversation]:
    return _CONVERSATIONS.at(agent_id, digest(conversation_id))


def receipt(agent_id: str, request_id: str) -> Ref[MemoryReceipt]:
    return _RECEIPTS.at(agent_id, digest(request_id))
