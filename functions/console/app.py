"""The console's static files. It touches no table: the page calls the API with its user's key."""

import hashlib
import json
import posixpath
import re
from collections.abc import Mapping
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

STATIC = Path(__file__).parent / "static"

_CONTENT_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".svg": "image/svg+xml; charset=utf-8",
}
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # With no policy allowed, the browser itself refuses to turn any string into markup.
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
)
_HEADERS = {
    # The page is checked on every use. It names its files by their content, so those can be kept.
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NOT_FOUND = {"error": "file_not_found", "message": "The console has no such file. Open /.", "issues": []}
_KEPT = {"Cache-Control": "public, max-age=31536000, immutable"}

_LINK = re.compile(r'(?<=")/console/([^"]+)')
_IMPORT = re.compile(r'^import (\{[\w\s,]+\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|const|class) (\w+))", re.MULTILINE)

# A request picks from this list and never forms a path, so nothing outside the folder can be named.
_FILES = {
    path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _CONTENT_TYPES
}


def handler(event: Mapping[str, Any], _context: object) -> dict[str, Any]:
    name = (event.get("pathParameters") or {}).get("file", "index.html")
    if name not in _FILES and name not in _BUILT:
        correlation_id = (event.get("requestContext") or {}).get("requestId", "")
        body = json.dumps({**_NOT_FOUND, "correlation_id": correlation_id})
        return _response(404, {"Content-Type": "application/json", "X-Correlation-Id": correlation_id}, body)
    content = _content(name)
    version = _version(content)
    headers = {"Content-Type": _CONTENT_TYPES[Path(name).suffix], "ETag": f'"{version}"'}
    if event.get("rawQueryString") == f"v={version}":
        headers |= _KEPT
    if headers["ETag"] in (event.get("headers") or {}).get("if-none-match", ""):
        return _response(304, headers, "")
    return _response(200, headers, content)


def _page() -> str:
    return _LINK.sub(lambda link: f"{link[0]}?v={_version(_content(link[1]))}", _source("index.html"))


def _styles() -> str:
    return "\n".join(_source(name) for name in sorted(_FILES) if name.startswith("css/"))


def _script() -> str:
    """Every module in one file, because each request is an invocation and an account may run only ten."""
    modules = {name: _source(name) for name in sorted(_FILES) if name.startswith("js/")}
    imports = {
        name: [_imported(name, it[2]) for it in _IMPORT.finditer(source)] for name, source in modules.items()
    }
    in_order = TopologicalSorter(imports).static_order()
    return "const modules = {};\n" + "".join(_scoped(name, modules[name]) for name in in_order)


def _scoped(name: str, source: str) -> str:
    """A module as a function that returns its exports."""
    exports = ", ".join(it[2] for it in _EXPORT.finditer(source))
    body = _IMPORT.sub(lambda it: f'const {it[1]} = modules["{_imported(name, it[2])}"];', source)
    body = _EXPORT.sub(r"\1", body)
    return f'\nmodules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();\n'


def _imported(importer: str, relative: str) -> str:
    return posixpath.normpath(posixpath.join(importer, "..", relative))


_BUILT = {"index.html": _page, "console.css": _styles, "console.js": _script}


def _content(name: str) -> str:
    return _BUILT[name]() if name in _BUILT else _source(name)


def _source(name: str) -> str:
    return _FILES[name].read_text("utf-8")


def _version(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()[:32]


def _response(status: int, headers: Mapping[str, str], body: str) -> dict[str, Any]:
    return {"statusCode": status, "headers": {**_HEADERS, **headers}, "body": body, "isBase64Encoded": False}
