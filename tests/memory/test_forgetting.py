import sqlite3
from contextlib import closing

import pytest

from trackrecord.client import ApiError
from trackrecord.domain.memory.lifecycle import HISTORY_LENGTH
from trackrecord.storage.port import Table


def leave_traces(agent):
    """A secret that has been a claim, a scope, a query, a candidate and a reply."""
    id_ = agent.remember(
        "user", "The password is zanzibar", scope="zanzibar only", request_id="made"
    ).memory_id
    agent.recall("user", "chat", "zanzibar")
    assert "zanzibar" in agent.react("chat", "that might be wrong", request_id="asked").reply
    assert agent.react("chat", "no, the password is zanzibar2", request_id="fixed").operation == "revise"
    return id_


def everything_stored(world):
    return repr(
        [item for table in Table if table is not Table.USAGE for item in world.context.store.scan(table)]
    )


def test_forgetting_leaves_the_text_in_no_item_and_no_retried_reply(world):
    agent = world.client("assistant")
    id_ = leave_traces(agent)
    assert "zanzibar" in everything_stored(world)
    answers = [
        agent.react("chat", "forget that"),
        agent.react("chat", "that might be wrong", request_id="asked"),
        agent.react("chat", "no, the password is zanzibar2", request_id="fixed"),
        agent.remember("user", "The password is zanzibar", request_id="made"),
        agent.memory_history(id_),
    ]
    assert "zanzibar" not in everything_stored(world) + repr(answers)
    assert agent.memory_history(id_)[-1].reason == "user_requested_removal"
    for call in (agent.memory, agent.restore_memory):
        with pytest.raises(ApiError, match="404"):
            call(id_)


@pytest.mark.parametrize("deleted_first", [False, True])
def test_forgetting_leaves_the_text_in_no_byte_of_the_database(agent, tmp_path, deleted_first):
    def on_disk():
        return b"".join(file.read_bytes() for file in tmp_path.glob("trackrecord.db*"))

    leave_traces(agent)
    if deleted_first:
        agent.react("chat", "no")
    with closing(sqlite3.connect(tmp_path / "trackrecord.db")) as db:  # A copy in unused space.
        db.executescript(
            "PRAGMA secure_delete = OFF; CREATE TABLE old AS SELECT *, zeroblob(50000) FROM items; "
            "DROP TABLE old"
        )
    assert b"zanzibar" in on_disk()
    agent.react("chat", "forget that")
    assert b"zanzibar" not in on_disk()


def test_the_longest_history_of_the_longest_claims_is_erased_in_one_commit(sqlite_world, agent):
    id_ = leave_traces(agent)
    for number in range(HISTORY_LENGTH + 5):
        agent.revise_memory(id_, f"zanzibar {number} " + "🔑" * 1980, scope="🔑" * 500)
    assert len(agent.memory_history(id_)) == HISTORY_LENGTH
    agent.react("chat", "forget that")
    assert "zanzibar" not in everything_stored(sqlite_world)


def test_no_key_or_index_ever_holds_the_text(sqlite_world, agent):
    leave_traces(agent)
    holders = [it for it in sqlite_world.context.store.scan(Table.MEMORIES) if "zanzibar" in repr(it)]
    assert len(holders) == 3  # the memory and its two changes
    assert not any(it.listing or "zanzibar" in repr((it.key, it.lookup)) for it in holders)
