import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memkit.classroom.grades import Grade, grades_csv
from memkit.classroom.sheet import Sheet
from memkit.classroom.students import Student
from memkit.classroom.submissions import Submission
from memkit.course.exercise import load_exercise
from tests.classroom.samples import fill_in

EXERCISE = load_exercise("01")  # 8 points

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Essay (77),Exercise 1 (78),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,10.00,(read only)
"Doe, Jane",101,000451,jdoe,A,4.50,{},90
"Doe, Jane",102,000452,jdoe2,A,3.00,{},60
"Müller, Zoë",103,000453,zmuller,B,,{},
"Okafor, Ada",104,000454,aokafor,B,5.00,EX,100
"Rossi, Leo",105,000455,lrossi,B,,,
"""

MOODLE = """\
\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed"\r
"Participant 7","Jane Doe",jd@example.org,"Submitted for grading",{},100.00,Yes\r
"Participant 8","Jane Doe",jd2@example.org,"Submitted for grading",40.00,100.00,No\r
"Participant 9","Li Wei",lw@example.org,"Submitted for grading",55.00,100.00,Yes\r
"""


def grade(name, id="", lms="", score=8):
    return Student(name, id, lms), score


CANVAS_CLASS = [
    grade("doejane", "102", "canvas", 0),
    grade("doejane", "101", "canvas", 5),
    grade("müllerzoë", "103", "canvas"),
    grade("okaforada", "104", "canvas"),
    grade("rossileo", "999", "canvas"),
]


@pytest.fixture
def fill(tmp_path):
    def fill(content, grades=CANVAS_CLASS, column=None):
        path = tmp_path / "book.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return fill_in(path, EXERCISE, dict(grades), column=column)

    return fill


def in_german_excel(text):
    rows = csv.reader(io.StringIO(text))
    return "".join(";".join(row).replace(".", ",") + "\r\n" for row in rows)


SAVES = {
    "as exported": lambda text: text.encode(),
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "semicolons": lambda text: in_german_excel(text).encode("cp1252"),
    "sep line": lambda text: ("sep=;\r\n" + in_german_excel(text)).encode(),
    "Unicode text": lambda text: in_german_excel(text).replace(";", "\t").encode("utf-16"),
    "title and gaps": lambda text: (
        "Student,marks\n\n" + text.replace('\n"M', '\n,,,,,,,\n\n"M') + "\n\n"
    ).encode(),
    "total row": lambda text: (text + "Total,,,,,12.5,0,250\n").encode(),
    "full-width brackets": lambda text: text.replace("(78)", "\uff0878\uff09").encode(),
    "capitals": lambda text: text.upper().rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_canvas_gets_scaled_scores_and_no_other_byte_changes(fill, save):
    filled = fill(save(CANVAS.format("", "", "")))
    assert filled.content == save(CANVAS.format("6.25", "0", "10"))
    assert [label.lower() for label in filled.missing] == ["rossi, leo (105)"]
    assert filled.unmatched == ["rossileo_999: is not in the gradebook"]
    assert [line.partition(" (")[2] for line in filled.left] == [
        "104): is marked EX in the gradebook"
    ]


def test_moodle_keeps_locked_grades_and_those_that_need_review(fill):
    grades = [
        grade("Jane Doe", "7", "moodle", 7),
        grade("Jane Doe", "8", "moodle"),
        grade("Li Wei", "9", "moodle", None),
    ]
    filled = fill(MOODLE.format(""), grades)
    assert filled.content == MOODLE.format("87.5").encode()
    assert (filled.entered, len(filled.left), filled.missing) == (1, 2, [])


def test_plain_names_match_by_login_id_or_name_but_never_by_guess(fill):
    grades = [grade("Jane Doe"), grade("zoe_muller", score=4), grade("lrossi"), grade("000455")]
    filled = fill(CANVAS.format("", "", ""), grades)
    assert filled.content == CANVAS.format("", "", "5").encode()
    assert filled.unmatched[0] == "Jane Doe: could be Doe, Jane (101) or Doe, Jane (102)"
    assert len(filled.unmatched) == 3


def test_a_roster_gains_a_column_and_keeps_its_leading_zeros(fill):
    roster = "First name,Last name,Student ID,Email{}\n"
    roster += "Jane,Doe,007,j@x.org{}\nLi,Wei,012,lw@x.org{}\nBo,Ek,9,{}\n"
    # Moodle's number 9 is Li's, and the roster's number 9 is Bo's.
    grades = [grade("7", score=2.5), grade("Li Wei", "9", "moodle")]
    filled = fill(roster.format("", "", "", ""), grades)
    assert filled.content.decode() == roster.format(",score", ",2.5", ",8", ",")


def test_a_number_alone_does_not_match_across_systems(fill):
    filled = fill("name,id\nBo Ek,9\n", [grade("Li Wei", "9", "moodle")])
    assert (filled.entered, filled.missing) == (0, ["Bo Ek (9)"])


@pytest.mark.parametrize("roster", ["id,email\n9,b@x.org\n", "name,id\n王 芳,9\n"], ids=range(2))
def test_nor_does_it_when_there_is_no_name_to_compare(fill, roster):
    assert fill(roster, [grade("Li Wei", "9", "moodle")]).entered == 0


@pytest.mark.parametrize(("name", "entered"), [("Rossi, Leo", 0), ("Nguy?n, Th?", 1)])
def test_a_canvas_id_under_another_name_is_not_trusted_unless_excel_spoilt_it(fill, name, entered):
    book = CANVAS.format("", "", "").replace("Rossi, Leo", name)
    assert fill(book, [grade("nguyễnthị", "105", "canvas")]).entered == entered


def test_a_roster_is_scaled_to_its_own_maximum(fill):
    filled = fill("student;mark;out of\nana;;20\n", [grade("ana", score=3)])
    assert filled.content == b"student;mark;out of\nana;7,5;20\n"


@pytest.mark.parametrize("column", ["essay", "Essay (77)"])
def test_the_column_can_be_named(fill, column):
    filled = fill(CANVAS.format("", "", ""), column=column)
    assert filled.changed == ["Müller, Zoë (103): empty -> 5"]
    assert filled.kept[0] == "Doe, Jane (101): has 4.50, where memkit gives 3.12"


BLANK = CANVAS.format("", "", "")
GERMAN_MOODLE = """\
ID,Vollständiger Name,Status,Bewertung,Bestwertung
Teilnehmer/in31,Jane Doe,Zur Bewertung abgegeben,,"100,00"
"""
GROUPS = """\
Identifier,Full name,Group,Grade,Maximum Grade
Participant 7,Jane Doe,Team Blue,,8
Participant 8,Li Wei,Team Red,,8
Participant 9,Bo Ek,Team Red,,8
"""


def test_a_groups_mark_goes_to_its_members_and_never_to_the_owner_of_its_number(fill):
    red = [grade("Team Red", "7", "moodle")]
    assert fill(GROUPS, red).changed == ["Li Wei (8): empty -> 8", "Bo Ek (9): empty -> 8"]
    filled = fill(GROUPS.replace("Group", "Status"), red)
    assert (filled.changed, filled.unmatched) == ([], ["Team Red_7: is not in the gradebook"])


def test_a_roster_with_another_exercises_scores_gains_a_column(fill):
    filled = fill("name,score\nana,3\nbo,\n", [grade("ana"), grade("bo")])
    assert filled.content == b"name,score,exercise 01\nana,3,8\nbo,,8\n"


def test_another_exercises_moodle_worksheet_is_refused(tmp_path):
    (tmp_path / "grading.json").write_bytes(b'{"format": 1, "exercise": "03", "seed": "a"}')
    (tmp_path / "gradebook.csv").write_bytes(GROUPS.encode())
    with pytest.raises(ValueError, match="marks of exercise 03"):
        fill_in(tmp_path / "gradebook.csv", EXERCISE, {})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (BLANK.replace("Exercise", "Lab"), r"--column. It has 'Essay \(77\)', 'Lab 1 \(78\)'"),
        (BLANK.replace("Exercise 1", f"Reading quiz: {EXERCISE.title}"), "--column"),
        (BLANK.replace("Exercise 1", "Exercise 1 quiz"), "--column"),
        (BLANK.replace("Exercise 1", "Exercise 11"), "--column"),
        (BLANK.replace("Essay", EXERCISE.title), "--column"),  # two fit
        (GERMAN_MOODLE, "language there to English"),
        (GERMAN_MOODLE.replace("ID,", "Identifiant,"), "in English"),
        ("Student,ID,Lab 2 (7)\nPoints Possible,,5\nBo Ek,9,\n", "--column"),
        (BLANK.replace("10.00", ""), "row 3: there are no points"),
        (BLANK.replace("10.00", '"1,000"'), "could be two numbers"),
        (BLANK.replace("    Points Possible,,,,,5.00,10.00,(read only)\n", ""), "no points"),
        (BLANK.replace('"Rossi, Leo"', '"Rossi, Leo'), "row 8: a quotation mark"),
        ("name,id\nDoe, Jane,7\n", "row 2: there are more cells"),
        ("name,id\n", "no students"),
        ("ana\nbo\n", "no header row"),
        (b"PK\x03\x04\x00\x00", "Save As"),
    ],
    ids=range(16),
)
def test_a_doubtful_file_is_refused_with_its_cause(fill, content, words):
    with pytest.raises(ValueError, match=words):
        fill(content)


@given(st.lists(st.lists(st.text('a,;" \n\ré'), min_size=2, max_size=2)), st.sampled_from(",;\t"))
def test_a_sheet_reads_as_the_csv_module_does_and_writes_the_same_bytes(
    tmp_path_factory, rows, delimiter
):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([["student", "note"], *rows])
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    path.write_bytes(text.getvalue().encode())
    sheet = Sheet(path, ["student", "note"])
    stripped = [[cell.strip() for cell in row] for row in rows]
    assert [row.texts() for row in sheet.rows] == list(filter(any, stripped))
    assert sheet.to_bytes() == path.read_bytes()


def test_no_cell_of_the_grades_becomes_a_formula():
    names = ["=1+1", "+a", "-a", "@a", "\t=a", "a;=1+1", "Zoë"]
    content = grades_csv([Grade(Student(name), Submission()) for name in names], EXERCISE)
    assert content.startswith(b"\xef\xbb\xbfstudent,status,score,max_score,late,note,named_")
    rows = list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))[1:]
    assert [row[0] for row in rows] == ["'=1+1", "'+a", "'-a", "'@a", "'\t=a", "a;'=1+1", "Zoë"]
