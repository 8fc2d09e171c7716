"""A rebuild's findings as plain values."""

from trackrecord.services.rebuild.run import rebuild
from trackrecord.storage.port import Table


def findings(context, repair=False):
    found = []
    rebuild(context, repair, found.append)
    return found


def items(store):
    return {item.key: item for table in Table if table is not Table.USAGE for item in store.scan(table)}
