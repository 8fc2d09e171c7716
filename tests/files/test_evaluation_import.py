import pytest

from tests.world import World, ok
from trackrecord.services.rebuild.run import rebuild
from trackrecord_cli.stack import open_context

FILE = """agent,task,skill,judge,source,success,explanation
writer,q1,qa,strict,model,fail,Too vague
writer,q1,qa,kind,Model,pass,
writer,q1,qa,reader,human,👍,
writer,q2,qa,strict,code,0,{long}
rival,q1,qa,strict,model,1,
"""
HEADER = "transaction_id,provider,skill,name,source,score\n"


def load(desk, content, *flags):
    return desk.load(content, "--kind", "evaluations", *flags)


def opened(folder):
    return World(open_context(folder, None).store)


def test_a_file_of_verdicts_records_its_jobs_once_and_survives_a_backup(desk):
    content = FILE.format(long="x" * 4001)
    assert "Would import 5 evaluations" in load(desk, content, "--dry-run").said
    said = load(desk, content).said
    assert "Imported 5 evaluations" in said
    assert "Cutting explanation to 4,000 characters in 1 row" in said
    assert "Already there: 5 rows" in load(desk, content).said

    assert desk.run("export", "backup.jsonl").ok
    assert desk.run("restore", "backup.jsonl", "--data-dir", "restored").ok
    world = opened(desk.folder / "restored")
    assert [world.reliability(it)["total_hires"] for it in ("writer", "rival")] == [2, 1]
    beat = world.read("heartbeat", "writer")
    assert ([len(it["explanation"] or "") for it in beat["evaluations"]], beat["pending"]) == (
        [9, 0, 0, 4000],
        [],
    )
    judges = ok(world.as_("operator").get("/api/evaluators"))["evaluators"]
    assert [(it["name"], it["agreement"]["rate"]) for it in judges] == [
        ("kind", 1),
        ("strict", None),
        ("strict", 0),
    ]
    drift = []
    rebuild(world.context, False, drift.append)
    assert drift == []


def test_importing_again_does_not_bring_back_an_erased_explanation(desk):
    content = HEADER.replace("\n", ",explanation\n") + "job,writer,qa,judge,model,0.2,private\n"
    assert load(desk, content).ok
    world = opened(desk.data)
    assert world.client("operator").erase_text("job").erased
    assert "Already there: 1 row" in load(desk, content).said
    assert [it["explanation"] for it in world.read("heartbeat", "writer")["evaluations"]] == [None]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (",writer,qa,judge,model,1", "needs a transaction_id"),
        ("job,writer,qa,,model,1", "has no value"),
        ("job,writer,qa,judge,model,", "needs success or score"),
        ("job,writer,qa,judge,oracle,1", "human, model, code"),
        ("job,writer,qa,judge,model,1\njob,writer,qa,judge,model,0", "says something else"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(desk, rows, cause):
    result = load(desk, f"{HEADER}{rows}\n")
    assert not result.ok
    assert cause in result.said


def test_rows_that_clash_only_with_each_other_are_reported_when_they_are_stored(desk):
    rows = [f"job,writer,qa,judge{n},model,1" for n in range(21)] + ["job,rival,qa,other,model,1"]
    said = load(desk, HEADER + "\n".join(rows)).said
    assert all(it in said for it in ("Imported 20 evaluations", "takes 20", "recorded with 'writer'"))
