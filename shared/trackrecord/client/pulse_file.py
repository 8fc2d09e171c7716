"""What a `Pulse` keeps between beats, and the file that holds it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from trackrecord.client.atomic import replace_atomically
from trackrecord.client.connection import TrackrecordError
from trackrecord.client.errors import CliError


class PulseFileError(TrackrecordError):
    """The file can't be used. It was left as it is."""


class KeptReview(BaseModel):
    """`fields` are the arguments of `Client.review`, and `problem` is why the last try failed."""

    id: str
    kept_at: datetime
    fields: dict[str, Any]
    problem: str | None = None


class PulseState(BaseModel):
    trackrecord_pulse: Literal[1]
    url: str
    key_fingerprint: str
    agent_id: str | None = None  # unknown until the service has answered once
    cursor: str | None = None
    unsent: list[KeptReview] = []
    refused: list[KeptReview] = []


class PulseFile:
    def __init__(self, path: Path, blank: PulseState) -> None:
        self.path = path
        self._blank = blank
        self._threads = threading.Lock()

    def read(self) -> PulseState:
        try:
            return PulseState.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return self._blank.model_copy(deep=True)
        except OSError as error:
            raise PulseFileError(f"Can't read {self.path}: {error.strerror}.") from error
        except ValidationError as error:
            raise PulseFileError(
                f"{self.path} is damaged, or is not a heartbeat file of this release. Name another file, "
                "or move this one away to read every review again from the first."
            ) from error

    @contextmanager
    def editing(self) -> Iterator[PulseState]:
        """Saves the state if the block ends well. Other writers wait, so keep the network out of it."""
        try:
            with self._locked():
                state = self.read()
                before = state.model_copy(deep=True)
                yield state
                if state != before:
                    with replace_atomically(self.path) as file:
                        file.write(state.model_dump_json(indent=2).encode())
        except OSError as error:
            raise PulseFileError(f"Can't write {self.path}: {error.strerror}.") from error
        except CliError as error:
            raise PulseFileError(str(error)) from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A file of its own, because each save replaces the other.
        with self._threads, open(f"{self.path.resolve()}.lock", "ab") as lock:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(lock, fcntl.LOCK_EX)
            yield
