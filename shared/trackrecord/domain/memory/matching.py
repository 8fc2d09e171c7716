"""Which memories some words are about."""

from collections.abc import Sequence

from trackrecord.domain.memory.language.words import is_negative, keywords, search_for
from trackrecord.domain.memory.models import Memory
from trackrecord.domain.memory.replies import shortened


def ranked(memories: Sequence[Memory], query: str | None) -> list[Memory]:
    """Those that share a word with the query, best match first, then most confident, then oldest."""
    found_in = search_for(query or "")
    scored = [(found_in(f"{it.operational_claim} {it.scope or ''}"), it) for it in memories]
    scored.sort(key=lambda pair: (-pair[0], -pair[1].confidence))
    return [memory for shared, memory in scored if shared]


def best_matches(memories: Sequence[Memory], text: str) -> list[Memory]:
    """Those that share the most words with the text, if any shares one."""
    wanted = keywords(text)
    scored = [(len(wanted & words_of(memory)), memory) for memory in memories] if wanted else []
    most = max((shared for shared, _ in scored), default=0)
    return [memory for shared, memory in scored if shared == most > 0]


def coverage(memory: Memory, text: str) -> float:
    """The share of the text's words that the memory has."""
    wanted = keywords(text)
    return len(wanted & words_of(memory)) / len(wanted) if wanted else 0


def says_the_same(memory: Memory, statement: str) -> bool:
    """One may say a little more than the other, but where each has a word of its own they differ."""
    said, held = keywords(statement), keywords(memory.operational_claim)
    if is_negative(statement) != is_negative(memory.operational_claim) or not said & held:
        return statement.casefold() == memory.operational_claim.casefold()
    # A word more at the start is another subject: "my wife likes coffee".
    opening = next(filter(None, map(keywords, statement.split())), said)
    return said <= words_of(memory) or (held <= said and len(said - held) == 1 and bool(opening & held))


def is_the_subject_of(memory: Memory, message: str) -> bool:
    """The message has most of the claim's words, or few others. One shared "Friday" is a coincidence."""
    held, said = keywords(memory.operational_claim), keywords(message)
    shared = len(held & said)
    return 2 * shared > min(len(held), len(said)) or is_quoted_in(memory, message)


def is_quoted_in(memory: Memory, message: str) -> bool:
    return f"“{shortened(memory.operational_claim)}”" in message


def words_of(memory: Memory) -> frozenset[str]:
    return keywords(f"{memory.operational_claim} {memory.scope or ''}")
