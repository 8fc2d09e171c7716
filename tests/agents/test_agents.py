import pytest

from tests.world import ok, refused
from trackrecord.domain.errors import Conflict
from trackrecord.services.agents import bootstrap_operator, issue_recovery_key
from trackrecord.storage.port import Table


def register(world, **body):
    return world.as_("operator").post("/api/agents", json=body)


def test_an_agent_starts_with_defaults_and_a_key_that_is_stored_nowhere(world):
    key = ok(register(world, agent_id="seller", role=None), 201)["key"]
    agent = ok(world.http(key).get("/api/agents/seller"))
    assert (agent["role"], agent["heartbeat_seconds"], agent["trusted"]) == ("agent", 1800, False)
    assert not any(
        key in str(item)
        for table in (Table.ACCESS, Table.GOVERNANCE)
        for item in world.context.store.scan(table)
    )
    refused(register(world, agent_id="seller"), 409, "agent_already_exists")


def test_agents_are_listed_in_pages(world):
    for name in "abc":
        world.as_(name)
    first = ok(world.as_("operator").get("/api/agents?limit=3"))
    rest = ok(world.as_("operator").get("/api/agents", params={"cursor": first["next_cursor"]}))
    assert [agent["agent_id"] for agent in first["agents"] + rest["agents"]] == ["a", "b", "c", "operator"]
    assert (first["has_more"], rest["has_more"], rest["next_cursor"]) == (True, False, None)


def test_an_agent_cannot_take_another_owners_name(world):
    world.as_("seller", owner="acme")
    refused(register(world, agent_id="acme"), 409, "name_belongs_to_an_owner")
    refused(register(world, agent_id="acme", owner="rival"), 409, "name_belongs_to_an_owner")
    ok(register(world, agent_id="acme", owner="acme"), 201)


def test_a_new_role_reaches_existing_keys_at_once(world):
    refused(world.record(by="scout"), 403)
    ok(world.as_("operator").patch("/api/agents/scout", json={"role": "HUB"}))
    assert ok(world.record(by="scout"), 201)["attested"] is True
    changes = {"role": {"from": "agent", "to": "hub"}}
    assert world.audit("agent_updated")[0]["details"] == {
        "agent_id": "scout",
        "role": "hub",
        "changes": changes,
    }


def test_a_revoked_key_stops_at_once_and_the_others_go_on(world):
    operator, first = world.as_("operator"), world.as_("seller")
    second = ok(operator.post("/api/agents/seller/keys"), 201)
    assert ok(operator.get("/api/agents/seller/keys"))["count"] == 2
    ok(operator.delete(f"/api/agents/seller/keys/{second['key_id']}"))
    refused(world.http(second["key"]).get("/api/me"), 401)
    assert ok(first.get("/api/me"))["agent_id"] == "seller"
    assert world.audit("key_revoked")[0]["actor"] == "operator"


def test_an_operator_cannot_lock_itself_out(world):
    operator = world.as_("operator")
    refused(operator.patch("/api/agents/operator", json={"role": "agent"}), 409, "would_lock_out")
    refused(operator.delete(f"/api/agents/operator/keys/{ok(operator.get('/api/me'))['key_id']}"), 409)


def test_the_first_key_is_made_once_and_a_revoked_one_stays_revoked(world):
    assert bootstrap_operator(world.context, None) is None
    for _restart in range(2):
        bootstrap_operator(world.context, "from-the-environment")
    key_id = ok(world.http("from-the-environment").get("/api/me"))["key_id"]
    ok(world.http(issue_recovery_key(world.context)).delete(f"/api/agents/operator/keys/{key_id}"))
    with pytest.raises(Conflict):
        bootstrap_operator(world.context, "from-the-environment")


def test_a_url_key_works_in_the_url_alone_and_a_full_key_never(world):
    world.as_("buyer")
    key = ok(world.as_("operator").post("/api/agents/buyer/keys", json={"scope": "url"}), 201)["key"]
    ok(world.http().post(f"/k/{key}/api/feedback", json=world.job(rating=5, skill_id="tts/fast")), 201)
    assert ok(world.http().get(f"/k/{key}/api/feedback/tts%2Ffast?limit=20"))["count"] == 1
    refused(world.http(key).get("/api/feedback/tts"), 401)
    refused(world.http().get(f"/k/{world.keys['buyer']}/api/feedback/tts"), 401)
    assert world.http().get(f"/k/{key}/api/agents/buyer/heartbeat").status_code == 404


def test_a_url_key_never_carries_more_than_the_role_agent(world):
    world.as_("hub")
    world.as_("buyer")
    operator = world.as_("operator")
    refused(operator.post("/api/agents/hub/keys", json={"scope": "url"}), 400)
    key = ok(operator.post("/api/agents/buyer/keys", json={"scope": "url"}), 201)["key"]
    ok(operator.patch("/api/agents/buyer", json={"role": "operator"}))
    refused(world.http().get(f"/k/{key}/api/feedback/tts"), 401)


def test_an_agents_key_has_a_write_limit_and_a_hubs_has_none(world):
    world.configure(writes_per_minute=2)
    assert [world.review().status_code for _ in range(3)] == [201, 201, 429]
    assert world.review().headers["Retry-After"] == "60"
    assert [world.review(by="hub").status_code for _ in range(3)] == [201, 201, 201]
    ok(world.as_("buyer").get("/api/agents/buyer/heartbeat"))
    world.wait(minutes=1)
    ok(world.review(), 201)
