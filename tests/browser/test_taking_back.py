import pytest
from playwright.sync_api import expect

from tests.browser import proposals
from tests.browser.stores import on_both_stores
from tests.verification.gatekeeping import decide
from tests.world import ok

pytestmark = pytest.mark.browser


@on_both_stores
def test_common_misses_and_prevention_rules_are_removed(world, console):
    for raise_it in (proposals.common_miss, proposals.prevention_rule):
        ok(decide(world, raise_it(world)["proposal_id"], "accept"))
    console.visit("rules").shows("scaffolding3,000 USD")
    console.press("Remove scaffolding").press("Remove").shows("No common misses")
    console.press("Remove F401").press("Remove").shows("No prevention rules")
    for route in ("common-misses", "projects/shop/rules"):
        assert ok(world.as_("operator").get(f"/api/{route}"))["count"] == 0


@on_both_stores
def test_an_unregistered_provider_is_retired_found_and_brought_back(world, console):
    for name in ("seller", "rival"):
        ok(world.review(provider_agent=name), 201)
    console.visit("provider", id="seller").press("Retire").press("Retire").shows("Retired.", "Score in tts")
    console.visit("rankings").shows("1 provider")
    expect(console.rows("Rankings")).to_contain_text(["rival"])
    console.visit("search", q="sell").shows("Retired")
    console.visit("provider", id="seller").press("Bring back").press("Bring back")
    expect(console.main).not_to_contain_text("Retired.")
    expect(console.visit("rankings").rows("Rankings")).to_have_count(2)


def test_a_retired_agents_key_stops_and_nobody_retires_themselves(world, console):
    buyer = world.as_("buyer")
    console.visit("agent", id="buyer").press("Retire").press("Retire").shows("Retired.")
    expect(console.page.get_by_role("heading", level=1)).to_be_focused()
    assert buyer.get("/api/me").status_code == 401
    console.visit("agents").shows("Retired")
    expect(console.visit("agent", id="operator").main.get_by_role("button", name="Retire")).to_have_count(0)


@on_both_stores
def test_a_jobs_text_is_erased_from_its_review_or_by_its_id(world, console):
    for name in ("job/1", "job/2"):
        ok(world.review(2, transaction_id=name, quality_details=f"Sent {name} to 4 Elm Row"), 201)
    console.visit("provider", id="seller", tab="reviews").press("Erase the text of job/1").press("Erase")
    console.shows("Text erased")
    expect(console.page.locator(".reviews p")).to_have_text(["Sent job/2 to 4 Elm Row"])

    console.visit("erase").page.get_by_label("Transaction id").fill("job/2")
    console.page.get_by_label("Requester").fill("buyer")
    for answer in ("Text erased", "The job holds no text"):
        expect(console.press("Erase its text").press("Erase").page.get_by_role("status")).to_have_text(answer)
    assert [(it["rating"], it["quality_details"]) for it in world.read("reviews")["feedbacks"]] == [
        (2, None)
    ] * 2


@on_both_stores
def test_every_agents_memories_about_an_object_are_found_and_erased(world, console, monkeypatch):
    monkeypatch.setattr("trackrecord.services.memory.objects.ERASED_PER_REQUEST", 1)
    for agent, about in (("clerk", "user/7"), ("porter", "user/7"), ("porter", "user/8")):
        memory = {"object_id": about, "summary": "Prefers <b>mornings</b>", "confidence": 0.5}
        ok(world.as_(agent).post("/api/memories", json=memory), 201)

    def find(about):
        console.visit("erase").page.get_by_label("Object id").fill(about)
        return console.press("Find")

    expect(find("user/7").rows("Memories")).to_contain_text(["</b>clerk", "</b>porter"])
    console.press("Erase them all").press("Erase").shows("2 memories erased")
    find("user/7").shows("No memories about this object")
    expect(find("user/8").rows("Memories")).to_have_count(1)
