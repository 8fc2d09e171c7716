import pytest

from tests.docs.pages import PAGES, ROOT, examples
from tests.docs.reader import follow

# tests/files/test_import.py runs these examples, and checks what they print too.
RUN_ELSEWHERE = {"docs/files.md"}


@pytest.mark.parametrize("page", [it for it in PAGES if it not in RUN_ELSEWHERE and examples(ROOT / it)])
def test_a_pages_examples_run(page, tmp_path, monkeypatch):
    follow(ROOT / page, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "block",
    [
        "python\nassert 1 == 2",
        "console\n$ trackrecord reliability nobody",
        "console\n$ trackrecord heartbeat --no-such-flag",
        "console\n$ trackrecord --version\nError: shown, but not raised",
        "console\n$ false | cat",
        "console\n$ export TRACKRECORD_KEY=tr_wrong\n$ trackrecord heartbeat",
    ],
)
def test_a_broken_example_is_caught(block, tmp_path, monkeypatch):
    page = tmp_path / "page.md"
    page.write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError):
        follow(page, tmp_path, monkeypatch)
