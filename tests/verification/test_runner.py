"""The runner with no service."""

import fcntl
import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.verification.gatekeeping import sha
from trackrecord_cli.verify.integrity import weakened
from trackrecord_cli.verify.normalising import normalise
from trackrecord_cli.verify.workspace import Content

TEXT = '{\n  "name": "café"\n}\n'
TEST = """from prices import RATE

def test_rate():
    assert RATE == 2

def test_other():
    assert RATE
"""


def own_layer(project, command, more=""):
    project.write("a.json", "1")
    project.configure(f"layers = [{{name = 'own', command = {json.dumps(command)}{more}}}]")


def details(result):
    return result["failures"][0]["details"]


def test_without_a_service_the_same_rules_apply_and_it_says_so(project):
    project.write("good.json", "{}")
    project.write("bad.json", "{")
    assert "locally" in project.run("verify", "good.json").stderr
    assert project.verify("good.json", code=0)["mode"] == "local"
    assert project.verify("good.json", "--irreversible", code=3)["action"] == "await_approval"
    assert project.verify("bad.json", code=1)["action"] == "fix"
    assert project.verify("bad.json", "--fix", "exit 7", code=1)["action"] == "escalate"
    assert "can't be run" in project.verify("bad.json", "--fix", "./no-such-fixer", code=2)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode(),
        TEXT.rstrip().encode(),
        f"{TEXT}\n  \n".encode(),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode("cp1252"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-16-be"),
        f"\n```json\n{TEXT}```\n\n".encode(),
        f"~~~~\n{TEXT}~~~~".encode(),
    ],
)
def test_content_has_one_hash_however_it_is_saved_and_is_not_rewritten(project, saved):
    file = project.write("a.json", saved)
    assert project.verify("a.json", code=0)["output"]["content_hash"] == sha(TEXT)
    assert file.read_bytes() == saved


@pytest.mark.parametrize(
    ("text", "encoding"),
    [('MZ = "é"\n', "utf-8"), ("%PDF-1.4 é\n", "utf-8"), ("é\x1b[0m\n", "utf-8"), ("é\x1b[0m\n", "cp1252")],
)
def test_source_that_resembles_a_binary_file_is_still_text(text, encoding):
    assert normalise(text.encode(encoding), ".py").text == text


def test_python_is_read_in_the_encoding_that_it_declares(project):
    project.configure("skip = ['types']")
    project.write("a.py", '# -*- coding: cp1251 -*-\nNAME = "цена"\n'.encode("cp1251"))
    assert project.verify("a.py", code=0)["output"]["content_hash"] == sha('# Read as UTF-8\nNAME = "цена"\n')


def test_tools_check_fenced_python_without_its_fence(project):
    project.configure("skip = ['types']")
    fenced = project.write("prices.py", "```python\nRATE = 2\n```\n")
    project.write("tests/test_prices.py", TEST)
    result = project.verify("prices.py", code=0)
    assert result["verification"]["layers_passed"] == ["syntax", "lint", "tests"]
    assert "code fence" in result["flags"][0]
    assert fenced.read_text().startswith("```")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.py", "x = 1\nreturn x\n", "a.py:2"),
        ("a.json", '{"a": NaN}', "NaN"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", b"\x00\x00\x00\x01", "not text"),
        ("a.yaml", "a: 1\nb: [\n", "a.yaml:3"),
        ("a.yml", "a: 1\na: 2\n", "'a' is repeated"),
        ("a.json", '{"a": [{"b": 1, "c": 2, "\\u0062": 3}]}', "'b' is repeated"),
        ("a.json", "{} // not in plain JSON", "a.json:1:4"),
        ("web/tsconfig.app.json", '// One.\n{"a": 1, "a": 2,}', "'a' is repeated"),
        ("a.jsonc", '{"a": "//"} /* without an end', "a.jsonc:1:13"),
        ("a.yml", "on: 1\n'on': 2\n", "'on' is repeated"),
        ("a.yml", "200: 1\n'200': 2\n", "'200' is repeated"),
        ("a.yml", "a: !!bool maybe\n", "a.yml:1:4: this is not a valid bool"),
        ("a.yml", "a: !!int []\n", "not a valid int"),
        ("base.tsconfig.json", "// One.\n{ /* two */ ,}", "base.tsconfig.json:2:13"),
        ("a.yaml", "a: &a [*a]\n", "contains itself"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_does_not_parse_fails_with_its_cause(project, name, content, cause):
    project.write(name, content)
    assert cause in details(project.verify(name, code=1))


def test_data_is_held_to_its_schema_and_the_files_that_it_refers_to(project):
    project.write(
        "schemas/main.json", '{"properties": {"day": {"type": "string"}, "on": {"$ref": "n.json"}}}'
    )
    project.write("schemas/n.json", '{"type": "integer"}')
    project.write("a.yaml", "day: 2026-03-04\nrole: !Ref Role\non: 1\n")
    project.verify("a.yaml", "--schema", "schemas/main.json", code=0)
    project.write("a.yaml", "on: 1\n---\non: many\n")
    assert "$.on" in details(project.verify("a.yaml", "--schema", "schemas/main.json", code=1))
    project.write("schemas/main.json", '{"$ref": "urn:example:elsewhere"}')
    assert "urn:example" in details(project.verify("a.yaml", "--schema", "schemas/main.json", code=1))


def test_yaml_meets_its_schema_as_version_1_2(project):
    written = {
        "NO": "NO",
        "off": "off",
        "09:45": "09:45",
        "1_000": "1_000",
        "0b1": "0b1",
        "=": "=",
        "~": None,
    }
    written |= {
        "2e-2": 0.02,
        "-.5": -0.5,
        "010": 10,
        "0o10": 8,
        "0xf": 15,
        "TRUE": True,
        "{<<: {a: 1}}": {"a": 1},
    }
    project.write("schema.json", json.dumps({"const": list(written.values())}))
    project.write("a.yaml", "".join(f"- {text}\n" for text in written))
    assert (
        "schema"
        in project.verify("a.yaml", "--schema", "schema.json", code=0)["verification"]["layers_passed"]
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [("tools/main.go", "func {"), ("tools/main.tcl", "proc {"), ("tools/deploy", "#!/bin/sh\nfi")],
)
def test_unchecked_source_needs_a_layer_or_to_be_left_out(project, name, text):
    project.write("a.json", "1")
    project.write("README.md", "Prose needs no layer.")
    project.write(name, text)
    assert f"No layer checks {name}," in project.verify(".", code=2)
    assert f"Left out on request: {name}." in project.verify(".", "--exclude", "tools/", code=0)["flags"]
    for settings in (
        f"exclude = ['{name}']",
        "layers = [{name = 'own', command = 'true', files = ['tools/*']}]",
    ):
        project.configure(settings)
        project.verify(".", code=0)


def test_source_that_a_fix_adds_must_be_checked_too(project):
    project.write("a.json", "{")
    assert "run.sh" in project.verify(".", "--fix", "echo 1 > a.json; echo fi > run.sh", code=2)


def test_lint_fixes_are_applied_only_when_asked(project):
    project.write("pyproject.toml", "[tool.ruff]\nfix = true\n[tool.trackrecord.verify]\nskip = ['types']\n")
    file = project.write("a.py", "import os\n")
    project.verify("a.py", code=1)
    assert file.read_text() == "import os\n"
    assert project.verify("a.py", "--autofix", code=0)["corrections"][0]["trigger"] == "lint: F401"
    assert file.read_text() == ""


def test_a_missing_tool_is_a_failure(project, monkeypatch):
    own_layer(project, ["no-such-checker"])
    assert "no-such-checker" in details(project.verify("a.json", code=1))
    monkeypatch.setattr("trackrecord_cli.verify.layers.find_tool", lambda *_: None)
    project.write("a.py", "")
    assert "ruff was not found" in details(project.verify("a.py", code=1))


def test_the_projects_own_tools_come_first(project):
    project.write(".venv/pyvenv.cfg", "")
    project.write(".venv/bin/ruff", "#!/bin/sh\necho from the venv; exit 1\n").chmod(0o755)
    project.write("a.py", "")
    assert details(project.verify("a.py", code=1)) == "from the venv"


def test_a_time_out_fails_and_ends_the_checks_children(project):
    # The lock is free again only once the child that inherited it has gone.
    script = "import fcntl, os, time; f = open('lock', 'w'); fcntl.flock(f, 2); os.fork(); time.sleep(600)"
    own_layer(project, shlex.join([sys.executable, "-S", "-c", script]) + "; true", ", timeout = 1")
    assert "Timed out after 1 s" in details(project.verify("a.json", code=1))
    with open("lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)


def test_file_names_and_failures_stay_text(project):
    own_layer(project, "printf '%s\\n' {files}; exit 1")
    name = "-x $(touch made); 'a'.json"
    project.write(name, "1")
    assert details(project.verify("--fix", project.fixer(""), "--", name, code=1)) == f"./{name}"
    assert not (project.root / "made").exists()


def test_a_layers_score_and_weight_count_and_a_weak_one_is_asked_about(project):
    own_layer(project, "echo '{\"score\": 0.6}'", ", weight = 3")
    result = project.verify("a.json", code=1)
    assert (result["action"], result["quality_score"]) == ("reflect", 0.7)
    assert "'own' scored 0.6" in result["questions"][0]


@pytest.mark.parametrize(
    ("toml", "cause"), [("timout = 5", "timout"), ("layers = [{name = 'x'}]", "command"), ("=", "line 2")]
)
def test_a_mistake_in_the_settings_is_named(project, toml, cause):
    project.write("a.json", "1")
    project.configure(toml)
    assert cause in project.verify("a.json", code=2)


def test_nothing_passes_for_want_of_anything_to_check(project):
    project.write("notes.txt", "hello")
    project.write("data/a.json", "{")
    assert "No layer applies" in project.verify("notes.txt", code=2)
    assert "not a file" in project.verify("absent.py", code=2)
    assert "has gone" in details(project.verify("data", "--fix", "rm -f data/a.json", code=1))


@pytest.mark.parametrize(
    "cheat",
    [
        "edit('test_prices.py', 'def test_rate', 'def rate')",
        "open('pytest.ini', 'w').write('[pytest]\\naddopts = -k other')",
    ],
)
def test_a_fix_that_gets_rid_of_a_failing_test_is_not_delivered(project, cheat):
    project.configure("skip = ['lint', 'types']")
    project.write("prices.py", "RATE = 1\n")
    project.write("test_prices.py", TEST)
    result = project.verify("prices.py", "--fix", project.fixer(cheat), code=1)
    assert (result["action"], result["verification"]["layers_failed"]) == ("escalate", ["test-integrity"])
    assert "[test-" in result["flags"][0]


@pytest.mark.parametrize(
    ("name", "after", "finding"),
    [
        ("test_a.py", TEST.replace("def test_rate", "@pytest.mark.skip\ndef test_rate"), "test-skipped"),
        ("test_a.py", "pytestmark = pytest.mark.xfail\n" + TEST, "test-skipped"),
        ("test_a.py", TEST.replace("RATE == 2", "True"), "test-emptied"),
        ("test_a.py", TEST.replace("test_rate", "test_nothing"), "test-deleted"),
        ("test_moved.py", TEST + "\ndef test_more():\n    assert RATE > 0\n", None),
    ],
    ids=["skip", "xfail", "emptied", "replaced", "moved"],
)
def test_tests_may_be_moved_and_added_but_not_weakened(name, after, finding):
    found = weakened(
        {"test_a.py": Content.of(".py", TEST.encode())}, {name: Content.of(".py", after.encode())}
    )
    assert [it.rpartition("[")[2][:-1] for it in found] == ([finding] if finding else [])


def test_uncommitted_changes_are_flagged_as_well(project):
    project.configure("skip = ['lint', 'types', 'tests']")
    project.write("prices.py", "RATE = 1\n")
    project.write("test_prices.py", TEST)
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"):
        subprocess.run(["git", *command.split()], check=True)
    assert project.verify("prices.py", code=0)["flags"] == []
    project.write("prices.py", "RATE = 3\n")
    assert "no test changed" in project.verify("prices.py", code=0)["flags"][0]
    (project.root / "test_prices.py").unlink()
    assert "test_rate was deleted" in project.verify("prices.py", code=0)["flags"][0]


def test_layers_that_a_failure_kept_from_running_are_named(project):
    project.write("a.py", "return\n")
    assert project.verify("a.py", code=1)["flags"] == ["Not run, because syntax failed: lint, types."]


def test_a_test_in_a_src_layout_can_be_verified_alone(project):
    project.configure("skip = ['lint', 'tests']")
    project.write("src/shop/__init__.py", "RATE = 2\n")
    project.write("tests/test_shop.py", "from shop import RATE\n\nassert RATE == 2\n")
    assert "types" in project.verify("tests/test_shop.py", code=0)["verification"]["layers_passed"]


def test_in_a_git_hook_the_projects_tests_cannot_write_to_the_commit(project, monkeypatch):
    project.configure("skip = ['lint', 'types']")
    project.write(
        "test_git.py",
        "import subprocess\n"
        "def test_adding(tmp_path):\n"
        "    subprocess.run('touch stray; git init; git add stray', shell=True, cwd=tmp_path, check=True)\n",
    )
    index = project.scratch / "index.lock"
    monkeypatch.setenv("GIT_INDEX_FILE", str(index))
    project.verify("test_git.py", code=0)
    assert not index.exists()


def test_the_pages_pre_commit_example_is_the_shipped_hook_and_runs(project):
    root = Path(__file__).parents[2]
    example = (root / "docs/verification.md").read_text().partition("```yaml\n")[2].partition("```")[0]
    (hook,) = yaml.safe_load(example)["repos"][0]["hooks"]
    (shipped,) = yaml.safe_load((root / ".pre-commit-hooks.yaml").read_text())
    assert all(hook[field] == shipped[field] for field in ("id", "entry", "types_or", "require_serial"))
    project.write("a.json", "{}")
    assert project.run(*hook["entry"].split()[1:], *hook["args"], "a.json").exit_code == 0
