"""From a reaction to one operation on one memory. Whatever is in doubt becomes a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from trackrecord.domain.memory import matching
from trackrecord.domain.memory.language import rewording, statements
from trackrecord.domain.memory.language.clauses import taken_apart
from trackrecord.domain.memory.language.orders import order_to_remember
from trackrecord.domain.memory.language.reading import Reading, read
from trackrecord.domain.memory.language.references import Reference
from trackrecord.domain.memory.language.scripts import pattern
from trackrecord.domain.memory.language.words import is_chinese, is_negative, keywords, light_verbs
from trackrecord.domain.memory.models import (
    MAX_CLAIM_LENGTH,
    MAX_SCOPE_LENGTH,
    DeletionReason,
    Memory,
    MemoryOperation,
    MemoryStatus,
)
from trackrecord.domain.memory.reactions import OpenQuestion, Reaction, ReactionType

MAX_CANDIDATES = 10
_ENOUGH_TO_DELETE = 0.5
_VERDICTS = (ReactionType.AGREE, ReactionType.DISAGREE, ReactionType.FORGET)
_TASTE = pattern(r"\b(?:likes?|loves?|hates?|enjoys?|favou?rite|prefers?)\b|喜欢|爱|讨厌|偏好")
_POINTS_TO_SOMEONE = pattern(r"s?he\b|[他她](?![们的])")
_CONSUMES = pattern(r"i (?:\w{1,9} )?(?:drink|eat)\b|我.?[吃喝]")
_CHOICE = pattern(r"\b(?:use|prefer)\b|用|偏好")
_PERSONAL = pattern(
    r"(?:the )?user(?:'s)?\b(?! (?:uses|prefers))|(?:i|my|he|she|is)\b|用户(?!使?用)|我(?!们)"
)
_HAS = pattern(r"\b(?:have|has|owns?)\b")


@dataclass(frozen=True)
class SurfacedMemories:
    """The memories that a reaction could be about. Deleted ones are here too: "that" still means them."""

    named: Memory | None
    latest: Sequence[Memory]
    others: Sequence[Memory] = ()

    def matchable(self, with_deleted: bool = False) -> list[Memory]:
        every = {memory.memory_id: memory for memory in (*self.latest, *self.others)}.values()
        return [it for it in every if not it.is_erased and (with_deleted or not it.is_deleted)]


@dataclass(frozen=True)
class Decision:
    type: ReactionType
    operation: MemoryOperation = MemoryOperation.NONE
    target: Memory | None = None
    claim: str | None = None
    scope: str | None = None
    reason: DeletionReason | None = None
    candidates: Sequence[Memory] = ()
    question: OpenQuestion | None = None


def understood(reaction: Reaction, question: OpenQuestion | None) -> Reading:
    """The reading of the text, overruled by whatever the caller states."""
    reading = read(reaction.text or "")
    if question:
        reading = _as_an_answer(reading, reaction, question)
    kind = reaction.type
    if kind is None and (reaction.claim or reaction.scope):
        # Beside a yes, no or "forget that", a claim may only quote the memory: `decide` finds out.
        may_quote = reading.type in _VERDICTS and not (reading.unclear or reaction.scope)
        kind = reading.type if may_quote or reading.type is ReactionType.REINFORCE else ReactionType.REFINE
    if kind is None:
        return replace(reading, unmarked=False) if reaction.memory_id else reading
    was_understood = reading.type is kind and not (reading.unclear or reading.statement)
    reading = replace(reading, type=kind, unclear=False, unmarked=False)
    if reaction.claim and reaction.type is ReactionType.FORGET:
        return replace(reading, statement="", topic=reaction.claim)
    if kind not in (ReactionType.REFINE, ReactionType.REINFORCE):
        unread = "" if was_understood else taken_apart(statements.without_asides(reaction.text or "")).body
        return replace(reading, statement="", hint=reaction.claim or unread)
    if reaction.claim or reaction.scope is not None:
        return _as_stated(reading, reaction)
    if reading.statement or reading.condition:
        return reading
    return _with_the_text_as_statement(reading, reaction)


def _as_stated(reading: Reading, reaction: Reaction) -> Reading:
    return replace(reading, statement=reaction.claim or "", condition="", keeps_the_rest=False)


def _as_an_answer(reading: Reading, reaction: Reaction, question: OpenQuestion) -> Reading:
    if reading == Reading(reference=reading.reference) != Reading():
        return replace(reading, type=question.type, retires=question.retires)
    if reading.type is ReactionType.REFINE:
        return replace(reading, insists=question.type is ReactionType.REFINE or reading.insists)
    if reading != Reading():
        return reading
    word = _lone_value(reaction)
    if question.among_several and len(word.split()) == 1:
        return Reading(question.type, reference=Reference(topic=word), retires=question.retires)
    if question.type is not ReactionType.REFINE:
        return reading
    answer = _with_the_text_as_statement(Reading(ReactionType.REFINE, rejects=True, insists=True), reaction)
    return answer if answer.statement else reading


def _lone_value(reaction: Reaction) -> str:
    """The whole text, if it is no more than a name or a value."""
    utterance = taken_apart(reaction.text or "")
    body = utterance.body
    is_short = 0 < len(keywords(body)) <= 3 and len(body.split()) <= 2
    is_talk = utterance.asks or statements.is_request(body) or statements.is_passing(body)
    return body if is_short and not is_talk and not utterance.opening.hedged else ""


def _with_the_text_as_statement(reading: Reading, reaction: Reaction) -> Reading:
    body = taken_apart(reaction.text or "").body
    is_bare_order = order_to_remember(body) == ""
    if statements.is_statement(body) and not is_bare_order:
        return replace(reading, statement=body)
    if reading.type is ReactionType.REFINE and (value := _lone_value(reaction)) and not is_bare_order:
        return replace(reading, statement=("是" if is_chinese(value) else "it's ") + value)
    return reading


def needs_every_memory(reading: Reading) -> bool:
    """Most reactions have no words to match, and are about what was surfaced last."""
    return bool(reading.topic or reading.statement or reading.reference.topic or keywords(reading.hint))


def decide(reaction: Reaction, reading: Reading, view: SurfacedMemories) -> Decision:
    if reading.type is ReactionType.NONE and not reading.unclear:
        return Decision(ReactionType.NONE)
    named = _named(reading.reference, view)
    if named == [] and len(view.latest) > 1 and reading.type in _VERDICTS and not reading.unclear:
        return _act(reading, view.latest)  # asks which, and waits for the answer
    if reading.unclear or named == []:
        return _ask(reading, named or view.latest)
    if reaction.claim and not reaction.type and reading.type in _VERDICTS:
        if quoted := [
            it for it in named or view.matchable() if _repeats(reaction.claim, it.operational_claim)
        ]:
            return _act(reading, quoted)
        reading = _as_stated(replace(reading, type=ReactionType.REFINE), reaction)
    if reading.type is ReactionType.REFINE:
        return _refine(reaction, reading, view, named)
    if reading.type is ReactionType.REINFORCE and reading.statement and not named:
        same = [it for it in view.matchable() if matching.says_the_same(it, reading.statement)]
        return _act(reading, same) if same else _ingest(reaction, reading)
    if named:
        return _act(reading, named)
    if reading.topic:
        return _act_on_topic(reaction, reading, view)
    if reading.statement:
        return _agree_in_other_words(reading, view)
    return _act(reading, _hinted(reading, view))


def _hinted(reading: Reading, view: SurfacedMemories) -> Sequence[Memory]:
    """A stated type says what to do, and the words still say to which memory."""
    found = matching.best_matches(view.matchable(), reading.hint)
    if len(view.latest) == 1 and view.latest[0] in found:
        return view.latest
    enough = 1 if reading.type is ReactionType.FORGET else _ENOUGH_TO_DELETE
    if found and matching.coverage(found[0], reading.hint) >= enough:
        return found
    return [*found, *view.latest] if view.latest else ()


def _named(reference: Reference, view: SurfacedMemories) -> list[Memory] | None:
    """None if the user named no memory, and empty if the name fits none."""
    if view.named or reference.memory_id:
        return [view.named] if view.named else []
    if reference.place is not None:
        return [view.latest[reference.place]] if max(reference.place, 0) < len(view.latest) else []
    if keywords(reference.topic):
        found = matching.best_matches(view.matchable(), reference.topic)
        found = found or matching.best_matches(view.matchable(with_deleted=True), reference.topic)
        return [it for it in found if matching.coverage(it, reference.topic) >= _ENOUGH_TO_DELETE]
    return None


def _act(reading: Reading, targets: Sequence[Memory]) -> Decision:
    if len(targets) != 1:
        waits = OpenQuestion(type=reading.type, retires=reading.retires, among_several=True)
        return replace(_ask(reading, targets), question=None if reading.statement else waits)
    kind, target = reading.type, targets[0]
    if kind is ReactionType.FORGET and not target.is_erased:
        return Decision(kind, MemoryOperation.DELETE, target, reason=DeletionReason.REQUESTED_REMOVAL)
    if target.is_deleted:
        return Decision(kind)
    if kind is not ReactionType.DISAGREE:
        return Decision(kind, MemoryOperation.PROMOTE, target)
    if target.status is MemoryStatus.CANONICAL:
        return Decision(kind, MemoryOperation.CONTEST, target)
    reason = DeletionReason.CHANGED_WORKFLOW if reading.retires else DeletionReason.DISAGREEMENT
    return Decision(kind, MemoryOperation.DELETE, target, reason=reason)


def _act_on_topic(reaction: Reaction, reading: Reading, view: SurfacedMemories) -> Decision:
    found = matching.best_matches(view.matchable(reading.type is ReactionType.FORGET), reading.topic)
    found = [it for it in found if not it.is_deleted] or found
    # A stated type says what to do, not to which memory, and erasing the wrong one can't be undone.
    trusted = reaction.type not in (None, ReactionType.FORGET)
    if not found:
        return _act(reading, view.latest) if trusted else _ask(reading, view.latest)
    # "We don't use npm any more" bears out a memory that says not to use it.
    bears_out = reading.retires and is_negative(found[0].operational_claim)
    in_part = reading.retires and rewording.says_more_than(found[0].operational_claim, reading.topic)
    if not trusted and (
        bears_out or in_part or matching.coverage(found[0], reading.topic) < _ENOUGH_TO_DELETE
    ):
        return _ask(reading, found)
    return _act(reading, found)


def _agree_in_other_words(reading: Reading, view: SurfacedMemories) -> Decision:
    """Saying "yes, we use yarn" confirms no memory that says npm."""
    if same := [it for it in view.matchable() if matching.says_the_same(it, reading.statement)]:
        return _act(reading, same)
    if not reading.unmarked:
        return _act(reading, view.latest)
    return _ask_if_related(reading, view)


def _ask_if_related(reading: Reading, view: SurfacedMemories) -> Decision:
    related = [it for it in view.latest if _is_related(it, reading.statement)]
    return _ask(reading, related) if related else Decision(ReactionType.NONE)


def _refine(
    reaction: Reaction, reading: Reading, view: SurfacedMemories, named: list[Memory] | None
) -> Decision:
    if not (reading.statement or reading.condition or reaction.scope is not None):
        return _ask(reading, named or view.latest)
    targets = named or _to_correct(reaction, reading, view)
    live = [it for it in targets if not it.is_deleted]
    if not live:
        if reading.unmarked:
            return _ask_if_related(reading, view)
        if reaction.claim or statements.is_statement(reading.statement):
            return _ingest(reaction, reading)
        return _ask(reading, view.latest) if reading.rejects else Decision(ReactionType.NONE)
    if len(targets) > 1:
        return _ask(reading, live)
    return _revise(reaction, reading, live[0], is_named=bool(named))


def _to_correct(reaction: Reaction, reading: Reading, view: SurfacedMemories) -> Sequence[Memory]:
    said = reading.statement
    rejected = reading.replaces or reading.topic
    if found := matching.best_matches(view.matchable(), rejected):
        return matching.best_matches(found, said) or found
    points_back = bool(statements.pointed_value(said)) or not statements.is_statement(said)
    if points_back and not reaction.claim:
        placed = [it for it in view.latest if rewording.has_a_place_in(it.operational_claim, said)]
        return () if reading.unmarked else placed or view.latest
    if found := matching.best_matches(view.matchable(), said):
        is_close = matching.coverage(found[0], said) >= _ENOUGH_TO_DELETE
        if is_close or (not reading.unmarked and found[0] in view.latest):
            return found
        if reading.rejects:
            return [*found, *view.latest]
    related = [it for it in view.latest if light_verbs(said) & light_verbs(it.operational_claim)]
    if reading.unmarked:
        return ()
    is_bare_choice = bool(light_verbs(said)) and len(keywords(said)) <= 2
    stated = reaction.type or reaction.claim
    return related or (view.latest if reading.rejects or stated or is_bare_choice else ())


def _revise(reaction: Reaction, reading: Reading, target: Memory, is_named: bool) -> Decision:
    scope = reading.condition or None if reaction.scope is None else reaction.scope
    if len(scope or "") > MAX_SCOPE_LENGTH:
        return _ask(reading, [target])
    if reaction.claim or not reading.statement:
        return Decision(reading.type, MemoryOperation.REVISE, target, reaction.claim, scope)
    old, said = target.operational_claim, reading.statement
    if not reaction.type:
        if _denies(said, old) and not reading.keeps_the_rest:
            in_part = rewording.says_more_than(old, said)
            return _ask(reading, [target]) if in_part else _act(Reading(ReactionType.DISAGREE), [target])
        if _repeats(said, old) or (not is_named and _misses(reading, target)):
            return _ask(reading, [target])
    claim = rewording.corrected(old, reading)
    if claim is None and not (reading.rejects or reaction.type):
        return Decision(ReactionType.NONE)
    if claim is None or claim == old or len(claim) > MAX_CLAIM_LENGTH:
        return _ask(reading, [target])
    return Decision(reading.type, MemoryOperation.REVISE, target, claim, scope)


def _denies(said: str, claim: str) -> bool:
    """Saying "no, we don't use npm" puts nothing in the claim's place."""
    return is_negative(said) and not is_negative(claim) and frozenset() < keywords(said) <= keywords(claim)


def _repeats(said: str, claim: str) -> bool:
    same_verbs = light_verbs(said) == light_verbs(claim)
    return keywords(said) == keywords(claim) and is_negative(said) == is_negative(claim) and same_verbs


def _misses(reading: Reading, target: Memory) -> bool:
    """It rejects something that the memory doesn't say."""
    said = reading.statement
    if rejected := reading.replaces or reading.topic:
        fits = rewording.has_a_place_in(target.operational_claim, said) or matching.coverage(target, said) > 0
        return not fits and not matching.coverage(target, rejected)
    if reading.keeps_the_rest or matching.coverage(target, said):
        return False
    if is_negative(said) or (_HAS.search(said) and not _HAS.search(target.operational_claim)):
        return True
    return not reading.insists and _changes_the_subject(said, target.operational_claim)


def _changes_the_subject(said: str, claim: str) -> bool:
    """With no word in common, a correction at least says the same kind of thing as the claim."""
    if statements.pointed_value(said) or not statements.is_statement(said):
        return False
    if light_verbs(said) & light_verbs(claim) or statements.is_about_the_team(said):
        return False
    if _POINTS_TO_SOMEONE.match(said) or (_TASTE.search(claim) and _CONSUMES.match(said)):
        return False
    if not statements.is_about_the_user(said):
        return True
    if _CHOICE.search(said):
        return False
    if _TASTE.search(said):
        return not _TASTE.search(claim)
    return not (_PERSONAL.match(claim) or rewording.shares_a_sort(claim, said))


def _is_related(memory: Memory, said: str) -> bool:
    return bool(matching.coverage(memory, said) or light_verbs(said) & light_verbs(memory.operational_claim))


def _ingest(reaction: Reaction, reading: Reading) -> Decision:
    return Decision(reading.type, MemoryOperation.INGEST, claim=reading.statement, scope=reaction.scope)


def _ask(reading: Reading, memories: Sequence[Memory]) -> Decision:
    """With nothing to ask about, there is nothing to do."""
    live = list({it.memory_id: it for it in memories if not it.is_deleted}.values())
    if not live:
        return Decision(ReactionType.NONE if reading.unclear else reading.type)
    awaits_a_claim = reading.type is ReactionType.REFINE
    question = OpenQuestion(type=reading.type, among_several=len(live) > 1) if awaits_a_claim else None
    return Decision(
        reading.type, MemoryOperation.CLARIFY, candidates=live[:MAX_CANDIDATES], question=question
    )
