"""The `trackrecord` command of this tree or of a release, so that the two can be timed in one run."""

import io
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
LAST_RELEASE = "34af1e8"
COMMAND = (sys.executable, "-u", "-m", "trackrecord_cli")


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def checkout(release: str, folder: Path) -> Path:
    """`release` is a folder or a git revision."""
    if (Path(release) / "template.yaml").exists():
        return Path(release).resolve()
    archive = subprocess.run(["git", "archive", release], cwd=ROOT, capture_output=True, check=False)
    if archive.returncode:
        sys.exit(f"--release {release} is neither a copy of the project nor a revision in its git history.")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / "release", filter="data")
    return folder / "release"


def environment(tree: Path) -> dict[str, str]:
    """Either tree runs on the libraries that are installed here, with bytecode as after an installation."""
    paths = os.pathsep.join(str(tree / part) for part in ("shared", "cli"))
    return {**os.environ, "PYTHONPATH": paths, "PYTHONDONTWRITEBYTECODE": ""}


def run(*arguments: str, tree: Path = ROOT) -> Run:
    start = time.perf_counter()
    with subprocess.Popen(
        [*COMMAND, *arguments], env=environment(tree), stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"`trackrecord {' '.join(arguments)}` failed.")
    megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return Run(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes)
