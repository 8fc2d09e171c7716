"""What the assistant's last message asked about, and so what a yes or no to it can mean."""

import re

from trackrecord.domain.memory.language.clauses import is_question, parts_of
from trackrecord.domain.memory.language.verdicts import verdict_of
from trackrecord.domain.memory.language.words import is_negative, keywords
from trackrecord.domain.memory.matching import verbs, words_of
from trackrecord.domain.memory.models import Memory
from trackrecord.domain.memory.replies import is_our_question, shortened

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CHOICE = re.compile(r"\b(?:or|rather|instead|switch\w*|chang\w+)\b|还是|還是|改|换|換", re.IGNORECASE)
# Words with which any memory can be checked.
_CHECKING = keywords("remember recall noted said told mentioned check confirm correct right true 记得 对")


class LastMessage:
    """Taken apart once, to be compared with many memories."""

    def __init__(self, text: str, whole: bool = False) -> None:
        """A yes or no answers the last question. A correction may be to any of it, and asks for `whole`."""
        self._text = text if whole else _awaiting_an_answer(text)
        self._clauses = [(it, keywords(it), verbs(it)) for it in (*parts_of(self._text), self._text)]

    def is_about(self, memory: Memory) -> bool:
        return self._quotes(memory) or bool(self._said_of(memory))

    def turns(self, memory: Memory) -> bool:
        """A yes needn't bear the claim out: the message negates it, offers a choice, or has another value."""
        claim, said = memory.operational_claim, self._said_of(memory)
        differs = keywords(claim) - keywords(said) and keywords(said) - words_of(memory) - _CHECKING
        offers_a_choice = _CHOICE.search(said) and not _CHOICE.search(claim)
        return bool(said and (differs or offers_a_choice or is_negative(said) != is_negative(claim)))

    def denies(self, memory: Memory) -> bool:
        """To "You don't eat meat?", a no may mean either."""
        return is_negative(self._said_of(memory))

    def _quotes(self, memory: Memory) -> bool:
        """As the service's own questions do, which are put so that a yes confirms."""
        return f"“{shortened(memory.operational_claim)}”" in self._text

    def _said_of(self, memory: Memory) -> str:
        """The clauses with most of the claim's words, or no others. One shared "Friday" is a coincidence."""
        if self._quotes(memory):
            return ""
        held = keywords(memory.operational_claim) | verbs(memory.operational_claim)
        found = [
            clause
            for clause, words, light in self._clauses
            if words & held
            if 2 * (len(held & words) + len(held & light)) > max(len(held), 2) or words <= held | _CHECKING
        ]
        return " ".join([it for it in found if it != self._text] or found)


def _awaiting_an_answer(message: str) -> str:
    """The last question. One like "Is that still right?" is about all that came before it."""
    question = next(filter(is_question, reversed(_SENTENCE_END.split(message))), "")
    only_checks = verdict_of(question) is not None or keywords(question) <= _CHECKING
    return message if only_checks or is_our_question(message) else question
