"""A client command from start to end, beside the first release's."""

import compileall
import os
import resource
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from trackrecord import Client
from trackrecord.services.agents import bootstrap_operator
from trackrecord.services.context import Context
from trackrecord.services.settings import Settings
from trackrecord.storage.sqlite import SqliteStore
from trackrecord_cli.local.server import running

ROOT = Path(__file__).parent.parent
RELEASE = "34af1e8"
RUNS = 31


def measure(folder: Path, scale: float) -> Iterator[Figure]:
    archive = subprocess.check_output(["git", "archive", RELEASE, "shared", "cli"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    for source in (folder / "shared", folder / "cli", ROOT / "shared", ROOT / "cli"):
        compileall.compile_dir(source, quiet=1)
    context = Context(SqliteStore(folder / "db"), Settings())
    key = bootstrap_operator(context, None) or ""
    with running(context) as url, Client(url, key) as client:
        client.review("job", "seller", "tts", 5)
        runs = [[_seconds(it, url, key) for it in (folder, ROOT)] for _ in range(round(RUNS * scale))]
    released, ours = (statistics.median(column) for column in zip(*runs, strict=True))
    note = f"{ours:.2f} s over {released:.2f} s of processor time"
    yield Figure("`trackrecord reputation` over the release's", ours / released, "x", at_most=0.5, note=note)


def _seconds(checkout: Path, url: str, key: str) -> float:
    sources = f"{checkout / 'shared'}{os.pathsep}{checkout / 'cli'}"
    environment = os.environ | {"PYTHONPATH": sources, "TRACKRECORD_URL": url, "TRACKRECORD_KEY": key}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.check_output(
        [sys.executable, "-m", "trackrecord_cli", "reputation", "seller"], env=environment
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
