"""Memories that say the same thing about the same object, and so count as one."""

import re
import unicodedata
from collections.abc import Sequence

from trackrecord.domain.memory.models import Memory

_OTHER_WIDTH = re.compile("[\uff00-\uffef]+")  # NFKC on all of a text would make 10² into 102
_OPTIONAL_SPACE = re.compile("(?<=[\u3000-\u9fff]) | (?=[\u3000-\u9fff])")  # beside Chinese and Japanese


def content(object_id: str, claim: str, scope: str | None) -> tuple[str, ...]:
    return object_id, _plain(claim), _plain(scope or "")


def _plain(text: str) -> str:
    """Letter case and width, spacing, the apostrophe's shape and a closing full stop make no difference."""
    text = _OTHER_WIDTH.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = unicodedata.normalize("NFC", text).casefold().replace("’", "'")
    return _OPTIONAL_SPACE.sub("", " ".join(text.split())).rstrip(".。 ")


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
