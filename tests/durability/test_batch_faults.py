"""A batch takes several commits, and any of them may meet a fault."""

import pytest

from tests.durability import faults
from tests.durability.faults import COMMIT, GET, answered
from tests.durability.findings import findings
from tests.world import ok
from trackrecord.domain.agents import IMPORTER
from trackrecord.domain.reviews.models import ReviewSubmission
from trackrecord.services.reviews.submission import submit_review

REVIEWS = 12


@pytest.fixture
def batch(faulty, monkeypatch):
    """Sends the same reviews each time. Commits are small, since moto is slow: three or more for a batch."""
    monkeypatch.setattr("trackrecord.storage.unit_of_work.MAX_COMMIT_ITEMS", 20)

    def send():
        reply = faulty.as_("hub").post("/api/feedback/batch", json={"reviews": send.bodies})
        return ok(reply)["results"]

    send.bodies = [faulty.job(rating=4) for _ in range(REVIEWS)]
    return send


def stored(world):
    assert findings(world.rival) == []
    ids = [it.feedback_id for it in world.client("operator").feedback("seller")]
    assert world.reliability()["feedback_count"] == len(ids)
    return ids


def feedback_ids(results):
    return [it["body"]["feedback_id"] for it in results]


@pytest.mark.parametrize("honours_tokens", [True, False], ids=["token", "no token"])
def test_passing_faults_in_each_commit_go_unnoticed(faulty, batch, honours_tokens):
    faulty.dynamo.honours_tokens = honours_tokens
    faulty.dynamo.next(GET, answered, faults.one_key_processed, faults.throttled)
    faulty.dynamo.next(COMMIT, faults.reply_lost, answered, faults.conflict, faults.item_throttled)
    faulty.dynamo.next(COMMIT, faults.applied_but_500)
    results = batch()
    assert {it["status"] for it in results} == {201}
    assert stored(faulty) == feedback_ids(results)


def test_a_review_that_another_writer_stores_between_two_commits_counts_once(faulty, batch):
    last = ReviewSubmission.model_validate(batch.bodies[-1])
    faulty.dynamo.next(COMMIT, answered, faults.after(lambda: submit_review(faulty.rival, IMPORTER, last)))
    results = batch()
    assert [it["status"] for it in results] == [201] * (REVIEWS - 1) + [409]
    assert sorted(stored(faulty)) == sorted(feedback_ids(results))


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (faults.throttled, "store_unavailable"),
        (faults.conflict, "too_much_contention"),
        (faults.reply_lost, "outcome_unknown"),
    ],
)
def test_a_lasting_fault_spares_the_earlier_commits_and_a_retry_finishes(faulty, batch, fault, error):
    faulty.dynamo.next(COMMIT, answered)
    faulty.dynamo.always(COMMIT, fault)
    results = batch()
    assert faulty.stopwatch.seconds < 25
    faulty.dynamo.heal()
    acknowledged = feedback_ids(it for it in results if it["status"] == 201)
    assert 0 < len(acknowledged) < REVIEWS
    assert {(it["status"], it["body"]["error"]) for it in results[len(acknowledged) :]} == {(503, error)}
    again = feedback_ids(batch())
    assert again[: len(acknowledged)] == acknowledged
    assert stored(faulty) == again
