"""What DynamoDB does and moto never does, put between the adapter and its client."""

from collections import Counter, defaultdict, deque

from botocore.exceptions import ChecksumError, ClientError, ReadTimeoutError

from tests.platform.policies import grants, permissions_for

COMMIT, GET, QUERY, SCAN, COUNT = "transact_write_items", "batch_get_item", "query", "scan", "update_item"
TIME_OUT_SECONDS = 4


class Stopwatch:
    """Stands in for the `time` module, so that waiting costs nothing and can be added up."""

    def __init__(self):
        self.seconds = 0.0

    def monotonic(self):
        return self.seconds

    def sleep(self, seconds):
        self.seconds += seconds


class FaultyDynamo:
    """A fault is called with this object, the real call and the request, in place of one call."""

    def __init__(self, client, stopwatch):
        self.stopwatch = stopwatch
        self.honours_tokens = True
        self.calls = Counter()
        self.function = None  # the one that is running, whose grants in the template are then enforced
        self._client = client
        self._planned = defaultdict(deque)
        self._always = {}
        self._applied = {}

    def next(self, operation, *faults):
        self._planned[operation].extend(faults)

    def always(self, operation, fault):
        self._always[operation] = fault

    def heal(self):
        assert not any(self._planned.values()), "a planned fault never happened"
        self._always.clear()

    def __getattr__(self, operation):
        real = self._commit if operation == COMMIT else getattr(self._client, operation)

        def call(**request):
            self.calls[operation] += 1
            self._authorise(operation, request)
            planned = self._planned[operation]
            fault = planned.popleft() if planned else self._always.get(operation, answered)
            return fault(self, real, request)

        return call

    def _authorise(self, operation, request):
        meta = self._client.meta
        model = meta.service_model.operation_model(meta.method_to_api_mapping[operation])
        if self.function and not set(permissions_for(model, request)) <= grants(self.function):
            raise _error("AccessDeniedException")

    def _commit(self, **request):
        token = request["ClientRequestToken"]
        if self.honours_tokens and token in self._applied:
            if self._applied[token] != request:
                raise _error("IdempotentParameterMismatchException")
            return {}
        reply = self._client.transact_write_items(**request)
        self._applied[token] = request
        return reply


def answered(_dynamo, real, request):
    return real(**request)


def _error(code, status=400, **fields):
    return ClientError(
        {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}, **fields}, ""
    )


def failing(code, status=400, **fields):
    def fault(*_):
        raise _error(code, status, **fields)

    return fault


def _cancelled(reason):
    return failing("TransactionCanceledException", CancellationReasons=[{"Code": "None"}, {"Code": reason}])


throttled = failing("ProvisionedThroughputExceededException")
item_throttled = _cancelled("ThrottlingError")
conflict = _cancelled("TransactionConflict")
in_progress = failing("TransactionInProgressException")


def request_lost(dynamo, _real, _request):
    dynamo.stopwatch.sleep(TIME_OUT_SECONDS)
    raise ReadTimeoutError(endpoint_url="dynamodb")


def reply_lost(dynamo, real, request):
    real(**request)
    request_lost(dynamo, real, request)


def reply_garbled(_dynamo, real, request):
    real(**request)
    raise ChecksumError(checksum_type="crc32", expected_checksum=1, actual_checksum=2)


def applied_but_500(_dynamo, real, request):
    real(**request)
    raise _error("InternalServerError", 500)


def slow(dynamo, real, request):
    dynamo.stopwatch.sleep(TIME_OUT_SECONDS - 0.1)
    return real(**request)


def after(other_writer, fault=answered):
    """Another writer's whole request comes first."""

    def delayed(dynamo, real, request):
        other_writer()
        return fault(dynamo, real, request)

    return delayed


def nothing_processed(_dynamo, _real, request):
    return {"Responses": {}, "UnprocessedKeys": request["RequestItems"]}


def one_key_processed(_dynamo, real, request):
    (table, wanted), *others = request["RequestItems"].items()
    assert wanted["ConsistentRead"]
    first, *rest = wanted["Keys"]
    reply = real(RequestItems={table: wanted | {"Keys": [first]}})
    return reply | {"UnprocessedKeys": dict(others) | ({table: {"Keys": rest}} if rest else {})}


def empty_pages(_dynamo, real, request):
    """Every real page holds one item, and comes after an empty one with a continuation key."""
    request = dict(request)
    start = request.pop("ExclusiveStartKey", {})
    if "past the empty page" not in start:
        return {"Items": [], "LastEvaluatedKey": {"past the empty page": start}}
    if start["past the empty page"]:
        request["ExclusiveStartKey"] = start["past the empty page"]
    return real(**request | {"Limit": 1})
