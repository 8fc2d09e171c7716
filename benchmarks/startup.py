"""Start-up of the built submit function, beside the least that such a function could be."""

import os
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from scripts.find_lambda_python import find_lambda_python

BUILD = Path(__file__).parent.parent / ".aws-sam" / "build"
RUNS = 21

_BARE_HANDLER = """
import boto3
from aws_lambda_powertools import Logger
from aws_lambda_powertools.event_handler import APIGatewayHttpResolver
from pydantic import BaseModel

logger = Logger()
client = boto3.client("dynamodb")
api = APIGatewayHttpResolver(enable_validation=True)

class Review(BaseModel):
    rating: int

@api.post("/api/feedback")
def submit(body: Review) -> Review:
    return body

handler = api.resolve
"""
_TIMED_IMPORT = "import time; start = time.perf_counter(); import app; print(time.perf_counter() - start)"
# Validators are built on first use, so part of the start-up falls into the first request.
_TIMED_FIRST_REQUEST = """
import json, pathlib, tempfile, time, types
import app
from trackrecord.services.agents import issue_recovery_key
from trackrecord.services.context import Context
from trackrecord.services.settings import Settings
from trackrecord.storage.sqlite import SqliteStore
from trackrecord.web import runtime

with tempfile.TemporaryDirectory() as folder:
    context = Context(SqliteStore(pathlib.Path(folder, "db")), Settings())
    runtime.install(context)
    headers = {"authorization": f"Bearer {issue_recovery_key(context)}"}
    review = dict(transaction_id="t", requester_agent="a", provider_agent="b", skill_id="s", rating=5)
    event = {"routeKey": "POST /api/feedback", "headers": headers, "body": json.dumps(review)}
    invocation = types.SimpleNamespace(aws_request_id="r", get_remaining_time_in_millis=lambda: 25_000)
    start = time.perf_counter()
    reply = app.handler(event, invocation)
    assert reply["statusCode"] == 201, reply
    print(time.perf_counter() - start)
"""


def measure(folder: Path, _scale: float) -> Iterator[Figure]:
    submit = BUILD / "SubmitFunction"
    if not submit.exists():
        raise SystemExit("The start-up benchmark needs the built functions. Run `make build` first.")
    (folder / "app.py").write_text(_BARE_HANDLER)
    python = str(find_lambda_python())
    cases = ((_TIMED_IMPORT, folder), (_TIMED_IMPORT, submit), (_TIMED_FIRST_REQUEST, submit))
    runs = [[_milliseconds(python, *case) for case in cases] for _ in range(RUNS)]
    bare, ours, first = (statistics.median(column) for column in zip(*runs, strict=True))
    note = f"{bare:.0f} ms, {ours:.0f} ms; the first request takes {first:.0f} ms"
    yield Figure("submit's start-up over a bare handler's", ours / bare, "x", at_most=1.3, note=note)


def _milliseconds(python: str, code: str, function: Path) -> float:
    environment = {
        **{name: value for name, value in os.environ.items() if name.startswith("AWS_")},
        "AWS_LAMBDA_FUNCTION_NAME": "benchmark",
        "PYTHONPATH": f"{function}{os.pathsep}{BUILD / 'SharedLayer' / 'python'}",
    }
    command = [python, "-S", "-B", "-c", code]  # no site-packages, and no new bytecode, as on Lambda
    done = subprocess.run(command, env=environment, cwd=function, stdout=subprocess.PIPE, check=True)
    return float(done.stdout) * 1000
