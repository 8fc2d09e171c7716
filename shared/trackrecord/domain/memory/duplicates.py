"""Memories that say the same thing about the same object, and so count as one."""

import unicodedata
from collections.abc import Sequence

from trackrecord.domain.memory.models import Memory


def content(object_id: str, claim: str, scope: str | None) -> tuple[str, ...]:
    """Letter case, spacing and a closing full stop make no difference."""
    texts = (unicodedata.normalize("NFC", text).casefold() for text in (claim, scope or ""))
    return object_id, *(" ".join(text.split()).rstrip(".。") for text in texts)


def content_of(memory: Memory) -> tuple[str, ...]:
    return content(memory.object_id, memory.operational_claim, memory.scope)


def distinct(memories: Sequence[Memory]) -> list[Memory]:
    """One of each, in order: the first that is live, if any is."""
    chosen: dict[tuple[str, ...], Memory] = {}
    for memory in memories:
        key = content_of(memory)
        if chosen.setdefault(key, memory).is_deleted and not memory.is_deleted:
            chosen[key] = memory
    return list(chosen.values())
