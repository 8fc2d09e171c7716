"""JSON Lines, a JSON array, or objects one after another."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from typing import TextIO

import ijson

from trackrecord_cli.files.backup_format import is_backup_header
from trackrecord_cli.files.columns import Columns
from trackrecord_cli.files.rows import Row, UnreadableFile

CHUNK = 1 << 16
MAX_DEPTH = 500  # Python can't print a value that is nested much deeper.
LIST_KEYS = ("feedbacks", "feedback", "reviews", "overrides", "data", "items", "records", "results", "rows")
_REMARK = r"(?://|#|```)[^\r\n]*[\r\n]"
_START = re.compile(rf"(?:\s|{_REMARK})*+(?:\{{\s*[\"}}/']|\[(?:\s|{_REMARK})*+[{{\]])")
_BETWEEN_VALUES = re.compile(rf"(?:[\s,\ufeff]|{_REMARK})*+")
_STRING = r'"(?:[^"\\]|\\.)*+"?'
_TO_LAST_OBJECT_END = re.compile(rf'(?:\}}?(?:{_STRING}|{_REMARK}|[^"}}#/`])*+(?=\}}))*+')
_GAP = _BETWEEN_VALUES.pattern
_LAX = re.compile(rf"({_STRING})|(NaN|-?Infinity)|(?<=[}}\]]){_GAP}(?=([{{\[])|\])|{_REMARK}")
_DECODER = json.JSONDecoder(parse_float=Decimal, parse_constant=str)


class _Malformed(str):
    """Stands where a line could not be parsed, and says why."""


def looks_like_json(head: str) -> bool:
    return bool(_START.match(head))


def json_rows(file: TextIO, columns: Columns) -> Iterator[Row]:
    last = 0
    for position, value in _lines(file) if _is_one_a_line(file) else enumerate(_stream(file), 1):
        if is_backup_header(value):
            raise UnreadableFile("is a backup, not a history. Read it with `trackrecord restore`.")
        for record in _unwrapped(value, columns):
            last = max(position, last + 1)
            yield _row(last, record, columns)


def _row(position: int, record: object, columns: Columns) -> Row:
    if isinstance(record, _Malformed):
        return Row(position, fault=record)
    if not isinstance(record, dict):
        return Row(position, fault="is not a JSON object.")
    values = list(record.values())
    return Row(position, {field: values[i] for field, i in columns.match(list(record)).items()})


def _unwrapped(value: object, columns: Columns) -> list[object]:
    """A saved API answer, `{"feedbacks": [...]}`, stands for its list."""
    if isinstance(value, dict):
        for key in LIST_KEYS:
            if isinstance(inner := value.get(key), list) and not columns.is_complete(list(value)):
                return inner
    return [value]


def _is_one_a_line(file: TextIO) -> bool:
    file.seek(0)
    head = file.read(CHUNK)
    start = _end(_BETWEEN_VALUES, head)
    first_lines = head[start:].splitlines()[:3]
    return head.startswith("{", start) and any(
        line.startswith("{") and line.rstrip(" \t,").endswith("}") for line in first_lines
    )


def _lines(file: TextIO) -> Iterator[tuple[int, object]]:
    file.seek(0)
    for position, line in enumerate(file, 1):
        if _end(_BETWEEN_VALUES, line + "\n") > len(line):
            continue
        try:
            yield position, _DECODER.decode(line.strip().strip(",\ufeff"))
        except json.JSONDecodeError as error:
            yield position, _Malformed(f"is not valid JSON ({error.msg}: character {error.pos + 1}).")
        except (ValueError, ArithmeticError, RecursionError):
            yield position, _Malformed("is nested too deeply, or holds a number that is far too long.")


def _stream(file: TextIO) -> Iterator[object]:
    """Top-level values, or a top-level array's elements, with one in memory at a time."""
    # The C backend crashes the process on an integer of thousands of digits.
    events = ijson.get_backend("python").basic_parse(ijson.from_iter(_as_strict_array(file)))
    builder, depth, count = ijson.ObjectBuilder(), 0, 0
    try:
        for event, value in events:
            if depth or not event.endswith("_array"):
                builder.event(event, value)
                depth += event.startswith("start_") - event.startswith("end_")
                if depth > MAX_DEPTH:
                    raise UnreadableFile("is nested too deeply.")
                if not depth:
                    yield builder.value
                    count += 1
    except ijson.JSONError as error:
        fault = "is cut short, so it is" if isinstance(error, ijson.IncompleteJSONError) else "is"
        raise UnreadableFile(f"{fault} not valid JSON (see record {count + 1:,}).") from None


def _as_strict_array(file: TextIO) -> Iterator[bytes]:
    """The file inside `[ ]`, without what people and scripts add to JSON: remarks, odd commas and NaN."""

    def strict(lax: re.Match[str]) -> str:
        return lax[1] or (f'"{lax[2]}"' if lax[2] else "," if lax[3] else "")

    file.seek(0)
    text = "["
    while more := file.read(max(CHUNK, len(text))):
        text += more
        end = _end(_TO_LAST_OBJECT_END, text)
        if end:
            yield _LAX.sub(strict, text[:end]).encode()
        text = text[end:]
    yield _LAX.sub(strict, text + "\n]").encode()


def _end(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.match(text)
    return found.end() if found else 0
