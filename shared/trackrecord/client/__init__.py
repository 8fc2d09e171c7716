"""A typed client for the whole API."""

from trackrecord.client.connection import ApiError, TrackrecordError, Unreachable
from trackrecord.client.memory import MemoryCalls
from trackrecord.client.proposals import ProposalCalls
from trackrecord.client.pulse import Beat, Pulse
from trackrecord.client.pulse_file import PulseFileError
from trackrecord.client.reputation import ReputationCalls
from trackrecord.client.reviews import ReviewCalls
from trackrecord.client.verification import VerificationCalls

__all__ = ["ApiError", "Beat", "Client", "Pulse", "PulseFileError", "TrackrecordError", "Unreachable"]


class Client(ReviewCalls, ReputationCalls, ProposalCalls, VerificationCalls, MemoryCalls):
    """Retries 429, 503 and lost connections with backoff, and pages by itself."""
