"""The most that a request may hold is stored, and can be read again through Lambda's 6 MB."""

import json
from itertools import count

import pytest

from tests.office import Office
from tests.security.description import fields_of
from tests.security.routes import ASKS
from tests.verification.gatekeeping import Job, failed, waiting
from tests.world import ok
from trackrecord.domain.ids import id_to_path
from trackrecord.domain.memory.lifecycle import MAX_MEMORIES_PER_OBJECT
from trackrecord.services.memory.repository import MemoryRepository, transactional


def longest(number, length=256):
    """Four bytes a character, and different for each number."""
    return chr(0x20000 + number) * length


def escaped(length):
    """Six bytes a character in JSON, and seven in Lambda's reply."""
    return "\x01" * length


def everything_in(http, path, things, **query):
    found, cursor = [], ""
    while True:
        page = ok(http.get(path, params={"limit": 1000, "cursor": cursor, **query}))
        found += page[things]
        if not page["has_more"]:
            return found
        cursor = page["next_cursor"]


def test_a_market_with_the_longest_ids_is_stored_and_read_on_every_route(sqlite_world):
    world, numbers = sqlite_world, count(10)
    provider, skill, domain = longest(0), longest(1), longest(2)
    http, operator = world.as_(provider, owner=longest(3)), world.as_("operator")
    ok(operator.put(f"/api/agents/{id_to_path(provider)}/trust", json={"domain": domain, "level": "high"}))
    for n in range(145):
        job = {
            "transaction_id": longest(next(numbers)),
            "requester_agent": longest(next(numbers)),
            "provider_agent": provider,
            "skill_id": skill if n < 40 else longest(next(numbers)),
            "domain": domain if n < 40 else longest(next(numbers)),
        }
        outcome = {"severity": "catastrophic", "out_of_scope": True} if n % 2 else {}
        ok(world.review(1 if n % 2 else 5, by="hub", quality_details=escaped(500), **job, **outcome), 201)
        ok(world.record(**job | {"transaction_id": longest(next(numbers))}), 201)
        change = {"skill_id": job["skill_id"], "description": escaped(500)}
        ok(http.post(f"/api/agents/{id_to_path(provider)}/adjustments", json=change), 201)
    world.wait(days=6)
    world.run("aggregate")
    world.run("weekly_summary")

    assert len(everything_in(http, "/api/feedback", "feedbacks")) == 145
    assert len(world.read("summaries", provider)["summaries"]) == 1
    assert len(waiting(world, "trust_change")) == 1 + 52  # one for each domain with a catastrophe
    ids = {"agent_id": provider, "provider_id": provider, "skill_id": skill}
    for ask in ASKS:
        if ask.method == "GET" and (names := fields_of(ask, "path:").keys()) and names <= ids.keys():
            path = ask.route.split()[1].replace("+", "").format(**{k: id_to_path(v) for k, v in ids.items()})
            assert operator.get(path, params={"limit": 1000, **ask.query}).status_code == 200, str(ask)


def test_overrides_with_the_longest_labels_become_proposals(sqlite_world):
    office, amount = Office(sqlite_world), "9" * 18 + "." + "9" * 20
    for n in range(60):
        office.template(n, id_to_path(longest(0)), unit=longest(1))
    for n in range(110):
        texts = dict.fromkeys(("override_id", "job_id", "reason_code", "reason_domain"), longest(n))
        sent = office.post(
            age=n, template_id=longest(0), item=longest(0), new_rate=amount, quantity=amount, **texts
        )
        ok(sent, 201)
    proposals = office.proposed()
    assert {it["kind"] for it in proposals} == {"rate_template", "common_miss"}
    for proposal in proposals:
        ok(office.decide(proposal, "accept", note=escaped(4000)))


def test_the_fullest_policy_can_be_replaced_by_another(sqlite_world):
    operator = sqlite_world.as_("operator")
    sqlite_world.as_("coder")
    for start in (0, 100):
        names = [longest(start + n, 64) for n in range(100)]
        policy = {
            "required_layers": names[:30],
            "weights": dict.fromkeys(names, 999.999),
            "floors": dict.fromkeys(names, "critical"),
        }
        projects = [longest(start + n) for n in range(100)]
        for path, body in (
            ("projects/shop/policy", policy),
            ("agents/coder/binding", {"projects": projects}),
        ):
            ok(operator.put(f"/api/{path}", content=json.dumps(body, ensure_ascii=False)))
    assert len(everything_in(operator, "/api/audit", "events", event_type="binding_changed")) == 2


def test_the_fullest_attempts_lead_to_a_checkpoint_that_can_be_decided(sqlite_world):
    job = Job(sqlite_world, longest(0), project=longest(1), intent=escaped(4000), domain=longest(2))
    attempts = 0
    while job.state()["action"] != "escalate" if attempts else True:
        layers = [failed(longest(attempts * 30 + n, 64), details='"' * 700) for n in range(30)]
        fixes = [{"trigger": longest(0, 500), "description": longest(0, 1000)}] * 20
        body = {"content_hash": f"sha256:{attempts:064}", "layers": layers, "corrections": fixes}
        body |= {"flags": [longest(n, 500) for n in range(20)], "diff": '"' * 20_000}
        ok(job.http.post(f"{job.url}/attempts", content=json.dumps(body, ensure_ascii=False)))
        attempts += 1
    assert job.decide("modify", note=escaped(4000))["action"] == "fix"
    assert len(everything_in(job.http, f"{job.url}/attempts", "attempts")) == attempts
    sqlite_world.run("aggregate")


@pytest.fixture
def full_shelf(sqlite_world):
    http = sqlite_world.as_(longest(0))
    add, caller = transactional(MemoryRepository.add), sqlite_world.client(longest(0)).me()
    for number in range(MAX_MEMORIES_PER_OBJECT - 1):  # directly, since each request reads all the others
        add(sqlite_world.context, caller, longest(1), f"{number:03}{escaped(1997)}", escaped(500), 0.5)
    memory = {"object_id": longest(1), "summary": escaped(2000), "scope": escaped(500)}
    ok(http.post("/api/memories", json=memory), 201)
    return http


def test_a_page_too_large_for_lambda_is_cut_and_its_cursor_leads_to_the_rest(full_shelf):
    assert ok(full_shelf.get("/api/memories", params={"limit": 1000}))["has_more"]
    listed = everything_in(full_shelf, "/api/memories", "memories")
    assert len({it["memory_id"] for it in listed}) == len(listed) == MAX_MEMORIES_PER_OBJECT


def test_the_largest_memories_can_be_recalled_and_reacted_to(full_shelf):
    recall = {"object_id": longest(1), "conversation_id": longest(2), "limit": 1000}
    recalled = ok(full_shelf.post("/api/memories/recall", json=recall))
    assert recalled["has_more"] == (recalled["count"] < MAX_MEMORIES_PER_OBJECT)
    reaction = {"conversation_id": longest(2), "text": "no", "request_id": longest(3)}
    assert ok(full_shelf.post("/api/memories/feedback", json=reaction))["operation"] == "clarify"
