"""Reading a reply from a later release, whose kinds and statuses this one may not know."""

import json
from contextlib import suppress
from decimal import Decimal
from enum import StrEnum
from functools import cache, partial
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import SchemaValidator, core_schema

from trackrecord.domain.proposals.exact import ExactModel

M = TypeVar("M", bound=BaseModel)


def read_reply(model: type[M], content: bytes) -> M:
    with suppress(ValueError):
        return model.model_validate_json(content)
    data = json.loads(content, parse_float=Decimal if issubclass(model, ExactModel) else float)
    reply: M = _tolerant(model).validate_python(data)
    return reply


@cache
def _tolerant(model: type[BaseModel]) -> SchemaValidator:
    """Validates as `model` does, but takes any text for an enum or a literal."""
    model.model_rebuild()
    return SchemaValidator(_opened(model.__pydantic_core_schema__))


def _opened(node: Any) -> Any:
    after = core_schema.no_info_after_validator_function
    match node:
        case {"type": "enum", "cls": cls} if issubclass(cls, StrEnum):
            return after(partial(_member, cls), core_schema.str_schema(), ref=node.get("ref"))
        case {"type": "literal", "expected": [str(), *_]}:
            return core_schema.str_schema(ref=node.get("ref"))
        case {"type": "model", "cls": cls, "schema": fields}:
            # Left as a model, it would be read by the class's own validator.
            return after(partial(_instance, cls), _opened(fields), ref=node.get("ref"))
        case dict():
            return {name: it if name == "default" else _opened(it) for name, it in node.items()}
        case list():
            return [_opened(it) for it in node]
    return node


def _member(enum: type[StrEnum], value: str) -> StrEnum:
    try:
        return enum(value)
    except ValueError:
        unlisted = str.__new__(enum, value)
        unlisted._name_, unlisted._value_ = value.upper(), value
        return unlisted


def _instance(model: type[BaseModel], read: tuple[dict[str, Any], object, set[str]]) -> BaseModel:
    values, _, stated = read
    return model.model_construct(stated, **values)
