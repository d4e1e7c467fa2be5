"""Runs a widget's slow jobs in a thread, so that the kernel is free to hear Stop."""

import signal
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any
from weakref import WeakSet

from IPython.core.getipython import get_ipython

_workers: WeakSet["Worker"] = WeakSet()


class Worker:
    """Does jobs one at a time, in the order given. `stops` counts the requests to stop."""

    def __init__(self) -> None:
        self.stops = 0
        self._thread = ThreadPoolExecutor(max_workers=1)
        _workers.add(self)

    def submit(self, job: Callable[[], object]) -> None:
        """Do `job` after those that are waiting."""
        if kernel := _kernel_that_allows_threads():
            kernel.io_loop.add_callback(_listen_for_interrupts)
            self._thread.submit(copy_context().run, job)
        else:
            job()


def _kernel_that_allows_threads() -> Any:
    """Colab doesn't draw what a thread changes. There, interrupting the kernel stops a job."""
    return None if "google.colab" in sys.modules else getattr(get_ipython(), "kernel", None)


def _listen_for_interrupts() -> None:
    """Between cells a kernel ignores its interrupt button. Make that stop the jobs instead."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, _stop_all)


def _stop_all(*signal_details: object) -> None:
    for worker in _workers:
        worker.stops += 1
