"""A file's rows as validated submissions, oldest first, with the problems of those that aren't."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime, time
from pathlib import Path
from typing import Generic

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from trackrecord.services.progress import Tracker, untracked
from trackrecord.storage.scratch import scratch_database
from trackrecord_cli.files.cells.errors import BadCell
from trackrecord_cli.files.cells.field_types import field_types
from trackrecord_cli.files.cells.reader import CellReader
from trackrecord_cli.files.columns import Columns
from trackrecord_cli.files.formats.detection import read_rows
from trackrecord_cli.files.identity import derived_id, fingerprint
from trackrecord_cli.files.options import ReadOptions
from trackrecord_cli.files.pipes import rereadable
from trackrecord_cli.files.quoting import quoted
from trackrecord_cli.files.rows import Problem, Row, reading
from trackrecord_cli.files.schema import Schema, Submission
from trackrecord_cli.files.spool import Entry, Spool

ID_TO_BE_DERIVED = "derived"


class History(Generic[Submission]):
    def __init__(self, schema: Schema[Submission], options: ReadOptions, spool: Spool[Submission]) -> None:
        types = field_types(schema.model)
        required = [name for name, each in types.items() if each.required and name != schema.id_field]
        self._schema = schema
        self._options = options
        self._spool = spool
        self._cells = CellReader(types, options)
        self.columns = Columns(
            types,
            [*required, *schema.expected],
            schema.synonyms,
            options.column_of_field,
            schema.stand_ins,
            schema.extras,
        )
        self.encodings: list[str] = []  # One for a text file, none for a workbook or a database.
        self.row_count = 0
        self.repeats = 0
        self.untimed = 0
        self.unread_extras = Counter[str]()

    def entries(self) -> Iterator[Entry[Submission]]:
        """Oldest first, in file order for equal times. A row without a time counts as now: last."""
        return self._spool.entries()

    def problems(self) -> Iterator[Problem]:
        return self._spool.problems()

    def lookalikes(self) -> Iterator[tuple[str, str]]:
        """Pairs of different ids that a person may have meant as one."""
        return self._spool.lookalikes()

    def entry_count(self) -> int:
        return self._spool.entry_count()

    def bad_row_count(self) -> int:
        return self._spool.rejected_count()

    def reject(self, entry: Entry[Submission], message: str, field: str | None = None) -> None:
        self._spool.reject(entry.number, [Problem(entry.position, message, self._column(field))])

    def load(self, path: Path, track: Tracker) -> None:
        rows = read_rows(path, self.columns, self._options, self.encodings.append)
        for row in track(rows, "Reading", None):
            self._cells.survey(row)
            self._spool.hold(row)
            self.row_count += 1
        if self.columns.found or self.columns.ignored:
            self.columns.require_all()
        for number, row in track(self._spool.held(), "Validating", self.row_count):
            if problems := self._admit(number, row):
                self._spool.reject(number, problems)

    def _admit(self, number: int, row: Row) -> list[Problem]:
        if row.fault:
            return [Problem(row.position, row.fault)]
        values, faults = {}, list[tuple[str | None, str]]()
        for field in row.cells:
            try:
                if (value := self._cells.read(row, field)) is not None:
                    values[field] = value
            except BadCell as error:
                faults.append((field, f"{quoted(row.cells[field])} {error}"))
        schema = self._schema
        if not faults:
            try:
                submission = schema.model.model_validate({schema.id_field: ID_TO_BE_DERIVED, **values})
            except ValidationError as error:
                faults = [_fault(row, details) for details in error.errors()]
            else:
                return self._add(number, row, submission, schema.id_field not in values)
        unread = {it for it, _ in faults if it in schema.extras and it not in self._options.column_of_field}
        if unread and schema.is_whole_without_extras(values):
            self.unread_extras.update(it for it in schema.extras if it in unread)
            rest = {field: cell for field, cell in row.cells.items() if field not in unread}
            return self._admit(number, replace(row, cells=rest))
        return [Problem(row.position, message, self._column(field)) for field, message in faults]

    def _add(self, number: int, row: Row, submission: Submission, needs_id: bool) -> list[Problem]:
        schema = self._schema
        moment: datetime | None = getattr(submission, schema.time_field)
        content = fingerprint({**schema.content(submission), schema.id_field: None})
        if needs_id:
            copy = 1 if self._has_time_of_day(moment) else self._spool.count_copy(content)
            submission = submission.model_copy(update={schema.id_field: derived_id(content, copy)})
        key = json.dumps([getattr(submission, name) for name in (*schema.id_scope, schema.id_field)])
        if earlier := self._spool.holder_of(key):
            earlier_position, earlier_content = earlier
            if earlier_content != content:
                shared_id = quoted(getattr(submission, schema.id_field))
                message = f"{shared_id} is also in row {earlier_position}, which says something else."
                return [Problem(row.position, message, self._column(schema.id_field))]
            self.repeats += 1
            return []
        self._spool.note_names(getattr(submission, name) for name in schema.names)
        self.untimed += moment is None
        entry = Entry(number, row.position, submission, needs_id, self._cells.lone_sign(row))
        self._spool.add(entry, moment.timestamp() if moment else math.inf, key, content)
        return []

    def _has_time_of_day(self, moment: datetime | None) -> bool:
        """Equal rows at one instant are one event written twice; on one day they may be two hires."""
        zones = (UTC, self._options.timezone)
        return moment is not None and all(moment.astimezone(zone).time() != time() for zone in zones)

    def _column(self, field: str | None) -> str | None:
        return self.columns.found.get(field, field) if field else None


def _fault(row: Row, details: ErrorDetails) -> tuple[str | None, str]:
    field = str(details["loc"][0]) if details["loc"] else None
    message = details["msg"].removeprefix("Value error, ").rstrip(".")
    if details["type"] == "missing":
        message = "has no value"
    elif field and field in row.cells:
        message = f"{quoted(row.cells[field])} is refused: {message[:1].lower()}{message[1:]}"
    return field, f"{message}."


@contextmanager
def open_history(
    path: Path, schema: Schema[Submission], options: ReadOptions, track: Tracker = untracked
) -> Iterator[History[Submission]]:
    with scratch_database() as database:
        history = History(schema, options, Spool[Submission](database))
        with reading(path), rereadable(path) as source:
            history.load(source, track)
        yield history
