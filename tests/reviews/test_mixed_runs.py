"""Jobs that wait to be projected survive whatever else happens to their commit."""

import random
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest

from tests.reviews.test_runs import derived, submissions
from tests.world import World
from trackrecord.domain.agents import IMPORTER, Caller, Role
from trackrecord.domain.errors import Invalid, NotFound
from trackrecord.domain.reviews.evaluations import EvaluationSubmission
from trackrecord.domain.reviews.models import ReviewSubmission, TransactionReport
from trackrecord.services.rebuild.drift import _differences
from trackrecord.services.rebuild.run import rebuild
from trackrecord.services.reviews.evaluations import add_evaluation
from trackrecord.services.reviews.submission import add_review
from trackrecord.services.reviews.transactions import add_transaction
from trackrecord.services.shared_commits import result_or_refusal, transact_each
from trackrecord.storage import reviews
from trackrecord.storage.port import WriteConflict
from trackrecord.storage.sqlite import SqliteStore


def steps(dice, now):
    """Reviews, spans, jobs that await a review and verdicts. Some are refused once they have written."""
    for n, review in enumerate(submissions(dice, now)):
        job = review.pick("transaction_id", "requester_agent", "provider_agent", "skill_id", "domain")
        report = TransactionReport(**job, completed_at=review.timestamp - timedelta(minutes=1))
        verdict = EvaluationSubmission(name="judge", source="model", score=dice.random())
        (told,) = dice.choices(
            [review, (report, False), (report, True), (f"t{n - dice.randint(1, 3)}", verdict)], [12, 6, 1, 2]
        )
        yield told, dice.random() < 0.08


def take(context, caller, work, step):
    told, is_refused = step
    match told:
        case ReviewSubmission():
            add_review(context, caller, work, told)
        case (TransactionReport() as report, owes_review):
            add_transaction(context, caller, work, report, owes_review)
        case (name, verdict):
            if (job := work.get(reviews.transaction("buyer", name))) is None:
                raise NotFound("transaction_not_found", name)
            add_evaluation(work, caller, job, verdict, context.clock())
    if is_refused:
        raise Invalid("late", "Refused after its writes.")


@pytest.mark.parametrize(
    ("seed", "sender", "large"), [(0, "trusted", False), (1, "stranger", False), (2, "hub", True)]
)
def test_refusals_and_conflicts_leave_what_single_steps_would(tmp_path, monkeypatch, seed, sender, large):
    worlds = [World(SqliteStore(tmp_path / name)) for name in ("single", "shared")]
    now, dice = worlds[0].context.clock(), random.Random(seed)
    single, shared = (replace(it.context, clock=lambda: now) for it in worlds)
    for world in worlds:
        world.as_("buyer", trusted=sender == "trusted")
    caller = IMPORTER if sender == "hub" else Caller(agent_id="buyer", role=Role.AGENT, key_id="k")
    sent, commit = list(steps(dice, now)), shared.store.commit

    def contested(writes):
        if dice.random() < 0.2:
            raise WriteConflict
        commit(writes)

    alone = [result_or_refusal(single.transact, partial(take, single, caller), it) for it in sent]
    with monkeypatch.context() as patch:
        patch.setattr(shared.store, "commit", contested)
        together = transact_each(shared, partial(take, shared, caller), sent, lambda *_: None, large=large)

    assert list(map(type, together)) == list(map(type, alone))
    assert 150 < together.count(None) < len(sent)
    assert list(_differences("", derived(shared.store), derived(single.store))) == []
    drift = []
    rebuild(shared, False, drift.append)
    assert drift == []
