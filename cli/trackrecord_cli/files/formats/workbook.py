"""Excel workbooks."""

import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, BinaryIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from openpyxl.reader.excel import ExcelReader

from trackrecord_cli.files.cells.currencies import Priced, sign_in_format
from trackrecord_cli.files.columns import Columns
from trackrecord_cli.files.formats.archive import LimitedArchive
from trackrecord_cli.files.formats.grid import HEADER_SEARCH_ROWS, GridRow, best_header_score, table_rows
from trackrecord_cli.files.limits import MOST_SHEET_ROWS
from trackrecord_cli.files.quoting import quoted, quoted_list
from trackrecord_cli.files.rows import Row, UnreadableFile

_ZERO_PADDED = re.compile("00+")
_ESCAPED_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")
# openpyxl has no error type of its own for a damaged workbook.
_DAMAGE = (BadZipFile, ParseError, zlib.error, EOFError, LookupError, ValueError, TypeError, OSError)


def workbook_rows(file: BinaryIO, columns: Columns, sheet_name: str | None) -> Iterator[Row]:
    warnings.filterwarnings("ignore", module="openpyxl")  # About styles and extensions, which we don't read.
    try:
        # Given a file rather than a name, openpyxl doesn't insist on the extension.
        with LimitedArchive(file) as archive:
            reader = ExcelReader(file, read_only=True, data_only=True, keep_links=False)
            reader.archive = archive
            reader.read()
            sheet = _choose_sheet(reader.wb.worksheets, columns, sheet_name)
            yield from table_rows(_grid(sheet), columns, point_is_decimal=False, has_separators=False)
    except _DAMAGE:
        raise UnreadableFile("is damaged, or is not an xlsx workbook. Save it as xlsx or CSV.") from None


def _choose_sheet(sheets: list[Any], columns: Columns, name: str | None) -> Any:
    if name is not None:
        for sheet in sheets:
            if sheet.title.casefold() == name.casefold():
                return sheet
        titles = quoted_list([sheet.title for sheet in sheets])
        raise UnreadableFile(f"has no sheet {quoted(name)}. Its sheets are {titles}.")
    tables = _headed(sheets, columns.needs_no_stand_in) or _headed(sheets, columns.is_complete)
    if len(tables) > 1:
        titles = quoted_list([sheet.title for sheet in tables])
        raise UnreadableFile(f"has a table on several sheets ({titles}). Choose with --sheet NAME.")
    return tables[0] if tables else max(sheets, key=lambda sheet: best_header_score(_grid(sheet), columns))


def _headed(sheets: list[Any], is_header: Callable[[list[str]], bool]) -> list[Any]:
    return [it for it in sheets if any(is_header(row.names) for row in islice(_grid(it), HEADER_SEARCH_ROWS))]


def _grid(sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # Some programs record a size that is too small, which would hide rows.
    for position, cells in enumerate(sheet.iter_rows(), 1):
        if position > MOST_SHEET_ROWS:
            raise UnreadableFile(f"has a row past the limit of {MOST_SHEET_ROWS:,} rows in a sheet.")
        if cells or position <= HEADER_SEARCH_ROWS:  # A gap can be a million rows long.
            yield GridRow(position, [_value(cell) for cell in cells])


def _value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda escape: chr(int(escape[1], 16)), value)
    if type(value) is int and _ZERO_PADDED.fullmatch(cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))  # The user sees 007, so that is the id.
    if type(value) in (int, float) and (sign := sign_in_format(cell.number_format or "")):
        return Priced(value, sign)
    return value
