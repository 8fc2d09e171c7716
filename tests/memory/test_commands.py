import json

import pytest
from typer.testing import CliRunner

from trackrecord_cli.commands import memory as commands
from trackrecord_cli.errors import CliError


def run(*arguments):
    return CliRunner().invoke(commands.memory, [str(it) for it in arguments], catch_exceptions=False)


def test_a_memory_lives_its_life_on_the_command_line(agent, monkeypatch):
    monkeypatch.setattr(commands, "Client", lambda: agent)
    id_ = json.loads(run("add", "project", "We use [red]npm\x1b", "--json").output)["memory_id"]
    assert "[red]npm\\x1b" in run("recall", "project").output
    assert "operation: revise" in run("react", "no, we use pnpm").output
    assert "provisional_consensus" in run("promote", id_).output
    assert "web" in run("revise", id_, "--scope", "web").output
    assert "Restorable until 2026-04-03" in run("delete", id_).output
    assert id_ in run("list", "--deleted").output
    assert "We use [red]pnpm" in run("restore", id_).output
    assert json.loads(run("show", id_, "--json").output)["version"] == 6
    assert "Erased." in run("delete", id_, "--reason", "user_requested_removal").output
    assert run("history", id_).output.count("(erased)") == 7


def test_the_benchmark_counts_what_was_done_and_fails_on_a_missed_target(tmp_path):
    file = tmp_path / "rows.csv"
    file.write_text(
        "text,intent\nbingo,yes\nrubbish,no\nyes and no,no\nnvm,cancel\nwrong,quiz\nhello,greeting\n"
    )
    result = run("benchmark", file, "--json")
    figures = [(it["count"], it["rows"], it["met"]) for it in json.loads(result.output)["figures"]]
    assert (figures, result.exit_code) == ([(1, 1, True), (1, 2, False), (1, 2, False)], 1)
    file.write_text("text,intent\nbingo,yes\nrubbish,no\nhello,greeting\n")
    assert run("benchmark", file).exit_code == 0


def test_the_benchmark_names_the_columns_that_it_needs(tmp_path):
    (tmp_path / "rows.csv").write_text("a,b\n1,2\n")
    with pytest.raises(CliError, match="text and intent"):
        run("benchmark", tmp_path / "rows.csv")
