import pytest

from tests.world import ok
from trackrecord.client import ApiError


def standing(result):
    return result.memory.status, result.memory.confidence


def test_agreement_climbs_to_canonical_and_stops_at_one(agent, npm):
    assert [standing(agent.react("chat", "yes")) for _ in range(4)] == [
        ("provisional_consensus", 0.65),
        ("canonical", 0.8),
        ("canonical", 0.95),
        ("canonical", 1),
    ]


def test_reinforcing_makes_canonical_at_once(agent, npm):
    assert [standing(agent.react("chat", "remember that")) for _ in range(2)] == [
        ("canonical", 0.95),
        ("canonical", 1),
    ]


def test_a_canonical_memory_is_contested_before_it_is_deleted(agent, npm):
    agent.promote_memory(npm, "canonical")
    assert agent.react("chat", "no").operation == "contest"
    assert agent.memory(npm).status == "contested"
    assert agent.react("chat", "no").memory.deletion_reason == "user_disagreement"


def test_a_correction_and_a_condition_each_keep_the_other(agent, npm):
    agent.react("chat", "true for web, not for mobile")
    memory = agent.react("chat", "no, we use pnpm").memory
    assert (memory.memory_id, memory.confidence) == (npm, 0.7)
    assert (memory.operational_claim, memory.scope) == ("we use pnpm", "for web, not for mobile")


def test_something_new_is_ingested_and_becomes_that(agent, npm):
    told = agent.react("chat", "remember that I'm vegan")
    assert (told.operation, told.memory.confidence, told.memory.object_id) == ("ingest", 0.85, "project")
    assert agent.react("chat", "forget that").memory.memory_id == told.memory.memory_id
    assert [it.memory_id for it in agent.recall("project")] == [npm]


def test_a_second_no_does_not_move_on_to_an_earlier_memory(agent, npm):
    agent.remember("project", "We deploy on Fridays")
    agent.recall("project", "chat", "deploy")
    assert [agent.react("chat", "no").operation for _ in range(2)] == ["delete", "none"]
    assert agent.react("chat", "forget that").memory.is_erased
    assert agent.memory(npm).version == 1


def test_a_reaction_belongs_to_its_conversation_for_thirty_days(sqlite_world, agent, npm):
    assert agent.react("another", "no").operation == "none"
    sqlite_world.wait(days=30)
    assert agent.react("chat", "no").operation == "none"


@pytest.mark.parametrize("answer", ["the second one", "2", "the one about deploys", "第二个"])
def test_a_question_changes_nothing_and_its_answer_completes_the_reaction(agent, npm, answer):
    friday = agent.remember("project", "We deploy on Fridays")
    before = agent.recall("project", "chat")
    asked = agent.react("chat", "that's wrong")
    assert (asked.operation, asked.memory, asked.candidates) == ("clarify", None, before)
    assert "(2) “We deploy on Fridays”" in asked.reply
    assert agent.recall("project") == before
    answered = agent.react("chat", answer)
    assert (answered.operation, answered.memory.memory_id) == ("delete", friday.memory_id)


def test_the_answer_to_what_instead_is_the_new_claim(agent, npm):
    assert "what should it say instead?" in agent.react("chat", "not quite").reply
    assert agent.react("chat", "We use pnpm.").memory.operational_claim == "We use pnpm"


def test_what_the_caller_states_wins(agent, npm):
    other = agent.remember("project", "Likes tea").memory_id
    assert agent.react("chat", "no", type="none").operation == "none"
    assert agent.react("chat", "forget that", type="agree").operation == "promote"
    result = agent.react("chat", "no, we use pnpm", memory_id=other, claim="Likes coffee", confidence=0)
    assert (result.memory.memory_id, result.memory.operational_claim) == (other, "Likes coffee")
    assert result.memory.confidence == 0
    assert agent.react("new", type="refine", memory_id=npm, scope="web").memory.scope == "web"
    told = agent.react("newer", type="reinforce", claim="Owns a cat", scope="home", object_id="user").memory
    assert (told.object_id, told.operational_claim, told.scope) == ("user", "Owns a cat", "home")


def test_a_stated_forget_of_something_else_does_not_erase_what_was_surfaced(agent, npm):
    assert agent.react("chat", "forget my address", type="forget").operation == "clarify"


def test_a_memory_can_be_named_by_its_id_in_the_text(agent, npm):
    assert agent.react("new", f"{npm} is wrong").operation == "delete"


def test_the_reply_is_in_the_users_language(agent):
    agent.remember("o", "喜欢喝茶")
    agent.recall("o", "chat")
    replies = [agent.react("chat", text).reply for text in ("没错", "yes", "👍")]
    assert replies == ["好的，谢谢确认。", "Thanks for confirming.", "好的，谢谢确认。"]


def test_a_retried_request_acts_once_and_is_scoped_to_its_agent(world):
    body = {"conversation_id": "chat", "text": "yes", "request_id": "r1"}
    for name in ("assistant", "other"):
        agent = world.client(name)
        id_ = agent.remember("o", "Likes tea").memory_id
        agent.recall("o", "chat")
        first, second = (ok(world.as_(name).post("/api/memories/feedback", json=body)) for _ in range(2))
        assert first == second
        assert agent.memory(id_).confidence == 0.65


def test_a_request_id_cannot_swallow_a_different_reaction(agent, npm):
    agent.react("chat", "yes", request_id="r1")
    with pytest.raises(ApiError, match="request_id_reused"):
        agent.react("chat", "forget that", request_id="r1")
