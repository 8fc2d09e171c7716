"""Taking input from a pipe as well as from a file."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO

STANDARD_INPUT = Path("-")


def open_input(path: Path) -> AbstractContextManager[BinaryIO]:
    return nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")


def _is_pipe(path: Path) -> bool:
    return path == STANDARD_INPUT or not path.is_file()


@contextmanager
def rereadable(path: Path) -> Iterator[BinaryIO]:
    """A pipe's copy has no name, so that not even a killed process leaves it behind."""
    with open_input(path) as file:
        if not _is_pipe(path):
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy


@contextmanager
def named(path: Path, file: BinaryIO) -> Iterator[Path]:
    """For SQLite, which opens nothing but a name."""
    if not _is_pipe(path):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="trackrecord-") as folder:
        with Path(folder, "input").open("wb") as copy:
            shutil.copyfileobj(file, copy)
        yield Path(copy.name)
