"""The cap on the open proposals that one agent's own reports may raise."""

from trackrecord.domain.errors import Conflict
from trackrecord.domain.proposals.models import MAX_OPEN_PER_AGENT, OpenProposals, Proposal
from trackrecord.services.agents import is_uncapped
from trackrecord.storage import proposals
from trackrecord.storage.unit_of_work import UnitOfWork


class TooManyOpen(Conflict):
    """Raised before anything of the proposal is written."""


def count_open(work: UnitOfWork, agent_id: str, proposal: Proposal) -> None:
    ref = proposals.open_of(agent_id, proposal.kind)
    waiting = (work.get(ref) or OpenProposals()).proposal_ids
    if len(waiting) < MAX_OPEN_PER_AGENT:
        work.put(ref, OpenProposals(proposal_ids=(*waiting, proposal.proposal_id)))
    elif not is_uncapped(work, agent_id):
        raise TooManyOpen(
            "too_many_open_proposals",
            f"{agent_id!r} has {MAX_OPEN_PER_AGENT} {proposal.kind} proposals waiting for a person. Nothing "
            "was stored. Send this again once an operator has decided some, or has marked the agent trusted.",
        )


def count_closed(work: UnitOfWork, proposal: Proposal) -> None:
    head = work.get(proposals.head(proposal.kind, proposal.topic))
    if head and head.agent_id:
        ref = proposals.open_of(head.agent_id, proposal.kind)
        waiting = (work.get(ref) or OpenProposals()).proposal_ids
        work.put(ref, OpenProposals(proposal_ids=tuple(it for it in waiting if it != proposal.proposal_id)))
