import warnings
from decimal import Decimal

import httpx
import pytest

from tests.world import ok
from trackrecord.client import TrackrecordError
from trackrecord.domain.agents import Agent, Role
from trackrecord.domain.reviews.views import Feedback, FullFeedback


def rewrite(line, old, new):
    def answer(request):
        text = line.world.handle_request(request).text
        assert old in text
        return httpx.Response(200, text=text.replace(old, new))

    line.fault = answer


def test_an_unknown_enum_value_is_kept_beside_the_known_ones(line):
    line.world.as_("hub")
    operator = line.client("operator")
    before = {it.agent_id: it for it in operator.agents()}
    rewrite(line, '"operator"', '"auditor"')
    after = {it.agent_id: it for it in operator.agents()}
    assert after["hub"] == before["hub"]
    assert after["hub"].role is Role.HUB
    assert (after["auditor"].role, after["auditor"].role.value) == ("auditor", "auditor")
    with warnings.catch_warnings(action="error"):
        written = after["auditor"].model_dump_json()
    with pytest.raises(ValueError, match="role"):  # The service's own models stay strict.
        Agent.model_validate_json(written)


def test_a_new_kind_of_proposal_breaks_neither_the_list_nor_its_digits(line, office):
    office.raise_(proposed=Decimal("0.12345678901234567890123"))
    [known] = line.client("operator").proposals()
    rewrite(line, '"rate_template"', '"retire_agent"')
    assert list(line.client("operator").proposals()) == [known.but(kind="retire_agent")]


def test_an_unknown_literal_is_kept(line):
    rewrite(line, '"first_raters"', '"elected"')
    assert line.client("operator").seeds().source == "elected"


def test_each_review_keeps_its_own_class(line):
    ok(line.world.review(), 201)
    ok(line.world.review(requester_agent="other"), 201)
    rewrite(line, '"excellent"', '"superb"')
    found = list(line.client("buyer").skill_feedback("tts"))
    assert [(type(it), it.result_quality) for it in found] == [(Feedback, "superb"), (FullFeedback, "superb")]


def test_a_reply_that_is_wrong_in_another_way_is_still_an_error(line):
    rewrite(line, '"first_raters"', "7")
    with pytest.raises(TrackrecordError, match="Check the URL"):
        line.client("operator").seeds()


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda it: it.review("t", "seller", "tts", 2, severty="major"), "severity"),
        (lambda it: it.update_agent("operator", ownr="me"), "owner"),
        (lambda it: it.choose("tts", [{"agent_id": "a", "verison": "2"}]), "version"),
    ],
)
def test_an_unknown_argument_gets_a_warning_at_the_callers_line(line, call, nearest):
    with pytest.warns(UserWarning, match=f"Did you mean '{nearest}'") as caught:
        call(line.client("operator"))
    assert [it.filename for it in caught] == [__file__]


def test_known_arguments_and_free_keys_get_none(line):
    with warnings.catch_warnings(action="error"):
        line.client("buyer").review("t", "seller", "tts", 2, severity="major")
        line.client("operator").set_policy("site", weights={"any name": 1})
