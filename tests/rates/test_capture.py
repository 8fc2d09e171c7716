from decimal import Decimal

import pytest

from tests.office import exact
from tests.world import ok, refused


def test_any_key_reads_a_template_and_only_an_operator_sets_it(office):
    office.template(Decimal("85.50"), currency="usd", unit="hour")
    read = ok(office.world.as_("quoter").get("/api/rate-templates/labour"))
    assert (read["base_rate"], read["currency"], read["unit"]) == (85.5, "USD", "hour")
    refused(office.world.as_("hub").put("/api/rate-templates/labour", json={"base_rate": 1}), 403)
    refused(office.world.http().get("/api/rate-templates/labour"), 401)
    refused(office.operator.get("/api/rate-templates/other"), 404, "rate_template_not_found")


def test_a_change_of_rate_keeps_the_currency_and_is_recorded_once(office):
    office.template(100, currency="EUR")
    office.template(0)
    template = office.template(0)
    assert template["currency"] == "EUR"
    assert [(it["previous_rate"], it["base_rate"]) for it in template["history"]] == [(100, 0), (None, 100)]
    assert [it["details"]["base_rate"] for it in office.world.audit("rate_changed")] == [0, 100]


@pytest.mark.parametrize(
    ("original", "new", "quantity", "delta", "impact"),
    [(100, 80, None, "0.2", 20), (0, 50, 3, "1", 150), (Decimal("0.1"), Decimal("0.3"), 3, "2", "0.6")],
)
def test_an_override_has_a_delta_and_an_impact(office, original, new, quantity, delta, impact):
    reply = exact(office.post(original_rate=original, new_rate=new, quantity=quantity), 201)
    assert (reply["delta"], reply["impact"]) == (Decimal(delta), Decimal(impact))


def test_a_retry_gets_the_same_answer_and_counts_once(any_office):
    same = {"override_id": "o", "job_id": "j", "reason_domain": "d", "created_at": None}
    assert ok(any_office.post(**same), 201) == ok(any_office.post(**same, new_rate=Decimal("120.0")), 201)
    assert "new_rate" in refused(any_office.post(**same, new_rate=121), 409)["message"]
    candidates = any_office.read("proposals/candidates")["candidates"]
    assert [it["evidence"]["overrides"] for it in candidates] == [1, 1]


def test_an_id_belongs_to_its_sender(office):
    ok(office.post(override_id="o"), 201)
    ok(office.post(override_id="o", by="operator"), 201)


def test_an_agent_must_be_marked_may_quote_and_cannot_backdate(office):
    refused(office.post(by="stranger"), 403)
    office.world.as_("quoter", may_quote=True)
    office.overrides(by="quoter")
    assert office.lacks("rate_template") == ["days"]
    office.world.wait(days=30)
    ok(office.post(by="quoter"), 201)
    assert len(office.proposed()) == 1


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("new_rate", -1),
        ("new_rate", True),
        ("new_rate", "NaN"),
        ("new_rate", "1,5"),
        ("new_rate", 10**18),
        ("new_rate", Decimal("1e-21")),
        ("original_rate", None),
        ("quantity", [1]),
        ("item", " \u200b "),
        ("item", "x" * 257),
        ("currency", "$"),
        ("created_at", "2999-01-01"),
    ],
)
def test_bad_input_names_its_field_and_stores_nothing(office, field, value):
    assert refused(office.post(**{field: value}), 400)["issues"][0]["field"] == field
    assert office.read("proposals/candidates")["candidates"] == []


def test_money_keeps_every_digit_from_override_to_template(any_office):
    rate = Decimal("123456789012345678.00000000000000000001")
    any_office.overrides(original_rate=0, new_rate=rate)
    [proposal] = any_office.proposed("rate_template")
    assert proposal["proposed"] == rate
    assert proposal["evidence"]["total_impact"] == Decimal("370370367037037034.00000000000000000003")
    ok(any_office.decide(proposal, "accept"))
    assert any_office.read("rate-templates/labour")["base_rate"] == rate
    client = any_office.world.client("operator")
    assert client.set_rate_template("other", rate).base_rate == rate
