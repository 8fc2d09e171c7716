"""A database for what would not fit in memory."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from trackrecord.domain.errors import Unavailable


@contextmanager
def scratch_database() -> Iterator[sqlite3.Connection]:
    # With no name SQLite makes a private file that goes away even if the process is killed.
    with closing(sqlite3.connect("")) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        try:
            yield database
        except sqlite3.OperationalError as error:
            raise Unavailable(
                "no_scratch_space",
                f"Can't use the temporary folder: {error}. Free some space, or point TMPDIR elsewhere.",
            ) from None
