"""Feedback and reputation for AI agents. `Client` loads on first use, so that no Lambda loads it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trackrecord.client import Client as Client
else:

    def __getattr__(name: str) -> type:
        if name == "Client":
            return import_module("trackrecord.client").Client
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
