import pytest

from tests.world import ok, refused
from trackrecord.client import ApiError
from trackrecord.domain.memory import lifecycle
from trackrecord.domain.memory.models import MemoryPromotion
from trackrecord.services.memory.memories import promote_memory
from trackrecord.storage.port import Table


def test_a_memory_starts_as_a_hypothesis_at_one_half(world):
    http = world.as_("assistant")
    made = ok(http.post("/api/memories", json={"object_id": "a/b#翻", "summary": "Likes tea"}), 201)
    assert made["memory_id"].startswith("mu_")
    assert (made["operational_claim"], made["scope"]) == ("Likes tea", None)
    assert (made["confidence"], made["status"]) == (0.5, "local_hypothesis")
    assert ok(http.get(f"/api/memories/{made['memory_id']}")) == made
    assert ok(http.post("/api/memories/recall", json={"object_id": "a/b#翻"}))["memories"] == [made]


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("", {"object_id": "o", "summary": "  "}),
        ("", {"object_id": "o", "summary": "x" * 2001}),
        ("", {"object_id": "o", "summary": "x", "confidence": 1.1}),
        ("/recall", {}),
        ("/feedback", {"conversation_id": "c"}),
        ("/feedback", {"conversation_id": "c", "type": "shrug"}),
        ("/mu_1/revise", {}),
        ("/mu_1/promote", {"status": "gospel"}),
    ],
)
def test_bad_input_is_refused_and_stores_nothing(sqlite_world, route, body):
    refused(sqlite_world.as_("assistant").post(f"/api/memories{route}", json=body), 400)
    assert list(sqlite_world.context.store.scan(Table.MEMORIES)) == []


@pytest.mark.parametrize("stranger", ["other", "hub"])
def test_another_agents_memory_looks_like_none(sqlite_world, agent, npm, stranger):
    http, path = sqlite_world.as_(stranger), f"/api/memories/{npm}"
    for response in (
        http.get(path),
        http.get(f"{path}/history"),
        http.delete(path),
        *(
            http.post(f"{path}/{action}", json={"confidence": 0})
            for action in ("promote", "revise", "restore")
        ),
        http.post("/api/memories/feedback", json={"conversation_id": "chat", "text": "no", "memory_id": npm}),
    ):
        refused(response, 404, "memory_not_found")
    refused(http.get("/api/memories", params={"agent_id": "assistant"}), 403)
    other = sqlite_world.client(stranger)
    assert (
        other.react("chat", "forget that").operation
        == other.react("chat", f"forget {npm}").operation
        == "none"
    )
    assert other.recall("project") == []
    assert agent.memory(npm).version == 1


def test_an_operator_may_list_and_erase_and_history_says_who(sqlite_world, agent, npm):
    operator = sqlite_world.client("operator")
    assert [it.memory_id for it in operator.memories(agent_id="assistant")] == [npm]
    assert operator.recall("project") == []
    operator.delete_memory(npm, "user_requested_removal")
    assert [it.actor for it in agent.memory_history(npm)] == ["assistant", operator.agent_id]


def test_recall_puts_the_best_match_first_and_then_the_most_confident(agent):
    for claim, confidence in (("Deploys on Fridays", 0.2), ("Deploys by tag", 0.6), ("喜欢喝咖啡", 0.9)):
        agent.remember("o", claim, confidence=confidence)
    assert [it.confidence for it in agent.recall("o")] == [0.9, 0.6, 0.2]
    assert [it.confidence for it in agent.recall("o", query="deploying on friday")] == [0.2, 0.6]
    assert [it.confidence for it in agent.recall("o", query="咖啡")] == [0.9]
    assert [it.confidence for it in agent.recall("o", limit=1)] == [0.9]


def test_direct_operations_change_only_what_is_sent(agent, npm):
    assert agent.promote_memory(npm, "CANONICAL").confidence == 0.5
    assert agent.revise_memory(npm, confidence=0).confidence == 0
    revised = agent.revise_memory(npm, "Uses pnpm", scope="web")
    assert (revised.operational_claim, revised.scope, revised.confidence) == ("Uses pnpm", "web", 0.7)
    assert agent.revise_memory(npm, scope="").scope is None


def test_a_deleted_memory_is_gone_until_it_is_restored(world):
    agent = world.client("assistant")
    id_ = agent.remember("o", "Likes tea").memory_id
    agent.remember("elsewhere", "Likes rain")
    assert agent.delete_memory(id_, "user_changed_workflow") == agent.delete_memory(id_)
    refused(world.as_("assistant").get(f"/api/memories/{id_}"), 404)
    assert agent.recall("o") == list(agent.memories("o")) == []
    assert [it.memory_id for it in agent.memories(deleted=True)] == [id_]
    world.wait(days=29)
    assert [agent.restore_memory(id_)] == agent.recall("o")
    assert [(it.operation, it.reason) for it in agent.memory_history(id_)] == [
        ("ingest", None),
        ("delete", "user_changed_workflow"),
        ("restore", None),
    ]
    assert not any(item.ttl for item in world.context.store.scan(Table.MEMORIES) if "tea" in item.data)


def test_after_thirty_days_a_deleted_memory_is_gone_even_before_the_sweep(sqlite_world, agent, npm):
    agent.delete_memory(npm)
    sqlite_world.wait(days=30)
    for call in (agent.restore_memory, agent.memory_history):
        with pytest.raises(ApiError, match="404"):
            call(npm)
    assert list(agent.memories(deleted=True)) == []
    sqlite_world.context.store.sweep_expired(sqlite_world.now.timestamp())
    assert list(sqlite_world.context.store.scan(Table.MEMORIES)) == []


def test_a_change_that_loses_a_race_is_made_again_on_top_of_the_winner(world, monkeypatch):
    agent, store = world.client("assistant"), world.context.store
    id_, caller, commit = agent.remember("o", "Likes tea").memory_id, agent.me(), store.commit

    def commit_after_a_rival(writes):
        monkeypatch.setattr(store, "commit", commit)
        promote_memory(world.context, caller, id_, MemoryPromotion())
        commit(writes)

    monkeypatch.setattr(store, "commit", commit_after_a_rival)
    promote_memory(world.context, caller, id_, MemoryPromotion())
    assert [it.confidence for it in agent.memory_history(id_)] == [0.5, 0.65, 0.8]


def test_a_retried_creation_makes_one_memory(agent):
    made = [agent.remember("o", "Likes tea", request_id="r") for _ in range(2)]
    assert made == agent.recall("o") * 2


def test_a_full_object_takes_more_once_one_is_deleted(agent, npm, monkeypatch):
    monkeypatch.setattr(lifecycle, "MAX_MEMORIES_PER_OBJECT", 1)
    with pytest.raises(ApiError, match="too_many_memories"):
        agent.remember("project", "One more")
    agent.delete_memory(npm)
    assert [agent.remember("project", "One more")] == agent.recall("project")
