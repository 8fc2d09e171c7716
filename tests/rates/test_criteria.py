from decimal import Decimal

import pytest

from tests.world import ok, refused
from trackrecord.storage import rates

JUST_UNDER_30 = 30 - 1 / 86400


@pytest.mark.parametrize(
    ("criterion", "under", "at"),
    [
        ("overrides", {"count": 2}, {"count": 3}),
        ("jobs", {"job_id": "a"}, {"job_id": ["a", "a", "b"]}),
        ("days", {"age": [JUST_UNDER_30, 1, 0]}, {"age": [0, 30, 1]}),
        ("reason_domains", {"reason_domain": ["site", "Site", " SITE"]}, {"reason_domain": ["a", "a", "b"]}),
    ],
)
def test_a_rate_is_proposed_at_each_boundary_and_not_under_it(office, criterion, under, at):
    office.overrides(template_id="under", **under)
    office.overrides(template_id="at", **at)
    assert [it["subject"] for it in office.proposed("rate_template")] == ["at"]
    assert office.lacks("rate_template") == [criterion]


@pytest.mark.parametrize(
    ("criteria", "under", "at"),
    [
        (["overrides", "jobs", "days", "reason_domains"], {"count": 1, "new_rate": 9000}, {"count": 2}),
        (["jobs"], {"job_id": "a"}, {"job_id": ["a", "b"]}),
        (["days"], {"age": [JUST_UNDER_30, 0]}, {"age": [30, 0]}),
        (["reason_domains"], {"reason_domain": "a"}, {"reason_domain": ["a", "b"]}),
        (["total_impact"], {"new_rate": [2500, Decimal("2499.99")]}, {"new_rate": 25, "quantity": 100}),
        (
            ["median_delta"],
            {"original_rate": 30000, "new_rate": Decimal("32999.99")},
            {"original_rate": 30000, "new_rate": [28000, 34000]},
        ),
    ],
)
def test_a_common_miss_is_proposed_at_each_boundary_and_not_under_it(office, criteria, under, at):
    office.misses(item="under", **under)
    office.misses(item="at", **at)
    assert [it["subject"] for it in office.proposed()] == ["at"]
    assert office.lacks("common_miss") == criteria


def test_an_item_is_the_same_in_any_case_and_spacing(office):
    office.misses(item=["Dry  wall", " DRYWALL\n"])
    assert [it["subject"] for it in office.proposed()] == ["Dry wall"]


@pytest.mark.parametrize(
    ("jobs", "new_rates", "median"),
    [
        ("abc", [110, 500, 120], 120),
        ("aab", [110, 120, 130], 120),
        ("abcd", [1, Decimal("1.1"), Decimal("1.2"), 9], Decimal("1.15")),
        ("aaaaabc", [900, 900, 900, 900, 900, 110, 120], 120),
    ],
)
def test_the_median_gives_each_job_one_vote(office, jobs, new_rates, median):
    office.overrides(len(jobs), job_id=list(jobs), new_rate=new_rates)
    assert office.proposed("rate_template")[0]["proposed"] == median


def test_currencies_are_never_summed(office):
    office.template(name="us", currency="USD")
    office.template(name="eu", currency="EUR")
    office.misses(template_id=["us", "eu"], new_rate=3000)
    assert office.proposed() == []
    office.misses(1, currency="eur", new_rate=2000)
    [proposal] = office.proposed()
    assert proposal["evidence"]["impact_by_currency"] == {"USD": 3000, "EUR": 5000}
    assert proposal["proposed"]["typical_rate"] is None


def test_an_amount_without_a_currency_joins_the_only_one_stated(office):
    office.misses(currency=["USD", None])
    assert office.proposed()[0]["evidence"]["impact_by_currency"] == {"USD": 5000}


def test_a_rate_in_another_currency_says_nothing_about_a_template(office):
    office.template(currency="USD")
    office.overrides(currency=["USD", None, "JPY"])
    assert office.lacks("rate_template") == ["overrides"]


@pytest.mark.parametrize("change", [{"currency": "EUR"}, {"unit": "day"}])
def test_a_new_currency_or_unit_withdraws_the_proposal(office, change):
    office.template(currency="USD", unit="hour")
    office.overrides()
    [proposal] = office.proposed()
    assert office.template(**change)["notes"][0]["status"] == "withdrawn"
    assert (
        "nothing was decided"
        in refused(office.decide(proposal, "accept"), 409, "proposal_withdrawn")["message"]
    )
    assert office.proposed() == []


def test_changed_criteria_apply_to_evidence_that_is_already_there(any_office):
    def require(**criteria):
        ok(any_office.operator.put("/api/proposals/criteria/rate_template", json=criteria))
        return len(any_office.proposed())

    any_office.overrides(2)
    assert [require(min_overrides=3), require(min_overrides=2), require(min_days=31)] == [0, 1, 0]
    assert any_office.lacks("rate_template") == ["days"]
    assert len(any_office.world.audit("criteria_changed")) == 2


@pytest.mark.parametrize(
    ("kind", "body"),
    [("checkpoint", {"min_jobs": 2}), ("common_miss", {"jobs": 2}), ("common_miss", {"min_jobs": 0})],
)
def test_criteria_that_mean_nothing_are_refused(office, kind, body):
    refused(office.operator.put(f"/api/proposals/criteria/{kind}", json=body), 400)


def test_the_job_looks_only_at_what_changed(office):
    office.misses(4, item=list("abcd"))
    assert office.world.run("aggregate")["override_patterns_queued"] == 4
    assert office.world.run("aggregate")["override_patterns_queued"] == 0
    office.misses(1, item="c")
    office.world.run("aggregate")
    assert office.world.audit("feedback_aggregator_run")[0]["details"]["override_patterns_queued"] == 1


def test_a_pattern_stops_growing_but_keeps_counting(office):
    def size():
        at = rates.pattern("common_miss", "permitfee").key
        return office.world.context.store.get_many([at])[at].size()

    office.misses(110)
    before = size()
    office.misses(60)
    assert size() == before
    assert office.proposed()[0]["evidence"]["jobs"] == 170


def decide_in_turn(office, verdicts):
    for letter in verdicts:
        proposal = office.raise_().model_dump()
        ok(office.decide(proposal, {"a": "accept", "r": "reject"}[letter]))


@pytest.mark.parametrize(
    ("verdicts", "noisy"),
    [("rrr", False), ("rrra", True), ("rraa", False), ("rrrrrrraaaaa", False), ("aaaaaaarrrrrr", True)],
)
def test_more_than_half_of_the_last_ten_decisions_and_at_least_four_are_noise(office, verdicts, noisy):
    decide_in_turn(office, verdicts)
    assert len(office.proposed("tighten_criteria")) == noisy


def test_criteria_tighten_a_step_at_a_time_and_only_with_consent(office):
    decide_in_turn(office, "arrr")
    [first] = office.proposed()
    assert first["proposed"] == {"min_jobs": 3, "min_days": 60, "min_reason_domains": 3}
    shown = office.read("proposals/criteria")["criteria"][0]
    assert (shown["criteria"]["min_jobs"], shown["accept_rate"]) == (2, 0.25)
    ok(office.decide(first, "accept"))
    assert office.read("proposals/criteria")["criteria"][0]["criteria"]["min_days"] == 60
    assert office.proposed() == []
    decide_in_turn(office, "rrrr")
    [second] = office.proposed()
    assert second["proposed"] == {"min_jobs": 4, "min_days": 90, "min_reason_domains": 4}
    ok(office.decide(second, "reject"))
    assert office.proposed() == []


def test_accepting_tighter_criteria_never_loosens_one(office):
    decide_in_turn(office, "rrrr")
    [proposal] = office.proposed()
    refused(office.decide(proposal, "modify", value={"min_days": -1}), 400)
    ok(office.operator.put("/api/proposals/criteria/rate_template", json={"min_days": 100}))
    ok(office.decide(proposal, "accept"))
    criteria = office.read("proposals/criteria")["criteria"][0]["criteria"]
    assert (criteria["min_jobs"], criteria["min_days"]) == (3, 100)
