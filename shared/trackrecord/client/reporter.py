"""Sends the reports of delegated jobs in the background, and keeps those that can't be sent yet."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

import httpx

from trackrecord.client.errors import ApiError, TrackrecordError
from trackrecord.client.job import as_plain_values
from trackrecord.client.pulse import Pulse, is_final, send_kept, would_stop_any_review
from trackrecord.client.pulse_file import KeptReview
from trackrecord.client.reviews import ReviewCalls
from trackrecord.client.session import BaseSession

GATHER_SECONDS = 0.2
RETRY_SECONDS = 10.0
SEND_TIMEOUT = 5.0
BATCH_SIZE = 100
MAX_KEPT = 10_000

Outcomes = dict[str, TrackrecordError | None]  # by the report's id; None means delivered

log = logging.getLogger("trackrecord")


class Reporter:
    """It has a thread only while reports wait. That is no daemon, so they also go out at exit."""

    def __init__(self, session: BaseSession, transport: httpx.BaseTransport | None) -> None:
        self._address, self._path, self._transport = session._address, session.pulse_file, transport
        self._waiting: dict[str, KeptReview] = {}  # by id, until sent or in the file
        self._next: threading.Timer | None = None
        self._retry: threading.Timer | None = None
        self._kept_due = 0.0
        self._problems: set[str] = set()
        self._changing, self._sending = threading.Lock(), threading.Lock()

    def add(self, fields: dict[str, Any] | None) -> None:
        if fields is None:
            return
        try:
            report = KeptReview.of(as_plain_values(fields))
        except (TrackrecordError, TypeError, ValueError) as error:
            log.warning("Job %s can't be reported: %s", fields["transaction_id"], error)
            return
        with self._changing:
            if len(self._waiting) < MAX_KEPT:
                self._waiting[report.id] = report
            else:
                self.warn_once("full", f"{MAX_KEPT} reports wait already, so new ones are dropped.")
        self._send_soon()
        if not threading.current_thread().is_alive():  # In an `atexit` function, no thread is waited for.
            self._send()

    def must_go_before(self, target: str, body: Mapping[str, object] | None) -> bool:
        """A later verdict would otherwise overtake the report of its job."""
        named = [*target.split("/"), str((body or {}).get("transaction_id"))]
        with self._changing:
            return any(it.fields["transaction_id"] in named for it in self._waiting.values())

    def flush(self) -> bool:
        return self._send(everything=True)

    def close(self) -> None:
        self.flush()
        with self._sending:
            self._plan_retry(needed=False)
            if client := vars(self).pop("_client", None):
                client.close()

    def warn_once(self, problem: str, message: str) -> None:
        """An outage is one warning, whether choosing or sending meets it first."""
        outage = {"choosing", "sending"}
        known = self._problems & (outage if problem in outage else {problem})
        self._problems.add(problem)
        if not known:
            log.warning("%s", message)

    def problem_is_over(self, *problems: str) -> None:
        self._problems.difference_update(problems)

    @cached_property
    def _client(self) -> ReviewCalls:
        return ReviewCalls(*self._address, retries=0, timeout=SEND_TIMEOUT, transport=self._transport)

    def _send_soon(self) -> None:
        with self._changing:
            if self._next is None or not self._next.is_alive():
                self._next = _start(GATHER_SECONDS, self._send, daemon=False)

    def _send(self, everything: bool = False) -> bool:
        with self._sending:
            with self._changing:
                if self._next:
                    self._next.cancel()
                self._next, fresh = None, list(self._waiting.values())
            due = everything or time.monotonic() >= self._kept_due
            kept = self._kept() if due else []
            reports = [*kept, *fresh]
            outcomes = self._deliver(reports)
            left = {it.id for it in reports if _must_wait(it, outcomes)}
            saved = self._save(reports, outcomes) if kept or left or any(outcomes.values()) else True
            with self._changing:
                for report in fresh:
                    if saved or report.id not in left:
                        del self._waiting[report.id]
            if not left:
                self.problem_is_over("sending", "full")
            if due or "sending" in self._problems or (left and not self._retry):
                self._plan_retry(needed=bool(left))
            return not left

    def _plan_retry(self, needed: bool) -> None:
        """Kept reports go first once an outage ends. Those that wait for a hub are in no such hurry."""
        self._kept_due = 0 if "sending" in self._problems else time.monotonic() + RETRY_SECONDS
        if self._retry:
            self._retry.cancel()
        self._retry = _start(RETRY_SECONDS, self._send_soon, daemon=True) if needed else None

    def _kept(self) -> list[KeptReview]:
        with suppress(TrackrecordError):  # Saving says what is wrong with the file.
            return Pulse(self._client, self._path).own_file().read().unsent
        return []

    def _deliver(self, reports: list[KeptReview]) -> Outcomes:
        outcomes: Outcomes = {}
        started = time.monotonic()
        for group in _requests(reports):
            try:
                answers = self._post(group)
                blocked = any(would_stop_any_review(it) for it in answers if it)
            except TrackrecordError as error:
                answers, blocked = [error] * len(group), not _is_verdict(error)
            for report, failure in zip(group, answers, strict=False):
                outcomes[report.id] = failure
                if failure and is_final(failure, report):
                    log.warning("Job %s was refused: %s", report.fields["transaction_id"], failure)
                elif failure and not _is_verdict(failure):
                    self.warn_once("sending", f"Reports are kept, and sent later: {failure}")
            exiting = not threading.main_thread().is_alive() and time.monotonic() - started > SEND_TIMEOUT
            if blocked or exiting:
                break
        return outcomes

    def _post(self, group: list[KeptReview]) -> list[TrackrecordError | None]:
        if group[0].awaits_verdict:
            send_kept(self._client, group[0])
            return [None]
        sender = {"requester_agent": self._client.agent_id}
        reviews = [{**sender, "timestamp": it.kept_at, **it.fields} for it in group]
        errors = (ApiError(it.status, it.body) for it in self._client.submit_batch(reviews))
        return [None if it.status < 300 or it.is_identical_repeat else it for it in errors]

    def _save(self, reports: list[KeptReview], outcomes: Outcomes) -> bool:
        try:
            with Pulse(self._client, self._path).own_file().editing() as state:
                unsent = {it.id: it for it in state.unsent}
                for report in reports:
                    if error := outcomes.get(report.id):
                        report.problem = str(error)
                    if not _must_wait(report, outcomes):
                        unsent.pop(report.id, None)
                        state.refused += [report] if error else []
                    elif report.id in unsent or len(unsent) < MAX_KEPT:
                        unsent[report.id] = report
                    else:
                        self.warn_once(
                            "full", f"{self._path} holds {MAX_KEPT} reports, so new ones are dropped."
                        )
                state.unsent, state.refused = list(unsent.values()), state.refused[-MAX_KEPT:]
        except TrackrecordError as error:
            self.warn_once("saving", f"Unsent reports are held in memory only: {error}")
            return False
        self.problem_is_over("saving")
        return True


def _is_verdict(error: TrackrecordError) -> bool:
    return isinstance(error, ApiError) and error.is_verdict


def _must_wait(report: KeptReview, outcomes: Outcomes) -> bool:
    error = outcomes.get(report.id)
    return report.id not in outcomes or (error is not None and not is_final(error, report))


def _requests(reports: list[KeptReview]) -> Iterator[list[KeptReview]]:
    """Jobs without a verdict go one by one, and first, as a kept review may be about one of them."""
    yield from ([it] for it in reports if it.awaits_verdict)
    reviews = [it for it in reports if not it.awaits_verdict]
    yield from (reviews[at : at + BATCH_SIZE] for at in range(0, len(reviews), BATCH_SIZE))


def _start(seconds: float, work: Callable[[], object], daemon: bool) -> threading.Timer:
    timer = threading.Timer(seconds, work)
    timer.name, timer.daemon = "trackrecord-reports", daemon
    with suppress(RuntimeError):  # Python 3.12 starts no thread while it exits. `flush` still works.
        timer.start()
    return timer
