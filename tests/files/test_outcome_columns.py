import json

import pytest
from openpyxl import Workbook

JOB = "requester,provider,skill,timestamp"
ROW = "planner,worker,triage,2025-03-02T09:30:00Z"
NEW = ("success", "score", "provider_version", "cost_usd", "trace_id")


def test_outcomes_survive_export_and_import(desk):
    lines = [
        f"{JOB},Success,Score,Provider version,Cost (USD),Trace ID,rating",
        f"{ROW},yes,,1.10,$0.02,007,",
        f"{ROW},FALSE,,1.10,0.000012,=t,",
        f'{ROW},,"0,75",,,,',
        f"{ROW},,0,,0,,",
        f"{ROW},true,0.9,2,,,1",
    ]
    assert "Imported 5 reviews" in desk.load("\n".join(lines)).said
    reviews = desk.reviews()
    assert [tuple(it[name] for name in ("rating", "cost_value_ratio", *NEW)) for it in reviews] == [
        ("", "", "true", "", "1.10", "0.02", "007"),
        ("", "", "false", "", "1.10", "1.2e-05", "'=t"),
        ("", "", "", "0.75", "", "", ""),
        ("", "", "", "0.0", "", "0.0", ""),
        ("1", "overpriced", "", "", "2", "", ""),
    ]
    assert desk.run("export", "out.csv").ok
    assert "Already there: 5 rows" in desk.run("import", "out.csv").said
    assert desk.run("import", "out.csv", "--data-dir", "copy").ok
    assert desk.reviews("copy") == reviews


def test_a_file_needs_no_rating_column(desk):
    job = {"requester": "a", "provider": "b", "skill": "c"}
    assert desk.load(json.dumps([{**job, "success": False}, {**job, "score": 0.5}])).ok
    assert desk.load(f"Results\n\n{JOB},success\n{ROW},1\nTotal,,,,1\n").ok
    assert desk.column("success") == ["true", "false", ""]
    assert "success or score will do" in desk.load(f"{JOB}\n{ROW}").said


@pytest.mark.parametrize(
    ("columns", "cells", "cause"),
    [
        ("score", "4", 'column "score": "4" is refused'),
        ("success,cost_usd", "yes,€2", 'column "cost_usd"'),
        ("success,score", "yes,0.2", "contradicts the score"),
        ("score,Score", "1,0", "2 columns for score"),
    ],
)
def test_a_bad_outcome_is_refused(desk, columns, cells, cause):
    result = desk.load(f"{JOB},{columns}\n{ROW},{cells}")
    assert not result.ok
    assert cause in result.said


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("score,success", "87,partly"),
        ("score,Score", "0.1,0.2"),
        ("cost_usd,provider_version,trace_id", f"free,#N/A,{'x' * 300}"),
        ("success,cost_usd,provider_version,trace_id", "no,0.5,v2,t-1"),
    ],
)
def test_columns_that_the_first_release_ignored_change_no_id_and_spoil_no_row(desk, columns, cells):
    assert desk.load(f"{JOB},rating,failure_reason,{columns}\n{ROW},4,,{cells}\n{ROW},,timeout,{cells}").ok
    (review,) = desk.reviews()
    assert (review["rating"], review["transaction_id"]) == ("4", "import-edd783fb17467ef4eb0c0c5dfbf93af1")


def test_a_review_stored_without_its_extras_is_already_there_but_an_edit_is_refused(desk):
    head = f"{JOB},transaction_id,rating"
    desk.load(f"{head}\n{ROW},t1,4")
    assert "Already there: 1 row" in desk.load(f"{head},cost_usd\n{ROW},t1,4,2").said
    desk.load(f"{head},cost_usd\n{ROW},t2,4,2")
    assert "different review" in desk.load(f"{head},cost_usd\n{ROW},t2,4,3").said


def test_an_unreadable_extra_is_named(desk):
    assert 'Ignoring column "Cost USD" in 1 row' in desk.load(f"{JOB},rating,Cost USD\n{ROW},4,free").said


def test_a_sheet_of_ratings_wins_over_a_sheet_of_scores(desk):
    book = Workbook()
    for column, value in (("score", 1), ("rating", 2)):
        sheet = book.create_sheet(column)
        sheet.append([*JOB.split(","), column])
        sheet.append([*ROW.split(","), value])
    book.save("book.xlsx")
    assert desk.run("import", "book.xlsx").ok
    assert desk.column("rating") == ["2"]


def test_the_backtest_reads_outcomes_as_it_reads_ratings(desk):
    def backtest(column, good, bad):
        rows = [f"r{n},p{n % 2},s,2025-03-{n + 1:02},{good if n % 2 else bad}" for n in range(20)]
        return desk.run("backtest", desk.save("\n".join([f"{JOB},{column}", *rows])), "--json")

    rated, judged = backtest("rating,cost_value_ratio", "5,fair", "1,fair"), backtest("success", "yes", "no")
    assert rated.ok
    assert json.loads(judged.said[judged.said.index("{") :]) == json.loads(
        rated.said[rated.said.index("{") :]
    )
