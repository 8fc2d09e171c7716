import json

import pytest
from openapi_spec_validator import OpenAPIV31SpecValidator

from scripts import openapi
from scripts.released_api import RECORD_FILE, add_to_record, breaks, record_of
from tests.world import ok
from trackrecord_cli.local.template import load_template


@pytest.fixture
def document():
    return json.loads(openapi.OPENAPI_FILE.read_bytes())


def model(document, name):
    return document["components"]["schemas"][name]


def limit_of(document):
    return next(it for it in document["paths"]["/api/agents"]["get"]["parameters"] if it["name"] == "limit")


def test_the_file_is_what_the_code_generates(document):
    is_fresh = document == openapi.generate()  # pytest would take minutes to show the difference
    assert is_fresh, "run `make openapi`"


def test_the_file_is_valid_and_served(document, sqlite_world):
    assert [error.message[:200] for error in OpenAPIV31SpecValidator(document).iter_errors()] == []
    assert ok(sqlite_world.http().get("/openapi.json")) == document


def test_it_has_exactly_the_templates_routes_apart_from_the_consoles_files_and_otlp(document):
    routes = {
        route.key.replace("+}", "}")
        for route in load_template().routes
        if route.function not in ("console", "telemetry")
    }
    assert set(record_of(document)) == routes


def test_money_is_a_number_and_a_route_shows_each_of_its_replies(document):
    record = record_of(document)
    assert record["POST /api/overrides"]["body.new_rate"] == "minimum:0 number required"
    assert record["POST /api/overrides"]["201.impact"] == "number required"
    assert {"200.proposals", "200:text/markdown"} <= record["GET /api/proposals"].keys()
    assert {"200.assignments", "200.reason"} <= record["GET /api/agents/{agent_id}/trust"].keys()
    assert {"200.reason", "201.feedback_id"} <= record["POST /api/feedback"].keys()


def test_nothing_released_is_dropped_or_narrowed(document):
    assert breaks(json.loads(RECORD_FILE.read_bytes()), record_of(document)) == []


BREAKING = {
    "route dropped": lambda it: it["paths"]["/api/agents"].pop("get"),
    "key needed": lambda it: it["paths"]["/health"]["get"].update(security=[{"key": []}]),
    "parameter dropped": lambda it: it["paths"]["/api/agents"]["get"]["parameters"].remove(limit_of(it)),
    "parameter required": lambda it: limit_of(it).update(required=True),
    "bound tightened": lambda it: limit_of(it)["schema"].update(maximum=999),
    "bound added": lambda it: model(it, "AgentRegistration")["properties"]["agent_id"].update(pattern="a"),
    "request field dropped": lambda it: model(it, "ReviewSubmission")["properties"].pop("latency_ms"),
    "request field required": lambda it: model(it, "ReviewSubmission")["required"].append("rating"),
    "request type dropped": lambda it: model(it, "TransactionReport")["properties"]["completed_at"][
        "anyOf"
    ].pop(),
    "new required field": lambda it: model(it, "KeyRequest").update(
        properties={**model(it, "KeyRequest")["properties"], "why": {"type": "string"}}, required=["why"]
    ),
    "enum value dropped": lambda it: model(it, "Risk")["enum"].pop(),
    "reply field dropped": lambda it: model(it, "Agent")["properties"].pop("trusted"),
    "reply field optional": lambda it: model(it, "Agent")["required"].remove("trusted"),
    "reply type changed": lambda it: model(it, "RateTemplate")["properties"].update(
        base_rate={"type": "string"}
    ),
}


@pytest.mark.parametrize("change", BREAKING)
def test_a_breaking_change_is_found_and_never_recorded(document, change, tmp_path):
    file = tmp_path / "record.json"
    add_to_record(file, record_of(document))
    released = file.read_bytes()
    BREAKING[change](document)
    with pytest.raises(SystemExit, match="breaks the released API"):
        add_to_record(file, record_of(document))
    assert file.read_bytes() == released


def test_additions_and_wider_bounds_are_recorded(document, tmp_path):
    file = tmp_path / "record.json"
    add_to_record(file, record_of(document))
    limit_of(document)["schema"]["maximum"] = 2000
    model(document, "Risk")["enum"].append("extreme")
    model(document, "KeyRequest")["properties"]["label"] = {"type": "string"}
    add_to_record(file, record_of(document))
    assert json.loads(file.read_bytes())["POST /api/agents/{agent_id}/keys"]["body.label"] == "string"
