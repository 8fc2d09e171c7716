"""The client for asyncio."""

from trackrecord.client.async_calls import AsyncCalls


class AsyncClient(AsyncCalls):
    """Has every method of `Client`. Await them, and read lists with `async for`."""
