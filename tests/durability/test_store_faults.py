"""Each acknowledged write counts exactly once, whatever DynamoDB does."""

import pytest

from tests.durability import faults
from tests.durability.faults import COMMIT, COUNT, GET, QUERY, SCAN
from tests.durability.findings import findings, items
from tests.office import Office
from tests.world import ok, refused
from trackrecord.domain.errors import Unavailable
from trackrecord.services.reviews.transactions import record_probe
from trackrecord.storage import reviews
from trackrecord_cli.local.template import load_template

API_GATEWAY_SECONDS = 30


def probe(world, available=True):
    return world.as_("hub").post("/api/providers/seller/availability", json={"available": available})


def probes(world):
    tally = world.rival.work().get(reviews.provider_state("seller")).overall
    return tally.up, tally.down


def unavailable(response, error):
    assert int(response.headers["Retry-After"]) >= 1
    return refused(response, 503, error)["message"]


def review_write(world):
    return lambda: world.review(by="hub"), lambda: world.reliability()["feedback_count"]


def probe_write(world):
    return lambda: probe(world), lambda: probes(world)[0]


def adjustment_write(world):
    body = {"skill_id": "tts", "description": "Slower."}
    return (
        lambda: world.as_("operator").post("/api/agents/seller/adjustments", json=body),
        lambda: world.read("adjustments")["count"],
    )


def key_write(world):
    return (
        lambda: world.as_("operator").post("/api/agents/hub/keys", json={}),
        lambda: world.read("keys", "hub")["count"] - 1,
    )


def retraction_write(world):
    ok(world.review(transaction_id="job"), 201)
    return (
        lambda: world.as_("buyer").delete("/api/transactions/job/feedback"),
        lambda: len(world.audit("feedback_retracted")),
    )


def promotion_write(world):
    operator = world.as_("operator")
    memory = ok(operator.post("/api/memories", json={"object_id": "o", "summary": "Likes tea."}), 201)
    route = f"/api/memories/{memory['memory_id']}"
    return (
        lambda: operator.post(f"{route}/promote", json={}),
        lambda: ok(operator.get(f"{route}/history"))["count"] - 1,
    )


def decision_write(world):
    office = Office(world)
    office.raise_()
    [proposal] = office.open()
    return lambda: office.decide(proposal, "accept"), lambda: len(world.audit("proposal_decided"))


WRITES = [
    review_write,
    probe_write,
    adjustment_write,
    key_write,
    retraction_write,
    promotion_write,
    decision_write,
]


@pytest.mark.parametrize("honours_tokens", [True, False], ids=["token", "no token"])
@pytest.mark.parametrize("write", WRITES)
def test_a_commit_whose_reply_is_lost_is_acknowledged_and_counts_once(faulty, write, honours_tokens):
    send, count = write(faulty)
    faulty.dynamo.honours_tokens = honours_tokens
    faulty.dynamo.next(COMMIT, faults.reply_lost, faults.conflict)
    response = send()
    assert response.is_success, response.text
    assert count() == 1


@pytest.mark.parametrize(
    "plan",
    [
        [faults.throttled, faults.item_throttled, faults.failing("ThrottlingException")],
        [faults.conflict] * 3,
        [faults.request_lost],
        [faults.reply_lost, faults.reply_lost],
        [faults.reply_garbled],
        [faults.applied_but_500, faults.throttled],
    ],
    ids=["throttling", "conflicts", "lost request", "lost replies", "bad checksum", "500"],
)
def test_a_passing_fault_goes_unnoticed(faulty, plan):
    faulty.dynamo.next(COMMIT, *plan)
    ok(probe(faulty), 201)
    assert probes(faulty) == (1, 0)


@pytest.mark.parametrize("honours_tokens", [True, False], ids=["token", "no token"])
@pytest.mark.parametrize("loss", [faults.reply_lost, faults.request_lost])
def test_a_loss_followed_by_another_writers_commit_counts_both_once(faulty, loss, honours_tokens):
    faulty.dynamo.honours_tokens = honours_tokens
    faulty.dynamo.next(COMMIT, loss, faults.after(lambda: record_probe(faulty.rival, "seller", False)))
    ok(probe(faulty), 201)
    assert probes(faulty) == (1, 1)
    assert findings(faulty.context) == []


def test_a_commit_that_lands_after_its_repeat_met_a_conflict_counts_once(faulty):
    on_its_way = []

    def delayed(dynamo, real, request):
        on_its_way.append(lambda: real(**request))
        faults.request_lost(dynamo, real, request)

    faulty.dynamo.next(COMMIT, delayed, faults.conflict, faults.after(lambda: on_its_way[0]()))
    ok(probe(faulty), 201)
    assert probes(faulty) == (1, 0)


def test_a_stalled_commit_is_repeated_for_the_five_seconds_that_dynamodb_needs(faulty):
    def stalled(dynamo, real, request):
        return (faults.in_progress if dynamo.stopwatch.seconds < 5 else faults.answered)(
            dynamo, real, request
        )

    faulty.dynamo.always(COMMIT, stalled)
    ok(probe(faulty), 201)
    assert probes(faulty) == (1, 0)


def test_a_commit_that_left_no_trace_either_way_is_not_run_again(faulty):
    ok(probe(faulty), 201)
    ref, runs = reviews.provider_state("seller"), []

    def add_one(work):
        runs.append(1)
        standing = work.get(ref)
        work.put(ref, standing.but(overall=standing.overall.after_probe(True)))

    faulty.dynamo.honours_tokens = False
    faulty.dynamo.next(COMMIT, faults.reply_lost, faults.after(lambda: faulty.rival.transact(add_one)))
    with pytest.raises(Unavailable, match="may or may not be stored"):
        faulty.context.transact(add_one)
    assert (len(runs), probes(faulty)) == (2, (3, 0))


@pytest.mark.parametrize(
    ("operation", "fault", "error"),
    [
        (COMMIT, faults.throttled, "store_unavailable"),
        (COMMIT, faults.conflict, "too_much_contention"),
        (GET, faults.throttled, "store_unavailable"),
        (GET, faults.nothing_processed, "store_unavailable"),
        (COUNT, faults.throttled, "store_unavailable"),
    ],
)
def test_when_retries_run_out_the_answer_is_503_and_nothing_is_stored(faulty, operation, fault, error):
    faulty.as_("buyer")
    before = items(faulty.rival.store)
    faulty.dynamo.always(operation, fault)
    unavailable(faulty.review(transaction_id="t"), error)
    assert items(faulty.rival.store) == before
    faulty.dynamo.heal()
    ok(faulty.review(transaction_id="t"), 201)


@pytest.mark.parametrize("then", [faults.request_lost, faults.throttled, faults.conflict])
def test_a_write_in_doubt_says_so_and_can_be_sent_again(faulty, then):
    faulty.dynamo.next(COMMIT, faults.reply_lost)
    faulty.dynamo.always(COMMIT, then)
    assert "may or may not" in unavailable(faulty.review(by="hub", transaction_id="t"), "outcome_unknown")
    faulty.dynamo.heal()
    assert refused(faulty.review(by="hub", transaction_id="t"), 409)["identical"] is True
    assert faulty.reliability()["feedback_count"] == 1


def test_a_probe_in_doubt_that_is_sent_again_with_its_request_id_counts_once(faulty):
    faulty.dynamo.next(COMMIT, faults.reply_lost)
    faulty.dynamo.always(COMMIT, faults.request_lost)
    with pytest.raises(Unavailable):
        record_probe(faulty.context, "seller", True, "hub", "r1")
    faulty.dynamo.heal()
    record_probe(faulty.context, "seller", True, "hub", "r1")
    record_probe(faulty.context, "seller", False, "another-hub", "r1")
    assert probes(faulty) == (1, 1)


def test_the_client_repeats_a_probe_in_doubt_without_doubling_it(faulty):
    faulty.dynamo.next(COMMIT, faults.reply_lost, *[faults.request_lost] * 3)
    faulty.client("hub").record_probe("seller", True)
    assert probes(faulty) == (1, 0)


def test_a_write_stays_in_doubt_if_it_cannot_be_looked_for(faulty):
    faulty.dynamo.honours_tokens = False
    faulty.dynamo.next(
        COMMIT, faults.reply_lost, faults.after(lambda: faulty.dynamo.always(GET, faults.throttled))
    )
    unavailable(probe(faulty), "outcome_unknown")


def test_unprocessed_keys_are_fetched_again_and_never_taken_for_absent(faulty):
    ok(faulty.record(transaction_id="t"), 201)
    faulty.dynamo.next(GET, faults.nothing_processed, faults.throttled)
    faulty.dynamo.always(GET, faults.one_key_processed)
    ok(faulty.review(transaction_id="t"), 201)
    refused(faulty.review(transaction_id="t"), 409)
    assert faulty.reliability()["attested"]["feedback_count"] == faulty.reliability()["total_hires"] == 1


def test_an_empty_page_with_a_continuation_key_ends_no_list(faulty):
    sent = [ok(faulty.review(by="hub"), 201)["feedback_id"] for _ in range(3)]
    faulty.dynamo.next(QUERY, faults.throttled)
    faulty.dynamo.always(QUERY, faults.empty_pages)
    faulty.dynamo.always(SCAN, faults.empty_pages)
    polled, page = [], {"has_more": True, "next_cursor": ""}
    while page["has_more"]:
        page = faulty.read("heartbeat", cursor=page["next_cursor"])
        polled += [review["feedback_id"] for review in page["feedbacks"]]
    assert polled == sent
    faulty.wait(days=7)
    faulty.run("weekly_summary")
    assert faulty.read("summaries")["summaries"][0]["skills"][0]["total_reviews"] == 3
    assert findings(faulty.context) == []


@pytest.mark.parametrize("operation", [GET, COUNT, COMMIT])
def test_an_outage_is_answered_before_the_function_is_stopped(faulty, operation):
    faulty.as_("buyer")
    faulty.dynamo.always(operation, faults.request_lost)
    refused(faulty.review(), 503)
    assert (
        faulty.stopwatch.seconds < load_template().functions["submit"].timeout_seconds < API_GATEWAY_SECONDS
    )


@pytest.mark.parametrize("commit", [faults.request_lost, faults.conflict])
def test_slow_calls_and_their_retries_share_one_time_limit(faulty, commit):
    limit = load_template().functions["submit"].timeout_seconds
    faulty.as_("buyer")
    faulty.dynamo.always(GET, faults.slow)
    faulty.dynamo.always(COUNT, faults.slow)
    faulty.dynamo.always(COMMIT, commit)
    refused(faulty.review(), 503)
    assert limit / 2 < faulty.stopwatch.seconds < limit
