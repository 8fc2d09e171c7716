"""The backup file: a header, one line for each stored item, and a trailer that proves it complete."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from trackrecord.domain.errors import TooLarge
from trackrecord.domain.proposals.exact import json_object
from trackrecord.domain.times import format_time
from trackrecord.storage.port import FORMAT_VERSION, IndexKey, Item, Key, Put, Table, check_limits
from trackrecord_cli.files.rows import UnreadableFile

NAME = "trackrecord-backup"
VERSION = 1
# Usage holds only this minute's write counts. Keys come last, so that none works on a half-restored stack.
TABLES = (*(table for table in Table if table not in (Table.USAGE, Table.ACCESS)), Table.ACCESS)

_CUT_SHORT = "is cut short: its last line is missing. Copy or export it again."
_TOO_NEW = "was written by a newer Trackrecord. Upgrade, then restore it."


class _Line(BaseModel):
    model_config = ConfigDict(extra="forbid")

    table: Table
    pk: str
    sk: str
    data: str
    rev: str
    listing: tuple[str, str] | None = None
    lookup: tuple[str, str] | None = None
    ttl: int | None = None
    version: int


def is_backup_header(value: object) -> bool:
    return isinstance(value, dict) and value.get("format") == NAME


def backup_lines(items: Iterable[Item], now: datetime, counts: Counter[Table]) -> Iterator[bytes]:
    """Fills `counts` as it goes."""
    checksum = hashlib.sha256()
    header = {"format": NAME, "version": VERSION, "data_version": FORMAT_VERSION}
    yield _dump({**header, "exported_at": format_time(now)})
    for item in items:
        line = encode_item(item)
        checksum.update(line)
        counts[item.key.table] += 1
        yield line
    yield _dump({"end": NAME, "counts": counts, "sha256": checksum.hexdigest()})


def backup_items(lines: Iterable[bytes]) -> Iterator[Item]:
    """The file is known to be whole only once this is exhausted, so write nothing before then."""
    filled = ((number, line.strip()) for number, line in enumerate(lines, 1) if line.strip())
    _check_header(json_object(next(filled, (0, b""))[1]))
    checksum, counts = hashlib.sha256(), Counter[Table]()
    for number, line in filled:
        if item := _valid_item(line):
            checksum.update(line)
            counts[item.key.table] += 1
            yield item
            continue
        trailer, is_last = json_object(line), next(filled, None) is None
        if trailer.get("end") != NAME:
            raise UnreadableFile(_CUT_SHORT if is_last else f"is damaged at line {number}.")
        if not is_last:
            raise UnreadableFile(f"goes on after its end at line {number}. Were two backups joined?")
        if (trailer.get("counts"), trailer.get("sha256")) != (counts, checksum.hexdigest()):
            raise UnreadableFile("is damaged or was edited: it doesn't match its own counts and checksum.")
        return
    raise UnreadableFile(_CUT_SHORT)


def encode_item(item: Item) -> bytes:
    fields = {**item.key._asdict(), **item._asdict(), "key": None}
    return _dump({name: value for name, value in fields.items() if value is not None})


def decode_item(line: bytes) -> Item:
    read = _Line.model_validate_json(line)
    listing, lookup = (IndexKey(*entry) if entry else None for entry in (read.listing, read.lookup))
    return Item(
        Key(read.table, read.pk, read.sk), read.data, read.rev, listing, lookup, read.ttl, read.version
    )


def _valid_item(line: bytes) -> Item | None:
    try:
        item = decode_item(line)
        check_limits([Put(item)])
    except (ValidationError, TooLarge):
        return None
    if item.version > FORMAT_VERSION:
        raise UnreadableFile(_TOO_NEW)
    return item if item.key.table in TABLES else None


def _check_header(header: dict[str, Any]) -> None:
    if not is_backup_header(header):
        raise UnreadableFile(
            "is not a backup from `trackrecord export`. For reviews, use `trackrecord import`."
        )
    for name, newest in (("version", VERSION), ("data_version", FORMAT_VERSION)):
        if not isinstance(header.get(name), int):
            raise UnreadableFile("is damaged at line 1.")
        if header[name] > newest:
            raise UnreadableFile(_TOO_NEW)


def _dump(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()
