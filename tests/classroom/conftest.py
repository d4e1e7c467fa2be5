import pytest

from tests.classroom.samples import EIGHT_POINTS, folder_of, without_kernels


@pytest.fixture
def term(tmp_path, monkeypatch):
    """A current folder that holds `checks.py`, in which grading starts no kernel."""
    monkeypatch.chdir(folder_of(tmp_path, {"checks.py": EIGHT_POINTS}))
    monkeypatch.setattr("memkit.classroom.grading.run_jobs", without_kernels)
