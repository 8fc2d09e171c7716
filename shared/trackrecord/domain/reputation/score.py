"""From a provider's sums to the chance that its next job is good. docs/reputation.md gives the formulas."""

import math

from trackrecord.domain.reputation.decay import saturated
from trackrecord.domain.reputation.sums import ScoreSums

PRIOR_GOOD, PRIOR_BAD = 0.2, 0.05
LONG_MEMORY = 0.02
# Bad news raises an alarm on top of its plain count. The alarm has a limit, and its lasting part dies down
# as good evidence passes `CALM`, so that a busy provider's score approaches its plain rate of success.
ALARM_SHORT, ALARM_LONG, ALARM_LIMIT, ALARM_DAMPING_AT = 2.0, 2.0, 10.0, 8.0
# Against this many raters, half of a lone accuser's vote counts as a stranger's.
LONE_ACCUSER = 0.6
# Strangers together weigh this share of the good evidence, and more only while few others have spoken.
STRANGER_SHARE, STRANGER_OPENING = 0.055, 20.0
STRANGER_GOOD, STRANGER_BAD = 0.1, 6.0
STRANGER_EVIDENCE = 2.0
LASTING_EVIDENCE = 0.1
FEW_RATERS = 2.0
# With this many regulars to each other rater, the steady score counts for half.
REGULARS_ODDS = 0.7

_Z_90 = 1.6449


def score_of(sums: ScoreSums, *, risk_weighted: bool = False) -> float:
    """Where raters keep coming back, a failure is a slip at some rate. Elsewhere it may be the end."""
    one_time = _one_time_score(sums, risk_weighted)
    if not sums.regulars:
        return one_time
    odds_for, odds_against = sums.regulars**2, (REGULARS_ODDS * max(0.0, sums.raters - sums.regulars)) ** 2
    return one_time + (_repeat_score(sums, risk_weighted) - one_time) * odds_for / (odds_for + odds_against)


def _repeat_score(sums: ScoreSums, risk_weighted: bool) -> float:
    """The mean of a Beta posterior over the evidence as it is."""
    good, bad, unconfirmed_bad = (
        sums.evidence_medium - sums.evidence_bad,
        sums.evidence_bad,
        sums.stranger_bad,
    )
    bad -= _disputed_share(sums) * max(0.0, bad - 1)
    if risk_weighted:
        jobs_a_voice = sums.evidence_long / max(sums.good_long + sums.bad_long, 1e-9)
        bad, unconfirmed_bad = (
            _kept(sums) * bad + ALARM_LONG * sums.cost_excess * jobs_a_voice,
            sums.stranger_cost,
        )
    good += PRIOR_GOOD + LONG_MEMORY * sums.good_long
    bad += PRIOR_BAD + LONG_MEMORY * sums.bad_long
    cap = _stranger_cap(sums, good)
    stranger_scale = cap / (cap + sums.stranger_good + unconfirmed_bad)
    good += stranger_scale * sums.stranger_good
    return good / (good + bad + stranger_scale * unconfirmed_bad)


def _one_time_score(sums: ScoreSums, risk_weighted: bool) -> float:
    """The mean of a Beta posterior over votes, in which bad news weighs more."""
    good, lone_share = (
        PRIOR_GOOD + sums.good_medium + LONG_MEMORY * sums.good_long,
        _unconfirmed_share(sums),
    )
    alarm_damping = 1 / (1 + (good / ALARM_DAMPING_AT) ** 2)
    alarm = (1 - lone_share) * (ALARM_SHORT * sums.bad_short + alarm_damping * ALARM_LONG * sums.bad_long)
    plain = (1 - lone_share * alarm_damping) * (sums.bad_medium + LONG_MEMORY * sums.bad_long)
    bad = plain + saturated(alarm, ALARM_LIMIT)
    unconfirmed = lone_share * alarm_damping * sums.bad_long
    unconfirmed_bad = sums.stranger_bad + unconfirmed
    if risk_weighted:
        kept = _kept(sums)
        bad = kept * bad + ALARM_LONG * sums.cost_excess
        unconfirmed_bad = sums.stranger_cost + kept * unconfirmed

    cap = _stranger_cap(sums, good)
    pooled_good, pooled_bad = STRANGER_GOOD * sums.stranger_good, STRANGER_BAD * unconfirmed_bad
    stranger_scale = cap / (cap + pooled_good + pooled_bad)
    good += stranger_scale * pooled_good
    return good / (good + PRIOR_BAD + bad + stranger_scale * pooled_bad)


def _stranger_cap(sums: ScoreSums, good: float) -> float:
    return STRANGER_SHARE * good + STRANGER_OPENING / (1 + sums.raters) ** 3


def _kept(sums: ScoreSums) -> float:
    """The part of the bad news that is left once cheap failures are scaled down."""
    return 1 - min(1.0, sums.cost_discount / sums.bad_long) if sums.bad_long else 1.0


def _unconfirmed_share(sums: ScoreSums) -> float:
    """The part of the bad news that nobody confirms: all of one vote, 71% of two, 58% of three."""
    if not sums.bad_long:
        return 0.0
    concentration = min(1.0, math.sqrt(sums.bad_squares) / sums.bad_long)
    return concentration * sums.raters / (sums.raters + LONE_ACCUSER)


def _disputed_share(sums: ScoreSums) -> float:
    """How far the bad news is one rater's word against the others'. None of it, once two say the same."""
    if not sums.bad_long or sums.raters <= 1:
        return 0.0
    concentration = min(1.0, sums.bad_squares / sums.bad_long**2)
    return max(0.0, 2 * concentration - 1) * (1 - 1 / sums.raters)


def evidence_of(sums: ScoreSums) -> float:
    """How many fresh, independent reviews the score is worth."""
    known = (1 - LASTING_EVIDENCE) * sums.evidence_medium + LASTING_EVIDENCE * sums.evidence_long
    # Repeat jobs count in full only among several raters, so that one accomplice can't buy a ranking.
    known -= max(0.0, known - sums.raters) * FEW_RATERS / (FEW_RATERS + sums.raters**2)
    return known + saturated(sums.stranger_evidence, STRANGER_EVIDENCE)


def interval_of(sums: ScoreSums) -> tuple[float, float]:
    """An alarm may be false, so the high end allows for the steady score."""
    score, evidence = score_of(sums), evidence_of(sums)
    repeat = _repeat_score(sums, risk_weighted=False)
    return wilson_interval(score, evidence)[0], wilson_interval(max(score, repeat), evidence)[1]


def wilson_interval(score: float, evidence: float) -> tuple[float, float]:
    """At 90%. With so weak a prior, the posterior's own interval would be narrow after one review."""
    z_squared = _Z_90**2
    centre = (evidence * score + z_squared / 2) / (evidence + z_squared)
    reach = _Z_90 * math.sqrt(evidence * score * (1 - score) + z_squared / 4) / (evidence + z_squared)
    return max(0.0, centre - reach), min(1.0, centre + reach)
