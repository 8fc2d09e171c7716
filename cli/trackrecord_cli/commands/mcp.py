"""`trackrecord mcp`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from trackrecord.client import Client


def mcp(
    deepmemory_names: Annotated[
        bool, typer.Option("--deepmemory-names", help="Also offer the five deepmemory tools.")
    ] = False,
    pulse_file: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Keeps the heartbeat's cursor and unsent reviews. Default: one for this URL and key, "
            "in ~/.config/trackrecord.",
        ),
    ] = None,
) -> None:
    """Serve reviews, reputation, verification and memory as MCP tools over stdio.

    Your MCP host starts this command. Give it TRACKRECORD_URL, and the agent's own key as TRACKRECORD_KEY.
    """
    from trackrecord_cli.mcp_server.server import build_server

    # Hosts give up on a tool after about a minute, and an error helps a model more than silence.
    with Client(retries=2, timeout=12, max_wait=10) as client, suppress(KeyboardInterrupt):
        build_server(client, pulse_file or client.pulse_file, deepmemory_names).run("stdio")
