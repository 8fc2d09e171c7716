"""Which memories some words are about."""

from collections.abc import Sequence

from trackrecord.domain.memory.language.rewording import says_more_than
from trackrecord.domain.memory.language.words import LIGHT_VERB, folded, is_negative, keywords
from trackrecord.domain.memory.models import Memory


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


def restates(memory: Memory, statement: str) -> bool:
    """Every part of the claim is said again. "Uv is slow" only mentions what the team uses."""
    claim = memory.operational_claim
    is_the_claim = keywords(statement) <= words_of(memory) or verbs(claim) <= verbs(statement)
    return says_the_same(memory, statement) and is_the_claim and not says_more_than(claim, statement)


def verbs(text: str) -> set[str]:
    """Those that `keywords` leaves out."""
    return {match.lastgroup or "" for match in LIGHT_VERB.finditer(folded(text))}


def words_of(memory: Memory) -> frozenset[str]:
    return keywords(f"{memory.operational_claim} {memory.scope or ''}")
