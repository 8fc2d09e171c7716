"""Finding rows and cells inside nested JSON, by JMESPath."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import jmespath
from jmespath.parser import ParsedResult

FROM_THE_TOP = "$."
DEEPEST_LIST = 6
_PLAIN_KEY = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def is_path(text: str) -> bool:
    return _compiled(text) is not None


def follow(path: str, value: object, document: object) -> object:
    """What the path finds in the value, or after `$.` in the document around it. None if nothing."""
    compiled = _compiled(path)
    try:
        return compiled.search(document if path.startswith(FROM_THE_TOP) else value) if compiled else None
    except (ValueError, TypeError, ArithmeticError):  # A function or comparison met a value of another type.
        return None


def keys_in(path: str) -> list[str]:
    return _PLAIN_KEY.findall(path)


def lists_of_objects(value: object, steps: tuple[str, ...] = ()) -> Iterator[tuple[str, list[Any]]]:
    """Each with its path."""
    if isinstance(value, list) and value and isinstance(value[0], dict):
        yield ".".join(steps), value
        value, steps = value[0], (*steps[:-1], "".join(steps[-1:]) + "[]")
        yield from ((f"{path}[]", rows) for path, rows in lists_of_objects(value, steps))
    elif isinstance(value, dict) and len(steps) < DEEPEST_LIST:
        for key, inner in value.items():
            yield from lists_of_objects(
                inner, (*steps, key if _PLAIN_KEY.fullmatch(key) else json.dumps(key))
            )


@cache
def _compiled(path: str) -> ParsedResult | None:
    try:
        return jmespath.compile(path.removeprefix(FROM_THE_TOP))
    except (ValueError, RecursionError):
        return None
