"""An office that quotes, overrides and decides."""

import itertools
import json
from datetime import timedelta
from decimal import Decimal

from tests.world import START, ok
from trackrecord.domain.proposals.exact import write_exact
from trackrecord.domain.proposals.models import ProposalKind
from trackrecord.services.proposals.inbox import raise_proposal


def exact(response, status=200):
    ok(response, status)
    return json.loads(response.text, parse_float=Decimal)


class Office:
    def __init__(self, world):
        self.world = world
        self.operator = world.as_("operator")
        self._numbers = itertools.count(1)

    def template(self, base_rate=100, name="labour", **fields):
        body = write_exact({"base_rate": base_rate, **fields})
        return exact(self.operator.put(f"/api/rate-templates/{name}", content=body))

    def read(self, route, **query):
        return exact(self.operator.get(f"/api/{route}", params=query))

    def post(self, by="hub", age=0, **fields):
        """`age` is in days before the world's start."""
        number = next(self._numbers)
        body = {
            "override_id": f"o{number}",
            "job_id": f"job{number}",
            "item": "Labour",
            "template_id": "labour",
            "original_rate": 100,
            "new_rate": 120,
            "reason_code": "too_low",
            "reason_domain": f"domain{number}",
            "created_at": START - timedelta(days=age),
        }
        return self.world.as_(by).post("/api/overrides", content=write_exact(body | fields))

    def overrides(self, count=3, **fields):
        """A list gives each override its own value. Without any, they just meet a rate's criteria."""
        fields = {"age": [30, *[0] * (count - 1)], **fields}
        for n in range(count):
            ok(self.post(**{k: v[n] if isinstance(v, list) else v for k, v in fields.items()}), 201)

    def misses(self, count=2, **fields):
        defaults = {"item": "Permit fee", "template_id": None, "original_rate": 0, "new_rate": 2500}
        self.overrides(count, **defaults | fields)

    def open(self, kind=""):
        return self.read("proposals", status="needs_review", kind=kind)["proposals"]

    def proposed(self, kind=""):
        self.world.run("aggregate")
        return self.open(kind)

    def lacks(self, kind):
        [candidate] = self.read("proposals/candidates", kind=kind)["candidates"]
        return [it["criterion"] for it in candidate["lacks"]]

    def decide(self, proposal, decision, by="operator", **fields):
        target = f"/api/proposals/{proposal['proposal_id']}/decision"
        return self.world.as_(by).post(target, content=write_exact({"decision": decision, **fields}))

    def raise_(self, subject="labour", kind="rate_template", **fields):
        fields = {"summary": "Look at this.", "proposed": 1, "evidence": {"currency": None}} | fields
        context = self.world.context
        return context.transact(
            lambda work: raise_proposal(work, context.clock(), ProposalKind(kind), subject, **fields)
        )
