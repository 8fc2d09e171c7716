"""Measuring how reactions are read, on a file of utterances labelled with their intent."""

import csv
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from trackrecord.domain.agents import Caller, Role
from trackrecord.domain.memory.models import MemoryOperation, NewMemory, RecallRequest
from trackrecord.domain.memory.reactions import Reaction, ReactionType
from trackrecord.services.context import Context
from trackrecord.services.memory.memories import add_memory, recall
from trackrecord.services.memory.reactions import react
from trackrecord.services.settings import Settings
from trackrecord.storage.sqlite import SqliteStore
from trackrecord_cli.errors import CliError

_AGENT = Caller(agent_id="benchmark", role=Role.AGENT)
_LEFT_OUT = "cancel"  # "never mind" and "forget it" are rightly read as forget


@dataclass(frozen=True)
class BenchmarkRow:
    text: str
    intent: str
    type: ReactionType
    operation: MemoryOperation


@dataclass(frozen=True)
class Figure:
    name: str
    count: int
    rows: int
    share: float | None
    target: str
    met: bool


@dataclass(frozen=True)
class Report:
    figures: list[Figure]
    operations_on_other_rows: dict[str, int]
    misread: list[BenchmarkRow]


def measure(path: Path, claim: str) -> Report:
    """A yes or no counts only if it was acted on: a question back is a miss."""
    outcomes = list(_outcomes(_rows(path), claim))
    yes = [it for it in outcomes if it.intent == "yes"]
    no = [it for it in outcomes if it.intent == "no"]
    others = [it for it in outcomes if it.intent not in ("yes", "no", _LEFT_OUT)]
    missed_yes = [
        it for it in yes if (it.type, it.operation) != (ReactionType.AGREE, MemoryOperation.PROMOTE)
    ]
    missed_no = [
        it for it in no if (it.type, it.operation) != (ReactionType.DISAGREE, MemoryOperation.DELETE)
    ]
    harmed = [it for it in others if it.operation in (MemoryOperation.DELETE, MemoryOperation.REVISE)]
    figures = [
        _figure("yes read as agree", len(yes) - len(missed_yes), len(yes), at_least=0.9),
        _figure("no read as disagree", len(no) - len(missed_no), len(no), at_least=0.85),
        _figure("other rows that delete or revise", len(harmed), len(others), at_most=0.005),
    ]
    operations = Counter(it.operation.value for it in others)
    return Report(figures, dict(operations.most_common()), [*missed_yes, *missed_no, *harmed])


def _figure(name: str, count: int, rows: int, at_least: float = 0, at_most: float = 1) -> Figure:
    share = count / rows if rows else None
    target = f"at least {at_least:.0%}" if at_least else f"at most {at_most:.1%}"
    return Figure(name, count, rows, share, target, met=share is not None and at_least <= share <= at_most)


def _rows(path: Path) -> list[tuple[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, restval="")
            if not {"text", "intent"} <= set(reader.fieldnames or ()):
                raise CliError(f"{path} needs a header with the columns text and intent.")
            return [(row["text"], row["intent"].strip().lower()) for row in reader]
    except (OSError, UnicodeError, csv.Error) as error:
        raise CliError(f"Can't read {path} as CSV in UTF-8: {error}") from None


def _outcomes(rows: list[tuple[str, str]], claim: str) -> Iterator[BenchmarkRow]:
    with tempfile.TemporaryDirectory() as folder:
        store = SqliteStore(Path(folder) / "benchmark.db")
        context = Context(store, Settings())
        try:
            with store.bulk():
                for number, (text, intent) in enumerate(rows, 1):
                    yield _outcome(context, f"row-{number}", claim, text, intent)
        finally:
            store.close()


def _outcome(context: Context, name: str, claim: str, text: str, intent: str) -> BenchmarkRow:
    try:
        memory, reaction = NewMemory(object_id=name, summary=claim), Reaction(conversation_id=name, text=text)
    except ValidationError as error:
        problem = error.errors()[0]
        raise CliError(f"Can't run {name}: {problem['loc'][0]}: {problem['msg']}.") from None
    add_memory(context, _AGENT, memory)
    recall(context, _AGENT, RecallRequest(object_id=name, conversation_id=name))
    result = react(context, _AGENT, reaction)
    return BenchmarkRow(text, intent, result.type, result.operation)
