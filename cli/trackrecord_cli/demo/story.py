"""What a provider and an operator see once the marketplace has been played."""

from itertools import islice

from trackrecord.client import Client
from trackrecord_cli import tables
from trackrecord_cli.demo import episodes
from trackrecord_cli.output import cell, percent, print_table, say

_FEATURED = "review-drifting"


def tell(operator: Client) -> None:
    _heading(f"What a provider sees: {_FEATURED}, on its heartbeat")
    latest = operator.poll(_FEATURED).feedbacks[-5:]
    beat = operator.heartbeat(agent_id=_FEATURED)
    tables.show_heartbeat(beat.but(feedbacks=latest, pending=beat.pending[-3:]))
    tables.show_summaries(_FEATURED, islice(operator.summaries(_FEATURED), 4))

    _heading("What an operator sees")
    _show_rankings(operator)
    proposals = [proposal for proposal in operator.proposals(status=None) if proposal.status != "withdrawn"]
    print_table(
        "The inbox: raised from the evidence, decided by a person",
        ("kind", "status", "proposal"),
        ((proposal.kind, proposal.status, proposal.summary) for proposal in proposals),
    )
    rate = operator.rate_template(episodes.DECIDED_TEMPLATE).base_rate
    say(f"The operator accepted one, so {episodes.DECIDED_TEMPLATE} now costs {cell(rate)}.")


def _show_rankings(operator: Client) -> None:
    rows = []
    for domain in operator.domains():
        for ranked in operator.rankings(domain.domain):
            low, high = ranked.interval
            figures = operator.reliability(ranked.agent_id)
            score = (f"{ranked.score:.2f}", f"{low:.2f}-{high:.2f}", ranked.trend)
            rows.append(
                (
                    ranked.domain,
                    ranked.agent_id,
                    *score,
                    figures.feedback_count,
                    percent(figures.availability_rate),
                )
            )
    print_table(
        "Whom to hire: the chance that the next job is rated 3 or better",
        ("domain", "provider", "score", "90% interval", "trend", "reviews", "available"),
        rows,
    )


def _heading(text: str) -> None:
    say()
    say(f"== {text} ==", style="bold cyan")
    say()
