"""Acting on a user's reaction, once."""

import re

from trackrecord.domain.ids import digest
from trackrecord.domain.memory import lifecycle
from trackrecord.domain.memory.decision import (
    Decision,
    SurfacedMemories,
    decide,
    needs_every_memory,
    understood,
)
from trackrecord.domain.memory.language.reading import Reading
from trackrecord.domain.memory.language.words import is_chinese
from trackrecord.domain.memory.models import Memory, MemoryOperation, MemoryStatus
from trackrecord.domain.memory.reactions import (
    NOTES_LAST,
    Conversation,
    MemoryReceipt,
    Reaction,
    ReactionResult,
    ReactionType,
)
from trackrecord.domain.memory.replies import reply_to
from trackrecord.services.memory.repository import MemoryRepository, transactional

DEFAULT_OBJECT = "general"


@transactional
def react(repo: MemoryRepository, reaction: Reaction) -> ReactionResult:
    # A hash of the words would let anyone with the table test guesses at what was forgotten.
    sizes = [str(len(text or "")) for text in (reaction.text, reaction.claim, reaction.scope)]
    fingerprint = digest(reaction.conversation_id, reaction.type or "", reaction.memory_id or "", *sizes)
    receipt = repo.receipt(reaction.request_id, fingerprint)
    if receipt is None:
        receipt = _act(repo, reaction, fingerprint)
        repo.keep_receipt(reaction.request_id, receipt)
    return _answer(repo, reaction, receipt)


def _act(repo: MemoryRepository, reaction: Reaction, fingerprint: str) -> MemoryReceipt:
    conversation = repo.conversation(reaction.conversation_id)
    reading = understood(reaction, conversation.question)
    decision = decide(reaction, reading, _in_view(repo, reaction, reading, conversation))
    object_id = reaction.object_id or conversation.object_id or DEFAULT_OBJECT
    memory = _apply(repo, decision, object_id, reaction.confidence)
    candidate_ids = [it.memory_id for it in decision.candidates]
    # The one acted on becomes "that", unless it was one of a list whose places the user may still go by.
    shown = [memory.memory_id] if memory and memory.memory_id not in conversation.latest else candidate_ids
    noted = conversation.showing(shown).but(question=decision.question)
    if memory or noted != conversation:
        repo.note(reaction.conversation_id, noted.but(object_id=memory.object_id) if memory else noted)
    return MemoryReceipt(
        fingerprint=fingerprint,
        operation=decision.operation,
        type=decision.type,
        memory_id=memory.memory_id if memory else None,
        candidate_ids=tuple(candidate_ids),
        expires_at=repo.now + NOTES_LAST,
    )


def _in_view(
    repo: MemoryRepository, reaction: Reaction, reading: Reading, conversation: Conversation
) -> SurfacedMemories:
    if reaction.memory_id:
        find = repo.unerased if reading.type is ReactionType.FORGET else repo.live
        return SurfacedMemories(find(reaction.memory_id), latest=())
    if reading.reference.memory_id:
        return SurfacedMemories(next(iter(repo.find([reading.reference.memory_id])), None), latest=())
    object_id = reaction.object_id or conversation.object_id or DEFAULT_OBJECT
    other_ids = (*conversation.surfaced, *repo.index(object_id)) if needs_every_memory(reading) else ()
    latest, others = (
        [it for it in repo.find(ids) if reaction.object_id in (None, it.object_id)]
        for ids in (conversation.latest, other_ids)
    )
    return SurfacedMemories(None, latest, others)


def _apply(
    repo: MemoryRepository, decision: Decision, object_id: str, confidence: float | None
) -> Memory | None:
    if decision.operation is MemoryOperation.INGEST and decision.claim:
        confidence = lifecycle.TOLD_CONFIDENCE if confidence is None else confidence
        return repo.add(object_id, decision.claim, decision.scope, confidence)
    if (memory := decision.target) is None:
        return None
    if decision.reason:
        return repo.save(lifecycle.deleted(memory, decision.reason, repo.now), decision.operation)
    if decision.operation is MemoryOperation.CONTEST:
        memory = memory.but(status=MemoryStatus.CONTESTED)
    elif decision.operation is MemoryOperation.REVISE:
        memory = lifecycle.revised(memory, decision.claim, decision.scope)
    else:
        memory = (lifecycle.agreed if decision.type is ReactionType.AGREE else lifecycle.reinforced)(memory)
    return repo.save(lifecycle.with_stated(memory, confidence), decision.operation)


def _answer(repo: MemoryRepository, reaction: Reaction, receipt: MemoryReceipt) -> ReactionResult:
    memory = next(iter(repo.find([receipt.memory_id] if receipt.memory_id else [])), None)
    candidates = [it for it in repo.find(receipt.candidate_ids) if not it.is_deleted]
    # A thumb has no language, so the memory's own stands in.
    words = [reaction.text, reaction.claim, *(it.operational_claim for it in (memory, *candidates) if it)]
    chinese = is_chinese(next((text for text in words if text and re.search(r"[^\W\d]", text)), ""))
    return ReactionResult(
        type=receipt.type,
        operation=receipt.operation,
        memory=memory,
        reply=reply_to(receipt.type, receipt.operation, candidates, chinese),
        candidates=candidates if receipt.operation is MemoryOperation.CLARIFY else None,
    )
