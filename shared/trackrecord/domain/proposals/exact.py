"""JSON whose numbers keep every digit. Pydantic alone writes a Decimal as text and reads it as a float."""

import json
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator
from pydantic_core import to_json, to_jsonable_python

from trackrecord.domain.fields import Model


def plain(value: object) -> Any:
    """A value as JSON data. A Decimal stays one only if a float would print as another number."""
    if isinstance(value, BaseModel):
        return plain(value.model_dump())
    if isinstance(value, dict):
        return {str(name): plain(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    if isinstance(value, Decimal):
        if value == value.to_integral_value():
            return int(value)
        return float(value) if Decimal(repr(float(value))) == value else value
    return to_jsonable_python(value)


def write_exact(value: object, indent: int | None = None) -> str:
    """`value` is made of dicts, lists and single values, as `model_dump` gives them."""
    if isinstance(value, dict):
        colon = ": " if indent else ":"
        members = [write_exact(str(name)) + colon + write_exact(it, indent) for name, it in value.items()]
        return "{" + _joined(members, indent) + "}"
    if isinstance(value, list | tuple):
        return "[" + _joined([write_exact(member, indent) for member in value], indent) + "]"
    if isinstance(value, Decimal):
        return digits(value)
    return to_json(value, inf_nan_mode="null").decode()


def _joined(members: list[str], indent: int | None) -> str:
    if not (indent and members):
        return ",".join(members)
    return ("\n" + ",\n".join(members)).replace("\n", "\n" + " " * indent) + "\n"


def digits(number: Decimal) -> str:
    """Every digit, without an exponent or trailing zeros."""
    written = f"{number:f}"
    return written.rstrip("0").rstrip(".") if "." in written else written


def json_object(text: str | bytes) -> dict[str, Any]:
    """Empty unless the text is a JSON object."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


AnyJson = Annotated[Any, BeforeValidator(plain)]


class ExactModel(Model):
    """Stored and sent with its Decimals as JSON numbers. A model that holds one must be one too."""

    def model_dump_json(self, *, indent: int | None = None, **options: Any) -> str:
        return write_exact(self.model_dump(**options), indent)

    @classmethod
    def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
        return cls.model_validate(json.loads(json_data, parse_float=Decimal), **options)
