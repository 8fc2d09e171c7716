from tests.world import ok, refused


def poll(world, **query):
    return ok(world.as_("seller").get("/api/feedback", params={"recipient": "seller", **query}))


def jobs(page):
    return [review["transaction_id"] for review in page["feedbacks"]]


def test_the_cursor_yields_each_review_once_and_is_always_given(world):
    cursor = poll(world)["next_cursor"]
    for job in "abc":
        ok(world.review(transaction_id=job), 201)
    pages = []
    for _ in range(3):
        page = poll(world, cursor=cursor, limit=2)
        cursor = page["next_cursor"]
        pages.append((jobs(page), page["has_more"]))
    assert pages == [(["a", "b"], True), (["c"], False), ([], False)]
    ok(world.review(transaction_id="d"), 201)
    assert jobs(poll(world, cursor=cursor)) == ["d"]


def test_a_writer_with_a_slow_clock_cannot_slip_behind_the_cursor(world):
    ok(world.review(), 201)
    cursor = poll(world)["next_cursor"]
    world.wait(seconds=-60)
    ok(world.review(transaction_id="late"), 201)
    assert jobs(poll(world, cursor=cursor)) == ["late"]


def test_since_means_received_since(world):
    ok(world.review(transaction_id="earlier"), 201)
    world.wait(hours=2)
    receipt = ok(world.review(transaction_id="written-yesterday", timestamp=world.ago(days=1)), 201)
    for since in (world.ago(hours=1), receipt["received_at"], int(world.now.timestamp() - 60) * 1000):
        assert jobs(poll(world, since=since)) == ["written-yesterday"]


def test_a_cursor_fits_only_its_own_list(world):
    foreign = world.read("heartbeat", "rival")["next_cursor"]
    for cursor in (foreign, "made-up", poll(world)["next_cursor"][:-2]):
        refused(world.as_("seller").get("/api/feedback", params={"cursor": cursor}), 400, "invalid_cursor")


def test_a_job_is_pending_for_both_sides_until_reviewed(world):
    ok(world.record(transaction_id="t", completed_at="2026-03-04T13:30:00+02:00"), 201)
    ok(world.record(failure_reason="timeout"), 201)
    shared = {"transaction_id": "t", "skill_id": "tts", "completed_at": "2026-03-04T11:30:00Z"}
    shared |= {"result_received": True, "overdue": False}
    assert world.read("heartbeat", "buyer")["pending"] == [
        shared | {"direction": "outgoing", "provider_or_requester": "seller"}
    ]
    assert world.read("heartbeat")["pending"] == [
        shared | {"direction": "incoming", "provider_or_requester": "buyer"}
    ]
    ok(world.review(transaction_id="t"), 201)
    assert world.read("heartbeat", "buyer")["pending"] == world.read("heartbeat")["pending"] == []


def test_a_review_is_overdue_after_two_of_the_requesters_heartbeats(world):
    world.as_("buyer", heartbeat_seconds=60)
    ok(world.record(), 201)
    world.wait(seconds=119)
    assert world.read("pending")["pending"][0]["overdue"] is False
    world.wait(seconds=2)
    assert world.read("pending")["pending"][0]["overdue"] is True


def test_a_busy_provider_still_sees_the_reviews_that_it_owes(sqlite_world):
    for _ in range(101):
        ok(sqlite_world.record(), 201)
    ok(sqlite_world.record(requester_agent="seller", provider_agent="rival"), 201)
    beat = sqlite_world.read("heartbeat")
    assert beat["pending"][0]["direction"] == "outgoing"
    assert len(beat["pending"]) + sqlite_world.read("pending", cursor=beat["pending_cursor"])["count"] == 102


def test_a_requester_sees_its_own_experience_of_each_provider_and_skill(world):
    ok(world.review(5), 201)
    ok(world.review(3), 201)
    ok(world.record(failure_reason="timeout"), 201)
    ok(world.review(1, skill_id="stt"), 201)
    ok(world.review(1, requester_agent="stranger"), 201)
    figures = ("skill_id", "transactions", "infrastructure_failures", "avg_rating", "would_reuse_rate")
    assert [tuple(it[name] for name in figures) for it in world.read("providers", "buyer")["providers"]] == [
        ("stt", 1, 0, 1, 0),
        ("tts", 3, 1, 4, 0.75),
    ]


def test_a_skills_list_is_newest_first_and_hides_private_fields_from_outsiders(world):
    ok(world.review(4, skill_id="tts/fast", timestamp=world.ago(hours=1), quality_details="secret"), 201)
    ok(world.review(3, skill_id="tts/fast", timestamp=world.ago(hours=2), requester_agent="other"), 201)
    private = {"requester_agent", "transaction_id", "quality_details", "reply"}

    def sees(caller):
        listed = ok(world.as_(caller).get("/api/feedback/tts%2Ffast?limit=20"))["feedbacks"]
        assert [it["rating"] for it in listed] == [4, 3]
        return [private & it.keys() for it in listed]

    assert sees("stranger") == [set(), set()]
    assert sees("buyer") == [private, set()]
    assert sees("seller") == sees("operator") == [private, private]


def test_a_skills_reviews_can_be_those_after_a_timestamp(world):
    for days in (1, 3, 2):
        ok(world.review(days, timestamp=world.ago(days=days)), 201)
    reader = world.as_("seller")
    since = ok(reader.get("/api/feedback/tts"))["feedbacks"][2]["timestamp"]
    first = ok(reader.get("/api/feedback/tts", params={"since": since, "limit": 1}))
    rest = ok(reader.get("/api/feedback/tts", params={"since": since, "cursor": first["next_cursor"]}))
    assert [it["rating"] for it in first["feedbacks"] + rest["feedbacks"]] == [1, 2]
