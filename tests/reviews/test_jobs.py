from datetime import UTC, datetime

from tests.world import ok
from trackrecord.storage.port import Table

MONDAY = datetime(2026, 3, 9, 6, tzinfo=UTC)


def weeks(world):
    return [
        (week["week_start"], [(skill["skill_id"], skill["total_reviews"]) for skill in week["skills"]])
        for week in world.read("summaries")["summaries"]
    ]


def evidence(world):
    return {item.key: item.data for item in world.context.store.scan(Table.EVIDENCE)}


def test_the_daily_job_totals_each_day_and_skill_and_logs_its_run(world):
    ok(world.review(5, timestamp="2026-03-03T23:59:59Z"), 201)
    ok(world.review(2, timestamp="2026-03-04T00:00:00Z"), 201)
    ok(world.record(failure_reason="timeout"), 201)
    world.run("aggregate")
    ok(world.review(5), 201)
    world.run("aggregate")
    days = world.read("daily-totals")["daily_totals"]
    assert [(day["day"], day["transactions"], day["avg_rating"]) for day in days] == [
        ("2026-03-03", 1, 5),
        ("2026-03-04", 3, 3.5),
    ]
    assert [run["details"]["totals_queued"] for run in world.audit("feedback_aggregator_run")] == [1, 1]


def test_jobs_touch_only_providers_with_something_to_do(world):
    ok(world.review(), 201)
    world.now = MONDAY
    assert (world.run("aggregate")["totals_queued"], world.run("weekly_summary")["summaries_queued"]) == (
        1,
        1,
    )
    before = evidence(world)
    assert (
        world.run("aggregate", MONDAY)["totals_queued"]
        == world.run("weekly_summary")["summaries_queued"]
        == 0
    )
    assert evidence(world) == before


def test_pending_entries_lapse_after_thirty_days_by_the_events_time(world):
    ok(world.record(completed_at="2026-03-01T00:00:00Z", transaction_id="old"), 201)
    ok(world.record(completed_at="2026-03-02T00:00:00Z", transaction_id="newer"), 201)
    assert world.run("aggregate", datetime(2026, 3, 31, 18, tzinfo=UTC))["lapses_queued"] == 1
    for agent in ("buyer", "seller"):
        assert [entry["transaction_id"] for entry in world.read("pending", agent)["pending"]] == ["newer"]
    ok(world.review(transaction_id="old"), 201)


def test_a_lapsed_entry_is_hidden_before_the_job_removes_it(world):
    ok(world.record(), 201)
    world.wait(days=30, seconds=1)
    assert world.read("heartbeat")["pending"] == []


def test_a_summary_covers_monday_to_monday_by_review_timestamp(world):
    adjustment = {"skill_id": "tts", "description": "Slower speech."}
    ok(world.as_("seller").post("/api/agents/seller/adjustments", json=adjustment), 201)
    world.now = MONDAY
    for rating, timestamp in (
        (5, "2026-03-02T00:00:00Z"),
        (3, "2026-03-08T23:59:59Z"),
        (1, "2026-03-09T00:00:00Z"),
    ):
        ok(world.review(rating, timestamp=timestamp), 201)
    world.run("weekly_summary")
    [summary] = world.read("summaries")["summaries"]
    assert (summary["type"], summary["week_start"]) == ("feedback_weekly_summary", "2026-03-02")
    assert summary["skills"] == [
        {
            "skill_id": "tts",
            "avg_rating": 4,
            "total_reviews": 2,
            "would_reuse_rate": 0.75,
            "adjustments_made": ["Slower speech."],
        }
    ]
    assert summary["reliability"] == world.reliability()


def test_the_weekly_job_catches_up_on_missed_weeks(world):
    ok(world.review(), 201)
    world.wait(days=14)
    ok(world.review(skill_id="stt"), 201)
    world.run("aggregate")
    world.wait(days=7)
    world.run("weekly_summary")
    assert weeks(world) == [("2026-03-16", [("stt", 1)]), ("2026-03-02", [("tts", 1)])]


def test_late_reviews_and_retractions_correct_a_summary(world):
    ok(world.review(transaction_id="t"), 201)
    world.now = MONDAY
    world.run("weekly_summary")
    ok(world.as_("buyer").delete("/api/transactions/t/feedback"))
    world.run("weekly_summary")
    assert weeks(world) == []
    ok(world.review(skill_id="stt", timestamp="2026-03-05"), 201)
    world.run("weekly_summary")
    assert weeks(world) == [("2026-03-02", [("stt", 1)])]


def test_a_long_history_is_totalled_across_several_commits(sqlite_world):
    for week in range(1, 121):
        ok(sqlite_world.review(by="hub", timestamp=sqlite_world.ago(weeks=week)), 201)
    sqlite_world.run("weekly_summary")
    summaries = list(sqlite_world.client("seller").summaries())
    assert [week.skills[0].total_reviews for week in summaries] == [1] * 120
