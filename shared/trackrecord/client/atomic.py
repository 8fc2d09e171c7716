"""Writing a private file that is either complete or left as it was."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from trackrecord.client.errors import CliError

if sys.platform != "win32":
    import fcntl

_PREFIX, _SUFFIX = ".trackrecord-", ".part"
_SQLITE_SIGNATURE = b"SQLite format 3\0"


@contextmanager
def replace_atomically(path: Path) -> Iterator[BinaryIO]:
    try:
        target = path.resolve()  # Write through a symbolic link rather than over it.
        _refuse_what_must_not_be_replaced(target)
        _remove_abandoned_drafts(target.parent)
        with _draft(target.parent) as (descriptor, draft):
            with os.fdopen(descriptor, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
        _make_the_name_durable(target.parent)
    except OSError as error:
        raise CliError(f"Can't write {path}: {error.strerror or error}.") from error


@contextmanager
def _draft(folder: Path) -> Iterator[tuple[int, Path]]:
    """A new file that is locked while it is in use. A killed process loses its lock."""
    with ExitStack() as cleanup:
        while True:
            # mkstemp gives mode 0600 from the first byte on.
            descriptor, name = tempfile.mkstemp(dir=folder, prefix=_PREFIX, suffix=_SUFFIX)
            cleanup.callback(Path(name).unlink, missing_ok=True)
            if sys.platform != "win32":
                cleanup.callback(os.close, lock := os.dup(descriptor))
                with suppress(OSError):  # Where there are no locks, nothing is removed either.
                    fcntl.flock(lock, fcntl.LOCK_EX)
            if os.path.exists(name):
                break
            os.close(descriptor)  # Another run removed it just before the lock.
        yield descriptor, Path(name)


def _remove_abandoned_drafts(folder: Path) -> None:
    for draft in folder.glob(f"{_PREFIX}*{_SUFFIX}"):
        with suppress(OSError), ExitStack() as cleanup:
            if sys.platform != "win32":  # Windows itself refuses to remove an open file.
                cleanup.callback(os.close, lock := os.open(draft, os.O_RDWR | os.O_NONBLOCK | os.O_NOFOLLOW))
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            draft.unlink()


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
