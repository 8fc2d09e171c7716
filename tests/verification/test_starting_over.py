"""Opening another verification doesn't reset the count of corrections."""

import pytest

from tests.verification.gatekeeping import Job, failed, passed


def test_four_failures_escalate_however_many_verifications_they_are_spread_over(world):
    opened_at_once = [Job(world, intent=text) for text in ("Add it", "add  it", "ADD IT ", "Add it")]
    assert [job.action(n, failed()) for n, job in enumerate(opened_at_once)] == ["fix"] * 3 + ["escalate"]


def test_low_quality_is_counted_across_them_too(sqlite_world):
    assert [Job(sqlite_world).action(n, passed(score=0.6)) for n in range(4)] == ["reflect"] * 3 + [
        "escalate"
    ]


@pytest.mark.parametrize(
    ("hours", "other", "action"),
    [
        (23, {}, "escalate"),
        (25, {}, "fix"),
        (0, {"intent": "Something else"}, "fix"),
        (0, {"project": "blog"}, "fix"),
        (0, {"agent": "other"}, "fix"),
    ],
)
def test_the_count_is_one_agents_for_one_project_and_intent_for_a_day(sqlite_world, hours, other, action):
    abandoned = Job(sqlite_world)
    for version in range(3):
        abandoned.action(version, failed())
    sqlite_world.wait(hours=hours)
    assert Job(sqlite_world, **other).action("new", failed()) == action


def test_work_that_was_delivered_leaves_no_count(sqlite_world):
    job = Job(sqlite_world)
    assert [job.action(n, failed()) for n in range(3)] + [job.action("good", passed("lint"))] == [
        *["fix"] * 3,
        "deliver",
    ]
    assert Job(sqlite_world).action("next", failed()) == "fix"


def test_checking_the_same_content_again_neither_counts_nor_resets(sqlite_world):
    actions = [Job(sqlite_world).action(content, failed()) for content in "abbbbbccd"]
    assert actions == ["fix"] * 8 + ["escalate"]
