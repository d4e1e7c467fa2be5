"""A student gets a second hand-out, and loses nothing."""

import json
import re
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from memkit.course.files import course_root, files_in
from tests.classroom.samples import as_bytes, folder_of, memkit, plus, solved, started, zipped

NAME = "01_a_model_remembers_nothing.ipynb"
LESSON, EXERCISE = f"lessons/{NAME}", f"exercises/{NAME}"
FORMATS = Path(__file__).parents[1] / "formats"
WORK = as_bytes(solved())


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Three hand-outs. The second corrects 01 and adds 02, and the third has only 03."""
    course = tmp_path_factory.mktemp("course")
    for folder in ("lessons", "solutions"):
        shutil.copytree(course_root() / folder, course / folder)
    with chdir(course):
        memkit("handout", "1", "--out", "1.zip")
        for path in course.glob(f"*/{NAME}"):
            notebook = json.loads(path.read_bytes())
            notebook["cells"][0]["source"] = "# Corrected"
            path.write_bytes(as_bytes(notebook))
        memkit("handout", "1-2", "--out", "2.zip")
        memkit("handout", "3", "--out", "3.zip")
    return course / "1.zip", course / "2.zip", course / "3.zip"


@pytest.fixture
def mine(weeks, tmp_path, monkeypatch):
    folder = started(weeks[0], tmp_path)
    monkeypatch.chdir(folder)
    return folder


def contents(folder):
    return {name: (folder / name).read_bytes() for name in files_in(folder)}


@pytest.mark.parametrize("way", ["unpacked over it", "by the zip", "by the unpacked folder"])
def test_work_is_kept_and_the_rest_is_brought_up_to_date(weeks, mine, way):
    (mine / EXERCISE).write_bytes(WORK)
    if way == "unpacked over it":
        started(weeks[1], mine.parent)
    elif way == "by the zip":
        assert f"Kept your {EXERCISE}" in memkit("update", weeks[1]).stdout
    else:
        shutil.unpack_archive(weeks[1], mine.parent / "Downloads")
        memkit("update", mine.parent / "Downloads" / "memkit-course")
    after = contents(mine)
    assert after[EXERCISE] == WORK
    assert b"# Corrected" in after[LESSON]
    assert b"# Corrected" in after[EXERCISE.replace(".ipynb", "-new-1.ipynb")]
    assert list(mine.glob("exercises/02_*"))
    assert memkit("update").stdout == "Everything is up to date.\n"
    assert contents(mine) == after


def receive(handout, folder, way):
    if way == "unpacked over it":
        started(handout, folder.parent)
    else:
        with chdir(folder):
            assert memkit("update", handout).exit_code == 0


@pytest.mark.parametrize("way", ["unpacked over it", "by the zip"])
def test_an_older_zip_takes_nothing_back_and_the_readme_lists_every_week(weeks, tmp_path, way):
    folder = started(weeks[1], tmp_path)
    (folder / ".gitignore").write_bytes(b"mine")
    for handout in (weeks[0], weeks[2]):
        receive(handout, folder, way)
        assert b"# Corrected" in (folder / LESSON).read_bytes()
        assert b"# Corrected" in (folder / EXERCISE).read_bytes()
    assert (folder / ".gitignore").read_bytes() == b"mine" and not list(folder.glob("*/*-new-*"))
    readme = (folder / "README.md").read_text(encoding="utf-8")
    assert re.findall(r"\(lessons/(\d+)", readme) == ["01", "02", "03"]


def test_zips_of_the_last_release_count_in_the_order_they_first_came(weeks, tmp_path):
    for week in weeks[:2]:
        with zipfile.ZipFile(week) as archive:
            files = {n: archive.read(n) for n in archive.namelist() if "/.lists/" not in n}
        folder_of(tmp_path, {week.name: zipped(files)})
    folder = started(tmp_path / "1.zip", tmp_path)
    for name in ("2.zip", "1.zip"):
        receive(tmp_path / name, folder, "by the zip")
    assert b"# Corrected" in (folder / LESSON).read_bytes()


def test_a_stored_folder_knows_its_edits_and_its_newest_versions(tmp_path, monkeypatch):
    """It had two hand-outs, and b.txt was edited. Then the first was unpacked over it again."""
    monkeypatch.chdir(shutil.copytree(FORMATS / "student-1", tmp_path / "mine"))
    before = contents(Path("lessons"))
    assert before == {"a.txt": b"second\n", "b.txt": b"mine\n"}
    memkit("update")
    assert contents(Path("lessons")) == before
    folder_of(Path(".handout"), {"lessons/a.txt": "third\n", "lessons/b.txt": "third\n"})
    shutil.rmtree(".handout/.lists")
    memkit("update")
    assert contents(Path("lessons")) == before | dict.fromkeys(["a.txt", "b-new-1.txt"], b"third\n")


def test_a_zip_holds_no_notebook_where_a_student_works(weeks):
    names = zipfile.ZipFile(weeks[0]).namelist()
    assert not [name for name in names if name.split("/")[1] in ("lessons", "exercises")]


def test_running_a_lesson_is_no_edit_but_a_note_in_any_file_is(weeks, mine):
    lesson = json.loads((mine / LESSON).read_bytes())
    lesson["metadata"]["ran"] = True
    edits = {"memkit/chain.py": b"# mine", "lessons/glossary.md": b"mine", EXERCISE: b"{ damaged"}
    folder_of(mine, {LESSON: lesson, **edits})
    memkit("update", weeks[1])
    assert b"# Corrected" in (mine / LESSON).read_bytes()
    assert {name: (mine / name).read_bytes() for name in edits} == edits


def test_without_its_list_of_versions_only_an_untouched_exercise_is_replaced(weeks, mine):
    (mine / ".memkit-versions.json").write_bytes(b"{")
    said = memkit("update", weeks[1]).stdout
    assert f"Updated {EXERCISE}" in said and f"Kept your {LESSON}" in said


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"<html>Please log in</html>", "Download it again"),
        (zipped({f"memkit-course/{LESSON}": "{}"}), "is not a hand-out"),
        (zipped({".handout/.program.json": {"format": 2}}), "newer memkit"),
    ],
    ids=range(3),
)
def test_a_bad_zip_changes_nothing(mine, content, words):
    before = contents(mine)
    (mine.parent / "bad.zip").write_bytes(content)
    assert words in memkit("update", "../bad.zip").stderr
    assert contents(mine) == before


def test_a_folder_from_init_is_updated_from_memkits_own_copy(tmp_path, monkeypatch):
    first = plus({"cells": []}, "x = 1")
    root = folder_of(tmp_path / "package", {"lessons/a.ipynb": first, "lessons/b.ipynb": first})
    for module in ("init", "update"):
        monkeypatch.setattr(f"memkit.cli.{module}.course_root", lambda: root)
    memkit("init", tmp_path / "mine")
    folder_of(root, dict.fromkeys(["lessons/a.ipynb", "lessons/b.ipynb"], plus(first, "y = 2")))
    monkeypatch.chdir(folder_of(tmp_path / "mine", {"lessons/b.ipynb": plus(first, "mine")}))
    assert memkit("update").stdout.splitlines() == [
        "Updated lessons/a.ipynb",
        "Kept your lessons/b.ipynb. The new version is beside it, as b-new-1.ipynb.",
    ]
