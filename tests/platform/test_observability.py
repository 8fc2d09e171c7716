"""What an operator on AWS sees: correlation ids, metrics, and the dashboard that shows them."""

import json
import logging

import pytest
from moto import mock_aws

from tests.durability import faults
from tests.world import World, ok, refused
from trackrecord.domain.errors import Unavailable
from trackrecord.storage.dynamodb import dynamodb_client
from trackrecord.web import runtime
from trackrecord.web.metrics import CountingStore
from trackrecord_cli.local.tables import create_tables
from trackrecord_cli.local.template import load_template

TEMPLATE = load_template()


def test_an_error_reply_names_the_id_on_its_log_line(sqlite_world, monkeypatch):
    def fail(*_):
        raise Unavailable("store_unavailable", "Busy.")

    lines, handler = [], logging.Handler()
    handler.emit = lambda record: lines.append(json.loads(runtime.logger.registered_formatter.format(record)))
    monkeypatch.setattr(logging.getLogger(runtime.logger.name), "handlers", [handler])
    monkeypatch.setattr(sqlite_world.context.store, "get_many", fail)
    replies = [sqlite_world.as_("operator").get("/api/me") for _ in range(2)]
    ids = [refused(reply, 503)["correlation_id"] for reply in replies]
    assert len(set(ids)) == 2
    assert ids == [it.headers["X-Correlation-Id"] for it in replies] == [it["correlation_id"] for it in lines]


@pytest.mark.parametrize(("method", "path"), [("POST", "/v1/traces"), ("GET", "/console/missing.js")])
def test_errors_outside_the_api_name_their_id_too(sqlite_world, method, path):
    reply = sqlite_world.http().request(method, path)
    assert reply.is_client_error
    assert reply.headers["X-Correlation-Id"] in reply.text


@mock_aws
def test_the_dashboard_shows_exactly_the_metrics_that_are_written(monkeypatch, capsys):
    client = dynamodb_client()
    dynamo = faults.FaultyDynamo(client, faults.Stopwatch())
    world = World(CountingStore(dynamo, create_tables(client), lambda _: None))
    world.as_("hub")
    monkeypatch.setenv("AWS_LAMBDA_FUNCTION_NAME", "any")
    monkeypatch.setenv("POWERTOOLS_METRICS_DISABLED", "false")
    dynamo.next(faults.COMMIT, faults.conflict)
    ok(world.review(by="hub", transaction_id="job"), 201)
    ok(world.record(transaction_id="job"), 201)
    ok(world.as_("hub").post("/api/choose", json={"domain": "tts"}))
    for job in TEMPLATE.schedules:
        world.run(job)
    dynamo.always(faults.COMMIT, faults.request_lost)
    refused(world.review(by="hub"), 503, "outcome_unknown")

    written, totals = set(), {}
    for line in (json.loads(it) for it in capsys.readouterr().out.splitlines() if '"_aws"' in it):
        (directive,) = line["_aws"]["CloudWatchMetrics"]
        name, (dimensions,) = directive["Metrics"][0]["Name"], directive["Dimensions"]
        written.add((name, *(part for it in sorted(dimensions) for part in (it, line[it]))))
        totals[name] = totals.get(name, 0) + sum(line[name])
    assert totals.pop("JobDuration") > 0
    assert totals == {"Reviews": 1, "Choices": 1, "CommitConflicts": 1, "UnknownOutcomes": 1}

    namespace = TEMPLATE.document["Globals"]["Function"]["Environment"]["Variables"][
        "POWERTOOLS_METRICS_NAMESPACE"
    ]
    ((_, dashboard),) = TEMPLATE.resources("AWS::CloudWatch::Dashboard")
    widgets = json.loads(dashboard["DashboardBody"]["Fn::Sub"])["widgets"]
    shown = [metric for widget in widgets for metric in widget["properties"]["metrics"]]
    assert {tuple(rest) for space, *rest in shown if space == namespace["Fn::Sub"]} == written


@pytest.mark.parametrize("metric", ["ReadThrottleEvents", "WriteThrottleEvents"])
def test_every_index_has_an_alarm_for_throttling(metric):
    indexes = {
        (name, index["IndexName"])
        for name, table in TEMPLATE.resources("AWS::DynamoDB::Table")
        for index in table.get("GlobalSecondaryIndexes", [])
    }
    queries = [
        it for _, alarm in TEMPLATE.resources("AWS::CloudWatch::Alarm") for it in alarm.get("Metrics", [])
    ]
    watched = [it["MetricStat"]["Metric"] for it in queries if "MetricStat" in it]
    dimensions = [[it["Value"] for it in one["Dimensions"]] for one in watched if one["MetricName"] == metric]
    assert {(it[0]["Ref"], it[1]) for it in dimensions if len(it) == 2} == indexes
