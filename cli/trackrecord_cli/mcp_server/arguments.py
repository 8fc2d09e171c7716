"""Input schemas that every model API takes, and arguments as models really send them."""

import json
from contextlib import suppress
from typing import Any

from mcp.server.mcpserver import MCPServer
from mcp.types import Tool
from pydantic import TypeAdapter

Schema = dict[str, Any]

_READERS: dict[str, TypeAdapter[Any]] = {
    "integer": TypeAdapter(int),
    "number": TypeAdapter(float),
    "boolean": TypeAdapter(bool),
}
# Of several types the schema shows the first here, as it can say the most. Tools still take them all.
_RICHEST_FIRST = ("object", "array", "string", "number", "integer", "boolean")


class ForgivingServer(MCPServer):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        return [it.model_copy(update={"input_schema": plain(it.input_schema)}) for it in tools]

    async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
        schema = next((it.input_schema for it in await self.list_tools() if it.name == name), {})
        return await super().call_tool(name, as_meant(arguments, schema), context)


def plain(schema: Schema, definitions: Schema | None = None) -> Schema:
    """One `type` for each property, and no `$ref`, `anyOf` or `const`."""
    schema = dict(schema)
    known: Schema = schema.pop("$defs", definitions)
    if reference := schema.pop("$ref", None):
        return plain(known[reference.rpartition("/")[2]] | schema, known)
    if options := schema.pop("anyOf", None):
        schema = _one_of([plain(it, known) for it in options if it.get("type") != "null"]) | schema
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if schema.get("default", ...) is None:
        del schema["default"]
    if "items" in schema:
        schema["items"] = plain(schema["items"], known)
    if "properties" in schema:
        schema["properties"] = {name: plain(it, known) for name, it in schema["properties"].items()}
    return schema


def _one_of(options: list[Schema]) -> Schema:
    richest = min(options, key=lambda it: _RICHEST_FIRST.index(it["type"]))
    if "enum" in richest and {"type": "boolean"} in options:
        return richest | {"enum": ["true", "false", *richest["enum"]]}
    return richest


def as_meant(value: Any, schema: Schema) -> Any:
    """What can't be read as the schema's type is left as it is, for validation to name."""
    kind = schema.get("type")
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if kind in _READERS:
                return _READERS[kind].validate_python(value.strip())
            if kind in ("array", "object") and isinstance(parsed := json.loads(value), list | dict):
                value = parsed
    if kind == "string" and type(value) is int:
        return str(value)
    if isinstance(value, list):
        return [as_meant(it, schema.get("items", {})) for it in value]
    if isinstance(value, dict) and "properties" in schema:
        return {
            name: as_meant(it, schema["properties"].get(name, {}))
            for name, it in value.items()
            if name in schema.get("required", ()) or it not in (None, "")
        }
    return value
