"""What commands print: tables for people, JSON for programs. Users' text stays text in both."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Annotated

import typer
from pydantic_core import to_jsonable_python

from trackrecord_cli.columns import lay_out

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
YesOption = Annotated[bool, typer.Option("--yes", help="Don't ask for confirmation.")]

# Terminal escapes, and the marks that reorder a line.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTH_WHEN_PIPED = 160


def printable(text: str) -> str:
    """One line that can't steer the terminal."""
    return _UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else ascii(match[0])[1:-1], text)


def is_interactive() -> bool:
    """A script that pipes or captures is never asked a question."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def say(text: str = "", style: str = "") -> None:
    """`style` holds any of "bold", "dim" and a colour's name. Only a terminal shows it."""
    words = set(style.split())
    colour = None if os.environ.get("NO_COLOR") else min(words - {"bold", "dim"}, default=None)
    line = printable(text)
    if words and sys.stdout.isatty():
        line = typer.style(line, fg=colour, bold="bold" in words or None, dim="dim" in words or None)
    typer.echo(line)


def print_json(value: object) -> None:
    print(json.dumps(to_jsonable_python(value), indent=2))


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "None."
) -> None:
    say(title, style="bold")
    if texts := [[printable(cell(value)) for value in row] for row in rows]:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else _WIDTH_WHEN_PIPED
        head, *body = lay_out([columns, *texts], width)
        for line in head:
            say(line, style="dim")
        say(("─" if (sys.stdout.encoding or "utf").lower().startswith("utf") else "-") * len(head[0]))
        typer.echo("\n".join(line for lines in body for line in lines))
    else:
        say(f" {empty}")
    say()


def cell(value: object, places: int = 4) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.{places}f}".rstrip("0").rstrip(".")
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}Z"
        case _:
            return str(value)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"
