"""A typed client for the whole API."""

from importlib import import_module
from typing import TYPE_CHECKING

from trackrecord.client.connection import ApiError, TrackrecordError, Unreachable
from trackrecord.client.delegation import Delegating
from trackrecord.client.job import Job
from trackrecord.client.memory import MemoryCalls
from trackrecord.client.proposals import ProposalCalls
from trackrecord.client.pulse import Beat, Pulse
from trackrecord.client.pulse_file import PulseFileError
from trackrecord.client.reputation import ReputationCalls
from trackrecord.client.reviews import ReviewCalls
from trackrecord.client.verification import VerificationCalls

__all__ = [
    "ApiError",
    "AsyncClient",
    "Beat",
    "Client",
    "Job",
    "Pulse",
    "PulseFileError",
    "TrackrecordError",
    "Unreachable",
]


class Client(Delegating, ReviewCalls, ReputationCalls, ProposalCalls, VerificationCalls, MemoryCalls):
    """Retries 429, 5xx and lost connections with backoff, and pages by itself."""


if TYPE_CHECKING:
    from trackrecord.client.async_client import AsyncClient
else:

    def __getattr__(name: str) -> type:
        if name == "AsyncClient":  # on first use, because asyncio is slow to load
            return import_module("trackrecord.client.async_client").AsyncClient
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
