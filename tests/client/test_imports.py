"""What programs written against a release import, and what importing the client loads."""

import subprocess
import sys
from importlib import import_module

import pytest

import trackrecord

# The client's public names, and every class that its methods take or return. Entries are only ever added.
RELEASED = {
    "trackrecord.domain.agents": "Agent Caller IssuedKey KeyInfo KeyScope Role",
    "trackrecord.domain.audit": "AuditEvent",
    "trackrecord.domain.memory.models": "DeletionReason Memory MemoryChange MemoryOperation MemoryStatus",
    "trackrecord.domain.memory.reactions": "ReactionResult ReactionType",
    "trackrecord.domain.paging": "Paged",
    "trackrecord.domain.proposals.models": (
        "Proposal ProposalDecision ProposalKind ProposalStatus ProposalVerdict"
    ),
    "trackrecord.domain.rates.criteria": "KindCriteria ProposalCriteria UnmetCriterion",
    "trackrecord.domain.rates.models": "CommonMiss RateChange RateNote RateOverride RateTemplate",
    "trackrecord.domain.rates.patterns": "ProposalCandidate",
    "trackrecord.domain.rates.tally": "OverrideMeasures",
    "trackrecord.domain.reputation.advice": "CitedCounts Trigger TrustAction TrustRecommendation",
    "trackrecord.domain.reputation.report": (
        "BoundarySignal CompletionRate ConductSignals ConsistencySignal DecayInForce DomainBaseline "
        "ErrorSignal RecoverySignal ReputationReport ScoreMaintenance TrustBaseline"
    ),
    "trackrecord.domain.reputation.trend": "Trend",
    "trackrecord.domain.reputation.trust": "Delegation TrustAssignment TrustLevel",
    "trackrecord.domain.reputation.views": (
        "DomainScore DomainSummary RankedProvider Reputation ScoreHistory ScorePoint SeedList"
    ),
    "trackrecord.domain.reviews.evidence": "AdjustmentEntry ProbeEntry Reply SignalKind",
    "trackrecord.domain.reviews.experience": "ProviderExperience",
    "trackrecord.domain.reviews.models": "CostValue FailureReason Quality Risk Severity",
    "trackrecord.domain.reviews.pending": "PendingReview",
    "trackrecord.domain.reviews.reliability": "Figures Reliability",
    "trackrecord.domain.reviews.signals": "DataPoint Signal SignalEvidence",
    "trackrecord.domain.reviews.summaries": "DailyFigures SkillWeek WeeklySummary",
    "trackrecord.domain.reviews.views": "Feedback FullFeedback Heartbeat Poll RecordedTransaction Retraction",
    "trackrecord.domain.verification.models": "GateVerdict LoggedCorrection NextAction VerificationAttempt",
    "trackrecord.domain.verification.outcomes": "VerificationOutcomes",
    "trackrecord.domain.verification.policy": "AgentBinding ProjectPolicy",
    "trackrecord.domain.verification.prevention": "PreventionRule",
    "trackrecord.domain.verification.reports": "CorrectionReport LayerResult",
    "trackrecord.domain.verification.views": "LayerSummary VerificationState VerifiedOutput",
    "trackrecord_cli.client": "ApiError Beat Client Pulse PulseFileError TrackrecordError Unreachable",
    "trackrecord_cli.client.agents": "AgentCalls AgentFields",
    "trackrecord_cli.client.connection": (
        "ApiError Connection TrackrecordError Unreachable path present to_json"
    ),
    "trackrecord_cli.client.memory": "MemoryCalls ReactionFields",
    "trackrecord_cli.client.proposals": "CriteriaFields Number OverrideFields ProposalCalls",
    "trackrecord_cli.client.pulse": "Beat KeptReview Pulse PulseFileError WAIT_FOR_THE_HUB",
    "trackrecord_cli.client.pulse_file": "KeptReview PulseFile PulseFileError PulseState",
    "trackrecord_cli.client.reputation": "ReputationCalls",
    "trackrecord_cli.client.reviews": "JobFields ReviewCalls ReviewFields Reviewed When",
    "trackrecord_cli.client.verification": "PolicyFields StakeFields VerificationCalls",
    "trackrecord_cli.credentials": (
        "DEFAULT_URL LATEST_URL_FILE folder resolve save save_for_data_dir saved_for_data_dir saved_for_url"
    ),
    "trackrecord_cli.errors": "CliError",
    "trackrecord_cli.files.atomic": "replace_atomically",
}


def run_fresh(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_can_still_be_imported(module):
    assert [name for name in RELEASED[module].split() if not hasattr(import_module(module), name)] == []


def test_the_old_paths_give_the_same_classes_even_as_the_first_import():
    run_fresh(
        "import trackrecord_cli.client.pulse, trackrecord.client\n"
        "from trackrecord_cli.client.connection import ApiError\n"
        "assert trackrecord_cli.client.pulse.Pulse is trackrecord.client.Pulse\n"
        "assert trackrecord_cli.client.Client is trackrecord.Client\n"
        "assert ApiError is trackrecord.client.ApiError"
    )


def test_the_local_package_has_what_its_doc_promises():
    run_fresh("from trackrecord_cli.local import GatewayTransport, create_tables")


def test_a_misspelt_name_is_not_the_client():
    assert not hasattr(trackrecord, "Clint")


def test_the_client_loads_neither_the_cli_nor_the_service():
    loaded = run_fresh("import sys; from trackrecord import Client; print(*sys.modules)")
    assert "trackrecord.client" in loaded
    assert not loaded & {"trackrecord_cli", "typer", "boto3", "trackrecord.services", "trackrecord.storage"}


def test_no_function_loads_the_client(pytestconfig):
    apps = [str(app) for app in pytestconfig.rootpath.glob("functions/*/app.py")]
    loaded = run_fresh(f"import runpy, sys\nfor app in {apps}: runpy.run_path(app)\nprint(*sys.modules)")
    assert "trackrecord.web" in loaded
    assert not loaded & {"trackrecord.client", "httpx"}
