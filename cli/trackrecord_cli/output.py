"""What commands print: tables for people, JSON for programs. Users' text stays text in both."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer
from pydantic_core import to_jsonable_python

if TYPE_CHECKING:  # rich loads on first use, as a program that asks for JSON needs none of it.
    from rich.console import Console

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
    from rich.text import Text

    _console().print(Text(printable(text), style=style), soft_wrap=True)


def print_json(value: object) -> None:
    print(json.dumps(to_jsonable_python(value), indent=2))


def print_table(
    title: str, columns: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "None."
) -> None:
    from rich import box
    from rich.table import Table
    from rich.text import Text

    say(title, style="bold")
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, header_style="dim")
    for column in columns:
        table.add_column(Text(column), overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell(value))) for value in row))
    _console().print(table if table.row_count else Text(f" {printable(empty)}"))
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


def _console() -> "Console":
    from rich.console import Console

    console = Console()
    return console if console.is_terminal else Console(width=_WIDTH_WHEN_PIPED)
