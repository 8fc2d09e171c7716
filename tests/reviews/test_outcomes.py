"""Reviews that give success or a score in place of a rating."""

import pytest

from tests.world import ok, refused


def received(world):
    return world.client("seller").poll().feedbacks


@pytest.mark.parametrize(
    ("outcome", "rating"),
    [({"success": True}, 5), ({"success": False}, 1), ({"score": 0, "success": False}, 1)]
    + [({"score": score}, stars) for score, stars in ((0.2, 2), (0.49, 2), (0.5, 3), (0.7, 4), (1, 5))],
)
def test_an_outcome_gets_a_rating_that_agrees_on_whether_the_job_was_good(sqlite_world, outcome, rating):
    ok(sqlite_world.review(None, **outcome), 201)
    (review,) = received(sqlite_world)
    assert (review.rating, review.success, review.score) == (rating, *map(outcome.get, ("success", "score")))


@pytest.mark.parametrize("beside", [{"success": False}, {"score": 87}, {"success": "yes", "score": "high"}])
def test_beside_a_rating_they_are_ignored_whatever_they_hold(sqlite_world, beside):
    ok(sqlite_world.review(4, **beside), 201)
    assert [(it.rating, it.success, it.score) for it in received(sqlite_world)] == [(4, None, None)]


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({}, "rating"),
        ({"score": 1.5}, "score"),
        ({"success": "yes"}, "success"),
        ({"success": True, "score": 0.1}, "success"),
        ({"success": True, "failure_reason": "bad_execution"}, "success"),
        ({"success": True, "cost_usd": -1}, "cost_usd"),
    ],
)
def test_a_missing_or_impossible_outcome_is_refused_by_name(sqlite_world, fields, field):
    assert refused(sqlite_world.review(None, **fields), 400)["issues"][0]["field"] == field


def test_a_retry_is_identical_and_another_score_is_not(sqlite_world):
    ok(sqlite_world.review(None, transaction_id="job", score=0.8), 201)
    for score, identical in ((0.8, True), (0.81, False)):
        assert (
            refused(sqlite_world.review(None, transaction_id="job", score=score), 409)["identical"]
            is identical
        )


@pytest.mark.parametrize(("success", "signals"), [(False, ["failure_pattern"]), (True, [])])
def test_an_outcome_says_nothing_of_price(sqlite_world, success, signals):
    for _ in range(6):
        ok(sqlite_world.review(None, by="hub", success=success), 201)
    assert [it["kind"] for it in sqlite_world.read("heartbeat")["signals"]] == signals


def test_version_cost_and_trace_reach_the_parties_and_only_the_version_outsiders(world):
    facts = {"provider_version": 2, "cost_usd": 0, "trace_id": "abc"}
    recorded = ok(world.record(transaction_id="job", **facts), 201)
    ok(world.review(None, transaction_id="job", success=True), 201)
    (own,), (public,) = (
        ok(world.as_(it).get("/api/feedback/tts"))["feedbacks"] for it in ("seller", "other")
    )
    assert [[it[name] for name in facts] for it in (recorded, own, public)] == [
        ["2", 0, "abc"],
        ["2", 0, "abc"],
        ["2", None, None],
    ]
