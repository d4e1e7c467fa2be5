"""Runs a check so that no answer can hang the notebook or flood it with output.

This guards against accidents. It is not a security sandbox.
"""

import builtins
import ctypes
import io
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import FrameType
from typing import NoReturn

import psutil

KEPT_CHARACTERS = 1_000
MEMORY_BYTES = 1_000_000_000
CLOCK_FACTOR = 4  # a busy machine is slow by the clock, so the main limit is on processor time

Stack = list[tuple[FrameType, int]]


class Printed(io.TextIOBase):
    """Stands in for the screen. It keeps the start of what is printed, and counts the rest."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        """Forget what was printed so far."""
        self.text = ""
        self.count = 0

    def write(self, text: str) -> int:
        self.text += text[: KEPT_CHARACTERS - len(self.text)]
        self.count += len(text)
        return len(text)

    def summary(self) -> str:
        """Return what was kept, with a note if there was more."""
        if self.count <= KEPT_CHARACTERS:
            return self.text.rstrip()
        start = "\n".join(self.text.splitlines()[:10])
        return f"{start}\n... and much more, not shown. Is there a print inside a loop?"


class AskedForInput(BaseException):
    """An answer called `input()`, and nobody is there to type."""


@dataclass
class Overrun:
    """Why an answer was stopped, and where it was then, outermost call first."""

    reason: str
    stack: Stack


def run_limited(work: Callable[[], None], seconds: float, printed: Printed) -> Overrun | None:
    """Call `work`, and stop it if it takes too much time or memory.

    It runs in a thread, where it can be stopped, and where `asyncio.run` works under Jupyter.
    """
    older = set(threading.enumerate())
    worker = threading.Thread(target=work, daemon=True)
    with redirect_stdout(printed), redirect_stderr(printed), _no_keyboard():
        try:
            worker.start()
            reason = _wait(worker, seconds)
        finally:  # also when the learner interrupts the kernel
            # An async method runs in a thread of its own, and the loop may be there.
            started = [thread for thread in threading.enumerate() if thread not in older]
            running = started if worker.is_alive() else []
            stack = [step for thread in running for step in _stack_of(thread)]
            _stop(running)
    if not running:
        return None
    if worker.is_alive():
        reason += " It could not be stopped: if the notebook is slow now, restart the kernel."
    return Overrun(reason, stack)


def _stack_of(thread: threading.Thread) -> Stack:
    frame = sys._current_frames().get(thread.ident or 0)
    return list(traceback.walk_stack(frame))[::-1] if frame else []


def _wait(worker: threading.Thread, seconds: float) -> str:
    """Wait for the worker to end. Return the limit that it passed, if it did."""
    process = psutil.Process()
    memory, processor, clock = process.memory_info().rss, time.process_time(), time.monotonic()
    while True:
        worker.join(0.02)
        if not worker.is_alive():
            return ""
        if process.memory_info().rss - memory > MEMORY_BYTES:
            return "Your code kept filling the memory, so the check gave up."
        if time.process_time() - processor > seconds:
            return f"Your code was still running after {seconds:g} s, so the check gave up."
        if time.monotonic() - clock > seconds * CLOCK_FACTOR:
            waited = seconds * CLOCK_FACTOR
            return f"Your code had not finished after {waited:g} s, so the check gave up."


def _stop(threads: list[threading.Thread]) -> None:
    """Raise `SystemExit` in each thread, again and again, because a bare `except:` swallows it."""
    for _ in range(200):
        for thread in filter(threading.Thread.is_alive, reversed(threads)):
            thread_id = ctypes.c_ulong(thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread_id, ctypes.py_object(SystemExit))
            thread.join(0.005)


@contextmanager
def _no_keyboard() -> Iterator[None]:
    def refuse(prompt: object = "") -> NoReturn:
        raise AskedForInput

    original, builtins.input = builtins.input, refuse
    try:
        yield
    finally:
        builtins.input = original
