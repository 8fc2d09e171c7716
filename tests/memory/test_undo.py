import pytest

from tests.world import refused


def recalled(agent):
    return [
        it.pick("memory_id", "operational_claim", "scope", "confidence", "status")
        for it in agent.recall("project")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "yes",
        "no",
        "no, we use pnpm",
        "yes, but only in CI",
        "never mind",
        "remember that I'm vegan",
        "不需要npm了",
    ],
)
@pytest.mark.parametrize("words", [None, "Undo that", "撤销"])
def test_whatever_was_inferred_can_be_undone_once(agent, npm, text, words):
    before = recalled(agent)
    agent.react("chat", text)
    assert recalled(agent) != before
    undone = agent.react("chat", words) if words else agent.undo_reaction("chat")
    assert undone.operation != "none"
    assert recalled(agent) == before
    assert agent.undo_reaction("chat").operation == "none"


def test_undo_reverses_only_the_last_change_of_its_own_conversation(sqlite_world, agent, npm):
    for text in ("no, we use pnpm", "no, we use bun", "what time is it?"):
        agent.react("chat", text)
    assert agent.undo_reaction("another").operation == "none"
    assert sqlite_world.client("other").undo_reaction("chat").operation == "none"
    assert agent.undo_reaction("chat").memory.operational_claim == "we use pnpm"


def test_a_contested_memory_becomes_canonical_again(world):
    agent = world.client("assistant")
    agent.promote_memory(agent.remember("o", "Likes tea").memory_id, "canonical")
    agent.recall("o", "chat")
    assert agent.react("chat", "no").operation == "contest"
    assert agent.undo_reaction("chat").memory.status == "canonical"


def test_undo_does_not_lose_a_later_change_made_elsewhere(agent, npm):
    agent.react("chat", "no, we use pnpm")
    agent.revise_memory(npm, "We use bun")
    assert agent.undo_reaction("chat").operation == "none"
    assert agent.memory(npm).operational_claim == "We use bun"


def test_what_was_erased_cannot_be_undone(agent, npm):
    agent.react("chat", "no, we use pnpm")
    agent.react("chat", "forget that")
    result = agent.undo_reaction("chat")
    assert (result.operation, result.memory, recalled(agent)) == ("none", None, [])
    assert "nothing I can undo" in result.reply


def test_a_retried_undo_does_not_reverse_a_newer_change(agent, npm):
    agent.react("chat", "no")
    agent.undo_reaction("chat", request_id="r")
    agent.react("chat", "yes")
    assert agent.undo_reaction("chat", request_id="r").memory.confidence == 0.65


def test_undo_needs_a_conversation(sqlite_world):
    refused(sqlite_world.as_("assistant").post("/api/memories/undo", json={}), 400)
