"""The results folder over time: overrides, regrades, interruptions and its stored format."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import chdir
from pathlib import Path

import psutil
import pytest

from memkit.classroom.folder import open_results, read_settings
from tests.classroom.samples import CHECKS, doubling, folder_of, memkit, rows_of, scores

FORMATS = Path(__file__).parents[1] / "formats"

CLASS = {
    "checks.py": CHECKS,
    "roster.csv": "name,id\nAna,001\nBo,002\nCy,003\nDi,004\n",
    "class/ana.ipynb": doubling("n + n"),
    "class/bo.ipynb": doubling("n * n"),
    "class/cy.ipynb": "{",
}
GRADE = "grade", "class", "--checks", "checks.py", "--out", "out"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = folder_of(tmp_path_factory.mktemp("first"), CLASS)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return folder, memkit(*GRADE, "--gradebook", "roster.csv")


@pytest.fixture
def out(first_run, tmp_path, monkeypatch):
    """A class that has been graded once, in the current folder."""
    shutil.copytree(first_run[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path / "out"


def example(out, student):
    page = (out / "feedback" / f"{student}.html").read_text(encoding="utf-8")
    return re.search(r"double\((\d+)\)", page)[1]


def test_one_command_gives_grades_a_gradebook_and_a_report(first_run, out):
    assert scores(out) == {
        "ana": ("graded", "4"),
        "bo": ("graded", "0"),
        "cy": ("needs review", ""),
    }
    filled = b"name,id,score\nAna,001,4\nBo,002,0\nCy,003,\nDi,004,\n"
    assert (out / "gradebook.csv").read_bytes() == filled
    assert Path("roster.csv").read_bytes() == CLASS["roster.csv"].encode()
    report = (out / "report.html").read_text(encoding="utf-8")
    for words in ["0 points: 1. ", "4 points: 1. ", "50%", "cut short", "Di (004)", "bo.html"]:
        assert words in report
    assert "Di (004)" in first_run[1].stdout and "3/3" in first_run[1].stderr


def test_only_what_changed_runs_again_and_on_the_same_inputs(out):
    before = (out / "grades.csv").read_bytes(), example(out, "bo")
    assert "Notebooks run: 0." in memkit(*GRADE).stdout
    assert (out / "grades.csv").read_bytes() == before[0]
    folder_of(Path(), {"class/cy.ipynb": doubling("n")})
    assert "Notebooks run: 1." in memkit(*GRADE).stdout
    assert example(out, "cy") == before[1]
    folder_of(Path(), {"checks.py": CHECKS.replace("points=4", "points=5")})
    assert "Notebooks run: 3." in memkit(*GRADE).stdout
    assert scores(out)["ana"] == ("graded", "5") and example(out, "bo") == before[1]


def test_each_results_folder_has_its_own_seed(tmp_path):
    with open_results(tmp_path / "a", "01") as a, open_results(tmp_path / "b", "01") as b:
        assert a != b


def test_overrides_survive_a_regrade_and_reach_the_gradebook(out):
    typed = "Student;Score;Note\r\n\r\nCY;2,5;Très bien\r\nbo;;\r\nzed;1;\r\n".encode("cp1252")
    (out / "overrides.csv").write_bytes(typed)
    for _ in range(2):
        result = memkit(*GRADE, "--gradebook", "roster.csv")
        assert scores(out)["cy"] == ("overridden", "2.5") and scores(out)["bo"] == ("graded", "0")
    assert "row 5: nobody called 'zed'" in result.stdout
    assert b"Cy,003,2.5" in (out / "gradebook.csv").read_bytes()
    assert "Très bien" in (out / "feedback" / "cy.html").read_text(encoding="utf-8")
    assert (out / "overrides.csv").read_bytes() == typed


def test_a_score_typed_into_the_grades_becomes_an_override(out):
    edited = b"student;score;my remarks\ncy;3;late\nbo;1,5;\nana;4,0;good\n"
    (out / "grades.csv").write_bytes(edited)
    memkit(*GRADE)
    memkit(*GRADE)
    assert scores(out) == {
        "ana": ("graded", "4"),
        "bo": ("overridden", "1.5"),
        "cy": ("overridden", "3"),
    }
    assert [path.read_bytes() for path in out.glob("grades-edited-*")] == [edited]


def test_a_score_beside_a_name_that_excel_spoilt_is_not_lost_in_silence(out):
    (out / "grades.csv").write_bytes(b"student,score\nana,4\nbo,0\n??,3\n")
    assert "row 4: nobody called '??'" in memkit(*GRADE).stdout


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("overrides.csv", "student,score\nbo,lots\n", "row 2: score is 'lots'"),
        ("overrides.csv", "student,score\nbo,nan\n", "row 2: score is 'nan'"),
        ("overrides.csv", "student,score\nbo,1\nBo,2\n", "row 3: bo has a second score"),
        ("overrides.csv", "student,score,note\nbo,2,5,\n", "row 2: is the score 2,5"),
        ("overrides.csv", "student,marks\nbo,1\n", "needs the column `score`"),
        ("grades.csv", "student,score\nbo,1\nbo,2\n", "row 3: bo has a second row"),
        ("grading.json", '{"format": 4}', "Upgrade memkit"),
        ("grading.json", "{", "damaged"),
        ("grading.json", '{"format": 1, "exercise": "03", "seed": "a"}', "results of exercise 03"),
    ],
)
def test_a_faulty_folder_is_refused_and_left_alone(out, name, content, words):
    folder_of(out, {name: content})
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    result = memkit(*GRADE)
    assert result.exit_code == 1 and words in result.stderr
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before


def test_a_teachers_correction_is_kept_until_they_ask(out):
    book = *GRADE, "--gradebook", "roster.csv"
    Path("roster.csv").write_bytes((out / "gradebook.csv").read_bytes().replace(b",0\n", b",3\n"))
    said = memkit(*book).stdout
    assert "Bo (002): has 3, where memkit gives 0" in said and "Upload" not in said
    assert b"Bo,002,3" in (out / "gradebook.csv").read_bytes()
    said = memkit(*book, "--replace-marks").stdout
    assert said.index("Bo (002): 3 -> 0") < said.index("Upload")


def test_late_work_is_added_to_the_others_results(out):
    folder_of(Path(), {"late/di_LATE.ipynb": doubling("n + n")})
    before, late = scores(out), ("grade", "late", *GRADE[2:])
    memkit(*late, "--gradebook", "roster.csv")
    assert scores(out) == {**before, "di": ("graded", "4")}
    assert (out / "gradebook.csv").read_bytes().endswith(b"4\nBo,002,0\nCy,003,\nDi,004,4\n")
    assert "n * n" in (out / "feedback" / "bo.html").read_text(encoding="utf-8")
    memkit(*late, "--forget-others")
    assert list(scores(out)) == ["di"]


def test_work_that_earns_nothing_does_not_replace_points_unseen(out):
    folder_of(Path(), {"late/ana.ipynb": doubling("0"), "late/bo.ipynb": doubling("1")})
    for _ in range(2):
        memkit("grade", "late", *GRADE[2:])
        assert (scores(out)["ana"], scores(out)["bo"]) == (("needs review", ""), ("graded", "0"))


def test_a_resubmission_after_an_override_is_named_until_the_row_changes(out):
    folder_of(out, {"overrides.csv": "student,score\ncy,1\n"})
    assert "other work" not in memkit(*GRADE).stdout
    folder_of(Path(), {"class/cy.ipynb": doubling("n + n")})
    for _ in range(2):
        assert "cy has handed in other work" in memkit(*GRADE).stdout
    assert scores(out)["cy"] == ("overridden", "1")
    folder_of(out, {"overrides.csv": "student,score\ncy,3\n"})
    assert "other work" not in memkit(*GRADE).stdout


CANVAS = """\
Student,ID,SIS Login ID,Section,Twice as much (9)
Points Possible,,,,4
"Doe, Jane",101,jdoe,A,
"Ek, Bo",102,bek,A,
"Ek, Bo",103,bek2,A,
"""


def override_in_canvas(folder, name):
    files = {"book.csv": CANVAS, "class/doejane_101_9_a.pdf": "", "checks.py": CHECKS}
    with chdir(folder_of(folder, files)):
        memkit(*GRADE)
        folder_of(folder, {"out/overrides.csv": f'student,score\n"{name}",3\n'})
        return memkit(*GRADE, "--gradebook", "book.csv")


@pytest.mark.parametrize("name", ["Jane Doe", "Doe, Jane", "jdoe", "101", "doejane_101", "bek2"])
def test_an_override_takes_any_name_in_the_gradebook_even_of_an_absent_student(tmp_path, name):
    person = "Ek, Bo (103)" if name == "bek2" else "Doe, Jane (101)"
    assert f": 1\n  {person}: empty -> 3\n" in override_in_canvas(tmp_path, name).stdout


def test_an_override_never_guesses_between_two_of_one_name(tmp_path):
    assert "could be Ek, Bo_102 or Ek, Bo_103" in override_in_canvas(tmp_path, "Bo Ek").stderr


def test_somebody_elses_files_are_not_overwritten(out):
    (out / "grading.json").unlink()
    assert "Give --out a new folder" in memkit(*GRADE).stderr


def test_two_runs_cannot_share_a_folder(out):
    with open_results(out, "twice"):
        assert "Another `memkit grade`" in memkit(*GRADE).stderr


@pytest.mark.parametrize("sample", ["results-1", "results-2", "results-3"])
def test_a_stored_folder_opens_whole(tmp_path, monkeypatch, sample):
    out = shutil.copytree(FORMATS / sample, tmp_path / "out")
    before, seed = scores(out), read_settings(out)[1]
    assert before["cy"] == ("overridden", "2.5")
    monkeypatch.chdir(folder_of(tmp_path, {"class/di.pdf": "", "checks.py": CHECKS}))
    memkit(*GRADE)
    assert scores(out) == {**before, "di": ("needs review", "")}
    assert read_settings(out)[1] == seed


def test_names_with_accents_need_no_utf8_locale(tmp_path):
    folder_of(tmp_path, {"class/Zoë 李.ipynb": "", "checks.py": CHECKS})
    ascii_only = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "memkit", *GRADE]
    subprocess.run(command, cwd=tmp_path, env=ascii_only, capture_output=True, check=True)
    assert list(rows_of(tmp_path / "out" / "grades.csv")) == ["Zoë 李"]
    assert (tmp_path / "out" / "feedback" / "Zoë 李.html").exists()


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_killed_run_leaves_no_process_and_resumes(tmp_path, monkeypatch):
    marker = tmp_path / "started"
    hangs_once = (
        f"import os, time\nif not os.path.exists({str(marker)!r}):\n"
        f"    open({str(marker)!r}, 'w').close()\n    time.sleep(3600)"
    )
    monkeypatch.chdir(folder_of(tmp_path, {**CLASS, "class/bo.ipynb": doubling("n", hangs_once)}))
    arguments = *GRADE, "--jobs", "1", "--timeout", "600"
    command = psutil.Popen([sys.executable, "-m", "memkit", *arguments], stderr=subprocess.DEVNULL)
    try:
        wait_for(marker.exists)
        started = command.children(recursive=True)
    finally:
        command.kill()
        command.wait()
    assert len(started) >= 2
    wait_for(lambda: all(map(is_gone, started)))
    assert "Notebooks run: 1." in memkit(*arguments).stdout
    assert scores(tmp_path / "out")["bo"] == ("graded", "0")
