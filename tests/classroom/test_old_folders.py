"""Results folders of format 2, as that release wrote them during a term."""

import shutil
from pathlib import Path

import pytest

from tests.classroom.samples import earning, folder_of, grade, page_of, saved, scores, total

pytestmark = pytest.mark.usefixtures("term")
FORMATS = Path(__file__).parents[1] / "formats"
OUT = Path("out")
CANVAS = """\
Student,ID,Exercise 8 (1)
Points Possible,,10
"Li, Ana",101,{}
"Ek, Bo",102,9
"Ray, Cy",103,
"""
RED = "Red_9_assignsubmission_file/a.ipynb"


def test_canvas_keeps_its_late_work_and_whose_each_mark_is():
    """Ana's 2 was uploaded, and her late 8 was not. Bo has a 9 by hand, and Cy a 7 in the copy."""
    shutil.copytree(FORMATS / "results-2-canvas", OUT)
    marks = {"Li, Ana": "90", "Ek, Bo": "90", "Ray, Cy": "70"}
    assert total("--late-penalty", 10)[0] == marks
    first = saved("first.zip", {"liana_101_7_a.ipynb": earning(2)}, day=1)
    grade(first, "--gradebook", saved("book.csv", CANVAS.format("2.5"), day=2))
    rows = (OUT / "gradebook.csv").read_text(encoding="utf-8").splitlines()[2:]
    assert [row.split(",")[-1] for row in rows] == ["10", "9", "7"]
    assert total("--late-penalty", 10)[0] == marks


def test_course_marks_of_format_1_keep_what_was_typed_into_a_canvas_copy():
    """They were made with no late penalty, and uploaded. Then Bo's was changed in the copy."""
    shutil.copytree(FORMATS / "results-2-canvas", OUT)
    copy = shutil.copytree(FORMATS / "total-1-canvas", Path("course")) / "gradebook.csv"
    export = saved("book.csv", copy.read_bytes(), day=1)
    copy.write_bytes(copy.read_bytes().replace(b"102,90", b"102,95"))
    _, said = total("--late-penalty", 10, "--gradebook", export)
    assert "Li, Ana (101): 100 -> 90" in said and "Ek, Bo (102): 90 -> 95" in said


def test_moodle_keeps_its_lateness_and_asks_about_work_of_unknown_date():
    """Red's 8 was late, and replaced a 2."""
    shutil.copytree(FORMATS / "results-2-moodle", OUT)
    first = saved("1.zip", {RED: earning(2)}, day=1)
    assert "Grade that download again" in grade(first)
    assert scores(OUT) == {"Red_9": ("needs review", "")}
    grade(saved("2.zip", {RED: earning(8)}, day=2))
    grade(first)
    assert total("--late-penalty", 10)[0] == {"Ana Li": "90", "Cy Ray": "90"}


def test_a_page_of_format_1_stays_until_there_is_more_to_say():
    settings = {"format": 1, "exercise": "8", "seed": "a"}
    grades = "student,status,score,max_score,late,note,a,b,c,d\nana,graded,2,8,no,,2,0,0,0\n"
    old = {"grading.json": settings, "grades.csv": grades, "feedback/ana.html": "<p>Details</p>"}
    folder_of(OUT, old)
    grade(download := saved("a.zip", {"bo.ipynb": earning(2)}, day=1))
    assert page_of("ana").text == "Details"
    for rows, shown in [("ana,,Well done.", True), ("", False)]:
        folder_of(OUT, {"overrides.csv": f"student,score,note\n{rows}"})
        grade(download)
        assert "2 of 8" in page_of("ana").text and ("Well done" in page_of("ana").text) == shown
