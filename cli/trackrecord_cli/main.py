"""The `trackrecord` command."""

import os
import sys
from importlib import metadata
from typing import Annotated

import typer

from trackrecord.client import TrackrecordError
from trackrecord.domain.errors import Refusal
from trackrecord_cli.commands import (
    agents,
    backtest,
    backup,
    bootstrap,
    demo,
    feedback,
    import_file,
    job,
    mcp,
    memory,
    proposals,
    rebuild,
    reputation,
    serve,
    verify,
)
from trackrecord_cli.errors import CliError
from trackrecord_cli.output import printable
from trackrecord_cli.usage import explain, spell_out_summaries

# Plain help: at 80 columns the boxed kind cuts options' names short, and shows switches as taking a value.
app = typer.Typer(no_args_is_help=True, add_completion=False, rich_markup_mode=None)

for commands in (
    demo,
    serve,
    feedback,
    reputation,
    proposals,
    verify,
    memory,
    mcp,
    agents,
    import_file,
    backup,
    rebuild,
    backtest,
    job,
    bootstrap,
):
    commands.register(app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(metadata.version("trackrecord"))
        raise typer.Exit


@app.callback()
def trackrecord(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Feedback and reputation for AI agents.

    Start with `trackrecord demo` or `trackrecord serve`. Client commands call TRACKRECORD_URL with
    TRACKRECORD_KEY, or else the server that you last started, with its operator key.
    """


def run() -> None:
    command = typer.main.get_command(app)
    spell_out_summaries(command)
    try:
        sys.exit(command.main(prog_name="trackrecord", standalone_mode=False) or 0)
    except typer.TyperException as mistake:
        typer.echo(explain(mistake), err=True)
        sys.exit(mistake.exit_code)
    except typer.Abort:
        sys.exit("Aborted.")
    except (CliError, Refusal, TrackrecordError) as error:
        sys.exit(f"Error: {printable(str(error))}")
    except BrokenPipeError:
        # The reader, `head` say, has seen enough. Python would complain again while closing the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
