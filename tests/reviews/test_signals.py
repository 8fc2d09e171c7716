import pytest

from tests.world import ok, refused

RULES = [
    ("failure_pattern", {"rating": 2, "cost_value_ratio": "fair"}, 3, 30),
    ("failure_pattern", {"rating": 3, "result_quality": "failed"}, 3, 30),
    ("lower_price", {"rating": 4, "cost_value_ratio": "overpriced"}, 3, 7),
    ("high_performer", {"rating": 5}, 5, 90),
]


def kinds(world):
    return [signal["kind"] for signal in world.read("heartbeat")["signals"]]


def send(world, times, **fields):
    for _ in range(times):
        ok(world.review(**{"by": "hub", **fields}), 201)


def record(world, times, **fields):
    for _ in range(times):
        ok(world.record(**fields), 201)


@pytest.mark.parametrize(("kind", "review", "minimum", "days"), RULES)
def test_a_signal_needs_its_minimum_within_its_window(world, kind, review, minimum, days):
    send(world, minimum - 1, **review)
    send(world, 1, **review, timestamp=world.ago(days=days, minutes=1))
    send(world, 1, **review, skill_id="other")
    assert kinds(world) == []
    send(world, 1, **review, timestamp=world.ago(days=days, minutes=-1))
    [signal] = world.read("heartbeat")["signals"]
    assert (signal["kind"], signal["skill_id"], signal["evidence"]["count"]) == (kind, "tts", minimum)
    world.wait(minutes=2)
    assert kinds(world) == []


def test_a_higher_price_is_advised_only_for_a_skill_without_a_warning(sqlite_world):
    send(sqlite_world, 5, rating=5)
    send(sqlite_world, 5, rating=5, skill_id="other")
    send(sqlite_world, 3, rating=1)
    signals = sqlite_world.read("heartbeat")["signals"]
    advice = {it["skill_id"]: it["suggested_action"] for it in signals if it["kind"] == "high_performer"}
    assert advice["other"].endswith("You may raise its price.")
    assert advice["tts"].endswith("once its other signals are dealt with.")


def test_five_stars_without_reuse_are_no_high_performance(world):
    send(world, 5, would_reuse="maybe")
    assert kinds(world) == []


def test_self_reported_reviews_count_once_a_requester_and_cannot_crowd_out_others(sqlite_world):
    send(sqlite_world, 1, rating=1, by="a", requester_agent="a")
    send(sqlite_world, 30, rating=1, by="buyer")
    assert kinds(sqlite_world) == []
    send(sqlite_world, 1, rating=1, by="c", requester_agent="c")
    assert kinds(sqlite_world) == ["failure_pattern", "lower_price"]


def test_a_retraction_takes_its_data_point_away(world):
    send(world, 2, rating=1)
    send(world, 1, rating=1, transaction_id="t")
    ok(world.as_("buyer").delete("/api/transactions/t/feedback"))
    assert kinds(world) == []


def test_timeouts_are_chronic_only_over_a_quarter_of_transactions(world):
    record(world, 2, failure_reason="timeout")
    assert kinds(world) == []
    record(world, 1, failure_reason="timeout")
    record(world, 8)
    assert kinds(world) == ["chronic_timeout"]
    record(world, 1)
    assert kinds(world) == []


def test_many_timeouts_keep_their_true_share(sqlite_world):
    record(sqlite_world, 40, failure_reason="timeout")
    record(sqlite_world, 60)
    assert sqlite_world.read("heartbeat")["signals"][0]["evidence"]["share_of_transactions"] == 0.4


def test_one_requesters_self_reported_timeouts_are_one_data_point(world):
    record(world, 5, by="buyer", failure_reason="timeout")
    assert kinds(world) == []


def test_an_adjustment_quiets_its_signal_until_fresh_evidence_meets_the_rule(world):
    for requester in "abc":
        send(world, 1, rating=1, by=requester, requester_agent=requester, transaction_id="t")
    adjustment = {"skill_id": "tts", "description": "Cut the price by 8%.", "signal": "lower_price"}
    for _retry in range(2):
        ok(world.as_("seller").post("/api/agents/seller/adjustments", json=adjustment), 201)
    assert world.read("adjustments")["count"] == 1
    record(world, 1, requester_agent="a", transaction_id="t")  # attesting old evidence doesn't make it fresh
    send(world, 2, rating=1)
    assert kinds(world) == ["failure_pattern"]
    send(world, 1, rating=1)
    assert kinds(world) == ["failure_pattern", "lower_price"]


def adjust(world, **fields):
    body = {"skill_id": "tts", "description": "Restarted it.", **fields}
    return world.as_("seller").post("/api/agents/seller/adjustments", json=body)


def test_the_same_adjustment_a_week_later_is_no_retry(world):
    ok(adjust(world), 201)
    world.wait(days=7)
    ok(adjust(world), 201)
    assert world.read("adjustments")["count"] == 2


def test_a_retried_adjustment_with_a_request_id_does_not_quiet_what_came_between(world):
    first = ok(adjust(world, signal="failure_pattern", request_id="r1"), 201)
    send(world, 3, rating=1, cost_value_ratio="fair")
    assert ok(adjust(world, signal="failure_pattern", request_id="r1"), 201) == first
    refused(adjust(world, description="Something else.", request_id="r1"), 409, "request_id_reused")
    assert (world.read("adjustments")["count"], kinds(world)) == (1, ["failure_pattern"])


def test_praise_is_left_out_only_for_the_skill_that_mostly_does_not_run(sqlite_world):
    def praised():
        return {it["skill_id"] for it in sqlite_world.read("heartbeat")["signals"]}

    for skill in ("tts", "ocr"):
        send(sqlite_world, 5, skill_id=skill)
    for overloads, skills in ((5, {"tts", "ocr"}), (1, {"ocr"}), (10, {"ocr"})):
        record(sqlite_world, overloads, skill_id="tts", failure_reason="overload")
        assert praised() == skills
