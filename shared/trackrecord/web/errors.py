"""The one error shape."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import Field

from trackrecord.domain.errors import Invalid, Issue, Refusal, Unauthenticated, Unavailable
from trackrecord.domain.fields import Model

_MAX_ISSUES = 20
_DEFAULT_RETRY_SECONDS = 60


class FieldIssue(Model):
    field: str
    message: str


class ErrorReply(Model):
    """Some errors add fields, such as the first `feedback_id` of a repeated review."""

    error: str
    message: str
    issues: list[FieldIssue]
    correlation_id: str = Field(default="", description="Finds this request in the logs.")


def error_body(refusal: Refusal) -> dict[str, Any]:
    return {
        "error": refusal.code,
        "message": refusal.message,
        "issues": [issue._asdict() for issue in refusal.issues],
        **refusal.details,
    }


def error_response(refusal: Refusal, correlation_id: str) -> dict[str, Any]:
    headers = {"Content-Type": "application/json"}
    if refusal.retry_after or isinstance(refusal, Unavailable):
        headers["Retry-After"] = str(refusal.retry_after or _DEFAULT_RETRY_SECONDS)
    if isinstance(refusal, Unauthenticated):
        headers["WWW-Authenticate"] = "Bearer"
    return {
        "statusCode": refusal.status,
        "headers": headers,
        "body": json.dumps(error_body(refusal) | {"correlation_id": correlation_id}),
        "isBase64Encoded": False,
    }


def invalid_request(errors: Sequence[Mapping[str, Any]]) -> Invalid:
    """From pydantic's errors, whose location starts with `body`, `query` or `path`."""
    issues = [
        Issue(
            ".".join(str(part) for part in error["loc"][1:]) or str(error["loc"][0]),
            error["msg"].removeprefix("Value error, "),
        )
        for error in errors[:_MAX_ISSUES]
    ]
    return Invalid("invalid_request", "; ".join(f"{field}: {why}" for field, why in issues), issues=issues)
