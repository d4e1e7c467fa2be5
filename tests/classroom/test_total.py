"""The course mark. Scores are given by hand here, so that no notebook has to run."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memkit.classroom.earned import Earned
from memkit.classroom.total import Policy, total_of
from tests.classroom.samples import CHECKS, folder_of, memkit, rows_of

FORMATS = Path(__file__).parents[1] / "formats"
CANVAS = """\
Student,ID,SIS Login ID,Section,Exercise a (1),Exercise b (2),Course mark (3)
Points Possible,,,,4,4,50
"Doe, Jane",101,jdoe,A,{},,
"Doe, Jane",102,jdoe2,A,,,
"Ek, Bo",103,bek,A,,,
"""


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def graded(id, scores, book=None):
    """A results folder for an exercise of 4 points. A score of "" leaves work to be reviewed."""
    files = {f"in-{id}/{name}": "" for name in scores}
    folder_of(Path(), {**files, "checks.py": CHECKS.replace('"twice"', repr(id))})
    grade = ["grade", f"in-{id}", "--checks", "checks.py", "--out", id]
    if book:
        folder_of(Path(), {f"{id}.csv": book})
        grade += ["--gradebook", f"{id}.csv"]
    assert memkit(*grade).exit_code == 0
    rows = zip(rows_of(Path(id, "grades.csv")), scores.values(), strict=True)
    text = "student,score\n" + "".join(f"{name},{score}\n" for name, score in rows)
    folder_of(Path(id), {"overrides.csv": text})
    assert memkit(*grade).exit_code == 0


def marks(*arguments):
    result = memkit("total", *arguments, "--out", "course")
    assert result.exit_code == 0, result.stderr
    return {name: row["course_mark"] for name, row in rows_of(Path("course/totals.csv")).items()}


def test_weights_lateness_and_dropping():
    graded("a", {"ana.pdf": 4, "bo_LATE.pdf": 4, "cy.pdf": "", "di.pdf": "EX"})
    graded("b", {"ana.pdf": 2, "bo.pdf": 3, "cy.pdf": 4, "di.pdf": 1, "ed.pdf": 4})
    graded("c", {"ana.pdf": 1, "bo.pdf": 4, "cy.pdf": 4, "di.pdf": 3, "ed.pdf": 2})
    assert marks(*"abc") == {"ana": "58.33", "bo": "91.67", "cy": "", "di": "50", "ed": ""}
    policy = "--weight", "c", 2, "--late-penalty", 20, "--missing-as-zero"
    assert list(marks(*"abc", *policy).values()) == ["50", "88.75", "", "58.33", "50"]
    dropping = "--drop-lowest", 1, "--never-drop", "c"
    assert list(marks(*"abc", *policy, *dropping).values()) == ["50", "93.33", "", "75", "66.67"]
    note = rows_of(Path("course/totals.csv"))["bo"]["note"]
    assert note == "a: 20% off for lateness; b: dropped"


def test_canvas_is_filled_and_a_correction_made_there_counts():
    files = ["doejane_101_1_x.pdf", "doejane_102_2_x.pdf", "ekbo_103_3_x.pdf"]
    graded("a", dict(zip(files, [0, 4, 2], strict=True)), CANVAS.format(""))
    graded("b", dict(zip(files, [4, 2, ""], strict=True)), CANVAS.format(""))
    folder_of(Path(), {"now.csv": CANVAS.format("3")})
    said = memkit("total", "a", "b", "--out", "course", "--gradebook", "now.csv").stdout
    assert "the 3 in the gradebook counts" in said and "Ek, Bo (103): b: needs review" in said
    assert said.index("Doe, Jane (102): empty -> 37.5") < said.index("Upload")
    filled = Path("course/gradebook.csv").read_text(encoding="utf-8")
    assert [line.split(",")[-1] for line in filled.splitlines()[2:]] == ["43.75", "37.5", ""]


def test_moodles_numbers_change_between_assignments_and_email_tells_namesakes_apart():
    book = "Identifier,Full name,Email address,Grade,Maximum Grade\n"
    book += "Participant {},Jane Doe,one@x.org,,4\nParticipant {},Jane Doe,two@x.org,,4\n"
    files = [f"Jane Doe_{number}_assignsubmission_file/x.pdf" for number in (7, 8)]
    graded("a", dict(zip(files, [4, 1], strict=True)), book.format(7, 8))
    graded("b", dict(zip(files, [0, 4], strict=True)), book.format(8, 7))
    assert marks("a", "b") == {"Jane Doe (one@x.org)": "100", "Jane Doe (two@x.org)": "12.5"}


def test_nobody_gets_a_zero_while_some_work_has_no_owner():
    graded("a", {"ana.pdf": 4, "bo.pdf": 4})
    graded("b", {"ana.pdf": 4, "final version.pdf": 4})
    folder_of(Path(), {"roster.csv": "name\nAna\nBo\n"})
    options = "a", "b", "--gradebook", "roster.csv", "--missing-as-zero"
    assert marks(*options) == {"Ana": "100", "Bo": ""}
    folder_of(Path("b"), {"overrides.csv": "student,score\nana,4\nfinal version,EX\n"})
    assert marks(*options) == {"Ana": "100", "Bo": "50"}


@pytest.mark.parametrize("sample", ["total-1", "total-2"])
def test_stored_folders_open(sample):
    shutil.copytree(FORMATS / "results-1", "old")
    shutil.copytree(FORMATS / sample, "course")
    folder_of(Path(), {"roster.csv": "name,Course mark\nana,100\nbo,10\ncy,\n"})
    assert marks("old", "--gradebook", "roster.csv") == {"ana": "100", "bo": "0", "cy": "62.5"}
    assert Path("course/gradebook.csv").read_bytes().endswith(b"ana,100\nbo,10\ncy,62.5\n")
    folder_of(Path("old"), {"overrides.csv": "student,score\nana,1\n"})
    marks("old", "--gradebook", "roster.csv")
    assert b"ana,25\n" in Path("course/gradebook.csv").read_bytes()  # the 100 was memkit's own


def test_an_edit_of_the_totals_is_not_lost():
    graded("a", {"ana.pdf": 4})
    marks("a")
    folder_of(Path("course"), {"totals.csv": "mine"})
    marks("a")
    assert Path("course/totals-edited-1.csv").read_bytes() == b"mine"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("a a --out course", "Two of the folders"),
        ("a in-a --out course", "not a results folder"),
        ("a --out a", "holds other results"),
        ("a --out course --drop-lowest 1", "at least one"),
        ("a --out course --weight in-a 2", "not among RESULTS"),
        ("a --out course --weight a nan", "must be numbers"),
    ],
)
def test_a_slip_is_refused(arguments, words):
    graded("a", {"ana.pdf": 4})
    result = memkit("total", *arguments.split())
    assert result.exit_code and words in result.stderr and not Path("course").exists()


work = st.builds(Earned, st.floats(0, 1), late=st.booleans()) | st.builds(
    Earned, reason=st.sampled_from(["needs review", "missing", "excused"])
)


@given(st.dictionaries(st.sampled_from("abcd"), work, min_size=1), st.integers(0, 3), st.booleans())
def test_review_leaves_no_mark_and_dropping_never_lowers_one(earned, drop, zero):
    plain = total_of(earned, Policy({"a": 3}, 10, 0, (), zero)).mark
    dropped = total_of(earned, Policy({"a": 3}, 10, drop, (), zero)).mark
    reasons = {work.reason for work in earned.values()}
    if "needs review" in reasons or ("missing" in reasons and not zero) or reasons == {"excused"}:
        assert plain is None and dropped is None
    else:
        assert 0 <= plain <= dropped + 1e-9 <= 100.001
