import pytest

from tests.memory.test_forgetting import everything_stored
from trackrecord.services.memory.repository import MemoryRepository, transactional

SECRET = "The password is zanzibar"


def copies(world, count):
    """As the release stored them, without looking for one that says the same."""
    add, caller = transactional(MemoryRepository.add), world.client("assistant").me()
    return [add(world.context, caller, "user", SECRET, None, 0.5).memory_id for _ in range(count)]


def test_remembering_the_same_again_returns_the_existing_memory(sqlite_world, agent):
    first = agent.remember("user", "Likes tea", scope="at home")
    assert agent.remember("user", "likes  tea.", scope="At home", confidence=1) == first
    others = [
        agent.remember("user", "Likes tea"),
        agent.remember("guest", "Likes tea", scope="at home"),
        sqlite_world.client("other").remember("user", "Likes tea", scope="at home"),
    ]
    agent.delete_memory(first.memory_id)
    others.append(agent.remember("user", "Likes tea", scope="at home"))
    assert len({it.memory_id for it in (first, *others)}) == 5


@pytest.mark.parametrize("by_id", [False, True])
def test_forgetting_erases_every_copy_live_or_deleted(world, by_id):
    agent, ids = world.client("assistant"), copies(world, 3)
    agent.delete_memory(ids[2])
    kept = agent.remember("user", "Likes tea")
    assert len(agent.recall("user", "chat", "password")) == 2
    erased = (
        agent.delete_memory(ids[0], "user_requested_removal")
        if by_id
        else agent.react("chat", "forget that").memory
    )
    assert erased.is_erased
    assert agent.recall("user") == [kept]
    assert "zanzibar" not in everything_stored(world)


def test_more_copies_than_fit_one_commit_are_erased(sqlite_world, agent):
    copies(sqlite_world, 60)
    agent.recall("user", "chat")
    agent.react("chat", "forget that")
    assert "zanzibar" not in everything_stored(sqlite_world)


def test_a_corrected_claim_is_not_recalled_from_a_copy_nor_left_in_one_once_forgotten(sqlite_world, agent):
    copies(sqlite_world, 2)
    agent.recall("user", "chat")
    agent.react("chat", "not zanzibar, timbuktu")
    assert [it.operational_claim for it in agent.recall("user")] == ["The password is timbuktu"]
    agent.react("chat", "forget that")
    assert "zanzibar" not in everything_stored(sqlite_world)


def test_deleting_copies_leaves_the_places_in_a_list_as_they_were(sqlite_world, agent):
    copies(sqlite_world, 2)
    for claim in ("Likes tea", "Owns a cat"):
        agent.remember("user", claim)
    agent.recall("user", "chat")
    for text in ("forget the second one", "the third one is wrong"):
        agent.react("chat", text)
    assert [it.operational_claim for it in agent.recall("user")] == ["Owns a cat"]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("团队使用 npm", "团队使用ｎｐｍ。", True),
        ("Don't use npm", "don’t use npm .", True),
        ("The limit is 10²", "The limit is 102", False),
        ("Is now here", "Is nowhere", False),
    ],
)
def test_a_claim_typed_another_way_is_the_same_claim(agent, one, other, same):
    assert (agent.remember("o", one).memory_id == agent.remember("o", other).memory_id) == same
