import pytest
from playwright.sync_api import expect

from trackrecord_cli.local.gateway import Gateway

pytestmark = pytest.mark.browser


def test_loading_takes_at_most_five_invocations_and_then_one(served, open_console, monkeypatch):
    """Counted at the gateway, since a browser also reports what it took from its cache."""
    asked, handle = [], Gateway.handle
    monkeypatch.setattr(Gateway, "handle", lambda *request: asked.append(request) or handle(*request))
    page = open_console(served, None).page

    def invocations():
        asked.clear()
        page.goto("about:blank")
        page.goto(served, wait_until="networkidle")
        expect(page.get_by_role("heading")).to_have_text("Sign in")
        return len(asked)

    assert 3 <= invocations() <= 5
    assert invocations() == 1
