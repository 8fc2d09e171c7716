import pytest
from playwright.sync_api import expect

from tests.browser.stores import on_both_stores
from tests.world import ok

pytestmark = pytest.mark.browser


def levels(world, agent_id="seller"):
    return {it["domain"]: it["level"] for it in world.read("trust", agent_id)["assignments"]}


@pytest.fixture
def two_domains(world):
    for domain, level in (("speech", "high"), ("translation", "medium")):
        ok(world.review(domain=domain), 201)
        world.client("operator").set_trust("seller", domain, level)


@on_both_stores
@pytest.mark.usefixtures("two_domains")
def test_trust_is_assigned_in_the_domain_you_came_from_and_removed(world, console):
    console.visit("domain", id="translation").rows("Providers").get_by_role("link").click()
    dialog = console.press("Report").press("Assign trust").dialog
    domain, level = dialog.get_by_label("Domain", exact=True), dialog.get_by_label("Level")
    expect(level).to_have_value("medium")
    for name, assigned in (("speech", "high"), ("translation", "medium")):
        domain.select_option(name)
        expect(level).to_have_value(assigned)
    level.select_option("low")
    expect(console.press("Assign").rows("Baseline")).to_contain_text(["speechHigh", "translationLow"])

    console.press("Remove trust in speech").press("Remove").shows("speechNot assigned")
    assert levels(world) == {"translation": "low"}


@pytest.mark.usefixtures("two_domains")
def test_a_new_domain_is_warned_of_and_a_stray_space_makes_none(world, console):
    dialog = console.visit("provider", id="seller", tab="report").press("Assign trust").dialog
    dialog.get_by_label("Domain", exact=True).select_option("Another domain…")
    dialog.get_by_label("Name of the domain").fill("Translation")
    expect(dialog.get_by_role("alert")).to_contain_text("Did you mean translation?")
    dialog.get_by_label("Name of the domain").fill("translation ")
    expect(dialog.get_by_role("alert")).to_have_count(0)
    dialog.get_by_label("Level").select_option("none")
    console.press("Assign")
    assert levels(world) == {"speech": "high", "translation": "none"}


@pytest.mark.usefixtures("two_domains")
def test_a_mistyped_provider_is_not_found_and_is_trusted_only_after_a_warning(world, console):
    console.expect_refusals(404)
    console.visit("provider", id="Seller", tab="report").shows("Not found")
    expect(console.rows("Matches")).to_contain_text("seller")
    expect(console.press("Assign it trust anyway").dialog).to_contain_text("Seller is a new name")
    console.press("Assign").shows("Baseline")
    assert levels(world, "Seller") == {"speech": "low"}


def test_advice_that_is_followed_by_hand_becomes_maintain(world, console):
    world.client("operator").set_trust("seller", "tts", "high")
    ok(world.review(3, by="hub", out_of_scope=True), 201)
    console.visit("provider", id="seller", tab="report").shows("Attenuatettsfrom high to medium")
    for level in ("medium", "none"):
        console.press("Assign trust").dialog.get_by_label("Level").select_option(level)
        ok(world.review(3, by="hub", out_of_scope=level == "none"), 201)
        console.press("Assign").shows("Maintaintts")
    expect(console.main).not_to_contain_text("none to none")


def test_unreviewed_failures_count(world, console):
    world.client("operator").set_trust("seller", "tts", "high")
    for _ in range(6):
        ok(world.record(failure_reason="bad_execution"), 201)
    world.run("aggregate")
    for page, query in (("provider", {"id": "seller", "tab": "report"}), ("inbox", {})):
        console.visit(page, **query).shows("6 of 6 jobs failed")
        expect(console.main).not_to_contain_text("0 of 0")
