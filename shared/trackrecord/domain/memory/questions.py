"""What the assistant's last message asked about, and so what a yes or no to it can mean."""

import re

from trackrecord.domain.memory.language.clauses import is_question, parts_of
from trackrecord.domain.memory.language.scripts import pattern
from trackrecord.domain.memory.language.verdicts import verdict_of
from trackrecord.domain.memory.language.words import is_chinese, is_negative, keywords
from trackrecord.domain.memory.matching import verbs, words_of
from trackrecord.domain.memory.models import Memory
from trackrecord.domain.memory.replies import is_our_question, shortened

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CHOICE = re.compile(r"\b(?:or|rather|instead|switch\w*|chang\w+)\b|还是|還是|改|换|換", re.IGNORECASE)
# Words with which any memory can be checked.
_CHECKING = keywords(
    "remember recall noted said told mentioned check confirm correct right true since because last time"
    " earlier assume usual hold 记得 对"
)
_RECALLS = pattern(
    r"\b(?:still|remember|recall|mentioned|told me|assume|as usual|keep using)\b|还[在是用]|仍|记得|提到|说过"
)
_YOU = pattern(r"\byour?\b|[你您]")
_OFFER = pattern(
    r"\b(?:shall|should|can|may) (?:i|we)\b|\b(?:want|like) me to\b|^要|要我|要不要|[帮为][你您]"
)
_WISH = pattern(r"\byou (?:still )?(?:want|need|wish)\b|\bwould you\b|\byou(?:'d| would) like\b")
_ENGLISH = pattern(r"\b(?:the|you|your|i|we|it|is|are|do|does|did|for|to|of|on|at|and|with|that|this)\b")


class LastMessage:
    """Taken apart once, to be compared with many memories."""

    def __init__(self, text: str, whole: bool = False) -> None:
        """A yes or no answers the last question. A correction may be to any of it, and asks for `whole`."""
        self._whole = whole
        self._text = text if whole else _awaiting_an_answer(text)
        self._words = keywords(self._text)
        self._clauses = [(it, keywords(it), verbs(it)) for it in (*parts_of(self._text), self._text)]
        self._recalls = bool(_RECALLS.search(self._text) and _YOU.search(self._text))

    def is_about(self, memory: Memory) -> bool:
        """It is, or it may be."""
        if self._quotes(memory):
            return True
        claim = memory.operational_claim
        held = keywords(claim)
        has_no_others = bool(self._words & held) and self._words <= held | _CHECKING
        if self._offers(memory):
            return bool(self._said_of(memory)) and (self._whole or held <= self._words <= held | _CHECKING)
        # Across languages only names can match, and the other words may be the claim's own.
        in_another_script = is_chinese(self._text) != is_chinese(claim)
        is_foreign = in_another_script or not (is_chinese(claim) or _ENGLISH.search(self._text))
        return bool(
            self._said_of(memory)
            or has_no_others
            or (self._recalls and (self._words & held or in_another_script))
            or (is_foreign and any(it.isascii() and it.isalpha() for it in held & self._words))
        )

    def leaves_in_doubt(self, memory: Memory) -> bool:
        """It touches the claim without asking if it holds: "Shall I deploy on Friday?", "So, Friday?"."""
        is_put = self._quotes(memory) or (self._said_of(memory) and not self._offers(memory))
        return not is_put and self.is_about(memory)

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

    def _offers(self, memory: Memory) -> bool:
        """Declining to have something done says nothing of what is true."""
        asks_a_wish = _WISH.search(self._text) and "like" not in verbs(memory.operational_claim)
        goes_on = _RECALLS.search(self._text) and not (asks_a_wish and self._words - words_of(memory))
        return bool((_OFFER.search(self._text) or asks_a_wish) and not goes_on)

    def _said_of(self, memory: Memory) -> str:
        """The clauses with most of the claim's words, or no others. A bare "Friday" is a coincidence."""
        if self._quotes(memory):
            return ""
        claimed = keywords(memory.operational_claim)
        held = claimed | verbs(memory.operational_claim)
        found = []
        for clause, words, light in self._clauses:
            has_most = 2 * (len(held & words) + len(held & light)) > max(len(held), 2)
            is_no_bare_value = held & light or _YOU.search(clause) or _RECALLS.search(clause)
            has_no_others = words <= held | _CHECKING and (
                is_no_bare_value or claimed == self._words - _CHECKING
            )
            names_its_role = claimed <= words and "still your" in clause
            if words & held and (has_most or has_no_others or names_its_role):
                found.append(clause)
        return " ".join([it for it in found if it != self._text] or found)


def _awaiting_an_answer(message: str) -> str:
    """The last question. One like "Is that still right?" is about all that came before it."""
    question = next(filter(is_question, reversed(_SENTENCE_END.split(message))), "")
    only_checks = verdict_of(question) is not None or keywords(question) <= _CHECKING
    return message if only_checks or is_our_question(message) else question
