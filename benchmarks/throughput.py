"""Durable submits a second, over HTTP to a real `trackrecord serve`, all about one provider."""

import http.client
import json
import os
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.market import DETAIL, PROVIDER, RATINGS
from trackrecord.client import Client

CLIENTS = 4
REVIEWS_EACH = 1000  # under the write limit


def measure(folder: Path, scale: float) -> Iterator[Figure]:
    each = int(REVIEWS_EACH * scale)
    with _serving(folder) as (port, operator), ThreadPoolExecutor(CLIENTS) as pool:
        keys = {f"buyer-{n}": operator.add_agent(f"buyer-{n}").key for n in range(CLIENTS)}
        operator.review("warm-up", "another", "tts", 5)
        start = time.perf_counter()
        list(pool.map(partial(_submit, port, each), keys, keys.values()))
        seconds = time.perf_counter() - start
        stored = operator.reliability(PROVIDER).feedback_count
    yield Figure(
        "local submits a second",
        stored / seconds,
        at_least=300,
        note=f"{CLIENTS} clients, {stored:,} reviews",
    )


def _submit(port: int, count: int, requester: str, key: str) -> None:
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    review = {
        "requester_agent": requester,
        "provider_agent": PROVIDER,
        "skill_id": "tts",
        "quality_details": DETAIL,
    }
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        for number in range(count):
            body = {**review, "transaction_id": f"job-{number}", "rating": RATINGS[number % len(RATINGS)]}
            connection.request("POST", "/api/feedback", json.dumps(body).encode(), headers)
            response = connection.getresponse()
            reply = response.read()
            if response.status != 201:
                raise RuntimeError(f"A review was answered {response.status}: {reply!r}")


@contextmanager
def _serving(folder: Path) -> Iterator[tuple[int, Client]]:
    key = secrets.token_hex(24)
    command = [
        sys.executable,
        "-u",
        "-m",
        "trackrecord_cli",
        "serve",
        "--port",
        "0",
        "--data-dir",
        str(folder),
    ]
    environment = {**os.environ, "TRACKRECORD_OPERATOR_KEY": key, "XDG_CONFIG_HOME": str(folder)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            ports = (re.search(r"serving on http://127.0.0.1:(\d+)", line) for line in server.stdout or ())
            port = int(next(found for found in ports if found)[1])
            yield port, Client(f"http://127.0.0.1:{port}", key)
        finally:
            server.terminate()
