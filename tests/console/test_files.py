import re
from urllib.parse import urljoin

import pytest

from tests.world import refused
from trackrecord_cli.local.lambdas import load_function

console = load_function("console")
FILES = sorted(path for path in console.STATIC.rglob("*") if path.is_file() and path.suffix != ".html")


def url_of(path):
    return f"/console/{path.relative_to(console.STATIC).as_posix()}"


@pytest.fixture
def http(sqlite_world):
    return sqlite_world.http()


def test_the_page_needs_no_key(http):
    page = http.get("/")
    assert (page.status_code, page.headers["content-type"]) == (200, "text/html; charset=utf-8")
    assert "<title>Trackrecord</title>" in page.text


def test_every_file_is_served_unchanged_with_its_type(http):
    types = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
    assert http.get("/console/index.html").text == http.get("/").text
    for path in FILES:
        reply = http.get(url_of(path))
        assert reply.content == path.read_bytes(), path
        assert reply.headers["content-type"] == f"{types[path.suffix]}; charset=utf-8"


@pytest.mark.parametrize("url", ["/", "/console/icon.svg", "/console/missing.js"])
def test_every_answer_forbids_inline_code_other_origins_and_framing(http, url):
    headers = http.get(url).headers
    policy = dict(part.split(" ", 1) for part in headers["content-security-policy"].split("; "))
    assert policy.pop("require-trusted-types-for") == "'script'"
    assert set(policy.values()) == {"'self'", "'none'"}
    assert {policy[name] for name in ("default-src", "frame-ancestors", "base-uri")} == {"'none'"}
    assert headers["x-content-type-options"] == "nosniff"


@pytest.mark.parametrize(
    "name",
    [
        "../app.py",
        "js/../../app.py",
        "..\\app.py",
        "%2e%2e/app.py",
        "../static/index.html",
        str(console.STATIC / "index.html"),
        "index.html\0.js",
        "js",
        "",
        "x" * 5000,
    ],
    ids=range(10),
)
def test_only_a_files_own_name_reaches_it(name):
    assert console.handler({"pathParameters": {"file": name}}, None)["statusCode"] == 404


def test_a_missing_file_gets_the_apis_error_shape(http):
    reply = http.get("/console/missing.js")
    assert refused(reply, 404, "file_not_found")["correlation_id"] == reply.headers["x-correlation-id"] != ""


def test_a_file_is_sent_again_only_if_the_browser_has_another(http):
    tag = http.get("/").headers["etag"]
    unchanged = http.get("/", headers={"If-None-Match": f"W/{tag}"})
    assert (unchanged.status_code, unchanged.content) == (304, b"")
    assert http.get("/console/icon.svg", headers={"If-None-Match": tag}).status_code == 200


def links_in(http):
    return re.findall(r'(?:href|src)="([^"]+)"', http.get("/").text)


def test_a_file_may_be_kept_only_under_the_name_of_its_content(http):
    assert http.get("/").headers["cache-control"] == "no-cache"
    assert len(links_in(http)) == 3
    for url in links_in(http):
        assert http.get(url).headers["cache-control"] == "public, max-age=31536000, immutable"
        assert http.get(f"{url}0").headers["cache-control"] == "no-cache"


def test_an_edited_module_changes_the_scripts_name_alone(http, monkeypatch, tmp_path):
    before = links_in(http)
    edited = tmp_path / "dom.js"
    edited.write_text(console._FILES["js/dom.js"].read_text("utf-8") + "// edited\n", "utf-8")
    monkeypatch.setitem(console._FILES, "js/dom.js", edited)
    (renamed,) = set(links_in(http)) - set(before)
    assert "// edited" in http.get(renamed).text


def test_every_module_is_used_and_imports_only_what_another_exports(http):
    """The joined script would take a missing export for undefined, where modules refuse to load."""
    reached, waiting = set(), {"/console/js/main.js"}
    while waiting:
        url = waiting.pop()
        reached.add(url)
        for names, relative in re.findall(r'import \{([^}]+)\} from "([^"]+)"', http.get(url).text):
            imported = urljoin(url, relative)
            exported = re.findall(r"^export (?:async )?\w+ (\w+)", http.get(imported).text, re.MULTILINE)
            assert set(re.findall(r"\w+", names)) <= set(exported), (url, relative)
            waiting |= {imported} - reached
    assert reached == {url_of(path) for path in FILES if path.suffix == ".js"}
    assert not re.findall(r"^(?:import|export)\b.*", http.get("/console/console.js").text, re.MULTILINE)
