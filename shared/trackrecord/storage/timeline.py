"""Where a provider's timeline lives."""

from datetime import date

from trackrecord.domain.reviews.timeline import ENTRIES_PER_PART, TimelineMark, TimelinePart
from trackrecord.storage.layout import ItemKind, Range, Ref
from trackrecord.storage.port import HIGHEST, Table

MARKS = ItemKind(Table.EVIDENCE, TimelineMark, "timeline", "mark", derived=True)
PARTS = ItemKind(Table.EVIDENCE, TimelinePart, "timeline", "day", derived=True)


def mark(provider: str) -> Ref[TimelineMark]:
    return MARKS.at(provider)


def part(provider: str, day: date, entry_number: int) -> Ref[TimelinePart]:
    return PARTS.at(provider, sort=(str(day), str(entry_number // ENTRIES_PER_PART)))


def newest_first(provider: str, first: date, last: str = str(date.max)) -> Range[TimelinePart]:
    return PARTS.under(provider, low=str(first), high=f"{last}#{HIGHEST}", descending=True)
