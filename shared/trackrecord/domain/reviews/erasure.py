"""A job's free text: a review's details, its reply and the explanations of evaluations."""

from typing import Any, TypeVar, cast

from trackrecord.domain.reviews.evidence import (
    EvaluationEntry,
    FeedbackEntry,
    ReviewEntry,
    TransactionEntry,
    WithdrawalEntry,
)
from trackrecord.domain.reviews.models import Transaction

T = TypeVar("T")


def without_text(value: T) -> T:
    """A transaction, or an entry with each copy of one that it holds. Anything else comes back as it is."""
    blank: Any = value
    match value:
        case Transaction(review=review) if review and review.quality_details:
            blank = value.but(review=review.but(quality_details=None, details_erased=True))
        case FeedbackEntry():
            blank = FeedbackEntry(without_text(value.root))
        case ReviewEntry():
            blank = value.but(attested_as=without_text(value.attested_as), reply=None)
        case TransactionEntry():
            blank = value.but(replaces=without_text(value.replaces))
        case EvaluationEntry() if value.explanation:
            blank = value.but(explanation=None, explanation_erased=True)
    if isinstance(blank, ReviewEntry | TransactionEntry | EvaluationEntry | WithdrawalEntry):
        blank = blank.but(transaction=without_text(blank.transaction))
    return cast(T, blank)
