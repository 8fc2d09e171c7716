"""Progress bars. They draw on standard error, and only on a terminal, so logs and pipes stay clean."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from trackrecord.services.progress import Step


class ProgressBar:
    """One line that shows each phase in turn."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def __call__(self, steps: Iterable[Step], label: str, total: int | None) -> Iterator[Step]:
        task = self.start(label, total)
        for done, step in enumerate(steps, 1):
            yield step
            self._progress.update(task, completed=done)

    def start(self, label: str, total: int | None = None) -> TaskID:
        for finished in self._progress.task_ids:
            self._progress.remove_task(finished)
        return self._progress.add_task(label, total=total)

    def clear(self) -> None:
        """Call this before printing."""
        if self._progress.live.is_started:
            self._progress.stop()


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    console = Console(stderr=True)
    if not console.is_terminal:
        console = Console(stderr=True, quiet=True)
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as progress:
        yield ProgressBar(progress)
