"""How a stored item differs from what it should be, and the write that mends it."""

import json
import math
import secrets
from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel

from trackrecord.services.rebuild.coverage import Coverage, readable
from trackrecord.storage.port import Condition, Delete, Expect, Item, Key, Put

# Decayed sums are rounded at every step, so the order of the steps shows in their last digits.
_TOLERANCE = 1e-5
_FIELDS_SHOWN = 3
_CHARACTERS_SHOWN = 60


class Finding(NamedTuple):
    what: str
    where: str
    problem: Literal["missing", "unexpected", "unreadable", "wrong", "damaged", "busy"]
    detail: str = ""
    repaired: bool = False


class Drift(NamedTuple):
    finding: Finding
    write: Put | Delete  # holds only while the item is as it was found


def as_found(item: Item | None) -> Condition:
    return item.rev if item else Expect.ABSENT


def drift_of(coverage: Coverage, at: Key, stored: Item | None, expected: BaseModel | None) -> Drift | None:
    if stored is None and expected is None:
        return None
    finding = Finding(coverage.label, at.pk if at.sk == "-" else f"{at.pk} {at.sk}", "missing")
    value = readable(coverage.kind, stored)
    if stored and value is None:
        finding = finding._replace(problem="unreadable")
    elif expected is None:
        finding = finding._replace(problem="unexpected")
    elif stored and value is not None:
        found = _differences("", value.model_dump(mode="json"), expected.model_dump(mode="json"))
        differences = list(islice(found, _FIELDS_SHOWN))
        proper = coverage.kind.encode(at, value, stored.rev)
        if (stored.listing, stored.lookup, stored.ttl) != (proper.listing, proper.lookup, proper.ttl):
            differences.append("its index entries or its expiry don't follow from its value")
        if not differences:
            return None
        finding = finding._replace(problem="wrong", detail="; ".join(differences))
    if expected is None:
        return Drift(finding, Delete(at, as_found(stored)))
    return Drift(finding, Put(coverage.kind.encode(at, expected, secrets.token_urlsafe(8)), as_found(stored)))


def _differences(path: str, stored: Any, expected: Any) -> Iterator[str]:
    if stored == expected:
        return
    if isinstance(stored, dict) and isinstance(expected, dict):
        for name in stored | expected:
            yield from _differences(f"{path}.{name}".lstrip("."), stored.get(name), expected.get(name))
    elif isinstance(stored, list) and isinstance(expected, list) and len(stored) == len(expected):
        for n, pair in enumerate(zip(stored, expected, strict=True)):
            yield from _differences(f"{path}[{n}]", *pair)
    elif not _close(stored, expected):
        yield f"{path} is {_short(stored)}, should be {_short(expected)}"


def _close(stored: Any, expected: Any) -> bool:
    numbers = isinstance(stored, int | float) and isinstance(expected, int | float)
    return numbers and math.isclose(stored, expected, rel_tol=0, abs_tol=_TOLERANCE)


def _short(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}..."
