"""Running a browser test on DynamoDB too, with indexes that lag."""

import copy
from itertools import count

import pytest

from tests.lag import freeze_indexes
from tests.world import STORES

on_both_stores = pytest.mark.parametrize("world", STORES, indirect=True)


class Lag:
    """`store` is the service's. Its indexes miss whatever the console writes, until `catch_up`."""

    def __init__(self, store, folder):
        self.store = copy.copy(store)
        self._patch, self._frozen, numbers = pytest.MonkeyPatch(), None, count()

        def commit(*writes, **options):
            path = folder / f"frozen-{next(numbers)}.db"
            self._frozen = self._frozen or freeze_indexes(self.store, self._patch, path)
            return store.commit(*writes, **options)

        self.store.commit = commit

    def catch_up(self):
        self._patch.undo()
        self._frozen = None
