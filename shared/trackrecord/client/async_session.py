"""What `AsyncClient` has in place of `Session`. It is apart so that `Client` needn't load asyncio."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cached_property, wraps
from os import PathLike
from typing import Self, TypeVar

import httpx

from trackrecord.client.session import BaseSession

S = TypeVar("S")
T = TypeVar("T")


class AsyncSession(BaseSession):
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retries: int = 4,
        timeout: float = 30,
        max_wait: float = 90,
        transport: httpx.AsyncBaseTransport | None = None,
        sleep: Callable[[float], Awaitable[None]] = asyncio.sleep,
        pulse_file: str | PathLike[str] | None = None,
    ) -> None:
        """The options are those of `Client`."""
        super().__init__(url, key, retries, timeout, max_wait, pulse_file)
        self._transport = transport
        self._sleep = sleep
        _ = self._http  # A bad proxy or certificate setting fails here, and not in a job.

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        return httpx.AsyncClient(**self._http_options, transport=self._transport)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()


def remembered(fetch: Callable[[S], Awaitable[T]]) -> Callable[[S], Awaitable[T]]:
    """`cached_property` would keep the coroutine, which can be awaited only once. This keeps its result."""

    @wraps(fetch)
    async def once(self: S) -> T:
        if fetch.__name__ not in vars(self):
            vars(self)[fetch.__name__] = await fetch(self)
        result: T = vars(self)[fetch.__name__]
        return result

    return once
