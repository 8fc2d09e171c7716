"""Indexes that are behind their tables, as DynamoDB's may be."""

from trackrecord.storage.port import Put, Table
from trackrecord.storage.sqlite import SqliteStore


def freeze_indexes(store, patch, path):
    """From now on the indexes show what they hold at this moment. Their copy is kept at `path`."""
    frozen, query = SqliteStore(path), store.query
    for table in Table:
        for item in store.scan(table):
            frozen.commit([Put(item)])
    patch.setattr(store, "query", lambda it: frozen.query(it) if it.index else query(it))
    return frozen
