"""Counting a body's fields before it is parsed: two bytes of it can take two hundred of memory."""

import re

from google.protobuf.message import Message

_VARINT, _DELIMITED = 0, 2
_FIXED_BYTES = {1: 8, 5: 4}  # by wire type
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def json_fields(text: str) -> int:
    structure = _JSON_STRING.sub("", text)
    return sum(map(structure.count, ",[{"))


def protobuf_fields(raw: bytes, root: Message, most: int) -> int:
    """Those of nested messages too. It stops once it is past `most`."""
    fields, at, enclosing = 0, 0, [(root.DESCRIPTOR, len(raw))]
    while at < len(raw) and fields <= most:
        while at >= enclosing[-1][1]:
            enclosing.pop()
        fields += 1
        tag, at = _varint(raw, at)
        if (wire_type := tag & 7) == _VARINT:
            _, at = _varint(raw, at)
        elif wire_type in _FIXED_BYTES:
            at += _FIXED_BYTES[wire_type]
        elif wire_type == _DELIMITED:
            length, at = _varint(raw, at)
            field = enclosing[-1][0].fields_by_number.get(tag >> 3)
            if field and field.message_type:
                enclosing.append((field.message_type, at + length))
            else:
                at += length
        else:
            raise ValueError(f"OTLP has no wire type {wire_type}")
    return fields


def _varint(raw: bytes, at: int) -> tuple[int, int]:
    """Its value, and where the next thing starts."""
    value = shift = 0
    for byte in raw[at : at + 10]:
        value |= (byte & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if byte < 0x80:
            return value, at
    raise ValueError("a number is cut short")
