"""A typed client for the whole API."""

from trackrecord_cli.client.connection import ApiError, TrackrecordError, Unreachable
from trackrecord_cli.client.memory import MemoryCalls
from trackrecord_cli.client.proposals import ProposalCalls
from trackrecord_cli.client.pulse import Beat, Pulse
from trackrecord_cli.client.pulse_file import PulseFileError
from trackrecord_cli.client.reputation import ReputationCalls
from trackrecord_cli.client.reviews import ReviewCalls
from trackrecord_cli.client.verification import VerificationCalls

__all__ = ["ApiError", "Beat", "Client", "Pulse", "PulseFileError", "TrackrecordError", "Unreachable"]


class Client(ReviewCalls, ReputationCalls, ProposalCalls, VerificationCalls, MemoryCalls):
    """Retries 429, 503 and lost connections with backoff, and pages by itself."""
