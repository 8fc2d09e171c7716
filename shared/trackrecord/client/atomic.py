"""Writing a private file that is either complete or left as it was."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from trackrecord.client.errors import CliError

_SQLITE_SIGNATURE = b"SQLite format 3\0"


@contextmanager
def replace_atomically(path: Path) -> Iterator[BinaryIO]:
    try:
        target = path.resolve()  # Write through a symbolic link rather than over it.
        _refuse_what_must_not_be_replaced(target)
        # mkstemp gives mode 0600 from the first byte on.
        descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=".trackrecord-", suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        finally:
            Path(draft).unlink(missing_ok=True)
        _make_the_name_durable(target.parent)
    except OSError as error:
        raise CliError(f"Can't write {path}: {error.strerror or error}.") from error


def _refuse_what_must_not_be_replaced(target: Path) -> None:
    if not target.exists():
        return
    if not target.is_file():
        raise OSError("it is a folder or a device; give a file's name")
    with target.open("rb") as file:
        if file.read(len(_SQLITE_SIGNATURE)) == _SQLITE_SIGNATURE:
            raise OSError("it is a database; give another name")


def _make_the_name_durable(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
