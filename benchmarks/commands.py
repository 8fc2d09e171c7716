"""A client command from start to end, beside the release's."""

import os
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.release import ROOT, checkout, run
from trackrecord import Client
from trackrecord.services.agents import bootstrap_operator
from trackrecord.services.context import Context
from trackrecord.services.settings import Settings
from trackrecord.storage.sqlite import SqliteStore
from trackrecord_cli.local.server import running

RUNS = 21
COMMANDS = (
    "reputation seller",
    "reputation seller --json",
    "reliability seller",
    "agents list",
    "proposals list",
)


def measure(folder: Path, scale: float, release: str) -> Iterator[Figure]:
    trees = (checkout(release, folder), ROOT)
    context = Context(SqliteStore(folder / "db"), Settings())
    with running(context) as url:
        os.environ.update(TRACKRECORD_URL=url, TRACKRECORD_KEY=bootstrap_operator(context, None) or "")
        Client().review("job", "seller", "tts", 5)
        for command in COMMANDS:
            runs = [
                [run(*command.split(), tree=it).cpu_seconds for it in trees]
                for _ in range(round(RUNS * scale))
            ]
            released, ours = (statistics.median(column) for column in zip(*runs, strict=True))
            note = f"{ours:.3f} s over {released:.3f} s of processor time"
            yield Figure(f"{command}, over the release's", ours / released, "x", at_most=0.5, note=note)
