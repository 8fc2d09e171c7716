"""The context that this process's handlers work in: from the environment on Lambda, installed elsewhere."""

import os
from collections.abc import Iterable

import boto3
from aws_lambda_powertools import Logger

from trackrecord.domain.errors import Unavailable
from trackrecord.services.context import Context
from trackrecord.services.settings import Settings
from trackrecord.storage.batching import batches
from trackrecord.storage.dynamodb import dynamodb_client
from trackrecord.storage.port import Table
from trackrecord.web.metrics import CountingStore, on_lambda

logger = Logger(service="trackrecord")

_MESSAGES_PER_BATCH = 10
_SEND_ATTEMPTS = 3

_context: Context | None = None


class SqsQueue:
    def __init__(self, url: str) -> None:
        self._url = url
        self._client = boto3.client("sqs")

    def send(self, bodies: Iterable[str]) -> None:
        for batch in batches(bodies, _MESSAGES_PER_BATCH):
            self._send_batch(batch)

    def _send_batch(self, batch: list[str]) -> None:
        for _ in range(_SEND_ATTEMPTS):
            reply = self._client.send_message_batch(
                QueueUrl=self._url,
                Entries=[{"Id": str(n), "MessageBody": body} for n, body in enumerate(batch)],
            )
            batch = [batch[int(failure["Id"])] for failure in reply.get("Failed", [])]
            if not batch:
                return
        raise Unavailable(
            "queue_unavailable", "SQS refused some of the job's messages. Their work stays due."
        )


def install(context: Context) -> None:
    global _context
    _context = context


def current() -> Context:
    global _context
    if _context is None:
        _context = _from_environment()
    return _context


def correlate(correlation_id: str) -> None:
    """Put it on each log line from here on. Locally jobs run in a thread, so it is kept for each thread."""
    logger.thread_safe_append_keys(correlation_id=correlation_id)


def _from_environment() -> Context:
    names = {table: os.environ.get(f"TRACKRECORD_TABLE_{table.upper()}") for table in Table}
    store = CountingStore(dynamodb_client(), {table: name for table, name in names.items() if name})
    queue_url = os.environ.get("TRACKRECORD_QUEUE_URL")
    return Context(store, Settings.from_env(os.environ), SqsQueue(queue_url) if queue_url else None)


if on_lambda():
    current()  # Clients are made during Lambda's init phase, which has a full CPU.
