from contextlib import contextmanager
from unittest.mock import patch

from trackrecord.services.rebuild.run import rebuild


def assert_no_drift(world):
    drift = []
    result = rebuild(world.context, False, drift.append)
    assert drift == []
    return result


@contextmanager
def items_read(world):
    """A list that gains every item that the store returns meanwhile."""
    store, items = world.context.store, []
    get_many, query = store.get_many, store.query

    def counted_get(keys):
        items.extend((found := get_many(keys)).values())
        return found

    def counted_query(asked):
        items.extend((page := query(asked)).items)
        return page

    with patch.object(store, "get_many", counted_get), patch.object(store, "query", counted_query):
        yield items
