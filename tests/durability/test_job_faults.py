"""However the queue delivers a job's messages, it ends as one undisturbed run does."""

import random
import shutil
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from itertools import count

import pytest

from tests.durability import faults
from tests.durability.findings import findings
from tests.office import Office
from tests.world import World, ok
from trackrecord.services.jobs.daily import DAILY
from trackrecord.services.jobs.weekly import WEEKLY
from trackrecord.storage.port import Table
from trackrecord.storage.sqlite import SqliteStore
from trackrecord_cli.local import lambdas
from trackrecord_cli.local.queue import Message
from trackrecord_cli.local.template import load_template

JOBS = {"aggregate": DAILY, "weekly_summary": WEEKLY}


class Outbox(list):
    send = list.extend


class Killed(BaseException):
    """No handler catches it, as none catches the end of its process."""


class DyingStore(SqliteStore):
    commits_left = -1

    def commit(self, writes):
        super().commit(writes)
        self.commits_left -= 1
        if self.commits_left == 0:
            raise Killed


@pytest.fixture(scope="module")
def backlog(tmp_path_factory):
    """Work for every job, and more of it than one commit takes."""
    path = tmp_path_factory.mktemp("backlog") / "trackrecord.db"
    with closing(SqliteStore(path)) as store:
        world = World(store)
        world.as_("buyer", trusted=True)
        for week in range(45):
            when, rater = world.ago(weeks=week), ("buyer", "stranger")[week % 2]
            ok(world.review(1 + week % 5, by="hub", timestamp=when, requester_agent=rater), 201)
            ok(world.record(), 201)
        ok(world.review(provider_agent="rival"), 201)
        Office(world).overrides()
        world.wait(days=33)
    return path, world


@pytest.fixture
def copy(backlog, tmp_path):
    path, world = backlog
    numbers = count()

    @contextmanager
    def opened():
        with closing(DyingStore(shutil.copy(path, tmp_path / f"{next(numbers)}.db"))) as store:
            yield replace(world.context, store=store, clock=lambda: world.now)

    return opened


def start(context, job):
    queue = Outbox()
    JOBS[job].start(replace(context, queue=queue), context.clock())
    return [Message(body) for body in queue]


def deliver(context, job, messages):
    """Returns the bodies of those that failed."""
    report = lambdas.invoke(context, job, {"Records": [message.as_record(job) for message in messages]})
    failed = {failure["itemIdentifier"] for failure in report["batchItemFailures"]}
    return [message.body for message in messages if message.message_id in failed]


def outcome(context):
    evidence = {item.key: item._replace(rev="") for item in context.store.scan(Table.EVIDENCE)}
    proposals = [item for item in context.store.scan(Table.GOVERNANCE) if item.key.pk.startswith("proposal")]
    return evidence, len(proposals)


def undisturbed(copy, *jobs):
    with copy() as context:
        before = outcome(context)
        for job in jobs:
            assert deliver(context, job, start(context, job)) == []
        assert outcome(context) != before
        return outcome(context)


@pytest.mark.parametrize("seed", range(3))
def test_duplicate_and_reordered_messages_of_both_jobs_change_nothing(copy, seed):
    with copy() as context:
        deliveries = [(job, message) for job in [*JOBS, *JOBS] for message in start(context, job)] * 2
        random.Random(seed).shuffle(deliveries)
        for job, message in deliveries:
            assert deliver(context, job, [message]) == []
        assert outcome(context) == undisturbed(copy, *JOBS)


@pytest.mark.parametrize("job", JOBS)
def test_a_poison_message_fails_alone(copy, job):
    poison = ["not JSON", "{}", '{"task": "retired", "subject": "seller", "at": "2026-03-04T00:00:00Z"}']
    with copy() as context:
        first, *rest = start(context, job)
        assert deliver(context, job, [first, *map(Message, poison), *rest]) == poison
        assert outcome(context) == undisturbed(copy, job)


@pytest.mark.parametrize("job", JOBS)
def test_a_worker_may_die_after_any_commit(copy, job):
    with copy() as context:
        messages, deaths = start(context, job), 0
        while True:
            context.store.commits_left = 1
            with suppress(Killed):
                assert deliver(context, job, messages) == []
                break
            deaths += 1
        assert deaths > len(messages)
        assert outcome(context) == undisturbed(copy, job)


@pytest.mark.parametrize("job", JOBS)
def test_work_whose_messages_are_lost_half_way_stays_due_and_is_no_drift(copy, job):
    with copy() as context:
        messages = start(context, job)
        context.store.commits_left = 1
        with pytest.raises(Killed):
            deliver(context, job, sorted(messages, key=lambda it: "seller" not in it.body))
        assert [found for found in findings(context) if found.what != "ranking"] == []
        assert deliver(context, job, start(context, job)) == []
        assert outcome(context) == undisturbed(copy, job)


def test_a_worker_out_of_time_reports_what_is_left_before_it_is_stopped(faulty):
    ok(faulty.review(by="hub"), 201)
    body = start(faulty.context, "weekly_summary")[0].body
    faulty.dynamo.always(faults.GET, faults.request_lost)
    assert len(deliver(faulty.context, "weekly_summary", [Message(body) for _ in range(50)])) == 50
    assert faulty.stopwatch.seconds < load_template().functions["weekly_summary"].timeout_seconds
