"""OpenTelemetry comes in: agents' spans as jobs, and evaluation events as their verdicts."""

from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as logs
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2 as traces

from trackrecord.domain.reviews.models import TransactionReport
from trackrecord.services.reviews.telemetry import receive
from trackrecord.web.otlp.conventions import Reading
from trackrecord.web.otlp.receiver import Receiver

api = Receiver()
handler = api.handle


@api.export("POST /v1/traces", traces.ExportTraceServiceRequest)
def export_traces(request: traces.ExportTraceServiceRequest) -> traces.ExportTraceServiceResponse:
    reading = Reading(api.caller.agent_id)
    reading.add_spans(request)
    for told, refusal in receive(api.service, api.caller, reading.told):
        # A span is accepted even if one of its events is not.
        reading.refuse(refusal.message, rejects=isinstance(told, TransactionReport))
    partial = traces.ExportTracePartialSuccess(
        rejected_spans=reading.rejected, error_message=reading.report()
    )
    return traces.ExportTraceServiceResponse(partial_success=partial if partial.error_message else None)


@api.export("POST /v1/logs", logs.ExportLogsServiceRequest)
def export_logs(request: logs.ExportLogsServiceRequest) -> logs.ExportLogsServiceResponse:
    reading = Reading(api.caller.agent_id)
    reading.add_logs(request)
    for _, refusal in receive(api.service, api.caller, reading.told):
        reading.refuse(refusal.message, rejects=True)
    partial = logs.ExportLogsPartialSuccess(
        rejected_log_records=reading.rejected, error_message=reading.report()
    )
    return logs.ExportLogsServiceResponse(partial_success=partial if partial.error_message else None)
