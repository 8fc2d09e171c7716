"""What a rebuild keeps on disk, so that its memory doesn't grow with the history."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from trackrecord.services.context import Context
from trackrecord.storage.batching import batches
from trackrecord.storage.port import Delete, Item, Key, Put, Store, Table
from trackrecord.storage.sqlite import SqliteStore


@contextmanager
def scratch_context(like: Context) -> Iterator[Context]:
    with closing(SqliteStore(None)) as store, store.bulk():
        yield replace(like, store=store, queue=None, preloaded={})


def add_items(store: Store, items: Iterable[Item]) -> None:
    for batch in batches(items):
        store.commit([Put(item) for item in batch])


def remove_items(store: Store, keys: Iterable[Key]) -> None:
    for batch in batches(keys):
        store.commit([Delete(at) for at in batch])


class KeySets:
    """Named sets of the evidence table's keys."""

    def __init__(self, database: sqlite3.Connection, table: str) -> None:
        self._database, self._table = database, table
        database.execute(f"CREATE TABLE {table} (name, pk, sk, PRIMARY KEY (name, pk, sk)) WITHOUT ROWID")

    def add(self, name: str, at: Key) -> None:
        self._database.execute(f"INSERT OR IGNORE INTO {self._table} VALUES (?, ?, ?)", (name, at.pk, at.sk))

    def discard(self, name: str, at: Key) -> None:
        sql = f"DELETE FROM {self._table} WHERE name = ? AND pk = ? AND sk = ?"
        self._database.execute(sql, (name, at.pk, at.sk))

    def names(self) -> list[str]:
        return [name for (name,) in self._database.execute(f"SELECT DISTINCT name FROM {self._table}")]

    def keys(self, name: str) -> Iterator[Key]:
        rows = self._database.execute(f"SELECT pk, sk FROM {self._table} WHERE name = ?", (name,))
        return (Key(Table.EVIDENCE, pk, sk) for pk, sk in rows)
