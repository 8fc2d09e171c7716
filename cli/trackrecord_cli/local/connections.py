"""The limits on connections that uvicorn lacks. API Gateway has its own."""

import asyncio
from http import HTTPStatus
from typing import cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from trackrecord_cli.local.gateway import MAX_HEAD_BYTES
from trackrecord_cli.local.payload import Reply

# With those that are being accepted, these fit in the usual limit of 1,024 open files.
MAX_CONNECTIONS, BACKLOG = 500, 128
MAX_HEADERS = 200  # with trailers. A short one takes twenty times its bytes in memory.
MAX_UNFINISHED_BYTES = 64 * 1024 * 1024  # of all requests together
SILENCE_SECONDS, REQUEST_SECONDS = 4.0, 30.0
_LINGER_SECONDS = 1.0


class LimitedProtocol(HttpToolsProtocol):
    """uvicorn's limit on headers needs its slower parser, and its limit on connections refuses the newest."""

    _started: float | None = None  # when the unfinished request began
    _in_head, _is_refused, _received, _active = True, False, 0, 0.0
    _outside_body = 0  # bytes of the head, or since the last piece of the body: trailers are buffered too
    _has_too_many_headers = False
    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._active = self.loop.time()
        self._timer = self.loop.call_later(self.timeout_keep_alive, transport.close)
        if len(self.connections) > MAX_CONNECTIONS:
            quietest = min(self._all, key=lambda it: it._active)
            self.connections.discard(quietest)
            quietest.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._is_refused:
            return
        self._stop_timer()
        self._active, self._received = self.loop.time(), self._received + len(data)
        self._started = self._started or self._active
        self._outside_body += len(data)
        super().data_received(data)
        if self._outside_body > MAX_HEAD_BYTES or self._has_too_many_headers:
            self._refuse(HTTPStatus.REQUEST_HEADER_FIELDS_TOO_LARGE)
        elif self._started is None:
            return
        elif sum(it._received for it in self._all) > MAX_UNFINISHED_BYTES:
            self._refuse(HTTPStatus.SERVICE_UNAVAILABLE)
        else:
            deadline = min(self._active + SILENCE_SECONDS, self._started + REQUEST_SECONDS)
            self._timer = self.loop.call_at(deadline, self._refuse, HTTPStatus.REQUEST_TIMEOUT)

    def on_message_begin(self) -> None:
        self._started = self._active
        super().on_message_begin()

    def on_header(self, name: bytes, value: bytes) -> None:
        if len(self.headers) < MAX_HEADERS:
            super().on_header(name, value)
        else:
            self._has_too_many_headers = True

    def on_headers_complete(self) -> None:
        self._in_head, self._outside_body = False, 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._outside_body = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._started, self._in_head, self._received, self._outside_body = None, True, 0, 0
        super().on_message_complete()

    @property
    def _all(self) -> set["LimitedProtocol"]:
        return cast(set["LimitedProtocol"], self.connections)

    def _refuse(self, status: HTTPStatus) -> None:
        if self._in_head or not self.cycle.response_started:
            body = Reply.of_gateway(status, status.phrase).body
            head = f"HTTP/1.1 {status.value} {status.phrase}\r\ncontent-type: application/json\r\n"
            self.transport.write(
                f"{head}content-length: {len(body)}\r\nconnection: close\r\n\r\n".encode() + body
            )
        if self.cycle:  # Its handler stops waiting, and lets go of what it has read.
            self.cycle.disconnected = True
            self.cycle.message_event.set()
        # Closing while the client still sends would reset the connection before it has read the reply.
        self._is_refused, self._received = True, 0
        self.flow.resume_reading()
        self._timer = self.loop.call_later(_LINGER_SECONDS, self.transport.abort)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
