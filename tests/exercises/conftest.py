import pytest

from memkit.course import notebook


@pytest.fixture(autouse=True)
def fresh_kernel(monkeypatch):
    """Each test starts as a new kernel would: no exercise chosen, no checks run."""
    monkeypatch.setattr(notebook, "_session", notebook._Session())
