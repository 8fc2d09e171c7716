"""The dashboard's metrics. Each is a log line in CloudWatch's embedded format, so none costs a call."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from aws_lambda_powertools.metrics import MetricUnit, single_metric

from trackrecord.domain.errors import Unavailable
from trackrecord.storage.dynamodb import DynamoStore
from trackrecord.storage.port import Write, WriteConflict
from trackrecord.storage.reviews import is_new_review


def on_lambda() -> bool:
    return "AWS_LAMBDA_FUNCTION_NAME" in os.environ


def count(name: str, value: int = 1) -> None:
    if value:
        _record(name, MetricUnit.Count, value)


@contextmanager
def timed_job(job: str) -> Iterator[None]:
    start = time.perf_counter()
    try:
        yield
    finally:
        _record("JobDuration", MetricUnit.Seconds, time.perf_counter() - start, job=job)


class CountingStore(DynamoStore):
    """Counts at the commit, so that every way in is covered and a retry isn't counted twice."""

    def commit(self, writes: Sequence[Write]) -> None:
        try:
            super().commit(writes)
        except WriteConflict:
            count("CommitConflicts")
            raise
        except Unavailable as error:
            count("UnknownOutcomes", error.code == "outcome_unknown")
            raise
        count("Reviews", sum(map(is_new_review, writes)))


def _record(name: str, unit: MetricUnit, value: float, **dimensions: str) -> None:
    if on_lambda():
        with single_metric(name, unit, float(value), default_dimensions=dimensions):
            pass
