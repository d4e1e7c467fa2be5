"""Threads and async. Each behaviour is written once, and the async forms run it in a thread.

asyncio and anyio are imported inside the functions: that is slow, and only async callers need them.
"""

import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Generator
from contextlib import suppress
from math import inf
from typing import Any, TypeVar

T = TypeVar("T")
_thread = threading.local()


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


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Wait for a blocking function in a thread. Any number can wait together."""
    from anyio import CapacityLimiter, to_thread

    def work() -> T:
        _thread.has_async_caller = True
        return function(*arguments)

    return await to_thread.run_sync(work, abandon_on_cancel=True, limiter=CapacityLimiter(inf))


def call(owner: object, method: str, *arguments: Any) -> Any:
    """Call someone else's method. For an async caller, its twin is used: `aclear` for `clear`."""
    if hasattr(_thread, "has_async_caller") and hasattr(owner, "a" + method):
        from anyio import from_thread

        return from_thread.run(getattr(owner, "a" + method), *arguments)
    return getattr(owner, method)(*arguments)


async def iterate_in_thread(pieces: Generator[str, None, None]) -> AsyncIterator[str]:
    """Yield from a blocking generator without blocking the event loop."""
    try:
        while (piece := await in_thread(next, pieces, None)) is not None:
            yield piece
    finally:
        with suppress(ValueError):  # cancelled mid-piece: it closes when its thread lets go
            pieces.close()


async def finish(work: Awaitable[T]) -> T:
    """Await work that can't be taken back. A cancellation waits for the caller's next `await`."""
    import asyncio

    task, caller = asyncio.ensure_future(work), asyncio.current_task()
    was_cancelled = False
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError:
            was_cancelled = True

    def cancel_again() -> None:
        if caller and caller.cancelling():  # a timeout that has seen the result withdraws its own
            caller.uncancel()
            caller.cancel()

    if was_cancelled:
        task.get_loop().call_soon(cancel_again)
    return task.result()
