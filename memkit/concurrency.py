"""Threads and async. Each behaviour is written once, and the async forms run it in a thread."""

import threading
from collections.abc import AsyncIterator, Generator
from contextlib import suppress
from typing import Any


class Lock:
    """A re-entrant lock that can be copied and pickled: the copy is a new lock."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[Any, ...]:
        return Lock, ()


async def in_thread(function: Any, *arguments: Any) -> Any:
    """Wait for a blocking function without blocking the event loop."""
    import asyncio  # here, because it is slow to import and only async callers need it

    return await asyncio.to_thread(function, *arguments)


async def call_async(owner: object, method: str, *arguments: Any) -> Any:
    """Await the async twin of a method (`aclear` for `clear`), or run the method in a thread."""
    if twin := getattr(owner, "a" + method, None):
        return await twin(*arguments)
    return await in_thread(getattr(owner, method), *arguments)


async def iterate_in_thread(pieces: Generator[str, None, None]) -> AsyncIterator[str]:
    """Yield from a blocking generator without blocking the event loop."""
    try:
        while (piece := await in_thread(next, pieces, None)) is not None:
            yield piece
    finally:
        with suppress(ValueError):  # cancelled mid-piece: it closes when its thread lets go
            pieces.close()
