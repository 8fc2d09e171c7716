"""From spans and log records to jobs and verdicts, by the GenAI conventions. Nothing else is taken."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, TypeVar

from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import LogRecord
from opentelemetry.proto.trace.v1.trace_pb2 import Span, Status
from pydantic import ValidationError

from trackrecord.domain.errors import Invalid, TooLarge
from trackrecord.domain.reviews.evaluations import MAX_EXPLANATION_LENGTH, EvaluationSubmission, Source
from trackrecord.domain.reviews.models import FailureReason, TransactionReport
from trackrecord.domain.reviews.traced import TracedEvaluation, failure_of, success_and_score
from trackrecord.domain.times import EPOCH, TICK
from trackrecord.services.reviews.telemetry import Traced

T = TypeVar("T")

MAX_RECORDS = 10_000  # spans, their events, log records, and the resources and scopes that group them
INVOKE_AGENT, EVALUATION = "invoke_agent", "gen_ai.evaluation.result"

# Where each field is looked for, in order. `model_name` is Pydantic AI's.
_SOURCES = {
    "provider_agent": ("gen_ai.agent.name", "gen_ai.agent.id"),
    "provider_version": (
        "gen_ai.agent.version",
        "gen_ai.request.model",
        "gen_ai.response.model",
        "model_name",
    ),
    "skill_id": ("trackrecord.domain", "service.name"),
    "domain": ("trackrecord.domain", "service.name"),
    "name": ("gen_ai.evaluation.name",),
    "source": ("trackrecord.source",),
    "explanation": ("gen_ai.evaluation.explanation",),
}
_PROBLEMS_REPORTED = 10
_SCALARS = ("string_value", "bool_value", "int_value", "double_value")


class Reading:
    """What one export tells, and what was wrong with the rest."""

    def __init__(self, requester: str) -> None:
        self._requester, self._records = requester, 0
        self.told: list[Traced] = []
        self.rejected = 0  # whole spans or log records
        self._problems = Counter[str]()

    def add_spans(self, request: ExportTraceServiceRequest) -> None:
        for group in self._counted(request.resource_spans):
            resource = _attributes(group.resource.attributes)
            shared = {name: resource[name] for name in _SOURCES["domain"] if name in resource}
            for scope in self._counted(group.scope_spans):
                for span in self._counted(scope.spans):
                    with self._refusing(rejects=True):
                        self._add_span(span, shared | _attributes(span.attributes))

    def add_logs(self, request: ExportLogsServiceRequest) -> None:
        groups = self._counted(request.resource_logs)
        for scope in (scope for group in groups for scope in self._counted(group.scope_logs)):
            for record in self._counted(scope.log_records):
                said = _attributes(record.attributes)
                # Older SDKs name an event in an attribute.
                if (record.event_name or said.get("event.name")) == EVALUATION:
                    with self._refusing(rejects=True):
                        at = record.time_unix_nano or record.observed_time_unix_nano
                        self._add_evaluation(_job_id(record), said, at)

    def refuse(self, problem: str, rejects: bool) -> None:
        self._problems[problem] += 1
        self.rejected += rejects

    def report(self) -> str:
        commonest = self._problems.most_common(_PROBLEMS_REPORTED)
        return "\n".join(text if times == 1 else f"{text} ({times} times)" for text, times in commonest)

    def _add_span(self, span: Span, said: Mapping[str, Any]) -> None:
        verdicts = [event for event in self._counted(span.events) if event.name == EVALUATION]
        if said.get("gen_ai.operation.name", span.name.partition(" ")[0]) != INVOKE_AGENT:
            if verdicts:
                self._problems[f"An evaluation was dropped, since its span is no {INVOKE_AGENT} span."] += 1
            return
        fields = _fields(said, "provider_agent", "provider_version", "skill_id", "domain")
        if fields.get("provider_agent") == self._requester:
            return
        start, end = span.start_time_unix_nano, span.end_time_unix_nano
        if not end:
            raise Invalid("invalid_span", f"An {INVOKE_AGENT} span needs its end time.")
        job = TransactionReport(
            **fields,
            transaction_id=_job_id(span),
            requester_agent=self._requester,
            completed_at=_time(end),
            latency_ms=round((end - start) / 1e6) if 0 < start <= end else None,
            trace_id=span.trace_id.hex(),
            failure_reason=_failure(span, said),
        )
        self.told.append(job)
        for event in verdicts:
            with self._refusing(rejects=False):
                self._add_evaluation(job.transaction_id, _attributes(event.attributes), event.time_unix_nano)

    def _add_evaluation(self, job_id: str, said: Mapping[str, Any], nanoseconds: int) -> None:
        success, score = success_and_score(
            said.get("gen_ai.evaluation.score.value"), said.get("gen_ai.evaluation.score.label")
        )
        fields = {"source": Source.MODEL} | _fields(said, "name", "source", "explanation")
        text = fields.pop("explanation", "")
        submission = EvaluationSubmission(
            **fields, success=success, score=score, explanation=text[:MAX_EXPLANATION_LENGTH] or None
        )
        if len(text) > MAX_EXPLANATION_LENGTH:
            self._problems[f"An explanation was cut to {MAX_EXPLANATION_LENGTH:,} characters."] += 1
        at = _time(nanoseconds) if nanoseconds else None
        self.told.append(TracedEvaluation(transaction_id=job_id, submission=submission, observed_at=at))

    def _counted(self, records: Sequence[T]) -> Sequence[T]:
        self._records += len(records)
        if self._records > MAX_RECORDS:
            why = (
                f"An export has at most {MAX_RECORDS:,} spans, events and log records. Send smaller batches."
            )
            raise TooLarge("too_many_records", why)
        return records

    @contextmanager
    def _refusing(self, rejects: bool) -> Iterator[None]:
        try:
            yield
        except Invalid as refusal:
            self.refuse(refusal.message, rejects)
        except ValidationError as error:
            first = error.errors()[0]
            field = str(first["loc"][0])
            where = " or ".join(_SOURCES.get(field, [field]))
            self.refuse(f"{where}: {first['msg'].removeprefix('Value error, ')}.", rejects)


def _attributes(pairs: Iterable[KeyValue]) -> dict[str, Any]:
    kinds = ((pair, pair.value.WhichOneof("value")) for pair in pairs)
    return {pair.key: getattr(pair.value, kind) for pair, kind in kinds if kind in _SCALARS}


def _fields(said: Mapping[str, Any], *names: str) -> dict[str, Any]:
    found = {name: [said[it] for it in _SOURCES[name] if said.get(it, "") != ""] for name in names}
    return {name: str(values[0]) for name, values in found.items() if values}


def _job_id(record: Span | LogRecord) -> str:
    trace, span = record.trace_id, record.span_id
    if (len(trace), len(span)) != (16, 8) or not (any(trace) and any(span)):
        raise Invalid("invalid_span", f"A record needs the trace id and span id of an {INVOKE_AGENT} span.")
    return f"{trace.hex()}-{span.hex()}"


def _time(nanoseconds: int) -> datetime:
    return EPOCH + nanoseconds // 1000 * TICK


def _failure(span: Span, said: Mapping[str, Any]) -> FailureReason | None:
    error_type, code = said.get("error.type"), span.status.code
    if code == Status.STATUS_CODE_OK or (code != Status.STATUS_CODE_ERROR and not error_type):
        return None
    raised = [
        _attributes(it.attributes).get("exception.type") for it in span.events if it.name == "exception"
    ]
    return failure_of(str(error_type or (raised[-1] if raised else "")))
