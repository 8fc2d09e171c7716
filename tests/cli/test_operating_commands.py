import io

import pytest

from tests.verification.gatekeeping import Job
from tests.world import ok


@pytest.mark.parametrize(
    ("at_terminal", "flags", "typed", "action"),
    [
        (True, [], "n", "await_approval"),
        (True, [], "y", "deliver"),
        (True, ["--yes"], "", "deliver"),
        (False, [], "", "deliver"),
    ],
)
def test_only_a_person_is_asked_before_high_risk_work(
    cli, sqlite_world, monkeypatch, at_terminal, flags, typed, action
):
    monkeypatch.setattr("trackrecord_cli.commands.proposals.is_interactive", lambda: at_terminal)
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    job = Job(sqlite_world, risk="high")
    proposal_id = job.attempt("v1")["proposal_id"]
    cli("proposals", "accept", proposal_id, *flags)
    assert job.state()["action"] == action
    if action == "deliver":
        assert "Undid" in cli("proposals", "undo", proposal_id)
        assert "Undone by operator" in cli("proposals", "show", proposal_id)


def test_an_operator_compares_retires_and_erases(cli, sqlite_world):
    ok(sqlite_world.review(transaction_id="t", quality_details="Secret", cost_usd=0.25), 201)
    sqlite_world.client("buyer").remember("user", "Likes tea")
    assert "0.25" in cli("compare", "tts")
    cli("agents", "retire", "seller")
    assert "Nobody" in cli("compare", "tts")
    assert "unregistered" in cli("agents", "search", "ell")
    assert "in service" in cli("agents", "return", "seller")
    assert cli("audit", "--agent", "seller", "--since", "2026-01-01").count("agent_updated") == 2
    cli("trust", "set", "seller", "tts", "low")
    assert "unassigned" in cli("trust", "remove", "seller", "tts")
    assert "not among" in cli("rates", "remove-miss", "Permit fee")
    assert "has no rule" in cli("policy", "remove-rule", "shop", "lint", "F401")
    assert cli("feedback", "erase", "t", "--requester", "buyer") == "Erased.\n"
    assert "Likes tea" in cli("memory", "find", "user")
    assert cli("memory", "erase", "user") == "Memories erased: 1.\n"


def test_a_job_makes_no_database_in_a_folder_without_one(cli, tmp_path):
    (folder := tmp_path / "empty").mkdir()
    assert "holds no database" in cli("job", "aggregate", "--data-dir", str(folder))
    assert list(folder.iterdir()) == []
