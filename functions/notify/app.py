"""Announces new proposals from the outbox."""

from typing import Any

from aws_lambda_powertools.utilities.typing import LambdaContext

from trackrecord.services.proposals.notifications import drain_outbox
from trackrecord.web import runtime
from trackrecord.web.channels import configured_senders
from trackrecord.web.jobs import scheduled_time


def handler(event: dict[str, Any], _lambda_context: LambdaContext) -> dict[str, int]:
    context = runtime.current()
    drained = drain_outbox(context, configured_senders(context), scheduled_time(event))
    for channel, cause in drained.causes.items():
        runtime.logger.warning("A notification failed and will be retried", channel=channel, cause=cause)
    return drained.counts
