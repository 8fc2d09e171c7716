"""Finding a query's words in a memory, in any script."""

from collections.abc import Callable, Sequence

import regex

from trackrecord.domain.memory.language.words import WORD, folded, keywords
from trackrecord.domain.memory.models import Memory

_THAI_RUN = 4  # unrelated words often share three letters
# A particle or a verb's ending. Two syllables stay, because a noun may end like one: 회의.
_KOREAN_ENDING = regex.compile(
    "(?<=..)(?:(?:들|에서|에게|으로|부터|까지|[은는이가을를의에로와과도만])+|[하합했해한할입습].*|[다요])$"
)


def ranked(memories: Sequence[Memory], query: str | None) -> list[Memory]:
    """Those that share a word with the query, best match first, then most confident, then oldest."""
    found_in = _counter(query or "")
    scored = [(found_in(f"{it.operational_claim} {it.scope or ''}"), it) for it in memories]
    scored.sort(key=lambda pair: (-pair[0], -pair[1].confidence))
    return [memory for shared, memory in scored if shared]


def _counter(query: str) -> Callable[[str], int]:
    """Counts the query's words in a text. Where no space marks a word's end, it looks inside the text."""
    words, pieces = keywords(query), set()
    for run in WORD.finditer(folded(query)):
        if run.lastgroup == "hangul":
            pieces.add(_KOREAN_ENDING.sub("", run[0]))
        elif run.lastgroup == "thai":
            letters = regex.findall(r"\X", run[0])
            pieces.update("".join(letters[at:][:_THAI_RUN]) for at in range(len(letters) - _THAI_RUN + 1))
        is_a_particle = run.lastgroup in (None, "hiragana")  # unless the query has nothing else
        if not (run[0].isascii() or (is_a_particle and words)):
            pieces.add(run[0])
    if not (words or pieces):
        return lambda _: 1
    return lambda text: len(words & keywords(text)) + sum(map(folded(text).__contains__, pieces))
