"""Real servers and clients: writers that race, `kill -9`, and a disk that fills up."""

import resource
import sqlite3
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager

import pytest

from tests.durability import writers
from tests.durability.findings import findings, items
from tests.platform.serving import bearer, serving
from tests.world import ok, refused
from trackrecord.services.context import Context
from trackrecord.services.reviews.totals import update_totals
from trackrecord.services.settings import Settings
from trackrecord.storage.sqlite import SqliteStore

KEY = "tr_operator_key_of_the_durability_tests"


@pytest.fixture
def database(tmp_path):
    return tmp_path / "data" / "trackrecord.db"


@pytest.fixture
def serve(tmp_path, database, monkeypatch):
    monkeypatch.setenv("TRACKRECORD_OPERATOR_KEY", KEY)

    @contextmanager
    def started(name):
        (tmp_path / name).mkdir()
        with serving(tmp_path / name, "--data-dir", database.parent) as server:
            server.http.headers.update(bearer(KEY))
            yield server

    return started


@contextmanager
def opened(database):
    with closing(SqliteStore(database)) as store:
        yield Context(store, Settings())


@contextmanager
def writing(servers, reviews, requesters):
    urls = ",".join(server.url for server in servers)
    command = [sys.executable, writers.__file__, KEY, str(reviews), urls, *requesters]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def poll(server, cursor="", limit=1000):
    query = {"recipient": "seller", "cursor": cursor, "limit": limit}
    page = ok(server.http.get("/api/feedback", params=query))
    return [review["feedback_id"] for review in page["feedbacks"]], page["next_cursor"]


def reliability(server):
    return ok(server.http.get("/api/providers/seller/reliability"))


def feedback_ids(lines):
    return [line.split()[2] for line in lines]


def test_sixteen_clients_on_two_servers_add_up_exactly_and_a_poll_sees_each_review_once(serve, database):
    with serve("one") as one, serve("two") as two, opened(database) as context, ExitStack() as running:
        clients = [
            running.enter_context(writing([one, two], 12, [f"buyer-{process}-{n}" for n in range(4)]))
            for process in range(4)
        ]
        seen, cursor, polls = [], "", 0
        while True:
            are_done = all(client.poll() is not None for client in clients)
            news, cursor = poll((one, two)[polls % 2], cursor, limit=7)
            seen += news
            polls += 1
            if polls % 5 == 0 and not are_done:  # A job and a rebuild join in, and must disturb nothing.
                update_totals(context, "seller", context.clock())
                assert findings(context, repair=polls % 10 == 0) == []
            if are_done and not news:
                break

        assert [client.returncode for client in clients] == [0] * 4
        acknowledged = feedback_ids(line for client in clients for line in client.stdout)
        assert len(set(seen)) == 192
        assert sorted(seen) == sorted(acknowledged)
        expected = {"feedback_count": 192, "total_hires": 192, "repeat_hires": 176, "avg_feedback_score": 4}
        assert reliability(two).items() >= (expected | {"current_streak": 192}).items()
        assert findings(context) == []


def test_kill_9_during_writes_loses_nothing_acknowledged(serve, database):
    acknowledged, buyers = [], []
    for life in range(2):
        buyers += [f"buyer-{life}-{n}" for n in range(4)]
        with serve(f"life-{life}") as server, writing([server], 1000, buyers[-4:]) as clients:
            acknowledged += [clients.stdout.readline() for _ in range(30)]
            server.process.kill()
            acknowledged += clients.communicate(timeout=60)[0].splitlines()
            assert clients.returncode == 0

    with serve("after") as server:
        stored = poll(server)[0]
        assert set(feedback_ids(acknowledged)) <= set(stored)
        # Each client had one review on its way. Sent again, it counts once, whether or not it had arrived.
        for buyer in buyers:
            number = sum(line.split()[0] == buyer for line in acknowledged)
            assert server.http.post("/api/feedback", json=writers.review(buyer, number)).status_code in (
                201,
                409,
            )
        assert (
            reliability(server)["feedback_count"] == len(poll(server)[0]) == len(acknowledged) + len(buyers)
        )
    with opened(database) as context:
        assert findings(context) == []


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="Only Linux can limit another process's files.")
def test_a_server_whose_files_cannot_grow_refuses_writes_keeps_reading_and_recovers(serve, database):
    with serve("server") as server:
        ok(server.http.post("/api/feedback", json=writers.review("buyer", 0)), 201)
        room = database.with_name("trackrecord.db-wal").stat().st_size + 100_000
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, limits[1]))
        for stored in range(1, 200):
            reply = server.http.post("/api/feedback", json=writers.review("buyer", stored))
            if reply.status_code != 201:
                break
        assert "free space" in refused(reply, 503)["message"]
        assert reply.headers["Retry-After"] == "60"
        assert reliability(server)["feedback_count"] == len(poll(server)[0]) == stored

        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)
        ok(server.http.post("/api/feedback", json=writers.review("buyer", stored)), 201)
    with opened(database) as context, closing(sqlite3.connect(database)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert findings(context) == []


def test_a_new_database_opens_while_another_process_is_making_it(tmp_path):
    path = tmp_path / "trackrecord.db"
    with closing(sqlite3.connect(path, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        finishing = threading.Timer(0.2, other.rollback)
        finishing.start()
        try:
            with opened(path) as context:
                assert items(context.store) == {}
        finally:
            finishing.join()


def test_a_full_disk_gives_a_clear_error_and_harms_nothing(sqlite_world):
    world, store = sqlite_world, sqlite_world.context.store
    ok(world.review(), 201)
    [connection] = store._connections
    connection.execute("PRAGMA max_page_count = 1")  # SQLite makes this the pages that it has
    for _ in range(100):
        before = items(store)
        if (reply := world.review(quality_details="x" * 500)).status_code != 201:
            break
    assert "disk is full. Nothing was stored" in refused(reply, 503, "disk_full")["message"]
    assert items(store) == before
    assert len(world.read("heartbeat")["feedbacks"]) == world.reliability()["feedback_count"]
    connection.execute("PRAGMA max_page_count = 100000")
    ok(world.review(), 201)
    assert findings(world.context) == []
