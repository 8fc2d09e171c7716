import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_an_empty_service_says_what_will_fill_each_page(console):
    console.expect_refusals(404)
    console.shows("Send your first job", "trackrecord serve --demo")
    console.visit("inbox").shows("Nothing waits for you")
    console.press("Near misses").shows("No near misses")
    console.visit("audit", event_type="nothing").shows("No such events")
    console.visit("judges").shows("No judges")
    console.visit("rules").shows("No common misses", "No prevention rules")
    console.visit("provider", id="operator").shows("No score yet", "No transactions yet", "No signals")
    console.press("Reviews").shows("No reviews yet")
    console.press("Summaries").shows("No summaries yet")
    console.press("Report").shows("Nothing to recommend")


def test_a_link_to_nothing_says_so(demo):
    demo.expect_refusals(404)
    for page in ("nowhere", "constructor", "provider", "domain", "search"):
        demo.visit(page).shows("Page not found")
    for page in ("agent", "provider", "domain"):
        demo.visit(page, id="nobody").shows("Not found", "nobody")
    demo.visit("inbox", id="gone").shows("Not found")


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        ({"status": 503, "json": {"error": "unavailable", "message": "Busy. Retry.", "issues": []}}, "Busy."),
        ({"status": 429, "json": {"message": "Limit Exceeded"}}, "Too many requestsLimit Exceeded"),
        ({"status": 502, "body": "<h1>Bad gateway</h1>"}, "The service answered 502."),
        ({"status": 200, "body": "<h1>Guest network</h1>"}, "was not JSON"),
        (None, "Can't reach the service"),
    ],
)
def test_a_failure_is_explained_and_can_be_retried(demo, answer, shown):
    demo.expect_refusals(429, 502, 503, "ERR_FAILED")
    demo.page.route("**/api/agents?*", lambda it: it.fulfill(**answer) if answer else it.abort(), times=1)
    expect(demo.visit("agents").page.get_by_role("alert")).to_contain_text(shown)
    demo.press("Try again").shows("review-drifting")


def test_an_outage_at_a_reload_keeps_the_key(demo):
    demo.expect_refusals(503)
    demo.page.route("**/api/me", lambda it: it.fulfill(status=503, json={"message": "Away"}), times=1)
    demo.page.reload()
    demo.press("Try again").shows("Rankings")


def test_an_empty_page_is_not_taken_for_the_end_of_a_list(demo):
    page = {"agents": [], "count": 0, "next_cursor": "", "has_more": True}
    demo.page.route("**/api/agents?*", lambda it: it.fulfill(json=page), times=1)
    demo.visit("agents").shows("review-drifting")


def test_a_slow_answer_does_not_replace_a_later_one(demo):
    held = demo.visit("provider", id="review-drifting").hold("**/summaries?*")
    with demo.page.expect_request("**/summaries?*"):
        demo.page.get_by_role("button", name="Summaries").click()
    demo.press("Report").shows("Recommendations")
    with demo.page.expect_request_finished(lambda it: "/summaries" in it.url):
        held[0].continue_()
    demo.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    demo.shows("Recommendations")
