"""Self-reported jobs can't push a real one out of its provider's heartbeat."""

from tests.caps.checks import assert_no_drift
from tests.world import ok
from trackrecord.storage import reviews


def shown(world):
    return [it["transaction_id"] for it in world.read("heartbeat")["pending"]]


def test_attested_and_trusted_jobs_come_before_backdated_self_reports(world):
    world.as_("boss", trusted=True)
    for number in range(100):
        made_up = {"transaction_id": f"old-{number}", "completed_at": world.ago(days=29)}
        ok(world.record("mallory", requester_agent="mallory", **made_up), 201)
    ok(world.record(transaction_id="attested"), 201)
    ok(world.record("boss", requester_agent="boss", transaction_id="trusted"), 201)
    assert shown(world)[:2] == ["attested", "trusted"]
    assert len(list(world.client("seller").pending())) == 102

    ok(world.record(requester_agent="mallory", transaction_id="old-7"), 201)
    ok(world.review(requester_agent="mallory", transaction_id="old-8"), 201)
    assert shown(world)[:3] == ["attested", "trusted", "old-7"]
    assert len(list(world.client("seller").pending())) == 101
    assert_no_drift(world)

    world.wait(days=2)
    world.run("aggregate")
    assert len(list(world.context.work().each(reviews.pending_of("seller")))) == 3
