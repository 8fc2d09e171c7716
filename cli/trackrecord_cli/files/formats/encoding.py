"""The encoding of text that doesn't declare one."""

from itertools import groupby
from typing import BinaryIO

import chardet

UNICODE_OR_WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# With more Latin code pages to choose from, chardet misreads short Western text: "años" as "ańos".
COMMON = (*UNICODE_OR_WESTERN, "cp1251", "gb18030", "big5", "cp932", "cp949")
_START = 32  # bytes; the shortest header is longer


def detect_encoding(file: BinaryIO, candidates: tuple[str, ...] = COMMON) -> str | None:
    """A codec's name, or None for a file that isn't text."""
    detector = chardet.UniversalDetector(include_encodings=candidates, compat_names=False)
    # Plain ASCII lines would drown out one foreign name, or use up the sample before it. NULs that only
    # pad a cell would pass for UTF-16, which has them from its start.
    padding = b"" if b"\0" in file.read(_START) else b"\0"
    file.seek(0)
    lines = (line.translate(None, padding) for line in iter(lambda: file.readline(4096), b""))
    for is_plain, run in groupby(lines, lambda line: line.isascii() and b"\0" not in line):
        for line in [b"\n"] if is_plain else run:
            detector.feed(line)
    return detector.close()["encoding"]
