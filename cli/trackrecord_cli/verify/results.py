"""A layer, and what running one gives."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from trackrecord.domain.verification.reports import LayerResult
from trackrecord_cli.verify import processes

_MAX_FAILURE_LENGTH = 6000
_MAX_REMARK_LENGTH = 500


class CheckResult(NamedTuple):
    passed: bool
    output: str = ""
    score: float | None = None


class Layer(NamedTuple):
    name: str
    files: list[str]
    check: Callable[[Path, list[str]], CheckResult]  # given the folder to run in, and the files
    weight: float = 1

    def joined(self, other: "Layer") -> "Layer":
        """One layer for two languages, each checked with its own files."""

        def check(folder: Path, _files: list[str]) -> CheckResult:
            return together(it.check(folder, it.files) for it in (self, other) if it.files)

        return self._replace(files=[*self.files, *other.files], check=check)

    def run(self, folder: Path) -> LayerResult:
        passed, output, score = self.check(folder, self.files)
        details = shortened(output, _MAX_REMARK_LENGTH if passed else _MAX_FAILURE_LENGTH) or None
        return LayerResult(name=self.name, passed=passed, score=score, details=details, weight=self.weight)


def together(results: Iterable[CheckResult]) -> CheckResult:
    """What failed, or else what all of them said, with the lowest score."""
    found = list(results)
    failed = [it for it in found if not it.passed]
    score = min((it.score for it in failed or found if it.score is not None), default=None)
    return CheckResult(not failed, "\n".join(it.output for it in failed or found if it.output), score)


def shortened(text: str, length: int) -> str:
    """Storable text that keeps its start and its end, where tools put what matters."""
    text, half = text.encode(errors="replace").decode(), length // 2 - 20
    return (
        text
        if len(text) <= length
        else f"{text[:half]}\n[{len(text) - 2 * half:,} characters cut]\n{text[-half:]}"
    )


def result_of(finished: processes.Finished, timeout: float, success: Sequence[int] = (0,)) -> CheckResult:
    if finished.code is None:
        return CheckResult(False, f"Timed out after {timeout:g} s.\n{finished.output}".strip())
    if finished.code in success:
        return CheckResult(True, finished.output)
    return CheckResult(False, finished.output or f"It exited with {finished.code}.")


def all_of(errors: Iterable[str]) -> CheckResult:
    found = "\n".join(errors)
    return CheckResult(not found, found)


def as_arguments(names: Iterable[str]) -> list[str]:
    """So that no tool takes `-x.py` for an option or `@x.py` for a list of them."""
    return [name if name[0].isalnum() else f"./{name}" for name in names]
