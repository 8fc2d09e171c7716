import secrets
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.driver import DESKTOP, Console
from tests.browser.stores import Lag
from tests.world import World, open_store
from trackrecord.services.agents import bootstrap_operator
from trackrecord.services.context import Context
from trackrecord.services.settings import Settings
from trackrecord.storage.dynamodb import DynamoStore
from trackrecord_cli.demo import play
from trackrecord_cli.local.server import running

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The address bar's pop-ups are pages that every new window loads, which doubles the cost of opening one.
# This list replaces Playwright's, so it also names the features that use the network.
UNUSED_FEATURES = [
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "PaintHolding"),
    *("Translate", "OptimizationHints", "MediaRouter", "DialMediaRouteProvider", "HttpsUpgrades"),
]


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.fail("These tests need chromium, chromium-browser or google-chrome on PATH.", pytrace=False)
    expect.set_options(timeout=15_000)
    with sync_playwright() as playwright:
        flags = [*OFFLINE, f"--disable-features={','.join(UNUSED_FEATURES)}"]
        launched = playwright.chromium.launch(executable_path=program, args=flags)
        yield launched
        launched.close()


@pytest.fixture(scope="session")
def marketplace(tmp_path_factory):
    """The demo's address and an operator's key. Tests share it, so they only read."""
    with open_store("sqlite", tmp_path_factory.mktemp("demo")) as store:
        context = Context(store, Settings())
        key = f"tr_{secrets.token_urlsafe(32)}"
        bootstrap_operator(context, key)
        play(context, key)
        with running(context) as url:
            yield url, key


@pytest.fixture
def open_console(browser):
    """Any test fails if its page throws, logs an error, breaks the security policy or asks another origin."""
    opened = []

    def open_(url, key, **options):
        context = browser.new_context(**{"viewport": DESKTOP, "reduced_motion": "reduce", **options})
        opened.append(Console(context.new_page(), url, key))
        return opened[-1]

    yield open_
    for console in opened:
        console.page.context.close()
    assert [problem for console in opened for problem in console.problems] == []


@pytest.fixture
def demo(marketplace, open_console):
    return open_console(*marketplace).sign_in()


@pytest.fixture
def world(request, tmp_path):
    """On SQLite, unless the test is marked `on_both_stores`."""
    with open_store(getattr(request, "param", "sqlite"), tmp_path) as store:
        world = World(store)
        world.now = datetime.now(UTC) - timedelta(hours=1)  # The browser's clock is the real one.
        yield world


@pytest.fixture
def lag(world, tmp_path):
    return Lag(world.context.store, tmp_path) if isinstance(world.context.store, DynamoStore) else None


@pytest.fixture
def served(world, lag):
    with running(replace(world.context, store=lag.store) if lag else world.context) as url:
        yield url


@pytest.fixture
def console(world, served, lag, open_console):
    """Signed in as the operator of an empty service, which the test fills through `world`."""
    console = open_console(served, world.keys["operator"]).sign_in()
    if lag:
        console.before_visit = lag.catch_up
    yield console
    console.page.context.close()  # before the service stops, or a late request would fail the test
