"""Jobs and verdicts as telemetry tells of them: out of order, and perhaps twice."""

import re
from datetime import datetime, timedelta

from trackrecord.domain.errors import Invalid
from trackrecord.domain.fields import Model
from trackrecord.domain.reviews.evaluations import GOOD_SCORE, EvaluationSubmission
from trackrecord.domain.reviews.models import FailureReason

WAIT_FOR_SPAN = timedelta(days=1)

# Against an exception's class name, a gRPC status or an HTTP status, in small letters and digits only.
_INFRASTRUCTURE = {
    FailureReason.TIMEOUT: "timeout|timedout|deadlineexceeded|^(408|504)$",
    FailureReason.OVERLOAD: (
        "overload|ratelimit|toomanyrequests|throttl|quota|resourceexhausted|unavailable"
        "|connect(ion)?(error|exception|refused|reset)|^(429|502|503|529)$"
    ),
    FailureReason.AUTH_ERROR: (
        "auth(entication|orization)?error|unauthori[sz]ed|unauthenticated|(permission|access)denied|forbidden"
        "|^(401|403)$"
    ),
    # A missing file or module is the agent's own fault.
    FailureReason.NOT_FOUND: "(^|model|agent|resource)notfound|^404$",
}
_LABELS = {
    **dict.fromkeys(("pass", "passed", "success", "correct"), True),
    **dict.fromkeys(("fail", "failed", "failure", "incorrect"), False),
}


def failure_of(error_type: str) -> FailureReason:
    name = re.sub("[^a-z0-9]", "", error_type.rpartition(".")[2].lower())
    matches = (reason for reason, pattern in _INFRASTRUCTURE.items() if re.search(pattern, name))
    return next(matches, FailureReason.BAD_EXECUTION)


def success_and_score(value: object, label: object) -> tuple[bool | None, float | None]:
    """A label beats a value that disagrees, since a low toxicity is a pass."""
    passed = _LABELS.get(str(label).strip().lower(), value if isinstance(value, bool) else None)
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1:
        return passed, value if passed in (None, value >= GOOD_SCORE) else None
    if passed is None:
        raise Invalid(
            "no_verdict",
            "An evaluation needs a gen_ai.evaluation.score.value from 0 to 1, or the "
            "gen_ai.evaluation.score.label pass or fail. No other scale is guessed.",
        )
    return passed, None


class TracedEvaluation(Model):
    transaction_id: str
    submission: EvaluationSubmission
    observed_at: datetime | None = None


class EarlyEvaluations(Model):
    """Those of one span that has not arrived. Their explanations move to the provider's log when it does."""

    expires_at: datetime
    evaluations: tuple[TracedEvaluation, ...] = ()

    def named(self, name: str) -> TracedEvaluation | None:
        return next((it for it in self.evaluations if it.submission.name == name), None)
