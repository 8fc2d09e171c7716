"""`demo`: the whole loop on made-up data, in a folder that is thrown away."""

import tempfile
from contextlib import closing
from pathlib import Path

from trackrecord.client import Client
from trackrecord_cli.output import say


def demo() -> None:
    """Simulate a team and a marketplace, and print what the team, a provider and an operator would see."""
    from trackrecord.services.agents import issue_recovery_key
    from trackrecord.services.context import Context
    from trackrecord.services.settings import Settings
    from trackrecord.storage.sqlite import SqliteStore
    from trackrecord_cli.demo import play, story
    from trackrecord_cli.local.server import running

    say("Simulating one team and ten weeks of a marketplace through the HTTP API and the scheduled jobs...")
    with tempfile.TemporaryDirectory() as folder, closing(SqliteStore(Path(folder, "demo.db"))) as store:
        context = Context(store, Settings())
        key = issue_recovery_key(context)
        log = play(context, key)
        with running(context) as url, Client(url, key) as operator:
            story.tell(operator, log)
    say()
    say("To explore both in the console: trackrecord serve --demo")
