"""Matching a file's column names to a model's fields."""

import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache

from trackrecord_cli.files.quoting import quoted, quoted_list
from trackrecord_cli.files.rows import UnreadableFile

MOST_IGNORED_NAMES = 200


@lru_cache(maxsize=4096)
def bare_name(name: str) -> str:
    """`Latency (ms)`, `latencyMs` and `LATENCY_MS` are one name."""
    return "".join(c for c in unicodedata.normalize("NFKC", name).casefold() if c.isalnum())


class Columns:
    """Matches headers, and remembers what it met so that messages can use the file's own names."""

    def __init__(
        self,
        fields: Collection[str],
        required: Collection[str],
        synonyms: Mapping[str, Sequence[str]],
        chosen: Mapping[str, str],
        stand_ins: Mapping[str, Sequence[str]] | None = None,
        extras: Collection[str] = (),
    ) -> None:
        self._chosen = dict(chosen)
        self._stand_ins = {name: others for name, others in (stand_ins or {}).items() if name not in chosen}
        self._extras = {name for name in extras if name not in chosen}
        self.required = [name for name in fields if name in required or name in chosen]
        taken = {bare_name(column) for column in chosen.values()}
        self._spellings = {
            name: [bare for bare in map(bare_name, (name, *synonyms.get(name, ()))) if bare not in taken]
            for name in fields
        } | {name: [bare_name(column)] for name, column in chosen.items()}
        self._last: tuple[Sequence[str], dict[str, int]] | None = None
        self.found: dict[str, str] = {}
        self.ignored: list[str] = []

    def resemblance(self, names: Sequence[str]) -> int:
        """How many fields these names would supply, were they the header. Extras don't tip the balance."""
        return sum(
            1 for field in self._spellings if field not in self._extras and self._candidates(field, names)
        )

    def is_complete(self, names: Sequence[str]) -> bool:
        return not self._missing(lambda field: bool(self._candidates(field, names)))

    def needs_no_stand_in(self, names: Sequence[str]) -> bool:
        return all(self._candidates(field, names) for field in self.required)

    def match(self, names: Sequence[str]) -> dict[str, int]:
        """Each field's index among the names."""
        if self._last and self._last[0] == names:
            return self._last[1]
        indexes = {}
        for field in self._spellings:
            candidates = self._candidates(field, names)
            if len(candidates) > 1:
                if field in self._extras and self.needs_no_stand_in(names):
                    continue
                raise UnreadableFile(
                    f"has {len(candidates)} columns for {field} "
                    f"({quoted_list([names[i] for i in candidates])}). "
                    f"Remove one, or choose with --map {field}=COLUMN."
                )
            if candidates:
                indexes[field] = candidates[0]
                self.found.setdefault(field, names[candidates[0]].strip())
        for index, name in enumerate(name.strip() for name in names):
            unused = name and index not in indexes.values()
            if unused and name not in self.ignored and len(self.ignored) < MOST_IGNORED_NAMES:
                self.ignored.append(name)
        self._last = (names, indexes)
        return indexes

    def require_all(self) -> None:
        missing = self._missing(self.found.__contains__)
        if not missing:
            return
        present = [*self.found.values(), *self.ignored]
        has = f" Its columns are {quoted_list(present)}." if present else ""
        if mapped := next((field for field in missing if field in self._chosen), None):
            raise UnreadableFile(f"has no column {quoted(self._chosen[mapped])} to read {mapped} from.{has}")
        instead = "".join(
            f" A column for {' or '.join(others)} will do for {field}."
            for field, others in self._stand_ins.items()
            if field in missing
        )
        raise UnreadableFile(
            f"has no column for {', '.join(missing)}.{has} Name one with --map {missing[0]}=COLUMN.{instead}"
        )

    def guessed(self) -> dict[str, str]:
        """Fields that were read from a synonym, which the user should hear of."""
        return {
            field: column
            for field, column in self.found.items()
            if field not in self._chosen and bare_name(column) != bare_name(field)
        }

    def _missing(self, has: Callable[[str], bool]) -> list[str]:
        return [it for it in self.required if not any(map(has, (it, *self._stand_ins.get(it, ()))))]

    def _candidates(self, field: str, names: Sequence[str]) -> list[int]:
        if field in self._chosen:
            exact = [i for i, name in enumerate(names) if name.strip() == self._chosen[field]]
            if exact:
                return exact
        for spelling in filter(None, self._spellings[field]):
            if matches := [i for i, name in enumerate(names) if bare_name(name) == spelling]:
                return matches
        return []
