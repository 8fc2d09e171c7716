"""A provider with more raters than one commit takes is rescored a page at a time."""

from types import SimpleNamespace

from trackrecord.services.rebuild.run import rebuild
from trackrecord.services.reputation.rescoring import rescore
from trackrecord.storage import reputation


def test_every_page_is_weighed_and_the_last_one_ranks(world, monkeypatch):
    monkeypatch.setattr("trackrecord.services.reputation.rescoring._RATERS_PER_COMMIT", 2)
    for n in range(4):
        world.review(requester_agent=f"rater{n}")

    rescore(world.context, "seller", world.now, SimpleNamespace(of=lambda _: 0.37))

    work, drift = world.context.work(), []
    assert [it.weight for it in work.each(reputation.raters_of("seller", "tts"))] == [0.37] * 4
    assert work.get(reputation.ranking("seller", "tts"))
    rebuild(world.context, False, drift.append)
    assert drift == []
