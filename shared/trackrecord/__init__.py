"""Feedback and reputation for AI agents. The clients load on first use, so that no Lambda loads them."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from trackrecord.client import AsyncClient as AsyncClient
    from trackrecord.client import Client as Client
else:

    def __getattr__(name: str) -> type:
        if name in ("Client", "AsyncClient"):
            return getattr(import_module("trackrecord.client"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
