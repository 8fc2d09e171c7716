"""The console in one tab, as its user handles it."""

from urllib.parse import quote, urlencode

from playwright.sync_api import expect

DESKTOP = {"width": 1280, "height": 860}
PHONE = {"width": 375, "height": 700}

_OVERFLOWING = """() => [...document.querySelectorAll("body *")]
    .filter((it) => !it.closest("thead, .unseen"))
    .filter((it) => {
        const frame = it.parentElement.closest(".card, dialog") ?? document.documentElement;
        return it.getBoundingClientRect().right > frame.getBoundingClientRect().right + 1;
    })
    .map((it) => it.outerHTML.slice(0, 80))"""

# A word whose letters stand on two lines.
_BROKEN_WORDS = """() => {
    const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const broken = [];
    for (let node; (node = texts.nextNode()); ) {
        if (node.parentElement.closest("thead, .unseen, pre, code")) continue;
        for (const { 0: word, index } of node.data.matchAll(/\\d[\\d.,]*\\d|[a-z]{2,}/gi)) {
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + word.length);
            if (new Set([...range.getClientRects()].map((it) => it.top)).size > 1) broken.push(word);
        }
    }
    return broken;
}"""


class Console:
    def __init__(self, page, url, key):
        self.page, self.url, self.key = page, url, key
        self.main = page.get_by_role("main")
        self.dialog = page.get_by_role("dialog")
        self.problems = []
        self.before_visit = lambda: None
        self._refusals = []
        page.on("pageerror", lambda error: self.problems.append(str(error)))
        page.on("console", self._on_message)
        page.on("request", lambda it: it.url.startswith(f"{url}/") or self.problems.append(it.url))

    def _on_message(self, message):
        if message.type in ("error", "warning") and not any(it in message.text for it in self._refusals):
            self.problems.append(message.text)

    def expect_refusals(self, *statuses):
        """Chromium logs every failed request, also those that a test provokes."""
        self._refusals += [f"status of {it}" if isinstance(it, int) else it for it in statuses]

    def submit_key(self, key):
        self.page.get_by_label("Key").fill(key)
        self.page.keyboard.press("Enter")

    def sign_in(self):
        self.page.goto(self.url)
        self.submit_key(self.key)
        expect(self.page.get_by_role("navigation")).to_be_visible()
        return self.settle()

    def visit(self, name, **query):
        self.before_visit()
        fragment = f"#/{name}?{urlencode(query, quote_via=quote)}"
        self.page.evaluate(
            """(fragment) => new Promise((drawn) => {
                history.replaceState(null, "", "#");
                addEventListener("hashchange", () => drawn(), { once: true });
                location.hash = fragment;
            })""",
            fragment,
        )
        return self.settle()

    def settle(self):
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
        return self

    def press(self, name):
        scope = self.dialog if self.dialog.count() else self.page
        scope.get_by_role("button", name=name, exact=True).click()
        return self.settle()

    def shows(self, *texts):
        for text in texts:
            expect(self.main).to_contain_text(text)

    def rows(self, table):
        return self.page.get_by_role("table", name=table).locator("tbody tr")

    def hold(self, pattern):
        """Keeps matching requests in the list that it returns, until the test lets them go on."""
        held = []
        self.page.route(pattern, lambda it: held.append(it))
        return held

    def broken_words(self):
        return self.page.evaluate(_BROKEN_WORDS)

    def overflowing(self):
        too_wide = self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
        return self.page.evaluate(_OVERFLOWING) + ["the page"] * too_wide
