"""A workbook's zip archive, held to the limits while it is unpacked."""

import io
import re
from typing import IO, Any
from zipfile import ZipFile, ZipInfo

from trackrecord_cli.files.limits import LONGEST_ROW, MOST_PACKED
from trackrecord_cli.files.quoting import quoted
from trackrecord_cli.files.rows import UnreadableFile

# openpyxl holds one row or shared text at a time, and every other part whole.
_NEXT_PIECE = re.compile(rb"<(?:\w+:)?(?:row|si)\b")


class LimitedArchive(ZipFile):
    def open(self, name: str | ZipInfo, *args: Any, **kwargs: Any) -> IO[bytes]:
        part = name if isinstance(name, ZipInfo) else self.getinfo(name)
        if part.file_size > max(LONGEST_ROW, MOST_PACKED * part.compress_size):
            raise UnreadableFile(
                f"would unpack to {part.file_size:,} bytes in {quoted(part.filename)}, which is over "
                f"the limit of {MOST_PACKED} times the packed size. If it is real data, save it as CSV."
            )
        return io.BufferedReader(_LimitedPart(super().open(part, *args, **kwargs), part.filename))


class _LimitedPart(io.RawIOBase):
    def __init__(self, source: IO[bytes], name: str) -> None:
        self._source, self.name = source, name
        self._length = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._source.read(len(buffer))
        self._length = 0 if _NEXT_PIECE.search(data) else self._length + len(data)
        if self._length > LONGEST_ROW:
            raise UnreadableFile(
                f"has a row, text or part over the limit of {LONGEST_ROW:,} bytes in {quoted(self.name)}."
            )
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._source.close()
        super().close()
