"""Warning of a field that the service would ignore. It is still sent, as a later release may know it."""

import json
import re
import sys
import warnings
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

Schema = dict[str, Any]

_PACKAGE = Path(__file__).parent


def check_body(method: str, target: str, body: Mapping[str, object]) -> None:
    for route, schema in _bodies() if body else ():
        if route.fullmatch(f"{method} {target}"):
            return _check(body, schema)
    return None


def warn_of(name: str, known: Iterable[str]) -> None:
    [nearest] = get_close_matches(name, list(known), n=1, cutoff=0)
    level, frame = 1, sys._getframe()
    while frame.f_back and Path(frame.f_code.co_filename).parent == _PACKAGE:
        level, frame = level + 1, frame.f_back
    message = f"Trackrecord ignores the unknown field {name!r}. Did you mean {nearest!r}?"
    warnings.warn(message, stacklevel=level)


def _check(value: object, schema: Schema) -> None:
    if "$ref" in schema:
        schema = _description()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    for option in schema.get("anyOf", ()):
        _check(value, option)
    if isinstance(value, list | tuple) and "items" in schema:
        for item in value:
            _check(item, schema["items"])
    elif isinstance(value, Mapping) and (known := schema.get("properties")):
        for name, member in value.items():
            if name in known:
                _check(member, known[name])
            else:
                warn_of(str(name), known)


@cache
def _bodies() -> list[tuple[re.Pattern[str], Schema]]:
    """A path without ids comes before one that could match it."""
    paths = sorted(_description().get("paths", {}).items(), key=lambda it: it[0].count("{"))
    return [
        (re.compile(f"{method.upper()} {re.sub(r'{[^}]+}', '[^/]+', path)}"), content["schema"])
        for path, operations in paths
        for method, operation in operations.items()
        if (content := operation.get("requestBody", {}).get("content", {}).get("application/json"))
    ]


@cache
def _description() -> Schema:
    file = _PACKAGE.parent / "openapi.json"
    # A program that is frozen into one executable often has no data files.
    return json.loads(file.read_bytes()) if file.is_file() else {}
