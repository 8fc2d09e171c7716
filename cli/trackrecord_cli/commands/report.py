"""`compare` and `report`: a domain or an agent at length."""

import typer

from trackrecord.client.reputation import ReputationCalls as Client
from trackrecord_cli.commands.options import OwnId
from trackrecord_cli.commands.reputation import Domain
from trackrecord_cli.output import JsonOption, percent, print_json, print_table


def compare(domain: Domain, as_json: JsonOption = False) -> None:
    """Compare a domain's providers: quality, cost, latency, availability and share of recent jobs."""
    found = Client().compare(domain)
    if as_json:
        return print_json(found)
    columns = ("Provider", "Quality", "90% interval", "Cost ($)", "Latency (ms)", "Available", "Recent jobs")
    rows = [
        (
            it.agent_id,
            f"{it.quality:.2f}",
            "{:.2f} to {:.2f}".format(*it.quality_interval),
            it.mean_cost_usd,
            it.mean_latency_ms and round(it.mean_latency_ms),
            percent(it.availability_rate),
            percent(it.recent_share),
        )
        for it in found.providers
    ]
    return print_table(f"Providers in {domain}", columns, rows, "Nobody is ranked here.")


def report(agent_id: OwnId = None, as_json: JsonOption = False) -> None:
    """Print an agent's report as Markdown: trust assigned against trust shown, and what to do about it."""
    if as_json:
        return print_json(Client().report(agent_id))
    return typer.echo(Client().report_markdown(agent_id), nl=False)
