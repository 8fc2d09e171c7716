"""What a unit of work promises on top of a store."""

from trackrecord.domain.fields import Model
from trackrecord.storage.layout import ItemKind
from trackrecord.storage.port import Index, IndexKey, Table
from trackrecord.storage.unit_of_work import UnitOfWork


class Book(Model):
    shelf: str
    place: str


BOOKS = ItemKind(Table.EVIDENCE, Book, "book", derived=False, lookup=lambda it: IndexKey(it.shelf, it.place))


def shelve(store, **books):
    work = UnitOfWork(store)
    for name, (shelf, place) in books.items():
        work.overwrite(BOOKS.at(name), Book(shelf=shelf, place=place))
    work.commit()


def test_a_lagging_index_lists_no_item_that_has_moved_away(store, monkeypatch):
    span = BOOKS.indexed(Index.LOOKUP, "top", high="5")
    shelve(store, a=("top", "1"), b=("top", "2"), c=("top", "3"))
    lagging = store.query(span.query)
    shelve(store, a=("bottom", "1"), b=("top", "9"))
    monkeypatch.setattr(store, "query", lambda _: lagging)
    assert list(UnitOfWork(store).each(span)) == [Book(shelf="top", place="3")]
