"""The autograder's scripts, run in the layout that Gradescope documents."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import psutil
import pytest

from memkit.course.exercise import load_exercise
from tests.classroom.samples import folder_of, memkit, plus, solved

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs Bash on Linux")


def lay_out(root, *options, set_up=False):
    """Unpack an autograder. Without `set_up`, it borrows this Python in place of installing one."""
    assert memkit("gradescope", *options, "--out", root / "a.zip").exit_code == 0
    with zipfile.ZipFile(root / "a.zip") as archive:
        archive.extractall(root / "source")
        assert not [name for name in archive.namelist() if name.endswith(".ipynb")]
        mode = archive.getinfo("run_autograder").external_attr >> 16
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(mode)
    if set_up:
        environment = {**os.environ, "AUTOGRADER": str(root)}
        subprocess.run(["bash", "source/setup.sh"], cwd=root, env=environment, check=True)
    else:
        (root / "source" / ".venv").symlink_to(sys.prefix)


def submit(root, files):
    """The results, and the most memory in MB that all the processes held at once."""
    shutil.rmtree(root / "submission", ignore_errors=True)
    folder_of(root / "submission", files)
    environment = {**os.environ, "AUTOGRADER": str(root)}
    with (root / "errors").open("wb") as errors:
        run, peak = psutil.Popen(["./run_autograder"], cwd=root, env=environment, stderr=errors), 0
    while run.poll() is None:
        try:
            tree = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in tree) / 2**20)
            run.wait(0.05)
        except psutil.Error:
            continue
    assert b"Traceback" not in (root / "errors").read_bytes()
    return json.loads((root / "results" / "results.json").read_bytes()), peak


@pytest.mark.parametrize("set_up", [False, pytest.param(True, marks=pytest.mark.optin)])
def test_a_course_exercise_is_graded_within_the_default_memory(tmp_path, set_up):
    lay_out(tmp_path, "--exercise", "01", set_up=set_up)
    leak = (
        "import time\nkept = []\nwhile True:\n    kept.append(b'x' * 10**7)\n    time.sleep(0.02)"
    )
    results, peak = submit(tmp_path, {"my work (1).ipynb": plus(solved(), leak)})
    assert sum(test["score"] for test in results["tests"]) == load_exercise("01").points
    assert {test["visibility"] for test in results["tests"]} == {"after_due_date"}
    assert "more than 400 MB" in results["output"] and 400 < peak < 768

    results, _ = submit(tmp_path, {"work.pdf": "%PDF"})
    [review] = results["tests"]
    assert (review["name"], review["visibility"]) == ("Needs review", "visible")
    assert "only work.pdf" in review["output"] and "not your final score" in results["output"]


def test_an_own_exercise_takes_its_data_and_hidden_tests_along(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    memkit("new", "mine")
    lay_out(tmp_path / "root", "--checks", "solutions/mine_checks.py")
    work = (tmp_path / "solutions" / "mine.ipynb").read_text(encoding="utf-8")
    shutil.rmtree(tmp_path / "solutions")
    files = {"mine.ipynb": work.replace("prices[model]", "prices.get(model, 0)")}
    [test] = submit(tmp_path / "root", files)[0]["tests"]
    assert test["score"] == 0 and "That model has no price." in test["output"]
