import pytest
from playwright.sync_api import expect

from tests.browser import proposals
from tests.browser.driver import PHONE
from tests.world import ok
from trackrecord.domain.ids import id_to_path

pytestmark = pytest.mark.browser

MARKUP = "\"'><img src=x onerror=alert(1)><b>&amp;" + "W" * 120


def assert_stays_text_and_fits(console):
    console.shows(MARKUP)
    expect(console.main.locator("img, b")).to_have_count(0)
    assert console.overflowing() == []


@pytest.mark.parametrize("width", [375, 1280])
def test_markup_in_a_record_stays_text_and_fits(world, console, width):
    provider, requester = world.as_(MARKUP, owner=f"{MARKUP}o"), f"{MARKUP}r"
    names = {"provider_agent": MARKUP, "requester_agent": requester, "skill_id": MARKUP}
    names |= {"provider_version": MARKUP, "cost_usd": 1}
    for number in range(3):
        job = {"transaction_id": f"{MARKUP}{number}", "timestamp": world.ago(days=8)}
        ok(world.review(1, by="hub", quality_details=MARKUP, **job, **names), 201)
    reply = {"requester_agent": requester, "text": MARKUP}
    assert provider.post(
        f"/api/transactions/{id_to_path(f'{MARKUP}0')}/feedback/reply", json=reply
    ).is_success
    verdict = {"requester_agent": requester, "name": MARKUP, "source": "model", "success": False}
    ok(world.as_("hub").post(f"/api/transactions/{id_to_path(f'{MARKUP}0')}/evaluations", json=verdict), 201)
    adjustment = {"skill_id": MARKUP, "description": MARKUP}
    ok(provider.post(f"/api/agents/{id_to_path(MARKUP)}/adjustments", json=adjustment), 201)
    world.run("aggregate")
    world.run("weekly_summary")

    console.page.set_viewport_size({**PHONE, "width": width})
    for page in ("rankings", "agents", "agent", "audit", "domain", "judges", "search"):
        assert_stays_text_and_fits(console.visit(page, id=MARKUP, q=MARKUP))
    for tab, sign in {
        "overview": "Failure",
        "reviews": "replied",
        "summaries": "Week",
        "report": "Error",
    }.items():
        console.visit("provider", id=MARKUP, tab=tab).shows(sign)
        assert_stays_text_and_fits(console)


@pytest.mark.parametrize(
    "raise_it", [it for it in proposals.EVERY_KIND if it is not proposals.tighten_criteria]
)
def test_markup_in_a_proposal_stays_text_and_fits(world, console, raise_it):
    diff = {"diff": f"+{MARKUP}"} if raise_it is proposals.checkpoint else {}
    console.visit("inbox", id=raise_it(world, MARKUP, **diff)["proposal_id"])
    assert_stays_text_and_fits(console)
    console.page.set_viewport_size(PHONE)
    assert_stays_text_and_fits(console)
    console.page.get_by_label("Note").fill(MARKUP)
    if console.press("Accept").dialog.count():
        assert console.overflowing() == []
        console.press("Accept")
    console.shows("Accepted by")
    assert_stays_text_and_fits(console)
    if raise_it in (proposals.common_miss, proposals.prevention_rule):
        assert_stays_text_and_fits(console.visit("rules"))


def test_awkward_ids_lead_to_their_own_provider(world, console):
    ids = ["a/b", "a%2Fb", "a+b", "a b", "a#b?c&d=e", "..", "~YQ", "翻譯🙂", "did:key:z6Mk", "__proto__"]
    for id_ in ids:
        ok(world.review(5, provider_agent=id_, skill_id="a+b/c,d", quality_details=f"For {id_}!"), 201)
    world.run("aggregate")
    for id_ in ids:
        console.visit("rankings").main.get_by_role("link", name=id_, exact=True).click()
        console.shows("Score in a+b/c,d")
        console.press("Reviews").shows(f"For {id_}!")


def test_the_browser_refuses_to_make_markup_from_a_string(demo):
    demo.expect_refusals("TrustedHTML")
    attempt = "() => { try { document.body.innerHTML = '<b>x</b>' } catch (error) { return error.name } }"
    assert demo.page.evaluate(attempt) == "TypeError"
