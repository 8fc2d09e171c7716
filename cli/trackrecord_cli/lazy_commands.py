"""A group that imports a command only when it is needed, so that none pays for the others' libraries."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup


class _Commands(Mapping[str, Any]):
    def __init__(self, places: Mapping[str, str]) -> None:
        self._places = places

    def __getitem__(self, name: str) -> Any:
        found = load(self._places[name])
        parent = typer.Typer(rich_markup_mode=None)
        if isinstance(found, typer.Typer):
            parent.add_typer(found, name=name)
        else:
            parent.command(name)(found)
        group = typer.main.get_group(parent)
        _spell_out_summaries(group)
        return group.commands[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def load(place: str) -> Any:
    module, attribute = place.split(".")
    return getattr(import_module(f"trackrecord_cli.commands.{module}"), attribute)


def lazy_group(places: Mapping[str, str]) -> type[TyperGroup]:
    """`places` gives each command's name its `module.attribute` in `commands/`."""

    class LazyGroup(TyperGroup):
        def __init__(self, **settings: Any) -> None:
            settings["commands"] = _Commands(places)
            super().__init__(**settings)

    return LazyGroup


def _spell_out_summaries(command: object) -> None:
    """Without a summary of its own, a command's entry in a list is cut off at the end of the line."""
    for child in getattr(command, "commands", {}).values():
        child.short_help = " ".join(child.help.partition("\n\n")[0].split())
        _spell_out_summaries(child)
