import threading

import pytest

from memkit.course import notebook


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    """Each test starts as a new kernel would: no exercise chosen, no checks run."""
    monkeypatch.setattr(notebook, "_session", notebook._Session())


@pytest.fixture(autouse=True)
def quiet_thread_exits(monkeypatch):
    """A loop is stopped with SystemExit, which Python ignores in a thread and pytest does not."""
    monkeypatch.setattr(threading, "excepthook", threading.__excepthook__)
