"""Answering for each part of a request as its single route would."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from trackrecord.domain.errors import Refusal
from trackrecord.domain.reviews.batches import BatchResult, BatchResults
from trackrecord.services.authentication import count_more_writes
from trackrecord.web.api import Api
from trackrecord.web.body import check_object
from trackrecord.web.errors import error_body, invalid_request

M = TypeVar("M", bound=BaseModel)


def answer_each(
    api: Api,
    model: type[M],
    parts: Sequence[object],
    use_case: Callable[[list[M]], Sequence[BaseModel | Refusal]],
    statuses: Mapping[type, int],
) -> BatchResults:
    over_limit = count_more_writes(api.service, api.caller, len(parts) - 1)
    read = [_validated(model, part) for part in parts[: len(parts) - len(over_limit)]]
    replies = iter(use_case([it for it in read if isinstance(it, model)]))
    answers = [it if isinstance(it, Refusal) else next(replies) for it in read]
    return BatchResults(results=[_result(it, statuses) for it in (*answers, *over_limit)])


def _validated(model: type[M], part: object) -> M | Refusal:
    try:
        return model.model_validate(check_object(part))
    except Refusal as refusal:
        return refusal
    except ValidationError as error:
        return invalid_request([{**it, "loc": ("body", *it["loc"])} for it in error.errors()])


def _result(answer: BaseModel | Refusal, statuses: Mapping[type, int]) -> BatchResult:
    if isinstance(answer, Refusal):
        return BatchResult(status=answer.status, body=error_body(answer), retry_after=answer.retry_after)
    return BatchResult(status=statuses[type(answer)], body=answer.model_dump(mode="json"))
