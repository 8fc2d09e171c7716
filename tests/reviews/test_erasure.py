import sqlite3
from contextlib import closing

import pytest

from tests.memory.test_forgetting import everything_stored
from tests.world import ok, refused
from trackrecord.services.rebuild.replay import LogReplay
from trackrecord.services.rebuild.run import rebuild

JOB = {"transaction_id": 'job "é"', "quality_details": "Ask zanzibar"}


def drift(world, repair=False):
    found = []
    rebuild(world.context, repair, found.append)
    return found


def discuss(world):
    ok(world.review(4, **JOB), 201)
    world.client("seller").reply(JOB["transaction_id"], "buyer", "zanzibar agreed")
    for score in (0.6, 0.7):
        world.client("buyer").evaluate(
            JOB["transaction_id"], "judge", "model", score=score, explanation="zanzibar"
        )


@pytest.mark.parametrize("then", ["nothing", "attested", "retracted", "voided", "moved"])
def test_erased_text_is_in_nothing_stored_and_the_figures_stay(sqlite_world, tmp_path, monkeypatch, then):
    monkeypatch.setattr("trackrecord.services.reviews.erasure._ENTRIES_PER_COMMIT", 2)
    world, name = sqlite_world, JOB["transaction_id"]
    discuss(world)
    ok(world.review(requester_agent="other", transaction_id=name, quality_details="kept"), 201)
    record = {"attested": {}, "voided": {"failure_reason": "timeout"}, "moved": {"provider_agent": "else"}}
    if then in record:
        ok(world.record(transaction_id=name, **record[then]), 201)
    elif then == "retracted":
        world.client("buyer").retract(name)
    world.run("aggregate")
    before = world.reliability()

    assert world.client("buyer").erase_text(name).erased
    assert "zanzibar" not in everything_stored(world)
    assert not any(b"zanzibar" in it.read_bytes() for it in tmp_path.glob("trackrecord.db*"))
    shown = [
        (it["rating"], it["quality_details"], it["details_erased"])
        for it in world.read("reviews")["feedbacks"]
    ]
    assert shown == [(5, "kept", False), (4, None, True)]
    assert (world.reliability(), drift(world)) == (before, [])
    assert not world.client("operator").erase_text(name, "buyer").erased
    assert len(world.audit("text_erased")) == 1


def test_a_repeated_review_brings_no_text_back(world):
    discuss(world)
    world.client("buyer").erase_text(JOB["transaction_id"])
    assert refused(world.review(4, **JOB), 409)["identical"]
    assert "zanzibar" not in everything_stored(world)


def test_a_repair_that_is_under_way_brings_no_text_back(sqlite_world, monkeypatch):
    world, catch_up = sqlite_world, LogReplay.catch_up
    discuss(world)

    def erase_after(replay):
        catch_up(replay)
        monkeypatch.undo()
        world.client("buyer").erase_text(JOB["transaction_id"])

    monkeypatch.setattr(LogReplay, "catch_up", erase_after)
    assert drift(world, repair=True) == []
    assert "zanzibar" not in everything_stored(world)


def test_an_objects_memories_are_found_and_erased_across_agents(sqlite_world, monkeypatch):
    monkeypatch.setattr("trackrecord.services.memory.objects.AGENTS_PER_PAGE", 2)
    monkeypatch.setattr("trackrecord.services.memory.objects.ERASED_PER_REQUEST", 2)
    world, operator = sqlite_world, sqlite_world.client("operator")
    for agent in map(world.client, ("a", "b/1", "c", "z")):
        made = [agent.remember("user/7", f"zanzibar {n}") for n in range(3)]
        agent.delete_memory(made[0].memory_id)
        agent.remember("user/8", "kept")
    assert len({it.memory_id for it in operator.object_memories("user/7")}) == 12
    assert operator.erase_object_memories("user/7") == len(world.audit("memory_erased")) == 12
    assert "zanzibar" not in everything_stored(world)
    assert len(list(operator.object_memories("user/8"))) == 4


@pytest.mark.parametrize("is_large", [False, True])
def test_the_file_is_rewritten_at_once_or_by_the_sweep(sqlite_world, monkeypatch, is_large):
    monkeypatch.setattr("trackrecord.storage.sqlite.VACUUM_AT_ONCE_BYTES", 0 if is_large else 10**9)
    world, store = sqlite_world, sqlite_world.context.store
    discuss(world)
    with closing(sqlite3.connect(store.path, isolation_level=None)) as db:  # A copy in unused space.
        db.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT * FROM items; DROP TABLE old"
        )
    world.client("buyer").erase_text(JOB["transaction_id"])
    assert (b"zanzibar" in store.path.read_bytes()) is is_large
    store.sweep_expired(0)
    assert b"zanzibar" not in store.path.read_bytes()
