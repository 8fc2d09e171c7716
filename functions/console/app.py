"""The console's static files. It touches no table: the page calls the API with its user's key."""

import hashlib
import json
from collections.abc import Mapping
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
    # Checked on every use, so that modules of two releases never meet in one page.
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "; ".join(_POLICY),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_NOT_FOUND = {"error": "file_not_found", "message": "The console has no such file. Open /.", "issues": []}

# A request picks from this list and never forms a path, so nothing outside the folder can be named.
_FILES = {
    path.relative_to(STATIC).as_posix(): path for path in STATIC.rglob("*") if path.suffix in _CONTENT_TYPES
}


def handler(event: Mapping[str, Any], _context: object) -> dict[str, Any]:
    path = _FILES.get((event.get("pathParameters") or {}).get("file", "index.html"))
    if path is None:
        correlation_id = (event.get("requestContext") or {}).get("requestId", "")
        body = json.dumps({**_NOT_FOUND, "correlation_id": correlation_id})
        return _response(404, {"Content-Type": "application/json", "X-Correlation-Id": correlation_id}, body)
    content = path.read_bytes()
    tag = f'"{hashlib.sha256(content).hexdigest()[:32]}"'
    headers = {"Content-Type": _CONTENT_TYPES[path.suffix], "ETag": tag}
    if tag in (event.get("headers") or {}).get("if-none-match", ""):
        return _response(304, headers, "")
    return _response(200, headers, content.decode())


def _response(status: int, headers: Mapping[str, str], body: str) -> dict[str, Any]:
    return {"statusCode": status, "headers": {**_HEADERS, **headers}, "body": body, "isBase64Encoded": False}
