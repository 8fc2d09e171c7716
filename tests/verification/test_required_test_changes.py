"""A policy can fail work that changes tested code and no test."""

import subprocess

from tests.verification.gatekeeping import Job, passed, set_policy
from tests.world import refused

FLAGS = ["a.py changed and is tested by test_a.py, but no test changed."]


def test_the_flag_fails_only_under_the_policy_and_a_retry_uses_no_cycle(sqlite_world):
    assert Job(sqlite_world).action("v1", flags=FLAGS) == "deliver"
    set_policy(sqlite_world, require_test_changes=True)
    job = Job(sqlite_world)
    first, again = (job.attempt("v2", flags=FLAGS, attempt_id="a") for _ in range(2))
    assert (first["action"], first["verification"]["layers_failed"], again) == (
        "fix",
        ["test-changes"],
        first,
    )
    refused(job.send("v3", *(passed(f"layer {n}") for n in range(30)), flags=FLAGS), 400)
    assert job.attempt("v3")["verification"]["layers_passed"] == ["tests", "test-changes"]


def test_the_runners_fixer_is_asked_for_a_test(project, service):
    project.configure("skip = ['lint', 'types', 'tests']")
    project.write("prices.py", "RATE = 1\n")
    project.write("test_prices.py", "import prices\n")
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], check=True)
    project.write("prices.py", "RATE = 2\n")
    assert project.run("policy", "set", "shop", "--require-test-changes").exit_code == 0
    assert project.run("policy", "set", "shop", "--threshold", "0.9").exit_code == 0
    fixer = project.fixer("open('test_prices.py', 'a').write('assert prices.RATE == 2')")
    assert project.verify("prices.py", "--fix", fixer, code=0)["action"] == "deliver"
    assert [it["layer"] for it in project.handed()] == ["test-changes"]
