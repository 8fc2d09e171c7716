"""Random histories through the HTTP API, checked against the model after every step."""

import os
import tempfile
from collections import defaultdict
from datetime import timedelta
from itertools import count
from pathlib import Path

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.durability.findings import findings
from tests.durability.model import INFRASTRUCTURE, REVIEW_SIGNALS, Model, expected_outcome
from tests.telemetry.exports import job_id, span, traces_of
from tests.world import World, ok
from trackrecord.storage.sqlite import SqliteStore

PROVIDERS = ("seller", "ann")
REQUESTERS = ("ann", "bob", "翻譯/1")
# Time moves in steps of four days, clear of every window's edge. The API tests cover the edges.
STEP = timedelta(days=4)

providers = st.sampled_from(["seller"] * 4 + ["ann"])
skills = st.sampled_from(["tts"] * 4 + ["stt/fast"])
ages = st.sampled_from([0, 0, 0, 1, 2, 7, 8])
ratings = st.sampled_from([1, 5, 2, 5, 3, 4])
failures = st.sampled_from(
    [None] * 6 + ["timeout"] * 2 + ["bad_execution", "overload", "auth_error", "not_found"]
)
reports = st.fixed_dictionaries({"hub": st.booleans(), "age": ages, "failure": failures})
evaluations = st.tuples(
    st.sampled_from("abc"), st.sampled_from(["model", "code", "human"]), st.sampled_from([1, 0, 0.5, 0.25])
)
corrections = st.sampled_from([{}, {}, {}, {"provider": "seller"}, {"provider": "cy"}, {"skill": "other"}])


class FeedbackLoop(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.store = SqliteStore(Path(self.folder.name) / "trackrecord.db")
        self.world, self.model = World(self.store), Model()
        self.today = self.world.now
        self.numbers = count()
        self.sent = []
        self.cursors, self.polled = defaultdict(str), defaultdict(list)

    def teardown(self):
        try:
            for provider in PROVIDERS:
                while self.poll_once(provider, 100):
                    pass
            assert findings(self.world.context) == []
        finally:
            self.store.close()
            self.folder.cleanup()

    def send(self, job, hub, age, failure, rating=None):
        """A review if it has a rating, and a transaction if not."""
        at = self.today - age * STEP
        self.sent.append((job, hub, at, failure, rating))
        self.deliver(*self.sent[-1])

    def deliver(self, job, hub, at, failure, rating):
        requester, transaction_id, provider, skill = job
        by = "hub" if hub else requester
        fields = {"requester_agent": requester, "transaction_id": transaction_id, "failure_reason": failure}
        fields |= {"provider_agent": provider, "skill_id": skill, "by": by}
        if rating is None:
            reply = self.world.record(completed_at=at.isoformat(), **fields)
            assert reply.status_code in self.model.record(hub, *job, at, failure, self.world.now), reply.text
            return
        reply = self.world.review(rating, timestamp=at.isoformat(), **fields)
        given = reply.json().get("feedback_id")
        ok(reply, self.model.review(hub, *job, at, failure, self.world.now, rating, given))
        if reply.status_code == 409:
            first = self.model.jobs[requester, transaction_id]
            assert given == (first.retracted or first.review.feedback_id)

    @rule(
        requesters=st.lists(st.sampled_from(REQUESTERS), min_size=1, max_size=4),
        provider=providers,
        skill=skills,
        report=reports,
        rating=st.none() | ratings,
    )
    def new_jobs(self, requesters, provider, skill, report, rating):
        # Requesters share transaction ids, which must not matter.
        number = next(self.numbers)
        for n, requester in enumerate(requesters):
            if requester != provider:
                transaction_id = f"t{number}-{requesters[:n].count(requester)}"
                self.send((requester, transaction_id, provider, skill), rating=rating, **report)

    @rule(data=st.data(), sender=st.sampled_from(["hub", "hub", "bob"]), size=st.integers(1, 8))
    def batch(self, data, sender, size):
        """New jobs, known ones and repeats, which must fare as they would one by one."""
        requesters = st.sampled_from(REQUESTERS[1:] if sender == "hub" else [sender])
        jobs = [(it.requester, it.transaction_id, it.provider, it.skill) for it in self.model.jobs.values()]
        jobs = [job for job in jobs if sender in ("hub", job[0])][-2:]
        jobs += [
            (data.draw(requesters), f"t{next(self.numbers)}", data.draw(providers), "tts") for _ in range(4)
        ]
        reviews = st.tuples(st.sampled_from(jobs), ages, failures, ratings)
        sent = [
            (job, sender == "hub", self.today - age * STEP, failure, rating)
            for job, age, failure, rating in data.draw(st.lists(reviews, min_size=size, max_size=size))
        ]
        names = ("requester_agent", "transaction_id", "provider_agent", "skill_id")
        bodies = [
            dict(
                zip(names, job, strict=True), timestamp=at.isoformat(), failure_reason=failure, rating=rating
            )
            for job, _, at, failure, rating in sent
        ]
        results = ok(self.world.as_(sender).post("/api/feedback/batch", json={"reviews": bodies}))["results"]
        for (job, hub, at, failure, rating), result in zip(sent, results, strict=True):
            given = result["body"].get("feedback_id")
            assert result["status"] == self.model.review(
                hub, *job, at, failure, self.world.now, rating, given
            )
        self.sent += sent

    def known_job(self, data, correction):
        job = vars(self.model.jobs[data.draw(st.sampled_from(list(self.model.jobs)[-5:]))]) | correction
        return job["requester"], job["transaction_id"], job["provider"], job["skill"]

    @precondition(lambda self: self.model.jobs)
    @rule(data=st.data(), report=reports, correction=corrections, rating=ratings)
    def review_a_known_job(self, data, report, correction, rating):
        self.send(self.known_job(data, correction), rating=rating, **report)

    @precondition(lambda self: self.model.jobs)
    @rule(data=st.data(), report=reports, correction=corrections, hub=st.sampled_from([True, True, False]))
    def record_a_known_job(self, data, report, correction, hub):
        self.send(self.known_job(data, correction), **report | {"hub": hub})

    @rule(
        requester=st.sampled_from(REQUESTERS),
        story=st.permutations(["record", "review", "review", "retract", "attest"]),
        outcomes=st.permutations([None, None, None, "timeout", "bad_execution"]),
        verdict=st.sampled_from(["overload", None, "bad_execution"]),
        correction=corrections,
        rating=ratings,
    )
    def one_job_in_any_order(self, requester, story, outcomes, verdict, correction, rating):
        """Independent steps seldom meet on one job as often as this."""
        job = (requester, f"t{next(self.numbers)}", "seller", "tts")
        for step, failure in zip(story, outcomes, strict=True):
            if step == "retract":
                self.withdraw(*job[:2])
            elif step == "attest":
                job = (*job[:2], correction.get("provider", "seller"), correction.get("skill", "tts"))
                self.send(job, True, 0, verdict)
            else:
                self.send(job, False, 0, failure, rating if step == "review" else None)

    @rule(
        start=st.sampled_from(["span", "record", "review"]),
        story=st.permutations(["review", "retract", "attest", *["evaluate"] * 4]),
        data=st.data(),
    )
    def one_evaluated_job(self, start, story, data):
        """Between agents outside the model. Outcomes are checked here, and all else by `rebuild`."""
        world, number = self.world, next(self.numbers) + 1
        job = {"requester_agent": "dee", "transaction_id": job_id(number), "provider_agent": "judged"}
        job["skill_id"], route = "tts", f"/api/transactions/{job_id(number)}"
        verdicts, review, failure = {}, None, None
        for step in (start, *story):
            if step == "span":
                sent = span(
                    number,
                    {"gen_ai.agent.name": "judged"},
                    endTimeUnixNano=int(self.today.timestamp()) * 10**9,
                )
                assert ok(world.as_("dee").post("/v1/traces", json=traces_of(sent))) == {}
            elif step == "record":
                ok(world.record(by="dee", **job), 201)
            elif step == "review":
                rating = data.draw(ratings)
                if world.review(rating, by="dee", **job).status_code == 201:
                    review = (rating - 1) / 4
            elif step == "retract":
                world.as_("dee").delete(f"{route}/feedback")
                review = None
            elif step == "attest":
                was, failure = job, data.draw(failures)
                job = job | data.draw(
                    st.sampled_from([{}, {}, {"provider_agent": "cy"}, {"skill_id": "other"}])
                )
                ok(world.record(by="hub", failure_reason=failure, **job), 201)
                if job != was or failure in INFRASTRUCTURE:
                    verdicts, review = {}, None
            else:
                name, source, score = data.draw(evaluations)
                verdicts[name] = source, score
                body = {"name": name, "source": source, "score": score, "explanation": "Because."}
                outcome = ok(world.as_("dee").post(f"{route}/evaluations", json=body), 201)["outcome"]
                good = expected_outcome(verdicts.values(), review, failure)
                assert good is None or outcome["success"] == good, (verdicts, review, failure)

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def retry(self, data):
        self.deliver(*data.draw(st.sampled_from(self.sent[-8:])))

    @precondition(lambda self: self.model.jobs)
    @rule(data=st.data(), by_operator=st.booleans())
    def retract(self, data, by_operator):
        self.withdraw(*self.known_job(data, {})[:2], by_operator)

    def withdraw(self, requester, transaction_id, by_operator=False):
        reply = self.world.as_("operator" if by_operator else requester).delete(
            f"/api/transactions/{transaction_id}/feedback", params={"requester": requester}
        )
        ok(reply, self.model.retract(requester, transaction_id))

    @rule(provider=providers, available=st.booleans())
    def probe(self, provider, available):
        route = f"/api/providers/{provider}/availability"
        ok(self.world.as_("hub").post(route, json={"available": available}), 201)
        self.model.probes[provider].append(available)

    @rule(
        provider=providers, skill=skills, signal=st.sampled_from([*REVIEW_SIGNALS, "chronic_timeout", None])
    )
    def adjust_and_retry(self, provider, skill, signal):
        body = {"skill_id": skill, "signal": signal, "description": f"Change {next(self.numbers)}."}
        for _ in range(2):
            ok(self.world.as_(provider).post(f"/api/agents/{provider}/adjustments", json=body), 201)
        self.model.adjust(provider, skill, signal, body["description"], self.world.now)

    @rule(provider=providers, limit=st.integers(1, 4))
    def poll(self, provider, limit):
        self.poll_once(provider, limit)

    def poll_once(self, provider, limit):
        query = {"recipient": provider, "cursor": self.cursors[provider], "limit": limit}
        page = ok(self.world.as_(provider).get("/api/feedback", params=query))
        unseen = self.model.news[provider][len(self.polled[provider]) :]
        news = [("review", it["feedback_id"]) for it in page["feedbacks"]]
        news += [(it["status"], it["feedback_id"]) for it in page["retractions"]]
        assert news == sorted(unseen[:limit], key=lambda it: it[0] != "review")
        assert page["has_more"] == (len(unseen) > limit)
        self.polled[provider] += news
        self.cursors[provider] = page["next_cursor"]
        return page["has_more"]

    @rule(steps=st.sampled_from([1, 1, 2, 6]))
    def wait(self, steps):
        self.today += steps * STEP
        self.world.now += steps * STEP

    @rule()
    def daily_job(self):
        self.world.wait(seconds=1)
        self.world.run("aggregate")
        for provider in PROVIDERS:
            days = self.world.read("daily-totals", provider)["daily_totals"]
            totals = {(it["day"], it["skill_id"]): (it["transactions"], it["total_reviews"]) for it in days}
            assert totals == self.model.daily_totals(provider)
        for requester in REQUESTERS:
            used = self.world.read("providers", requester)["providers"]
            assert self.model.experience(requester) == {
                (it["provider_agent"], it["skill_id"]): (it["transactions"], it["total_reviews"])
                for it in used
            }

    @rule()
    def weekly_job(self):
        self.world.run("weekly_summary")
        for provider in PROVIDERS:
            weeks = self.world.read("summaries", provider)["summaries"]
            skills = {(week["week_start"], it["skill_id"]): it for week in weeks for it in week["skills"]}
            assert skills == self.model.summaries(provider, self.world.now)

    @invariant()
    def heartbeats_agree_with_the_model(self):
        for agent in PROVIDERS:
            beat = self.world.read("heartbeat", agent, limit=1)
            assert beat["reliability"] == self.model.figures(agent, False) | {
                "provider_id": agent,
                "kind": "agent",
                "attested": self.model.figures(agent, True),
            }
            pending = [
                (it["direction"], it["provider_or_requester"], it["transaction_id"]) for it in beat["pending"]
            ]
            assert sorted(pending) == self.model.pending(agent, self.world.now)
            must, may = self.model.signals(agent, self.world.now)
            assert must <= {(it["kind"], it["skill_id"]) for it in beat["signals"]} <= may


def test_any_history_agrees_with_the_model_and_rebuilds_without_drift():
    run_state_machine_as_test(
        seed(int(os.environ.get("HISTORY_SEED", 1)))(FeedbackLoop),
        settings=settings(
            max_examples=int(os.environ.get("HISTORIES", 12)),
            stateful_step_count=40,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
