"""CSV and its relatives."""

import csv
from collections.abc import Iterator
from contextlib import suppress
from typing import TextIO

from trackrecord_cli.files.columns import Columns
from trackrecord_cli.files.formats.grid import GridRow, best_header_score, table_rows
from trackrecord_cli.files.limits import LONGEST_ROW, TOO_LONG
from trackrecord_cli.files.quoting import counted
from trackrecord_cli.files.rows import Row, UnreadableFile

SEPARATORS = ",;\t|"


def delimited_rows(file: TextIO, columns: Columns) -> Iterator[Row]:
    csv.field_size_limit(LONGEST_ROW)  # An agent's whole output may stand in one cell.
    # The right separator is the one that reveals the header; counting them is fooled by titles and decimals.
    separator = max(
        SEPARATORS, key=lambda each: best_header_score(_until_unreadable(_grid(file, each)), columns)
    )
    return table_rows(_grid(file, separator), columns, point_is_decimal=separator == ",")


def _until_unreadable(grid: Iterator[GridRow]) -> Iterator[GridRow]:
    with suppress(UnreadableFile):
        yield from grid


def _grid(file: TextIO, separator: str) -> Iterator[GridRow]:
    file.seek(0)
    lines_of_row: list[str] = []
    position = length = 0

    def lines() -> Iterator[str]:
        nonlocal length
        while line := file.readline(LONGEST_ROW + 1):
            if (length := length + len(line)) > LONGEST_ROW:
                raise csv.Error
            lines_of_row.append(line)
            yield line
        lines_of_row.append("")  # So that a quote left open on the last line is examined too.

    try:
        for position, cells in enumerate(csv.reader(lines(), delimiter=separator, skipinitialspace=True), 1):
            yield GridRow(position, cells, _quoting_fault(lines_of_row, separator))
            lines_of_row.clear()
            length = 0
    except csv.Error:
        raise UnreadableFile(
            f"can't be read from row {position + 1} on: the row {TOO_LONG}, or a quote is never closed."
        ) from None


def _quoting_fault(lines: list[str], separator: str) -> str | None:
    """A stray quote swallows the rows after it, which must not vanish unnoticed."""
    if len(lines) == 1:
        return None
    trimmed = [line.rstrip("\r\n ") + "\n" for line in lines]
    try:
        list(csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        swallowed = sum(1 for line in lines[1:] if line.strip())
        extent = f", and takes the next {counted(swallowed, 'line')} with it" if swallowed else ""
        return f'opens a quote (") that is not closed properly{extent}.'
    return None
