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
    choose,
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

app.command()(demo.demo)
app.command()(serve.serve)
app.command()(choose.choose)
app.command()(choose.versions)
app.command()(feedback.heartbeat)
app.command()(feedback.reliability)
app.command()(feedback.summary)
app.command()(reputation.reputation)
app.command()(reputation.rankings)
app.command()(reputation.report)
app.command()(verify.verify)
app.command()(verify.rules)
app.command()(mcp.mcp)
app.command()(agents.audit)
app.command("import")(import_file.import_file)
app.command()(backup.export)
app.command()(backup.restore)
app.command()(rebuild.rebuild)
app.command()(backtest.backtest)
app.command()(job.job)
app.command()(bootstrap.bootstrap)
app.add_typer(feedback.feedback, name="feedback")
app.add_typer(reputation.trust, name="trust")
app.add_typer(proposals.proposals, name="proposals")
app.add_typer(proposals.rates, name="rates")
app.add_typer(verify.policy, name="policy")
app.add_typer(verify.binding, name="binding")
app.add_typer(memory.memory, name="memory")
app.add_typer(agents.agents, name="agents")
app.add_typer(agents.keys, name="keys")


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
