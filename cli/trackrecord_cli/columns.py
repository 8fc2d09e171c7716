"""Lays text out in columns. rich's own table takes a tenth of a command's time to load."""

import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size

_GAP = 3
_WIDEST_CHARACTER = 2


def lay_out(rows: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    """The lines of each row. The widest columns give way, and fold their text rather than cut it."""
    widths = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
    room, limit = width + 1 - _GAP * len(widths), width
    while limit > _WIDEST_CHARACTER and sum(min(it, limit) for it in widths) > room:
        limit -= 1
    widths = [min(it, limit) for it in widths]
    return [_lines(row, widths) for row in rows]


def _lines(row: Sequence[str], widths: list[int]) -> list[str]:
    lines = zip_longest(*map(_fold, row, widths), fillvalue="")
    return [f" {(' ' * _GAP).join(map(set_cell_size, line, widths))} " for line in lines]


def _fold(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    # textwrap counts characters, and some take two cells.
    lines = textwrap.wrap(text, width, break_on_hyphens=False, break_long_words=False)
    return [part for line in lines for part in chop_cells(line, width)]
