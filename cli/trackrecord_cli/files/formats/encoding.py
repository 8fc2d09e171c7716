"""The encoding of text that doesn't declare one."""

from collections.abc import Iterator
from functools import partial
from io import BytesIO
from itertools import groupby
from typing import BinaryIO

import chardet

UNICODE_OR_WESTERN = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# With more Latin code pages to choose from, chardet misreads short Western text: "años" as "ańos".
COMMON = (*UNICODE_OR_WESTERN, "cp1251", "gb18030", "big5", "cp932", "cp949")
_START, _LINE, _BLOCK = 32, 4096, 1 << 18  # bytes; the shortest header is longer than the first


def detect_encoding(file: BinaryIO, candidates: tuple[str, ...] = COMMON) -> str | None:
    """A codec's name, or None for a file that isn't text."""
    detector = chardet.UniversalDetector(include_encodings=candidates, compat_names=False)
    # Plain ASCII lines would drown out one foreign name, or use up the sample before it.
    for is_plain, run in groupby(_lines(file), _is_plain):
        for line in [b"\n"] if is_plain else run:
            detector.feed(line)
    return detector.close()["encoding"]


def _lines(file: BinaryIO) -> Iterator[bytes]:
    # NULs that only pad a cell would pass for UTF-16, which has them from its start.
    is_wide = b"\0" in file.read(_START)
    file.seek(0)
    while block := file.read(_BLOCK) + file.readline(_LINE):
        block = block if is_wide else block.replace(b"\0", b"")
        yield from [block] if _is_plain(block) else iter(partial(BytesIO(block).readline, _LINE), b"")


def _is_plain(text: bytes) -> bool:
    return text.isascii() and b"\0" not in text
