import re
import shlex
import shutil
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs/evaluation-files.md").read_text(encoding="utf-8")
COMMANDS = [shlex.split(it.replace("\\\n", "")) for it in re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)]
STORED = {
    "promptfoo.json": {
        "provider_agent": ["vendor:small", "tuned"],
        "success": ["true", "false"],
        "latency_ms": ["100", "200"],
        "cost_usd": ["0.002", "0.002"],
        "timestamp": ["2025-03-02T09:30:00Z"] * 2,
        "quality_details": ["Both checks held", "The city is missing"],
    },
    "inspect.json": {
        "provider_agent": ["vendor/small"] * 2,
        "skill_id": ["capitals"] * 2,
        "success": ["true", "false"],
    },
    "langfuse.json": {
        "score": ["0.9", "0.0"],
        "trace_id": ["t1", "t2"],
        "timestamp": ["2025-03-02T09:31:00Z", "2025-03-02T09:33:00Z"],
    },
    "langsmith.csv": {"score": ["1.0", "0.0"], "transaction_id": ["run-1", "run-2"]},
    "phoenix.csv": {"score": ["1.0", "0.0"], "latency_ms": ["413", "380"], "trace_id": ["t1", "t2"]},
}


@pytest.mark.parametrize("sample", STORED)
def test_a_recipe_stores_its_tools_results_once(desk, sample):
    [command] = [it[1:] for it in COMMANDS if sample in it]
    shutil.copy(Path(__file__).parent / "samples" / sample, desk.folder)
    assert "Imported 2 reviews" in desk.run(*command).said
    assert "Already there: 2 rows" in desk.run(*command).said
    reviews = desk.reviews()
    assert {name: [it[name] for it in reviews] for name in STORED[sample]} == STORED[sample]
