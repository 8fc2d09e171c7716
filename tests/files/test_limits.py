"""Input past the limits, read by the real command under a cap on memory and processor time."""

import io
import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from trackrecord.client.atomic import replace_atomically
from trackrecord_cli.files.limits import LONGEST_ROW

HEADER = b"requester_agent,provider_agent,skill_id,rating\n"
MEGABYTE = 1 << 20
SHEET = "xl/worksheets/sheet1.xml"


def text(start, filler, megabytes=400):
    def write(path):
        with path.open("wb") as file:
            file.writelines([start, *[filler * MEGABYTE] * megabytes])

    return write


def workbook(*pieces):
    def write(path):
        book, plain = Workbook(), io.BytesIO()
        book.active.append(HEADER.decode().strip().split(","))
        book.save(plain)
        with ZipFile(plain) as source, ZipFile(path, "w", ZIP_DEFLATED) as target:
            for name in source.namelist():
                before, end, after = source.read(name).partition(b"</sheetData>")
                with target.open(name, "w") as part:
                    part.writelines([before, *(pieces if name == SHEET else ()), end, after])

    return write


def cell_of(*pieces):
    return workbook(b'<row r="2"><c r="A2" t="inlineStr"><is><t>', *pieces, b"</t></is></c></row>")


def hub_database(path):
    with closing(sqlite3.connect(path)) as hub, hub:
        hub.execute(f"CREATE TABLE feedback ({HEADER.decode()})")
        hub.execute("INSERT INTO feedback VALUES (zeroblob(?), 'b', 's', 5)", (LONGEST_ROW + 1,))


PAST_A_LIMIT = {
    "a far row": (workbook(b'<row r="2000000000"><c><v>1</v></c></row>'), "limit of 1,048,576 rows"),
    "a packed cell": (cell_of(*[b"x" * MEGABYTE] * 400), "limit of 200 times"),
    "a cell that packs less well": (cell_of(*(b"%0100d" % n**3 for n in range(90_000))), "8,000,000 bytes"),
    "commas": (text(HEADER, b",", 20), "row 2 on: the row is longer than the limit of 8,000,000"),
    "fewer commas": (text(HEADER, b",", 7), "limit of 16,384 columns"),
    "a CSV cell": (text(HEADER + b'a,b,"', b"x"), "row 2 on: the row is longer than the limit of 8,000,000"),
    "a JSON line": (text(b'{"rating": 5}\n{"skill": "', b"x"), "row 2 on: the row is longer"),
    "a JSON value": (text(b'[{"skill": "', b"x"), "limit of 8,000,000"),
    "a database's cell": (hub_database, "too big"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (300 * MEGABYTE,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_in_5_seconds_and_300_megabytes(desk, name):
    write, message = PAST_A_LIMIT[name]
    write(path := desk.folder / "input")
    command = [sys.executable, "-m", "trackrecord_cli", "import", path]
    result = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, timeout=60)
    path.unlink()
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_sheet_may_be_longer_than_a_row_may_be(desk):
    rows = (b'<row x="%010000d" y="%s"/>' % (0, (b"%d" % n**40)) for n in range(900))
    last = b"".join(b'<c t="inlineStr"><is><t>%s</t></is></c>' % it for it in (b"a", b"b", b"s", b"5"))
    workbook(*rows, b'<row r="1048576">%s</row>' % last)(desk.folder / "long.xlsx")
    assert desk.run("import", "long.xlsx").said.startswith("Imported 1 review.")


KILLED_WHILE_READING = """
import os, signal
from trackrecord.storage.sqlite import SqliteStore
from trackrecord_cli.main import run
SqliteStore.scan = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
run()
"""


@pytest.mark.parametrize("command", [("export", "out/backup.jsonl"), ("rebuild",)])
def test_a_killed_run_leaves_nothing_once_the_next_has_run(desk, command):
    desk.load(HEADER + b"a,b,s,5")
    (out := desk.folder / "out").mkdir()
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_WHILE_READING, *command], env=os.environ | {"TMPDIR": str(out)}
    )
    assert killed.returncode == -signal.SIGKILL
    assert desk.run(*command).ok
    assert {it.name for it in out.iterdir()} <= {"backup.jsonl"}


def test_a_draft_that_is_still_being_written_is_left_alone(tmp_path):
    with replace_atomically(tmp_path / "slow") as slow:
        slow.write(b"first")
        with replace_atomically(tmp_path / "quick") as quick:
            quick.write(b"second")
    assert {it.name: it.read_bytes() for it in tmp_path.iterdir()} == {"slow": b"first", "quick": b"second"}
