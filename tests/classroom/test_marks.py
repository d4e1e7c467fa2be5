"""Which work, which row and whose mark counts, and what the student is told."""

import json
import shutil
import zipfile
from itertools import permutations
from pathlib import Path

import pytest

from memkit.grading.pool import run_jobs
from tests.browser.conftest import browser  # noqa: F401
from tests.classroom.samples import (
    EIGHT_POINTS,
    earning,
    folder_of,
    grade,
    memkit,
    page_of,
    plus,
    rows_of,
    saved,
    scores,
    total,
)

pytestmark = pytest.mark.usefixtures("term")
OUT = Path("out")
CANVAS = """\
Student,ID,Exercise 8 (1),Course mark (2)
Points Possible,,10,100
"Núñez, José",101,{},
"Ek, Bo",102,{},
"Ray, Cy",103,,
"""
JOSE, FIRST, LATE = "nunezjose_101", "nunezjose_101_7_a.ipynb", "nunezjose_LATE_101_8_a-1.ipynb"
MOODLE = """\
Identifier,Full name,Group,Status,Grade,Maximum Grade
Participant 1,Ana Li,Red,1 day late,,8
Participant 2,Cy Ray,Red,1 day late,,8
Participant 3,Bo Ek,Red,{},,8
Participant 4,Di Fox,Default group,Submitted,,8
"""
RED = {"Red_9_assignsubmission_file/a.ipynb": earning(8)}


def canvas(jose="", bo="", *, day):
    return "--gradebook", saved(f"{day}.csv", CANVAS.format(jose, bo), day)


def moodle(bos_status="1 day late"):
    return "--gradebook", saved("worksheet.csv", MOODLE.format(bos_status), day=5)


def typed(*rows):
    folder_of(OUT, {"overrides.csv": "\n".join(["student,score,note,late", *rows])})


def score():
    [(_, score)] = scores(OUT).values()
    return score


@pytest.mark.parametrize(("first", "later"), [(2, 8), (8, 2)])
@pytest.mark.parametrize(
    "names",
    [(FIRST, LATE), ("a.ipynb", "a_LATE.ipynb"), ["A B_1_assignsubmission_file/a.ipynb"] * 2],
    ids=["canvas", "plain", "moodle"],
)
def test_the_later_upload_counts_in_any_order(names, first, later):
    old = saved("old.zip", {names[0]: earning(first)}, day=1)
    new = saved("new.zip", {names[1]: earning(later)}, day=2)
    for order in permutations([old, new]):
        shutil.rmtree(OUT, ignore_errors=True)
        for download in order:
            grade(download)
        said = grade(saved("copy.zip", {names[0]: earning(first)}, day=3))
        assert score() == str(later) and "Newer work than" in said and "another score" not in said


def test_a_newer_module_beside_the_same_notebook_is_newer_work(monkeypatch):
    monkeypatch.setattr("memkit.classroom.grading.run_jobs", run_jobs)  # a kernel finds the module
    notebook = plus(earning(6), "def d():\n    from mine import x\n    return x")
    old, new = (
        saved(f"{x}.zip", {"a/a.ipynb": notebook, "a/mine.py": f"x = {x}"}, x + 1) for x in (0, 1)
    )
    for download, points in [(old, "6"), (new, "8"), (old, "8")]:
        grade(download)
        assert score() == points


def test_the_same_work_sent_again_late_is_not_late():
    grade(saved("old.zip", {FIRST: earning(8)}, day=1))
    grade(saved("new.zip", {LATE: earning(8)}, day=2))
    assert rows_of(OUT / "grades.csv")[JOSE]["late"] == "no"


def test_removing_a_file_settles_a_review_for_good():
    both = saved("both.zip", {FIRST: earning(6), LATE: earning(None)}, day=1)
    grade(both)
    assert score() == ""
    grade(saved("mended.zip", {FIRST: earning(6)}, day=2))
    grade(both)
    assert score() == "6"


def test_damaged_late_work_needs_review_until_it_is_replaced():
    uploads = [("a_LATE.ipynb", 2, "2"), ("a_LATE.ipynb", None, ""), ("a.ipynb", 6, "6")]
    for day, (name, points, expected) in enumerate(uploads, 1):
        grade(saved(f"{day}.zip", {name: earning(points)}, day))
        assert score() == expected


def test_a_mark_that_was_uploaded_stays_ours_until_a_later_one_is():
    grade(saved("old.zip", {FIRST: earning(2)}, day=1), *canvas(day=1))
    late = saved("late.zip", {LATE: earning(8)}, day=2)
    grade(late, *canvas("2.5", day=2))
    said = grade(late, *canvas("2.5", day=3))
    assert "(101): 2.5 -> 10" in said and "Kept" not in said
    assert total("--late-penalty", 10, *canvas("2.5", day=4))[0]["Núñez, José"] == "90"
    grade(late, *canvas("10", day=5))
    assert "has 2.5, where memkit gives 10" in grade(late, *canvas("2.5", day=6))


def test_a_renamed_assignment_is_still_the_same_column():
    grade(saved("old.zip", {FIRST: earning(2)}, day=1), *canvas(day=1))
    renamed = saved("2.csv", CANVAS.format("2.5", "").replace("Exercise 8", "Lab"), day=2)
    assert "2.5 -> 10" in grade(saved("late.zip", {LATE: earning(8)}, 2), "--gradebook", renamed)


def test_a_rosters_columns_stay_apart_whatever_is_in_their_brackets():
    roster = "--gradebook", saved("roster.csv", "name,Lab (8),Quiz (8)\nAna,,2\n", day=1)
    grade(saved("old.zip", {"ana.ipynb": earning(2)}, day=1), *roster, "--column", "Lab")
    said = grade(saved("new.zip", {"ana.ipynb": earning(8)}, day=2), *roster, "--column", "Quiz")
    assert "has 2, where memkit gives 8" in said


def test_a_mark_that_was_deleted_in_the_lms_no_longer_counts():
    grade(saved("a.zip", {FIRST: earning(2)}, day=1), *canvas(bo="0", day=1))
    typed("Bo Ek,8,,")
    assert total(*canvas(bo="0", day=2))[0]["Ek, Bo"] == "0"
    assert total(*canvas(day=3))[0]["Ek, Bo"] == "100"


def test_an_old_export_takes_back_no_mark():
    download, old = saved("a.zip", {FIRST: earning(2)}, day=1), canvas(day=1)
    grade(download, *canvas("9", day=2))
    said = grade(download, *old)
    assert "(101): empty -> 9" in said and "is older than" in said
    assert total(*old)[0]["Núñez, José"] == "90"


def test_replacing_marks_holds_for_that_export_only():
    download, export = saved("a.zip", {FIRST: earning(2)}, day=1), canvas("9", day=1)
    grade(download, *export, "--replace-marks")
    assert "9 -> 2.5" in grade(download, *export)
    assert "has 9, where memkit gives 2.5" in grade(download, *canvas("9", day=2))


def test_a_mark_typed_into_the_copy_counts_at_once():
    download, export = saved("a.zip", {FIRST: earning(2)}, day=1), canvas(day=1)
    grade(download, *export)
    folder_of(OUT, {"gradebook.csv": CANVAS.format("7", "")})
    assert total()[0]["Núñez, José"] == "70"
    grade(download)
    assert "empty -> 7" in grade(download, *export)


def test_the_marks_of_two_rows_that_look_alike_are_left():
    roster = saved("roster.csv", "name,Exercise 8\nAna,3\nAna,5\nBo,\n", day=1)
    grade(saved("a.zip", {"bo.ipynb": earning(2)}, day=1), "--gradebook", roster)
    assert (OUT / "gradebook.csv").read_bytes().endswith(b"Ana,3\nAna,5\nBo,2\n")


def test_each_member_of_a_group_is_late_or_not_by_themselves():
    grade(saved("a.zip", RED, day=1), *moodle(bos_status="Submitted"))
    typed("Cy Ray,,You had an extension.,no")
    marks, _ = total("--late-penalty", 10)
    assert marks == {"Ana Li": "90", "Cy Ray": "100", "Bo Ek": "100", "Di Fox": ""}


def test_a_member_with_an_override_gets_the_groups_work_on_their_page():
    typed("Cy Ray,5,You did less.,", "Red,,Well done.,no")
    grade(saved("a.zip", RED, day=1), *moodle())
    assert scores(OUT) == {"Cy Ray_2": ("overridden", "5"), "Red_9": ("graded", "8")}
    with zipfile.ZipFile(OUT / "feedback-moodle.zip") as returned:
        page = returned.read("Cy Ray_2_assignsubmission_file_/feedback.html").decode()
    assert all(words in page for words in ["5 of 8", "def a()", "Well done. You did less."])


def test_a_members_rubric_marks_go_before_the_groups():
    question = 'exercise.question("why", title="Why", rubric={"Clear": 1, "True": 1})'
    marks = "student,why: Clear (of 1),why: True (of 1)\nRed,1,1\nCy Ray,0,\nDi Fox,1,1\n"
    folder_of(Path(), {"checks.py": EIGHT_POINTS + question})
    grade(download := saved("a.zip", RED, day=1), *moodle())
    folder_of(OUT, {"marks.csv": marks})
    assert "typed for Di Fox_4 is not used yet" in grade(download)
    assert total()[0] == {"Ana Li": "100", "Cy Ray": "90", "Bo Ek": "100", "Di Fox": ""}


@pytest.mark.parametrize("folder", ["Default group_", "Default group__"])
def test_moodles_default_group_has_no_number(folder):
    download = saved("a.zip", {f"{folder}assignsubmission_file/a.ipynb": earning(6)}, day=1)
    assert "Di Fox (4): empty -> 6" in grade(download, *moodle())


@pytest.mark.parametrize("rows", [*permutations(["ana,,Extension,no", "ana,8,Sent again,"])])
def test_all_of_a_students_rows_count(rows):
    typed(*rows)
    grade(saved("a.zip", {"ana_LATE.ipynb": earning(2)}, day=1))
    assert total("--late-penalty", 10)[0] == {"ana": "100"}
    assert "Extension" in page_of("ana").text and "Sent again" in page_of("ana").text


@pytest.mark.parametrize(
    ("file", "content", "words"),
    [
        ("overrides.csv", "student,score,late\n101,,no\n101,,yes", "row 3: nunezjose_101 is both"),
        ("overrides.csv", "student,score\n101,EX\n101,3", "row 3: nunezjose_101 has a second"),
        ("overrides.csv", "student,score,extension\n101,,yes", "row 2: only score, note and late"),
        ("overrides.csv", "student,score,late\nBo Ek,,no", "Ek, Bo_102 is not used yet"),
        ("overrides.csv", "student,score\n,3", "row 2: nobody called ''"),
        ("grades.csv", "student,score\nZed,3", "row 2: nobody called 'Zed'"),
        ("grades.csv", "student,score\nBo Ek,4", "Ek, Bo (102): empty -> 5"),
        ("grades.csv", "student,score,late\n101,2,yes", "only scores move"),
    ],
)
def test_no_typed_row_is_passed_over_in_silence(file, content, words):
    options = saved("a.zip", {FIRST: earning(2)}, day=1), *canvas(day=1)
    grade(*options)
    folder_of(OUT, {file: content})
    assert words in memkit("grade", *options, "--checks", "checks.py", "--out", OUT).output


def test_total_says_how_to_settle_a_canvas_group():
    grade(saved("a.zip", {"teamred_101_7_a.ipynb": earning(8)}, day=1), *canvas(day=1))
    assert "the gradebook's may differ" in page_of("teamred_101").text
    options = "--missing-as-zero", *canvas("9", "9", day=2)
    marks, said = total(*options)
    assert marks == {"Núñez, José": "90", "Ek, Bo": "90", "Ray, Cy": ""}
    assert "give 0 there to each student who handed nothing in" in said
    typed("Cy Ray,0,,")
    assert total(*options)[0]["Ray, Cy"] == "0"


def test_a_student_whom_two_submissions_fit_can_be_given_a_mark():
    typed("102,6,,")
    download = saved("a.zip", {"bo ek.ipynb": earning(2), "ek bo.ipynb": earning(8)}, day=1)
    assert "Ek, Bo (102): empty -> 7.5" in grade(download, *canvas(day=1))
    marks, _ = total("--missing-as-zero")
    assert marks == {"Núñez, José": "0", "Ek, Bo": "75", "Ray, Cy": "0"}


@pytest.mark.parametrize(
    ("mark", "told"), [("9", "9 of 10"), ("", "5 of 10"), ("EX", "Excused"), ("B+", "B+")]
)
def test_a_student_is_told_the_gradebooks_mark_under_the_gradebooks_name(mark, told):
    grade(saved("a.zip", {FIRST: earning(4)}, day=1), *canvas(mark, day=1))
    page = page_of(JOSE)
    assert (page.h1.text, page.strong.text) == ("Feedback for Núñez, José", told)
    with zipfile.ZipFile(OUT / "feedback-canvas.zip") as returned:
        text = "".join(json.loads(returned.read(FIRST))["cells"][0]["source"])
    assert f"\n{told} in the gradebook.\n" in text
    assert ("4 of 8" in text) == ("4 of 8" in page.text) == (not mark)


def test_an_answer_that_several_tasks_check_is_shown_once():
    folder_of(Path(), {"checks.py": EIGHT_POINTS.replace("points=2", 'points=2, answer="a"')})
    grade(saved("a.zip", {"ana.ipynb": earning(0)}, day=1))
    page = page_of("ana")
    assert (len(page.select(".pair")), len(page.select(".pair pre.work"))) == (4, 1)


def test_the_pages_fit_a_phone(browser):  # noqa: F811
    title = 'title=f"Keep the {name} messages within the budget", points=3.75'
    folder_of(Path(), {"checks.py": EIGHT_POINTS.replace("title=name, points=2", title)})
    files = {FIRST: earning(4), "ekbo_102_8_a.ipynb": earning(None), "zed.ipynb": earning(0)}
    grade(saved("a.zip", files, day=1), *canvas("9", day=1))
    page = browser.new_page(viewport={"width": 360, "height": 800}, offline=True)
    for name in ["report.html", f"feedback/{JOSE}.html"]:
        page.goto((OUT / name).resolve().as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
