"""One spelling of a file's content, whatever editor or model wrote it."""

import codecs
import io
import re
from typing import NamedTuple

from trackrecord_cli.files.formats.encoding import UNICODE_OR_WESTERN, detect_encoding

_FENCED = re.compile(r"\s*(`{3,}|~{3,})(?![`~])[^\n`]*\n(.*?)^ {0,3}\1[`~]*\s*", re.DOTALL | re.MULTILINE)
_CODING_LINE = re.compile(rb"\A(?:[ \t\f]*(?:#[^\r\n]*)?\r?\n)??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_KEEPS_BLANK_LINES = re.compile(r"[|>][1-9]?\+")  # such a YAML scalar holds them as its value
_PROSE = (".md", ".markdown", ".mdx", ".rst")


class Normalised(NamedTuple):
    text: str | None  # None for a file that isn't text
    # What a tool would trip over in the file as it is saved: "a code fence", or its encoding.
    obstacle: str | None = None


def normalise(raw: bytes, suffix: str) -> Normalised:
    """Text without a byte-order mark, an enclosing fence or closing blank lines. Every line ends in LF."""
    decoded = _decode(raw, is_python=suffix in (".py", ".pyi"))
    if decoded.text is None:
        return decoded
    text, obstacle = re.sub(r"\r\n?", "\n", decoded.text.lstrip("\ufeff")), decoded.obstacle
    if suffix not in _PROSE and (fenced := _FENCED.fullmatch(text)):
        text, obstacle = fenced[2], "a code fence"
    lines = text.removesuffix("\n").split("\n")
    if not (suffix in (".yaml", ".yml") and _KEEPS_BLANK_LINES.search(text)):
        while lines and not lines[-1].strip(" \t"):
            lines.pop()
    return Normalised("".join(f"{line}\n" for line in lines), obstacle)


def _decode(raw: bytes, is_python: bool) -> Normalised:
    # Stored hashes depend on this order. A guess counts only for UTF-16 and UTF-32: the detector takes
    # source that starts with "MZ", or holds control characters, for a binary file, which no layer checks.
    detected = detect_encoding(io.BytesIO(raw), UNICODE_OR_WESTERN) or ""
    if is_wide := detected.startswith(("utf-16", "utf-32")):
        encoding = detected
    elif b"\0" in raw:
        return Normalised(None)
    elif is_python and (declared := _CODING_LINE.match(raw)):
        encoding = declared[1].decode()
    else:
        encoding = "utf-8" if raw.decode(errors="ignore").encode() == raw else "cp1252"
    try:
        text, name = raw.decode(encoding), codecs.lookup(encoding).name
        utf8 = text.encode()  # Some codecs let half of a surrogate pair through.
    except (UnicodeError, LookupError):
        return Normalised(None)
    if name == "utf-8" or (raw.isascii() and not is_wide):
        return Normalised(text)
    if is_python and (line := _CODING_LINE.match(utf8)):  # no longer true of a UTF-8 copy
        start = utf8.rfind(b"\n", 0, line.end()) + 1
        text = (utf8[:start] + re.sub(rb"\A[^\r\n]*", b"# Read as UTF-8", utf8[start:])).decode()
    return Normalised(text, f"the encoding {name}")
